/* The items of an array: converting them, and making room for them. */
#include <limits.h>

#include "lib/unicode/utf8.h"
#include "pyvm/modules/data/array/array.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/numbers/limbs.h"
#include "pyvm/objects/text/reverse.h"

const Element array_elements[] = {
    {"b", "b", sizeof(char), ELEMENT_SIGNED, "signed char"},
    {"B", "B", sizeof(char), ELEMENT_UNSIGNED, "unsigned byte integer"},
    {"u", "w", sizeof(uint32_t), ELEMENT_CHARACTER},
    {"w", "w", sizeof(uint32_t), ELEMENT_CHARACTER},
    {"h", "h", sizeof(short), ELEMENT_SIGNED, "signed short integer"},
    {"H", "H", sizeof(short), ELEMENT_UNSIGNED, "unsigned short"},
    {"i", "i", sizeof(int), ELEMENT_SIGNED, "signed integer"},
    {"I", "I", sizeof(int), ELEMENT_UNSIGNED, "unsigned int"},
    {"l", "l", sizeof(long), ELEMENT_SIGNED, "signed long"},
    {"L", "L", sizeof(long), ELEMENT_UNSIGNED, "unsigned long"},
    {"q", "q", sizeof(long long), ELEMENT_SIGNED, "signed long long"},
    {"Q", "Q", sizeof(long long), ELEMENT_UNSIGNED, "unsigned long long"},
    {"f", "f", sizeof(float), ELEMENT_REAL},
    {"d", "d", sizeof(double), ELEMENT_REAL},
    {{0}},
};

const Element *element_for(uint32_t code) {
    for (const Element *element = array_elements; element->size; element++)
        if ((uint32_t)element->code[0] == code) return element;
    return NULL;
}

Value element_load(const Element *element, const uint8_t *place) {
    bool is_signed = element->kind == ELEMENT_SIGNED, is_real = element->kind == ELEMENT_REAL;
    switch (element->size) {
    case 1: return small_int(is_signed ? *(const int8_t *)place : *place);
    case 2: return small_int(is_signed ? *(const int16_t *)place : *(const uint16_t *)place);
    case 8:
        if (is_real) return float_from(*(const double *)place);
        return is_signed ? int_from(*(const int64_t *)place)
                         : int_from_unsigned(*(const uint64_t *)place);
    default:
        if (is_real) return float_from(*(const float *)place);
        if (is_signed) return small_int(*(const int32_t *)place);
    }
    uint32_t number = *(const uint32_t *)place;
    if (element->kind == ELEMENT_UNSIGNED) return small_int(number);
    if (number < UNICODE_LIMIT) return str_from_character(number);
    return raise_error(ValueError, "character U+%x is not in range [U+0000; U+10ffff]", number);
}

static bool convert_integer(const Element *element, Value value, uint64_t *bits) {
    OWNED Value number = is_small_int(value) ? value : value_to_index(value);
    if (!number) return false;
    bool is_signed = element->kind == ELEMENT_SIGNED;
    uint64_t highest = UINT64_MAX >> (LIMB_BITS - element->size * CHAR_BIT + is_signed);
    __int128 wide, lowest = is_signed ? -(__int128)highest - 1 : 0;
    if (!int_fits_wide(number, &wide) || wide < lowest || wide > highest)
        return raise_error(OverflowError, "%s is %s", element->c_name,
                           int_sign(number) < 0 ? "less than minimum" : "greater than maximum");
    *bits = (uint64_t)wide;
    return true;
}

bool element_convert(const Element *element, Value value, Item *item) {
    if (element->kind == ELEMENT_REAL) return value_to_double(value, &item->real);
    if (element->kind != ELEMENT_CHARACTER) return convert_integer(element, value, &item->bits);
    if (!is_str(value))
        return raise_error(TypeError, "array item must be a unicode character, not %T", value);
    if (str_length(value) != 1)
        return raise_error(TypeError,
                           "array item must be a unicode character, not a string of length %zd",
                           str_length(value));
    item->bits = str_character(value, 0);
    return true;
}

void element_store(const Element *element, uint8_t *place, Item item) {
    if (element->size == 8)
        *(uint64_t *)place = item.bits;
    else if (element->kind == ELEMENT_REAL)
        *(float *)place = (float)item.real;
    else if (element->size == 4)
        *(uint32_t *)place = (uint32_t)item.bits;
    else if (element->size == 2)
        *(uint16_t *)place = (uint16_t)item.bits;
    else
        *place = (uint8_t)item.bits;
}

static bool set_capacity(Array *array, ssize_t capacity) {
    uint8_t *data = memory_resize_array(array->data, (size_t)capacity, array->element->size);
    if (!data) return false;
    array->data = data;
    array->capacity = capacity;
    return true;
}

Value array_new(Type *type, const Element *element, ssize_t length) {
    OWNED Array *array = object_new(type);
    if (!array) return FAILURE;
    array->element = element;
    if (!set_capacity(array, length)) return FAILURE;
    array->length = length;
    return as_value(take(&array));
}

Value array_copy_range(const Array *array, ssize_t start, ssize_t length) {
    Array *copy = as_array(array_new(&array_type, array->element, length));
    if (copy) memcpy(copy->data, array_at(array, start), (size_t)array_byte_count(copy));
    return as_value(copy);
}

bool array_splice(Array *array, ssize_t start, ssize_t removed, ssize_t added) {
    if (added == removed) return true;
    if (array->exports)
        return raise_error(BufferError, "cannot resize an array that is exporting buffers");
    if (added > SSIZE_MAX / 2 - array->length) return raise_memory_error();
    ssize_t length = array->length - removed + added, roomy = length + length / 8 + 4;
    if (length > array->capacity && !set_capacity(array, array->length ? roomy : length))
        return false;
    ssize_t following = array->length - start - removed;
    if (following)
        memmove(array_at(array, start + added), array_at(array, start + removed),
                (size_t)following * array->element->size);
    array->length = length;
    if (roomy < array->capacity / 2 && !set_capacity(array, roomy)) error_clear();
    return true;
}

static bool array_append_items(Array *array, const void *items, ssize_t count) {
    bool is_own = items == array->data;
    if (!array_splice(array, array->length, 0, count)) return false;
    if (count)
        memcpy(array_at(array, array->length - count), is_own ? array->data : items,
               (size_t)count * array->element->size);
    return true;
}

bool array_insert(Array *array, ssize_t index, Value value) {
    Item item;
    if (!element_convert(array->element, value, &item)) return false;
    if (index < 0) index = index < -array->length ? 0 : index + array->length;
    if (index > array->length) index = array->length;
    if (index == array->length && index < array->capacity && !array->exports)
        array->length++;
    else if (!array_splice(array, index, 0, 1))
        return false;
    element_store(array->element, array_at(array, index), item);
    return true;
}

bool array_extend(Array *array, Value iterable) {
    if (is_array(iterable)) {
        const Array *other = as_array(iterable);
        if (other->element == array->element)
            return array_append_items(array, other->data, other->length);
        return raise_error(TypeError, "can only extend with array of same kind");
    }
    return array_append_each(array, iterable);
}

bool array_append_each(Array *array, Value iterable) {
    FOR_EACH (each, iterable)
        if (!array_insert(array, SSIZE_MAX, each.item)) return false;
    return !error_pending();
}

ssize_t array_find(const Array *array, Value value, ssize_t start, ssize_t end) {
    for (ssize_t i = start; i < end && i < array->length; i++) {
        OWNED Value item = element_load(array->element, array_at(array, i));
        int is_equal = !item                                       ? -1
                       : is_small_int(item) && is_small_int(value) ? item == value
                                                                   : value_equal(item, value);
        if (is_equal) return is_equal > 0 ? i : SEQUENCE_FAILED;
    }
    return SEQUENCE_ABSENT;
}

Value array_to_list(const Array *array) {
    OWNED Value list = list_new(array->length);
    for (ssize_t i = 0; list && i < array->length; i++)
        if (!list_append_steal(list, element_load(array->element, array_at(array, i))))
            return FAILURE;
    return take(&list);
}

Value array_to_str(const Array *array) {
    OWNED Value characters = array_to_list(array);
    return characters ? str_join_array(NULL, as_list(characters)->items, list_length(characters))
                      : FAILURE;
}

void array_swap_bytes(Array *array) {
    bytes_reverse_each(array->data, (size_t)array->length, array->element->size);
}

/* Reversing all the bytes reverses the items and the bytes of each. */
void array_reverse(Array *array) {
    bytes_reverse(array->data, (size_t)array_byte_count(array));
    array_swap_bytes(array);
}

bool array_append_bytes(Array *array, Value bytes) {
    RELEASED BufferView view = {0};
    if (!view_acquire(bytes, &view, VIEW_SIMPLE)) return false;
    if (view.item_size != 1) return raise_error(TypeError, "a bytes-like object is required");
    if (view.length % array->element->size)
        return raise_error(ValueError, "bytes length not a multiple of item size");
    return array_append_items(array, view.data, view.length / array->element->size);
}
