/* A span: a borrowed run of characters or bytes. What str, bytes and bytearray have in common is
 * written once over spans. A part of a str keeps the width of the whole, which may be wider than
 * the part needs. */
#pragma once

#include "pyvm/objects/text/bytes.h"
#include "pyvm/objects/text/str.h"

/* The type of the values that are made from a span or a builder. */
typedef enum { FAMILY_STR, FAMILY_BYTES, FAMILY_BYTEARRAY } Family;

/* A span is too large for registers, so the functions that hot paths call take its fields. */
typedef struct Span {
    const uint8_t *data;
    ssize_t length;
    uint8_t width;
    bool is_ascii; /* known to be; only for a str */
    uint8_t family;
} Span;

static ALWAYS_INLINE Span str_span(Value string) {
    const Str *self = as_str(string);
    return (Span){self->data, self->length, self->width, self->is_ascii, FAMILY_STR};
}

static ALWAYS_INLINE Span ascii_span(const char *ascii, ssize_t length) {
    return (Span){(const uint8_t *)ascii, length, 1, true, FAMILY_STR};
}

static ALWAYS_INLINE Span byte_span(const void *data, ssize_t length) {
    return (Span){data, length, 1, false, FAMILY_BYTES};
}

/* Of a str, bytes or bytearray. A bytearray's is stale once Python code has run. */
static ALWAYS_INLINE Span span_of(Value value) {
    uint32_t flags = as_object(value)->type->flags;
    if (flags & TYPE_IS_STR) return str_span(value);
    if (flags & TYPE_IS_BYTES) return byte_span(as_bytes(value)->data, as_bytes(value)->length);
    const ByteArray *array = as_bytearray(value);
    return (Span){array->data, array->length, 1, false, FAMILY_BYTEARRAY};
}

static ALWAYS_INLINE uint32_t unit_read(const void *data, int width, ssize_t index) {
    if (width == 1) return ((const uint8_t *)data)[index];
    if (width == 2) return ((const uint16_t *)data)[index];
    return ((const uint32_t *)data)[index];
}

static ALWAYS_INLINE void unit_write(void *data, int width, ssize_t index, uint32_t unit) {
    if (width == 1)
        ((uint8_t *)data)[index] = (uint8_t)unit;
    else if (width == 2)
        ((uint16_t *)data)[index] = (uint16_t)unit;
    else
        ((uint32_t *)data)[index] = unit;
}

static ALWAYS_INLINE uint32_t span_at(Span span, ssize_t index) {
    return unit_read(span.data, span.width, index);
}

static ALWAYS_INLINE Span span_slice(Span span, ssize_t start, ssize_t end) {
    span.data += start * span.width;
    span.length = end - start;
    return span;
}

/* A ceiling is the largest character of a kind of storage: one of these four. */
enum {
    CEILING_ASCII = 0x7F,
    CEILING_LATIN1 = 0xFF,
    CEILING_BMP = 0xFFFF,
    CEILING_UNICODE = 0x10FFFF,
};

static ALWAYS_INLINE uint32_t ceiling_of(uint32_t character) {
    if (character <= CEILING_LATIN1)
        return character <= CEILING_ASCII ? CEILING_ASCII : CEILING_LATIN1;
    return character <= CEILING_BMP ? CEILING_BMP : CEILING_UNICODE;
}

static ALWAYS_INLINE int ceiling_width(uint32_t ceiling) {
    return ceiling <= CEILING_LATIN1 ? 1 : ceiling <= CEILING_BMP ? 2 : 4;
}

/* What the span's storage allows. For a whole str, this is also the lowest that fits. */
static ALWAYS_INLINE uint32_t span_storage_ceiling(Span span) {
    if (span.width == 1) return span.is_ascii ? CEILING_ASCII : CEILING_LATIN1;
    return span.width == 2 ? CEILING_BMP : CEILING_UNICODE;
}

uint32_t units_ceiling(const uint8_t *data, ssize_t length, int width);

/* The lowest ceiling that fits the contents. */
static ALWAYS_INLINE uint32_t span_ceiling(Span span) {
    return span.is_ascii ? CEILING_ASCII : units_ceiling(span.data, span.length, span.width);
}

/* memcpy, without the call for the short runs that most text is made of. */
static ALWAYS_INLINE void copy_bytes(void *restrict to, const void *restrict from, size_t size) {
    uint8_t *target = to;
    const uint8_t *source = from;
    /* Hides the source, or GCC warns of the branches that a short literal's size rules out. */
    __asm__("" : "+r"(source));
    if (size > 16) {
        memcpy(target, source, size);
    } else if (size >= 8) {
        memcpy(target, source, 8);
        memcpy(target + size - 8, source + size - 8, 8);
    } else if (size >= 4) {
        memcpy(target, source, 4);
        memcpy(target + size - 4, source + size - 4, 4);
    } else if (size > 0) {
        target[0] = source[0];
        target[size / 2] = source[size / 2];
        target[size - 1] = source[size - 1];
    }
}

void units_convert(void *target, int width, const uint8_t *data, ssize_t length, int from_width);

/* Copies the span into storage of the given width, which its contents must fit. */
static ALWAYS_INLINE void span_copy(void *target, int width, Span span) {
    if (LIKELY(span.width == width))
        copy_bytes(target, span.data, (size_t)((ssize_t)span.length * width));
    else
        units_convert(target, width, span.data, span.length, span.width);
}

void units_fill(void *target, int width, uint32_t unit, ssize_t count);

/* How many characters at the start of both are the same. */
ssize_t span_common_prefix(Span left, Span right);
/* Whether `part` stands at `index`. It must lie within the span. */
static ALWAYS_INLINE bool span_matches_at(Span span, ssize_t index, Span part) {
    if (part.length > 8 || span.width > 1 || part.width > 1)
        return span_common_prefix(span_slice(span, index, span.length), part) == part.length;
    for (ssize_t at = 0; at < part.length; at++) {
        if (span.data[index + at] != part.data[at]) return false;
    }
    return true;
}

/* Negative, zero or positive. */
static ALWAYS_INLINE int span_order(Span left, Span right) {
    ssize_t length = left.length < right.length ? left.length : right.length;
    if (length > 0 && left.width == 1 && right.width == 1) {
        int order = left.data[0] - right.data[0];
        if (order == 0) order = memcmp(left.data, right.data, (size_t)length);
        if (order != 0) return order;
    } else {
        ssize_t same = span_common_prefix(left, right);
        if (same < length) return span_at(left, same) < span_at(right, same) ? -1 : 1;
    }
    return (left.length > right.length) - (left.length < right.length);
}

Value str_from_units(const uint8_t *data, ssize_t length, int width);

/* A str, bytes or bytearray with these contents, by the span's family. */
static ALWAYS_INLINE Value span_value(Span span) {
    if (span.family == FAMILY_BYTES) return bytes_from(span.data, span.length);
    if (span.family == FAMILY_BYTEARRAY) return bytearray_from(span.data, span.length);
    if (span.is_ascii) return str_from_ascii((const char *)span.data, span.length);
    return str_from_units(span.data, span.length, span.width);
}

/* One of that family, for the caller to fill in through `*data`. For a str, `ceiling` must be the
 * lowest that fits what will be written. */
Value family_new(Family family, ssize_t length, uint32_t ceiling, uint8_t **data);
