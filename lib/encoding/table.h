/* The encodings that we know, and where iconv's tables are not Python's. */
#pragma once

#include "lib/encoding/encoding.h"

typedef enum EncodingKind {
    UTF_8,
    LATIN_1,
    ASCII,
    SINGLE_BYTE, /* this and the next agree with ASCII, whatever iconv says */
    MULTIBYTE,
    SHIFTING, /* what a byte means depends on escapes before it */
} EncodingKind;

/* The byte sequences from `first` to `last`, read as big-endian numbers, stand for the characters
 * from `code_point` on. */
typedef struct Correction {
    uint32_t first, last, code_point;
} Correction;

enum { REFUSED = 0 };

struct Encoding {
    const char *name, *iconv_name;
    EncodingKind kind;
    const char *aliases;           /* letters and digits only, between spaces */
    const Correction *corrections; /* ends with {0} */
};
