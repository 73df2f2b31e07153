/* Binary and unary operators. Words need no releasing, so the quick handlers ignore ownership. */
#include "lib/code/operands.h"
#include "lib/number/integer.h"
#include "pyvm/interp/handlers/entry.h"
#include "pyvm/interp/handlers/forms.h"
#include "pyvm/interp/handlers/special_methods.h"

/* The result for two small ints, or NULL if it is not a small int. It works on tagged words. */
static ALWAYS_INLINE Value combine_ints(Operator operation, Value left, Value right) {
    int64_t a = (int64_t)value_bits(left), b = (int64_t)value_bits(right), word;
    switch (operation) {
    case OPERATOR_ADD:
        return __builtin_add_overflow(a, b - 1, &word) ? NULL : value_from_bits((uint64_t)word);
    case OPERATOR_SUBTRACT:
        return __builtin_sub_overflow(a, b - 1, &word) ? NULL : value_from_bits((uint64_t)word);
    case OPERATOR_MULTIPLY:
        if (__builtin_mul_overflow(a >> 1, b - 1, &word)) return NULL;
        return value_from_bits((uint64_t)word + 1);
    case OPERATOR_AND: return value_from_bits((uint64_t)(a & b));
    case OPERATOR_OR: return value_from_bits((uint64_t)(a | b));
    case OPERATOR_XOR: return value_from_bits((uint64_t)(a ^ b) | 1);
    case OPERATOR_FLOOR_DIVIDE:
        return b > 1 ? small_int(integer_floor_divide(a >> 1, b >> 1)) : NULL;
    case OPERATOR_REMAINDER: return b > 1 ? small_int(integer_modulo(a >> 1, b >> 1)) : NULL;
    case OPERATOR_RIGHT_SHIFT:
        return b < 0 ? NULL : value_from_bits((uint64_t)(a >> (b > 127 ? 63 : b >> 1)) | 1);
    case OPERATOR_LEFT_SHIFT:
        if ((uint64_t)b > 127) return NULL;
        word = (int64_t)((uint64_t)(a - 1) << (b >> 1));
        return word >> (b >> 1) == a - 1 ? value_from_bits((uint64_t)word + 1) : NULL;
    default: return NULL;
    }
}

static ALWAYS_INLINE double combine_reals(Operator operation, double left, double right) {
    switch (operation) {
    case OPERATOR_ADD: return left + right;
    case OPERATOR_SUBTRACT: return left - right;
    case OPERATOR_MULTIPLY: return left * right;
    default: return right == 0 ? NAN : left / right;
    }
}

static ALWAYS_INLINE double word_to_double(Value word) {
    return is_small_int(word) ? (double)small_int_value(word) : small_float_value(word);
}

/* Such ints convert to floats exactly, so their quotient is rounded only once. */
static ALWAYS_INLINE bool is_exactly_real(Value word) {
    return (uint64_t)(small_int_value(word) + (1LL << 53)) <= 1ULL << 54;
}

static ALWAYS_INLINE Step *on_ints(Frame *frame, Step *step, Operands operands,
                                   Operator operation) {
    Value left = source_peek(frame, operands.left), right = source_peek(frame, operands.right);
    if (UNLIKELY(!(value_bits(left) & value_bits(right) & 1))) return handle_binary(frame, step);
    Value result = combine_ints(operation, left, right);
    if (UNLIKELY(!result)) return handle_binary(frame, step);
    return deliver(frame, step, NEXT(Step, step), operands.target, result);
}

static ALWAYS_INLINE Step *on_reals(Frame *frame, Step *step, Operands operands,
                                    Operator operation) {
    Value left = source_peek(frame, operands.left), right = source_peek(frame, operands.right);
    double number;
    if (LIKELY(is_small_float(left) && is_small_float(right))) {
        number = combine_reals(operation, small_float_value(left), small_float_value(right));
    } else {
        if (UNLIKELY(is_object(left) || is_object(right))) return handle_binary(frame, step);
        if (is_small_int(left) && is_small_int(right)) {
            if (operation != OPERATOR_TRUE_DIVIDE) return on_ints(frame, step, operands, operation);
            if (!is_exactly_real(left) || !is_exactly_real(right))
                return handle_binary(frame, step);
        }
        number = combine_reals(operation, word_to_double(left), word_to_double(right));
    }
    Value result = small_float_candidate(number);
    if (UNLIKELY(!is_small_float(result) || isnan(number))) return handle_binary(frame, step);
    return deliver(frame, step, NEXT(Step, step), operands.target, result);
}

#define INT_OPERATORS(X)                                                                           \
    X(ADD)                                                                                         \
    X(SUBTRACT)                                                                                    \
    X(MULTIPLY) X(AND) X(OR) X(XOR) X(FLOOR_DIVIDE) X(REMAINDER) X(LEFT_SHIFT) X(RIGHT_SHIFT)
#define REAL_OPERATORS(X) X(ADD) X(SUBTRACT) X(MULTIPLY) X(TRUE_DIVIDE)

#define WORD_FORMS(X, name)                                                                        \
    RESULT_FORMS(X, name, register, register)                                                      \
    RESULT_FORMS(X, name, register, constant) X(name, any, any, any)

#define X(name)                                                                                    \
    HANDLER_WITH_FORMS(ints_##name, WORD_FORMS) {                                                  \
        return on_ints(frame, step, operands, OPERATOR_##name);                                    \
    }
INT_OPERATORS(X)
#undef X

#define X(name)                                                                                    \
    HANDLER_WITH_FORMS(reals_##name, WORD_FORMS) {                                                 \
        return on_reals(frame, step, operands, OPERATOR_##name);                                   \
    }
REAL_OPERATORS(X)
#undef X

static void specialise_for_words(Step *step, Operator operation, bool both_ints) {
#define X(name) [OPERATOR_##name] = ints_##name##_for,
    static const FormChooser for_ints[OPERATOR_COUNT] = {INT_OPERATORS(X)};
#undef X
#define X(name) [OPERATOR_##name] = reals_##name##_for,
    static const FormChooser for_reals[OPERATOR_COUNT] = {REAL_OPERATORS(X)};
#undef X
    FormChooser choose =
        both_ints && for_ints[operation] ? for_ints[operation] : for_reals[operation];
    if (choose) specialise(step, choose(step));
}

/* Where `text += more` is about to store its result, or NULL. */
static Value *destination_of(Frame *frame, Step *step) {
    Value *place = NULL;
    const Step *next = NEXT(Step, step);
    if (step->target & TARGET_VARIABLE) {
        place = frame_place(frame, step->target);
    } else if (next->kind == STEP_STORE_CELL && next->right == (step->target | SOURCE_OWNED)) {
        Value cell = source_peek(frame, next->left);
        if (has_type(cell, &cell_type)) place = &as_cell(cell)->contents;
    } else if ((next->kind == STEP_STORE_GLOBAL || next->kind == STEP_STORE_NAME) &&
               next->left == (step->target | SOURCE_OWNED)) {
        const NameStep *store = (const NameStep *)next;
        Value globals = frame->function->globals;
        if (store->entry && as_dict(globals)->version == store->versions[0] &&
            (next->kind == STEP_STORE_GLOBAL || frame->namespace == globals))
            place = &store->entry->value;
    }
    return place;
}

static Step *concatenate(Frame *frame, Step *step, Value left, Value right) {
    source_take(frame, step->left);
    Value *destination = as_object(left)->count == 2 ? destination_of(frame, step) : NULL;
    Value result = str_append_steal(left, right, destination);
    source_consume(frame, step->right);
    return produce(frame, step, result);
}

Operator binary_operator(const Step *step) {
    return step->variant >= NB_INPLACE ? step->variant - NB_INPLACE : step->variant;
}

/* Remembers the method for a pair of classes, which is all that decides it. */
static Value operator_method_peek(const Step *step, Type *left, Type *right) {
    static struct {
        uint32_t left, right, variant;
        Value method;
    } cache[128];
    __auto_type entry =
        &cache[(left->version * 31 + right->version + step->variant * 5U) % COUNT_OF(cache)];
    if (entry->left != left->version || entry->right != right->version ||
        entry->variant != step->variant) {
        if (!type_version(left) || !type_version(right)) return NULL;
        entry->method = special_call_for(step, left, right).function;
        entry->left = left->version, entry->right = right->version, entry->variant = step->variant;
    }
    return entry->method;
}

static Step *operate_in_python(Frame *frame, Step *step) {
    Type *left = type_of(source_peek(frame, step->left));
    Type *right = type_of(source_peek(frame, step->right));
    Value method = left->flags & TYPE_HEAP ? operator_method_peek(step, left, right) : NULL;
    return dispatch_operator(frame, step, method, handle_binary);
}

Step *run_binary(Frame *frame, Step *step) {
    Value left = source_peek(frame, step->left), right = source_peek(frame, step->right);
    Operator operation = binary_operator(step);
    Step *next;
    if (!is_object(left) && !is_object(right)) {
        specialise_for_words(step, operation, is_small_int(left) && is_small_int(right));
    } else if (is_exact_str(left)) {
        if (operation == OPERATOR_ADD && is_exact_str(right) && left != right)
            return concatenate(frame, step, left, right);
    } else if (has_type_flag(is_object(left) ? left : right, TYPE_HEAP) &&
               (next = special_method_start(frame, step))) {
        if (is_object(left)) specialise(step, operate_in_python);
        return next;
    }
    return conclude(
        frame, step,
        (step->variant >= NB_INPLACE ? value_in_place : value_binary)(operation, left, right));
}

Step *run_unary(Frame *frame, Step *step) {
    Value operand = source_peek(frame, step->left);
    Step *next = special_method_for(frame, step, operand);
    if (next) return next;
    if (step->variant == UNARY_INVERT) return conclude(frame, step, value_invert(operand));
    if (is_small_int(operand)) return produce(frame, step, int_from(-small_int_value(operand)));
    return conclude(frame, step, value_negative(operand));
}
