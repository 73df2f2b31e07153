/* The state of a conversion from concrete to abstract syntax, shared by this folder's files.
 *
 * The concrete tree is known to fit the grammar. What can still go wrong, such as a bad escape,
 * sets `failed` and yields a stand-in, so that no caller has to check. */
#pragma once

#include "pyast/parse.h"

typedef struct Converter {
    Arena *arena;
    Diagnostics *diagnostics;
    const Source *source;
    const ParseOptions *options;
    bool failed;
} Converter;

static inline Text text_of(const Converter *converter, const CstNode *leaf) {
    return token_text(converter->source, cst_token(leaf));
}

static inline AstSpan span_of_tokens(const Converter *converter, const Token *first,
                                     const Token *last) {
    uint32_t end_line = token_end_line(converter->source, last);
    return (AstSpan){
        (int)first->line, (int)(first->start - source_line_start(converter->source, first->line)),
        (int)end_line, (int)(last->end - source_line_start(converter->source, end_line))};
}

static inline AstSpan span_between(const Converter *converter, const CstNode *first,
                                   const CstNode *last) {
    return span_of_tokens(converter, cst_first_token(first), cst_last_token(last));
}

static inline AstSpan span_of_node(const Converter *converter, const CstNode *node) {
    return span_between(converter, node, node);
}

/* An empty list with room for `capacity` items. */
static inline AstList list_with_room(Converter *converter, size_t capacity) {
    return (AstList){arena_allocate(converter->arena, capacity * sizeof(AstNode *)), 0};
}

static inline void list_add(AstList *list, AstNode *item) {
    list->items[list->count++] = item;
}

/* The children of `*slot` if it is a `rule`. Otherwise it stands for a `rule` with itself as the
 * only child. */
typedef struct Children {
    const CstNode *const *items;
    size_t count;
} Children;

static inline Children children_of(const CstNode *const *slot, Symbol rule) {
    if ((*slot)->symbol != rule) return (Children){slot, 1};
    return (Children){(*slot)->children, (*slot)->count};
}

/* The first child with this symbol, or NULL. */
static inline const CstNode *const *find_child(const CstNode *node, Symbol symbol) {
    for (size_t i = 0; i < node->count; i++)
        if (node->children[i]->symbol == symbol) return &node->children[i];
    return NULL;
}

/* The child after the first with this symbol, or NULL. */
static inline const CstNode *child_after(const CstNode *node, Symbol symbol) {
    const CstNode *const *slot = find_child(node, symbol);
    return slot ? slot[1] : NULL;
}

/* parse.c */

/* Records an error, unless there is one, and returns a stand-in expression. */
COLD AstNode *conversion_error(Converter *converter, DiagnosticType type, Span span,
                               const char *format, ...) __attribute__((format(printf, 4, 5)));
COLD AstNode *refuse_depth(Converter *converter);
COLD void refuse_feature(Converter *converter, const CstNode *node, int version,
                         const char *subject);

/* `subject` is as in "Pattern matching is". */
static inline void require_version(Converter *converter, const CstNode *node, int version,
                                   const char *subject) {
    int oldest = converter->options->feature_version;
    if (UNLIKELY(oldest > 0 && oldest < version)) refuse_feature(converter, node, version, subject);
}

/* literals.c */
Text normalize_name(Converter *converter, Text name);
const Constant *convert_number(Converter *converter, const Token *token);

/* A NAME leaf; NULL gives no name. */
static inline Text convert_name(Converter *converter, const CstNode *leaf) {
    if (!leaf) return (Text){0};
    Text name = text_of(converter, leaf);
    return UNLIKELY(cst_token(leaf)->is_wide) ? normalize_name(converter, name) : name;
}

/* escapes.c. The value of the literal text `body`, a part of the source. Errors blame `blamed`. */
Text decode_literal(Converter *converter, Text body, StringPrefix prefix, const Token *blamed);

/* strings.c. Takes a STRING, an fstring, or a node whose children all are. */
AstNode *convert_strings(Converter *converter, const CstNode *node);

/* expressions.c. NULL gives NULL. */
AstNode *convert_expression(Converter *converter, const CstNode *node);
AstNode *convert_target(Converter *converter, const CstNode *node, AstKind context);
AstKind convert_operator(Converter *converter, const CstNode *node);
AstNode *convert_walrus(Converter *converter, const CstNode *node);
AstNode *convert_starred(Converter *converter, const CstNode *node);

/* displays.c */
AstNode *convert_atom(Converter *converter, const CstNode *node);
AstNode *convert_atom_expr(Converter *converter, const CstNode *node);
/* Every other one of `items`, skipping the commas. */
AstList convert_items(Converter *converter, Children items);
/* `opening` is the place of the parenthesis among its parent's children. */
void convert_arguments(Converter *converter, const CstNode *const *opening, AstList *positional,
                       AstList *keywords);

/* definitions.c. `whole` includes any `async`. */
AstNode *convert_parameters(Converter *converter, const CstNode *list); /* NULL for none */
AstList convert_type_params(Converter *converter, const CstNode *definition);
AstNode *convert_function(Converter *converter, const CstNode *node, const CstNode *whole);
AstNode *convert_class(Converter *converter, const CstNode *node);
AstNode *convert_decorated(Converter *converter, const CstNode *node);

/* statements.c */
AstNode *convert_small_statement(Converter *converter, const CstNode *node);
/* Has no data unless `node` is a TYPE_COMMENT; it may be NULL. */
Text convert_type_comment(Converter *converter, const CstNode *node);

/* blocks.c. Takes a suite or a root; NULL gives no statements. */
AstList convert_block(Converter *converter, const CstNode *node);
AstSpan span_of_compound(const Converter *converter, const CstNode *first, const CstNode *last);

/* patterns.c */
AstNode *convert_match(Converter *converter, const CstNode *node);
