/* How strings are stored: private to this folder. */
#pragma once

#include "pyvm/objects/text/builder.h"

/* Longer text is refused as too large for memory, so sums of a few lengths never overflow. */
#define MAX_TEXT_LENGTH (((ssize_t)1 << 55) - 1)

/* Fills in the header of an exact str, and its closing zero. */
static ALWAYS_INLINE Value str_initialize(Str *self, ssize_t length, uint32_t largest) {
    int width = ceiling_width(largest);
    *self = (Str){{1, &str_type}, length, width, largest <= CEILING_ASCII, .hash = -1};
    unit_write(self->data, width, length, 0);
    return as_value(self);
}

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
/* The index of the first surrogate at or after `start`, or the length. */
ssize_t span_find_surrogate(Span span, ssize_t start);

typedef enum { SURROGATES_STOP, SURROGATES_PASS } Surrogates;

/* Both convert as much as they can, and return how much of the input that was. */
ssize_t builder_append_as_utf8(Builder *out, Span span, Surrogates surrogates);
ssize_t builder_append_from_utf8(Builder *out, const uint8_t *bytes, ssize_t length,
                                 Surrogates surrogates);
