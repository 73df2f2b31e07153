/* The classes of scalars, such as c_int. A number's class has a twin for the other byte order. */
#include "pyvm/modules/optional/_ctypes/ctypes.h"

extern Type simple_metaclass;

static bool describe(Layout *layout, const Scalar *scalar, bool is_swapped) {
    replace_steal(&layout->format, str_printf("%c%c", is_swapped ? '>' : '<', scalar->format_code));
    if (!layout->format) return false;
    layout->scalar = scalar;
    layout->is_swapped = is_swapped;
    layout->size = (ssize_t)scalar->passed_as->size;
    layout->alignment = scalar->passed_as->alignment;
    layout->has_pointer = scalar->kind >= SCALAR_ADDRESS;
    layout->kind = KIND_SIMPLE;
    return true;
}

static bool set_byte_orders(Value class, Value little, Value big) {
    return value_set_attribute(class, NAME(__ctype_le__), little) &&
           value_set_attribute(class, NAME(__ctype_be__), big);
}

static bool add_twin(Layout *layout, const Call *call) {
    Value class = as_value(layout);
    if (layout->size == 1) return set_byte_orders(class, class, class);
    OWNED Value name = str_printf("%U_be", call->items[0]);
    OWNED Value namespace = name ? dict_copy(call->items[2]) : NULL;
    if (!namespace || dict_pop(namespace, NAME(__classcell__), NULL) < 0) return false;
    OWNED Value twin = class_new(&simple_metaclass, name, call->items[1], namespace, NULL);
    return twin && describe((Layout *)twin, layout->scalar, true) &&
           set_byte_orders(class, class, twin) && set_byte_orders(twin, class, twin);
}

static Value class_initialize(Value class, const Arg *args) {
    Layout *layout = layout_begin(class, args[0].rest);
    OWNED Value code = NULL;
    if (!layout || !layout_read_attribute(layout, NAME(_type_), &code)) return FAILURE;
    if (!code) return raise_error(AttributeError, "class must define a '_type_' attribute");
    if (!is_str(code))
        return raise_error(TypeError, "class must define a '_type_' string attribute");
    if (str_length(code) != 1)
        return raise_error(ValueError, "class must define a '_type_' attribute which must be a "
                                       "string of length 1");
    const Scalar *scalar = scalar_named(str_character(code, 0));
    if (!scalar)
        return raise_error(AttributeError,
                           "class must define a '_type_' attribute which must be\na single "
                           "character string containing one of 'cbBhHiIlLdfuzZqQPOv?g'.");
    bool has_twin = has_type(class, &simple_metaclass) && scalar->kind <= SCALAR_BOOL &&
                    scalar->passed_as->size <= sizeof(uint64_t);
    return none_or_failure(describe(layout, scalar, false) &&
                           (!has_twin || add_twin(layout, args[0].rest)));
}

static const NativeDef class_methods[] = {
    {"__init__(...)", class_initialize},
    {"from_param(value, /)", simple_from_param, "Convert a function's argument."},
    {0},
};

DEFINE_METACLASS(simple_metaclass, "_ctypes.PyCSimpleType", .methods = class_methods);

static Value get_value(Value self) {
    return scalar_load(layout_of(self)->scalar, layout_of(self)->is_swapped, as_data(self)->memory);
}

static bool set_value(Value self, Value value) {
    if (!value) return raise_error(TypeError, "can't delete attribute");
    const Layout *layout = layout_of(self);
    return data_keep_steal(
        as_data(self), 0,
        scalar_store(layout->scalar, layout->is_swapped, as_data(self)->memory, value));
}

static Value simple_initialize(Value self, const Arg *args) {
    return none_or_failure(!args[0].value || set_value(self, args[0].value));
}

static Value simple_repr(Value self) {
    if (!layout_is_plain(layout_of(self))) return str_printf("<%T object at %p>", self, self);
    OWNED Value value = get_value(self);
    return value ? str_printf("%T(%R)", self, value) : FAILURE;
}

static int simple_truth(Value self) {
    return memcmp(as_data(self)->memory, &(Word){.bytes = {0}}, (size_t)layout_of(self)->size) != 0;
}

static const NativeDef methods[] = {
    {"__new__(...)", data_create},
    {"__init__(value=?, /)", simple_initialize},
    {0},
};

static const PropertyDef properties[] = {{"value", get_value, set_value, "The value."}, {0}};

DEFINE_TYPE(c_simple_type) = {
    DATA_HEADER(simple_metaclass, "_ctypes._SimpleCData"),
    .doc = "The base of C's scalar types.",
    .size = sizeof(Data),
    .repr = simple_repr,
    .truth = simple_truth,
    .methods = methods,
    .properties = properties,
};
