/* Arrays, and their classes. */
#include "pyvm/modules/optional/_ctypes/ctypes.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/lifecycle/weakref.h"

extern Type array_metaclass;

static Data *text_array(Value value) {
    if (is_instance(value, &c_array_type) && is_text_unit(layout_of(value)->item))
        return as_data(value);
    return raise_error(TypeError, "expected an array of characters, not %T", value);
}

static Value get_text(Value unused, const Arg *args) {
    Data *self = text_array(args[0].value);
    return self ? text_array_load(layout_of(args[0].value), self->memory, self->size) : FAILURE;
}

static Value set_text(Value unused, const Arg *args) {
    Data *self = text_array(args[0].value);
    if (self && !args[1].value) return raise_error(TypeError, "can't delete attribute");
    return none_or_failure(self && text_array_store(layout_of(args[0].value), self->memory,
                                                    self->size, args[1].value, false));
}

static Value get_raw(Value unused, const Arg *args) {
    Data *self = text_array(args[0].value);
    return self ? bytes_from(self->memory, self->size) : FAILURE;
}

static Value set_raw(Value unused, const Arg *args) {
    Data *self = text_array(args[0].value);
    const BufferView *view = args[1].view;
    if (!self) return FAILURE;
    if (!view) return raise_error(AttributeError, "cannot delete attribute");
    if (view->length > self->size) return raise_error(ValueError, "byte string too long");
    if (view->length) memmove(self->memory, view->data, (size_t)view->length);
    return NONE;
}

static const NativeDef text_accessors[] = {
    {"value(array, /)", get_text, "The text up to the first NUL."},
    {"value(array, text=?, /)", set_text},
    {"raw(array, /)", get_raw, "All the bytes."},
    {"raw(array, data: buffer = ?, /)", set_raw},
};

/* Only arrays of characters have these attributes, so they go in each such class. */
static bool add_accessors(Layout *layout, Value name, const NativeDef pair[2]) {
    if (type_lookup_peek(layout_class(layout), name)) return true;
    OWNED Value get = native_function_new(&pair[0], NULL);
    OWNED Value set = get ? native_function_new(&pair[1], NULL) : NULL;
    OWNED Value property =
        set ? value_call(as_value(&property_type), ARGUMENTS(get, set, set)) : NULL;
    return property && type_store(layout_class(layout), name, property) >= 0;
}

static bool read_length(Layout *layout) {
    OWNED Value length = NULL;
    if (!layout_read_attribute(layout, NAME(_length_), &length)) return false;
    if (!length) return raise_error(AttributeError, "class must define a '_length_' attribute");
    if (!is_int(length))
        return raise_error(TypeError, "The '_length_' attribute must be an integer");
    if (int_sign(length) < 0)
        return raise_error(ValueError, "The '_length_' attribute must not be negative");
    return int_fits_int64(length, &layout->length) ||
           raise_error(OverflowError, "The '_length_' attribute is too large");
}

static bool describe(Layout *layout, Layout *item) {
    if (__builtin_mul_overflow(item->size, layout->length, &layout->size))
        return raise_error(OverflowError, "array too large");
    if (!(layout->shape = memory_allocate_array((size_t)item->dimensions + 1, sizeof(ssize_t))))
        return false;
    layout->dimensions = item->dimensions + 1;
    layout->shape[0] = layout->length;
    for (int index = 0; index < item->dimensions; index++)
        layout->shape[index + 1] = item->shape[index];
    item->is_final = true;
    layout->item = retain_object(item);
    layout->format = retain(item->format);
    layout->alignment = item->alignment;
    layout->has_pointer = item->has_pointer;
    layout->is_irregular = item->is_irregular;
    layout->kind = KIND_ARRAY;
    return (!is_text_unit(item) || add_accessors(layout, NAME(value), text_accessors)) &&
           (!is_scalar(item, SCALAR_CHARACTER) ||
            add_accessors(layout, NAME(raw), text_accessors + 2));
}

static Value class_initialize(Value class, const Arg *args) {
    Layout *layout = layout_begin(class, args[0].rest);
    OWNED Value item = NULL;
    if (!layout || !read_length(layout) || !layout_read_attribute(layout, NAME(_type_), &item))
        return FAILURE;
    if (!item) return raise_error(AttributeError, "class must define a '_type_' attribute");
    if (!layout_find(item)) return raise_error(TypeError, "_type_ must have storage info");
    return none_or_failure(describe(layout, layout_find(item)));
}

/* Each time the count reaches a power of two, so that buffers of ever new sizes leave no trace. */
static bool forget_dead_classes(Value classes) {
    DictEntry entry;
    if (dict_length(classes) & (dict_length(classes) - 1)) return true;
    for (ssize_t position = 0; dict_next(classes, &position, &entry);)
        if (!weakref_peek(entry.value) && !dict_delete(classes, entry.key)) return false;
    return true;
}

Value array_class_of(Value item, ssize_t length) {
    if (length < 0) return raise_error(ValueError, "Array length must be >= 0, not %zd", length);
    Layout *layout = layout_find(item);
    if (!layout) return raise_error(TypeError, "_type_ must have storage info");
    if (!layout->arrays && !(layout->arrays = dict_new())) return FAILURE;
    OWNED Value key = int_from(length);
    if (!key) return FAILURE;
    Value known = dict_peek(layout->arrays, key);
    if (known && weakref_peek(known)) return retain(weakref_peek(known));
    OWNED Value arguments = value_build(
        "V(v){svsv}", str_printf("%s_Array_%zd", type_short_name(as_type(item)), length),
        &c_array_type, "_length_", key, "_type_", item);
    OWNED Value class =
        arguments ? value_call_unpacked(as_value(&array_metaclass), arguments, NULL) : NULL;
    if (!class || !forget_dead_classes(layout->arrays) ||
        !dict_set_steal(layout->arrays, key, weakref_new(class, NULL)))
        return FAILURE;
    return take(&class);
}

static const NativeDef class_methods[] = {{"__init__(...)", class_initialize}, {0}};

DEFINE_METACLASS(array_metaclass, "_ctypes.PyCArrayType", .methods = class_methods);

static ssize_t array_length(Value self) {
    return layout_of(self)->length;
}

static bool check_index(Value self, ssize_t index) {
    return (index >= 0 && index < array_length(self)) || raise_error(IndexError, "invalid index");
}

static bool read_index(Value self, Value key, ssize_t *index) {
    if (!value_has_index(key)) return raise_error(TypeError, "indices must be integers");
    if (!value_to_ssize(key, IndexError, index)) return false;
    if (*index < 0) *index += array_length(self);
    return check_index(self, *index);
}

static bool read_slice(Value self, Value key, SliceRange *range) {
    if (!slice_unpack(key, range)) return false;
    slice_fit(range, array_length(self));
    return true;
}

static Value array_get(Value self, Value key) {
    Data *data = as_data(self);
    Layout *item = layout_of(self)->item;
    SliceRange range;
    ssize_t index;
    if (is_slice(key))
        return read_slice(self, key, &range) ? data_load_slice(data, data->memory, &range)
                                             : FAILURE;
    if (!read_index(self, key, &index)) return FAILURE;
    return data_load(item, data, index, data->memory + index * item->size);
}

static bool store_item(Value self, ssize_t index, Value value) {
    Layout *item = layout_of(self)->item;
    return data_store(item, as_data(self), index, as_data(self)->memory + index * item->size,
                      value);
}

static bool store_slice(Value self, const SliceRange *range, Value source) {
    ssize_t length = value_length(source);
    if (length != range->length)
        return length >= 0 && raise_error(ValueError, "Can only assign sequence of same size");
    for (ssize_t count = 0; count < length; count++) {
        OWNED Value value = value_get_item(source, small_int(count));
        if (!value || !store_item(self, range->start + count * range->step, value)) return false;
    }
    return true;
}

static bool array_set(Value self, Value key, Value value) {
    SliceRange range;
    ssize_t index;
    if (!value) return raise_error(TypeError, "Array does not support item deletion");
    if (is_slice(key)) return read_slice(self, key, &range) && store_slice(self, &range, value);
    return read_index(self, key, &index) && store_item(self, index, value);
}

static Value array_initialize(Value self, const Arg *args) {
    for (ssize_t index = 0; index < args[0].rest->count; index++)
        if (!check_index(self, index) || !store_item(self, index, args[0].rest->items[index]))
            return FAILURE;
    return NONE;
}

static const NativeDef methods[] = {
    {"__new__(...)", data_create},
    {"__init__(*items)", array_initialize},
    CLASS_GETITEM_METHOD,
    {0},
};

DEFINE_TYPE(c_array_type) = {
    DATA_HEADER(array_metaclass, "_ctypes.Array"),
    .doc = "The base of C arrays, whose classes have a _type_ and a _length_.",
    .size = sizeof(Data),
    .length = array_length,
    .get_item = array_get,
    .set_item = array_set,
    .methods = methods,
};
