/* Adjacent string literals, and the structure of f-strings. */
#include "pyparse/errors.h"

static bool explain_next_token(Parser *parser, const char *message) {
    return EXPLAIN(parser, span_of_token(parser, parser->token), "f-string: %s", message);
}

static bool at_end_of_conversion(const Parser *parser) {
    return at(parser, TOKEN_COLON) || at(parser, TOKEN_RBRACE);
}

static bool at_end_of_equals(const Parser *parser) {
    return at(parser, TOKEN_EXCLAMATION) || at_end_of_conversion(parser);
}

static bool at_end_of_expression(const Parser *parser) {
    return at(parser, TOKEN_EQUAL) || at_end_of_equals(parser);
}

static bool parse_field_expression(Parser *parser) {
    if (at_end_of_expression(parser))
        return EXPLAIN(parser, span_of_token(parser, parser->token),
                       "f-string: valid expression required before '%s'",
                       token_spelling(parser->token->symbol));
    if (!parse_yield_or_testlist(parser))
        return explain_next_token(parser, "expecting a valid expression after '{'");
    if (!at_end_of_expression(parser))
        return explain_next_token(parser, "expecting '=', or '!', or ':', or '}'");
    take_if(parser, TOKEN_EQUAL);
    return at_end_of_equals(parser) || explain_next_token(parser, "expecting '!', or ':', or '}'");
}

/* fstring_conversion: '!' NAME */
static bool parse_conversion(Parser *parser) {
    Mark start = mark(parser);
    take(parser);
    if (at_end_of_conversion(parser))
        return explain_next_token(parser, "missing conversion character");
    if (!take_if(parser, TOKEN_NAME))
        return explain_next_token(parser, "invalid conversion character");
    wrap(parser, start, RULE_FSTRING_CONVERSION);
    if (start.token[0].end != start.token[1].start)
        return RAISE(parser, span_of(parser, last_node(parser)),
                     "f-string: conversion type must come right after the exclamation mark");
    return at_end_of_conversion(parser) || explain_next_token(parser, "expecting ':' or '}'");
}

static bool check_conversion(Parser *parser, const Token *name) {
    return is_word(parser, name, "s") || is_word(parser, name, "r") || is_word(parser, name, "a") ||
           RAISE(parser, span_of_token(parser, name),
                 "f-string: invalid conversion character '%.*s': expected 's', 'r', or 'a'",
                 TEXT_ARG(token_text(parser->source, name)));
}

static bool parse_field(Parser *parser);

/* (FSTRING_MIDDLE | fstring_field)* */
static void parse_pieces(Parser *parser) {
    while (take_if(parser, TOKEN_FSTRING_MIDDLE) ||
           (at(parser, TOKEN_LBRACE) && nested(parser, parse_field)))
        continue;
}

/* fstring_format_spec: ':' (FSTRING_MIDDLE | fstring_field)* */
static void parse_format_spec(Parser *parser) {
    Mark start = mark(parser);
    if (!take_if(parser, TOKEN_COLON)) return;
    parse_pieces(parser);
    finish(parser, start, RULE_FSTRING_FORMAT_SPEC, true);
}

/* fstring_field: '{' (yield_expr | testlist_star_expr) ['='] [fstring_conversion]
 *     [fstring_format_spec] '}' */
static bool parse_field(Parser *parser) {
    Mark start = mark(parser);
    if (!(take(parser) && parse_field_expression(parser))) return step_back(parser, start);
    const Token *conversion = at(parser, TOKEN_EXCLAMATION) ? parser->token + 1 : NULL;
    if (conversion && !parse_conversion(parser)) return step_back(parser, start);
    parse_format_spec(parser);
    bool matched = take_if(parser, TOKEN_RBRACE) ||
                   explain_next_token(parser, "expecting '}', or format specs");
    return finish(parser, start, RULE_FSTRING_FIELD,
                  matched && (!conversion || check_conversion(parser, conversion)));
}

/* fstring: FSTRING_START (FSTRING_MIDDLE | fstring_field)* FSTRING_END */
static bool parse_fstring(Parser *parser) {
    Mark start = mark(parser);
    if (!take_if(parser, TOKEN_FSTRING_START)) return false;
    parse_pieces(parser);
    return finish(parser, start, RULE_FSTRING, take_if(parser, TOKEN_FSTRING_END));
}

static bool is_bytes(const Parser *parser, const CstNode *literal) {
    return string_prefix(token_text(parser->source, cst_first_token(literal))).is_bytes;
}

/* (STRING | fstring)+ */
bool parse_strings(Parser *parser, Symbol rule) {
    Mark start = mark(parser);
    while (take_if(parser, TOKEN_STRING) || parse_fstring(parser))
        continue;
    bool matched = parser->top > start.top;
    for (const CstNode **literal = start.top + 1; literal < parser->top; literal++)
        if (is_bytes(parser, literal[0]) != is_bytes(parser, literal[-1]))
            matched =
                RAISE(parser, span_of_furthest(parser), "cannot mix bytes and nonbytes literals");
    return finish(parser, start, rule, matched);
}
