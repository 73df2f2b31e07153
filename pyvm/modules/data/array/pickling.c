/* Pickles of arrays hold machine values, with a number that says how to read them anywhere. */
#include "pyvm/modules/data/array/array.h"

typedef struct MachineFormat {
    ElementKind kind;
    uint8_t size;
    bool is_big_endian;
} MachineFormat;

#define BOTH_ORDERS(kind, size)                                                                    \
    {kind, size, false}, {                                                                         \
        kind, size, true                                                                           \
    }

/* The order is that of the numbers in pickles. */
static const MachineFormat formats[] = {
    {ELEMENT_UNSIGNED, 1},
    {ELEMENT_SIGNED, 1},
    BOTH_ORDERS(ELEMENT_UNSIGNED, 2),
    BOTH_ORDERS(ELEMENT_SIGNED, 2),
    BOTH_ORDERS(ELEMENT_UNSIGNED, 4),
    BOTH_ORDERS(ELEMENT_SIGNED, 4),
    BOTH_ORDERS(ELEMENT_UNSIGNED, 8),
    BOTH_ORDERS(ELEMENT_SIGNED, 8),
    BOTH_ORDERS(ELEMENT_REAL, 4),
    BOTH_ORDERS(ELEMENT_REAL, 8),
    BOTH_ORDERS(ELEMENT_CHARACTER, 2),
    BOTH_ORDERS(ELEMENT_CHARACTER, 4),
};

static bool describes(const MachineFormat *format, const Element *element) {
    return format->kind == element->kind && format->size == element->size;
}

static bool is_native(const MachineFormat *format) {
    return format->size == 1 || format->is_big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

Value array_reduce(Value self, const Arg *args) {
    const Array *array = as_array(self);
    int64_t protocol;
    OWNED Value attributes = NULL;
    if (!is_int(args[0].value))
        return raise_error(TypeError, "__reduce_ex__ argument should be an integer");
    if (!value_to_int64(args[0].value, &protocol) ||
        value_find_attribute(self, NAME(__dict__), &attributes) < 0)
        return FAILURE;
    Value type = as_value(type_of(self));
    if (protocol < 3)
        return value_build("v(sV)v", type, array->element->code, array_to_list(array), attributes);
    int number = 0;
    while (!describes(&formats[number], array->element) || !is_native(&formats[number]))
        number++;
    OWNED Value rebuild = import_attribute("array", "_array_reconstructor");
    if (!rebuild) return FAILURE;
    return value_build("v(vsiy)v", rebuild, type, array->element->code, number, array->data,
                       array_byte_count(array), attributes);
}

/* The items as something that an array can be filled from. */
static Value decode_items(const MachineFormat *format, Value bytes) {
    if (as_bytes(bytes)->length % format->size)
        return raise_error(ValueError, "string length is not a multiple of itemsize");
    if (format->kind == ELEMENT_CHARACTER) {
        static const char *const encodings[2][2] = {{"utf-16-le", "utf-16-be"},
                                                    {"utf-32-le", "utf-32-be"}};
        return str_decode(as_bytes(bytes)->data, as_bytes(bytes)->length,
                          encodings[format->size == 4][format->is_big_endian], "surrogatepass");
    }
    const Element *element = array_elements;
    while (!describes(format, element))
        element++;
    OWNED Value items = array_new(&array_type, element, 0);
    if (!items || !array_append_bytes(as_array(items), bytes)) return FAILURE;
    if (!is_native(format)) array_swap_bytes(as_array(items));
    return take(&items);
}

Value array_reconstruct(Value module, const Arg *args) {
    Value type = args[0].value, typecode = args[1].value, bytes = args[3].value;
    if (!is_type(type))
        return raise_error(TypeError, "first argument must be a type object, not %T", type);
    if (!type_is_subtype(as_type(type), &array_type))
        return raise_error(TypeError, "%s is not a subtype of array.array", as_type(type)->name);
    if (!is_str(typecode) || str_length(typecode) != 1)
        return raise_error(TypeError, "second argument must be a unicode character, not %T",
                           typecode);
    const Element *element = element_for(str_character(typecode, 0));
    if (!element) return raise_error(ValueError, "second argument must be a valid type code");
    if ((size_t)args[2].integer >= COUNT_OF(formats))
        return raise_error(ValueError, "third argument must be a valid machine format code.");
    if (!is_bytes(bytes))
        return raise_error(TypeError, "fourth argument should be bytes, not %T", bytes);

    const MachineFormat *format = &formats[args[2].integer];
    OWNED Value items = describes(format, element) && is_native(format)
                            ? retain(bytes)
                            : decode_items(format, bytes);
    if (!items) return FAILURE;
    /* Integers keep the size they were pickled with, so that every one of them fits. */
    bool changes_code = format->kind <= ELEMENT_UNSIGNED && !describes(format, element);
    OWNED Value code = changes_code ? str_from(as_array(items)->element->code) : retain(typecode);
    return code ? array_create(type, (const Arg[]){{code}, {items}}) : FAILURE;
}
