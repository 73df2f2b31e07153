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

/* How the first bytes of a sequence tell its length. */
typedef enum Framing { FRAMED_IN_PAIRS, FRAMED_EUC_JP, FRAMED_GB18030, FRAMED_SHIFT_JIS } Framing;

/* A sequence at or above `from` may mean the same as one from `first` to `last`. */
typedef struct Duplicates {
    uint32_t from, first, last;
} Duplicates;

struct Encoding {
    const char *name, *iconv_name;
    EncodingKind kind;
    const char *aliases;           /* letters and digits only, between spaces */
    const Correction *corrections; /* ends with {0} */
    /* These do not decode back. With REFUSED for the bytes, the character has no encoding. */
    const Correction *only_encoded;
    const char *supplement; /* the encoding that has the three-byte sequences which iconv lacks */
    Duplicates duplicates;
    Framing framing;
    uint8_t last_lead; /* of Shift JIS */
};

extern const Encoding ENCODINGS[]; /* ends with {0} */
