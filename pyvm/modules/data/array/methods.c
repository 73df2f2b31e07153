/* The methods of array. */
#include <limits.h>

#include "pyvm/modules/data/array/array.h"

enum { FILE_BLOCK_SIZE = 64 * 1024 };

static Value method_append(Value self, const Arg *args) {
    return none_or_failure(array_insert(as_array(self), SSIZE_MAX, args[0].value));
}

static Value method_insert(Value self, const Arg *args) {
    return none_or_failure(array_insert(as_array(self), args[0].integer, args[1].value));
}

static Value method_extend(Value self, const Arg *args) {
    return none_or_failure(array_extend(as_array(self), args[0].value));
}

static Value method_clear(Value self, const Arg *args) {
    return none_or_failure(array_splice(as_array(self), 0, as_array(self)->length, 0));
}

static Value method_pop(Value self, const Arg *args) {
    Array *array = as_array(self);
    ssize_t index = args[0].integer < 0 ? args[0].integer + array->length : args[0].integer;
    if (array->length == 0) return raise_error(IndexError, "pop from empty array");
    if ((size_t)index >= (size_t)array->length)
        return raise_error(IndexError, "pop index out of range");
    OWNED Value item = element_load(array->element, array_at(array, index));
    return item && array_splice(array, index, 1, 0) ? take(&item) : FAILURE;
}

static Value method_remove(Value self, const Arg *args) {
    Array *array = as_array(self);
    ssize_t index = array_find(array, args[0].value, 0, SSIZE_MAX);
    if (index == SEQUENCE_ABSENT) return raise_error(ValueError, "array.remove(x): x not in array");
    return none_or_failure(index >= 0 &&
                           (index >= array->length || array_splice(array, index, 1, 0)));
}

static ssize_t from_start(ssize_t bound, ssize_t length) {
    return bound >= 0 ? bound : bound < -length ? 0 : bound + length;
}

static Value method_index(Value self, const Arg *args) {
    const Array *array = as_array(self);
    ssize_t index = array_find(array, args[0].value, from_start(args[1].integer, array->length),
                               from_start(args[2].integer, array->length));
    return index == SEQUENCE_ABSENT ? raise_error(ValueError, "array.index(x): x not in array")
                                    : int_or_failure(index);
}

static Value method_count(Value self, const Arg *args) {
    ssize_t count = 0, index = -1;
    while ((index = array_find(as_array(self), args[0].value, index + 1, SSIZE_MAX)) >= 0)
        count++;
    return index == SEQUENCE_ABSENT ? int_from(count) : FAILURE;
}

static Value method_reverse(Value self, const Arg *args) {
    array_reverse(as_array(self));
    return NONE;
}

static Value method_byteswap(Value self, const Arg *args) {
    array_swap_bytes(as_array(self));
    return NONE;
}

static Value method_buffer_info(Value self, const Arg *args) {
    const Array *array = as_array(self);
    return value_build("un", array->length ? (uint64_t)array->data : 0, array->length);
}

static Value method_frombytes(Value self, const Arg *args) {
    return none_or_failure(array_append_bytes(as_array(self), args[0].value));
}

static Value method_tobytes(Value self, const Arg *args) {
    return bytes_from(as_array(self)->data, array_byte_count(as_array(self)));
}

static Value method_fromfile(Value self, const Arg *args) {
    ssize_t wanted;
    if (args[1].integer < 0) return raise_error(ValueError, "negative count");
    if (__builtin_mul_overflow(args[1].integer, as_array(self)->element->size, &wanted))
        return raise_memory_error();
    OWNED Value size = int_from(wanted);
    OWNED Value bytes = size ? value_call_method(args[0].value, NAME(read), ARGUMENTS(size)) : NULL;
    if (bytes && !is_bytes(bytes)) return raise_error(TypeError, "read() didn't return bytes");
    if (!bytes || !array_append_bytes(as_array(self), bytes)) return FAILURE;
    return as_bytes(bytes)->length == wanted
               ? NONE
               : raise_error(EOFError, "read() didn't return enough bytes");
}

static Value method_tofile(Value self, const Arg *args) {
    const Array *array = as_array(self);
    ssize_t total = array_byte_count(array);
    for (ssize_t done = 0; done < total && done < array_byte_count(array);
         done += FILE_BLOCK_SIZE) {
        ssize_t left = array_byte_count(array) - done;
        OWNED Value block =
            bytes_from(array->data + done, left < FILE_BLOCK_SIZE ? left : FILE_BLOCK_SIZE);
        OWNED Value written =
            block ? value_call_method(args[0].value, NAME(write), ARGUMENTS(block)) : NULL;
        if (!written) return FAILURE;
    }
    return NONE;
}

/* The items are gathered apart, so that a failure adds none. */
static Value method_fromlist(Value self, const Arg *args) {
    Value list = args[0].value;
    if (!is_list(list)) return raise_error(TypeError, "arg must be list");
    OWNED Value added = array_new(&array_type, as_array(self)->element, 0);
    for (ssize_t i = 0, length = list_length(list); added && i < length; i++) {
        OWNED Value item = retain(list_peek(list, i));
        if (!array_insert(as_array(added), i, item)) return FAILURE;
        if (list_length(list) != length)
            return raise_error(RuntimeError, "list changed size during iteration");
    }
    return none_or_failure(added && array_extend(as_array(self), added));
}

static Value method_tolist(Value self, const Arg *args) {
    return array_to_list(as_array(self));
}

static bool check_characters(Value self, const char *method) {
    return as_array(self)->element->kind == ELEMENT_CHARACTER ||
           raise_error(ValueError, "%s() may only be called on unicode type arrays ('u' or 'w')",
                       method);
}

static Value method_fromunicode(Value self, const Arg *args) {
    OWNED Value text = check_characters(self, "fromunicode") ? str_exact(args[0].value) : NULL;
    return none_or_failure(text && array_append_each(as_array(self), text));
}

static Value method_tounicode(Value self, const Arg *args) {
    return check_characters(self, "tounicode") ? array_to_str(as_array(self)) : FAILURE;
}

static Value method_copy(Value self, const Arg *args) {
    return array_copy_range(as_array(self), 0, as_array(self)->length);
}

static Value method_size_of(Value self, const Arg *args) {
    return int_from((ssize_t)sizeof(Array) +
                    as_array(self)->capacity * as_array(self)->element->size);
}

const NativeDef array_methods[] = {
    {"__new__(typecode, initializer=?, /)", array_create},
    {"append(v, /)", method_append, "Add an item at the end."},
    {"insert(i: index, v, /)", method_insert, "Add an item before an index."},
    {"extend(bb, /)", method_extend, "Add the items of an iterable at the end."},
    {"clear()", method_clear, "Remove every item."},
    {"pop(i: index = -1, /)", method_pop, "Remove the item at an index and return it."},
    {"remove(v, /)", method_remove, "Remove the first item that equals v."},
    {"index(v, start: bound = 0, stop: bound = MAX, /)", method_index,
     "Return the index of the first item that equals v."},
    {"count(v, /)", method_count, "Count the items that equal v."},
    {"reverse()", method_reverse, "Put the items in the opposite order."},
    {"byteswap()", method_byteswap, "Reverse the bytes within each item."},
    {"buffer_info()", method_buffer_info, "Return the address of the items, and their number."},
    {"frombytes(buffer, /)", method_frombytes, "Add the machine values in a bytes-like object."},
    {"tobytes()", method_tobytes, "Return the items' machine values."},
    {"fromfile(f, n: index, /)", method_fromfile, "Add n machine values read from a file."},
    {"tofile(f, /)", method_tofile, "Write the items' machine values to a file."},
    {"fromlist(list, /)", method_fromlist, "Add all the items of a list, or none if one is unfit."},
    {"tolist()", method_tolist, "Return the items in a list."},
    {"fromunicode(ustr: str, /)", method_fromunicode, "Add the characters of a str."},
    {"tounicode()", method_tounicode, "Return the characters as a str."},
    {"__copy__()", method_copy},
    {"__deepcopy__(memo, /)", method_copy},
    {"__reduce_ex__(protocol, /)", array_reduce},
    {"__sizeof__()", method_size_of},
    CLASS_GETITEM_METHOD,
    {0},
};
