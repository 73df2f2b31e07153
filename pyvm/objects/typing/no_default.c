/* typing.NoDefault: the default of a type parameter that has none. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/typing/substitution.h"

static Value no_default_create(Value type, const Arg *args) {
    return as_value(&no_default_object);
}

static Value no_default_repr(Value self) {
    return str_from("typing.NoDefault");
}

static Value no_default_reduce(Value self, const Arg *args) {
    return retain(NAME(NoDefault));
}

static const NativeDef no_default_methods[] = {
    {"__new__()", no_default_create},
    {"__reduce__()", no_default_reduce, "Return the name under which pickle finds it."},
    {0},
};

DEFINE_TYPE(no_default_type) = {
    TYPE_HEADER("NoDefaultType"),
    .doc = "The type of typing.NoDefault.",
    .repr = no_default_repr,
    .methods = no_default_methods,
};

Object no_default_object = STATIC_OBJECT(&no_default_type);
