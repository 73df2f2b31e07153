/* How each kind of slot is called as a method. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/attributes/attribute.h"
#include "pyvm/objects/core/special/special.h"

/* Starts the definition of a convention's wrapper. */
#define WRAPPER(kind, least, most, parameters)                                                     \
    static Value wrap_##kind(const Special *, AnySlot, Value, const Value *);                      \
    const SlotConvention kind##_convention = {wrap_##kind, least, most, "($self" parameters ")"};  \
    static Value wrap_##kind(const Special *special, AnySlot slot, Value self,                     \
                             const Value *arguments)

#define SLOT(field) ((__typeof__(object_type.field))slot)

WRAPPER(unary, 0, 0, ", /") {
    return SLOT(repr)(self);
}

WRAPPER(next, 0, 0, ", /") {
    Value item = SLOT(next)(self);
    return item || error_pending() ? item : raise_with(StopIteration, NULL);
}

WRAPPER(hash, 0, 0, ", /") {
    int64_t hash = SLOT(hash)(self);
    return hash == -1 ? FAILURE : int_from(hash);
}

WRAPPER(truth, 0, 0, ", /") {
    return bool_or_failure(SLOT(truth)(self));
}

WRAPPER(length, 0, 0, ", /") {
    return int_or_failure(SLOT(length)(self));
}

WRAPPER(finalize, 0, 0, ", /") {
    SLOT(finalize)(self);
    return none_or_failure(!error_pending());
}

WRAPPER(compare, 1, 1, ", value, /") {
    return SLOT(compare)(self, arguments[0], special->variant);
}

WRAPPER(binary, 1, 1, ", value, /") {
    return SLOT(concat)(self, arguments[0]);
}

WRAPPER(reflected, 1, 1, ", value, /") {
    return SLOT(concat)(arguments[0], self);
}

static Value apply_power(const Type *type, AnySlot slot, Value base, Value exponent,
                         Value modulus) {
    if (!modulus || modulus == NONE) return SLOT(concat)(base, exponent);
    if (!type->native_base->modular_power) return NOT_IMPLEMENTED;
    return type->native_base->modular_power(base, exponent, modulus);
}

WRAPPER(power, 1, 2, ", value, mod=None, /") {
    return apply_power(type_of(self), slot, self, arguments[0], arguments[1]);
}

WRAPPER(reflected_power, 1, 2, ", value, mod=None, /") {
    return apply_power(type_of(self), slot, arguments[0], self, arguments[1]);
}

WRAPPER(repeat, 1, 1, ", value, /") {
    ssize_t times;
    return value_to_ssize(arguments[0], OverflowError, &times) ? SLOT(repeat)(self, times)
                                                               : FAILURE;
}

WRAPPER(contains, 1, 1, ", key, /") {
    return bool_or_failure(SLOT(contains)(self, arguments[0]));
}

WRAPPER(get_item, 1, 1, ", key, /") {
    return SLOT(get_item)(self, arguments[0]);
}

WRAPPER(set_item, 2, 2, ", key, value, /") {
    return none_or_failure(SLOT(set_item)(self, arguments[0], arguments[1]));
}

WRAPPER(delete_item, 1, 1, ", key, /") {
    return none_or_failure(SLOT(set_item)(self, arguments[0], NULL));
}

WRAPPER(get_attribute, 1, 1, ", name, /") {
    return attribute_name_check(arguments[0]) ? SLOT(get_attribute)(self, arguments[0]) : FAILURE;
}

/* object.__setattr__ must not get round what keeps a class's caches and slots in step. */
static Value store_attribute(const Special *special, AnySlot slot, Value self, Value name,
                             Value value) {
    if (is_type(self) && SLOT(set_attribute) != type_of(self)->native_base->set_attribute)
        return raise_error(TypeError, "can't apply this %s to %T object", special->name, self);
    if (!attribute_name_check(name)) return FAILURE;
    OWNED Value key = is_exact_str(name) ? attribute_name_interned(name) : retain(name);
    return none_or_failure(key && SLOT(set_attribute)(self, key, value));
}

WRAPPER(set_attribute, 2, 2, ", name, value, /") {
    return store_attribute(special, slot, self, arguments[0], arguments[1]);
}

WRAPPER(delete_attribute, 1, 1, ", name, /") {
    return store_attribute(special, slot, self, arguments[0], NULL);
}

WRAPPER(descriptor_get, 1, 2, ", instance, owner=None, /") {
    Value instance = arguments[0] == NONE ? NULL : arguments[0];
    Value owner = arguments[1] == NONE ? NULL : arguments[1];
    if (!instance && !owner) return raise_error(TypeError, "__get__(None, None) is invalid");
    return SLOT(descriptor_get)(self, instance, owner);
}

WRAPPER(descriptor_set, 2, 2, ", instance, value, /") {
    return none_or_failure(SLOT(descriptor_set)(self, arguments[0], arguments[1]));
}

WRAPPER(descriptor_delete, 1, 1, ", instance, /") {
    return none_or_failure(SLOT(descriptor_set)(self, arguments[0], NULL));
}

const SlotConvention call_convention = {NULL, 0, -1, "($self, /, *args, **kwargs)"};

static COLD Value refuse_arguments(const Special *special, const Call *call) {
    const SlotConvention *convention = special->convention;
    if (call->keywords)
        return raise_error(TypeError, "wrapper %s() takes no keyword arguments", special->name);
    if (convention->least != convention->most)
        return raise_error(TypeError, "expected %d or %d arguments, got %zd", convention->least,
                           convention->most, call->count);
    if (convention->least == 2)
        return raise_error(TypeError, "%s expected 2 arguments, got %zd", special->name,
                           call->count);
    return raise_error(TypeError, "expected %d argument%s, got %zd", convention->least,
                       plural(convention->least), call->count);
}

Value special_call(const Special *special, Type *owner, Value self, const Call *call) {
    const SlotConvention *convention = special->convention;
    if (convention == &call_convention) return owner->call(self, call);
    if (call->keywords || call->count < convention->least || call->count > convention->most)
        return refuse_arguments(special, call);
    Value arguments[] = {call->count > 0 ? call->items[0] : NULL,
                         call->count > 1 ? call->items[1] : NULL};
    return convention->wrapper(special, *type_slot(owner, special->offset), self, arguments);
}
