/* Adjacent string literals, and the structure of f-strings. */
#include "pyparse/errors.h"

static bool explain_next_token(Parser *p, const char *message) {
    return EXPLAIN(p, span_of_token(p, p->token), "f-string: %s", message);
}

static bool at_end_of_conversion(const Parser *p) {
    return at(p, TOKEN_COLON) || at(p, TOKEN_RBRACE);
}

static bool at_end_of_equals(const Parser *p) {
    return at(p, TOKEN_EXCLAMATION) || at_end_of_conversion(p);
}

static bool at_end_of_expression(const Parser *p) {
    return at(p, TOKEN_EQUAL) || at_end_of_equals(p);
}

static bool parse_field_expression(Parser *p) {
    if (at_end_of_expression(p))
        return EXPLAIN(p, span_of_token(p, p->token),
                       "f-string: valid expression required before '%s'",
                       token_spelling(p->token->symbol));
    if (!parse_yield_or_testlist(p))
        return explain_next_token(p, "expecting a valid expression after '{'");
    if (!at_end_of_expression(p))
        return explain_next_token(p, "expecting '=', or '!', or ':', or '}'");
    take_if(p, TOKEN_EQUAL);
    return at_end_of_equals(p) || explain_next_token(p, "expecting '!', or ':', or '}'");
}

/* fstring_conversion: '!' NAME */
static bool parse_conversion(Parser *p) {
    Mark start = mark(p);
    take(p);
    if (at_end_of_conversion(p)) return explain_next_token(p, "missing conversion character");
    if (!take_if(p, TOKEN_NAME)) return explain_next_token(p, "invalid conversion character");
    wrap(p, start, RULE_FSTRING_CONVERSION);
    if (start.token[0].end != start.token[1].start)
        return RAISE(p, span_of(p, last_node(p)),
                     "f-string: conversion type must come right after the exclamation mark");
    return at_end_of_conversion(p) || explain_next_token(p, "expecting ':' or '}'");
}

static bool check_conversion(Parser *p, const Token *name) {
    return is_word(p, name, "s") || is_word(p, name, "r") || is_word(p, name, "a") ||
           RAISE(p, span_of_token(p, name),
                 "f-string: invalid conversion character '%.*s': expected 's', 'r', or 'a'",
                 TEXT_ARG(token_text(p->source, name)));
}

static bool parse_field(Parser *p);

/* (FSTRING_MIDDLE | fstring_field)* */
static void parse_pieces(Parser *p) {
    while (take_if(p, TOKEN_FSTRING_MIDDLE) || (at(p, TOKEN_LBRACE) && nested(p, parse_field)))
        continue;
}

/* fstring_format_spec: ':' (FSTRING_MIDDLE | fstring_field)* */
static void parse_format_spec(Parser *p) {
    Mark start = mark(p);
    if (!take_if(p, TOKEN_COLON)) return;
    parse_pieces(p);
    finish(p, start, RULE_FSTRING_FORMAT_SPEC, true);
}

/* fstring_field: '{' (yield_expr | testlist_star_expr) ['='] [fstring_conversion]
 *     [fstring_format_spec] '}' */
static bool parse_field(Parser *p) {
    Mark start = mark(p);
    if (!(take(p) && parse_field_expression(p))) return step_back(p, start);
    const Token *conversion = at(p, TOKEN_EXCLAMATION) ? p->token + 1 : NULL;
    if (conversion && !parse_conversion(p)) return step_back(p, start);
    parse_format_spec(p);
    bool matched =
        take_if(p, TOKEN_RBRACE) || explain_next_token(p, "expecting '}', or format specs");
    return finish(p, start, RULE_FSTRING_FIELD,
                  matched && (!conversion || check_conversion(p, conversion)));
}

/* fstring: FSTRING_START (FSTRING_MIDDLE | fstring_field)* FSTRING_END */
static bool parse_fstring(Parser *p) {
    Mark start = mark(p);
    if (!take_if(p, TOKEN_FSTRING_START)) return false;
    parse_pieces(p);
    return finish(p, start, RULE_FSTRING, take_if(p, TOKEN_FSTRING_END));
}

static bool is_bytes(const Parser *p, const CstNode *literal) {
    return string_prefix(token_text(p->source, cst_first_token(literal))).is_bytes;
}

/* (STRING | fstring)+ */
bool parse_strings(Parser *p, Symbol rule) {
    Mark start = mark(p);
    while (take_if(p, TOKEN_STRING) || parse_fstring(p))
        continue;
    bool matched = p->top > start.top;
    for (const CstNode **literal = start.top + 1; literal < p->top; literal++)
        if (is_bytes(p, literal[0]) != is_bytes(p, literal[-1]))
            matched = RAISE(p, span_of_furthest(p), "cannot mix bytes and nonbytes literals");
    return finish(p, start, rule, matched);
}
