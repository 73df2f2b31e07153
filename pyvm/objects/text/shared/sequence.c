/* Text as a sequence: length, items, slices and repetition. */
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/shared/methods.h"

bool operand_read_buffer(Operand *operand, Value value) {
    if (has_type(value, &bytes_type)) {
        operand->span = byte_span(as_bytes(value)->data, as_bytes(value)->length);
        return true;
    }
    if (!view_acquire(value, &operand->view, VIEW_SIMPLE)) return false;
    operand->span = byte_span(operand->view.data, operand->view.length);
    return true;
}

bool value_to_byte(Value value, uint8_t *byte) {
    ssize_t number;
    if (is_small_int(value))
        number = small_int_value(value);
    else if (!value_to_ssize(value, NULL, &number))
        return false;
    *byte = (uint8_t)number;
    return *byte == number || raise_error(ValueError, "byte must be in range(0, 256)");
}

ssize_t text_length(Value self) {
    return span_of(self).length;
}

static Value item_at(Value self, ssize_t index) {
    static const char *const owners[] = {"string ", "", "bytearray "};
    Span span = span_of(self);
    if (index < 0) index += span.length;
    if (index < 0 || index >= span.length)
        return raise_error(IndexError, "%sindex out of range", owners[span.family]);
    uint32_t unit = span_at(span, index);
    return span.family == FAMILY_STR ? str_from_character(unit) : small_int(unit);
}

static ALWAYS_INLINE void gather(int width, uint8_t *restrict target, Span span, SliceRange range) {
    for (ssize_t index = 0; index < range.length; index++)
        unit_write(target, width, index,
                   unit_read(span.data, width, range.start + index * range.step));
}

static ALWAYS_INLINE Value stepped_slice(Span span, SliceRange range) {
    uint8_t *data;
    uint32_t ceiling = span_storage_ceiling(span);
    OWNED Value result = family_new(span.family, range.length, ceiling, &data);
    if (!result) return FAILURE;
    BY_WIDTH(span.width, gather, data, span, range);
    if (span.family != FAMILY_STR || span_ceiling(str_span(result)) == ceiling)
        return take(&result);
    return span_value(str_span(result));
}

static Value slice_of(Value self, Value slice) {
    SliceRange range;
    if (!slice_unpack(slice, &range)) return FAILURE;
    Span span = span_of(self);
    slice_fit(&range, span.length);
    if (range.length == 0) return text_part(self, span, 0, 0);
    if (range.step == 1 || range.length == 1)
        return text_part(self, span, range.start, range.start + range.length);
    return stepped_slice(span, range);
}

Value text_get_item(Value self, Value key) {
    if (is_small_int(key)) return item_at(self, small_int_value(key));
    if (is_slice(key)) return slice_of(self, key);
    if (value_has_index(key)) {
        ssize_t index;
        return value_to_ssize(key, IndexError, &index) ? item_at(self, index) : FAILURE;
    }
    if (is_str(self))
        return raise_error(TypeError, "string indices must be integers, not '%T'", key);
    return raise_error(TypeError, "%s indices must be integers or slices, not %T",
                       is_bytes(self) ? "byte" : "bytearray", key);
}

void repeat_in_place(uint8_t *data, size_t filled, size_t size) {
    if (filled == 1) {
        memset(data, data[0], size);
        return;
    }
    while (filled < size) {
        size_t step = filled < size - filled ? filled : size - filled;
        copy_bytes(data + filled, data, step);
        filled += step;
    }
}

Value text_repeat(Value self, ssize_t times) {
    Span span = span_of(self);
    if (times == 1) return text_unchanged(self);
    if (times <= 0 || span.length == 0) return text_part(self, span, 0, 0);
    ssize_t length;
    if (__builtin_mul_overflow((ssize_t)span.length, times, &length)) {
        if (span.family == FAMILY_BYTEARRAY) return raise_memory_error();
        return raise_error(OverflowError, span.family == FAMILY_STR
                                              ? "repeated string is too long"
                                              : "repeated bytes are too long");
    }
    uint8_t *data;
    Value result = family_new(span.family, length, span_storage_ceiling(span), &data);
    if (!result) return FAILURE;
    span_copy(data, span.width, span);
    repeat_in_place(data, (size_t)span.length * span.width, (size_t)length * span.width);
    return result;
}
