/* The array type's slots, and the array module. */
#include <limits.h>

#include "pyvm/modules/data/array/array.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/containers/sequence.h"

static bool check_initializer(const Element *element, uint32_t code, Value source) {
    if (element && element->kind == ELEMENT_CHARACTER) return true;
    bool is_text = is_array(source) && as_array(source)->element->kind == ELEMENT_CHARACTER;
    if (is_text || is_str(source))
        return raise_error(TypeError, "cannot use a %s to initialize an array with typecode '%c'",
                           is_text ? "unicode array" : "str", code);
    return element ||
           raise_error(ValueError,
                       "bad typecode (must be b, B, u, w, h, H, i, I, l, L, q, Q, f or d)");
}

static bool fill(Array *array, Value source) {
    if (is_bytes(source) || is_bytearray(source)) return array_append_bytes(array, source);
    if (is_array(source) && as_array(source)->element == array->element)
        return array_extend(array, source);
    return array_append_each(array, source);
}

Value array_create(Value type, const Arg *args) {
    Value typecode = args[0].value, source = args[1].value ? args[1].value : EMPTY_TUPLE;
    if (!is_str(typecode) || str_length(typecode) != 1)
        return raise_error(TypeError, "array() argument 1 must be a unicode character, not %T",
                           typecode);
    uint32_t code = str_character(typecode, 0);
    if (code == 'u' && !warn(DeprecationWarning, 1,
                             "The 'u' type code is deprecated and will be removed in Python 3.16"))
        return FAILURE;
    const Element *element = element_for(code);
    if (!audit("array.__new__", "vv", typecode, args[1].value) ||
        !check_initializer(element, code, source))
        return FAILURE;
    OWNED Value array =
        array_new(as_type(type), element, is_exact_sequence(source) ? sequence_length(source) : 0);
    if (!array) return FAILURE;
    as_array(array)->length = 0;
    return fill(as_array(array), source) ? take(&array) : FAILURE;
}

static void array_dispose(Value self) {
    memory_free(as_array(self)->data);
}

static Value array_repr(Value self) {
    const Array *array = as_array(self);
    const char *name = type_short_name(type_of(self));
    if (array->length == 0) return str_printf("%s('%s')", name, array->element->code);
    OWNED Value items =
        array->element->kind == ELEMENT_CHARACTER ? array_to_str(array) : array_to_list(array);
    return items ? str_printf("%s('%s', %R)", name, array->element->code, items) : FAILURE;
}

static Value array_compare(Value self, Value other, Relation relation) {
    if (!is_array(other)) return NOT_IMPLEMENTED;
    const Array *left = as_array(self), *right = as_array(other);
    if (relation_is_equality(relation) && left->length != right->length)
        return bool_from(relation == RELATION_NOT_EQUAL);
    if (relation_is_equality(relation) && left->element == right->element &&
        left->element->kind != ELEMENT_REAL)
        return bool_from(relation_holds(
            relation, memcmp(left->data, right->data, (size_t)array_byte_count(left))));
    for (ssize_t i = 0; i < left->length && i < right->length; i++) {
        OWNED Value a = element_load(left->element, array_at(left, i));
        OWNED Value b = a ? element_load(right->element, array_at(right, i)) : NULL;
        int is_equal = b ? value_equal(a, b) : -1;
        if (is_equal <= 0) return is_equal < 0 ? FAILURE : value_compare(a, b, relation);
    }
    return bool_from(relation_holds(relation, left->length - right->length));
}

static ssize_t array_length(Value self) {
    return as_array(self)->length;
}

static int array_contains(Value self, Value value) {
    ssize_t index = array_find(as_array(self), value, 0, SSIZE_MAX);
    return index == SEQUENCE_FAILED ? -1 : index >= 0;
}

/* Counts a negative index from the end. */
static ALWAYS_INLINE bool read_index(const Array *array, Value key, ssize_t *index) {
    if (is_small_int(key))
        *index = small_int_value(key);
    else if (!value_has_index(key))
        return raise_error(TypeError, "array indices must be integers");
    else if (!value_to_ssize(key, IndexError, index))
        return false;
    if (*index < 0) *index += array->length;
    return true;
}

static Value get_slice(const Array *array, Value slice) {
    SliceRange range;
    if (!slice_unpack(slice, &range)) return FAILURE;
    slice_fit(&range, array->length);
    if (range.step == 1) return array_copy_range(array, range.start, range.length);
    Array *result = as_array(array_new(&array_type, array->element, range.length));
    for (ssize_t i = 0; result && i < range.length; i++)
        memcpy(array_at(result, i), array_at(array, range.start + i * range.step),
               array->element->size);
    return as_value(result);
}

static Value array_get_item(Value self, Value key) {
    const Array *array = as_array(self);
    ssize_t index;
    if (is_slice(key)) return get_slice(array, key);
    if (!read_index(array, key, &index)) return FAILURE;
    if ((size_t)index >= (size_t)array->length)
        return raise_error(IndexError, "array index out of range");
    return element_load(array->element, array_at(array, index));
}

static bool delete_stepped(Array *array, SliceRange range) {
    if (range.length == 0) return true;
    if (array->exports) return array_splice(array, 0, range.length, 0);
    ssize_t step = range.step < 0 ? -range.step : range.step;
    ssize_t first = range.step < 0 ? range.start + (range.length - 1) * range.step : range.start;
    for (ssize_t i = 0; i < range.length - 1; i++)
        memmove(array_at(array, first + i * step - i), array_at(array, first + i * step + 1),
                (size_t)(step - 1) * array->element->size);
    return array_splice(array, first + (range.length - 1) * (step - 1), range.length, 0);
}

static bool assign_range(Array *array, SliceRange range, const Array *source) {
    ssize_t count = source ? source->length : 0;
    if (range.step == 1) {
        if (!array_splice(array, range.start, range.length, count)) return false;
        if (count)
            memcpy(array_at(array, range.start), source->data, (size_t)array_byte_count(source));
        return true;
    }
    if (count == 0) return delete_stepped(array, range);
    if (count != range.length)
        return raise_error(ValueError,
                           "attempt to assign array of size %zd to extended slice of size %zd",
                           count, range.length);
    for (ssize_t i = 0; i < count; i++)
        memcpy(array_at(array, range.start + i * range.step), array_at(source, i),
               array->element->size);
    return true;
}

static bool set_slice(Array *array, Value slice, Value value) {
    SliceRange range;
    if (!slice_unpack(slice, &range)) return false;
    slice_fit(&range, array->length);
    if (value && !is_array(value))
        return raise_error(TypeError, "can only assign array (not \"%T\") to array slice", value);
    if (value && as_array(value)->element != array->element)
        return raise_error(TypeError, "bad argument type for built-in operation");
    if (value != as_value(array)) return assign_range(array, range, as_array(value));
    OWNED Value copy = array_copy_range(array, 0, array->length);
    return copy && assign_range(array, range, as_array(copy));
}

static bool check_assignable(const Array *array, ssize_t index) {
    return (size_t)index < (size_t)array->length ||
           raise_error(IndexError, "array assignment index out of range");
}

static bool array_set_item(Value self, Value key, Value value) {
    Array *array = as_array(self);
    ssize_t index;
    Item item;
    if (is_slice(key)) return set_slice(array, key, value);
    if (!read_index(array, key, &index) || !check_assignable(array, index)) return false;
    if (!value) return array_splice(array, index, 1, 0);
    if (!element_convert(array->element, value, &item) || !check_assignable(array, index))
        return false;
    element_store(array->element, array_at(array, index), item);
    return true;
}

static Value array_concat(Value self, Value other) {
    if (!is_array(other))
        return raise_error(TypeError, "can only append array (not \"%T\") to array", other);
    const Array *left = as_array(self), *right = as_array(other);
    if (left->element != right->element)
        return raise_error(TypeError, "bad argument type for built-in operation");
    Array *both = as_array(array_new(&array_type, left->element, left->length + right->length));
    if (!both) return FAILURE;
    memcpy(both->data, left->data, (size_t)array_byte_count(left));
    memcpy(array_at(both, left->length), right->data, (size_t)array_byte_count(right));
    return as_value(both);
}

static Value array_concat_in_place(Value self, Value other) {
    if (!is_array(other))
        return raise_error(TypeError, "can only extend array with array (not \"%T\")", other);
    return array_extend(as_array(self), other) ? retain(self) : FAILURE;
}

/* Fills an array with copies of its first items, doubling what is done each time. */
static void replicate(Array *array, ssize_t count) {
    for (ssize_t step; count < array->length; count += step) {
        step = count < array->length - count ? count : array->length - count;
        memcpy(array_at(array, count), array->data, (size_t)step * array->element->size);
    }
}

static Value array_repeat(Value self, ssize_t times) {
    const Array *array = as_array(self);
    ssize_t length = sequence_repeated_length(array->length, times);
    Array *result = length < 0 ? NULL : as_array(array_new(&array_type, array->element, length));
    if (!result || length == 0) return as_value(result);
    memcpy(result->data, array->data, (size_t)array_byte_count(array));
    replicate(result, array->length);
    return as_value(result);
}

static Value array_repeat_in_place(Value self, ssize_t times) {
    Array *array = as_array(self);
    ssize_t former = array->length, length = sequence_repeated_length(former, times);
    if (length < 0 || !array_splice(array, 0, former, length)) return FAILURE;
    replicate(array, former);
    return retain(self);
}

static bool array_get_buffer(Value self, BufferView *view, int flags) {
    Array *array = as_array(self);
    if (!view_fill(view, self, array->data, array_byte_count(array), false, flags)) return false;
    view->item_size = array->element->size;
    if (flags & VIEW_FORMAT) view->format = array->element->format;
    array->exports++;
    return true;
}

static void array_release_buffer(Value self, BufferView *view) {
    as_array(self)->exports--;
}

static Value array_iterator_next(Value self) {
    SequenceIterator *iterator = (SequenceIterator *)self;
    const Array *array = as_array(iterator->sequence);
    if (!array || iterator->index >= array->length) return sequence_iterator_finish(self);
    return element_load(array->element, array_at(array, iterator->index++));
}

DEFINE_TYPE(array_iterator_type) = {
    TYPE_HEADER("array.arrayiterator"),
    .flags = TYPE_COLLECTED,
    ITERATOR_LAYOUT(SequenceIterator, sequence, sequence),
    .next = array_iterator_next,
    .methods = sequence_iterator_methods,
};

static Value array_iter(Value self) {
    return sequence_iterator_new(&array_iterator_type, self);
}

static Value array_get_typecode(Value self) {
    return str_from(as_array(self)->element->code);
}

static Value array_get_item_size(Value self) {
    return small_int(as_array(self)->element->size);
}

static const PropertyDef array_properties[] = {
    {"typecode", array_get_typecode, NULL, "The letter that names the type of the items."},
    {"itemsize", array_get_item_size, NULL, "The number of bytes in an item."},
    {0},
};

DEFINE_TYPE(array_type) = {
    TYPE_HEADER("array.array"),
    .doc = "A compact mutable sequence of numbers or characters of one C type.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS | TYPE_UNHASHABLE | TYPE_MATCH_SEQUENCE,
    .size = sizeof(Array),
    .dispose = array_dispose,
    .repr = array_repr,
    .compare = array_compare,
    .iter = array_iter,
    .length = array_length,
    .get_item = array_get_item,
    .set_item = array_set_item,
    .contains = array_contains,
    .concat = array_concat,
    .concat_in_place = array_concat_in_place,
    .repeat = array_repeat,
    .repeat_in_place = array_repeat_in_place,
    .get_buffer = array_get_buffer,
    .release_buffer = array_release_buffer,
    .methods = array_methods,
    .properties = array_properties,
};

static const NativeDef functions[] = {
    {"_array_reconstructor(arraytype, typecode, mformat_code: int32, items, /)", array_reconstruct,
     "Rebuild a pickled array, whatever machine it comes from."},
    {0},
};

static bool initialize(Value module) {
    OWNED Value abstract = import_attribute("collections.abc", "MutableSequence");
    OWNED Value registered =
        abstract ? value_call_method(abstract, NAME(register), ARGUMENTS(as_value(&array_type)))
                 : NULL;
    /* Without the standard library there is nothing to register with. */
    return (registered || error_catch(ImportError)) &&
           module_add_steal(module, "ArrayType", as_value(&array_type)) &&
           module_add_steal(module, "typecodes", str_from("bBuwhHiIlLqQfd"));
}

DEFINE_MODULE(array) = {
    .name = "array",
    .doc = "Compact sequences of numbers.",
    .functions = functions,
    .types = (Type *const[]){&array_type, NULL},
    .initialize = initialize,
};
