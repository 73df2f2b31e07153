/* Constant folding: rewrites of the tree that keep its meaning. Whatever would raise, or would make
 * a large constant, is left for run time. */
#pragma once

#include "pycomp/context.h"

void fold_tree(Compiler *compiler, AstNode *tree);

/* Each returns NULL if it does not fold. */
const Constant *fold_items(Arena *arena, AstList items); /* to a tuple */
const Constant *fold_unary(Arena *arena, AstKind op, const Constant *operand);
const Constant *fold_binary(Compiler *compiler, AstKind op, const Constant *left,
                            const Constant *right);
const Constant *fold_subscript(Arena *arena, const Constant *sequence, const Constant *index);

/* Turns `"%s and %5r" % (a, b)` into an f-string. */
AstNode *fold_percent_format(Arena *arena, AstSpan span, Text format, AstList arguments);
