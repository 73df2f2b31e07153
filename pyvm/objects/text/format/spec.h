/* A parsed format spec, and the layout that it gives to text and numbers. */
#pragma once

#include "pyvm/objects/api.h"
#include "pyvm/objects/text/format.h"

typedef struct FormatSpec {
    uint32_t fill, type;
    char align, sign; /* 0 if absent */
    char separator;   /* ',', '_' or 0 */
    bool alternate, no_negative_zero;
    ssize_t width;     /* 0 if absent */
    ssize_t precision; /* -1 if absent */
} FormatSpec;

COLD void *raise_unknown_format_code(const FormatSpec *spec, Value subject);

/* How much of the padding for `length` characters goes before them. */
static inline ssize_t format_left_margin(const FormatSpec *spec, ssize_t length) {
    ssize_t margin = spec->width - length;
    return spec->align == '>' ? margin : spec->align == '^' ? margin / 2 : 0;
}

static ALWAYS_INLINE void format_append_aligned(Builder *out, const FormatSpec *spec, Span text) {
    ssize_t margin = spec->width - text.length, left = format_left_margin(spec, text.length);
    if (left > 0) builder_append_repeated(out, spec->fill, left);
    builder_append_span(out, text);
    if (margin > 0) builder_append_repeated(out, spec->fill, margin - left);
}

/* For an int, a precision is the least number of digits, as the % operator has it. */
MUST_USE bool format_append_int(Builder *out, const FormatSpec *spec, Value number);
MUST_USE bool format_append_real(Builder *out, const FormatSpec *spec, double number);

/* Both check that the spec suits the type. */
MUST_USE bool format_append_int_checked(Builder *out, const FormatSpec *spec, Value number);
MUST_USE bool format_append_float_checked(Builder *out, const FormatSpec *spec, Value number);
MUST_USE bool format_append_complex_checked(Builder *out, const FormatSpec *spec, Value number);

/* Reads decimal digits of any script, and moves `*position` past them. `*count` is left alone if
 * there are none. */
MUST_USE bool format_read_count(Span text, ssize_t *position, ssize_t *count);
