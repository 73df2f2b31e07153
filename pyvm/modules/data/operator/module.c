/* _operator: Python's operators as functions. */
#include "lib/base/unaligned.h"
#include "pyvm/modules/data/operator/operator.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/walk.h"

#define ARITHMETIC(X)                                                                              \
    X(ADD, "add", "iadd", "+")                                                                     \
    X(SUBTRACT, "sub", "isub", "-")                                                                \
    X(MULTIPLY, "mul", "imul", "*")                                                                \
    X(MATRIX_MULTIPLY, "matmul", "imatmul", "@")                                                   \
    X(TRUE_DIVIDE, "truediv", "itruediv", "/")                                                     \
    X(FLOOR_DIVIDE, "floordiv", "ifloordiv", "//")                                                 \
    X(REMAINDER, "mod", "imod", "%")                                                               \
    X(POWER, "pow", "ipow", "**")                                                                  \
    X(LEFT_SHIFT, "lshift", "ilshift", "<<")                                                       \
    X(RIGHT_SHIFT, "rshift", "irshift", ">>")                                                      \
    X(AND, "and_", "iand", "&")                                                                    \
    X(OR, "or_", "ior", "|")                                                                       \
    X(XOR, "xor", "ixor", "^")

#define UNARY(X)                                                                                   \
    X(value_negative, "neg", "-a")                                                                 \
    X(value_positive, "pos", "+a")                                                                 \
    X(value_absolute, "abs", "abs(a)")                                                             \
    X(value_invert, "invert", "~a")

#define X(operation, name, in_place_name, symbol)                                                  \
    static Value apply_##operation(Value module, const Arg *args) {                                \
        return value_binary(OPERATOR_##operation, args[0].value, args[1].value);                   \
    }                                                                                              \
    static Value update_##operation(Value module, const Arg *args) {                               \
        return value_in_place(OPERATOR_##operation, args[0].value, args[1].value);                 \
    }
ARITHMETIC(X)
#undef X

#define X(relation, name, symbol, mirror)                                                          \
    static Value compare_##relation(Value module, const Arg *args) {                               \
        return value_compare(args[0].value, args[1].value, RELATION_##relation);                   \
    }
RICH_COMPARISONS(X)
#undef X

#define X(function, name, expression)                                                              \
    static Value apply_##function(Value module, const Arg *args) {                                 \
        return function(args[0].value);                                                            \
    }
UNARY(X)
#undef X

static Value operator_index(Value module, const Arg *args) {
    return value_to_index(args[0].value);
}

static Value operator_truth(Value module, const Arg *args) {
    return bool_or_failure(item_truth(args[0].value));
}

static Value operator_not(Value module, const Arg *args) {
    int truth = item_truth(args[0].value);
    return truth < 0 ? FAILURE : bool_from(!truth);
}

static Value operator_is(Value module, const Arg *args) {
    return bool_from(args[0].value == args[1].value);
}

static Value operator_is_not(Value module, const Arg *args) {
    return bool_from(args[0].value != args[1].value);
}

static Value concatenate(Value left, Value right, bool in_place) {
    const Type *type = type_of(left);
    if (in_place && type->concat_in_place) return type->concat_in_place(left, right);
    if (type->concat) return type->concat(left, right);
    if (!value_is_sequence(left) || !value_is_sequence(right))
        return raise_error(TypeError, "'%T' object can't be concatenated", left);
    return (in_place ? value_in_place : value_binary)(OPERATOR_ADD, left, right);
}

static Value operator_concat(Value module, const Arg *args) {
    return concatenate(args[0].value, args[1].value, false);
}

static Value operator_concat_in_place(Value module, const Arg *args) {
    return concatenate(args[0].value, args[1].value, true);
}

static Value operator_contains(Value module, const Arg *args) {
    return bool_or_failure(value_contains(args[0].value, args[1].value));
}

static bool check_iterable(Value value) {
    return value_is_iterable(value) ||
           raise_error(TypeError, "argument of type '%T' is not iterable", value);
}

static Value operator_count_of(Value module, const Arg *args) {
    if (!check_iterable(args[0].value)) return FAILURE;
    return int_or_failure(iterable_count(args[0].value, args[1].value));
}

static Value operator_index_of(Value module, const Arg *args) {
    if (!check_iterable(args[0].value)) return FAILURE;
    Value index = iterable_find(args[0].value, args[1].value);
    return index != NONE ? index : raise_error(ValueError, "sequence.index(x): x not in sequence");
}

static Value operator_get_item(Value module, const Arg *args) {
    return value_get_item(args[0].value, args[1].value);
}

static Value operator_set_item(Value module, const Arg *args) {
    return none_or_failure(value_set_item(args[0].value, args[1].value, args[2].value));
}

static Value operator_delete_item(Value module, const Arg *args) {
    return none_or_failure(value_delete_item(args[0].value, args[1].value));
}

static Value operator_length_hint(Value module, const Arg *args) {
    ssize_t hint = value_length_hint(args[0].value, args[1].integer);
    return error_pending() ? FAILURE : int_from(hint);
}

static Value operator_call(Value module, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count == 0) return raise_error(TypeError, "call expected at least 1 argument, got 0");
    return value_call(call->items[0], ARGUMENTS_AFTER_FIRST(call));
}

static Value compare_evenly(const uint8_t *left, ssize_t left_length, const uint8_t *right,
                            ssize_t length) {
    /* Volatile, so that the compiler cannot stop at the first difference. */
    volatile uint64_t difference = left_length != length;
    const uint8_t *volatile chosen = left_length == length ? left : right;
    const uint8_t *compared = chosen;
    ssize_t index = 0;
    for (; index + 8 <= length; index += 8)
        difference |=
            load_little_endian(compared + index, 8) ^ load_little_endian(right + index, 8);
    for (; index < length; index++)
        difference |= compared[index] ^ right[index];
    return bool_from(difference == 0);
}

Value operator_compare_digest(Value module, const Arg *args) {
    Value left = args[0].value, right = args[1].value;
    if (is_str(left) && is_str(right)) {
        const Str *first = as_str(left), *second = as_str(right);
        if (!first->is_ascii || !second->is_ascii)
            return raise_error(TypeError,
                               "comparing strings with non-ASCII characters is not supported");
        return compare_evenly(first->data, first->length, second->data, second->length);
    }
    if (!value_has_buffer(left) && !value_has_buffer(right))
        return raise_error(TypeError,
                           "unsupported operand types(s) or combination of types: '%T' and '%T'",
                           left, right);
    RELEASED BufferView first = {0};
    RELEASED BufferView second = {0};
    if (!view_acquire(left, &first, VIEW_SIMPLE) || !view_acquire(right, &second, VIEW_SIMPLE))
        return FAILURE;
    return compare_evenly(first.data, first.length, second.data, second.length);
}

#define ARITHMETIC_ENTRIES(operation, name, in_place_name, symbol)                                 \
    {name "(a, b, /)", apply_##operation, "Return a " symbol " b."},                               \
        {in_place_name "(a, b, /)", update_##operation, "Return a after a " symbol "= b."},
#define COMPARISON_ENTRY(relation, name, symbol, mirror)                                           \
    {#name "(a, b, /)", compare_##relation, "Return a " symbol " b."},
#define UNARY_ENTRY(function, name, expression)                                                    \
    {name "(a, /)", apply_##function, "Return " expression "."},

static const NativeDef functions[] = {
    {"inv(a, /)", apply_value_invert, "Return ~a."},
    {"index(a, /)", operator_index, "Return a as an int, by its __index__."},
    {"truth(a, /)", operator_truth, "Say whether a is true."},
    {"not_(a, /)", operator_not, "Say whether a is false."},
    {"is_(a, b, /)", operator_is, "Say whether a and b are one object."},
    {"is_not(a, b, /)", operator_is_not, "Say whether a and b are different objects."},
    {"concat(a, b, /)", operator_concat, "Return a + b for sequences."},
    {"iconcat(a, b, /)", operator_concat_in_place, "Return a after a += b for sequences."},
    {"contains(a, b, /)", operator_contains, "Say whether b is in a."},
    {"countOf(a, b, /)", operator_count_of, "Return how many items of a equal b."},
    {"indexOf(a, b, /)", operator_index_of, "Return the index of the first b in a."},
    {"getitem(a, b, /)", operator_get_item, "Return a[b]."},
    {"setitem(a, b, c, /)", operator_set_item, "Do a[b] = c."},
    {"delitem(a, b, /)", operator_delete_item, "Do del a[b]."},
    {"length_hint(obj, default: index = 0, /)", operator_length_hint,
     "Return an object's length, its estimate of it, or the default."},
    {"call(... obj, /, *args, **kwargs)", operator_call,
     "Call the first argument with the others."},
    {"_compare_digest(a, b, /)", operator_compare_digest,
     "Say whether two secrets are equal, in a time that does not reveal where they differ."},
    /* clang-format off */
    ARITHMETIC(ARITHMETIC_ENTRIES)
    RICH_COMPARISONS(COMPARISON_ENTRY)
    UNARY(UNARY_ENTRY)
    {0},
    /* clang-format on */
};

static Type *const types[] = {&attribute_getter_type, &item_getter_type, &method_caller_type, NULL};

DEFINE_MODULE(operator) = {
    .name = "_operator",
    .doc = "Python's operators as functions.",
    .functions = functions,
    .types = types,
};
