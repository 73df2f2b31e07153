/* How strings are stored: private to this folder. */
#pragma once

#include "pyvm/objects/text/builder.h"

/* Longer text is refused as too large for memory, so sums of a few lengths never overflow. */
#define MAX_TEXT_LENGTH (((ssize_t)1 << 55) - 1)

/* Fills in the header of an exact str, and its closing zero. The length and the flags are stored as
 * one word: stored apart, they would stall the next load of the length. */
static ALWAYS_INLINE Value str_initialize(Str *self, ssize_t length, uint32_t largest) {
    static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bit fields start at the low end");
    int width = ceiling_width(largest);
    uint64_t word =
        (uint64_t)length | (uint64_t)width << 56 | (uint64_t)(largest <= CEILING_ASCII) << 59;
    self->header = (Object){1, &str_type};
    memcpy((char *)self + sizeof(Object), &word, sizeof word);
    self->hash = -1;
    unit_write(self->data, width, length, 0);
    return as_value(self);
}

/* How many digits and signs a number has in base 10, and writing them so that they stop at `end`.
 */
int decimal_length(int64_t number);
void decimal_write(uint8_t *end, int64_t number);

static ALWAYS_INLINE Value bytes_initialize(Bytes *self, ssize_t length) {
    *self = (Bytes){{1, &bytes_type}, length, -1};
    self->data[length] = 0;
    return as_value(self);
}

/* Takes a dying string out of the table of interned strings, and frees its UTF-8 form. */
void str_forget(Value string);
/* Keeps `bytes` as the UTF-8 form of a string that is not ASCII, and finds it again. */
MUST_USE bool str_remember_utf8_steal(Value string, Value bytes);
Value str_remembered_utf8_peek(Value string);

/* The UTF-8 form as a bytes, with surrogates let through. */
Value str_to_utf8_bytes(Value string);
/* For bytes that are not all ASCII, though the first `ascii_length` are. NULL with nothing raised
 * if they have a fault, or are too few for this way. */
Value str_from_valid_utf8(const uint8_t *bytes, ssize_t length, ssize_t ascii_length);

ssize_t units_find_surrogate(const uint8_t *data, ssize_t length, int width, ssize_t start);

/* The index of the first surrogate at or after `start`, or the length. */
static ALWAYS_INLINE ssize_t span_find_surrogate(Span span, ssize_t start) {
    return span.width == 1 ? span.length
                           : units_find_surrogate(span.data, span.length, span.width, start);
}

/* What decoding may do by itself. A stray is a byte beyond ASCII with no continuation after it. */
typedef enum { STOP_AT_FAULTS, PASS_SURROGATES, REPLACE_STRAYS, ESCAPE_STRAYS } Leniency;

/* Both convert as much as they can, and return how much of the input that was. */
ssize_t builder_append_as_utf8(Builder *out, Span span);
ssize_t builder_append_from_utf8(Builder *out, const uint8_t *bytes, ssize_t length,
                                 Leniency leniency);
