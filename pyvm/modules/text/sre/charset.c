/* Character sets. The compiled code is interpreted once for each narrow character, to fill a
 * table, and after that only for wide characters in the sets that tell them apart. */
#include "pyvm/modules/text/sre/charset.h"

#include <ctype.h>

#include "lib/base/ascii.h"

enum { BITMAP_WORDS = 8, BLOCK_INDEX_WORDS = 64 };

uint32_t fold_to_lower(Folding folding, uint32_t character) {
    switch (folding) {
    case FOLD_ASCII: return (uint32_t)ascii_to_lower((int)character);
    case FOLD_LOCALE:
        return character < NARROW_COUNT ? (uint32_t)tolower((int)character) : character;
    case FOLD_UNICODE: return unicode_map_case_simply(character, UNICODE_TO_LOWER);
    default: return character;
    }
}

uint32_t fold_to_upper(Folding folding, uint32_t character) {
    if (folding == FOLD_UNICODE) return unicode_map_case_simply(character, UNICODE_TO_UPPER);
    return character < NARROW_COUNT ? (uint32_t)toupper((int)character) : character;
}

static uint32_t category_flags(SreCategory category) {
    static const uint32_t flags[] = {UNICODE_DECIMAL, UNICODE_SPACE, UNICODE_ALPHANUMERIC,
                                     UNICODE_LINE_BREAK};
    return flags[(category - SRE_UNICODE_DIGIT) / 2];
}

static bool in_category(SreCategory category, uint32_t character) {
    switch (category) {
    case SRE_DIGIT: return ascii_is_digit((int)character);
    case SRE_SPACE: return character == ' ' || character - '\t' < 5;
    case SRE_WORD: return character < 0x80 && in_category(SRE_UNICODE_WORD, character);
    case SRE_LINE_BREAK: return character == '\n';
    case SRE_LOCALE_WORD:
        return character == '_' || (character < NARROW_COUNT && isalnum((int)character));
    default:
        return unicode_has(character, category_flags(category)) ||
               (category == SRE_UNICODE_WORD && character == '_');
    }
}

static bool in_bitmap(const uint32_t *words, uint32_t bit) {
    return words[bit / 32] >> bit % 32 & 1;
}

static bool in_range(const uint32_t *bounds, uint32_t character) {
    return character >= bounds[0] && character <= bounds[1];
}

/* A count of blocks, the block of each page of 256 characters as a byte, then the blocks. */
static bool in_blocks(const uint32_t *operands, uint32_t character) {
    if (character > 0xFFFF) return false;
    size_t block = ((const uint8_t *)(operands + 1))[character >> 8];
    return block < operands[0] &&
           in_bitmap(operands + 1 + BLOCK_INDEX_WORDS + block * BITMAP_WORDS, character & 0xFF);
}

static bool item_accepts(const uint32_t *item, uint32_t character) {
    switch (item[0]) {
    case SRE_LITERAL: return character == item[1];
    case SRE_CATEGORY: return in_category(item[1] & ~1U, character) != (item[1] & 1);
    case SRE_CHARSET: return character < NARROW_COUNT && in_bitmap(item + 1, character);
    case SRE_BIGCHARSET: return in_blocks(item + 1, character);
    case SRE_RANGE: return in_range(item + 1, character);
    case SRE_RANGE_UNI_IGNORE:
        return in_range(item + 1, character) ||
               in_range(item + 1, fold_to_upper(FOLD_UNICODE, character));
    default: return false;
    }
}

/* In words; 0 for what is not an item. */
static size_t item_size(const uint32_t *item) {
    switch (item[0]) {
    case SRE_NEGATE: return 1;
    case SRE_LITERAL: return 2;
    case SRE_CATEGORY: return item[1] < SRE_CATEGORY_COUNT ? 2 : 0;
    case SRE_CHARSET: return 1 + BITMAP_WORDS;
    case SRE_BIGCHARSET: return 2 + BLOCK_INDEX_WORDS + (size_t)item[1] * BITMAP_WORDS;
    case SRE_RANGE:
    case SRE_RANGE_UNI_IGNORE: return 3;
    default: return 0;
    }
}

static bool class_accepts(const uint32_t *item, uint32_t character, uint32_t other_case) {
    bool negated = false;
    for (; item[0] != SRE_FAILURE; item += item_size(item)) {
        negated ^= item[0] == SRE_NEGATE;
        if (item_accepts(item, character) ||
            (other_case != character && item_accepts(item, other_case)))
            return !negated;
    }
    return negated;
}

bool charset_code_accepts(const uint32_t *code, uint32_t character) {
    SreOperation operation = sre_operation(code[0]);
    uint32_t lower = fold_to_lower(operation.folding, character);
    uint32_t upper =
        operation.folding == FOLD_LOCALE ? fold_to_upper(FOLD_LOCALE, character) : lower;
    switch (operation.opcode) {
    case SRE_ANY: return character != '\n';
    case SRE_ANY_ALL: return true;
    case SRE_LITERAL: return lower == code[1] || upper == code[1];
    case SRE_NOT_LITERAL: return lower != code[1] && upper != code[1];
    case SRE_CATEGORY: return item_accepts(code, character);
    default: return class_accepts(code + 2, lower, upper);
    }
}

/* Properties alone can stand for several categories, or for one that is negated. */
static void note_category(CharSet *set, SreCategory category) {
    set->uses_locale |= (category & ~1U) == SRE_LOCALE_WORD;
    if (category < SRE_UNICODE_DIGIT) return;
    bool negated = category & 1;
    if (set->wide == WIDE_NONE)
        set->wide = negated ? WIDE_WITHOUT_FLAGS : WIDE_WITH_FLAGS;
    else if (negated || set->wide != WIDE_WITH_FLAGS)
        set->wide = WIDE_SOME;
    set->flags |= category_flags(category);
}

static void note_item(CharSet *set, const uint32_t *item) {
    if (item[0] == SRE_CATEGORY)
        note_category(set, item[1]);
    else if (item[0] == SRE_BIGCHARSET || item[0] == SRE_RANGE_UNI_IGNORE ||
             ((item[0] == SRE_LITERAL || item[0] == SRE_RANGE) &&
              item[item_size(item) - 1] >= NARROW_COUNT))
        set->wide = WIDE_SOME;
}

/* A character with no properties shows whether the set is negated. */
static void settle_wide_members(CharSet *set) {
    enum { PLAIN_CHARACTER = 0x10FFFF };
    if (set->wide == WIDE_SOME) return;
    bool has_plain = charset_code_accepts(set->code, PLAIN_CHARACTER);
    if (set->wide == WIDE_NONE)
        set->wide = has_plain ? WIDE_ALL : WIDE_NONE;
    else
        set->wide = has_plain ? WIDE_WITHOUT_FLAGS : WIDE_WITH_FLAGS;
}

static const uint32_t *read_class(CharSet *set, const uint32_t *code, const uint32_t *end) {
    if (code[1] < 2 || code[1] >= end - code || code[code[1]] != SRE_FAILURE) return NULL;
    const uint32_t *last = code + code[1];
    for (const uint32_t *item = code + 2; item < last; item += item_size(item)) {
        if (item_size(item) == 0 || item_size(item) > (size_t)(last - item)) return NULL;
        note_item(set, item);
    }
    return last + 1;
}

static const uint32_t *read_test(CharSet *set, const uint32_t *code, const uint32_t *end) {
    uint32_t opcode = sre_operation(code[0]).opcode;
    if (opcode == SRE_ANY || opcode == SRE_ANY_ALL) return code + 1;
    if (end - code < 2) return NULL;
    if (opcode == SRE_IN) return read_class(set, code, end);
    if (opcode != SRE_LITERAL && opcode != SRE_NOT_LITERAL && opcode != SRE_CATEGORY) return NULL;
    if (opcode == SRE_CATEGORY && item_size(code) == 0) return NULL;
    note_item(set,
              (const uint32_t[]){opcode == SRE_CATEGORY ? SRE_CATEGORY : SRE_LITERAL, code[1]});
    return code + 2;
}

static void fill_table(CharSet *set) {
    int lacking = 0;
    for (int character = 0; character < NARROW_COUNT; character++) {
        set->has[character] = charset_code_accepts(set->code, (uint32_t)character);
        if (!set->has[character] && lacking++ < MAX_STOPS)
            memset(set->stops + lacking - 1, character, (size_t)(MAX_STOPS - lacking) + 1);
    }
    set->has_stops = lacking > 0 && lacking <= MAX_STOPS;
}

const uint32_t *charset_read(CharSet *set, const uint32_t *code, const uint32_t *end) {
    if (code >= end) return NULL;
    Folding folding = sre_operation(code[0]).folding;
    *set = (CharSet){.code = code,
                     .wide = folding == FOLD_UNICODE ? WIDE_SOME : WIDE_NONE,
                     .uses_locale = folding == FOLD_LOCALE};
    const uint32_t *next = read_test(set, code, end);
    if (!next) return NULL;
    settle_wide_members(set);
    fill_table(set);
    return next;
}
