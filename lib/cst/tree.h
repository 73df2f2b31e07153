/* The concrete syntax tree. Its leaves are the tokens of its list, each once and in order, so it
 * loses nothing of the source. No node but the root has a single child: such a node is replaced by
 * its child. lib/cst/python.grammar says which children each rule has. */
#pragma once

#include "lib/cst/rules.h"
#include "lib/tokens/list.h"

enum {
    RULE_BEFORE_FIRST = TOKEN_SYMBOL_COUNT - 1,
#define X(constant, name) RULE_##constant,
    CST_RULES(X)
#undef X
        SYMBOL_COUNT
};

_Static_assert(SYMBOL_COUNT <= 256, "a symbol fits in a byte");

/* A leaf is a Token, which also begins with its symbol, and has no other member of this struct. */
typedef struct CstNode {
    Symbol symbol;
    uint32_t count;
    const struct CstNode *children[];
} CstNode;

typedef struct Cst {
    const TokenList *tokens;
    const CstNode *root;
    bool has_errors; /* there are `error` nodes, which may have a single child */
} Cst;

static inline bool cst_is_leaf(const CstNode *node) {
    return node->symbol < TOKEN_SYMBOL_COUNT;
}

static inline const Token *cst_token(const CstNode *leaf) {
    return (const Token *)leaf;
}

static inline const CstNode *cst_leaf(const Token *token) {
    return (const CstNode *)token;
}

static inline const CstNode *cst_last_child(const CstNode *node) {
    return node->children[node->count - 1];
}

static inline const Token *cst_first_token(const CstNode *node) {
    while (!cst_is_leaf(node))
        node = node->children[0];
    return cst_token(node);
}

static inline const Token *cst_last_token(const CstNode *node) {
    while (!cst_is_leaf(node))
        node = cst_last_child(node);
    return cst_token(node);
}

static inline bool cst_is_comprehension(const CstNode *node) {
    return node->symbol == RULE_SYNC_COMP_FOR || node->symbol == RULE_COMP_FOR;
}

/* Whether an atom in braces is a dict, and not a set. */
static inline bool cst_is_dict(const CstNode *atom) {
    if (atom->count == 2) return true;
    const CstNode *inside = atom->children[1];
    return inside->symbol == RULE_DICTORSETMAKER &&
           (inside->children[0]->symbol == TOKEN_DOUBLESTAR ||
            inside->children[1]->symbol == TOKEN_COLON);
}

/* The caller fills in the children. */
static inline CstNode *cst_allocate_node(Arena *arena, Symbol rule, size_t count) {
    CstNode *node = arena_allocate(arena, sizeof *node + count * sizeof(CstNode *));
    node->symbol = rule;
    node->count = (uint32_t)count;
    return node;
}

/* The name of a rule or token type. */
const char *cst_symbol_name(Symbol symbol);

/* Returns false if no rule has that name. */
bool cst_rule_from_name(Text name, Symbol *rule);
