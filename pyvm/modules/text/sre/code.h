/* The words of the code that the `re` package compiles. Their numbers are fixed by its MAGIC. */
#pragma once

#include <stdint.h>

enum { SRE_MAGIC = 20230612 };

#define SRE_UNBOUNDED UINT32_MAX
#define SRE_MAX_GROUPS (INT32_MAX / 2)

typedef enum {
    SRE_FAILURE,
    SRE_SUCCESS,
    SRE_ANY,
    SRE_ANY_ALL,
    SRE_ASSERT,
    SRE_ASSERT_NOT,
    SRE_AT,
    SRE_BRANCH,
    SRE_CATEGORY,
    SRE_CHARSET,
    SRE_BIGCHARSET,
    SRE_GROUPREF,
    SRE_GROUPREF_EXISTS,
    SRE_IN,
    SRE_INFO,
    SRE_JUMP,
    SRE_LITERAL,
    SRE_MARK,
    SRE_MAX_UNTIL,
    SRE_MIN_UNTIL,
    SRE_NOT_LITERAL,
    SRE_NEGATE,
    SRE_RANGE,
    SRE_REPEAT,
    SRE_REPEAT_ONE,
    SRE_SUBPATTERN,
    SRE_MIN_REPEAT_ONE,
    SRE_ATOMIC_GROUP,
    SRE_POSSESSIVE_REPEAT,
    SRE_POSSESSIVE_REPEAT_ONE,
    /* Then GROUPREF, IN, LITERAL and NOT_LITERAL for each way of ignoring case. */
    SRE_FIRST_CASELESS,
    SRE_RANGE_UNI_IGNORE = SRE_FIRST_CASELESS + 12,
} SreOpcode;

typedef enum { FOLD_NONE, FOLD_ASCII, FOLD_LOCALE, FOLD_UNICODE } Folding;

/* An opcode with its way of ignoring case taken out. */
typedef struct SreOperation {
    uint32_t opcode;
    Folding folding;
} SreOperation;

static inline SreOperation sre_operation(uint32_t word) {
    static const uint8_t plain[] = {SRE_GROUPREF, SRE_IN, SRE_LITERAL, SRE_NOT_LITERAL};
    if (word < SRE_FIRST_CASELESS || word >= SRE_RANGE_UNI_IGNORE) return (SreOperation){word};
    word -= SRE_FIRST_CASELESS;
    return (SreOperation){plain[word % 4], FOLD_ASCII + word / 4};
}

typedef enum {
    SRE_AT_BEGINNING,
    SRE_AT_BEGINNING_LINE,
    SRE_AT_BEGINNING_STRING,
    SRE_AT_BOUNDARY,
    SRE_AT_NON_BOUNDARY,
    SRE_AT_END,
    SRE_AT_END_LINE,
    SRE_AT_END_STRING,
    SRE_AT_LOCALE_BOUNDARY,
    SRE_AT_LOCALE_NON_BOUNDARY,
    SRE_AT_UNICODE_BOUNDARY,
    SRE_AT_UNICODE_NON_BOUNDARY,
} SreAnchor;

/* The odd number after each is its opposite. */
typedef enum {
    SRE_DIGIT = 0,
    SRE_SPACE = 2,
    SRE_WORD = 4,
    SRE_LINE_BREAK = 6,
    SRE_LOCALE_WORD = 8,
    SRE_UNICODE_DIGIT = 10,
    SRE_UNICODE_SPACE = 12,
    SRE_UNICODE_WORD = 14,
    SRE_UNICODE_LINE_BREAK = 16,
    SRE_CATEGORY_COUNT = 18,
} SreCategory;

enum { SRE_FLAG_LOCALE = 4, SRE_FLAG_UNICODE = 32, SRE_FLAG_ASCII = 256 };
