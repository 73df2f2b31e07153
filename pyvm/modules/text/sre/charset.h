/* The test of one character: a class, a dot, or a literal that is negated or ignores case. */
#pragma once

#include "lib/unicode/properties.h"
#include "pyvm/memory/value.h"
#include "pyvm/modules/text/sre/code.h"

enum { NARROW_COUNT = 256, MAX_STOPS = 3 };

typedef enum { WIDE_NONE, WIDE_ALL, WIDE_WITH_FLAGS, WIDE_WITHOUT_FLAGS, WIDE_SOME } WideMembers;

typedef struct CharSet {
    bool has[NARROW_COUNT];
    WideMembers wide;     /* the characters beyond those */
    uint32_t flags;       /* the Unicode properties that decide, any one of them */
    const uint32_t *code; /* what decides for WIDE_SOME */
    /* Where the set lacks only a few narrow characters, those; the last is repeated to fill. */
    bool has_stops;
    uint8_t stops[MAX_STOPS];
    bool uses_locale;
} CharSet;

/* Reads the test that starts at `code`. Returns where it ends, or NULL if it is not valid. */
const uint32_t *charset_read(CharSet *set, const uint32_t *code, const uint32_t *end);

bool charset_code_accepts(const uint32_t *code, uint32_t character);

static ALWAYS_INLINE bool charset_has(const CharSet *set, uint32_t character) {
    if (LIKELY(character < NARROW_COUNT)) return set->has[character];
    if (set->wide <= WIDE_ALL) return set->wide == WIDE_ALL;
    if (set->wide == WIDE_SOME) return charset_code_accepts(set->code, character);
    return unicode_has(character, set->flags) == (set->wide == WIDE_WITH_FLAGS);
}

uint32_t fold_to_lower(Folding folding, uint32_t character);
uint32_t fold_to_upper(Folding folding, uint32_t character);
