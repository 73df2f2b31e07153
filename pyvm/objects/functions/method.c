/* method: a callable bound to its first argument. */
#include "lib/number/hash.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/functions/function.h"

Value method_new(Value function, Value self) {
    Method *method = collector_allocate(sizeof(Method));
    if (method) *method = (Method){{1, &method_type}, retain(function), retain(self)};
    return as_value(method);
}

static void method_destroy(Object *self) {
    Method method = *(Method *)self;
    collector_free(self);
    release(method.function);
    release(method.self);
}

static Value method_create(Value type, const Arg *args) {
    if (!value_is_callable(args[0].value))
        return raise_error(TypeError, "first argument must be callable");
    if (args[1].value == NONE) return raise_error(TypeError, "instance must not be None");
    return method_new(args[0].value, args[1].value);
}

static Value method_call(Value self, const Call *call) {
    return value_call_with_self(as_method(self)->function, as_method(self)->self, call);
}

static Value method_get_attribute(Value self, Value name) {
    Value found = type_lookup_peek(&method_type, name);
    if (found) return descriptor_bind(found, self);
    if (!stack_has_room(" while getting an attribute")) return FAILURE;
    return value_get_attribute(as_method(self)->function, name);
}

static Value method_get(Value self, Value instance, Value owner) {
    return retain(self);
}

static Value method_repr(Value self) {
    const Method *method = as_method(self);
    OWNED Value name = NULL;
    if (value_find_attribute(method->function, NAME(__qualname__), &name) == 0)
        value_find_attribute(method->function, NAME(__name__), &name);
    if (error_pending()) return FAILURE;
    return str_printf("<bound method %U of %R>", name && is_str(name) ? name : LITERAL("?"),
                      method->self);
}

int64_t method_hash(Value self) {
    int64_t hash = stack_has_room(" while hashing") ? value_hash(as_method(self)->function) : -1;
    return hash == -1 ? -1 : hash_avoid_minus_one(hash ^ object_hash(as_method(self)->self));
}

Value method_compare(Value self, Value other, Relation relation) {
    if (type_of(other) != type_of(self) || !relation_is_equality(relation)) return NOT_IMPLEMENTED;
    int equal = value_equal(as_method(self)->function, as_method(other)->function);
    if (equal > 0) equal = as_method(self)->self == as_method(other)->self;
    return equality_outcome(relation, equal);
}

static Value method_doc(Value self) {
    return value_get_attribute(as_method(self)->function, NAME(__doc__));
}

static Value method_reduce(Value self, const Arg *args) {
    OWNED Value name = value_get_attribute(as_method(self)->function, NAME(__name__));
    return name ? reduce_to_attribute(as_method(self)->self, name) : FAILURE;
}

static const NativeDef method_methods[] = {
    {"__new__(function, instance, /)", method_create},
    {"__reduce__()", method_reduce, "Say how to pickle the method."},
    {0},
};

static const PropertyDef method_properties[] = {
    {"__doc__", method_doc},
    {0},
};

static const MemberDef method_members[] = {
    {"__func__", offsetof(Method, function), .doc = "What is called."},
    {"__self__", offsetof(Method, self), .doc = "Its first argument."},
    {0},
};

DEFINE_TYPE(method_type) = {
    TYPE_HEADER("method"),
    .doc = "A callable bound to its first argument.",
    .flags = TYPE_WEAKREFS,
    .size = sizeof(Method),
    .references = FIELDS(Method, function, self),
    .destroy = method_destroy,
    .repr = method_repr,
    .hash = method_hash,
    .compare = method_compare,
    .call = method_call,
    .get_attribute = method_get_attribute,
    .descriptor_get = method_get,
    .methods = method_methods,
    .properties = method_properties,
    .members = method_members,
};
