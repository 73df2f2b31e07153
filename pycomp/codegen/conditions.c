/* Comparisons, `and`, `or` and conditional expressions. Where only their truth matters, they become
 * jumps and leave no value. */
#include "pycomp/codegen/generator.h"

void emit_comparison(Generator *generator, AstSpan span, AstKind op) {
    static const uint8_t numbers[AST_KIND_COUNT] = {
        [AST_EQ] = CMP_EQ,  [AST_NOT_EQ] = CMP_NE, [AST_LT] = CMP_LT,
        [AST_LTE] = CMP_LE, [AST_GT] = CMP_GT,     [AST_GTE] = CMP_GE,
    };
    if (op == AST_IS || op == AST_IS_NOT)
        emit_with(generator, span, OP_IS_OP, op == AST_IS_NOT);
    else if (op == AST_IN || op == AST_NOT_IN)
        emit_with(generator, span, OP_CONTAINS_OP, op == AST_NOT_IN);
    else
        emit_with(generator, span, OP_COMPARE_OP, (int)comparison_argument(numbers[op]));
}

static void emit_branch(Generator *generator, AstSpan span, bool outcome, Label target) {
    emit(generator, span, OP_TO_BOOL);
    emit_with(generator, span, outcome ? OP_POP_JUMP_IF_TRUE : OP_POP_JUMP_IF_FALSE, target);
}

/* Goes to `target` with the value still on the stack, or else drops it. */
static void emit_short_circuit(Generator *generator, AstSpan span, bool outcome, Label target) {
    emit_with(generator, span, OP_COPY, 1);
    emit_branch(generator, span, outcome, target);
    emit(generator, span, OP_POP_TOP);
}

/* Leaves the result of the last comparison. An earlier one that fails goes to `on_false`, with its
 * right operand on the stack, and then its result if that is wanted. */
static void generate_chain(Generator *generator, const AstNode *node, Label on_false,
                           bool wants_result) {
    const AstCompareFields *compare = &node->compare;
    size_t last = compare->ops.count - 1;
    warn_about_expression(generator, node);
    generate_expression(generator, compare->left);
    for (size_t i = 0; i < last; i++) {
        generate_expression(generator, compare->comparators.items[i]);
        emit_with(generator, node->span, OP_SWAP, 2);
        emit_with(generator, node->span, OP_COPY, 2);
        emit_comparison(generator, node->span, compare->ops.items[i]);
        (wants_result ? emit_short_circuit : emit_branch)(generator, node->span, false, on_false);
    }
    generate_expression(generator, compare->comparators.items[last]);
    emit_comparison(generator, node->span, compare->ops.items[last]);
}

void generate_comparison(Generator *generator, const AstNode *node) {
    Label on_false = label_new(generator);
    generate_chain(generator, node, on_false, true);
    if (node->compare.ops.count == 1) return;
    Label end = label_new(generator);
    emit_glue_jump(generator, end);
    label_place(generator, on_false);
    emit_with(generator, node->span, OP_SWAP, 2);
    emit(generator, node->span, OP_POP_TOP);
    label_place(generator, end);
}

static void jump_on_chain(Generator *generator, const AstNode *node, bool outcome, Label target) {
    Label on_false = label_new(generator), end = label_new(generator);
    generate_chain(generator, node, on_false, false);
    emit_branch(generator, node->span, outcome, target);
    emit_glue_jump(generator, end);
    label_place(generator, on_false);
    emit(generator, node->span, OP_POP_TOP);
    if (!outcome) emit_glue_jump(generator, target);
    label_place(generator, end);
}

static void jump_on_bool_op(Generator *generator, const AstNode *node, bool outcome, Label target) {
    AstList values = node->bool_op.values;
    bool decisive = node->bool_op.op == AST_OR;
    Label end = label_new(generator);
    for (size_t i = 0; i + 1 < values.count; i++)
        generate_jump_if(generator, values.items[i], decisive, decisive == outcome ? target : end);
    generate_jump_if(generator, values.items[values.count - 1], outcome, target);
    label_place(generator, end);
}

static void jump_on_conditional(Generator *generator, const AstNode *node, bool outcome,
                                Label target) {
    Label otherwise = label_new(generator), end = label_new(generator);
    generate_jump_if(generator, node->if_exp.test, false, otherwise);
    generate_jump_if(generator, node->if_exp.body, outcome, target);
    emit_glue_jump(generator, end);
    label_place(generator, otherwise);
    generate_jump_if(generator, node->if_exp.orelse, outcome, target);
    label_place(generator, end);
}

void generate_jump_if(Generator *generator, const AstNode *test, bool outcome, Label target) {
    compiler_check_depth(generator->compiler);
    if (test->kind == AST_UNARY_OP && test->unary_op.op == AST_NOT) {
        generate_jump_if(generator, test->unary_op.operand, !outcome, target);
    } else if (test->kind == AST_BOOL_OP) {
        jump_on_bool_op(generator, test, outcome, target);
    } else if (test->kind == AST_IF_EXP) {
        jump_on_conditional(generator, test, outcome, target);
    } else if (test->kind == AST_COMPARE && test->compare.ops.count > 1) {
        jump_on_chain(generator, test, outcome, target);
    } else {
        generate_expression(generator, test);
        emit_branch(generator, test->span, outcome, target);
    }
}

void generate_bool_op(Generator *generator, const AstNode *node) {
    AstList values = node->bool_op.values;
    Label end = label_new(generator);
    for (size_t i = 0; i < values.count; i++) {
        if (i) emit_short_circuit(generator, node->span, node->bool_op.op == AST_OR, end);
        generate_expression(generator, values.items[i]);
    }
    label_place(generator, end);
}

void generate_conditional(Generator *generator, const AstNode *node) {
    Label otherwise = label_new(generator), end = label_new(generator);
    generate_jump_if(generator, node->if_exp.test, false, otherwise);
    generate_expression(generator, node->if_exp.body);
    emit_glue_jump(generator, end);
    label_place(generator, otherwise);
    generate_expression(generator, node->if_exp.orelse);
    label_place(generator, end);
}
