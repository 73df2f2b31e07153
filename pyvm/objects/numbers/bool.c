/* bool: an int with two instances, which &, | and ^ keep among themselves. */
#include "pyvm/objects/api.h"

BigInt true_object = {STATIC_OBJECT(&bool_type), 1, {1}};
BigInt false_object = {STATIC_OBJECT(&bool_type), 0, {0}};

static Value bool_create(Value type, const Arg *args) {
    return bool_from(args[0].truth);
}

static Value bool_construct(const Call *call) {
    if (call->keywords || call->count != 1) return NOT_IMPLEMENTED;
    return bool_or_failure(value_truth(call->items[0]));
}

static Value bool_repr(Value self) {
    return self == TRUE ? NAME(True) : NAME(False);
}

static Value combine(Operator operation, Value left, Value right, bool result) {
    if (is_bool(left) && is_bool(right)) return bool_from(result);
    return int_type.binary[operation](left, right);
}

static Value bool_and(Value left, Value right) {
    return combine(OPERATOR_AND, left, right, left == TRUE && right == TRUE);
}

static Value bool_or(Value left, Value right) {
    return combine(OPERATOR_OR, left, right, left == TRUE || right == TRUE);
}

static Value bool_xor(Value left, Value right) {
    return combine(OPERATOR_XOR, left, right, left != right);
}

static Value bool_invert(Value self) {
    if (!warn(
            DeprecationWarning, 1,
            "Bitwise inversion '~' on bool is deprecated and will be removed in Python 3.16. "
            "It inverts the underlying int: use 'not' to negate a bool, or ~int(x) for the bits."))
        return FAILURE;
    return int_type.invert(self);
}

static const NativeDef bool_methods[] = {
    {"__new__(object: bool = False, /)", bool_create},
    {0},
};

DEFINE_TYPE(bool_type) = {
    TYPE_HEADER("bool"),
    .doc = "The truth of an object: True or False, which are also the ints 1 and 0.",
    .base = &int_type,
    .flags = TYPE_IS_INT | TYPE_MATCH_SELF,
    .size = sizeof(BigInt),
    .repr = bool_repr,
    .invert = bool_invert,
    .binary = {[OPERATOR_AND] = bool_and, [OPERATOR_OR] = bool_or, [OPERATOR_XOR] = bool_xor},
    .construct = bool_construct,
    .methods = bool_methods,
};
