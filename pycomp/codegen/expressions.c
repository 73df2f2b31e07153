/* Expressions, as values and as targets. */
#include <stdlib.h>

#include "pycomp/codegen/generator.h"

static int binary_operator(AstKind op) {
    static const uint8_t numbers[AST_KIND_COUNT] = {
        [AST_ADD] = NB_ADD,
        [AST_SUB] = NB_SUBTRACT,
        [AST_MULT] = NB_MULTIPLY,
        [AST_MAT_MULT] = NB_MATRIX_MULTIPLY,
        [AST_DIV] = NB_TRUE_DIVIDE,
        [AST_MOD] = NB_REMAINDER,
        [AST_POW] = NB_POWER,
        [AST_LSHIFT] = NB_LSHIFT,
        [AST_RSHIFT] = NB_RSHIFT,
        [AST_BIT_OR] = NB_OR,
        [AST_BIT_XOR] = NB_XOR,
        [AST_BIT_AND] = NB_AND,
        [AST_FLOOR_DIV] = NB_FLOOR_DIVIDE,
    };
    return numbers[op];
}

static void generate_unary_op(Generator *generator, const AstNode *node) {
    generate_expression(generator, node->unary_op.operand);
    switch (node->unary_op.op) {
    case AST_INVERT: emit(generator, node->span, OP_UNARY_INVERT); break;
    case AST_USUB: emit(generator, node->span, OP_UNARY_NEGATIVE); break;
    case AST_UADD:
        emit_with(generator, node->span, OP_CALL_INTRINSIC_1, INTRINSIC_UNARY_POSITIVE);
        break;
    default:
        emit(generator, node->span, OP_TO_BOOL);
        emit(generator, node->span, OP_UNARY_NOT);
        break;
    }
}

static void generate_or_none(Generator *generator, AstSpan span, const AstNode *node) {
    if (node)
        generate_expression(generator, node);
    else
        emit_none(generator, span);
}

static void generate_bounds(Generator *generator, const AstNode *slice) {
    generate_or_none(generator, slice->span, slice->slice.lower);
    generate_or_none(generator, slice->span, slice->slice.upper);
}

static void generate_slice(Generator *generator, const AstNode *node) {
    generate_bounds(generator, node);
    if (node->slice.step) generate_expression(generator, node->slice.step);
    emit_with(generator, node->span, OP_BUILD_SLICE, node->slice.step ? 3 : 2);
}

/* Pushes the container and its index, or its two bounds. Returns how many values that is. */
static int generate_subscript_operands(Generator *generator, const AstNode *node) {
    const AstNode *index = node->subscript.slice;
    generate_expression(generator, node->subscript.value);
    bool is_range =
        index->kind == AST_SLICE && !index->slice.step && node->subscript.ctx != AST_DEL;
    (is_range ? generate_bounds : generate_expression)(generator, index);
    return is_range ? 3 : 2;
}

static Opcode subscript_opcode(AstKind context, int operands) {
    if (context == AST_LOAD) return operands == 3 ? OP_BINARY_SLICE : OP_BINARY_SUBSCR;
    if (context == AST_STORE) return operands == 3 ? OP_STORE_SLICE : OP_STORE_SUBSCR;
    return OP_DELETE_SUBSCR;
}

static void generate_subscript(Generator *generator, const AstNode *node) {
    if (node->subscript.ctx == AST_LOAD) warn_about_expression(generator, node);
    int operands = generate_subscript_operands(generator, node);
    emit(generator, node->span, subscript_opcode(node->subscript.ctx, operands));
}

/* Pushes what a target needs for its load, and again for its store. Returns how many values that
 * is. */
static int generate_target_operands(Generator *generator, const AstNode *target) {
    if (target->kind == AST_NAME) return 0;
    if (target->kind == AST_SUBSCRIPT) return generate_subscript_operands(generator, target);
    generate_expression(generator, target->attribute.value);
    return 1;
}

static void emit_target_access(Generator *generator, AstSpan span, const AstNode *target,
                               AstKind context, int operands) {
    if (target->kind == AST_NAME)
        emit_name(generator, span, target->name.id, context);
    else if (target->kind == AST_ATTRIBUTE)
        emit_named(generator, span, context == AST_LOAD ? OP_LOAD_ATTR : OP_STORE_ATTR,
                   target->attribute.attr, 0);
    else
        emit(generator, span, subscript_opcode(context, operands));
}

void generate_augmented_assignment(Generator *generator, const AstNode *node) {
    const AstNode *target = node->aug_assign.target;
    AstSpan span = target->span;
    int operands = generate_target_operands(generator, target);
    for (int i = 0; i < operands; i++)
        emit_with(generator, span, OP_COPY, operands);
    if (target->kind == AST_ATTRIBUTE) span = span_from_attribute(span, target);
    emit_target_access(generator, span, target, AST_LOAD, operands);
    generate_expression(generator, node->aug_assign.value);
    emit_with(generator, node->span, OP_BINARY_OP,
              NB_INPLACE + binary_operator(node->aug_assign.op));
    emit_sink(generator, span, (size_t)operands + 1);
    emit_target_access(generator, span, target, AST_STORE, operands);
}

/* List and Tuple */
static void generate_items(Generator *generator, const AstNode *node) {
    AstList items = node->list.elts;
    if (node->list.ctx == AST_LOAD) {
        generate_sequence(generator, node->span, node->kind, items, 0);
        return;
    }
    if (node->list.ctx == AST_DEL) {
        generate_expressions(generator, items);
        return;
    }
    emit_unpacking(generator, node->span, items);
    AST_EACH (item, items)
        generate_expression(generator, item->kind == AST_STARRED ? item->starred.value : item);
}

static void generate_yield(Generator *generator, const AstNode *node) {
    if (!scope_is_function_like(generator->unit->scope))
        generator_fail(generator, node->span, "'yield' outside function");
    generate_or_none(generator, node->span, node->yield.value);
    emit_yield(generator, node->span);
}

static void generate_yield_from(Generator *generator, const AstNode *node) {
    if (!scope_is_function_like(generator->unit->scope))
        generator_fail(generator, node->span, "'yield from' outside function");
    if (generator->unit->kind == UNIT_ASYNC_FUNCTION)
        generator_fail(generator, node->span, "'yield from' inside async function");
    generate_expression(generator, node->yield_from.value);
    emit(generator, node->span, OP_GET_YIELD_FROM_ITER);
    emit_delegation(generator, node->span, RESUME_AFTER_YIELD_FROM);
}

static void generate_await(Generator *generator, const AstNode *node) {
    const Unit *unit = generator->unit;
    if (!allows_top_level_await(generator)) {
        if (!scope_is_function_like(unit->scope))
            generator_fail(generator, node->span, "'await' outside function");
        if (unit->kind != UNIT_ASYNC_FUNCTION && unit->kind != UNIT_COMPREHENSION)
            generator_fail(generator, node->span, "'await' outside async function");
    }
    generate_expression(generator, node->await.value);
    emit_await(generator, node->span, AWAIT_EXPRESSION);
}

void generate_expression(Generator *generator, const AstNode *node) {
    compiler_check_depth(generator->compiler);
    switch (node->kind) {
    case AST_NAME: emit_name(generator, node->span, node->name.id, node->name.ctx); break;
    case AST_CONSTANT: emit_constant(generator, node->span, node->constant.value); break;
    case AST_ATTRIBUTE: generate_attribute(generator, node); break;
    case AST_CALL: generate_call(generator, node); break;
    case AST_SUBSCRIPT: generate_subscript(generator, node); break;
    case AST_SLICE: generate_slice(generator, node); break;
    case AST_COMPARE: generate_comparison(generator, node); break;
    case AST_BOOL_OP: generate_bool_op(generator, node); break;
    case AST_UNARY_OP: generate_unary_op(generator, node); break;
    case AST_BIN_OP:
        generate_expression(generator, node->bin_op.left);
        generate_expression(generator, node->bin_op.right);
        emit_with(generator, node->span, OP_BINARY_OP, binary_operator(node->bin_op.op));
        break;
    case AST_NAMED_EXPR:
        generate_expression(generator, node->named_expr.value);
        emit_with(generator, node->span, OP_COPY, 1);
        generate_expression(generator, node->named_expr.target);
        break;
    case AST_IF_EXP: generate_conditional(generator, node); break;
    case AST_LAMBDA: generate_lambda(generator, node); break;
    case AST_LIST:
    case AST_TUPLE: generate_items(generator, node); break;
    case AST_SET: generate_sequence(generator, node->span, AST_SET, node->set.elts, 0); break;
    case AST_DICT: generate_dict(generator, node); break;
    case AST_JOINED_STR: generate_joined_string(generator, node); break;
    case AST_FORMATTED_VALUE: generate_formatted_value(generator, node); break;
    case AST_YIELD: generate_yield(generator, node); break;
    case AST_YIELD_FROM: generate_yield_from(generator, node); break;
    case AST_AWAIT: generate_await(generator, node); break;
    case AST_STARRED:
        generator_fail(generator, node->span, "%s",
                       node->starred.ctx == AST_STORE
                           ? "starred assignment target must be in a list or tuple"
                           : "can't use starred expression here");
    case AST_LIST_COMP:
    case AST_SET_COMP:
    case AST_DICT_COMP:
    case AST_GENERATOR_EXP: generate_comprehension(generator, node); break;
    case AST_OUTSIDE_EXPR: abort();
    }
}

void generate_expressions(Generator *generator, AstList nodes) {
    AST_EACH (node, nodes)
        generate_expression(generator, node);
}
