/* types.SimpleNamespace: an object that is nothing but its attributes. */
#include "pyvm/objects/containers/namespace.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/text/builder.h"

static bool store_entries(Value self, Value entries) {
    DictEntry entry;
    for (ssize_t position = 0; dict_next(entries, &position, &entry);)
        if (!is_str(entry.key)) return raise_error(TypeError, "keywords must be strings");
    OWNED Value dict = attributes_dict(self);
    return dict && dict_merge(dict, entries, MERGE_OVERRIDE);
}

Value namespace_new(Value entries) {
    OWNED Value self = object_new(&namespace_type);
    return self && (!entries || store_entries(self, entries)) ? take(&self) : FAILURE;
}

static Value namespace_initialize(Value self, const Arg *args) {
    if (args[0].value != EMPTY_TUPLE) {
        OWNED Value entries = value_call(as_value(&dict_type), ARGUMENTS(args[0].value));
        if (!entries || !store_entries(self, entries)) return FAILURE;
    }
    return none_or_failure(!args[1].value || store_entries(self, args[1].value));
}

static Value show_entries(Value self, const char *name) {
    OWNED Value entries = attributes_snapshot(self);
    if (!entries) return FAILURE;
    STR_BUILDER(out);
    builder_printf(&out, "%s(", name);
    const char *separator = "";
    DictEntry entry;
    for (ssize_t position = 0; dict_next(entries, &position, &entry);) {
        if (!is_str(entry.key) || str_length(entry.key) == 0) continue;
        if (!builder_printf(&out, "%s%U=%R", separator, entry.key, entry.value)) return FAILURE;
        separator = ", ";
    }
    builder_append_ascii(&out, ")");
    return builder_finish(&out);
}

static Value namespace_repr(Value self) {
    const char *name = has_type(self, &namespace_type) ? "namespace" : type_of(self)->name;
    int is_repeated = repr_enter(self);
    if (is_repeated) return is_repeated < 0 ? FAILURE : str_printf("%s(...)", name);
    Value text = show_entries(self, name);
    repr_leave(self);
    return text;
}

static Value namespace_compare(Value self, Value other, Relation relation) {
    if (!is_instance(other, &namespace_type) || !relation_is_equality(relation))
        return NOT_IMPLEMENTED;
    OWNED Value left = attributes_dict(self);
    OWNED Value right = attributes_dict(other);
    return left && right ? value_compare(left, right, relation) : FAILURE;
}

static Value namespace_reduce(Value self, const Arg *args) {
    return value_build("v()V", type_of(self), attributes_dict(self));
}

static Value namespace_replace(Value self, const Arg *args) {
    if (args[0].rest->count > 0)
        return raise_error(TypeError, "__replace__() takes no positional arguments");
    OWNED Value copy = value_call(as_value(type_of(self)), NO_ARGUMENTS);
    if (!copy) return FAILURE;
    if (!is_instance(copy, &namespace_type))
        return raise_error(TypeError,
                           "expect types.SimpleNamespace type, but %T() returned '%T' object", self,
                           copy);
    OWNED Value entries = attributes_snapshot(self);
    OWNED Value dict = attributes_dict(copy);
    if (!entries || !dict || !dict_merge(dict, entries, MERGE_OVERRIDE)) return FAILURE;
    return !args[1].value || store_entries(copy, args[1].value) ? take(&copy) : FAILURE;
}

static const NativeDef namespace_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(mapping_or_iterable=(), /, **kwargs)", namespace_initialize},
    {"__reduce__()", namespace_reduce, "Say how to pickle the namespace."},
    {"__replace__(*args, **changes)", namespace_replace,
     "Return a copy with some attributes changed."},
    {0},
};

static const PropertyDef namespace_properties[] = {
    {"__dict__", attributes_dict},
    {0},
};

DEFINE_TYPE(namespace_type) = {
    TYPE_HEADER("types.SimpleNamespace"),
    .doc = "An object whose attributes are given as keywords.",
    .flags = TYPE_BASE | TYPE_ATTRIBUTES,
    .repr = namespace_repr,
    .compare = namespace_compare,
    .methods = namespace_methods,
    .properties = namespace_properties,
};
