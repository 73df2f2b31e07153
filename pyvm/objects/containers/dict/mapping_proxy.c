/* mappingproxy. */
#include "pyvm/objects/containers/dict/mapping_proxy.h"
#include "pyvm/objects/api.h"

static Value mapping_of(Value self) {
    return ((MappingProxy *)self)->mapping;
}

Value mapping_proxy_new(Value mapping) {
    if (!value_is_mapping(mapping) || is_list(mapping) || is_tuple(mapping))
        return raise_error(TypeError, "mappingproxy() argument must be a mapping, not %T", mapping);
    MappingProxy *proxy = object_new(&mapping_proxy_type);
    if (proxy) proxy->mapping = retain(mapping);
    return as_value(proxy);
}

/* Proxies of proxies can be nested to any depth. */
static bool can_descend(void) {
    return stack_has_room(" in a mappingproxy");
}

static Value proxy_repr(Value self) {
    return str_printf("mappingproxy(%R)", mapping_of(self));
}

static Value proxy_str(Value self) {
    return can_descend() ? value_str(mapping_of(self)) : FAILURE;
}

static int64_t proxy_hash(Value self) {
    return can_descend() ? value_hash(mapping_of(self)) : -1;
}

/* What stands for a value in an operator, whose other operand gets to see it. */
static Value operand_for(Value value) {
    if (has_type(value, &mapping_proxy_type)) value = mapping_of(value);
    return is_builtin_type_dict(value) ? dict_copy(value) : retain(value);
}

static Value proxy_compare(Value self, Value other, Relation relation) {
    OWNED Value mapping = can_descend() ? operand_for(self) : FAILURE;
    return mapping ? value_compare(mapping, other, relation) : FAILURE;
}

static Value proxy_iter(Value self) {
    return can_descend() ? value_iter(mapping_of(self)) : FAILURE;
}

static ssize_t proxy_length(Value self) {
    return can_descend() ? value_length(mapping_of(self)) : -1;
}

static Value proxy_get_item(Value self, Value key) {
    return can_descend() ? value_get_item(mapping_of(self), key) : FAILURE;
}

static int proxy_contains(Value self, Value key) {
    return can_descend() ? value_contains(mapping_of(self), key) : -1;
}

static Value proxy_or(Value left, Value right) {
    OWNED Value first = can_descend() ? operand_for(left) : FAILURE;
    OWNED Value second = first ? operand_for(right) : FAILURE;
    return second ? value_binary(OPERATOR_OR, first, second) : FAILURE;
}

static Value proxy_or_in_place(Value self, Value other) {
    return raise_error(TypeError, "'|=' is not supported by %T; use '|' instead", self);
}

static Value forward(Value self, Value name, const Call *call) {
    return can_descend() ? value_call_method(mapping_of(self), name, call) : FAILURE;
}

static Value proxy_get(Value self, const Arg *args) {
    return forward(self, NAME(get), ARGUMENTS(args[0].value, args[1].value));
}

#define DEFINE_FORWARD(method)                                                                     \
    static Value proxy_##method(Value self, const Arg *args) {                                     \
        return forward(self, NAME(method), NO_ARGUMENTS);                                          \
    }

DEFINE_FORWARD(keys)
DEFINE_FORWARD(values)
DEFINE_FORWARD(items)
DEFINE_FORWARD(copy)

static Value proxy_reversed(Value self, const Arg *args) {
    return forward(self, NAME(__reversed__), NO_ARGUMENTS);
}

static Value proxy_create(Value type, const Arg *args) {
    return mapping_proxy_new(args[0].value);
}

static const NativeDef proxy_methods[] = {
    {"__new__(mapping)", proxy_create},
    {"get(key, default=None, /)", proxy_get, "Return a key's value, or the default."},
    {"keys()", proxy_keys, "Return a view of the mapping's keys."},
    {"values()", proxy_values, "Return a view of the mapping's values."},
    {"items()", proxy_items, "Return a view of the mapping's pairs."},
    {"copy()", proxy_copy, "Return a copy of the mapping."},
    {"__reversed__()", proxy_reversed, "Iterate over the keys from last to first."},
    CLASS_GETITEM_METHOD,
    {0},
};

DEFINE_TYPE(mapping_proxy_type) = {
    TYPE_HEADER("mappingproxy"),
    .doc = "A read-only view of a mapping.",
    .flags = TYPE_COLLECTED | TYPE_KEYED | TYPE_MATCH_MAPPING,
    .size = sizeof(MappingProxy),
    .references = FIELDS(MappingProxy, mapping, mapping),
    .repr = proxy_repr,
    .str = proxy_str,
    .hash = proxy_hash,
    .compare = proxy_compare,
    .iter = proxy_iter,
    .binary = {[OPERATOR_OR] = proxy_or},
    .in_place = {[OPERATOR_OR] = proxy_or_in_place},
    .length = proxy_length,
    .get_item = proxy_get_item,
    .contains = proxy_contains,
    .methods = proxy_methods,
};
