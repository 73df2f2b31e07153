/* Operators: which operand's slot is asked first, and what is raised when neither answers. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/special/dispatch.h"
#include "pyvm/objects/functions/descriptors.h"

#define X(constant, method, symbol) symbol,
static const char *const operator_symbols[] = {OPERATORS(X)};
#undef X

#define X(constant, method, symbol, mirror) symbol,
static const char *const relation_symbols[] = {RICH_COMPARISONS(X)};
#undef X

#define X(constant, method, symbol, mirror) RELATION_##mirror,
static const uint8_t relation_mirrors[] = {RICH_COMPARISONS(X)};
#undef X

/* A right operand whose class derives from the left one's goes first. */
static ALWAYS_INLINE Value try_numeric_slots(Operator operation, Value left, Value right) {
    const Type *left_type = type_of(left), *right_type = type_of(right);
    BinarySlot first = left_type->binary[operation], second = right_type->binary[operation];
    if (first == second) return first ? first(left, right) : NOT_IMPLEMENTED;
    if (!first || (second && type_is_subtype(right_type, left_type))) {
        BinarySlot later = first;
        first = second;
        second = later;
    }
    Value result = first(left, right);
    return result == NOT_IMPLEMENTED && second ? second(left, right) : result;
}

static COLD Value refuse_operands(Operator operation, bool in_place, Value left, Value right) {
    const char *suffix = in_place ? "=" : operation == OPERATOR_POWER ? " or pow()" : "";
    bool is_old_print = operation == OPERATOR_RIGHT_SHIFT && !in_place &&
                        has_type(left, &native_function_type) &&
                        text_is(native_name(((NativeFunction *)left)->native), "print");
    const char *hint =
        is_old_print ? ". Did you mean \"print(<message>, file=<output_stream>)\"?" : "";
    return raise_error(TypeError, "unsupported operand type(s) for %s%s: '%T' and '%T'%s",
                       operator_symbols[operation], suffix, left, right, hint);
}

/* Applies a `repeat` slot to a count that is still a value. */
static Value repeat_by_value(Value (*repeat)(Value, ssize_t), Value sequence, Value count) {
    if (is_small_int(count)) return repeat(sequence, small_int_value(count));
    if (!value_has_index(count))
        return raise_error(TypeError, "can't multiply sequence by non-int of type '%T'", count);
    ssize_t times;
    return value_to_ssize(count, OverflowError, &times) ? repeat(sequence, times) : FAILURE;
}

Value value_binary_on_sequences(Operator operation, Value left, Value right, bool in_place) {
    const Type *type = type_of(left);
    if (operation == OPERATOR_ADD) {
        if (in_place && type->concat_in_place) return type->concat_in_place(left, right);
        if (type->concat) return type->concat(left, right);
    } else if (operation == OPERATOR_MULTIPLY) {
        if (in_place && type->repeat_in_place)
            return repeat_by_value(type->repeat_in_place, left, right);
        if (type->repeat) return repeat_by_value(type->repeat, left, right);
        if (type_of(right)->repeat) return repeat_by_value(type_of(right)->repeat, right, left);
    }
    return refuse_operands(operation, in_place, left, right);
}

static NOINLINE Value binary_by_slots(Operator operation, Value left, Value right) {
    Value result = try_numeric_slots(operation, left, right);
    return result != NOT_IMPLEMENTED ? result
                                     : value_binary_on_sequences(operation, left, right, false);
}

Value value_binary(Operator operation, Value left, Value right) {
    if (is_small_int(left) && is_small_int(right)) {
        if (operation == OPERATOR_ADD)
            return int_from(small_int_value(left) + small_int_value(right));
        if (operation == OPERATOR_SUBTRACT)
            return int_from(small_int_value(left) - small_int_value(right));
    }
    return binary_by_slots(operation, left, right);
}

Value value_binary_declined(Operator operation, Value left, Value right, bool in_place) {
    const Type *left_type = type_of(left), *right_type = type_of(right);
    BinarySlot slot = right_type->binary[operation];
    Value result = NOT_IMPLEMENTED;
    if (slot && slot != left_type->binary[operation])
        result = slot(left, right);
    else if (slot && right_type != left_type)
        result = dispatch_reflected(operation, left, right);
    return result != NOT_IMPLEMENTED ? result
                                     : value_binary_on_sequences(operation, left, right, in_place);
}

Value value_in_place(Operator operation, Value left, Value right) {
    BinarySlot slot = type_of(left)->in_place[operation];
    Value result = slot ? slot(left, right) : NOT_IMPLEMENTED;
    if (result == NOT_IMPLEMENTED) result = try_numeric_slots(operation, left, right);
    return result != NOT_IMPLEMENTED ? result
                                     : value_binary_on_sequences(operation, left, right, true);
}

Value value_power(Value base, Value exponent, Value modulus) {
    if (modulus == NONE) return value_binary(OPERATOR_POWER, base, exponent);
    bool swap = type_is_subtype(type_of(exponent), type_of(base));
    Value (*const slots[])(Value, Value, Value) = {
        type_of(swap ? exponent : base)->modular_power,
        type_of(swap ? base : exponent)->modular_power,
        type_of(modulus)->modular_power,
    };
    for (size_t index = 0; index < COUNT_OF(slots); index++) {
        bool was_tried =
            (index > 0 && slots[index] == slots[0]) || (index > 1 && slots[2] == slots[1]);
        if (!slots[index] || was_tried) continue;
        Value result = slots[index](base, exponent, modulus);
        if (result != NOT_IMPLEMENTED) return result;
    }
    return raise_error(TypeError, "unsupported operand type(s) for ** or pow(): '%T', '%T', '%T'",
                       base, exponent, modulus);
}

static Value apply_unary(UnarySlot slot, const char *description, Value value) {
    if (slot) return slot(value);
    return raise_error(TypeError, "bad operand type for %s: '%T'", description, value);
}

Value value_negative(Value value) {
    return apply_unary(type_of(value)->negative, "unary -", value);
}

Value value_positive(Value value) {
    return apply_unary(type_of(value)->positive, "unary +", value);
}

Value value_absolute(Value value) {
    return apply_unary(type_of(value)->absolute, "abs()", value);
}

Value value_invert(Value value) {
    return apply_unary(type_of(value)->invert, "unary ~", value);
}

static Value compare_reflected(Value left, Value right, Relation relation) {
    return type_of(right)->compare(right, left, relation_mirrors[relation]);
}

static Value compare_by_default(Value left, Value right, Relation relation) {
    if (relation_is_equality(relation)) return equality_outcome(relation, left == right);
    return raise_error(TypeError, "'%s' not supported between instances of '%T' and '%T'",
                       relation_symbols[relation], left, right);
}

/* An operand that compares as object does has nothing to add to the default. */
static ALWAYS_INLINE bool has_opinion(Value operand) {
    return type_of(operand)->compare != object_type.compare;
}

Value value_compare_declined(Value left, Value right, Relation relation) {
    Value result = has_opinion(right) ? compare_reflected(left, right, relation) : NOT_IMPLEMENTED;
    return result != NOT_IMPLEMENTED ? result : compare_by_default(left, right, relation);
}

Value value_compare(Value left, Value right, Relation relation) {
    if (!stack_has_room(" in comparison")) return FAILURE;
    const Type *left_type = type_of(left), *right_type = type_of(right);
    bool right_first =
        left_type != right_type && has_opinion(right) && type_is_subtype(right_type, left_type);
    Value result = right_first ? compare_reflected(left, right, relation) : NOT_IMPLEMENTED;
    if (result == NOT_IMPLEMENTED && has_opinion(left))
        result = type_of(left)->compare(left, right, relation);
    if (result != NOT_IMPLEMENTED) return result;
    return (right_first ? compare_by_default : value_compare_declined)(left, right, relation);
}

int value_compare_truth(Value left, Value right, Relation relation) {
    if (is_small_int(left) && is_small_int(right))
        return relation_holds(relation, small_int_value(left) - small_int_value(right));
    Value result = value_compare(left, right, relation);
    if (is_bool(result)) return result == TRUE;
    if (!result) return -1;
    int truth = value_truth(result);
    release(result);
    return truth;
}

int value_equal(Value left, Value right) {
    if (left == right) return 1;
    if (is_small_int(left) && is_small_int(right)) return 0;
    if (is_exact_str(left) && is_exact_str(right)) return str_equal(left, right);
    return value_compare_truth(left, right, RELATION_EQUAL);
}
