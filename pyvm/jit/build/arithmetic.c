/* Operators. Small ints stay tagged, so an overflow of the word is an overflow of the int. */
#include "lib/code/operands.h"
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/watch.h"

static Node *checked(Builder *builder, NodeOp op, Kind kind, Node *left, Node *right) {
    Node *result =
        with_exit(builder, append_node(builder, op, kind, NODES(left, right)), RESUME_RETRY);
    if (kind == KIND_INT) result->type = &int_type;
    return result;
}

static Node *doubled(Builder *builder, Node *number) {
    return compute(builder, IR_SUBTRACT, KIND_WORD, number, word(builder, 1));
}

static Node *retagged(Builder *builder, Node *number) {
    return compute(builder, IR_OR, KIND_INT, number, word(builder, 1));
}

static Node *multiply(Builder *builder, Node *left, Node *right) {
    return retagged(builder, checked(builder, IR_MULTIPLY, KIND_WORD, doubled(builder, left),
                                     untag_int(builder, right)));
}

static Node *shift_right(Builder *builder, Node *left, Node *count) {
    guard(builder, IF_BELOW, count, word(builder, 64));
    return retagged(builder, compute(builder, IR_SHIFT_RIGHT, KIND_WORD, left, count));
}

static Node *shift_left(Builder *builder, Node *left, Node *count) {
    guard(builder, IF_BELOW, count, word(builder, 63));
    Node *number = doubled(builder, left),
         *shifted = compute(builder, IR_SHIFT_LEFT, KIND_WORD, number, count);
    guard(builder, IF_EQUAL, compute(builder, IR_SHIFT_RIGHT, KIND_WORD, shifted, count), number);
    return retagged(builder, shifted);
}

static Node *divide(Builder *builder, Operator operation, Node *left, Node *right) {
    int64_t divisor = is_constant(right) ? small_int_value(right->value) : 0;
    if (is_constant(right) && divisor <= 0) return NULL;
    if (divisor && !(divisor & (divisor - 1)))
        return operation == OPERATOR_REMAINDER
                   ? compute(builder, IR_AND, KIND_INT, left,
                             constant(builder, small_int(divisor - 1)))
                   : shift_right(builder, left, word(builder, __builtin_ctzll((uint64_t)divisor)));
    guard(builder, IF_GREATER, right, constant(builder, small_int(0)));
    return tag_int(builder,
                   compute(builder, operation == OPERATOR_REMAINDER ? IR_MODULO : IR_FLOOR_DIVIDE,
                           KIND_WORD, untag_int(builder, left), untag_int(builder, right)));
}

static bool commutes(Operator operation) {
    return operation == OPERATOR_ADD || operation == OPERATOR_MULTIPLY ||
           operation == OPERATOR_AND || operation == OPERATOR_OR || operation == OPERATOR_XOR;
}

Node *int_operator(Builder *builder, Operator operation, Node *left, Node *right) {
    if (is_constant(left) && !is_constant(right) && commutes(operation))
        return int_operator(builder, operation, right, left);
    switch (operation) {
    case OPERATOR_ADD: return checked(builder, IR_ADD, KIND_INT, left, doubled(builder, right));
    case OPERATOR_SUBTRACT:
        return checked(builder, IR_SUBTRACT, KIND_INT, left, doubled(builder, right));
    case OPERATOR_MULTIPLY: return multiply(builder, left, right);
    case OPERATOR_AND: return compute(builder, IR_AND, KIND_INT, left, right);
    case OPERATOR_OR: return compute(builder, IR_OR, KIND_INT, left, right);
    case OPERATOR_XOR: return compute(builder, IR_XOR, KIND_INT, left, doubled(builder, right));
    case OPERATOR_LEFT_SHIFT: return shift_left(builder, left, untag_int(builder, right));
    case OPERATOR_RIGHT_SHIFT: return shift_right(builder, left, untag_int(builder, right));
    case OPERATOR_FLOOR_DIVIDE:
    case OPERATOR_REMAINDER: return divide(builder, operation, left, right);
    case OPERATOR_POWER:
        return right == constant(builder, small_int(2)) ? multiply(builder, left, left) : NULL;
    default: return NULL;
    }
}

Node *int_as_real(Builder *builder, Node *number, bool exactly) {
    Node *bits = untag_int(builder, number);
    if (exactly)
        guard(builder, IF_BELOW,
              compute(builder, IR_ADD, KIND_WORD, bits, word(builder, 1LL << 53)),
              word(builder, 1LL << 54));
    if (is_constant(bits)) return real_constant(builder, (double)bits->immediate);
    return compute(builder, IR_WORD_TO_FLOAT, KIND_FLOAT, bits, NULL);
}

/* A power that is not a finite float is left to the interpreter, which knows what to raise.
 * Even a square calls `pow`, whose last bit sometimes differs from the product's. */
static Node *power(Builder *builder, Node *base, Node *exponent) {
    Node *result = ask(builder, pow, KIND_FLOAT, NODES(base, exponent));
    result->type = &float_type;
    guard(builder, IF_LESS, compute(builder, IR_FLOAT_ABSOLUTE, KIND_FLOAT, result, NULL),
          real_constant(builder, INFINITY));
    return result;
}

static Node *on_reals(Builder *builder, Operator operation, Node *left, Node *right) {
    switch (operation) {
    case OPERATOR_ADD: return compute(builder, IR_FLOAT_ADD, KIND_FLOAT, left, right);
    case OPERATOR_SUBTRACT: return compute(builder, IR_FLOAT_SUBTRACT, KIND_FLOAT, left, right);
    case OPERATOR_MULTIPLY: return compute(builder, IR_FLOAT_MULTIPLY, KIND_FLOAT, left, right);
    case OPERATOR_TRUE_DIVIDE:
        if (!is_constant(right) || right->real == 0)
            guard(builder, IF_NOT_EQUAL, right, real_constant(builder, 0));
        return compute(builder, IR_FLOAT_DIVIDE, KIND_FLOAT, left, right);
    case OPERATOR_POWER: return power(builder, left, right);
    default: return NULL;
    }
}

Node *as_number(Builder *builder, Node *value, unsigned kinds) {
    if (kinds == SEEN_INT) return as_int(builder, value);
    if (kinds == SEEN_FLOAT) return as_real(builder, value);
    if (!with_type(builder, value, &bool_type)) return NULL;
    return choose(builder, IF_EQUAL, value, constant(builder, TRUE),
                  constant(builder, small_int(1)), constant(builder, small_int(0)));
}

static bool is_one_number(unsigned kinds) {
    return kinds == SEEN_INT || kinds == SEEN_FLOAT || kinds == SEEN_BOOL;
}

static Node *fold_ints(Builder *builder, Operator operation, Node *left, Node *right) {
    if (!is_constant(left) || !is_constant(right) || operation == OPERATOR_POWER ||
        operation == OPERATOR_LEFT_SHIFT)
        return NULL;
    OWNED Value result = value_binary(operation, left->value, right->value);
    error_clear();
    return result && !is_object(result) ? constant(builder, result) : NULL;
}

static Node *on_numbers(Builder *builder, Operator operation, Node *left, unsigned left_kinds,
                        Node *right, unsigned right_kinds) {
    if (!is_one_number(left_kinds) || !is_one_number(right_kinds) ||
        (left_kinds & right_kinds) == SEEN_BOOL)
        return NULL;
    if (!(left = as_number(builder, left, left_kinds)) ||
        !(right = as_number(builder, right, right_kinds)))
        return NULL;
    bool both_ints = left->kind == KIND_INT && right->kind == KIND_INT;
    Node *folded = both_ints ? fold_ints(builder, operation, left, right) : NULL;
    if (folded) return folded;
    if (both_ints && operation != OPERATOR_TRUE_DIVIDE)
        return observed(builder)->result & (SEEN_WIDE_INT | SEEN_BIG_INT)
                   ? NULL
                   : int_operator(builder, operation, left, right);
    if (left->kind == KIND_INT) left = int_as_real(builder, left, both_ints);
    if (right->kind == KIND_INT) right = int_as_real(builder, right, both_ints);
    return on_reals(builder, operation, left, right);
}

bool split_numbers(Builder *builder, Step *step) {
    for (int side = 0; side < 2; side++) {
        Node *value = source_node(builder, side ? step->right : step->left);
        if (kinds_of(builder, value, side ? observed(builder)->right : observed(builder)->left) !=
            (SEEN_INT | SEEN_FLOAT))
            continue;
        void (*build)(Builder *, Step *) =
            step->kind == STEP_BINARY ? build_binary : build_test_compare;
        Path *other = fork_on_type(builder, value, &int_type);
        if (builder->path) build(builder, step);
        path_follow(builder, other);
        if (other && !with_type(builder, value, &float_type)) leave(builder, RESUME_RETRY);
        if (builder->path) build(builder, step);
        return true;
    }
    return false;
}

static void call_operator(Builder *builder) {
    const Step *step = builder->context->step;
    finish_by(builder,
              step->variant >= NB_INPLACE ? CALLING(value_in_place) : CALLING(value_binary),
              NODES(word(builder, binary_operator(step)), source_node(builder, step->left),
                    source_node(builder, step->right)));
}

void build_binary(Builder *builder, Step *step) {
    const Observation *seen = observed(builder);
    Operator operation = binary_operator(step);
    if (operation == OPERATOR_ADD && try_concatenation(builder, step, call_operator)) return;
    if (is_unpredictable(builder)) return call_operator(builder);
    if (split_numbers(builder, step)) return;
    Node *left = source_node(builder, step->left), *right = source_node(builder, step->right);
    unsigned left_kinds = kinds_of(builder, left, seen->left),
             right_kinds = kinds_of(builder, right, seen->right);
    Node *result = on_numbers(builder, operation, left, left_kinds, right, right_kinds);
    if (!result && !((left_kinds | right_kinds) & ~SEEN_ANY_INT))
        result = try_wide_operator(builder, operation, source_node(builder, step->left),
                                   source_node(builder, step->right));
    if (result) return finish_with(builder, result);
    if (left_kinds == SEEN_OTHER) return build_cases(builder, left, special_of_left, call_operator);
    if (right_kinds == SEEN_OTHER && (left_kinds == SEEN_INT || left_kinds == SEEN_FLOAT))
        return build_cases(builder, right, special_of_right, call_operator);
    call_operator(builder);
}

static void call_unary(Builder *builder) {
    const Step *step = builder->context->step;
    finish_by(builder,
              step->variant == UNARY_NEGATE ? CALLING(value_negative) : CALLING(value_invert),
              NODES(source_node(builder, step->left)));
}

void build_unary(Builder *builder, Step *step) {
    Node *operand = source_node(builder, step->left);
    unsigned kinds =
        is_unpredictable(builder) ? 0 : kinds_of(builder, operand, observed(builder)->left);
    Node *number = kinds == SEEN_INT     ? as_int(builder, operand)
                   : kinds == SEEN_FLOAT ? as_real(builder, operand)
                                         : NULL;
    if (number && number->kind == KIND_INT)
        return finish_with(builder,
                           step->variant == UNARY_NEGATE
                               ? checked(builder, IR_SUBTRACT, KIND_INT, word(builder, 2), number)
                               : compute(builder, IR_XOR, KIND_INT, number, word(builder, ~1LL)));
    if (number && step->variant == UNARY_NEGATE)
        return finish_with(builder, compute(builder, IR_FLOAT_MULTIPLY, KIND_FLOAT, number,
                                            real_constant(builder, -1)));
    build_cases(builder, operand, special_of_left, call_unary);
}
