/* The methods in a built-in type's dict: plain ones, class methods and the wrappers of slots. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/special/special.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/functions/function.h"

static NativeMethod *as_native_method(Value value) {
    return (NativeMethod *)value;
}

Value native_method_call_on(Value method, Value instance, const Call *call) {
    const NativeMethod *self = as_native_method(method);
    if (UNLIKELY(!is_instance(instance, self->owner))) {
        if (has_type(method, &native_method_type))
            return none_or_failure(descriptor_applies(method, instance));
        return raise_error(TypeError, "descriptor '%U' requires a '%s' object but received a '%T'",
                           self->name, self->owner->name, instance);
    }
    if (self->native) return native_call(self->native, instance, call);
    return special_call(self->special, self->owner, instance, call);
}

static COLD Value refuse_without_receiver(Value self) {
    const NativeMethod *method = as_native_method(self);
    if (has_type(self, &native_method_type))
        return raise_error(TypeError, "unbound method %s.%U() needs an argument",
                           type_short_name(method->owner), method->name);
    return raise_error(TypeError, "descriptor '%U' of '%s' object needs an argument", method->name,
                       method->owner->name);
}

static Value native_method_call(Value self, const Call *call) {
    if (call->count == 0) return refuse_without_receiver(self);
    return native_method_call_on(self, call->items[0], ARGUMENTS_AFTER_FIRST(call));
}

static Value native_method_get(Value self, Value instance, Value owner) {
    if (!instance) return retain(self);
    return descriptor_applies(self, instance)
               ? native_bind(as_native_method(self)->native, instance)
               : FAILURE;
}

static Value native_method_repr(Value self) {
    const NativeMethod *method = as_native_method(self);
    return str_printf("<%s '%U' of '%s' objects>",
                      has_type(self, &slot_wrapper_type) ? "slot wrapper" : "method", method->name,
                      method->owner->name);
}

static Value native_method_doc(Value self) {
    const NativeMethod *method = as_native_method(self);
    if (method->native && method->native->definition->doc) return native_doc(method->native);
    if (!has_type(self, &slot_wrapper_type)) return NONE;
    return str_printf("The built-in implementation of %U.", method->name);
}

static Value native_method_text_signature(Value self) {
    const NativeMethod *method = as_native_method(self);
    if (method->special) return str_from(method->special->convention->text_signature);
    if (has_type(self, &slot_wrapper_type)) return str_from(call_convention.text_signature);
    return native_text_signature(method->native,
                                 has_type(self, &native_method_type) ? "$self" : "$type");
}

static const NativeDef native_method_methods[] = {
    {"__reduce__()", descriptor_reduce, "Say how to pickle the method."},
    {0},
};

static const PropertyDef native_method_properties[] = {
    {"__doc__", native_method_doc},
    {"__qualname__", descriptor_qualified_name},
    {"__text_signature__", native_method_text_signature},
    {0},
};

/* Their owners are immortal, so none of the three can be part of a cycle. */
#define NATIVE_METHOD_FIELDS                                                                       \
    .size = sizeof(NativeMethod), .references = FIELDS(Descriptor, owner, name),                   \
    .repr = native_method_repr, .properties = native_method_properties,                            \
    .members = descriptor_members

DEFINE_TYPE(native_method_type) = {
    TYPE_HEADER("method_descriptor"),    NATIVE_METHOD_FIELDS,
    .flags = TYPE_METHOD_DESCRIPTOR,     .call = native_method_call,
    .descriptor_get = native_method_get, .methods = native_method_methods,
};

static Value class_method_get(Value self, Value instance, Value owner) {
    const NativeMethod *method = as_native_method(self);
    if (!owner) owner = as_value(type_of(instance));
    if (!is_type(owner))
        return raise_error(TypeError,
                           "descriptor '%U' for type '%s' needs a type, not a '%T' as arg 2",
                           method->name, method->owner->name, owner);
    if (!is_subtype(as_type(owner), method->owner))
        return raise_error(TypeError,
                           "descriptor '%U' requires a subtype of '%s' but received '%s'",
                           method->name, method->owner->name, as_type(owner)->name);
    return native_bind(method->native, owner);
}

static Value class_method_call(Value self, const Call *call) {
    if (call->count == 0) return refuse_without_receiver(self);
    OWNED Value bound = class_method_get(self, NULL, call->items[0]);
    return bound ? value_call(bound, ARGUMENTS_AFTER_FIRST(call)) : FAILURE;
}

DEFINE_TYPE(native_class_method_type) = {
    TYPE_HEADER("classmethod_descriptor"),
    NATIVE_METHOD_FIELDS,
    .call = class_method_call,
    .descriptor_get = class_method_get,
};

static Value slot_wrapper_get(Value self, Value instance, Value owner) {
    if (!instance) return retain(self);
    if (!descriptor_applies(self, instance)) return FAILURE;
    Method *bound = collector_allocate(sizeof(Method));
    if (bound) *bound = (Method){{1, &bound_slot_wrapper_type}, retain(self), retain(instance)};
    return as_value(bound);
}

DEFINE_TYPE(slot_wrapper_type) = {
    TYPE_HEADER("wrapper_descriptor"),  NATIVE_METHOD_FIELDS,
    .flags = TYPE_METHOD_DESCRIPTOR,    .call = native_method_call,
    .descriptor_get = slot_wrapper_get, .methods = native_method_methods,
};

static Value bound_call(Value self, const Call *call) {
    if (!stack_has_room(" while calling a Python object")) return FAILURE;
    return native_method_call_on(as_method(self)->function, as_method(self)->self, call);
}

static Value bound_name(Value self) {
    return retain(as_native_method(as_method(self)->function)->name);
}

static Value bound_repr(Value self) {
    const Method *bound = as_method(self);
    return str_printf("<method-wrapper '%U' of %T object at %p>",
                      as_native_method(bound->function)->name, bound->self, bound->self);
}

static Value bound_qualified_name(Value self) {
    return descriptor_qualified_name(as_method(self)->function);
}

static Value bound_owner(Value self) {
    return retain_object(as_native_method(as_method(self)->function)->owner);
}

static Value bound_doc(Value self) {
    return native_method_doc(as_method(self)->function);
}

static Value bound_text_signature(Value self) {
    return native_method_text_signature(as_method(self)->function);
}

static Value bound_reduce(Value self, const Arg *args) {
    return reduce_to_attribute(as_method(self)->self,
                               as_native_method(as_method(self)->function)->name);
}

static const NativeDef bound_methods[] = {
    {"__reduce__()", bound_reduce, "Say how to pickle the method."},
    {0},
};

static const PropertyDef bound_properties[] = {
    {"__objclass__", bound_owner},
    {"__name__", bound_name},
    {"__qualname__", bound_qualified_name},
    {"__doc__", bound_doc},
    {"__text_signature__", bound_text_signature},
    {0},
};

static const MemberDef bound_members[] = {
    {"__self__", offsetof(Method, self)},
    {0},
};

DEFINE_TYPE(bound_slot_wrapper_type) = {
    TYPE_HEADER("method-wrapper"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(Method),
    .references = FIELDS(Method, function, self),
    .repr = bound_repr,
    .hash = method_hash,
    .compare = method_compare,
    .call = bound_call,
    .methods = bound_methods,
    .properties = bound_properties,
    .members = bound_members,
};
