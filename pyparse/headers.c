/* The headers of compound statements. Each starts at its keyword, and the caller steps back if it
 * fails. */
#include "pyparse/errors.h"

static bool parse_colon(Parser *parser) {
    return take_if(parser, TOKEN_COLON) ||
           (at(parser, TOKEN_NEWLINE) && EXPLAIN(parser, span_of_furthest(parser), "expected ':'"));
}

/* ':' [TYPE_COMMENT] */
static bool parse_typed_colon(Parser *parser) {
    if (!parse_colon(parser)) return false;
    take_if(parser, TOKEN_TYPE_COMMENT);
    return true;
}

/* ('if' | 'elif' | 'while') namedexpr_test ':' */
bool parse_condition_header(Parser *parser) {
    return take(parser) && parse_namedexpr_test(parser) && parse_colon(parser);
}

/* ('else' | 'try' | 'finally') ':' */
bool parse_bare_header(Parser *parser) {
    return take(parser) && take_required(parser, TOKEN_COLON);
}

/* 'for' exprlist 'in' testlist ':' [TYPE_COMMENT] */
bool parse_for_header(Parser *parser) {
    Mark start = mark(parser);
    if (take(parser) && parse_star_targets(parser) && take_if(parser, KEYWORD_IN))
        return parse_items(parser, RULE_TESTLIST, parse_star_or_test) && parse_typed_colon(parser);
    step_back(parser, start);
    return look_for(parser, find_loop_target_mistake);
}

static bool at_end_of_item(const Parser *parser) {
    return at(parser, TOKEN_COMMA) || at(parser, TOKEN_RPAR) || at(parser, TOKEN_COLON);
}

static bool find_with_target_mistake(Parser *parser) {
    return parse_test(parser) && at_end_of_item(parser) &&
           explain_target(parser, last_node(parser), TARGET_ASSIGN);
}

static bool parse_with_target(Parser *parser) {
    Mark start = mark(parser);
    if (parse_star_target(parser) && (at_end_of_item(parser) || at(parser, TOKEN_NEWLINE)))
        return true;
    step_back(parser, start);
    return look_for(parser, find_with_target_mistake);
}

/* with_item: test ['as' (expr | star_expr)] */
static bool parse_with_item(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_WITH_ITEM,
                  parse_test(parser) && optional_after(parser, KEYWORD_AS, parse_with_target));
}

/* The parenthesis may also turn out to start the first item's expression. */
static bool parse_enclosed_with_items(Parser *parser) {
    Mark start = mark(parser);
    return (take_if(parser, TOKEN_LPAR) && parse_with_item(parser) &&
            more_items(parser, parse_with_item) && take_if(parser, TOKEN_RPAR) &&
            (at(parser, TOKEN_COLON) || at(parser, TOKEN_NEWLINE))) ||
           step_back(parser, start);
}

bool parse_with_header(Parser *parser) {
    take(parser);
    return (parse_enclosed_with_items(parser) ||
            (parse_with_item(parser) && repeat_after(parser, TOKEN_COMMA, parse_with_item))) &&
           parse_typed_colon(parser);
}

static bool parse_alias(Parser *parser) {
    return !take_if(parser, KEYWORD_AS) || take_if(parser, TOKEN_NAME);
}

static bool find_bare_exception_tuple(Parser *parser) {
    const CstNode *first = last_node(parser);
    return take_if(parser, TOKEN_COMMA) && parse_items(parser, RULE_TESTLIST, parse_test) &&
           parse_alias(parser) && at(parser, TOKEN_COLON) &&
           RAISE(parser, span_to_furthest(parser, first),
                 "multiple exception types must be parenthesized");
}

/* except_clause ':'
 * except_clause: 'except' [['*'] test ['as' NAME]] */
bool parse_except_header(Parser *parser) {
    Mark start = mark(parser);
    take(parser);
    bool is_group = take_if(parser, TOKEN_STAR);
    if (at(parser, TOKEN_COLON) || at(parser, TOKEN_NEWLINE)) {
        if (is_group)
            return EXPLAIN(parser, span_of_furthest(parser),
                           "expected one or more exception types");
        return parse_colon(parser);
    }
    if (!parse_test(parser)) return false;
    look_for(parser, find_bare_exception_tuple);
    return finish(parser, start, RULE_EXCEPT_CLAUSE, parse_alias(parser)) && parse_colon(parser);
}

/* parameters: '(' [typedargslist] ')' */
static bool parse_parameters(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_PARAMETERS,
                  take_required(parser, TOKEN_LPAR) && parse_typedargslist(parser) && take(parser));
}

/* 'def' NAME [type_params] parameters ['->' test] ':' [TYPE_COMMENT] */
bool parse_def_header(Parser *parser) {
    if (!(take(parser) && take_if(parser, TOKEN_NAME) && parse_type_params(parser) &&
          parse_parameters(parser) && optional_after(parser, TOKEN_RARROW, parse_test) &&
          take_required(parser, TOKEN_COLON)))
        return false;
    if (take_if(parser, TOKEN_TYPE_COMMENT) && at_pair(parser, TOKEN_NEWLINE, TOKEN_TYPE_COMMENT))
        return RAISE(parser, span_of_token(parser, parser->token + 1),
                     "Cannot have two type comments on def");
    return true;
}

/* 'class' NAME [type_params] ['(' [arglist] ')'] ':' */
bool parse_class_header(Parser *parser) {
    return take(parser) && take_if(parser, TOKEN_NAME) && parse_type_params(parser) &&
           (!take_if(parser, TOKEN_LPAR) || (parse_class_arguments(parser) && take(parser))) &&
           parse_colon(parser);
}

/* 'match' subject_expr ':', before a NEWLINE */
bool parse_match_header(Parser *parser) {
    return at_word(parser, "match") && take(parser) &&
           parse_items(parser, RULE_SUBJECT_EXPR, parse_star_or_named) &&
           last_node(parser)->symbol != RULE_STAR_EXPR && parse_colon(parser) &&
           at(parser, TOKEN_NEWLINE);
}

/* guard: 'if' namedexpr_test */
static bool parse_guard(Parser *parser) {
    Mark start = mark(parser);
    return !take_if(parser, KEYWORD_IF) ||
           finish(parser, start, RULE_GUARD, parse_namedexpr_test(parser));
}

/* 'case' patterns [guard] ':' */
bool parse_case_header(Parser *parser) {
    return at_word(parser, "case") && take(parser) && parse_patterns(parser) &&
           parse_guard(parser) && parse_colon(parser);
}
