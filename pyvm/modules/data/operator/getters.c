/* attrgetter, itemgetter and methodcaller: callables that take something from their argument. */
#include "pyvm/modules/data/operator/operator.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/sequence.h"

typedef struct Getter {
    Object header;
    Value arguments; /* a tuple, as given */
    Value keywords;  /* of a methodcaller: a dict, or NULL */
    Value steps;     /* a tuple with the key, or the tuple of names, of each thing to get */
} Getter;

static Getter *as_getter(Value value) {
    return (Getter *)value;
}

/* From the first argument and the rest. */
static Value getter_new(Value type, const Arg *args) {
    const Call *rest = args[1].rest;
    OWNED Getter *getter = object_new(as_type(type));
    if (!getter || !(getter->arguments = tuple_new(1 + rest->count))) return FAILURE;
    tuple_items(getter->arguments)[0] = retain(args[0].value);
    items_copy(tuple_items(getter->arguments) + 1, rest->items, rest->count);
    return as_value(take(&getter));
}

static ALWAYS_INLINE bool check_one_argument(Value self, const Call *call) {
    if (LIKELY(call->count == 1 && !call->keywords)) return true;
    const char *name = type_short_name(type_of(self));
    if (call->keywords) return raise_error(TypeError, "%s() takes no keyword arguments", name);
    return raise_error(TypeError, "%s expected 1 argument, got %zd", name, call->count);
}

static ALWAYS_INLINE Value get_each(Value self, const Call *call, BinarySlot get) {
    if (!check_one_argument(self, call)) return FAILURE;
    Value subject = call->items[0], steps = as_getter(self)->steps;
    if (tuple_length(steps) == 1) return get(subject, tuple_peek(steps, 0));
    OWNED Value found = tuple_new(tuple_length(steps));
    for (ssize_t index = 0; found && index < tuple_length(steps); index++)
        if (!(tuple_items(found)[index] = get(subject, tuple_peek(steps, index)))) return FAILURE;
    return take(&found);
}

static Value get_item(Value subject, Value key) {
    if (is_small_int(key) && is_exact_sequence(subject) &&
        (size_t)small_int_value(key) < (size_t)sequence_length(subject))
        return retain(sequence_items(subject)[small_int_value(key)]);
    return value_get_item(subject, key);
}

static Value item_getter_call(Value self, const Call *call) {
    return get_each(self, call, get_item);
}

static Value item_getter_create(Value type, const Arg *args) {
    Value self = getter_new(type, args);
    if (self) as_getter(self)->steps = retain(as_getter(self)->arguments);
    return self;
}

static Value follow_names(Value subject, Value names) {
    Value found = value_get_attribute(subject, tuple_peek(names, 0));
    for (ssize_t index = 1; found && index < tuple_length(names); index++)
        replace_steal(&found, value_get_attribute(found, tuple_peek(names, index)));
    return found;
}

static Value attribute_getter_call(Value self, const Call *call) {
    return get_each(self, call, follow_names);
}

/* The interned parts of a dotted name, as a tuple. */
static Value split_names(Value dotted) {
    if (!is_str(dotted)) return raise_error(TypeError, "attribute name must be a string");
    OWNED Value names = list_new(1);
    for (ssize_t start = 0, length = str_length(dotted); names && start <= length;) {
        ssize_t dot = str_find(dotted, LITERAL("."), start, length), end = dot < 0 ? length : dot;
        Value name = str_substring(dotted, start, end);
        if (!name || !list_append_steal(names, str_intern_steal(name))) return FAILURE;
        start = end + 1;
    }
    return names ? tuple_from_iterable(names) : FAILURE;
}

static Value attribute_getter_create(Value type, const Arg *args) {
    OWNED Value self = getter_new(type, args);
    if (!self) return FAILURE;
    Value names = as_getter(self)->arguments;
    Value steps = as_getter(self)->steps = tuple_new(tuple_length(names));
    if (!steps) return FAILURE;
    for (ssize_t index = 0; index < tuple_length(names); index++)
        if (!(tuple_items(steps)[index] = split_names(tuple_peek(names, index)))) return FAILURE;
    return take(&self);
}

static Value method_caller_call(Value self, const Call *call) {
    if (!check_one_argument(self, call)) return FAILURE;
    const Getter *caller = as_getter(self);
    Value name = tuple_peek(caller->arguments, 0);
    const Call rest = {tuple_items(caller->arguments) + 1, tuple_length(caller->arguments) - 1};
    if (!caller->keywords) return value_call_method(call->items[0], name, &rest);
    OWNED Value method = value_get_attribute(call->items[0], name);
    return method ? value_call_with_keywords(method, &rest, caller->keywords) : FAILURE;
}

static Value method_caller_create(Value type, const Arg *args) {
    if (!is_str(args[0].value)) return raise_error(TypeError, "method name must be a string");
    Value self = getter_new(type, args);
    if (self) as_getter(self)->keywords = retain_optional(args[2].value);
    return self;
}

static Value getter_show(Value self) {
    STR_BUILDER(out);
    builder_printf(&out, "%T(", self);
    if (!arguments_append_repr(&out, as_getter(self)->arguments, as_getter(self)->keywords))
        return FAILURE;
    builder_append_ascii(&out, ")");
    return builder_finish(&out);
}

static Value getter_repr(Value self) {
    return container_repr(self, "%T(...)", getter_show);
}

/* Pickle passes no keywords to a constructor, so a partial holds them. */
static Value getter_reduce(Value self, const Arg *args) {
    const Getter *getter = as_getter(self);
    Value type = as_value(type_of(self));
    if (!getter->keywords) return TUPLE(type, getter->arguments);
    OWNED Value partial = import_attribute("functools", "partial");
    if (!partial) return FAILURE;
    return value_build("Vv", value_call_with_keywords(partial, ARGUMENTS(type), getter->keywords),
                       getter->arguments);
}

static Value getter_signature(Value self) {
    return LITERAL("(obj, /)");
}

static const PropertyDef getter_properties[] = {
    {"__text_signature__", getter_signature},
    {0},
};

#define DEFINE_GETTER(kind, name, parameters, summary)                                             \
    static const NativeDef kind##_methods[] = {                                                    \
        {"__new__" parameters, kind##_create}, {"__reduce__()", getter_reduce}, {0}};              \
    DEFINE_TYPE(kind##_type) = {                                                                   \
        TYPE_HEADER(name),                                                                         \
        .doc = (summary),                                                                          \
        .flags = TYPE_COLLECTED,                                                                   \
        .size = sizeof(Getter),                                                                    \
        .references = FIELDS(Getter, arguments, steps),                                            \
        .repr = getter_repr,                                                                       \
        .call = kind##_call,                                                                       \
        .methods = kind##_methods,                                                                 \
        .properties = getter_properties,                                                           \
    }

DEFINE_GETTER(item_getter, "operator.itemgetter", "(item, /, *items)",
              "A callable that subscripts its argument, giving a tuple for several keys.");
DEFINE_GETTER(attribute_getter, "operator.attrgetter", "(attr, /, *attrs)",
              "A callable that reads its argument's attributes, giving a tuple for several.");
DEFINE_GETTER(method_caller, "operator.methodcaller", "(name, /, *args, **kwargs)",
              "A callable that calls a named method of its argument.");
