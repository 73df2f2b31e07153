/* Numbers to and from text. The syntax is lib/number's; the errors and the digit limit are here. */
#include "pyvm/objects/numbers/numeral.h"

#include <float.h>
#include <stdio.h>

#include "lib/base/ascii.h"
#include "lib/number/parse.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/numbers/long_jobs.h"
#include "pyvm/objects/text/builder.h"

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

/* As many digits as fit a limb are taken at a time. That is quadratic, but quicker than GMP's way
 * for all but long numbers. */
static Value accumulate_digits(const IntegerText *scanned) {
    mp_limb_t base = (mp_limb_t)scanned->base, limbs[SHORT_DIGITS / LEAST_DIGITS_IN_LIMB + 1] = {0};
    const mp_limb_t largest_scale = UINT64_MAX / base;
    const char *cursor = scanned->digits.data, *end = cursor + scanned->digits.length;
    ssize_t count = 1;
    while (cursor < end) {
        mp_limb_t chunk = 0, scale = 1;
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
    if (scanned.digit_count <= SHORT_DIGITS) return accumulate_digits(&scanned);
    return big_from_digits(&scanned);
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

static const char *prefix_of(int base) {
    return base == 10 ? "" : base == 16 ? "0x" : base == 8 ? "0o" : "0b";
}

static Value limb_to_str(mp_limb_t magnitude, bool is_negative, int base) {
    char text[sizeof "-0b" + LIMB_BITS], *end = text + sizeof text, *start = end;
    if (base == 10) {
        do
            *--start = (char)('0' + magnitude % 10);
        while (magnitude /= 10);
    } else {
        do
            *--start = HEX_DIGITS[magnitude & (mp_limb_t)(base - 1)];
        while (magnitude >>= __builtin_ctz((unsigned)base));
        memcpy(start -= 2, prefix_of(base), 2);
    }
    if (is_negative) *--start = '-';
    return str_from_ascii(start, end - start);
}

Value int_to_str(Value number, int base) {
    Limbs limbs = LIMBS(number);
    if (limbs.count <= 1) return limb_to_str(limbs.data[0], limbs.is_negative, base);
    STR_BUILDER(out);
    if (limbs.is_negative) builder_append_character(&out, '-');
    builder_append_ascii(&out, prefix_of(base));
    limbs.is_negative = false;
    mpz_srcptr magnitude = limbs_as_mpz(limbs, (mpz_t){0});
    size_t most_digits = mpz_sizeinbase(magnitude, base); /* exact, or one too many */
    if (base == 10 && is_over_digit_limit(most_digits - 1)) return raise_too_many_digits();
    if (builder_reserve(&out, (ssize_t)most_digits + 2, 0)) {
        if (!big_write_digits(magnitude, base, (char *)builder_end(&out))) return FAILURE;
        size_t digits = strlen((char *)builder_end(&out));
        if (base == 10 && is_over_digit_limit(digits)) return raise_too_many_digits();
        out.length += (ssize_t)digits;
    }
    return builder_finish(&out);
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
    if (start[0] == '0' && (start[1] | 0x20) == 'x') start += 2;
    const char *cursor = scan_hex_digits(start, number, false);
    bool has_point = *cursor == '.';
    if (has_point) cursor = scan_hex_digits(cursor + 1, number, true);
    if (cursor - start == has_point) return NULL;
    return (*cursor | 0x20) == 'p' ? scan_hex_exponent(cursor + 1, number) : cursor;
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
    bool is_named = (*digits | 0x20) == 'i' || (*digits | 0x20) == 'n';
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
