/* Visiting a tree in source order, for the views that print it. */
#pragma once

#include "lib/cst/tree.h"

typedef struct CstVisitor {
    void (*enter)(void *context, Symbol rule);
    void (*leaf)(void *context, const Token *token);
    void (*leave)(void *context);
} CstVisitor;

/* With `full`, the levels with a single child are visited too, as if the tree had them. */
void cst_walk(Arena *arena, const Cst *tree, bool full, const CstVisitor *visitor, void *context);
