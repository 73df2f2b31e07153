/* The walk recurses only on real nodes, whose depth the parser or the reader has bounded. */
#include "lib/cst/walk.h"

#include "lib/cst/grammar.h"

typedef struct Walk {
    Arena *arena;
    const Source *source;
    bool full;
    const CstVisitor *visitor;
    void *context;
} Walk;

/* The place in its rule of each child of `node`; NULL if an error keeps them from fitting. */
static const Places *place_children(const Walk *walk, const CstNode *node) {
    if (node->symbol == RULE_ERROR) return NULL;
    Places *places = arena_allocate(walk->arena, node->count * sizeof(Places));
    Places current = GRAMMAR_START;
    for (size_t i = 0; i < node->count; i++) {
        const CstNode *child = node->children[i];
        Text text = cst_is_leaf(child) ? token_text(walk->source, cst_token(child)) : (Text){0};
        places[i] = current = grammar_step(node->symbol, current, child->symbol, text);
    }
    size_t last = node->count - 1;
    if (!(places[last] = grammar_endings(node->symbol, current))) return NULL;
    for (size_t i = last; i > 0; i--)
        places[i - 1] = grammar_leading_to(node->symbol, places[i - 1], places[i]);
    return places;
}

/* `named` is what the parent's rule calls this child. */
static void visit(const Walk *walk, const CstNode *node, Symbol named) {
    int levels = 0;
    for (; named != node->symbol; named = grammar_only_child(named, node->symbol), levels++)
        walk->visitor->enter(walk->context, named);
    if (cst_is_leaf(node)) {
        walk->visitor->leaf(walk->context, cst_token(node));
    } else {
        walk->visitor->enter(walk->context, node->symbol);
        levels++;
        const Places *places = walk->full ? place_children(walk, node) : NULL;
        for (size_t i = 0; i < node->count; i++) {
            const CstNode *child = node->children[i];
            visit(walk, child, places ? grammar_symbol_at(node->symbol, places[i]) : child->symbol);
        }
    }
    while (levels-- > 0)
        walk->visitor->leave(walk->context);
}

void cst_walk(Arena *arena, const Cst *tree, bool full, const CstVisitor *visitor, void *context) {
    visit(&(Walk){arena, &tree->tokens->source, full, visitor, context}, tree->root,
          tree->root->symbol);
}
