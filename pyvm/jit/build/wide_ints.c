/* Ints that outgrow a word on their way to a mask, as in hashing.
 *
 * Such a sum or product is virtual: it is only described. The low 64 bits of any of these
 * operators depend only on those of its operands, so a mask can have them computed alone. */
#include "pyvm/jit/build/builder.h"

/* An operand that is used twice is computed twice, so repeated doubling would have no end. */
enum { MOST_OPERATORS = 48 };

static bool is_virtual_int(const Node *node) {
    return node->kind == KIND_VIRTUAL && node->type == &int_type;
}

static NodeOp wrapping_op(Operator operation) {
    switch (operation) {
    case OPERATOR_ADD: return IR_ADD;
    case OPERATOR_SUBTRACT: return IR_SUBTRACT;
    case OPERATOR_MULTIPLY: return IR_MULTIPLY;
    case OPERATOR_AND: return IR_AND;
    case OPERATOR_OR: return IR_OR;
    case OPERATOR_XOR: return IR_XOR;
    case OPERATOR_LEFT_SHIFT: return IR_SHIFT_LEFT;
    default: return IR_CONSTANT;
    }
}

static Node **operands_of(const Builder *builder, const Node *number) {
    return builder->path->values + number->virtual->first_variable;
}

static int count_operators(const Builder *builder, const Node *number) {
    if (!is_virtual_int(number)) return 0;
    Node **operands = operands_of(builder, number);
    return 1 + count_operators(builder, operands[0]) + count_operators(builder, operands[1]);
}

static Node *low_bits(Builder *builder, Node *number) {
    if (number->kind == KIND_UNSIGNED) return number;
    if (number->kind == KIND_INT) return untag_int(builder, number);
    if (is_constant(number)) return word(builder, (int64_t)int_low_bits(number->value));
    if (!is_virtual_int(number)) return ask(builder, int_low_bits, KIND_WORD, NODES(number));
    Node **operands = operands_of(builder, number);
    Node *left = low_bits(builder, operands[0]), *right = low_bits(builder, operands[1]);
    return compute(builder, wrapping_op(number->virtual->operation), KIND_WORD, left, right);
}

/* A small, unsigned, virtual or constant int, or NULL. */
static Node *operand(Builder *builder, Node *value, unsigned seen) {
    if (value->kind == KIND_INT || value->kind == KIND_UNSIGNED || is_virtual_int(value))
        return value;
    if (is_constant(value)) return value->type == &int_type ? value : NULL;
    if (seen == SEEN_INT) return as_int(builder, value);
    return seen & SEEN_BIG_INT || is_wary(builder) ? NULL : as_unsigned(builder, value);
}

static bool is_bounded(const Node *number) {
    if (number->kind == KIND_UNSIGNED) return true;
    return is_constant(number) && int_sign(number->value) >= 0 &&
           int_bit_length(number->value) <= 64;
}

static Node *masked(Builder *builder, Node *number, Node *mask) {
    bool is_small = mask->kind == KIND_INT;
    Node *left = low_bits(builder, number), *right = low_bits(builder, mask);
    Node *bits = compute(builder, IR_AND, is_small ? KIND_WORD : KIND_UNSIGNED, left, right);
    return is_small ? tag_int(builder, bits) : bits;
}

static Node *shift_count(Builder *builder, Node *count) {
    if (is_virtual_int(count) || !(count = as_int(builder, count))) return NULL;
    guard(builder, IF_BELOW, untag_int(builder, count), word(builder, 64));
    return count;
}

/* The result as a number from 0 to 2^64 - 1, if it has to be one. */
static Node *bounded_result(Builder *builder, Operator operation, Node *left, Node *right) {
    if (operation == OPERATOR_AND && is_bounded(right)) return masked(builder, left, right);
    if (operation == OPERATOR_AND && is_bounded(left)) return masked(builder, right, left);
    if (operation == OPERATOR_REMAINDER && is_constant(right) && right->kind >= KIND_INT &&
        int_sign(right->value) > 0) {
        uint64_t bits = int_low_bits(right->value);
        if (int_bit_length(right->value) <= 62 && !(bits & (bits - 1)))
            return masked(builder, left, constant(builder, small_int((int64_t)bits - 1)));
    }
    bool is_bitwise =
        operation == OPERATOR_OR || operation == OPERATOR_XOR || operation == OPERATOR_RIGHT_SHIFT;
    if (!is_bitwise || is_virtual_int(left) || is_virtual_int(right) || is_wary(builder))
        return NULL;
    if (!(left = as_unsigned(builder, left))) return NULL;
    if (operation != OPERATOR_RIGHT_SHIFT)
        return (right = as_unsigned(builder, right))
                   ? compute(builder, wrapping_op(operation), KIND_UNSIGNED, left, right)
                   : NULL;
    if (!(right = shift_count(builder, right))) return NULL;
    Node *shifted =
        compute(builder, IR_SHIFT_RIGHT_UNSIGNED, KIND_UNSIGNED, left, untag_int(builder, right));
    return is_constant(right) && small_int_value(right->value) >= 2 ? tag_int(builder, shifted)
                                                                    : shifted;
}

Node *try_wide_operator(Builder *builder, Operator operation, Node *left, Node *right) {
    if (!(left = operand(builder, left, observed(builder)->left)) ||
        !(right = operand(builder, right, observed(builder)->right)))
        return NULL;
    Node *result = bounded_result(builder, operation, left, right);
    if (result || wrapping_op(operation) == IR_CONSTANT || site_escapes(builder)) return result;
    if (count_operators(builder, left) + count_operators(builder, right) >= MOST_OPERATORS)
        return NULL;
    if (operation == OPERATOR_LEFT_SHIFT &&
        (is_wary(builder) || !(right = shift_count(builder, right))))
        return NULL;
    result = virtual_make(builder, &int_type, 0, NODES(left, right));
    result->virtual->operation = (int)operation;
    return result;
}
