/* Machine code for comparisons, and for arithmetic on words and floats. A result is written last,
 * because its register may be one that an input or the node's state still has. */
#include "pyvm/jit/x64/generator.h"

static void combine(Generator64 *generator, unsigned opcode, int number, const Node *node) {
    const Node *right = node->inputs[1];
    Buffer *code = &generator->code;
    if (!is_short_constant(right))
        x64_op(code, opcode, number, direct(input_register(generator, node, 1, RCX)));
    else if (opcode == X64_IMUL)
        x64_multiply_immediate(code, number, direct(number), (int32_t)right->immediate);
    else if (opcode == X64_TEST)
        x64_test_immediate(code, direct(number), (int32_t)right->immediate);
    else
        x64_immediate(code, opcode, direct(number), (int32_t)right->immediate);
}

/* The tests of "above" are false for a NaN, so "less" swaps the operands. */
static Flags compare_floats(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    int left = input_register(generator, node, 0, XMM0),
        right = input_register(generator, node, 1, XMM1);
    bool swaps = node->condition == IF_LESS || node->condition == IF_LESS_EQUAL;
    x64_op(code, X64_UCOMISD, swaps ? right : left, direct(swaps ? left : right));
    if (node->condition == IF_LESS || node->condition == IF_GREATER) return FLAGS_ABOVE;
    if (node->condition > IF_NOT_EQUAL) return FLAGS_NOT_BELOW;
    x64_op(code, X64_SET | FLAGS_EQUAL, 0, direct(RAX));
    x64_op(code, X64_SET | FLAGS_NO_PARITY, 0, direct(RCX));
    x64_op(code, 0x84, RAX, direct(RCX));
    return node->condition == IF_EQUAL ? FLAGS_NOT_EQUAL : FLAGS_EQUAL;
}

Flags emit_condition(Generator64 *generator, const Node *node) {
    static const uint8_t flags[] = {
        FLAGS_EQUAL,      FLAGS_NOT_EQUAL, FLAGS_LESS,      FLAGS_GREATER_EQUAL, FLAGS_GREATER,
        FLAGS_LESS_EQUAL, FLAGS_BELOW,     FLAGS_NOT_BELOW, FLAGS_EQUAL,         FLAGS_NOT_EQUAL};
    if (node->inputs[0]->kind == KIND_FLOAT) return compare_floats(generator, node);
    int left = input_register(generator, node, 0, RAX);
    combine(generator, node->condition >= IF_NO_BITS ? X64_TEST : X64_CMP, left, node);
    return flags[node->condition];
}

/* Where to build a result from the first input, without harming the second or the state. */
static int working_register(const Node *node, int scratch) {
    Location second = node->input_count > 1 ? node->input_locations[1] : (Location){0};
    bool clashes = second.where == IN_REGISTER && second.number == node->location.number;
    return node->state || clashes ? scratch : node->location.number;
}

static void emit_binary(Generator64 *generator, const Node *node, unsigned opcode) {
    Buffer *code = &generator->code;
    int work = working_register(node, RAX);
    x64_move(code, work, input_register(generator, node, 0, work));
    combine(generator, opcode, work, node);
    if (node->state) x64_jump(code, FLAGS_OVERFLOW, &detour_new(generator, node)->start);
    x64_move(code, node->location.number, work);
}

static void emit_shift(Generator64 *generator, const Node *node, int operation) {
    Buffer *code = &generator->code;
    int result = node->location.number;
    if (!is_constant(node->inputs[1])) x64_move(code, RCX, node->input_locations[1].number);
    x64_move(code, result, input_register(generator, node, 0, result));
    if (is_constant(node->inputs[1]))
        x64_shift(code, operation, result, (int)node->inputs[1]->immediate);
    else
        x64_op(code, X64_SHIFT_BY_CL, operation, direct(result));
}

/* Leaves the quotient in RDX, for a dividend below 2^62 in magnitude. For negative n, the floor of
 * n / d is ~(~n / d), so only a number that is not negative is multiplied by the reciprocal. */
static void divide_by_constant(Buffer *code, int dividend, uint64_t divisor) {
    int shift = 63 - __builtin_clzll(divisor - 1);
    uint64_t reciprocal = (uint64_t)(((unsigned __int128)1 << (64 + shift)) / divisor) + 1;
    x64_move(code, RCX, dividend);
    x64_shift(code, SHIFT_SAR, RCX, 63);
    x64_move(code, RDX, dividend);
    x64_op(code, X64_XOR, RDX, direct(RCX));
    x64_constant(code, RAX, reciprocal);
    x64_op(code, X64_UNARY, UNARY_MUL, direct(RDX));
    x64_shift(code, SHIFT_SHR, RDX, shift);
    x64_op(code, X64_XOR, RDX, direct(RCX));
}

static void emit_constant_division(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    int dividend = node->input_locations[0].number, result = node->location.number;
    divide_by_constant(code, dividend, (uint64_t)node->inputs[1]->immediate);
    if (node->op == IR_FLOOR_DIVIDE) return x64_move(code, result, RDX);
    combine(generator, X64_IMUL, RDX, node);
    x64_move(code, result, dividend);
    x64_op(code, X64_SUB, result, direct(RDX));
}

static void emit_division(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    uint64_t constant = is_constant(node->inputs[1]) ? (uint64_t)node->inputs[1]->immediate : 0;
    if (constant & (constant - 1) && !is_constant(node->inputs[0]))
        return emit_constant_division(generator, node);
    int divisor = input_register(generator, node, 1, RCX);
    x64_move(code, RAX, input_register(generator, node, 0, RAX));
    x64_sign_extend_rax(code);
    x64_op(code, X64_UNARY, UNARY_IDIV, direct(divisor));
    /* A negative remainder means that the quotient was rounded up. */
    if (node->op == IR_MODULO) x64_move(code, RAX, RDX);
    x64_shift(code, SHIFT_SAR, RDX, 63);
    if (node->op == IR_MODULO) x64_op(code, X64_AND, RDX, direct(divisor));
    x64_op(code, X64_ADD, RAX, direct(RDX));
    x64_move(code, node->location.number, RAX);
}

static void emit_float(Generator64 *generator, const Node *node, unsigned opcode) {
    Buffer *code = &generator->code;
    int work = working_register(node, XMM0);
    x64_move(code, work, input_register(generator, node, 0, work));
    if (node->op == IR_FLOAT_ABSOLUTE) {
        x64_constant(code, RAX, INT64_MAX);
        x64_move(code, XMM1, RAX);
    }
    int second = node->input_count > 1       ? input_register(generator, node, 1, XMM1)
                 : node->op == IR_FLOAT_ROOT ? work
                                             : XMM1;
    x64_op(code, opcode, work, direct(second));
    x64_move(code, node->location.number, work);
}

static void emit_unbox(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    x64_move(code, RAX, input_register(generator, node, 0, RAX));
    x64_shift(code, SHIFT_ROR, RAX, 4);
    x64_constant(code, RCX, SMALL_FLOAT_BIAS);
    x64_op(code, X64_SUB, RAX, direct(RCX));
    x64_move(code, node->location.number, RAX);
}

static void emit_box(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    Label *refusal = &detour_new(generator, node)->start;
    int number = input_register(generator, node, 0, XMM0);
    x64_op(code, X64_UCOMISD, number, direct(number));
    x64_jump(code, FLAGS_PARITY, refusal);
    x64_move(code, RCX, number);
    x64_constant(code, RAX, SMALL_FLOAT_BIAS);
    x64_op(code, X64_ADD, RAX, direct(RCX));
    x64_shift(code, SHIFT_ROL, RAX, 4);
    x64_op(code, X64_LEA, RCX, memory(RAX, -2));
    x64_test_immediate(code, direct(RCX), 3);
    x64_jump(code, FLAGS_NOT_EQUAL, refusal);
    x64_move(code, node->location.number, RAX);
}

static void emit_select(Generator64 *generator, const Node *node) {
    Flags flags = emit_condition(generator, node);
    x64_move(&generator->code, RAX, input_register(generator, node, 3, RAX));
    x64_op(&generator->code, X64_CMOV | flags, RAX,
           direct(input_register(generator, node, 2, RCX)));
    x64_move(&generator->code, node->location.number, RAX);
}

bool emit_arithmetic(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    int result = node->location.number;
    switch (node->op) {
    case IR_ADD: emit_binary(generator, node, X64_ADD); break;
    case IR_SUBTRACT: emit_binary(generator, node, X64_SUB); break;
    case IR_MULTIPLY: emit_binary(generator, node, X64_IMUL); break;
    case IR_AND: emit_binary(generator, node, X64_AND); break;
    case IR_OR: emit_binary(generator, node, X64_OR); break;
    case IR_XOR: emit_binary(generator, node, X64_XOR); break;
    case IR_SHIFT_LEFT: emit_shift(generator, node, SHIFT_SHL); break;
    case IR_SHIFT_RIGHT: emit_shift(generator, node, SHIFT_SAR); break;
    case IR_SHIFT_RIGHT_UNSIGNED: emit_shift(generator, node, SHIFT_SHR); break;
    case IR_FLOOR_DIVIDE:
    case IR_MODULO: emit_division(generator, node); break;
    case IR_FLOAT_ADD: emit_float(generator, node, X64_ADDSD); break;
    case IR_FLOAT_SUBTRACT: emit_float(generator, node, X64_SUBSD); break;
    case IR_FLOAT_MULTIPLY: emit_float(generator, node, X64_MULSD); break;
    case IR_FLOAT_DIVIDE: emit_float(generator, node, X64_DIVSD); break;
    case IR_FLOAT_LEAST: emit_float(generator, node, X64_MINSD); break;
    case IR_FLOAT_GREATEST: emit_float(generator, node, X64_MAXSD); break;
    case IR_FLOAT_ROOT: emit_float(generator, node, X64_SQRTSD); break;
    case IR_FLOAT_ABSOLUTE: emit_float(generator, node, X64_ANDPS); break;
    case IR_WORD_TO_FLOAT:
        x64_op(code, X64_XORPS, result, direct(result));
        x64_op(code, X64_CVTSI2SD, result, direct(input_register(generator, node, 0, RAX)));
        break;
    case IR_FLOAT_TO_WORD:
        x64_op(code, X64_CVTTSD2SI, result, direct(input_register(generator, node, 0, XMM0)));
        break;
    case IR_UNBOX: emit_unbox(generator, node); break;
    case IR_BOX: emit_box(generator, node); break;
    case IR_SELECT: emit_select(generator, node); break;
    default: return false;
    }
    return true;
}
