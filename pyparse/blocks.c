/* Compound statements and their blocks. Errors are reported here, a line at a time, and this is
 * where a tolerant run recovers: a line that fails becomes an `error` node, together with the block
 * under it, whose statements are still parsed. */
#include "pyparse/errors.h"

static bool parse_case_block(Parser *p);

/* Makes an `error` node of whatever has been pushed since `start`. */
static bool wrap_error(Parser *p, Mark start) {
    if (p->top > start.top) wrap(p, start, RULE_ERROR);
    return true;
}

/* What has been read since `start` must not be followed by the next token. */
COLD static bool refuse_next_token(Parser *p, Mark start) {
    return parser_report(p, NULL) && wrap_error(p, start);
}

static bool at_block_end(const Parser *p) {
    return at(p, TOKEN_DEDENT) || at(p, TOKEN_ENDMARKER);
}

/* INDENT item+ DEDENT. Token lists are never indented deeper than MAX_INDENT_DEPTH. */
static bool parse_block(Parser *p, Rule *item) {
    Mark start = mark(p);
    take(p);
    do {
        if (!item(p)) return false;
    } while (!at_block_end(p));
    return take_if(p, TOKEN_DEDENT) || refuse_next_token(p, start);
}

/* Reports why `rule` failed on the line at `start`, and skips that line if the run is tolerant. */
COLD static bool recover(Parser *p, Mark start, Rule *rule) {
    step_back(p, start);
    if (!parser_report(p, rule)) return false;
    bool has_cases = at_word(p, "match");
    while (!at_block_end(p) && !at(p, TOKEN_INDENT) && !take_if(p, TOKEN_NEWLINE))
        take(p);
    if (at(p, TOKEN_INDENT) && !parse_block(p, has_cases ? parse_case_block : parse_statement))
        return false;
    return wrap_error(p, start);
}

static inline bool parse_line(Parser *p, Rule *rule) {
    Mark start = mark(p);
    return (rule(p) && !p->stopped) || recover(p, start, rule);
}

/* The position is after the header's NEWLINE. */
COLD static bool refuse_missing_block(Parser *p, Mark header) {
    const Token *keyword = header.token;
    Text name = token_text(p->source, keyword);
    bool is_group = keyword->symbol == KEYWORD_EXCEPT && keyword[1].symbol == TOKEN_STAR;
    name = text_format(p->arena, "'%.*s%s' statement", TEXT_ARG(name), is_group ? "*" : "");
    if (keyword->symbol == KEYWORD_DEF) name = TEXT("function definition");
    if (keyword->symbol == KEYWORD_CLASS) name = TEXT("class definition");
    parser_raise(p, DIAGNOSTIC_INDENTATION_ERROR, span_of_furthest(p),
                 "expected an indented block after %s on line %u", name.data, keyword->line);
    return refuse_next_token(p, header);
}

/* suite: simple_stmt | NEWLINE INDENT stmt+ DEDENT
 * func_body_suite: simple_stmt | NEWLINE [TYPE_COMMENT NEWLINE] INDENT stmt+ DEDENT */
static bool parse_suite(Parser *p, Mark header) {
    Mark start = mark(p);
    if (!take_if(p, TOKEN_NEWLINE)) return parse_line(p, parse_simple_stmt);
    bool is_function = header.token->symbol == KEYWORD_DEF;
    if (is_function && at_pair(p, TOKEN_TYPE_COMMENT, TOKEN_NEWLINE)) take_pair(p);
    if (!at(p, TOKEN_INDENT)) return refuse_missing_block(p, header);
    return finish(p, start, is_function ? RULE_FUNC_BODY_SUITE : RULE_SUITE,
                  parse_block(p, parse_statement));
}

/* A header and its suite, left without a parent. */
static bool parse_clause(Parser *p, Rule *header) {
    Mark start = mark(p);
    if (!header(p) || p->stopped) return recover(p, start, header);
    return parse_suite(p, start);
}

static bool optional_clause(Parser *p, Symbol keyword) {
    return !at(p, keyword) || parse_clause(p, parse_bare_header);
}

static bool parse_if_clauses(Parser *p) {
    do {
        if (!parse_clause(p, parse_condition_header)) return false;
    } while (at(p, KEYWORD_ELIF));
    return optional_clause(p, KEYWORD_ELSE);
}

static bool parse_loop_clauses(Parser *p, Rule *header) {
    return parse_clause(p, header) && optional_clause(p, KEYWORD_ELSE);
}

/* The header of a handler that is not of the same kind as the first. */
static bool refuse_mixed_handler(Parser *p) {
    const Token *keyword = p->token;
    const Token *last = keyword + (keyword[1].symbol == TOKEN_STAR);
    return parse_except_header(p) &&
           RAISE(p, span_of_range(p, cst_leaf(keyword), cst_leaf(last)),
                 "cannot have both 'except' and 'except*' on the same 'try'");
}

static bool parse_try_clauses(Parser *p) {
    Mark start = mark(p);
    if (!parse_clause(p, parse_bare_header)) return false;
    if (at(p, KEYWORD_FINALLY)) return parse_clause(p, parse_bare_header);
    if (!at(p, KEYWORD_EXCEPT)) {
        RAISE(p, span_of_furthest(p), "expected 'except' or 'finally' block");
        return refuse_next_token(p, start);
    }
    bool has_groups = p->token[1].symbol == TOKEN_STAR;
    while (at(p, KEYWORD_EXCEPT)) {
        bool is_alike = (p->token[1].symbol == TOKEN_STAR) == has_groups;
        if (!parse_clause(p, is_alike ? parse_except_header : refuse_mixed_handler)) return false;
    }
    return optional_clause(p, KEYWORD_ELSE) && optional_clause(p, KEYWORD_FINALLY);
}

/* case_block: 'case' patterns [guard] ':' suite */
static bool parse_case_block(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_CASE_BLOCK, parse_clause(p, parse_case_header));
}

static bool parse_match_header_or_simple_stmt(Parser *p) {
    return look_for(p, parse_match_header) || parse_simple_stmt(p);
}

/* match_stmt: 'match' subject_expr ':' NEWLINE INDENT case_block+ DEDENT
 * Any other line that starts with `match` uses it as a name. */
static bool parse_match_or_simple_stmt(Parser *p) {
    Mark start = mark(p);
    if (!parse_match_header(p) || p->stopped) {
        bool lacks_colon = p->token > start.token + 1 && at_pair(p, TOKEN_NEWLINE, TOKEN_INDENT);
        if (lacks_colon) return recover(p, start, parse_match_header);
        step_back(p, start);
        return parse_line(p, parse_match_header_or_simple_stmt);
    }
    take(p);
    if (!at(p, TOKEN_INDENT)) return refuse_missing_block(p, start);
    return finish(p, start, RULE_MATCH_STMT, parse_block(p, parse_case_block));
}

/* async_stmt: 'async' (funcdef | with_stmt | for_stmt)
 * async_funcdef: 'async' funcdef */
static bool parse_async(Parser *p, Symbol rule) {
    Mark start = mark(p);
    take(p);
    bool may_follow = at(p, KEYWORD_DEF) ||
                      (rule == RULE_ASYNC_STMT && (at(p, KEYWORD_WITH) || at(p, KEYWORD_FOR)));
    if (!may_follow) return recover(p, start, NULL);
    return finish(p, start, rule, parse_statement(p));
}

/* decorator: '@' namedexpr_test NEWLINE */
static bool parse_decorator(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_DECORATOR,
                  take(p) && parse_namedexpr_test(p) && take_if(p, TOKEN_NEWLINE));
}

/* decorated: decorators (classdef | funcdef | async_funcdef) */
static bool parse_decorated(Parser *p) {
    Mark start = mark(p);
    while (at(p, TOKEN_AT))
        if (!parse_line(p, parse_decorator)) return false;
    finish(p, start, RULE_DECORATORS, true);
    if (at(p, KEYWORD_ASYNC))
        return finish(p, start, RULE_DECORATED, parse_async(p, RULE_ASYNC_FUNCDEF));
    if (!at(p, KEYWORD_DEF) && !at(p, KEYWORD_CLASS)) return refuse_next_token(p, start);
    return finish(p, start, RULE_DECORATED, parse_statement(p));
}

bool parse_statement(Parser *p) {
    Mark start = mark(p);
    switch (p->token->symbol) {
    case KEYWORD_IF: return finish(p, start, RULE_IF_STMT, parse_if_clauses(p));
    case KEYWORD_WHILE:
        return finish(p, start, RULE_WHILE_STMT, parse_loop_clauses(p, parse_condition_header));
    case KEYWORD_FOR:
        return finish(p, start, RULE_FOR_STMT, parse_loop_clauses(p, parse_for_header));
    case KEYWORD_TRY: return finish(p, start, RULE_TRY_STMT, parse_try_clauses(p));
    case KEYWORD_WITH: return finish(p, start, RULE_WITH_STMT, parse_clause(p, parse_with_header));
    case KEYWORD_DEF: return finish(p, start, RULE_FUNCDEF, parse_clause(p, parse_def_header));
    case KEYWORD_CLASS: return finish(p, start, RULE_CLASSDEF, parse_clause(p, parse_class_header));
    case KEYWORD_ASYNC: return parse_async(p, RULE_ASYNC_STMT);
    case TOKEN_AT: return parse_decorated(p);
    default:
        if (at_word(p, "match")) return parse_match_or_simple_stmt(p);
        return parse_line(p, parse_simple_stmt);
    }
}
