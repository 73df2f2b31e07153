/* The parser's state and its few primitives, shared by its files.
 *
 * A rule is a function that either pushes exactly one node and returns true, or returns false and
 * leaves the position and the stack as it found them.
 *
 * Valid code is read once, by the fast pass, which gives up at the first token that cannot be
 * right. The line that failed is then read again to explain why. In that pass a rule settles for
 * the longest start that parses (`a +` gives `a`), and looks for well-known mistakes at the places
 * where Python does, because those choices decide which message a user sees. */
#pragma once

#include "lib/base/stack.h"
#include "pyparse/parser.h"

/* Of operators and brackets inside one another. Python's parser stops a little earlier. */
enum { MAX_NESTING = 6000 };

typedef enum Pass {
    PASS_FAST,
    PASS_EXPLAIN,
    PASS_QUIET, /* a look ahead during PASS_EXPLAIN, which itself explains nothing */
} Pass;

typedef struct Parser {
    const Token *token;    /* the next one */
    const CstNode **top;   /* of the stack of nodes that await a parent */
    const Token *furthest; /* that was looked at, before any step back */
    Pass pass;
    int depth;
    bool stopped;        /* `error` is set */
    bool is_error_final; /* no later fault takes its place */
    Diagnostic error;
    Arena *arena;
    Diagnostics *diagnostics;
    const TokenList *list;
    const Source *source;
    GrammarOptions options;
    struct Memo *memos;
} Parser;

typedef bool Rule(Parser *parser);

typedef struct Mark {
    const Token *token;
    const CstNode **top;
} Mark;

static inline Mark mark(const Parser *parser) {
    return (Mark){parser->token, parser->top};
}

/* Always returns false. */
static inline bool step_back(Parser *parser, Mark start) {
    if (parser->token > parser->furthest && !parser->stopped) parser->furthest = parser->token;
    parser->token = start.token;
    parser->top = start.top;
    return false;
}

static inline const Token *furthest_token(const Parser *parser) {
    return parser->token > parser->furthest && !parser->stopped ? parser->token : parser->furthest;
}

/* For when what follows an already complete part does not parse. */
static inline bool settle_for(Parser *parser, Mark end_of_part) {
    step_back(parser, end_of_part);
    return parser->pass != PASS_FAST;
}

static inline bool at(const Parser *parser, Symbol symbol) {
    return parser->token->symbol == symbol;
}

/* Whether the next two tokens are these. */
static inline bool at_pair(const Parser *parser, Symbol first, Symbol second) {
    return at(parser, first) && parser->token[1].symbol == second;
}

static inline bool is_word(const Parser *parser, const Token *token, const char *word) {
    return token->symbol == TOKEN_NAME && text_is(token_text(parser->source, token), word);
}

static inline bool at_word(const Parser *parser, const char *word) {
    return is_word(parser, parser->token, word);
}

/* Pushes the next token. Always returns true. */
static inline bool take(Parser *parser) {
    *parser->top++ = cst_leaf(parser->token++);
    return true;
}

static inline bool take_pair(Parser *parser) {
    take(parser);
    return take(parser);
}

static inline bool take_if(Parser *parser, Symbol symbol) {
    return at(parser, symbol) && take(parser);
}

static inline const CstNode *last_node(const Parser *parser) {
    return parser->top[-1];
}

/* Replaces the nodes since `start` with their parent. */
static inline void wrap(Parser *parser, Mark start, Symbol rule) {
    size_t count = parser->top - start.top;
    CstNode *node = cst_allocate_node(parser->arena, rule, count);
    for (size_t i = 0; i < count; i++)
        node->children[i] = start.top[i];
    *start.top = node;
    parser->top = start.top + 1;
}

/* Ends a rule, either way. */
static inline bool finish(Parser *parser, Mark start, Symbol rule, bool matched) {
    if (!matched) return step_back(parser, start);
    if (parser->top - start.top > 1) wrap(parser, start, rule);
    return true;
}

/* [symbol rule] */
static inline bool optional_after(Parser *parser, Symbol symbol, Rule *rule) {
    Mark start = mark(parser);
    return !take_if(parser, symbol) || rule(parser) || settle_for(parser, start);
}

/* (separator item)* */
static inline bool repeat_after(Parser *parser, Symbol separator, Rule *item) {
    while (at(parser, separator)) {
        Mark end = mark(parser);
        if (!(take(parser) && item(parser))) return settle_for(parser, end);
    }
    return true;
}

/* (',' item)* [','] */
static inline bool more_items(Parser *parser, Rule *item) {
    while (take_if(parser, TOKEN_COMMA) && item(parser))
        continue;
    return true;
}

/* rule: item (',' item)* [','] */
static inline bool parse_items(Parser *parser, Symbol rule, Rule *item) {
    Mark start = mark(parser);
    return finish(parser, start, rule, item(parser) && more_items(parser, item));
}

COLD bool refuse_nesting(Parser *parser);

/* Every cycle of the rules for expressions and patterns passes through here. */
static inline bool nested(Parser *parser, Rule *rule) {
    if (UNLIKELY(parser->depth >= MAX_NESTING || stack_is_low() || parser->stopped))
        return refuse_nesting(parser);
    parser->depth++;
    bool matched = rule(parser);
    parser->depth--;
    return matched;
}

/* expressions.c */
Rule parse_test, parse_namedexpr_test, parse_or_test, parse_not_test, parse_expr, parse_atom_expr;
Rule parse_conditional, parse_star_expr, parse_star_or_test, parse_star_or_named;
Rule parse_testlist_star_expr, parse_yield_or_testlist, parse_yield_expr, parse_lambda_head;

/* atoms.c */
Rule parse_atom, parse_trailer, parse_comp_for, parse_unpacking;
bool at_comp_for(const Parser *parser);

/* strings.c */
bool parse_strings(Parser *parser, Symbol rule);

/* arguments.c. Each reads what lies between the parentheses, and may push nothing. */
Rule parse_call_arguments, parse_class_arguments;

/* parameters.c. The lists may push nothing. */
Rule parse_typedargslist, parse_varargslist, parse_type_params;

/* targets.c */
typedef enum TargetUse { TARGET_ASSIGN, TARGET_DELETE, TARGET_LOOP } TargetUse;
Rule parse_star_target, parse_star_targets, parse_delete_targets;
bool is_target(const CstNode *node, TargetUse use);
bool is_single_target(const CstNode *node);
bool explain_target(Parser *parser, const CstNode *node, TargetUse use);
const CstNode *without_parentheses(const CstNode *node);
/* What Python's messages call this kind of expression. */
const char *expression_name(const CstNode *node);

/* statements.c */
Rule parse_simple_stmt, parse_dotted_name;
bool at_augmented_operator(const Parser *parser);

/* patterns.c */
Rule parse_patterns;

/* headers.c: the first lines of clauses, up to and with the colon, left without a parent. */
Rule parse_condition_header, parse_bare_header, parse_for_header, parse_with_header;
Rule parse_except_header, parse_def_header, parse_class_header, parse_match_header;
Rule parse_case_header;

/* blocks.c. A statement reports its own errors, and is false only when the parse is over. */
Rule parse_statement;
