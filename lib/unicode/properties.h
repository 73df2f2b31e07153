/* Character properties and case mappings of Unicode 15.1, as Python's str and unicodedata use
 * them. Every function takes a code point below 0x110000. */
#pragma once

#include "lib/base/text.h"
#include "lib/unicode/record.h"

#define UNICODE_VERSION "15.1.0"

extern const UnicodeRecord UNICODE_RECORDS[];
extern const uint16_t UNICODE_RECORD_PAGES[], UNICODE_RECORD_INDEX[];

static inline const UnicodeRecord *unicode_record(uint32_t c) {
    uint32_t page = UNICODE_RECORD_PAGES[c >> UNICODE_PAGE_BITS];
    return &UNICODE_RECORDS[UNICODE_RECORD_INDEX[page << UNICODE_PAGE_BITS |
                                                 (c & (UNICODE_PAGE_SIZE - 1))]];
}

/* Whether `c` has any of these UnicodeFlag bits, as in unicode_has(c, UNICODE_ALPHA). */
static inline bool unicode_has(uint32_t c, unsigned flags) {
    return (unicode_record(c)->flags & flags) != 0;
}

/* The value of a character that is UNICODE_DECIMAL, or UNICODE_DIGIT; otherwise -1. */
static inline int unicode_decimal(uint32_t c) {
    return unicode_has(c, UNICODE_DECIMAL) ? unicode_record(c)->digit : -1;
}

static inline int unicode_digit(uint32_t c) {
    return unicode_has(c, UNICODE_DIGIT) ? unicode_record(c)->digit : -1;
}

/* The value of a character that is UNICODE_NUMERIC. */
double unicode_numeric(uint32_t c);

/* Short names such as "Lu", "AL" and "Na". An unassigned character's direction is "". */
const char *unicode_category_name(uint32_t c);
const char *unicode_direction_name(uint32_t c);
const char *unicode_width_name(uint32_t c);

enum { UNICODE_MAX_CASE_LENGTH = 3 };

/* The full mapping, without regard to context (the caller handles a final sigma). Returns how many
 * code points it wrote. */
int unicode_map_case(uint32_t c, UnicodeCase which, uint32_t out[UNICODE_MAX_CASE_LENGTH]);

/* The first code point of the full mapping, which is what `re` compares. */
uint32_t unicode_map_case_simply(uint32_t c, UnicodeCase which);

/* Python's str.isidentifier(). */
bool unicode_is_identifier(Text text);
