/* Classes of characters, and changes of case. In bytes, only ASCII has either. */
#include "lib/unicode/properties.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/shared/methods.h"

enum { CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2, ASCII_CASE_BIT = 0x20 };

enum {
    OF_SIGN = UNICODE_PRINTABLE,
    OF_DIGIT = OF_SIGN | UNICODE_DECIMAL | UNICODE_DIGIT | UNICODE_NUMERIC,
    OF_CAPITAL = OF_SIGN | UNICODE_ALPHA | UNICODE_CASED | UNICODE_UPPERCASE,
    OF_SMALL = OF_SIGN | UNICODE_ALPHA | UNICODE_CASED | UNICODE_LOWERCASE,
};

/* Whether the span holds only bytes, or only ASCII. */
static ALWAYS_INLINE bool is_simple(Span span) {
    return span.is_ascii || span.family != FAMILY_STR;
}

static ALWAYS_INLINE uint32_t simple_flags(uint8_t byte) {
    static const uint16_t flags[256] = {
        [' ' ... '/'] = OF_SIGN,    ['0' ... '9'] = OF_DIGIT, [':' ... '@'] = OF_SIGN,
        ['A' ... 'Z'] = OF_CAPITAL, ['[' ... '`'] = OF_SIGN,  ['a' ... 'z'] = OF_SMALL,
        ['{' ... '~'] = OF_SIGN,
    };
    return flags[byte];
}

/* All ones in each lane whose `simple_flags` have any of these. */
static ALWAYS_INLINE Lanes lanes_having(Lanes lanes, uint32_t flags) {
    if (flags & OF_SIGN) return (Lanes)(lanes - ' ' <= '~' - ' ');
    Lanes found = {0};
    if (flags & OF_DIGIT) found |= (Lanes)(lanes - '0' < 10);
    if (flags & OF_CAPITAL) found |= (Lanes)(lanes - 'A' < 26);
    if (flags & OF_SMALL) found |= (Lanes)(lanes - 'a' < 26);
    return found;
}

static ALWAYS_INLINE uint32_t flags_at(Span span, ssize_t index) {
    return unicode_record(span_at(span, index))->flags;
}

typedef enum { HAS, LACKS } Test;

/* Whether any character has one of the flags, or lacks them all. */
static ALWAYS_INLINE bool any_character(Span span, Test test, uint32_t flags) {
    if (!is_simple(span)) {
        for (ssize_t index = 0; index < span.length; index++)
            if (!(flags_at(span, index) & flags) == (test == LACKS)) return true;
        return false;
    }
    const unsigned none = test == LACKS ? 0xFFFF : 0;
    for (; span.length > LANES_SIZE; span = span_slice(span, LANES_SIZE, span.length))
        if (lanes_mask(1, lanes_having(lanes_load(span.data), flags)) != none) return true;
    return span.length > 0 &&
           lanes_mask(1, lanes_having(lanes_load_few(span.data, (size_t)span.length), flags)) !=
               none;
}

static ALWAYS_INLINE Value all_have(Value self, uint32_t flags) {
    Span span = span_of(self);
    return bool_from(span.length > 0 && !any_character(span, LACKS, flags));
}

Value text_isalnum_method(Value self, const Arg *args) {
    return all_have(self, UNICODE_ALPHANUMERIC);
}

Value text_isalpha_method(Value self, const Arg *args) {
    return all_have(self, UNICODE_ALPHA);
}

Value text_isdecimal_method(Value self, const Arg *args) {
    return all_have(self, UNICODE_DECIMAL);
}

Value text_isdigit_method(Value self, const Arg *args) {
    return all_have(self, UNICODE_DIGIT);
}

Value text_isnumeric_method(Value self, const Arg *args) {
    return all_have(self, UNICODE_NUMERIC);
}

Value text_isprintable_method(Value self, const Arg *args) {
    return str_length(self) == 0 ? TRUE : all_have(self, UNICODE_PRINTABLE);
}

Value text_isascii_method(Value self, const Arg *args) {
    return bool_from(is_str(self) ? as_str(self)->is_ascii
                                  : span_ceiling(span_of(self)) == CEILING_ASCII);
}

static ALWAYS_INLINE Value has_only_case(Value self, uint32_t wanted, uint32_t opposite) {
    Span span = span_of(self);
    return bool_from(!any_character(span, HAS, opposite | UNICODE_TITLECASE) &&
                     any_character(span, HAS, wanted));
}

Value text_islower_method(Value self, const Arg *args) {
    return has_only_case(self, UNICODE_LOWERCASE, UNICODE_UPPERCASE);
}

Value text_isupper_method(Value self, const Arg *args) {
    return has_only_case(self, UNICODE_UPPERCASE, UNICODE_LOWERCASE);
}

typedef enum { FLIP_TO_LOWER, FLIP_TO_UPPER, FLIP_BOTH, FLIP_TO_TITLE, FLIP_LATIN1_TO_LOWER } Flip;

/* The bit to flip in each byte. `before` has the byte that comes before each. */
static ALWAYS_INLINE Lanes case_flips(Lanes lanes, Lanes before, Flip flip) {
    Lanes capitals = lanes_having(lanes, UNICODE_UPPERCASE),
          smalls = lanes_having(lanes, UNICODE_LOWERCASE);
    Lanes in_word = lanes_having(before, UNICODE_CASED);
    Lanes latin1_capitals = (Lanes)((lanes - 0xC0 < 31) & (lanes != 0xD7));
    return ASCII_CASE_BIT & (flip == FLIP_TO_LOWER   ? capitals
                             : flip == FLIP_TO_UPPER ? smalls
                             : flip == FLIP_BOTH     ? capitals | smalls
                             : flip == FLIP_TO_TITLE ? (capitals & in_word) | (smalls & ~in_word)
                                                     : capitals | latin1_capitals);
}

/* The same for the block, or the one byte, at an index. That of a block is not 0. */
static ALWAYS_INLINE Lanes block_flips(Span span, ssize_t index, Flip flip) {
    return case_flips(lanes_load(span.data + index), lanes_load(span.data + index - 1), flip);
}

static ALWAYS_INLINE uint8_t byte_flip(Span span, ssize_t index, Flip flip) {
    uint8_t byte = span.data[index];
    if (flip == FLIP_LATIN1_TO_LOWER) return case_flips((Lanes){byte}, (Lanes){0}, flip)[0];
    bool lowers = flip == FLIP_TO_LOWER || (flip == FLIP_TO_TITLE && index > 0 &&
                                            simple_flags(span.data[index - 1]) & UNICODE_CASED);
    uint32_t changed = flip == FLIP_BOTH ? UNICODE_CASED
                       : lowers          ? UNICODE_UPPERCASE
                                         : UNICODE_LOWERCASE;
    return simple_flags(byte) & changed ? ASCII_CASE_BIT : 0;
}

static bool is_simple_title(Span span) {
    ssize_t index = 1;
    if (!any_character(span, HAS, UNICODE_CASED) || byte_flip(span, 0, FLIP_TO_TITLE)) return false;
    for (; index + LANES_SIZE <= span.length; index += LANES_SIZE)
        if (lanes_mask(1, (Lanes)(block_flips(span, index, FLIP_TO_TITLE) != 0))) return false;
    while (index < span.length && !byte_flip(span, index, FLIP_TO_TITLE))
        index++;
    return index == span.length;
}

Value text_istitle_method(Value self, const Arg *args) {
    Span span = span_of(self);
    if (is_simple(span)) return bool_from(is_simple_title(span));
    bool has_words = false, in_word = false;
    for (ssize_t index = 0; index < span.length; index++) {
        uint32_t flags = flags_at(span, index);
        bool capital = flags & (UNICODE_UPPERCASE | UNICODE_TITLECASE);
        bool small = !capital && (flags & UNICODE_LOWERCASE);
        if (in_word ? capital : small) return FALSE;
        in_word = capital || small;
        has_words |= in_word;
    }
    return bool_from(has_words);
}

/* Whether the nearest character on that side, other than marks and the like, is a cased letter. */
static bool has_cased_neighbour(Span span, ssize_t index, ssize_t step) {
    for (index += step; index >= 0 && index < span.length; index += step) {
        uint32_t flags = flags_at(span, index);
        if (!(flags & UNICODE_CASE_IGNORABLE)) return flags & UNICODE_CASED;
    }
    return false;
}

static NOINLINE void append_mapped_slowly(Builder *out, Span span, ssize_t index, UnicodeCase to) {
    uint32_t mapped[UNICODE_MAX_CASE_LENGTH] = {span_at(span, index)};
    int count = 1;
    if (mapped[0] == CAPITAL_SIGMA && to == UNICODE_TO_LOWER &&
        has_cased_neighbour(span, index, -1) && !has_cased_neighbour(span, index, 1))
        mapped[0] = FINAL_SIGMA;
    else
        count = unicode_map_case(mapped[0], to, mapped);
    for (int at = 0; at < count; at++)
        builder_append_character(out, mapped[at]);
}

static ALWAYS_INLINE void append_mapped(Builder *out, Span span, ssize_t index, UnicodeCase to) {
    uint32_t character = span_at(span, index);
    if (character > CEILING_ASCII) {
        append_mapped_slowly(out, span, index, to);
        return;
    }
    uint32_t first = to == UNICODE_TO_LOWER || to == UNICODE_TO_FOLDED ? 'A' : 'a';
    builder_append_character(out, character ^ (character - first < 26 ? ASCII_CASE_BIT : 0));
}

/* For bytes, for ASCII, and for putting Latin-1 in lower case. The last block overlaps the one
 * before it. `first` is for the first character. */
static ALWAYS_INLINE Value flip_letters(Span span, Flip first, Flip flip) {
    uint8_t *data;
    Value result = family_new(span.family, span.length, span_storage_ceiling(span), &data);
    if (!result || span.length == 0) return result;
    data[0] = span.data[0] ^ byte_flip(span, 0, first);
    for (ssize_t index = 1; span.length <= LANES_SIZE && index < span.length; index++)
        data[index] = span.data[index] ^ byte_flip(span, index, flip);
    for (ssize_t index = 1; span.length > LANES_SIZE && index < span.length; index += LANES_SIZE) {
        if (index > span.length - LANES_SIZE) index = span.length - LANES_SIZE;
        lanes_store(data + index, lanes_load(span.data + index) ^ block_flips(span, index, flip));
    }
    return result;
}

static NOINLINE Value map_each(Value self, UnicodeCase to) {
    Span span = str_span(self);
    STR_BUILDER(out);
    builder_reserve(&out, span.length, 0);
    for (ssize_t index = 0; index < span.length; index++)
        append_mapped(&out, span, index, to);
    return builder_finish(&out);
}

static ALWAYS_INLINE Value map_all(Value self, UnicodeCase to) {
    Span span = span_of(self);
    Flip flip = to == UNICODE_TO_UPPER ? FLIP_TO_UPPER : FLIP_TO_LOWER;
    if (span.is_ascii && span.length <= LANES_SIZE) {
        if (!any_character(span, HAS,
                           to == UNICODE_TO_UPPER ? UNICODE_LOWERCASE : UNICODE_UPPERCASE))
            return str_exact(self);
        if (span.length == 1) return str_from_character(span.data[0] ^ ASCII_CASE_BIT);
    }
    if (is_simple(span)) return flip_letters(span, flip, flip);
    if (span.width > 1 || to != UNICODE_TO_LOWER) return map_each(self, to);
    return flip_letters(span, FLIP_LATIN1_TO_LOWER, FLIP_LATIN1_TO_LOWER);
}

Value text_lower_method(Value self, const Arg *args) {
    return map_all(self, UNICODE_TO_LOWER);
}

Value text_upper_method(Value self, const Arg *args) {
    return map_all(self, UNICODE_TO_UPPER);
}

Value text_casefold_method(Value self, const Arg *args) {
    return map_all(self, UNICODE_TO_FOLDED);
}

Value text_capitalize_method(Value self, const Arg *args) {
    Span span = span_of(self);
    if (is_simple(span)) return flip_letters(span, FLIP_TO_UPPER, FLIP_TO_LOWER);
    if (span.width == 1 && span.data[0] <= CEILING_ASCII)
        return flip_letters(span, FLIP_TO_UPPER, FLIP_LATIN1_TO_LOWER);
    STR_BUILDER(out);
    for (ssize_t index = 0; index < span.length; index++)
        append_mapped(&out, span, index, index == 0 ? UNICODE_TO_TITLE : UNICODE_TO_LOWER);
    return builder_finish(&out);
}

Value text_title_method(Value self, const Arg *args) {
    Span span = span_of(self);
    if (is_simple(span)) return flip_letters(span, FLIP_TO_TITLE, FLIP_TO_TITLE);
    STR_BUILDER(out);
    bool in_word = false;
    for (ssize_t index = 0; index < span.length; index++) {
        append_mapped(&out, span, index, in_word ? UNICODE_TO_LOWER : UNICODE_TO_TITLE);
        in_word = flags_at(span, index) & UNICODE_CASED;
    }
    return builder_finish(&out);
}

Value text_swapcase_method(Value self, const Arg *args) {
    Span span = span_of(self);
    if (is_simple(span)) return flip_letters(span, FLIP_BOTH, FLIP_BOTH);
    STR_BUILDER(out);
    for (ssize_t index = 0; index < span.length; index++) {
        uint32_t flags = flags_at(span, index);
        if (flags & UNICODE_UPPERCASE)
            append_mapped(&out, span, index, UNICODE_TO_LOWER);
        else if (flags & UNICODE_LOWERCASE)
            append_mapped(&out, span, index, UNICODE_TO_UPPER);
        else
            builder_append_character(&out, span_at(span, index));
    }
    return builder_finish(&out);
}
