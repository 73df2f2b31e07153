/* Character names, for \N{...} and unicodedata. */
#pragma once

#include "lib/base/buffer.h"

enum { UNICODE_MAX_SEQUENCE_LENGTH = 4 };

/* Appends the name of `c`, or returns false if it has none. */
bool unicode_append_name(Buffer *out, uint32_t c);

/* Finds a character by its name or an alias, in any case. */
bool unicode_lookup(Text name, uint32_t *c);

/* Finds a named sequence. Returns its length, or 0. */
int unicode_lookup_sequence(Text name, uint32_t out[UNICODE_MAX_SEQUENCE_LENGTH]);
