/* Classes of characters, and changes of case. In bytes, only ASCII has either. */
#include "lib/unicode/properties.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/shared/methods.h"

enum { CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2, ASCII_CASE_BIT = 0x20 };

static ALWAYS_INLINE uint32_t flags_at(Span span, ssize_t index) {
    uint32_t character = span_at(span, index);
    if (character > CEILING_ASCII && span.family != FAMILY_STR) return 0;
    return unicode_record(character)->flags;
}

static ALWAYS_INLINE Value all_have(Value self, uint32_t flags) {
    Span span = span_of(self);
    for (ssize_t index = 0; index < span.length; index++) {
        if (!(flags_at(span, index) & flags)) return FALSE;
    }
    return bool_from(span.length > 0);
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

Value text_isspace_method(Value self, const Arg *args) {
    Span span = span_of(self);
    for (ssize_t index = 0; index < span.length; index++) {
        if (!character_is_space(span_at(span, index), span.family)) return FALSE;
    }
    return bool_from(span.length > 0);
}

static Value has_only_case(Value self, uint32_t wanted, uint32_t opposite) {
    Span span = span_of(self);
    uint32_t seen = 0;
    for (ssize_t index = 0; index < span.length; index++) {
        seen |= flags_at(span, index);
        if (seen & (opposite | UNICODE_TITLECASE)) return FALSE;
    }
    return bool_from(seen & wanted);
}

Value text_islower_method(Value self, const Arg *args) {
    return has_only_case(self, UNICODE_LOWERCASE, UNICODE_UPPERCASE);
}

Value text_isupper_method(Value self, const Arg *args) {
    return has_only_case(self, UNICODE_UPPERCASE, UNICODE_LOWERCASE);
}

Value text_istitle_method(Value self, const Arg *args) {
    Span span = span_of(self);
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
    else if (span.family == FAMILY_STR)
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

/* The bit to flip in each byte: in the 26 letters from `first` on, and in Latin-1's capitals. */
static ALWAYS_INLINE Lanes case_flips(Lanes lanes, uint8_t first, bool lowers_latin1) {
    Lanes letters = (Lanes)(lanes - first < 26);
    if (lowers_latin1) letters |= (Lanes)((lanes - 0xC0 < 31) & (lanes != 0xD7));
    return letters & ASCII_CASE_BIT;
}

/* For bytes, for ASCII, and for putting Latin-1 in lower case. */
static ALWAYS_INLINE Value flip_letters(Span span, uint8_t first) {
    bool lowers_latin1 = span.family == FAMILY_STR && !span.is_ascii;
    uint8_t *data;
    Value result = family_new(span.family, span.length, span_storage_ceiling(span), &data);
    if (!result) return FAILURE;
    ssize_t index = 0;
    for (; index + LANES_SIZE <= span.length; index += LANES_SIZE) {
        Lanes lanes = lanes_load(span.data + index);
        lanes_store(data + index, lanes ^ case_flips(lanes, first, lowers_latin1));
    }
    for (; index < span.length; index++)
        data[index] =
            span.data[index] ^ case_flips((Lanes){span.data[index]}, first, lowers_latin1)[0];
    return result;
}

/* Whether a short ASCII str has any of the 26 letters from `first` on. The block ends with the
 * text, and so starts in its header. */
static ALWAYS_INLINE bool has_letters(Span span, uint8_t first) {
    Lanes lanes = lanes_load(span.data + span.length - LANES_SIZE);
    return lanes_mask(1, (Lanes)(lanes - first < 26)) >> (LANES_SIZE - span.length);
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
    uint8_t first = to == UNICODE_TO_UPPER ? 'a' : 'A';
    if (span.is_ascii && span.length <= LANES_SIZE) {
        if (!has_letters(span, first)) return str_exact(self);
        if (span.length == 1) return str_from_character(span.data[0] ^ ASCII_CASE_BIT);
    }
    bool by_flipping =
        span.is_ascii || span.family != FAMILY_STR || (span.width == 1 && to == UNICODE_TO_LOWER);
    return by_flipping ? flip_letters(span, first) : map_each(self, to);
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
    if (span.family == FAMILY_STR && span.width == 1 && span.length > 0 &&
        span.data[0] <= CEILING_ASCII) {
        Value lower = flip_letters(span, 'A');
        if (lower)
            as_str(lower)->data[0] ^= case_flips((Lanes){as_str(lower)->data[0]}, 'a', false)[0];
        return lower;
    }
    FAMILY_BUILDER(out, span.family);
    for (ssize_t index = 0; index < span.length; index++)
        append_mapped(&out, span, index, index == 0 ? UNICODE_TO_TITLE : UNICODE_TO_LOWER);
    return builder_finish(&out);
}

Value text_title_method(Value self, const Arg *args) {
    Span span = span_of(self);
    FAMILY_BUILDER(out, span.family);
    bool in_word = false;
    for (ssize_t index = 0; index < span.length; index++) {
        append_mapped(&out, span, index, in_word ? UNICODE_TO_LOWER : UNICODE_TO_TITLE);
        in_word = flags_at(span, index) & UNICODE_CASED;
    }
    return builder_finish(&out);
}

Value text_swapcase_method(Value self, const Arg *args) {
    Span span = span_of(self);
    FAMILY_BUILDER(out, span.family);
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
