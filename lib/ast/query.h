/* Small questions about a tree that several of its users ask. */
#pragma once

#include "lib/ast/ast.h"

static inline bool ast_is_constant(const AstNode *node, ConstantKind kind) {
    return node->kind == AST_CONSTANT && node->constant.value->kind == kind;
}

static inline bool ast_is_name(const AstNode *node, Text id) {
    return node->kind == AST_NAME && text_equal(node->name.id, id);
}

/* The Constant node of a body's docstring, or NULL. */
static inline AstNode *ast_docstring(AstList body) {
    if (!body.count || body.items[0]->kind != AST_EXPR) return NULL;
    AstNode *value = body.items[0]->expr.value;
    return ast_is_constant(value, CONSTANT_STR) ? value : NULL;
}

/* The `for` clauses of any kind of comprehension. */
static inline AstList ast_generators(const AstNode *node) {
    return node->kind == AST_DICT_COMP ? node->dict_comp.generators : node->list_comp.generators;
}

static inline bool ast_list_has(AstList list, AstKind kind) {
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i]->kind == kind) return true;
    return false;
}

static inline AstList ast_list_from(AstList list, size_t start) {
    return start ? (AstList){list.items + start, list.count - start} : list;
}

/* AST_EACH(item, list) runs a statement with `item` as each node in turn. */
#define AST_EACH(item, list)                                                                       \
    for (AstNode * item, **item##_at = (list).items,                                               \
                         **item##_end = item##_at ? item##_at + (list).count : NULL;               \
         item##_at != item##_end && (item = *item##_at, true); item##_at++)
