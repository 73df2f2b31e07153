/* Sizes, numbers and strings of the marshal format. Big integers are 15-bit digits, lowest first,
 * each in two bytes, after a count that carries the sign. */
#include "lib/marshal/wire.h"

#include <stdlib.h>

#include "lib/number/parse.h"
#include "lib/unicode/utf8.h"

enum { DIGIT_BITS = 15, DIGIT_BYTES = 2, UNUSED_BITS = 1 };

void marshal_fail(MarshalReader *reader, const char *problem) {
    if (!reader->problem) reader->problem = problem;
    reader->next = reader->limit;
}

void marshal_fail_truncated(MarshalReader *reader, const char *problem) {
    if (!reader->problem) reader->truncated = true;
    marshal_fail(reader, problem);
}

static bool has_short_size(MarshalTag tag) {
    return tag == MARSHAL_SHORT_TUPLE || tag == MARSHAL_SHORT_ASCII ||
           tag == MARSHAL_SHORT_ASCII_INTERNED || tag == MARSHAL_TEXT_FLOAT ||
           tag == MARSHAL_TEXT_COMPLEX;
}

static COLD void refuse_size(MarshalReader *reader, MarshalTag tag, bool negative) {
    bool is_set = tag == MARSHAL_SET || tag == MARSHAL_FROZENSET;
    bool is_tuple = tag == MARSHAL_TUPLE || tag == MARSHAL_SHORT_TUPLE;
    if (!negative)
        marshal_fail_truncated(reader, is_set || is_tuple || tag == MARSHAL_LIST
                                           ? "EOF read where object expected"
                                           : "marshal data too short");
    else
        marshal_fail(reader, is_set                ? "bad marshal data (set size out of range)"
                             : is_tuple            ? "bad marshal data (tuple size out of range)"
                             : tag == MARSHAL_LIST ? "bad marshal data (list size out of range)"
                             : tag == MARSHAL_BYTES
                                 ? "bad marshal data (bytes object size out of range)"
                                 : "bad marshal data (string size out of range)");
}

size_t marshal_read_size(MarshalReader *reader, MarshalTag tag) {
    int32_t size =
        has_short_size(tag) ? (int32_t)marshal_read_byte(reader) : marshal_read_int32(reader);
    if (LIKELY(size >= 0 && size <= reader->limit - reader->next)) return (size_t)size;
    refuse_size(reader, tag, size < 0);
    return 0;
}

int64_t marshal_read_int64(MarshalReader *reader) {
    Text bytes = marshal_read_bytes(reader, 8);
    int64_t value = 0;
    memcpy(&value, bytes.data, bytes.length);
    return value;
}

double marshal_read_real(MarshalReader *reader, MarshalTag tag) {
    double value = 0;
    if (has_short_size(tag)) {
        if (!real_parse(marshal_read_text(reader, tag), &value))
            marshal_fail(reader, "bad marshal data (invalid float)");
        return value;
    }
    Text bytes = marshal_read_bytes(reader, sizeof value);
    memcpy(&value, bytes.data, bytes.length);
    return value;
}

void marshal_read_big(MarshalReader *reader, mpz_ptr result) {
    int64_t count = marshal_read_int32(reader);
    if (count == INT32_MIN) marshal_fail(reader, "bad marshal data (long size out of range)");
    Text digits = marshal_read_bytes(reader, (size_t)llabs(count) * DIGIT_BYTES);
    for (size_t at = 1; at < digits.length; at += DIGIT_BYTES)
        if (digits.data[at] & 0x80)
            marshal_fail(reader, "bad marshal data (digit out of range in long)");
    if (text_ends_with(digits, TEXT("\0\0")))
        marshal_fail(reader, "bad marshal data (unnormalized long data)");
    mpz_import(result, digits.length / DIGIT_BYTES, -1, DIGIT_BYTES, -1, UNUSED_BITS, digits.data);
    if (count < 0) mpz_neg(result, result);
}

void marshal_write_big(Buffer *out, mpz_srcptr value) {
    size_t count = mpz_sgn(value) ? (mpz_sizeinbase(value, 2) - 1) / DIGIT_BITS + 1 : 0;
    buffer_append_byte(out, MARSHAL_BIG_INT);
    marshal_write_int32(out, (int32_t)count * mpz_sgn(value));
    if (!buffer_reserve(out, count * DIGIT_BYTES)) return;
    mpz_export(out->data + out->length, NULL, -1, DIGIT_BYTES, -1, UNUSED_BITS, value);
    out->length += count * DIGIT_BYTES;
}

void marshal_write_integer(Buffer *out, int64_t value) {
    if (value == (int32_t)value) {
        buffer_append_byte(out, MARSHAL_INT32);
        marshal_write_int32(out, (int32_t)value);
        return;
    }
    mp_limb_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    mpz_t big;
    marshal_write_big(out, mpz_roinit_n(big, &size, value < 0 ? -1 : 1));
}

void marshal_write_size(Buffer *out, MarshalTag tag, size_t size) {
    buffer_append_byte(out, (int)tag);
    if (has_short_size(tag))
        buffer_append_byte(out, (int)size);
    else
        marshal_write_int32(out, (int32_t)size);
}

void marshal_write_text(Buffer *out, MarshalTag tag, Text text) {
    marshal_write_size(out, tag, text.length);
    buffer_append_text(out, text);
}

void marshal_write_str(Buffer *out, Text text, bool interned) {
    MarshalTag tag = interned ? MARSHAL_SHORT_ASCII_INTERNED : MARSHAL_SHORT_ASCII;
    if (utf8_ascii_prefix(text) < text.length)
        tag = interned ? MARSHAL_INTERNED : MARSHAL_STR;
    else if (text.length > UINT8_MAX)
        tag = interned ? MARSHAL_ASCII_INTERNED : MARSHAL_ASCII;
    marshal_write_text(out, tag, text);
}
