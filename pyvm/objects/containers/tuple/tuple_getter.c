/* The fields of a namedtuple. */
#include "pyvm/objects/containers/tuple/tuple_getter.h"
#include "pyvm/objects/api.h"

static TupleGetter *as_getter(Value value) {
    return (TupleGetter *)value;
}

static Value getter_get(Value self, Value instance, Value owner) {
    ssize_t index = as_getter(self)->index;
    if (!instance || instance == NONE) return retain(self);
    if (!is_tuple(instance))
        return raise_error(
            TypeError,
            "descriptor for index '%zd' for tuple subclasses doesn't apply to '%T' object", index,
            instance);
    if ((size_t)index >= (size_t)tuple_length(instance))
        return raise_error(IndexError, "tuple index out of range");
    return retain(tuple_peek(instance, index));
}

static bool getter_set(Value self, Value instance, Value value) {
    return raise_error(AttributeError, "can't %s attribute", value ? "set" : "delete");
}

static Value getter_repr(Value self) {
    OWNED Value doc = retain_or_none(as_getter(self)->doc);
    return str_printf("_tuplegetter(%zd, %R)", as_getter(self)->index, doc);
}

static Value getter_create(Value type, const Arg *args) {
    TupleGetter *getter = object_new(as_type(type));
    if (!getter) return FAILURE;
    getter->index = args[0].integer;
    getter->doc = retain(args[1].value);
    return as_value(getter);
}

static Value getter_reduce(Value self, const Arg *args) {
    return value_build("v(nv)", type_of(self), as_getter(self)->index, as_getter(self)->doc);
}

static const NativeDef getter_methods[] = {
    {"__new__(index: index, doc, /)", getter_create},
    {"__reduce__()", getter_reduce},
    {0},
};

static const MemberDef getter_members[] = {
    {"__doc__", offsetof(TupleGetter, doc), MEMBER_VALUE, .writable = true},
    {0},
};

DEFINE_TYPE(tuple_getter_type) = {
    TYPE_HEADER("collections._tuplegetter"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(TupleGetter),
    .references = FIELDS(TupleGetter, doc, doc),
    .repr = getter_repr,
    .descriptor_get = getter_get,
    .descriptor_set = getter_set,
    .methods = getter_methods,
    .members = getter_members,
};
