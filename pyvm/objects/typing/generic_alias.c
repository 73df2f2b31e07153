/* types.GenericAlias: `list[int]`. It passes most attributes on to its origin. */
#include "lib/number/hash.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/typing/substitution.h"
#include "pyvm/objects/typing/typing.h"

typedef struct GenericAlias {
    Object header;
    Value origin, arguments;
    Value parameters; /* NULL until asked for */
    bool is_starred;
} GenericAlias;

/* Yields the starred form of an alias, once. */
typedef struct AliasIterator {
    Object header;
    Value alias;
} AliasIterator;

static GenericAlias *as_alias(Value value) {
    return (GenericAlias *)value;
}

static Value alias_new(Type *type, Value origin, Value arguments, bool is_starred) {
    OWNED GenericAlias *alias = object_new(type);
    if (!alias) return FAILURE;
    alias->origin = retain(origin);
    alias->arguments = is_tuple(arguments) ? retain(arguments) : TUPLE(arguments);
    alias->is_starred = is_starred;
    return alias->arguments ? as_value(take(&alias)) : FAILURE;
}

Value generic_alias_new(Value origin, Value arguments) {
    return alias_new(&generic_alias_type, origin, arguments, false);
}

Value generic_class_getitem(Value type, const Arg *args) {
    return generic_alias_new(type, args[0].value);
}

static Value alias_create(Value type, const Arg *args) {
    return alias_new(as_type(type), args[0].value, args[1].value, false);
}

static bool append_arguments(Builder *out, Value arguments, bool may_hold_lists) {
    for (ssize_t index = 0; index < tuple_length(arguments); index++) {
        if (index > 0) builder_append_ascii(out, ", ");
        Value argument = tuple_peek(arguments, index);
        if (!may_hold_lists || !has_type(argument, &list_type)) {
            if (!annotation_append(out, argument)) return false;
            continue;
        }
        OWNED Value items = tuple_from_iterable(argument);
        builder_append_ascii(out, "[");
        if (!items || !append_arguments(out, items, false)) return false;
        builder_append_ascii(out, "]");
    }
    return true;
}

static Value alias_repr(Value self) {
    const GenericAlias *alias = as_alias(self);
    STR_BUILDER(out);
    if (alias->is_starred) builder_append_ascii(&out, "*");
    if (!annotation_append(&out, alias->origin)) return FAILURE;
    builder_append_ascii(&out, tuple_length(alias->arguments) ? "[" : "[()");
    if (!append_arguments(&out, alias->arguments, true)) return FAILURE;
    builder_append_ascii(&out, "]");
    return builder_finish(&out);
}

static Value alias_parameters(Value self) {
    return parameters_of(as_alias(self)->arguments, &as_alias(self)->parameters);
}

static Value alias_get_item(Value self, Value item) {
    const GenericAlias *alias = as_alias(self);
    OWNED Value parameters = alias_parameters(self);
    OWNED Value arguments =
        parameters ? substitute_parameters(self, alias->arguments, parameters, item) : FAILURE;
    return arguments ? alias_new(&generic_alias_type, alias->origin, arguments, alias->is_starred)
                     : FAILURE;
}

static int64_t alias_hash(Value self) {
    int64_t origin = stack_has_room(" while hashing") ? value_hash(as_alias(self)->origin) : -1;
    int64_t arguments = origin == -1 ? -1 : value_hash(as_alias(self)->arguments);
    return arguments == -1 ? -1 : hash_avoid_minus_one(origin ^ arguments);
}

static Value alias_call(Value self, const Call *call) {
    OWNED Value instance = value_call(as_alias(self)->origin, call);
    if (instance && !value_set_attribute(instance, NAME(__orig_class__), self) &&
        !error_catch(AttributeError) && !error_catch(TypeError))
        return FAILURE;
    return take(&instance);
}

static bool is_own_attribute(Value name) {
    static const char *const names[] = {
        "__class__",     "__bases__",      "__origin__",   "__args__",
        "__unpacked__",  "__parameters__", "__copy__",     "__mro_entries__",
        "__reduce_ex__", "__reduce__",     "__deepcopy__", "__typing_unpacked_tuple_args__",
    };
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (str_equal_ascii(name, names[index])) return true;
    return false;
}

static Value alias_get_attribute(Value self, Value name) {
    if (is_own_attribute(name)) return object_get_attribute(self, name);
    return stack_has_room(" while getting an attribute")
               ? value_get_attribute(as_alias(self)->origin, name)
               : FAILURE;
}

static Value alias_compare(Value self, Value other, Relation relation) {
    if (!is_instance(other, &generic_alias_type) || !relation_is_equality(relation))
        return NOT_IMPLEMENTED;
    const GenericAlias *left = as_alias(self), *right = as_alias(other);
    int equal =
        left->is_starred == right->is_starred ? value_equal(left->origin, right->origin) : 0;
    if (equal > 0) equal = value_equal(left->arguments, right->arguments);
    return equality_outcome(relation, equal);
}

static Value alias_mro_entries(Value self, const Arg *args) {
    return TUPLE(as_alias(self)->origin);
}

static Value alias_instancecheck(Value self, const Arg *args) {
    return raise_error(TypeError, "isinstance() argument 2 cannot be a parameterized generic");
}

static Value alias_subclasscheck(Value self, const Arg *args) {
    return raise_error(TypeError, "issubclass() argument 2 cannot be a parameterized generic");
}

static Value alias_reduce(Value self, const Arg *args) {
    const GenericAlias *alias = as_alias(self);
    if (!alias->is_starred)
        return value_build("v(vv)", type_of(self), alias->origin, alias->arguments);
    OWNED Value plain = generic_alias_new(alias->origin, alias->arguments);
    OWNED Value iterator = plain ? value_iter(plain) : FAILURE;
    return iterator ? value_build("V(v)", import_attribute("builtins", "next"), iterator) : FAILURE;
}

static Value alias_dir(Value self, const Arg *args) {
    OWNED Value names = value_dir(as_alias(self)->origin);
    OWNED Value own = names ? value_dir(as_value(&generic_alias_type)) : FAILURE;
    if (!own) return FAILURE;
    for (ssize_t index = list_length(names) - 1; index >= 0; index--)
        if (is_str(list_peek(names, index)) && is_own_attribute(list_peek(names, index)))
            release(list_pop(names, index));
    for (ssize_t index = 0; index < list_length(own); index++)
        if (is_own_attribute(list_peek(own, index)) && !list_append(names, list_peek(own, index)))
            return FAILURE;
    return take(&names);
}

static Value alias_unpacked_tuple_arguments(Value self) {
    const GenericAlias *alias = as_alias(self);
    return alias->is_starred && as_type(alias->origin) == &tuple_type ? retain(alias->arguments)
                                                                      : NONE;
}

static Value alias_iterator_next(Value self) {
    OWNED GenericAlias *alias = as_alias(take(&((AliasIterator *)self)->alias));
    return alias ? alias_new(&generic_alias_type, alias->origin, alias->arguments, true) : NULL;
}

static Value iterator_reduce(Value self, const Arg *args) {
    OWNED Value iter = import_attribute("builtins", "iter");
    Value alias = ((AliasIterator *)self)->alias;
    return iter ? value_build("v(v)", iter, alias ? alias : EMPTY_TUPLE) : FAILURE;
}

static const NativeDef iterator_methods[] = {
    {"__reduce__()", iterator_reduce, "Say how to pickle the iterator."},
    {0},
};

DEFINE_TYPE(alias_iterator_type) = {
    TYPE_HEADER("generic_alias_iterator"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(AliasIterator),
    .references = FIELDS(AliasIterator, alias, alias),
    .iter = iterator_self,
    .next = alias_iterator_next,
    .methods = iterator_methods,
};

static Value alias_iter(Value self) {
    AliasIterator *iterator = object_new(&alias_iterator_type);
    if (iterator) iterator->alias = retain(self);
    return as_value(iterator);
}

static const NativeDef alias_methods[] = {
    {"__new__(origin, args, /)", alias_create},
    {"__mro_entries__(bases, /)", alias_mro_entries, "Stand for the origin in a list of bases."},
    {"__instancecheck__(instance, /)", alias_instancecheck, "Raise TypeError."},
    {"__subclasscheck__(subclass, /)", alias_subclasscheck, "Raise TypeError."},
    {"__reduce__()", alias_reduce, "Say how to pickle the alias."},
    {"__dir__()", alias_dir, "List the attributes of the alias and its origin."},
    {0},
};

static const PropertyDef alias_properties[] = {
    {"__parameters__", alias_parameters, NULL, "The type variables in the arguments."},
    {"__typing_unpacked_tuple_args__", alias_unpacked_tuple_arguments},
    {0},
};

static const MemberDef alias_members[] = {
    {"__origin__", offsetof(GenericAlias, origin)},
    {"__args__", offsetof(GenericAlias, arguments)},
    {"__unpacked__", offsetof(GenericAlias, is_starred), MEMBER_BOOL},
    {0},
};

DEFINE_TYPE(generic_alias_type) = {
    TYPE_HEADER("types.GenericAlias"),
    .doc = "A class with type arguments, such as list[int].",
    .flags = TYPE_BASE | TYPE_WEAKREFS | TYPE_KEYED,
    .size = sizeof(GenericAlias),
    .references = FIELDS(GenericAlias, origin, parameters),
    .repr = alias_repr,
    .hash = alias_hash,
    .compare = alias_compare,
    .call = alias_call,
    .get_attribute = alias_get_attribute,
    .iter = alias_iter,
    .binary[OPERATOR_OR] = union_or,
    .get_item = alias_get_item,
    .methods = alias_methods,
    .properties = alias_properties,
    .members = alias_members,
};
