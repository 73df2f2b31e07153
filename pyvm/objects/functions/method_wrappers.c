/* classmethod and staticmethod. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/functions/function.h"

int value_is_abstract(Value value) {
    return value ? value_attribute_is_true(value, NAME(__isabstractmethod__)) : 0;
}

static MethodWrapper *as_wrapper(Value value) {
    return (MethodWrapper *)value;
}

static Value wrapper_new(Type *type, Value callable) {
    MethodWrapper *wrapper = object_new(type);
    if (wrapper) wrapper->callable = retain_optional(callable);
    return as_value(wrapper);
}

Value classmethod_new(Value callable) {
    return wrapper_new(&classmethod_type, callable);
}

Value staticmethod_new(Value callable) {
    return wrapper_new(&staticmethod_type, callable);
}

static Value wrapper_create(Value type, const Arg *args) {
    return wrapper_new(as_type(type), NULL);
}

static Value wrapper_initialize(Value self, const Arg *args) {
    function_announce_unwrapping(as_wrapper(self)->callable);
    replace(&as_wrapper(self)->callable, args[0].value);
    const Value copied[] = {NAME(__module__), NAME(__name__), NAME(__qualname__), NAME(__doc__),
                            NAME(__annotations__)};
    for (size_t index = 0; index < COUNT_OF(copied); index++) {
        OWNED Value value = NULL;
        if (value_find_attribute(args[0].value, copied[index], &value) < 0) return FAILURE;
        if (value && !value_set_attribute(self, copied[index], value)) return FAILURE;
    }
    return NONE;
}

static const char *kind_of(Value self) {
    return type_of(self)->native_base->name;
}

static Value wrapped_callable(Value self) {
    Value callable = as_wrapper(self)->callable;
    return callable ? retain(callable)
                    : raise_error(RuntimeError, "uninitialized %s object", kind_of(self));
}

static Value wrapper_repr(Value self) {
    OWNED Value callable = retain_optional(as_wrapper(self)->callable);
    return callable ? str_printf("<%s(%R)>", kind_of(self), callable)
                    : str_printf("<%s(<NULL>)>", kind_of(self));
}

static Value wrapper_is_abstract(Value self) {
    OWNED Value callable = retain_optional(as_wrapper(self)->callable);
    return bool_or_failure(value_is_abstract(callable));
}

static Value classmethod_get(Value self, Value instance, Value owner) {
    OWNED Value callable = wrapped_callable(self);
    return callable ? method_new(callable, owner ? owner : as_value(type_of(instance))) : FAILURE;
}

static Value staticmethod_get(Value self, Value instance, Value owner) {
    return wrapped_callable(self);
}

static Value staticmethod_call(Value self, const Call *call) {
    OWNED Value callable = wrapped_callable(self);
    return callable ? value_call(callable, call) : FAILURE;
}

static const NativeDef wrapper_methods[] = {
    {"__new__(...)", wrapper_create},
    {"__init__(function, /)", wrapper_initialize},
    {0},
};

static const PropertyDef wrapper_properties[] = {
    {"__isabstractmethod__", wrapper_is_abstract},
    DICT_PROPERTY,
    {0},
};

static const MemberDef wrapper_members[] = {
    {"__func__", offsetof(MethodWrapper, callable)},
    {"__wrapped__", offsetof(MethodWrapper, callable)},
    {0},
};

#define WRAPPER_FIELDS                                                                             \
    .flags = TYPE_BASE | TYPE_ATTRIBUTES, .size = sizeof(MethodWrapper),                           \
    .references = FIELDS(MethodWrapper, callable, callable), .repr = wrapper_repr,                 \
    .methods = wrapper_methods, .properties = wrapper_properties, .members = wrapper_members

DEFINE_TYPE(classmethod_type) = {
    TYPE_HEADER("classmethod"),
    WRAPPER_FIELDS,
    .doc = "A method that gets the class, not the instance, as its first argument.",
    .descriptor_get = classmethod_get,
};

DEFINE_TYPE(staticmethod_type) = {
    TYPE_HEADER("staticmethod"),
    WRAPPER_FIELDS,
    .doc = "A method that gets neither the class nor the instance.",
    .call = staticmethod_call,
    .descriptor_get = staticmethod_get,
};
