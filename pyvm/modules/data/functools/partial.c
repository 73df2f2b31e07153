/* functools.partial. __setstate__ can replace its parts during a call, so a call holds them. */
#include "pyvm/modules/data/functools/functools.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"

typedef struct Partial {
    Object header;
    Value function;
    Value arguments, keywords; /* exactly a tuple and a dict */
} Partial;

static Partial *as_partial(Value value) {
    return (Partial *)value;
}

static Value call_with_stored_keywords(Value function, const Call *call, Value stored) {
    const Call positional = {call->items, call->count};
    if (!call->keywords) return value_call_with_keywords(function, &positional, stored);
    OWNED Value keywords = dict_copy(stored);
    if (!keywords || !call_store_keywords(call, keywords)) return FAILURE;
    return value_call_with_keywords(function, &positional, keywords);
}

static Value partial_call(Value self, const Call *call) {
    if (!stack_has_room(" while calling a Python object")) return FAILURE;
    OWNED Value function = retain(as_partial(self)->function);
    OWNED Value arguments = retain(as_partial(self)->arguments);
    OWNED Value keywords = retain(as_partial(self)->keywords);
    ssize_t stored = tuple_length(arguments), given = call->count + call_keyword_count(call);
    Value few[12], *items = few;
    FREED Value *many = NULL;
    if (stored + given > (ssize_t)COUNT_OF(few)) {
        items = many = memory_allocate_array((size_t)(stored + given), sizeof(Value));
        if (!many) return FAILURE;
    }
    for (ssize_t index = 0; index < stored + given; index++)
        items[index] = index < stored ? tuple_peek(arguments, index) : call->items[index - stored];
    const Call joined = {items, stored + call->count, call->keywords};
    if (dict_length(keywords) == 0) return value_call(function, &joined);
    return call_with_stored_keywords(function, &joined, keywords);
}

/* The instance's attributes as a dict, or None if it has none. */
static Value own_attributes(Value self) {
    OWNED Value dict = attributes_dict(self);
    return dict && dict_length(dict) == 0 ? NONE : take(&dict);
}

/* A partial of a plain partial calls the inner function directly. */
static bool absorb_inner(Partial *partial) {
    OWNED Value inner = retain(partial->function);
    if (type_of(inner)->call != partial_call) return true;
    OWNED Value attributes = own_attributes(inner);
    if (attributes != NONE) return attributes != NULL;
    OWNED Value arguments =
        value_binary(OPERATOR_ADD, as_partial(inner)->arguments, partial->arguments);
    OWNED Value keywords = arguments ? dict_copy(as_partial(inner)->keywords) : FAILURE;
    if (!keywords || !dict_merge(keywords, partial->keywords, MERGE_OVERRIDE)) return false;
    replace(&partial->function, as_partial(inner)->function);
    replace(&partial->arguments, arguments);
    replace(&partial->keywords, keywords);
    return true;
}

static Value partial_create(Value type, const Arg *args) {
    if (!value_is_callable(args[0].value))
        return raise_error(TypeError, "the first argument must be callable");
    OWNED Value arguments = call_positional_tuple(args[1].rest);
    OWNED Value keywords = args[2].value ? retain(args[2].value) : dict_new();
    OWNED Partial *partial = arguments && keywords ? object_new(as_type(type)) : NULL;
    if (!partial) return FAILURE;
    partial->function = retain(args[0].value);
    partial->arguments = take(&arguments);
    partial->keywords = take(&keywords);
    return absorb_inner(partial) ? as_value(take(&partial)) : FAILURE;
}

static Value partial_get(Value self, Value instance, Value owner) {
    if (instance && instance != NONE &&
        !warn(FutureWarning, 1,
              "functools.partial will be a method descriptor in future Python versions; wrap it in "
              "staticmethod() if you want to preserve the old behavior"))
        return FAILURE;
    return retain(self);
}

static Value partial_show(Value self) {
    OWNED Value function = retain(as_partial(self)->function);
    OWNED Value arguments = retain(as_partial(self)->arguments);
    OWNED Value keywords = retain(as_partial(self)->keywords);
    OWNED Value module = type_module(type_of(self));
    OWNED Value name = module ? type_qualified_name(type_of(self)) : FAILURE;
    STR_BUILDER(out);
    if (!name || !builder_printf(&out, "%S.%S(%R", module, name, function)) return FAILURE;
    if (tuple_length(arguments) + dict_length(keywords) > 0) builder_append_ascii(&out, ", ");
    if (!arguments_append_repr(&out, arguments, keywords)) return FAILURE;
    builder_append_ascii(&out, ")");
    return builder_finish(&out);
}

static Value partial_repr(Value self) {
    return container_repr(self, "...", partial_show);
}

static Value partial_reduce(Value self, const Arg *args) {
    const Partial *partial = as_partial(self);
    return value_build("v(v)(vvvV)", type_of(self), partial->function, partial->function,
                       partial->arguments, partial->keywords, own_attributes(self));
}

static bool is_dict_or_none(Value value) {
    return value == NONE || is_dict(value);
}

static Value partial_restore(Value self, const Arg *args) {
    Value state = args[0].value;
    const Value *parts = is_tuple(state) && tuple_length(state) == 4 ? tuple_items(state) : NULL;
    if (!parts || !value_is_callable(parts[0]) || !is_tuple(parts[1]) ||
        !is_dict_or_none(parts[2]) || !is_dict_or_none(parts[3]))
        return raise_error(TypeError, "invalid partial state");
    OWNED Value arguments = tuple_slice(parts[1], 0, tuple_length(parts[1]));
    OWNED Value keywords = parts[2] == NONE ? dict_new() : retain(parts[2]);
    if (keywords && !has_type(keywords, &dict_type)) replace_steal(&keywords, dict_copy(keywords));
    OWNED Value attributes = parts[3] == NONE ? dict_new() : retain(parts[3]);
    if (!arguments || !keywords || !attributes) return FAILURE;
    replace(&as_partial(self)->function, parts[0]);
    replace(&as_partial(self)->arguments, arguments);
    replace(&as_partial(self)->keywords, keywords);
    return none_or_failure(attributes_set_dict(self, attributes));
}

static bool partial_set_dict(Value self, Value dict) {
    return dict ? attributes_set_dict(self, dict)
                : (bool)raise_error(TypeError, "cannot delete __dict__");
}

static const NativeDef partial_methods[] = {
    {"__new__(func, /, *args, **keywords)", partial_create},
    {"__reduce__()", partial_reduce},
    {"__setstate__(state, /)", partial_restore},
    CLASS_GETITEM_METHOD,
    {0},
};

static const MemberDef partial_members[] = {
    {"func", offsetof(Partial, function), .doc = "What is called."},
    {"args", offsetof(Partial, arguments), .doc = "The positional arguments that come first."},
    {"keywords", offsetof(Partial, keywords), .doc = "The keywords, unless a call gives others."},
    {0},
};

static const PropertyDef partial_properties[] = {
    {"__dict__", attributes_dict, partial_set_dict},
    {0},
};

DEFINE_TYPE(partial_type) = {
    TYPE_HEADER("functools.partial"),
    .doc = "A function with some of its arguments already given.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS | TYPE_ATTRIBUTES,
    .size = sizeof(Partial),
    .references = FIELDS(Partial, function, keywords),
    .repr = partial_repr,
    .call = partial_call,
    .descriptor_get = partial_get,
    .methods = partial_methods,
    .members = partial_members,
    .properties = partial_properties,
};
