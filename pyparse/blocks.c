/* Compound statements and their blocks. Errors are reported here, a line at a time, and this is
 * where a tolerant run recovers: a line that fails becomes an `error` node, together with the block
 * under it, whose statements are still parsed. */
#include "pyparse/errors.h"

static bool parse_case_block(Parser *parser);

/* Makes an `error` node of whatever has been pushed since `start`. */
static bool wrap_error(Parser *parser, Mark start) {
    if (parser->top > start.top) wrap(parser, start, RULE_ERROR);
    return true;
}

/* What has been read since `start` must not be followed by the next token. */
COLD static bool refuse_next_token(Parser *parser, Mark start) {
    return parser_report(parser, NULL) && wrap_error(parser, start);
}

static bool at_block_end(const Parser *parser) {
    return at(parser, TOKEN_DEDENT) || at(parser, TOKEN_ENDMARKER);
}

/* INDENT item+ DEDENT. Token lists are never indented deeper than MAX_INDENT_DEPTH. */
static bool parse_block(Parser *parser, Rule *item) {
    Mark start = mark(parser);
    take(parser);
    do {
        if (!item(parser)) return false;
    } while (!at_block_end(parser));
    return take_if(parser, TOKEN_DEDENT) || refuse_next_token(parser, start);
}

/* Reports why `rule` failed on the line at `start`, and skips that line if the run is tolerant. */
COLD static bool recover(Parser *parser, Mark start, Rule *rule) {
    step_back(parser, start);
    if (!parser_report(parser, rule)) return false;
    bool has_cases = at_word(parser, "match");
    while (!at_block_end(parser) && !at(parser, TOKEN_INDENT) && !take_if(parser, TOKEN_NEWLINE))
        take(parser);
    if (at(parser, TOKEN_INDENT) &&
        !parse_block(parser, has_cases ? parse_case_block : parse_statement))
        return false;
    return wrap_error(parser, start);
}

static inline bool parse_line(Parser *parser, Rule *rule) {
    Mark start = mark(parser);
    return (rule(parser) && !parser->stopped) || recover(parser, start, rule);
}

/* The position is after the header's NEWLINE. */
COLD static bool refuse_missing_block(Parser *parser, Mark header) {
    const Token *keyword = header.token;
    Text name = token_text(parser->source, keyword);
    bool is_group = keyword->symbol == KEYWORD_EXCEPT && keyword[1].symbol == TOKEN_STAR;
    name = text_format(parser->arena, "'%.*s%s' statement", TEXT_ARG(name), is_group ? "*" : "");
    if (keyword->symbol == KEYWORD_DEF) name = TEXT("function definition");
    if (keyword->symbol == KEYWORD_CLASS) name = TEXT("class definition");
    parser_raise(parser, DIAGNOSTIC_INDENTATION_ERROR, span_of_furthest(parser),
                 "expected an indented block after %s on line %u", name.data, keyword->line);
    return refuse_next_token(parser, header);
}

/* suite: simple_stmt | NEWLINE INDENT stmt+ DEDENT
 * func_body_suite: simple_stmt | NEWLINE [TYPE_COMMENT NEWLINE] INDENT stmt+ DEDENT */
static bool parse_suite(Parser *parser, Mark header) {
    Mark start = mark(parser);
    if (!take_if(parser, TOKEN_NEWLINE)) return parse_line(parser, parse_simple_stmt);
    bool is_function = header.token->symbol == KEYWORD_DEF;
    if (is_function && at_pair(parser, TOKEN_TYPE_COMMENT, TOKEN_NEWLINE)) take_pair(parser);
    if (!at(parser, TOKEN_INDENT)) return refuse_missing_block(parser, header);
    return finish(parser, start, is_function ? RULE_FUNC_BODY_SUITE : RULE_SUITE,
                  parse_block(parser, parse_statement));
}

/* A header and its suite, left without a parent. */
static bool parse_clause(Parser *parser, Rule *header) {
    Mark start = mark(parser);
    if (!header(parser) || parser->stopped) return recover(parser, start, header);
    return parse_suite(parser, start);
}

static bool optional_clause(Parser *parser, Symbol keyword) {
    return !at(parser, keyword) || parse_clause(parser, parse_bare_header);
}

static bool parse_if_clauses(Parser *parser) {
    do {
        if (!parse_clause(parser, parse_condition_header)) return false;
    } while (at(parser, KEYWORD_ELIF));
    return optional_clause(parser, KEYWORD_ELSE);
}

static bool parse_loop_clauses(Parser *parser, Rule *header) {
    return parse_clause(parser, header) && optional_clause(parser, KEYWORD_ELSE);
}

/* The header of a handler that is not of the same kind as the first. */
static bool refuse_mixed_handler(Parser *parser) {
    const Token *keyword = parser->token;
    const Token *last = keyword + (keyword[1].symbol == TOKEN_STAR);
    return parse_except_header(parser) &&
           RAISE(parser, span_of_range(parser, cst_leaf(keyword), cst_leaf(last)),
                 "cannot have both 'except' and 'except*' on the same 'try'");
}

static bool parse_try_clauses(Parser *parser) {
    Mark start = mark(parser);
    if (!parse_clause(parser, parse_bare_header)) return false;
    if (at(parser, KEYWORD_FINALLY)) return parse_clause(parser, parse_bare_header);
    if (!at(parser, KEYWORD_EXCEPT)) {
        RAISE(parser, span_of_furthest(parser), "expected 'except' or 'finally' block");
        return refuse_next_token(parser, start);
    }
    bool has_groups = parser->token[1].symbol == TOKEN_STAR;
    while (at(parser, KEYWORD_EXCEPT)) {
        bool is_alike = (parser->token[1].symbol == TOKEN_STAR) == has_groups;
        if (!parse_clause(parser, is_alike ? parse_except_header : refuse_mixed_handler))
            return false;
    }
    return optional_clause(parser, KEYWORD_ELSE) && optional_clause(parser, KEYWORD_FINALLY);
}

/* case_block: 'case' patterns [guard] ':' suite */
static bool parse_case_block(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_CASE_BLOCK, parse_clause(parser, parse_case_header));
}

static bool parse_match_header_or_simple_stmt(Parser *parser) {
    return look_for(parser, parse_match_header) || parse_simple_stmt(parser);
}

/* match_stmt: 'match' subject_expr ':' NEWLINE INDENT case_block+ DEDENT
 * Any other line that starts with `match` uses it as a name. */
static bool parse_match_or_simple_stmt(Parser *parser) {
    Mark start = mark(parser);
    if (!parse_match_header(parser) || parser->stopped) {
        bool lacks_colon =
            parser->token > start.token + 1 && at_pair(parser, TOKEN_NEWLINE, TOKEN_INDENT);
        if (lacks_colon) return recover(parser, start, parse_match_header);
        step_back(parser, start);
        return parse_line(parser, parse_match_header_or_simple_stmt);
    }
    take(parser);
    if (!at(parser, TOKEN_INDENT)) return refuse_missing_block(parser, start);
    return finish(parser, start, RULE_MATCH_STMT, parse_block(parser, parse_case_block));
}

/* async_stmt: 'async' (funcdef | with_stmt | for_stmt)
 * async_funcdef: 'async' funcdef */
static bool parse_async(Parser *parser, Symbol rule) {
    Mark start = mark(parser);
    take(parser);
    bool may_follow =
        at(parser, KEYWORD_DEF) ||
        (rule == RULE_ASYNC_STMT && (at(parser, KEYWORD_WITH) || at(parser, KEYWORD_FOR)));
    if (!may_follow) return recover(parser, start, NULL);
    return finish(parser, start, rule, parse_statement(parser));
}

/* decorator: '@' namedexpr_test NEWLINE */
static bool parse_decorator(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_DECORATOR,
                  take(parser) && parse_namedexpr_test(parser) && take_if(parser, TOKEN_NEWLINE));
}

/* decorated: decorators (classdef | funcdef | async_funcdef) */
static bool parse_decorated(Parser *parser) {
    Mark start = mark(parser);
    while (at(parser, TOKEN_AT))
        if (!parse_line(parser, parse_decorator)) return false;
    finish(parser, start, RULE_DECORATORS, true);
    if (at(parser, KEYWORD_ASYNC))
        return finish(parser, start, RULE_DECORATED, parse_async(parser, RULE_ASYNC_FUNCDEF));
    if (!at(parser, KEYWORD_DEF) && !at(parser, KEYWORD_CLASS))
        return refuse_next_token(parser, start);
    return finish(parser, start, RULE_DECORATED, parse_statement(parser));
}

bool parse_statement(Parser *parser) {
    Mark start = mark(parser);
    switch (parser->token->symbol) {
    case KEYWORD_IF: return finish(parser, start, RULE_IF_STMT, parse_if_clauses(parser));
    case KEYWORD_WHILE:
        return finish(parser, start, RULE_WHILE_STMT,
                      parse_loop_clauses(parser, parse_condition_header));
    case KEYWORD_FOR:
        return finish(parser, start, RULE_FOR_STMT, parse_loop_clauses(parser, parse_for_header));
    case KEYWORD_TRY: return finish(parser, start, RULE_TRY_STMT, parse_try_clauses(parser));
    case KEYWORD_WITH:
        return finish(parser, start, RULE_WITH_STMT, parse_clause(parser, parse_with_header));
    case KEYWORD_DEF:
        return finish(parser, start, RULE_FUNCDEF, parse_clause(parser, parse_def_header));
    case KEYWORD_CLASS:
        return finish(parser, start, RULE_CLASSDEF, parse_clause(parser, parse_class_header));
    case KEYWORD_ASYNC: return parse_async(parser, RULE_ASYNC_STMT);
    case TOKEN_AT: return parse_decorated(parser);
    default:
        if (at_word(parser, "match")) return parse_match_or_simple_stmt(parser);
        return parse_line(parser, parse_simple_stmt);
    }
}
