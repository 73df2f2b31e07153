/* Python's repr() of strings and bytes. */
#pragma once

#include "lib/base/buffer.h"

/* The quote that repr() puts round a string which holds these. */
static inline char repr_quote(bool has_single_quote, bool has_double_quote) {
    return has_single_quote && !has_double_quote ? '"' : '\'';
}

/* Appends \xhh, \uhhhh or \Uhhhhhhhh, whichever is shortest. */
void repr_append_escape(Buffer *out, uint32_t code_point);

/* Appends one character in UTF-8 as it stands between `quote`s. `ascii_only` is for ascii(). */
void repr_append_character(Buffer *out, uint32_t code_point, char quote, bool ascii_only);

void repr_append_str(Buffer *out, Text text, bool ascii_only);

/* With the leading b. */
void repr_append_bytes(Buffer *out, Text bytes);
