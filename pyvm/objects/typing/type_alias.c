/* TypeAliasType: what a `type` statement makes. */
#include "pyvm/objects/functions/function.h"
#include "pyvm/objects/typing/deferred.h"
#include "pyvm/objects/typing/substitution.h"
#include "pyvm/objects/typing/typing.h"

typedef struct TypeAlias {
    Object header;
    Value name, parameters, module;
    Deferred meaning;
} TypeAlias;

static TypeAlias *as_alias(Value value) {
    return (TypeAlias *)value;
}

static Value alias_new(Value name, Value parameters, Value value, Value evaluate) {
    TypeAlias *alias = object_new(&type_alias_type);
    if (!alias) return FAILURE;
    alias->name = retain(name);
    alias->parameters = retain(is_tuple(parameters) ? parameters : EMPTY_TUPLE);
    alias->module = calling_module_name();
    alias->meaning = (Deferred){retain_optional(value), retain_optional(evaluate)};
    return as_value(alias);
}

Value intrinsic_type_alias(Value parts) {
    if (!is_tuple(parts) || tuple_length(parts) != 3 || !is_str(tuple_peek(parts, 0)))
        return raise_error(SystemError, "malformed type statement");
    return alias_new(tuple_peek(parts, 0), tuple_peek(parts, 1), NULL, tuple_peek(parts, 2));
}

static Value alias_create(Value type, const Arg *args) {
    if (!is_tuple(args[2].value)) return raise_error(TypeError, "type_params must be a tuple");
    return alias_new(args[0].value, args[2].value, args[1].value, NULL);
}

static Value alias_repr(Value self) {
    return retain(as_alias(self)->name);
}

static Value alias_value(Value self) {
    return deferred_get(&as_alias(self)->meaning, NONE);
}

static Value alias_parameters(Value self) {
    return parameters_unpacked(as_alias(self)->parameters);
}

static Value alias_get_item(Value self, Value item) {
    if (tuple_length(as_alias(self)->parameters) == 0)
        return raise_error(TypeError, "Only generic type aliases are subscriptable");
    return generic_alias_new(self, item);
}

static const NativeDef alias_methods[] = {
    {"__new__(name: str, value, *, type_params=())", alias_create},
    {"__reduce__()", reduce_by_name, "Return the name under which pickle finds it."},
    {0},
};

static const PropertyDef alias_properties[] = {
    {"__value__", alias_value},
    {"__parameters__", alias_parameters},
    {0},
};

static const MemberDef alias_members[] = {
    {"__name__", offsetof(TypeAlias, name)},
    {"__type_params__", offsetof(TypeAlias, parameters)},
    {"__module__", offsetof(TypeAlias, module)},
    {0},
};

DEFINE_TYPE(type_alias_type) = {
    TYPE_HEADER("typing.TypeAliasType"),
    .doc = "A name for a type, as `type Pair = tuple[int, int]` makes one.",
    .flags = TYPE_COLLECTED | TYPE_KEYED,
    .size = sizeof(TypeAlias),
    .references = FIELDS(TypeAlias, name, meaning.evaluate),
    .repr = alias_repr,
    .binary[OPERATOR_OR] = union_or,
    .get_item = alias_get_item,
    .methods = alias_methods,
    .properties = alias_properties,
    .members = alias_members,
};
