/* The types of None, NotImplemented and Ellipsis, and their only instances. */
#include "lib/number/hash.h"
#include "pyvm/objects/api.h"

Object none_object = STATIC_OBJECT(&none_type);
Object not_implemented_object = STATIC_OBJECT(&not_implemented_type);
Object ellipsis_object = STATIC_OBJECT(&ellipsis_type);

static Value singleton_create(Value type, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count > 0 || call->keywords) {
        const char *name = as_type(type) == &ellipsis_type ? "EllipsisType" : as_type(type)->name;
        return raise_error(TypeError, "%s takes no arguments", name);
    }
    if (as_type(type) == &none_type) return NONE;
    return as_type(type) == &ellipsis_type ? ELLIPSIS : NOT_IMPLEMENTED;
}

static Value singleton_repr(Value self) {
    if (self == NONE) return retain(NAME(None));
    return retain(self == ELLIPSIS ? NAME(Ellipsis) : NAME(NotImplemented));
}

static Value singleton_reduce(Value self, const Arg *args) {
    return singleton_repr(self);
}

static int none_truth(Value self) {
    return 0;
}

static int64_t none_hash(Value self) {
    return HASH_NONE;
}

static int not_implemented_truth(Value self) {
    return warn(DeprecationWarning, 1, "NotImplemented should not be used in a boolean context")
               ? 1
               : -1;
}

static const NativeDef none_methods[] = {
    {"__new__(... /)", singleton_create},
    {0},
};

static const NativeDef named_singleton_methods[] = {
    {"__new__(... /)", singleton_create},
    {"__reduce__()", singleton_reduce, "Return the name under which pickle finds it."},
    {0},
};

DEFINE_TYPE(none_type) = {
    TYPE_HEADER("NoneType"), .doc = "The type of None.", .repr = singleton_repr,
    .hash = none_hash,       .truth = none_truth,        .methods = none_methods,
};

DEFINE_TYPE(not_implemented_type) = {
    TYPE_HEADER("NotImplementedType"), .doc = "The type of NotImplemented.", .repr = singleton_repr,
    .truth = not_implemented_truth,    .methods = named_singleton_methods,
};

DEFINE_TYPE(ellipsis_type) = {
    TYPE_HEADER("ellipsis"),
    .doc = "The type of Ellipsis.",
    .repr = singleton_repr,
    .methods = named_singleton_methods,
};
