/* Character names: binary searches over the tables, and the two families that are computed. */
#include "lib/unicode/names.h"

#include <stdlib.h>

#include "lib/base/ascii.h"
#include "lib/unicode/properties.h"
#include "lib/unicode/tables.h"

#define IDEOGRAPH_PREFIX "CJK UNIFIED IDEOGRAPH-"
#define SYLLABLE_PREFIX "HANGUL SYLLABLE "

/* Turns the previous name into the one stored at `entry`, and returns the entry after it. */
static const char *expand_name(const char *entry, char name[UNICODE_NAME_SIZE]) {
    size_t size = strlen(entry + 1) + 1;
    memcpy(name + (unsigned char)entry[0], entry + 1, size);
    return entry + 1 + size;
}

static const char *jamo_name(uint32_t jamo) {
    return UNICODE_JAMO_NAMES[jamo - HANGUL_FIRST_LEAD];
}

static int compare_with_rank(const void *value, const void *rank) {
    return (int)*(const uint32_t *)value - (int)UNICODE_NAME_VALUES[*(const uint16_t *)rank];
}

static bool append_listed_name(Buffer *out, uint32_t c) {
    const uint16_t *rank =
        bsearch(&c, UNICODE_NAMES_BY_VALUE, UNICODE_NAME_COUNT, sizeof *rank, compare_with_rank);
    if (!rank) return false;
    char name[UNICODE_NAME_SIZE];
    const char *entry = UNICODE_NAMES + UNICODE_NAME_BLOCKS[*rank / UNICODE_NAMES_PER_BLOCK];
    for (int step = 0; step <= *rank % UNICODE_NAMES_PER_BLOCK; step++)
        entry = expand_name(entry, name);
    buffer_append_string(out, name);
    return true;
}

bool unicode_append_name(Buffer *out, uint32_t c) {
    if (unicode_has(c, UNICODE_UNIFIED_IDEOGRAPH)) {
        buffer_format(out, IDEOGRAPH_PREFIX "%X", c);
        return true;
    }
    if (c - HANGUL_FIRST >= HANGUL_COUNT) return append_listed_name(out, c);
    HangulParts parts = hangul_parts(c);
    buffer_format(out, SYLLABLE_PREFIX "%s%s%s", jamo_name(parts.lead), jamo_name(parts.vowel),
                  jamo_name(parts.tail));
    return true;
}

static bool find_listed(const char *wanted, uint32_t *value) {
    size_t low = 0, high = (UNICODE_NAME_COUNT - 1) / UNICODE_NAMES_PER_BLOCK + 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (strcmp(wanted, UNICODE_NAMES + UNICODE_NAME_BLOCKS[middle] + 1) < 0)
            high = middle;
        else
            low = middle;
    }
    char name[UNICODE_NAME_SIZE];
    const char *entry = UNICODE_NAMES + UNICODE_NAME_BLOCKS[low];
    for (size_t rank = low * UNICODE_NAMES_PER_BLOCK; rank < UNICODE_NAME_COUNT; rank++) {
        entry = expand_name(entry, name);
        int order = strcmp(wanted, name);
        *value = UNICODE_NAME_VALUES[rank];
        if (order <= 0) return order == 0;
    }
    return false;
}

static bool find_ideograph(const char *digits, uint32_t *value) {
    size_t length = strlen(digits);
    if (length < 4 || length > 5 || strspn(digits, "0123456789ABCDEF") != length) return false;
    *value = (uint32_t)strtoul(digits, NULL, 16);
    return unicode_has(*value, UNICODE_UNIFIED_IDEOGRAPH);
}

/* Takes the longest name among `count` jamo from the start of *rest, and adds it to *number as the
 * next digit. */
static bool take_jamo(const char **rest, uint32_t first, uint32_t count, uint32_t *number) {
    uint32_t best = count;
    size_t longest = 0;
    for (uint32_t index = 0; index < count; index++) {
        const char *name = jamo_name(first + index);
        size_t length = strlen(name);
        if (strncmp(*rest, name, length) != 0 || (best < count && length <= longest)) continue;
        best = index;
        longest = length;
    }
    *rest += longest;
    *number = *number * count + best;
    return best < count;
}

static bool find_syllable(const char *rest, uint32_t *value) {
    uint32_t number = 0;
    bool found = take_jamo(&rest, HANGUL_FIRST_LEAD, HANGUL_LEADS, &number) &&
                 take_jamo(&rest, HANGUL_FIRST_VOWEL, HANGUL_VOWELS, &number) &&
                 take_jamo(&rest, HANGUL_NO_TAIL, HANGUL_TAILS, &number);
    *value = HANGUL_FIRST + number;
    return found && !*rest;
}

static bool find(Text name, uint32_t *value) {
    char wanted[UNICODE_NAME_SIZE];
    if (name.length >= sizeof wanted) return false;
    for (size_t at = 0; at < name.length; at++) {
        if (name.data[at] == '\0') return false;
        wanted[at] = (char)ascii_to_upper(name.data[at]);
    }
    wanted[name.length] = '\0';
    Text upper = {wanted, name.length};
    if (text_starts_with(upper, TEXT(IDEOGRAPH_PREFIX)))
        return find_ideograph(wanted + strlen(IDEOGRAPH_PREFIX), value);
    if (text_starts_with(upper, TEXT(SYLLABLE_PREFIX)))
        return find_syllable(wanted + strlen(SYLLABLE_PREFIX), value);
    return find_listed(wanted, value);
}

bool unicode_lookup(Text name, uint32_t *c) {
    uint32_t value;
    if (!find(name, &value) || value & UNICODE_NAMES_SEQUENCE) return false;
    *c = value & ~(uint32_t)UNICODE_NAMES_ALIAS;
    return true;
}

int unicode_lookup_sequence(Text name, uint32_t out[UNICODE_MAX_SEQUENCE_LENGTH]) {
    uint32_t value;
    if (!find(name, &value) || !(value & UNICODE_NAMES_SEQUENCE)) return 0;
    const uint32_t *sequence = &UNICODE_SEQUENCES[value - UNICODE_NAMES_SEQUENCE];
    memcpy(out, sequence + 1, sequence[0] * sizeof *out);
    return (int)sequence[0];
}
