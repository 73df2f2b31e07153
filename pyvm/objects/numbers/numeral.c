/* Numbers to and from text. The syntax is lib/number's; the errors and the digit limit are here. */
#include "pyvm/objects/numbers/numeral.h"

#include <float.h>
#include <stdio.h>

#include "lib/base/ascii.h"
#include "lib/number/parse.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/numbers/long_jobs.h"
#include "pyvm/objects/text/builder.h"
#include "pyvm/objects/text/storage.h"

#define LIMIT_EXCEEDED "Exceeds the limit (%d digits) for integer string conversion"
#define LIMIT_ADVICE "; use sys.set_int_max_str_digits() to increase the limit"

enum { SHORT_DIGITS = 360, LEAST_DIGITS_IN_LIMB = 12 };

int int_digit_limit = INTEGER_DEFAULT_DIGIT_LIMIT;

Text numeral_of_str(Value string, Buffer *storage) {
    if (as_str(string)->is_ascii)
        return (Text){(const char *)as_str(string)->data, (size_t)str_length(string)};
    Text text = str_text(string);
    if (!text.data) return text;
    number_append_as_ascii(storage, text);
    return storage->failed ? (Text){raise_memory_error()} : buffer_text(storage);
}

static Text view_text(const BufferView *view) {
    return (Text){view->data ? (const char *)view->data : "", (size_t)view->length};
}

static bool is_over_digit_limit(size_t digits) {
    return int_digit_limit > 0 && digits > (size_t)int_digit_limit;
}

/* Neighbouring digits are joined into pairs, those into fours, and those into the whole. */
static ALWAYS_INLINE uint64_t eight_digits_value(const char *digits) {
    uint64_t word;
    memcpy(&word, digits, sizeof word);
    word = (word & 0x0F0F0F0F0F0F0F0F) * (10 << 8 | 1) >> 8;
    word = (word & 0x00FF00FF00FF00FF) * (100 << 16 | 1) >> 16;
    return (word & 0x0000FFFF0000FFFF) * (10000ULL << 32 | 1) >> 32;
}

/* As many digits as fit a limb are taken at a time. That is quadratic, but quicker than GMP's way
 * for all but long numbers. */
static ALWAYS_INLINE Value accumulate_digits(const IntegerText *scanned, mp_limb_t base) {
    mp_limb_t limbs[SHORT_DIGITS / LEAST_DIGITS_IN_LIMB + 1];
    limbs[0] = 0;
    const mp_limb_t largest_scale = UINT64_MAX / base;
    const char *cursor = scanned->digits.data, *end = cursor + scanned->digits.length;
    const bool is_unbroken = scanned->digit_count == scanned->digits.length;
    ssize_t count = 1;
    while (cursor < end) {
        mp_limb_t chunk = 0, scale = 1;
        for (; base == 10 && is_unbroken && end - cursor >= 8 && scale < 10000000000;
             cursor += 8, scale *= 100000000)
            chunk = chunk * 100000000 + eight_digits_value(cursor);
        for (; cursor < end && scale <= largest_scale; cursor++) {
            if (*cursor == '_') continue;
            chunk = chunk * base + digit_value(*cursor);
            scale *= base;
        }
        for (ssize_t i = 0; i < count; i++) {
            DoubleLimb sum = (DoubleLimb)limbs[i] * scale + chunk;
            limbs[i] = (mp_limb_t)sum;
            chunk = (mp_limb_t)(sum >> LIMB_BITS);
        }
        if (chunk) limbs[count++] = chunk;
    }
    return int_from_limbs((Limbs){limbs, count, scanned->negative});
}

/* NULL with nothing raised if the syntax is wrong. */
static Value parse_int(Text text, int base) {
    IntegerText scanned;
    if (!integer_scan(text, base, &scanned)) return NULL;
    if ((scanned.base & (scanned.base - 1)) && is_over_digit_limit(scanned.digit_count))
        return raise_error(ValueError, LIMIT_EXCEEDED ": value has %zu digits" LIMIT_ADVICE,
                           int_digit_limit, scanned.digit_count);
    if (scanned.fits) return int_from(scanned.value);
    if (scanned.digit_count > SHORT_DIGITS) return big_from_digits(&scanned);
    return scanned.base == 10 ? accumulate_digits(&scanned, 10)
                              : accumulate_digits(&scanned, (mp_limb_t)scanned.base);
}

static Value raise_invalid_literal(Value text, int base) {
    return raise_error(ValueError, "invalid literal for int() with base %d: %.200R", base, text);
}

Value int_from_str(Value text, int base) {
    SCOPED_BUFFER storage = {0};
    Text ascii = numeral_of_str(text, &storage);
    Value number = ascii.data ? parse_int(ascii, base) : FAILURE;
    return number || error_pending() ? number : raise_invalid_literal(text, base);
}

static bool acquire_text(Value source, BufferView *view) {
    if (!value_has_buffer(source)) return false;
    if (view_acquire(source, view, VIEW_SIMPLE)) return true;
    error_clear();
    return false;
}

Value int_from_numeral(Value source, int base) {
    if (is_str(source)) return int_from_str(source, base);
    RELEASED BufferView view = {0};
    if (!acquire_text(source, &view)) return NOT_IMPLEMENTED;
    Value number = parse_int(view_text(&view), base);
    if (number || error_pending()) return number;
    OWNED Value shown = bytes_from(view.data, view.length < 200 ? view.length : 200);
    return shown ? raise_invalid_literal(shown, base) : FAILURE;
}

Value float_from_numeral(Value source) {
    SCOPED_BUFFER storage = {0};
    RELEASED BufferView view = {0};
    if (!is_str(source) && !acquire_text(source, &view)) return NOT_IMPLEMENTED;
    Text text = is_str(source) ? numeral_of_str(source, &storage) : view_text(&view);
    double number;
    if (!text.data) return FAILURE;
    if (real_parse(text, &number)) return float_from(number);
    return raise_error(ValueError, "could not convert string to float: %R", source);
}

static Value raise_too_many_digits(void) {
    return raise_error(ValueError, LIMIT_EXCEEDED LIMIT_ADVICE, int_digit_limit);
}

/* The four lowest digits of `window`, each moved to a byte of its own. */
static ALWAYS_INLINE void write_four_digits(uint8_t *target, mp_limb_t window, int bits) {
    const uint32_t each = 0x01010101, mask = (1U << bits) - 1, low = (uint32_t)window;
    uint32_t digits = bits == 1 ? ((low & 15) * 0x08040201 >> 3) & each
                                : (low >> 3 * bits & mask) | (low >> 2 * bits & mask) << 8 |
                                      (low >> bits & mask) << 16 | (low & mask) << 24;
    if (bits == 4) digits += ((digits + 6 * each) >> 4 & each) * ('a' - '0' - 10);
    digits += '0' * each;
    memcpy(target, &digits, sizeof digits);
}

/* `bits` is the size of a digit: 1, 3 or 4. Whole groups of digits are written at a time. */
static ALWAYS_INLINE Value limbs_to_str(Limbs limbs, int bits) {
    const int group = LIMB_BITS / bits / 4 * 4;
    const mp_limb_t top = limbs.count ? limbs.data[limbs.count - 1] : 0;
    ssize_t size = top ? limbs.count * LIMB_BITS - __builtin_clzll(top) : 1,
            left = (size + bits - 1) / bits;
    Value text = str_new(limbs.is_negative + 2 + left, CEILING_ASCII);
    if (!text) return FAILURE;
    uint8_t *digits = as_str(text)->data;
    if (limbs.is_negative) *digits++ = '-';
    *digits++ = '0';
    *digits++ = bits == 4 ? 'x' : bits == 3 ? 'o' : 'b';
    for (ssize_t place = 0; left > 0; place += group * bits) {
        ssize_t index = place / LIMB_BITS;
        DoubleLimb high = index + 1 < limbs.count ? limbs.data[index + 1] : 0;
        mp_limb_t window =
            (mp_limb_t)((high << LIMB_BITS | limbs.data[index]) >> place % LIMB_BITS);
        int count = left < group ? (int)left : group;
        for (; count >= 4; count -= 4, window >>= 4 * bits)
            write_four_digits(digits + (left -= 4), window, bits);
        for (; count > 0; count--, window >>= bits)
            digits[--left] = (uint8_t)HEX_DIGITS[window & ((1U << bits) - 1)];
    }
    return text;
}

/* Up to two limbs, in base 10. */
static Value short_to_decimal(Limbs limbs) {
    enum { PART_DIGITS = 18 };
    const int64_t part = 1000000000000000000;
    uint8_t text[3 * PART_DIGITS], *end = text + sizeof text, *start = end;
    memset(text, '0', sizeof text);
    DoubleLimb rest = limbs_magnitude(limbs);
    for (; rest > INT64_MAX; start -= PART_DIGITS) {
        DoubleLimb quotient = rest / part;
        decimal_write(start, (int64_t)(rest - quotient * part));
        rest = quotient;
    }
    int64_t head = limbs.is_negative ? -(int64_t)rest : (int64_t)rest;
    decimal_write(start, head);
    start -= decimal_length(head);
    return str_from_ascii((const char *)start, end - start);
}

static NOINLINE Value long_to_decimal(Limbs limbs) {
    STR_BUILDER(out);
    if (limbs.is_negative) builder_append_character(&out, '-');
    limbs.is_negative = false;
    mpz_srcptr magnitude = limbs_as_mpz(limbs, (mpz_t){0});
    size_t most_digits = mpz_sizeinbase(magnitude, 10); /* exact, or one too many */
    if (is_over_digit_limit(most_digits - 1)) return raise_too_many_digits();
    if (builder_reserve(&out, (ssize_t)most_digits + 2, 0)) {
        if (!big_write_digits(magnitude, (char *)builder_end(&out))) return FAILURE;
        size_t digits = strlen((char *)builder_end(&out));
        if (is_over_digit_limit(digits)) return raise_too_many_digits();
        out.length += (ssize_t)digits;
    }
    return builder_finish(&out);
}

Value int_to_str(Value number, int base) {
    if (base == 10 && is_small_int(number)) return str_from_integer(small_int_value(number));
    Limbs limbs = LIMBS(number);
    if (base == 10) return limbs.count <= 2 ? short_to_decimal(limbs) : long_to_decimal(limbs);
    return base == 16  ? limbs_to_str(limbs, 4)
           : base == 8 ? limbs_to_str(limbs, 3)
                       : limbs_to_str(limbs, 1);
}

Value float_to_hex(double number) {
    if (!isfinite(number)) return str_from(isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
    const char *sign = signbit(number) ? "-" : "";
    if (number == 0) return str_printf("%s0x0.0p+0", sign);
    int exponent = isnormal(number) ? ilogb(number) : DBL_MIN_EXP - 1;
    uint64_t mantissa = (uint64_t)ldexp(fabs(number), DBL_MANT_DIG - 1 - exponent);
    char text[32];
    snprintf(text, sizeof text, "%s0x%d.%013llxp%+d", sign, (int)(mantissa >> (DBL_MANT_DIG - 1)),
             mantissa & ((1ULL << (DBL_MANT_DIG - 1)) - 1), exponent);
    return str_from(text);
}

/* The leading bits of a hexadecimal float; the lowest is set if any that were dropped are. */
typedef struct HexFloat {
    uint64_t mantissa;
    int64_t exponent;
} HexFloat;

static const char *scan_hex_digits(const char *cursor, HexFloat *number, bool is_fraction) {
    for (; digit_value(*cursor) < 16; cursor++) {
        bool has_room = number->mantissa >> 60 == 0;
        number->mantissa = has_room ? number->mantissa << 4 | digit_value(*cursor)
                                    : number->mantissa | (*cursor != '0');
        number->exponent += 4 * (!has_room - is_fraction);
    }
    return cursor;
}

/* These two return the end of what they read, or NULL if the syntax is wrong. */
static const char *scan_hex_exponent(const char *cursor, HexFloat *number) {
    bool is_negative = *cursor == '-';
    cursor += is_negative || *cursor == '+';
    if (digit_value(*cursor) >= 10) return NULL;
    int64_t exponent = 0;
    for (; digit_value(*cursor) < 10; cursor++)
        if (exponent < INT64_MAX / 100) exponent = exponent * 10 + digit_value(*cursor);
    number->exponent += is_negative ? -exponent : exponent;
    return cursor;
}

static const char *scan_hex_float(const char *start, HexFloat *number) {
    if (start[0] == '0' && ascii_to_lower(start[1]) == 'x') start += 2;
    const char *cursor = scan_hex_digits(start, number, false);
    bool has_point = *cursor == '.';
    if (has_point) cursor = scan_hex_digits(cursor + 1, number, true);
    if (cursor - start == has_point) return NULL;
    return ascii_to_lower(*cursor) == 'p' ? scan_hex_exponent(cursor + 1, number) : cursor;
}

/* Rounds once, to nearest and ties to even, also where the result is subnormal. */
static double round_hex_float(HexFloat number) {
    if (number.mantissa == 0) return 0;
    if (number.exponent > DBL_MAX_EXP) return INFINITY;
    int64_t excess = 64 - __builtin_clzll(number.mantissa) - DBL_MANT_DIG;
    int64_t below_least = DBL_MIN_EXP - DBL_MANT_DIG - number.exponent;
    if (below_least > excess) excess = below_least;
    if (excess <= 0) return ldexp((double)number.mantissa, (int)number.exponent);
    if (excess > 64) return 0;
    DoubleLimb wide = number.mantissa;
    wide += ((DoubleLimb)1 << (excess - 1)) - 1 + (wide >> excess & 1);
    return ldexp((double)(uint64_t)(wide >> excess), (int)(number.exponent + excess));
}

Value float_from_hex(Value text) {
    static const char SPACES[] = " \t\n\v\f\r";
    size_t length;
    const char *data = str_utf8(text, &length);
    if (!data) return FAILURE;
    const char *start = data + strspn(data, SPACES);
    const char *digits = start + (*start == '-' || *start == '+');
    bool is_named = ascii_to_lower(*digits) == 'i' || ascii_to_lower(*digits) == 'n';
    HexFloat scanned = {0};
    double number = 0;
    const char *end =
        is_named
            ? start + real_parse_prefix((Text){start, length - (size_t)(start - data)}, &number)
            : scan_hex_float(digits, &scanned);
    if (!end || end + strspn(end, SPACES) != data + length)
        return raise_error(ValueError, "invalid hexadecimal floating-point string");
    if (is_named) return float_from(number);
    number = round_hex_float(scanned);
    if (isinf(number))
        return raise_error(OverflowError, "hexadecimal value too large to represent as a float");
    return float_from(*start == '-' ? -number : number);
}
