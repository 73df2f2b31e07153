/* The dispatchers. Each looks its method up afresh, since a class can change at any time. */
#include "pyvm/objects/core/special/dispatch.h"

#include "lib/number/hash.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/special/special.h"

static Value call_special(Value self, Value name, const Call *call) {
    Value method = type_lookup_peek(type_of(self), name);
    return LIKELY(method) ? descriptor_call(method, self, call) : raise_with(AttributeError, name);
}

static Value call_operator(Value self, Value name, Value other) {
    Value method = type_lookup_peek(type_of(self), name);
    return method ? descriptor_call(method, self, ARGUMENTS(other)) : NOT_IMPLEMENTED;
}

/* A class opts out of a protocol by setting its method to None. */
static bool is_switched_off(Value self, Value name) {
    return type_lookup_peek(type_of(self), name) == NONE;
}

#define X(slot, method)                                                                            \
    Value dispatch_##slot(Value self) {                                                            \
        return call_special(self, NAME(method), NO_ARGUMENTS);                                     \
    }
PLAIN_UNARY_SLOTS(X)
#undef X

static Value dispatch_binary(Operator operation, BinarySlot dispatcher, Value name,
                             Value reflected_name, Value left, Value right) {
    Type *left_type = type_of(left), *right_type = type_of(right);
    bool try_right = left_type != right_type && right_type->binary[operation] == dispatcher;
    if (left_type->binary[operation] == dispatcher) {
        if (try_right && type_is_subtype(right_type, left_type) &&
            type_lookup_peek(right_type, reflected_name) !=
                type_lookup_peek(left_type, reflected_name)) {
            Value result = call_operator(right, reflected_name, left);
            if (result != NOT_IMPLEMENTED) return result;
            try_right = false;
        }
        Value result = call_operator(left, name, right);
        if (result != NOT_IMPLEMENTED) return result;
    }
    return try_right ? call_operator(right, reflected_name, left) : NOT_IMPLEMENTED;
}

#define X(constant, method, symbol)                                                                \
    Value dispatch_binary_##method(Value left, Value right) {                                      \
        return dispatch_binary(OPERATOR_##constant, dispatch_binary_##method,                      \
                               NAME(__##method##__), NAME(__r##method##__), left, right);          \
    }                                                                                              \
    Value dispatch_in_place_##method(Value left, Value right) {                                    \
        return call_special(left, NAME(__i##method##__), ARGUMENTS(right));                        \
    }
OPERATORS(X)
#undef X

Value dispatch_reflected(Operator operation, Value left, Value right) {
    switch (operation) {
#define X(constant, method, symbol)                                                                \
    case OPERATOR_##constant: return call_operator(right, NAME(__r##method##__), left);
        OPERATORS(X)
#undef X
    default: return NOT_IMPLEMENTED;
    }
}

Value dispatch_modular_power(Value base, Value exponent, Value modulus) {
    if (type_of(base)->modular_power != dispatch_modular_power) return NOT_IMPLEMENTED;
    return call_special(base, NAME(__pow__), ARGUMENTS(exponent, modulus));
}

Value relation_method_name(Relation relation) {
#define X(constant, method, symbol, mirror) "__" #method "__",
    static const char *const texts[] = {RICH_COMPARISONS(X)};
#undef X
    static Value names[COUNT_OF(texts)];
    if (UNLIKELY(!names[relation])) str_intern_forever(&names[relation], texts[relation]);
    return names[relation];
}

Value dispatch_compare(Value self, Value other, Relation relation) {
    Value method = type_lookup_peek(type_of(self), relation_method_name(relation));
    if (!method) return NOT_IMPLEMENTED;
    if (has_type_flag(method, TYPE_METHOD_DESCRIPTOR))
        return descriptor_call(method, self, ARGUMENTS(other));
    OWNED Value bound = descriptor_bind(method, self);
    if (bound) return value_call(bound, ARGUMENTS(other));
    return error_catch(AttributeError) ? NOT_IMPLEMENTED : FAILURE;
}

Value dispatch_iter(Value self) {
    if (is_switched_off(self, NAME(__iter__)))
        return raise_error(TypeError, "'%T' object is not iterable", self);
    return call_special(self, NAME(__iter__), NO_ARGUMENTS);
}

Value dispatch_next(Value self) {
    return call_special(self, NAME(__next__), NO_ARGUMENTS);
}

int64_t refuse_hash(Value self) {
    raise_error(TypeError, "unhashable type: '%T'", self);
    return -1;
}

int64_t dispatch_hash(Value self) {
    OWNED Value result = call_special(self, NAME(__hash__), NO_ARGUMENTS);
    if (!result) return -1;
    if (is_small_int(result)) return hash_avoid_minus_one(small_int_value(result));
    if (!is_int(result)) {
        raise_error(TypeError, "__hash__ method should return an integer");
        return -1;
    }
    int64_t hash;
    return int_fits_int64(result, &hash) ? hash_avoid_minus_one(hash) : int_type.hash(result);
}

int dispatch_truth(Value self) {
    OWNED Value result =
        is_switched_off(self, NAME(__bool__))
            ? raise_error(TypeError, "'%T' cannot be interpreted as a boolean", self)
            : call_special(self, NAME(__bool__), NO_ARGUMENTS);
    if (is_bool(result)) return result == TRUE;
    if (result) raise_error(TypeError, "__bool__ should return bool, returned %T", result);
    return -1;
}

ssize_t dispatch_length(Value self) {
    OWNED Value result = call_special(self, NAME(__len__), NO_ARGUMENTS);
    if (is_small_int(result) && small_int_value(result) >= 0) return small_int_value(result);
    OWNED Value number = result ? value_to_index(result) : FAILURE;
    if (number && int_sign(number) < 0) raise_error(ValueError, "__len__() should return >= 0");
    ssize_t length;
    return !error_pending() && value_to_ssize(number, OverflowError, &length) ? length : -1;
}

void dispatch_finalize(Value self) {
    Value pending = error_take();
    OWNED Value method = retain_optional(type_lookup_peek(type_of(self), NAME(__del__)));
    if (method) release(descriptor_call(method, self, NO_ARGUMENTS));
    if (error_pending()) report_unraisable(method, NULL);
    error_restore_steal(pending);
}

Value dispatch_call(Value self, const Call *call) {
    if (!stack_has_room(" while calling a Python object")) return FAILURE;
    return call_special(self, NAME(__call__), call);
}

Value dispatch_get_attribute(Value self, Value name) {
    OWNED Value hook = retain_optional(type_lookup_peek(type_of(self), NAME(__getattr__)));
    Value result = call_special(self, NAME(__getattribute__), ARGUMENTS(name));
    if (result || !hook || !error_catch(AttributeError)) return result;
    return descriptor_call(hook, self, ARGUMENTS(name));
}

static bool store_or_delete(Value self, Value store_name, Value delete_name, Value key,
                            Value value) {
    return discard_steal(value ? call_special(self, store_name, ARGUMENTS(key, value))
                               : call_special(self, delete_name, ARGUMENTS(key)));
}

bool dispatch_set_attribute(Value self, Value name, Value value) {
    return store_or_delete(self, NAME(__setattr__), NAME(__delattr__), name, value);
}

bool dispatch_descriptor_set(Value self, Value instance, Value value) {
    return store_or_delete(self, NAME(__set__), NAME(__delete__), instance, value);
}

bool dispatch_set_item(Value self, Value key, Value value) {
    return store_or_delete(self, NAME(__setitem__), NAME(__delitem__), key, value);
}

/* Unlike other special methods, __get__ is not itself bound. */
Value dispatch_descriptor_get(Value self, Value instance, Value owner) {
    OWNED Value method = retain_optional(type_lookup_peek(type_of(self), NAME(__get__)));
    if (!method) return retain(self);
    return value_call(method, ARGUMENTS(self, instance ? instance : NONE, owner ? owner : NONE));
}

Value dispatch_get_item(Value self, Value key) {
    return call_special(self, NAME(__getitem__), ARGUMENTS(key));
}

int dispatch_contains(Value self, Value item) {
    return value_truth_steal(is_switched_off(self, NAME(__contains__))
                                 ? raise_error(TypeError, "'%T' object is not a container", self)
                                 : call_special(self, NAME(__contains__), ARGUMENTS(item)));
}
