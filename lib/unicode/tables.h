/* The generated tables that only lib/unicode reads. */
#pragma once

#include <stddef.h>

#include "lib/unicode/hangul.h"
#include "lib/unicode/record.h"

enum { UNICODE_WORD_SIZE = 12, UNICODE_NAME_SIZE = 128, UNICODE_NAMES_PER_BLOCK = 16 };

/* Values of properties and tags of decompositions. The first is empty. */
extern const char UNICODE_WORDS[][UNICODE_WORD_SIZE];
extern const double UNICODE_NUMBERS[];

/* Runs of code points, each after its length. */
extern const uint32_t UNICODE_SEQUENCES[];

typedef struct UnicodeDecomposition {
    uint32_t code_point;
    uint16_t sequence;
    uint16_t tag; /* 0 if it is canonical */
} UnicodeDecomposition;

extern const UnicodeDecomposition UNICODE_DECOMPOSITIONS[]; /* by code point */
extern const size_t UNICODE_DECOMPOSITION_COUNT;

typedef struct UnicodeComposition {
    uint32_t first, second, composed;
} UnicodeComposition;

extern const UnicodeComposition UNICODE_COMPOSITIONS[]; /* by first, then second */
extern const size_t UNICODE_COMPOSITION_COUNT;

static inline int unicode_compare_compositions(const void *left, const void *right) {
    const UnicodeComposition *a = left, *b = right;
    return a->first != b->first ? (int)a->first - (int)b->first : (int)a->second - (int)b->second;
}

/* All names in alphabetical order. Each is a byte that counts the letters it shares with the one
 * before, the other letters, and a NUL. The first of each block shares none. */
extern const char UNICODE_NAMES[];
extern const uint32_t UNICODE_NAME_BLOCKS[];
extern const size_t UNICODE_NAME_COUNT;

/* What each name stands for: a code point, perhaps marked as an alias, or a marked sequence. */
enum { UNICODE_NAMES_ALIAS = 1 << 24, UNICODE_NAMES_SEQUENCE = 1 << 25 };
extern const uint32_t UNICODE_NAME_VALUES[];

/* The ranks of the names in the order of their values. */
extern const uint16_t UNICODE_NAMES_BY_VALUE[];

/* Hangul syllables need no tables but the names of their parts. */
extern const char UNICODE_JAMO_NAMES[256][4]; /* from HANGUL_FIRST_LEAD on */

typedef struct HangulParts {
    uint32_t lead, vowel, tail;
} HangulParts;

static inline HangulParts hangul_parts(uint32_t syllable) {
    uint32_t number = syllable - HANGUL_FIRST;
    return (HangulParts){HANGUL_FIRST_LEAD + number / HANGUL_TAILS / HANGUL_VOWELS,
                         HANGUL_FIRST_VOWEL + number / HANGUL_TAILS % HANGUL_VOWELS,
                         HANGUL_NO_TAIL + number % HANGUL_TAILS};
}
