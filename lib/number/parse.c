/* The syntax of numbers in text. */
#include "lib/number/parse.h"

#include <math.h>

#include "lib/number/decimal.h"
#include "lib/number/workspace.h"
#include "lib/unicode/properties.h"
#include "lib/unicode/utf8.h"

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static ALWAYS_INLINE void skip(Text *text, size_t count) {
    *text = text_slice(*text, count, text->length);
}

static ALWAYS_INLINE Text stripped(Text text) {
    while (text.length && is_space(text.data[0]))
        skip(&text, 1);
    while (text.length && is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

/* Skips `word`, in either case, if the text starts with it. */
static ALWAYS_INLINE bool take(Text *text, const char *word) {
    size_t length = strlen(word);
    if (text->length < length) return false;
    for (size_t at = 0; at < length; at++)
        if (text->data[at] != word[at] && text->data[at] != ascii_to_upper(word[at])) return false;
    skip(text, length);
    return true;
}

/* Skips a sign, and says whether it was a minus. */
static ALWAYS_INLINE bool take_sign(Text *text) {
    bool is_minus = text->length && text->data[0] == '-';
    if (is_minus || (text->length && text->data[0] == '+')) skip(text, 1);
    return is_minus;
}

static ALWAYS_INLINE size_t take_digits(Text *text) {
    size_t count = 0;
    while (count < text->length && ascii_is_digit(text->data[count]))
        count++;
    skip(text, count);
    return count;
}

/* Returns the base that the prefix names, if that agrees with `base`; otherwise 0. */
static int take_base_prefix(Text *text, int base) {
    if (text->length < 2 || text->data[0] != '0') return 0;
    int letter = ascii_to_lower(text->data[1]);
    int named = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
    if (!named || (base && base != named)) return 0;
    skip(text, 2);
    take(text, "_");
    return named;
}

/* How many digits of the base start the text. */
static size_t digits_length(Text text, unsigned base) {
    const uint64_t each = UINT64_MAX / UINT8_MAX;
    size_t length = 0;
    for (uint64_t word; base == 10 && length + sizeof word <= text.length; length += sizeof word) {
        memcpy(&word, text.data + length, sizeof word);
        word ^= '0' * each;
        if ((word | (word + 6 * each)) & 0xF0 * each) break;
    }
    while (length < text.length && digit_value(text.data[length]) < base)
        length++;
    return length;
}

/* Up to 18 decimal digits and nothing else, which is what most numerals are. */
static ALWAYS_INLINE bool scan_short_decimal(Text text, IntegerText *result) {
    if (text.length - 1 >= 18) return false;
    int64_t value = 0;
    for (size_t at = 0; at < text.length; at++) {
        if (!ascii_is_digit(text.data[at])) return false;
        value = value * 10 + (text.data[at] - '0');
    }
    *result = (IntegerText){text, text.length, 10, false, true, value};
    return true;
}

static NOINLINE bool scan_any_integer(Text text, int base, IntegerText *result) {
    text = stripped(text);
    bool negative = take_sign(&text);
    int named = take_base_prefix(&text, base);
    bool zeros_only = !base && !named && text.length && text.data[0] == '0';
    base = named ? named : base ? base : 10;
    uint64_t size = 0;
    size_t count = 0;
    bool overflowed = false, after_digit = false;
    for (size_t at = 0; at < text.length; at++) {
        if (text.data[at] == '_' && after_digit) {
            after_digit = false;
            continue;
        }
        unsigned digit = digit_value(text.data[at]);
        if (digit >= (unsigned)base || (zeros_only && digit)) return false;
        overflowed |= __builtin_mul_overflow(size, base, &size);
        overflowed |= __builtin_add_overflow(size, digit, &size);
        after_digit = true;
        count++;
        if (!overflowed) continue;
        size_t skipped = digits_length(text_slice(text, at + 1, text.length), (unsigned)base);
        count += skipped;
        at += skipped;
    }
    bool fits = !overflowed && size <= (uint64_t)INT64_MAX + negative;
    *result = (IntegerText){text, count, base, negative, fits, (int64_t)(negative ? -size : size)};
    return after_digit;
}

bool integer_scan(Text text, int base, IntegerText *result) {
    return (base == 10 && scan_short_decimal(text, result)) || scan_any_integer(text, base, result);
}

static mp_limb_t hexadecimal_limb(const char *digits) {
    mp_limb_t limb = 0;
#pragma GCC unroll 16
    for (int at = 0; at < GMP_NUMB_BITS / 4; at++)
        limb = limb << 4 | digit_value(digits[at]);
    return limb;
}

/* For a base that is a power of two. */
static void pack_digits(const IntegerText *integer, int bits, mpz_ptr result) {
    mp_limb_t *first = mpz_limbs_write(
        result, (mp_size_t)(integer->digit_count * (size_t)bits / GMP_NUMB_BITS + 1));
    mp_limb_t *next = first, limb = 0;
    const bool is_unbroken = integer->digit_count == integer->digits.length;
    int filled = 0;
    const char *start = integer->digits.data;
    for (const char *at = start + integer->digits.length; at > start;) {
        if (bits == 4 && filled == 0 && is_unbroken && at - start >= 16) {
            *next++ = hexadecimal_limb(at -= 16);
            continue;
        }
        mp_limb_t digit = digit_value(*--at);
        if (digit == NOT_A_DIGIT) continue;
        limb |= digit << filled;
        if ((filled += bits) < GMP_NUMB_BITS) continue;
        *next++ = limb;
        filled -= GMP_NUMB_BITS;
        limb = digit >> (bits - filled);
    }
    *next++ = limb;
    mpz_limbs_finish(result, integer->negative ? first - next : next - first);
}

void integer_text_to_mpz(const IntegerText *integer, mpz_ptr result) {
    if (__builtin_popcount((unsigned)integer->base) == 1) {
        pack_digits(integer, __builtin_ctz((unsigned)integer->base), result);
        return;
    }
    char *digits = workspace_allocate(integer->digits.length + 2), *end = digits;
    if (integer->negative) *end++ = '-';
    for (size_t at = 0; at < integer->digits.length; at++)
        if (integer->digits.data[at] != '_') *end++ = integer->digits.data[at];
    *end = '\0';
    mpz_set_str(result, digits, integer->base);
    workspace_free(digits);
}

static int64_t take_exponent(Text *text) {
    Text rest = *text;
    if (!take(&rest, "e")) return 0;
    bool negative = take_sign(&rest);
    const char *digit = rest.data;
    if (!take_digits(&rest)) return 0;
    int64_t exponent = 0;
    for (; digit < rest.data && exponent < INT64_MAX / 100; digit++)
        exponent = exponent * 10 + (*digit - '0');
    *text = rest;
    return negative ? -exponent : exponent;
}

static bool take_magnitude(Text *text, double *result) {
    Text rest = *text;
    size_t count = take_digits(&rest);
    if (take(&rest, ".")) count += take_digits(&rest);
    if (count) {
        const char *end = rest.data;
        *result = real_from_digits(text->data, end, take_exponent(&rest));
        *text = rest;
        return true;
    }
    bool infinite = take(text, "infinity") || take(text, "inf");
    *result = infinite ? INFINITY : NAN;
    return infinite || take(text, "nan");
}

size_t real_parse_prefix(Text text, double *result) {
    Text rest = text;
    bool negative = take_sign(&rest);
    if (!take_magnitude(&rest, result)) return 0;
    if (negative) *result = -*result;
    return text.length - rest.length;
}

/* Drops the underscores from *text, by way of `storage`. Each must lie between digits. */
static bool drop_underscores(Text *text, Buffer *storage) {
    if (!text->length || !memchr(text->data, '_', text->length)) return true;
    for (size_t at = 0; at < text->length; at++) {
        if (text->data[at] != '_')
            buffer_append_byte(storage, text->data[at]);
        else if (at == 0 || at + 1 == text->length || !ascii_is_digit(text->data[at - 1]) ||
                 !ascii_is_digit(text->data[at + 1]))
            return false;
    }
    *text = buffer_text(storage);
    return !storage->failed;
}

bool real_parse(Text text, double *result) {
    text = stripped(text);
    if (text.length == 0) return false;
    if (real_parse_prefix(text, result) == text.length) return true;
    char room[128];
    SCOPED_BUFFER storage = BUFFER_OVER(room);
    return drop_underscores(&text, &storage) && real_parse_prefix(text, result) == text.length;
}

/* One part of a complex number, in which a bare "j" stands for "1j". */
static bool take_part(Text *text, double *value, bool *imaginary) {
    bool negative = take_sign(text);
    bool has_number = take_magnitude(text, value);
    if (!has_number) *value = 1;
    if (negative) *value = -*value;
    *imaginary = take(text, "j");
    return has_number || *imaginary;
}

bool complex_parse(Text text, Complex *result) {
    char room[128];
    SCOPED_BUFFER storage = BUFFER_OVER(room);
    text = stripped(text);
    if (!drop_underscores(&text, &storage)) return false;
    if (text_ends_with(text, TEXT(")")) && take(&text, "("))
        text = stripped(text_slice(text, 0, text.length - 1));
    double first;
    bool imaginary;
    if (!take_part(&text, &first, &imaginary)) return false;
    *result = imaginary ? (Complex){0, first} : (Complex){first, 0};
    if (text.length == 0) return true;
    return !imaginary && (text.data[0] == '+' || text.data[0] == '-') &&
           take_part(&text, &result->imag, &imaginary) && imaginary && text.length == 0;
}

void number_append_as_ascii(Buffer *out, Text text) {
    for (const char *at = text.data; at < text.data + text.length;) {
        uint32_t c = utf8_next(&at);
        if (c >= 0x7F) {
            int digit = unicode_decimal(c);
            c = digit >= 0 ? '0' + (uint32_t)digit : unicode_has(c, UNICODE_SPACE) ? ' ' : '?';
        }
        buffer_append_byte(out, (int)c);
    }
}
