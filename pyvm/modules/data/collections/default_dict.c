/* collections.defaultdict. */
#include "pyvm/modules/data/collections/collections.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_table.h"

typedef struct DefaultDict {
    Dict dict;
    Value factory; /* NULL or None if there is none */
} DefaultDict;

static Value factory_of(Value self) {
    return retain_or_none(((DefaultDict *)self)->factory);
}

static Value default_dict_missing(Value self, const Arg *args) {
    OWNED Value factory = factory_of(self);
    if (factory == NONE) return raise_key_error(args[0].value);
    OWNED Value value = value_call(factory, NO_ARGUMENTS);
    return value && value_set_item(self, args[0].value, value) ? take(&value) : FAILURE;
}

/* One of the same class and factory, filled from a mapping. */
static Value make_alike(Value self, Value contents) {
    OWNED Value factory = factory_of(self);
    return value_call(as_value(type_of(self)), ARGUMENTS(factory, contents));
}

static Value default_dict_copy(Value self, const Arg *args) {
    return make_alike(self, self);
}

static Value default_dict_or(Value left, Value right) {
    if (!is_dict(left) || !is_dict(right)) return NOT_IMPLEMENTED;
    OWNED Value result = make_alike(is_instance(left, &default_dict_type) ? left : right, left);
    if (result && !is_dict(result))
        return raise_error(TypeError, "defaultdict() returned a %T object, not a dict", result);
    return result && dict_merge(result, right, MERGE_OVERRIDE) ? take(&result) : FAILURE;
}

static Value default_dict_repr(Value self) {
    OWNED Value contents = dict_repr(self);
    OWNED Value factory = factory_of(self);
    OWNED Value shown = contents ? container_repr(factory, "...", value_repr) : FAILURE;
    if (!shown) return FAILURE;
    return str_printf("%s(%U, %U)", type_short_name(type_of(self)), shown, contents);
}

static Value default_dict_reduce(Value self, const Arg *args) {
    OWNED Value items = value_call_method(self, NAME(items), NO_ARGUMENTS);
    OWNED Value iterator = items ? value_iter(items) : FAILURE;
    if (!iterator) return FAILURE;
    OWNED Value factory = factory_of(self);
    return value_build("vVvvv", type_of(self), tuple_from_array(&factory, factory != NONE), NONE,
                       NONE, iterator);
}

static Value default_dict_initialize(Value self, const Arg *args) {
    Call rest = *args[0].rest;
    Value factory = NONE;
    if (rest.count > 0) {
        factory = *rest.items++;
        rest.count--;
    }
    if (factory != NONE && !value_is_callable(factory))
        return raise_error(TypeError, "first argument must be callable or None");
    replace(&((DefaultDict *)self)->factory, factory);
    return none_or_failure(dict_update_from_call(self, &rest, "dict"));
}

static const NativeDef default_dict_methods[] = {
    {"__init__(...)", default_dict_initialize},
    {"__missing__(key, /)", default_dict_missing,
     "Store the factory's result under a key and return it."},
    {"copy()", default_dict_copy, "Return a defaultdict with the same factory, keys and values."},
    {"__copy__()", default_dict_copy},
    {"__reduce__()", default_dict_reduce},
    CLASS_GETITEM_METHOD,
    {0},
};

static const MemberDef default_dict_members[] = {
    {"default_factory", offsetof(DefaultDict, factory), MEMBER_VALUE, .writable = true,
     .doc = "What makes the value of a missing key."},
    {0},
};

DEFINE_TYPE(default_dict_type) = {
    TYPE_HEADER("collections.defaultdict"),
    .doc = "A dict that calls a factory for the value of a missing key.",
    .base = &dict_type,
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(DefaultDict),
    .references = FIELDS(DefaultDict, factory, factory),
    .repr = default_dict_repr,
    .binary = {[OPERATOR_OR] = default_dict_or},
    .methods = default_dict_methods,
    .members = default_dict_members,
};
