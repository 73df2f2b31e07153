/* The constructor, slots and methods that bytes and bytearray share. */
#include "pyvm/objects/text/shared/binary.h"

#include <stdlib.h>

#include "lib/number/parse.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/lanes.h"

bool bytes_warnings_are_on;

static const char *family_name(Family family) {
    return family == FAMILY_BYTES ? "bytes" : "bytearray";
}

static bool append_if_all_bytes(Builder *out, const Value *items, ssize_t count) {
    if (!builder_reserve(out, count, 0)) return false;
    uint8_t *target = builder_end(out);
    for (ssize_t index = 0; index < count; index++) {
        if (!is_small_int(items[index]) || (size_t)small_int_value(items[index]) > UINT8_MAX)
            return false;
        target[index] = (uint8_t)small_int_value(items[index]);
    }
    out->length += count;
    return true;
}

bool builder_append_byte_values(Builder *out, Value iterable, const char *range_error) {
    if (is_exact_sequence(iterable) &&
        append_if_all_bytes(out, sequence_items(iterable), sequence_length(iterable)))
        return true;
    FOR_EACH (each, iterable) {
        ssize_t number;
        if (is_small_int(each.item))
            number = small_int_value(each.item);
        else if (!value_to_ssize(each.item, NULL, &number))
            return false;
        if ((size_t)number > UINT8_MAX) return raise_error(ValueError, "%s", range_error);
        builder_append_character(out, (uint32_t)number);
        if (out->failed) return raise_memory_error();
    }
    return !error_pending();
}

static Value copy_buffer(Family family, Value source) {
    RELEASED BufferView view = {0};
    if (!view_acquire(source, &view, VIEW_FULL)) return FAILURE;
    uint8_t *data;
    Value result = family_new(family, view.length, 0, &data);
    if (result) view_copy_out(&view, data, 'C');
    return result;
}

static Value convert_object(Family family, Value source) {
    if (value_has_buffer(source)) return copy_buffer(family, source);
    if (is_str(source) || !value_is_iterable(source))
        return raise_error(TypeError, "cannot convert '%T' object to %s", source,
                           family_name(family));
    FAMILY_BUILDER(out, family);
    const char *range_error =
        family == FAMILY_BYTES ? "bytes must be in range(0, 256)" : "byte must be in range(0, 256)";
    return builder_append_byte_values(&out, source, range_error) ? builder_finish(&out) : FAILURE;
}

Value bytes_from_object(Value value) {
    return has_type(value, &bytes_type) ? retain(value) : convert_object(FAMILY_BYTES, value);
}

static Value zeros(Family family, ssize_t count) {
    if (count < 0) return raise_error(ValueError, "negative count");
    uint8_t *data;
    Value result = family_new(family, count, 0, &data);
    if (result) memset(data, 0, (size_t)count);
    return result;
}

bool binary_check_no_encoding(const Arg *args) {
    if (!args[1].text && !args[2].text) return true;
    return raise_error(TypeError, "%s without a string argument",
                       args[1].text ? "encoding" : "errors");
}

Value value_find_bytes(Value value) {
    OWNED Value method = value_find_special(value, NAME(__bytes__));
    OWNED Value result = method ? value_call(method, NO_ARGUMENTS) : NULL;
    if (!result || is_bytes(result)) return take(&result);
    return raise_error(TypeError, "__bytes__ returned non-bytes (type %T)", result);
}

Value binary_from_source(Family family, const Arg *args) {
    Value source = args[0].value;
    if (is_str(source) && args[1].text) {
        OWNED Value encoded = str_encode(source, args[1].text, args[2].text);
        return !encoded || family == FAMILY_BYTES ? take(&encoded) : copy_buffer(family, encoded);
    }
    if (!is_str(source) && !binary_check_no_encoding(args)) return FAILURE;
    if (family == FAMILY_BYTES && !args[2].text) {
        Value bytes = value_find_bytes(source);
        if (bytes || error_pending()) return bytes;
    }
    if (is_str(source)) return raise_error(TypeError, "string argument without an encoding");
    if (value_has_index(source)) {
        ssize_t count;
        if (value_to_ssize(source, OverflowError, &count)) return zeros(family, count);
        if (!error_catch(TypeError)) return FAILURE;
    }
    return convert_object(family, source);
}

static Value decline_comparison(Value self, Value other, Relation relation) {
    bool suspect = is_str(other) || (is_bytes(self) && is_int(other));
    if (bytes_warnings_are_on && suspect && relation_is_equality(relation) &&
        !warn(BytesWarning, 1, "Comparison between %s and %s", family_name(span_of(self).family),
              is_str(other) ? "string" : "int"))
        return FAILURE;
    return NOT_IMPLEMENTED;
}

Value binary_compare(Value self, Value other, Relation relation) {
    if (is_bytes(self) ? !is_bytes(other) : !value_has_buffer(other))
        return decline_comparison(self, other, relation);
    OPERAND(operand);
    if (is_bytes(other)) {
        operand.span = span_of(other);
    } else if (!operand_read_buffer(&operand, other)) {
        error_clear();
        return NOT_IMPLEMENTED;
    }
    Span span = span_of(self);
    if (relation_is_equality(relation) && span.length != operand.span.length)
        return bool_from(relation == RELATION_NOT_EQUAL);
    return bool_from(relation_holds(relation, span_order(span, operand.span)));
}

Value binary_concat(Value self, Value other) {
    OPERAND(tail);
    if (!value_has_buffer(other) || !operand_read_buffer(&tail, other))
        return raise_error(TypeError, "can't concat %T to %T", other, self);
    Span head = span_of(self);
    if (tail.span.length == 0) return text_unchanged(self);
    if (head.length == 0 && is_bytes(self) && has_type(other, &bytes_type)) return retain(other);
    uint8_t *data;
    Value result = family_new(head.family, head.length + tail.span.length, 0, &data);
    if (!result) return FAILURE;
    span_copy(data, 1, head);
    span_copy(data + head.length, 1, tail.span);
    return result;
}

Value binary_str(Value self) {
    Family family = span_of(self).family;
    if (bytes_warnings_are_on &&
        !warn(BytesWarning, 1, "str() on a %s instance", family_name(family)))
        return FAILURE;
    return (family == FAMILY_BYTES ? bytes_type : bytearray_type).repr(self);
}

Value binary_decode(Value self, const Arg *args) {
    if (is_bytes(self))
        return str_decode(as_bytes(self)->data, as_bytes(self)->length, args[0].text, args[1].text);
    OPERAND(bytes);
    if (!operand_read_buffer(&bytes, self)) return FAILURE;
    return str_decode(bytes.span.data, bytes.span.length, args[0].text, args[1].text);
}

static bool read_hex_separator(Value separator, uint8_t *unit, Family family) {
    ssize_t length = value_length(separator);
    if (length < 0) return false;
    if (length != 1) return raise_error(ValueError, "sep must be length 1.");
    if (!is_str(separator) && !is_bytes(separator))
        return raise_error(TypeError, "sep must be str or bytes.");
    uint32_t character = span_at(span_of(separator), 0);
    *unit = (uint8_t)character;
    return character <= (family == FAMILY_STR ? CEILING_ASCII : CEILING_LATIN1) ||
           raise_error(ValueError, "sep must be ASCII.");
}

static ALWAYS_INLINE void write_hex_byte(uint8_t *target, uint8_t byte) {
    target[0] = (uint8_t)HEX_DIGITS[byte >> 4];
    target[1] = (uint8_t)HEX_DIGITS[byte & 0xF];
}

static ALWAYS_INLINE Lanes hex_digits_of(Lanes values) {
    typedef int8_t Signed __attribute__((vector_size(LANES_SIZE)));
    return values + '0' + ((Lanes)((Signed)values > 9) & ('a' - '0' - 10));
}

static ALWAYS_INLINE void write_hex_block(uint8_t *target, const uint8_t *bytes, ssize_t index) {
    Lanes lanes = lanes_load(bytes + index);
    lanes_store_interleaved(target + 2 * index, hex_digits_of(lanes >> 4),
                            hex_digits_of(lanes & 0xF));
}

/* The last block overlaps the one before it. */
static ALWAYS_INLINE void write_hex(uint8_t *target, const uint8_t *bytes, ssize_t length) {
    if (length < LANES_SIZE) {
        for (ssize_t index = 0; index < length; index++)
            write_hex_byte(target + 2 * index, bytes[index]);
        return;
    }
    for (ssize_t index = 0; index < length - LANES_SIZE; index += LANES_SIZE)
        write_hex_block(target, bytes, index);
    write_hex_block(target, bytes, length - LANES_SIZE);
}

Value hex_from_span(Span bytes, Family family, Value separator, int group) {
    uint8_t between = 0;
    if (separator && !read_hex_separator(separator, &between, family)) return FAILURE;
    ssize_t size = separator && group ? labs(group) : bytes.length + 1;
    ssize_t separators = bytes.length > size ? (bytes.length - 1) / size : 0;
    uint8_t *data;
    Value result = family_new(family, 2 * bytes.length + separators, CEILING_ASCII, &data);
    if (!result) return FAILURE;
    ssize_t run = group > 0 ? bytes.length - separators * size : size;
    for (ssize_t index = 0; index < bytes.length; index += run, run = size) {
        if (index > 0) *data++ = between;
        if (run > bytes.length - index) run = bytes.length - index;
        write_hex(data, bytes.data + index, run);
        data += 2 * run;
    }
    return result;
}

Value binary_hex(Value self, const Arg *args) {
    OPERAND(bytes);
    if (!operand_read_buffer(&bytes, self)) return FAILURE;
    return hex_from_span(bytes.span, FAMILY_STR, args[0].value, (int)args[1].integer);
}

ssize_t hex_decode(uint8_t *target, const uint8_t *digits, ssize_t pairs) {
    ssize_t index = 0;
#pragma GCC unroll 4
    for (; index < pairs; index++) {
        unsigned high = digit_value((char)digits[2 * index]),
                 low = digit_value((char)digits[2 * index + 1]);
        if ((high | low) >= 16) break;
        target[index] = (uint8_t)(high << 4 | low);
    }
    return index;
}

static unsigned hex_digit_at(Span text, ssize_t index) {
    uint32_t character = span_at(text, index);
    return character > CEILING_ASCII ? NOT_A_DIGIT : digit_value((char)character);
}

/* The span is that of a whole str, so its closing zero may be read. */
static Value parse_hex(Span text, Family family) {
    FAMILY_BUILDER(out, family);
    if (text.width == 1 && builder_reserve(&out, text.length / 2, 0))
        out.length = hex_decode(out.data, text.data, text.length / 2);
    for (ssize_t index = 2 * out.length; index < text.length; index++) {
        if (character_is_space(span_at(text, index), family)) continue;
        unsigned high = hex_digit_at(text, index);
        unsigned low = high < 16 ? hex_digit_at(text, ++index) : high;
        if (low >= 16)
            return raise_error(
                ValueError, "non-hexadecimal number found in fromhex() arg at position %zd", index);
        builder_append_character(&out, high << 4 | low);
    }
    return builder_finish(&out);
}

Value binary_fromhex(Value type, const Arg *args) {
    bool is_array = !(as_type(type)->flags & TYPE_IS_BYTES);
    OWNED Value result =
        parse_hex(str_span(args[0].value), is_array ? FAMILY_BYTEARRAY : FAMILY_BYTES);
    if (!result || type_of(result) == as_type(type)) return take(&result);
    return value_call(type, ARGUMENTS(result));
}

static void fill_identity(uint8_t table[static 256]) {
    for (int byte = 0; byte < 256; byte++)
        table[byte] = (uint8_t)byte;
}

Value binary_maketrans(Value self, const Arg *args) {
    const BufferView *from = args[0].view, *to = args[1].view;
    if (from->length != to->length)
        return raise_error(ValueError, "maketrans arguments must have same length");
    uint8_t table[256];
    fill_identity(table);
    for (ssize_t index = 0; index < from->length; index++)
        table[from->data[index]] = to->data[index];
    return bytes_from(table, sizeof table);
}

static Value map_bytes(Span span, const uint8_t *table) {
    uint8_t *data;
    Value result = family_new(span.family, span.length, 0, &data);
    if (!result) return FAILURE;
#pragma GCC unroll 8
    for (ssize_t index = 0; index < span.length; index++)
        data[index] = table[span.data[index]];
    return result;
}

static Value translate_span(Span span, const uint8_t *table, Span deleted) {
    if (deleted.length == 0) return map_bytes(span, table);
    bool kept[256];
    memset(kept, true, sizeof kept);
    for (ssize_t index = 0; index < deleted.length; index++)
        kept[deleted.data[index]] = false;
    FAMILY_BUILDER(out, span.family);
    if (builder_reserve(&out, span.length, 0)) {
        uint8_t *cursor = out.data;
#pragma GCC unroll 8
        for (ssize_t index = 0; index < span.length; index++) {
            uint8_t byte = span.data[index];
            *cursor = table[byte];
            cursor += kept[byte];
        }
        out.length = cursor - out.data;
    }
    return builder_finish(&out);
}

Value binary_translate(Value self, const Arg *args) {
    uint8_t identity[256];
    OPERAND(table);
    OPERAND(deleted);
    if (args[0].value == NONE) {
        fill_identity(identity);
        table.span = byte_span(identity, sizeof identity);
    } else if (!operand_read_buffer(&table, args[0].value)) {
        return FAILURE;
    }
    if (table.span.length != sizeof identity)
        return raise_error(ValueError, "translation table must be 256 characters long");
    if (!operand_read_buffer(&deleted, args[1].value)) return FAILURE;
    return translate_span(span_of(self), table.span.data, deleted.span);
}
