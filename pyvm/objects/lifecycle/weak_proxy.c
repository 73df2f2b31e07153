/* weakref.proxy: a weak reference that passes every operation on to its referent. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/lifecycle/weakref.h"

Value weak_proxy_new(Value referent, Value callback) {
    Type *type = value_is_callable(referent) ? &weak_callable_proxy_type : &weak_proxy_type;
    return weakref_of_type(type, referent, callback);
}

/* The referent of a proxy, and any other value as it is. */
static Value unwrap(Value value) {
    if (!is_weak_proxy(value)) return retain(value);
    Value referent = weakref_peek(value);
    if (!referent) return raise_error(ReferenceError, "weakly-referenced object no longer exists");
    return stack_has_room(" while following a weak proxy") ? retain(referent) : FAILURE;
}

static Value forward_operator(Value (*apply)(Operator, Value, Value), Operator operation,
                              Value left, Value right) {
    OWNED Value first = unwrap(left);
    OWNED Value second = first ? unwrap(right) : NULL;
    return second ? apply(operation, first, second) : FAILURE;
}

#define X(constant, method, symbol)                                                                \
    static Value proxy_##method(Value left, Value right) {                                         \
        return forward_operator(value_binary, OPERATOR_##constant, left, right);                   \
    }                                                                                              \
    static Value proxy_in_place_##method(Value left, Value right) {                                \
        return forward_operator(value_in_place, OPERATOR_##constant, left, right);                 \
    }
OPERATORS(X)
#undef X

#define FORWARDED_UNARY_SLOTS(X)                                                                   \
    X(str, value_str)                                                                              \
    X(iter, value_iter)                                                                            \
    X(negative, value_negative)                                                                    \
    X(positive, value_positive)                                                                    \
    X(absolute, value_absolute)                                                                    \
    X(invert, value_invert)                                                                        \
    X(to_index, value_to_index)                                                                    \
    X(to_int, value_to_int)                                                                        \
    X(to_float, value_to_float)

#define X(slot, function)                                                                          \
    static Value proxy_##slot(Value self) {                                                        \
        OWNED Value referent = unwrap(self);                                                       \
        return referent ? function(referent) : FAILURE;                                            \
    }
FORWARDED_UNARY_SLOTS(X)
#undef X

static Value proxy_repr(Value self) {
    OWNED Value referent = retain_optional(weakref_peek(self));
    if (!referent) return str_printf("<weakproxy at %p; dead>", self);
    OWNED Value class_name = type_full_name(type_of(referent));
    if (!class_name) return FAILURE;
    return str_printf("<weakproxy at %p; to '%U' at %p>", self, class_name, referent);
}

static Value proxy_compare(Value self, Value other, Relation relation) {
    OWNED Value left = unwrap(self);
    OWNED Value right = left ? unwrap(other) : NULL;
    return right ? value_compare(left, right, relation) : FAILURE;
}

static Value proxy_modular_power(Value base, Value exponent, Value modulus) {
    OWNED Value first = unwrap(base);
    OWNED Value second = first ? unwrap(exponent) : NULL;
    OWNED Value third = second ? unwrap(modulus) : NULL;
    return third ? value_power(first, second, third) : FAILURE;
}

static Value proxy_call(Value self, const Call *call) {
    OWNED Value referent = unwrap(self);
    return referent ? value_call(referent, call) : FAILURE;
}

static Value proxy_get_attribute(Value self, Value name) {
    OWNED Value referent = unwrap(self);
    return referent ? value_get_attribute(referent, name) : FAILURE;
}

static bool proxy_set_attribute(Value self, Value name, Value value) {
    OWNED Value referent = unwrap(self);
    if (!referent) return false;
    return value_set_attribute(referent, name, value);
}

static Value proxy_get_item(Value self, Value key) {
    OWNED Value referent = unwrap(self);
    OWNED Value plain_key = referent ? unwrap(key) : NULL;
    return plain_key ? value_get_item(referent, plain_key) : FAILURE;
}

static bool proxy_set_item(Value self, Value key, Value value) {
    OWNED Value referent = unwrap(self);
    if (!referent) return false;
    return value ? value_set_item(referent, key, value) : value_delete_item(referent, key);
}

static int proxy_truth(Value self) {
    return value_truth_steal(unwrap(self));
}

static ssize_t proxy_length(Value self) {
    OWNED Value referent = unwrap(self);
    return referent ? value_length(referent) : -1;
}

static int proxy_contains(Value self, Value item) {
    OWNED Value referent = unwrap(self);
    return referent ? value_contains(referent, item) : -1;
}

static Value proxy_next(Value self) {
    OWNED Value referent = unwrap(self);
    if (!referent) return FAILURE;
    if (!value_is_iterator(referent))
        return raise_error(TypeError, "Weakref proxy referenced a non-iterator '%T' object",
                           referent);
    return type_of(referent)->next(referent);
}

static Value forward_method(Value self, Value name) {
    OWNED Value referent = unwrap(self);
    return referent ? value_call_method(referent, name, NO_ARGUMENTS) : FAILURE;
}

static Value proxy_bytes(Value self, const Arg *args) {
    return forward_method(self, NAME(__bytes__));
}

static Value proxy_reversed(Value self, const Arg *args) {
    return forward_method(self, NAME(__reversed__));
}

static const NativeDef proxy_methods[] = {
    {"__bytes__()", proxy_bytes},
    {"__reversed__()", proxy_reversed},
    {0},
};

#define OPERATOR_SLOTS(constant, method, symbol)                                                   \
    .binary[OPERATOR_##constant] = proxy_##method,                                                 \
    .in_place[OPERATOR_##constant] =                                                               \
        OPERATOR_##constant == OPERATOR_DIVMOD ? NULL : proxy_in_place_##method,
#define UNARY_SLOT(slot, function) .slot = proxy_##slot,

#define PROXY_SLOTS                                                                                \
    .flags = TYPE_COLLECTED | TYPE_UNHASHABLE, .size = sizeof(WeakRef),                            \
    .references = FIELDS(WeakRef, callback, callback), .clear = weakref_clear, .repr = proxy_repr, \
    .compare = proxy_compare, .get_attribute = proxy_get_attribute,                                \
    .set_attribute = proxy_set_attribute, .next = proxy_next, .truth = proxy_truth,                \
    .modular_power = proxy_modular_power, .length = proxy_length, .get_item = proxy_get_item,      \
    .set_item = proxy_set_item, .contains = proxy_contains,                                        \
    OPERATORS(OPERATOR_SLOTS) FORWARDED_UNARY_SLOTS(UNARY_SLOT)

DEFINE_TYPE(weak_proxy_type) = {TYPE_HEADER("weakref.ProxyType"), .methods = proxy_methods,
                                PROXY_SLOTS};

DEFINE_TYPE(weak_callable_proxy_type) = {TYPE_HEADER("weakref.CallableProxyType"),
                                         .call = proxy_call, PROXY_SLOTS};
