/* Substring search over spans of any widths, in linear time and with no allocation. */
#pragma once

#include "pyvm/objects/text/span.h"

/* The parts of the functions below. They take a needle that is not empty, and fits. */
ssize_t search_bytes(const uint8_t *text, ssize_t length, const uint8_t *part, ssize_t size);
ssize_t search_bytes_backward(const uint8_t *text, ssize_t length, const uint8_t *part,
                              ssize_t size);
ssize_t search_any_widths(const Span *haystack, const Span *needle);
ssize_t search_any_widths_backward(const Span *haystack, const Span *needle);
ssize_t search_and_count(const Span *haystack, const Span *needle);

/* The address of a copy, which lets the span itself stay in registers on the other paths. */
#define SPAN_COPY(span) (&(const Span){(span).data, (span).length, (span).width})

/* The index of the first or last occurrence, or -1. */
static ALWAYS_INLINE ssize_t span_find(Span haystack, Span needle) {
    if (needle.length > haystack.length) return -1;
    if (needle.length == 0) return 0;
    if (haystack.width > 1 || needle.width > 1)
        return search_any_widths(SPAN_COPY(haystack), SPAN_COPY(needle));
    if (needle.length > 1)
        return search_bytes(haystack.data, haystack.length, needle.data, needle.length);
    const uint8_t *found = memchr(haystack.data, needle.data[0], (size_t)haystack.length);
    return found ? found - haystack.data : -1;
}

static ALWAYS_INLINE ssize_t span_find_last(Span haystack, Span needle) {
    if (needle.length > haystack.length) return -1;
    if (needle.length == 0) return haystack.length;
    if (haystack.width > 1 || needle.width > 1)
        return search_any_widths_backward(SPAN_COPY(haystack), SPAN_COPY(needle));
    if (needle.length > 1)
        return search_bytes_backward(haystack.data, haystack.length, needle.data, needle.length);
    const uint8_t *found = memrchr(haystack.data, needle.data[0], (size_t)haystack.length);
    return found ? found - haystack.data : -1;
}

ssize_t units_count(const uint8_t *data, ssize_t length, int width, uint32_t unit);

static ALWAYS_INLINE ssize_t span_find_character(Span haystack, uint32_t character) {
    uint8_t byte = (uint8_t)character;
    if (haystack.width > 1)
        return span_find(haystack, (Span){(const uint8_t *)&character, 1, sizeof character});
    return byte == character ? span_find(haystack, byte_span(&byte, 1)) : -1;
}

/* The first occurrence at or after `start`. */
static ALWAYS_INLINE ssize_t span_find_from(Span haystack, Span needle, ssize_t start) {
    ssize_t found = span_find(span_slice(haystack, start, haystack.length), needle);
    return found < 0 ? -1 : start + found;
}

/* Of occurrences that do not overlap. */
static ALWAYS_INLINE ssize_t span_count(Span haystack, Span needle) {
    if (needle.length == 0) return haystack.length + 1;
    if (needle.length == 1)
        return units_count(haystack.data, haystack.length, haystack.width, span_at(needle, 0));
    if (needle.length > haystack.length) return 0;
    return search_and_count(SPAN_COPY(haystack), SPAN_COPY(needle));
}
