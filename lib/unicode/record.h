/* The layout of the generated Unicode tables, shared by their generator and their readers. The
 * tables hold no pointers, so loading a program does not touch them. */
#pragma once

#include <stdint.h>

typedef enum UnicodeFlag {
    UNICODE_ALPHA = 1 << 0,
    UNICODE_DECIMAL = 1 << 1,
    UNICODE_DIGIT = 1 << 2,
    UNICODE_NUMERIC = 1 << 3,
    UNICODE_LOWERCASE = 1 << 4,
    UNICODE_UPPERCASE = 1 << 5,
    UNICODE_TITLECASE = 1 << 6,
    UNICODE_CASED = 1 << 7,
    UNICODE_CASE_IGNORABLE = 1 << 8,
    UNICODE_SPACE = 1 << 9,
    UNICODE_LINE_BREAK = 1 << 10,
    UNICODE_PRINTABLE = 1 << 11,
    UNICODE_XID_START = 1 << 12, /* does not include the underscore */
    UNICODE_XID_CONTINUE = 1 << 13,
    UNICODE_MIRRORED = 1 << 14,
    UNICODE_IN_3_2 = 1 << 15,            /* already assigned in Unicode 3.2, which IDNA uses */
    UNICODE_SPECIAL_CASE = 1 << 16,      /* some case mapping is longer than one character */
    UNICODE_DECOMPOSES = 1 << 17,        /* has a decomposition of either kind in the tables */
    UNICODE_COMPOSES = 1 << 18,          /* is the second of some pair that composes */
    UNICODE_UNIFIED_IDEOGRAPH = 1 << 19, /* is named by its number */
    UNICODE_ALPHANUMERIC = UNICODE_ALPHA | UNICODE_DECIMAL | UNICODE_DIGIT | UNICODE_NUMERIC,
} UnicodeFlag;

typedef enum UnicodeCase {
    UNICODE_TO_LOWER,
    UNICODE_TO_UPPER,
    UNICODE_TO_TITLE,
    UNICODE_TO_FOLDED,
    UNICODE_CASE_COUNT,
} UnicodeCase;

/* What many characters have in common. */
typedef struct UnicodeRecord {
    uint32_t flags;
    /* What to add to the code point. With UNICODE_SPECIAL_CASE, where its mapping starts in
     * UNICODE_SEQUENCES. */
    int32_t cases[UNICODE_CASE_COUNT];
    uint8_t category, direction, width; /* indexes into UNICODE_WORDS */
    uint8_t combining_class;
    uint8_t digit;
    uint8_t numeric; /* an index into UNICODE_NUMBERS */
    uint16_t unused;
} UnicodeRecord;

enum { UNICODE_PAGE_BITS = 7, UNICODE_PAGE_SIZE = 1 << UNICODE_PAGE_BITS };
