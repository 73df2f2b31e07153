/* How the parser fails: raising an error, explaining a line, and choosing which error to report. */
#pragma once

#include "pyparse/state.h"

/* places.c. As Python gives them. An expression's leaves out the parentheses around it. */
Span span_of_token(const Parser *parser, const Token *token);
Span span_of_range(const Parser *parser, const CstNode *first, const CstNode *last);
Span span_of_text_end(const Parser *parser);
Span span_of_furthest(const Parser *parser);
Span span_to_furthest(const Parser *parser, const CstNode *first);

static inline Span span_of(const Parser *parser, const CstNode *node) {
    return span_of_range(parser, node, node);
}

/* Whether the token stands for the end of the text. */
bool is_past_text(const Parser *parser, const Token *token);

/* Whether the last line lacks its end, in a mode that does not imply one. */
bool parser_lacks_line_end(const Parser *parser);

/* Stops the parser with an error, unless it has one. Always returns false. */
COLD bool parser_raise(Parser *parser, DiagnosticType type, Span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#define RAISE(parser, span, ...) parser_raise(parser, DIAGNOSTIC_SYNTAX_ERROR, span, __VA_ARGS__)

static inline bool is_explaining(const Parser *parser) {
    return UNLIKELY(parser->pass == PASS_EXPLAIN) && !parser->stopped;
}

/* The same, but only in the pass that explains. Always false. */
#define EXPLAIN(parser, span, ...) (is_explaining(parser) && RAISE(parser, span, __VA_ARGS__))

/* In the pass that explains, lets `search` look for a mistake ahead. Always returns false. */
static inline bool look_for(Parser *parser, Rule *search) {
    if (!is_explaining(parser)) return false;
    Mark start = mark(parser);
    search(parser);
    return step_back(parser, start);
}

/* Takes the token, or explains that nothing else would do. */
static inline bool take_required(Parser *parser, Symbol symbol) {
    return take_if(parser, symbol) || EXPLAIN(parser, span_of_token(parser, parser->token),
                                              "expected '%s'", token_spelling(symbol));
}

/* explain.c. Reads the line again by `rule`, in PASS_EXPLAIN. */
void explain_failure(Parser *parser, Rule *rule);

/* Runs `rule` in PASS_QUIET. */
bool quietly(Parser *parser, Rule *rule);

/* The rules that remember their results while a line is explained. */
typedef enum MemoSlot {
    MEMO_TEST,
    MEMO_OR_TEST,
    MEMO_ATOM,
    MEMO_TRAILER,
    MEMO_SLOT_COUNT
} MemoSlot;
bool remembered(Parser *parser, MemoSlot slot, Rule *rule);

/* Forgets the results from the current token on. */
void forget_ahead(Parser *parser);

/* Reports why `rule` failed at the current token. With no rule, reports the error that has been
 * raised, or else that the furthest token is invalid. Only a tolerant parser may go on afterwards,
 * and only then is the result true. */
COLD bool parser_report(Parser *parser, Rule *rule);

/* mistakes.c: searches for look_for(). */
Rule find_expression_mistake, find_named_expression_mistake, find_bracket_mistake,
    find_comprehension_mistake;
Rule find_assignment_mistake, find_loop_target_mistake, find_missing_in;
bool explain_equals_sign(Parser *parser, const CstNode *first, const CstNode *last);
