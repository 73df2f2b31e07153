/* Text encodings by their Python names, for source files. UTF-8, Latin-1 and ASCII are converted
 * here; the legacy encodings go through iconv, corrected where its tables are not Python's. */
#pragma once

#include "lib/base/buffer.h"

typedef struct Encoding Encoding;

/* Takes any of Python's spellings and aliases. Returns NULL for a name it does not know. */
const Encoding *encoding_find(Text name);

/* The codec's name in Python's error messages, such as "utf-8", "shift_jis" or "charmap". */
const char *encoding_error_name(const Encoding *encoding);

typedef struct Conversion {
    const char *reason; /* as in UnicodeDecodeError; NULL if all was converted */
    size_t start, end;  /* the bytes of the input at fault */
} Conversion;

/* Both append as much as they can convert. The text is UTF-8. */
Conversion encoding_decode(const Encoding *encoding, Text bytes, Buffer *text);
Conversion encoding_encode(const Encoding *encoding, Text text, Buffer *bytes);
