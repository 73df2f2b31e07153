/* Line ends: what the `newline` argument of a text stream means, for both classes that take one. */
#pragma once

#include "pyvm/objects/text/builder.h"

typedef enum NewlineMode {
    NEWLINE_TRANSLATED, /* None: any line end is read as \n */
    NEWLINE_ANY,        /* "": any line end is recognized, and kept */
    NEWLINE_LF,
    NEWLINE_CR,
    NEWLINE_CRLF,
} NewlineMode;

static inline bool newline_is_universal(NewlineMode mode) {
    return mode <= NEWLINE_ANY;
}

/* From None or a str. */
MUST_USE bool newline_mode_from(Value argument, NewlineMode *mode);
Value newline_mode_value(NewlineMode mode);

ssize_t newline_find_wide(Span text, uint8_t character);

/* The index of a character below 128 in the text, or -1. */
static inline ssize_t newline_find(Span text, uint8_t character) {
    if (text.width > 1) return newline_find_wide(text, character);
    const uint8_t *found = memchr(text.data, character, (size_t)text.length);
    return found ? found - text.data : -1;
}

ssize_t newline_unusual_line_length(Span text, NewlineMode mode);

/* The length of the first line with its end, or 0 if no line ends in the text. */
static inline ssize_t newline_line_length(Span text, NewlineMode mode) {
    if (mode == NEWLINE_TRANSLATED || mode == NEWLINE_LF) return newline_find(text, '\n') + 1;
    return newline_unusual_line_length(text, mode);
}

/* The str as it is to be written, with the mode's own line end for each \n. */
Value newline_expand(Value text, NewlineMode mode);

/* The state of reading with universal newlines. */
typedef struct NewlineFilter {
    bool holds_return; /* a \r is kept back until it is known whether \n follows */
    uint8_t seen;
} NewlineFilter;

/* Passes the next piece of text through. `text` may be NULL, if making it failed. */
Value newline_filter_steal(NewlineFilter *filter, Value text, bool translate, bool final);
/* The `newlines` attribute. */
Value newline_filter_seen(const NewlineFilter *filter);
