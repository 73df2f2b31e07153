/* The walk that folds a tree from its leaves up. */
#include "lib/ast/query.h"
#include "lib/ast/schema.h"
#include "pycomp/fold/fold.h"

static AstNode *fold_node(Compiler *compiler, AstNode *node);

static const Constant *constant_of(const AstNode *node) {
    return node->kind == AST_CONSTANT ? node->constant.value : NULL;
}

static AstNode *replace(Arena *arena, AstNode *node, const Constant *value) {
    return value ? ast_constant(arena, node->span, value, (Text){0}) : node;
}

const Constant *fold_items(Arena *arena, AstList items) {
    AST_EACH (item, items)
        if (item->kind != AST_CONSTANT) return NULL;
    const Constant **values = ARENA_ARRAY(arena, const Constant *, items.count);
    for (size_t i = 0; i < items.count; i++)
        values[i] = items.items[i]->constant.value;
    return constant_tuple(arena, values, items.count);
}

/* What is only iterated over or searched need not be mutable. */
static AstNode *fold_collection(Arena *arena, AstNode *node) {
    if (node->kind == AST_LIST && !ast_list_has(node->list.elts, AST_STARRED)) {
        node->kind = AST_TUPLE;
        return replace(arena, node, fold_items(arena, node->tuple.elts));
    }
    const Constant *items = node->kind == AST_SET ? fold_items(arena, node->set.elts) : NULL;
    if (!items) return node;
    return replace(arena, node, constant_frozenset(arena, items->items, items->count));
}

/* `not a in b` is `a not in b`. The same does not hold for == and <, which classes define. */
static AstNode *fold_negated_comparison(AstNode *node) {
    AstNode *operand = node->unary_op.operand;
    if (node->unary_op.op != AST_NOT || operand->kind != AST_COMPARE) return node;
    if (operand->compare.ops.count != 1) return node;
    AstKind *op = operand->compare.ops.items;
    switch (*op) {
    case AST_IS: *op = AST_IS_NOT; break;
    case AST_IS_NOT: *op = AST_IS; break;
    case AST_IN: *op = AST_NOT_IN; break;
    case AST_NOT_IN: *op = AST_IN; break;
    default: return node;
    }
    return operand;
}

static AstNode *fold_unary_op(Arena *arena, AstNode *node) {
    const Constant *operand = constant_of(node->unary_op.operand);
    if (!operand) return fold_negated_comparison(node);
    return replace(arena, node, fold_unary(arena, node->unary_op.op, operand));
}

static AstNode *fold_bin_op(Compiler *compiler, AstNode *node) {
    Arena *arena = compiler->arena;
    const Constant *left = constant_of(node->bin_op.left);
    const AstNode *right = node->bin_op.right;
    if (!left) return node;
    if (node->bin_op.op == AST_MOD && left->kind == CONSTANT_STR && right->kind == AST_TUPLE &&
        !ast_list_has(right->tuple.elts, AST_STARRED)) {
        AstNode *joined = fold_percent_format(arena, node->span, left->text, right->tuple.elts);
        return joined ? joined : node;
    }
    if (right->kind != AST_CONSTANT) return node;
    return replace(arena, node,
                   fold_binary(compiler, node->bin_op.op, left, right->constant.value));
}

static AstNode *fold_indexing(Arena *arena, AstNode *node) {
    const Constant *sequence = constant_of(node->subscript.value);
    const Constant *index = constant_of(node->subscript.slice);
    if (node->subscript.ctx != AST_LOAD || !sequence || !index) return node;
    return replace(arena, node, fold_subscript(arena, sequence, index));
}

static void fold_membership(Arena *arena, AstCompareFields *compare) {
    size_t last = compare->ops.count - 1;
    if (compare->ops.items[last] == AST_IN || compare->ops.items[last] == AST_NOT_IN)
        compare->comparators.items[last] = fold_collection(arena, compare->comparators.items[last]);
}

static AstList *documented_body(AstNode *node) {
    switch (node->kind) {
    case AST_MODULE: return &node->module.body;
    case AST_FUNCTION_DEF:
    case AST_ASYNC_FUNCTION_DEF: return &node->function_def.body;
    case AST_CLASS_DEF: return &node->class_def.body;
    default: return NULL;
    }
}

/* `"a" + "b"` at the top of a body must not become its docstring. */
static void hide_docstring(Arena *arena, AstNode *statement) {
    AstList parts = {arena_copy(arena, (void *)&statement->expr.value, sizeof(AstNode *)), 1};
    statement->expr.value = ast_joined_str(arena, statement->span, parts);
}

static bool is_annotation(const AstField *field) {
    return strcmp(field->name, "annotation") == 0 || strcmp(field->name, "returns") == 0;
}

static void fold_children(Compiler *compiler, AstNode *node) {
    AST_EACH_FIELD (field, node) {
        if (field->type != AST_FIELD_NODE) continue;
        AstList children = ast_field_nodes(node, field);
        for (size_t at = 0; at < children.count; at++) {
            if (!children.items[at]) continue;
            if (compiler_defers_annotations(compiler) && is_annotation(field)) continue;
            children.items[at] = fold_node(compiler, children.items[at]);
        }
    }
}

static AstNode *fold_node(Compiler *compiler, AstNode *node) {
    Arena *arena = compiler->arena;
    if (node->kind == AST_CONSTANT) return node;
    if (node->kind == AST_NAME) {
        if (node->name.ctx != AST_LOAD || !ast_is_name(node, TEXT("__debug__"))) return node;
        return replace(arena, node, constant_bool(!compiler->options->optimize));
    }
    compiler_check_depth(compiler);
    const AstList *body = documented_body(node);
    bool had_docstring = body && ast_docstring(*body);
    fold_children(compiler, node);
    if (body && !had_docstring && ast_docstring(*body)) hide_docstring(arena, body->items[0]);
    switch (node->kind) {
    case AST_UNARY_OP: return fold_unary_op(arena, node);
    case AST_BIN_OP: return fold_bin_op(compiler, node);
    case AST_SUBSCRIPT: return fold_indexing(arena, node);
    case AST_TUPLE:
        if (node->tuple.ctx != AST_LOAD) return node;
        return replace(arena, node, fold_items(arena, node->tuple.elts));
    case AST_COMPARE: fold_membership(arena, &node->compare); return node;
    case AST_FOR: node->for_.iter = fold_collection(arena, node->for_.iter); return node;
    case AST_COMPREHENSION:
        node->comprehension.iter = fold_collection(arena, node->comprehension.iter);
        return node;
    default: return node;
    }
}

void fold_tree(Compiler *compiler, AstNode *tree) {
    fold_node(compiler, tree);
}
