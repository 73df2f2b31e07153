/* How the parser fails: raising an error, explaining a line, and choosing which error to report. */
#pragma once

#include "pyparse/state.h"

/* Places, as Python gives them. An expression's leaves out the parentheses around it. */
Span span_of_token(const Parser *p, const Token *token);
Span span_of_range(const Parser *p, const CstNode *first, const CstNode *last);
Span span_of_furthest(const Parser *p);
Span span_to_furthest(const Parser *p, const CstNode *first);

static inline Span span_of(const Parser *p, const CstNode *node) {
    return span_of_range(p, node, node);
}

/* Stops the parser with an error, unless it has one. Always returns false. */
COLD bool parser_raise(Parser *p, DiagnosticType type, Span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#define RAISE(p, span, ...) parser_raise(p, DIAGNOSTIC_SYNTAX_ERROR, span, __VA_ARGS__)

static inline bool is_explaining(const Parser *p) {
    return UNLIKELY(p->pass == PASS_EXPLAIN) && !p->stopped;
}

/* The same, but only in the pass that explains. Always false. */
#define EXPLAIN(p, span, ...) (is_explaining(p) && RAISE(p, span, __VA_ARGS__))

/* In the pass that explains, lets `search` look for a mistake ahead. Always returns false. */
static inline bool look_for(Parser *p, Rule *search) {
    if (!is_explaining(p)) return false;
    Mark start = mark(p);
    search(p);
    return step_back(p, start);
}

/* Takes the token, or explains that nothing else would do. */
static inline bool take_required(Parser *p, Symbol symbol) {
    return take_if(p, symbol) ||
           EXPLAIN(p, span_of_token(p, p->token), "expected '%s'", token_spelling(symbol));
}

/* Runs `rule` in PASS_QUIET. */
bool quietly(Parser *p, Rule *rule);

/* Explaining reads the same tokens many times over. These rules remember their results, which keeps
 * it linear. */
typedef enum MemoSlot { MEMO_TEST, MEMO_OR_TEST, MEMO_ATOM, MEMO_SLOT_COUNT } MemoSlot;
bool remembered(Parser *p, MemoSlot slot, Rule *rule);

/* Forgets the results from the current token on. */
void forget_ahead(Parser *p);

/* Reports why `rule` failed at the current token. With no rule, reports the error that has been
 * raised, or else that the furthest token is invalid. Only a tolerant parser may go on afterwards,
 * and only then is the result true. */
COLD bool parser_report(Parser *p, Rule *rule);

/* Whether the last line lacks its end, in a mode that does not imply one. */
bool parser_lacks_line_end(const Parser *p);

/* mistakes.c: searches for look_for(). */
Rule find_expression_mistake, find_named_expression_mistake, find_bracket_mistake,
    find_comprehension_mistake;
Rule find_assignment_mistake, find_loop_target_mistake, find_comprehension_target_mistake;
bool explain_equals_sign(Parser *p, const CstNode *first, const CstNode *last);
