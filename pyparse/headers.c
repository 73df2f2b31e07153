/* The headers of compound statements. Each starts at its keyword, and the caller steps back if it
 * fails. */
#include "pyparse/errors.h"

static bool parse_colon(Parser *p) {
    return take_if(p, TOKEN_COLON) ||
           (at(p, TOKEN_NEWLINE) && EXPLAIN(p, span_of_furthest(p), "expected ':'"));
}

/* ':' [TYPE_COMMENT] */
static bool parse_typed_colon(Parser *p) {
    if (!parse_colon(p)) return false;
    take_if(p, TOKEN_TYPE_COMMENT);
    return true;
}

/* ('if' | 'elif' | 'while') namedexpr_test ':' */
bool parse_condition_header(Parser *p) {
    return take(p) && parse_namedexpr_test(p) && parse_colon(p);
}

/* ('else' | 'try' | 'finally') ':' */
bool parse_bare_header(Parser *p) {
    return take(p) && take_required(p, TOKEN_COLON);
}

/* 'for' exprlist 'in' testlist ':' [TYPE_COMMENT] */
bool parse_for_header(Parser *p) {
    Mark start = mark(p);
    if (take(p) && parse_star_targets(p) && take_if(p, KEYWORD_IN))
        return parse_items(p, RULE_TESTLIST, parse_star_or_test) && parse_typed_colon(p);
    step_back(p, start);
    return look_for(p, find_loop_target_mistake);
}

static bool at_end_of_item(const Parser *p) {
    return at(p, TOKEN_COMMA) || at(p, TOKEN_RPAR) || at(p, TOKEN_COLON);
}

static bool find_with_target_mistake(Parser *p) {
    return parse_test(p) && at_end_of_item(p) && explain_target(p, last_node(p), TARGET_ASSIGN);
}

static bool parse_with_target(Parser *p) {
    Mark start = mark(p);
    if (parse_star_target(p) && (at_end_of_item(p) || at(p, TOKEN_NEWLINE))) return true;
    step_back(p, start);
    return look_for(p, find_with_target_mistake);
}

/* with_item: test ['as' (expr | star_expr)] */
static bool parse_with_item(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_WITH_ITEM,
                  parse_test(p) && optional_after(p, KEYWORD_AS, parse_with_target));
}

/* The parenthesis may also turn out to start the first item's expression. */
static bool parse_enclosed_with_items(Parser *p) {
    Mark start = mark(p);
    return (take_if(p, TOKEN_LPAR) && parse_with_item(p) && more_items(p, parse_with_item) &&
            take_if(p, TOKEN_RPAR) && (at(p, TOKEN_COLON) || at(p, TOKEN_NEWLINE))) ||
           step_back(p, start);
}

bool parse_with_header(Parser *p) {
    take(p);
    return (parse_enclosed_with_items(p) ||
            (parse_with_item(p) && repeat_after(p, TOKEN_COMMA, parse_with_item))) &&
           parse_typed_colon(p);
}

static bool parse_alias(Parser *p) {
    return !take_if(p, KEYWORD_AS) || take_if(p, TOKEN_NAME);
}

static bool find_bare_exception_tuple(Parser *p) {
    const CstNode *first = last_node(p);
    return take_if(p, TOKEN_COMMA) && parse_items(p, RULE_TESTLIST, parse_test) && parse_alias(p) &&
           at(p, TOKEN_COLON) &&
           RAISE(p, span_to_furthest(p, first), "multiple exception types must be parenthesized");
}

/* except_clause ':'
 * except_clause: 'except' [['*'] test ['as' NAME]] */
bool parse_except_header(Parser *p) {
    Mark start = mark(p);
    take(p);
    bool is_group = take_if(p, TOKEN_STAR);
    if (at(p, TOKEN_COLON) || at(p, TOKEN_NEWLINE)) {
        if (is_group)
            return EXPLAIN(p, span_of_furthest(p), "expected one or more exception types");
        return parse_colon(p);
    }
    if (!parse_test(p)) return false;
    look_for(p, find_bare_exception_tuple);
    return finish(p, start, RULE_EXCEPT_CLAUSE, parse_alias(p)) && parse_colon(p);
}

/* parameters: '(' [typedargslist] ')' */
static bool parse_parameters(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_PARAMETERS,
                  take_required(p, TOKEN_LPAR) && parse_typedargslist(p) && take(p));
}

/* 'def' NAME [type_params] parameters ['->' test] ':' [TYPE_COMMENT] */
bool parse_def_header(Parser *p) {
    if (!(take(p) && take_if(p, TOKEN_NAME) && parse_type_params(p) && parse_parameters(p) &&
          optional_after(p, TOKEN_RARROW, parse_test) && take_required(p, TOKEN_COLON)))
        return false;
    if (take_if(p, TOKEN_TYPE_COMMENT) && at_pair(p, TOKEN_NEWLINE, TOKEN_TYPE_COMMENT))
        return RAISE(p, span_of_token(p, p->token + 1), "Cannot have two type comments on def");
    return true;
}

/* 'class' NAME [type_params] ['(' [arglist] ')'] ':' */
bool parse_class_header(Parser *p) {
    return take(p) && take_if(p, TOKEN_NAME) && parse_type_params(p) &&
           (!take_if(p, TOKEN_LPAR) || (parse_class_arguments(p) && take(p))) && parse_colon(p);
}

/* 'match' subject_expr ':', before a NEWLINE */
bool parse_match_header(Parser *p) {
    return at_word(p, "match") && take(p) &&
           parse_items(p, RULE_SUBJECT_EXPR, parse_star_or_named) &&
           last_node(p)->symbol != RULE_STAR_EXPR && parse_colon(p) && at(p, TOKEN_NEWLINE);
}

/* guard: 'if' namedexpr_test */
static bool parse_guard(Parser *p) {
    Mark start = mark(p);
    return !take_if(p, KEYWORD_IF) || finish(p, start, RULE_GUARD, parse_namedexpr_test(p));
}

/* 'case' patterns [guard] ':' */
bool parse_case_header(Parser *p) {
    return at_word(p, "case") && take(p) && parse_patterns(p) && parse_guard(p) && parse_colon(p);
}
