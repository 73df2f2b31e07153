/* Substring search over spans of any widths, in linear time and with no allocation. */
#pragma once

#include "pyvm/objects/text/span.h"

/* The index of the first or last occurrence, or -1. */
ssize_t span_find(Span haystack, Span needle);
ssize_t span_find_last(Span haystack, Span needle);
ssize_t span_find_character(Span haystack, uint32_t character);
/* Of occurrences that do not overlap. */
ssize_t span_count(Span haystack, Span needle);

/* The first occurrence at or after `start`. */
static inline ssize_t span_find_from(Span haystack, Span needle, ssize_t start) {
    ssize_t found = span_find(span_slice(haystack, start, haystack.length), needle);
    return found < 0 ? -1 : start + found;
}
