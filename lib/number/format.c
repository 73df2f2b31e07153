/* Laying out the digits of numbers. */
#include "lib/number/format.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "lib/base/ascii.h"
#include "lib/number/decimal.h"

/* Appends the digits at positions [from, to), where those outside the decimal's own are zeros. */
static void append_digits(Buffer *out, const Decimal *decimal, int64_t from, int64_t to) {
    if (from >= to || !buffer_reserve(out, (size_t)(to - from))) return;
    char *next = out->data + out->length;
    for (int64_t at = from; at < to; at++)
        *next++ = at >= 0 && at < decimal->count ? decimal->digits[at] : '0';
    out->length += (size_t)(to - from);
}

/* Writes the point after `point` digits, and `places` digits after it. */
static void append_fixed(Buffer *out, const Decimal *decimal, int point, int64_t places,
                         bool keep_point) {
    append_digits(out, decimal, point > 0 ? 0 : -1, point > 0 ? point : 0);
    if (places > 0 || keep_point) buffer_append_byte(out, '.');
    append_digits(out, decimal, point, point + places);
}

static void append_scientific(Buffer *out, const Decimal *decimal, int places, bool keep_point,
                              bool upper) {
    append_fixed(out, decimal, 1, places, keep_point);
    int exponent = decimal->point - 1;
    buffer_append_byte(out, upper ? 'E' : 'e');
    buffer_append_byte(out, exponent < 0 ? '-' : '+');
    if (abs(exponent) < 10) buffer_append_byte(out, '0');
    buffer_append_integer(out, abs(exponent));
}

/* Styles g and r: an exponent only for small numbers and those with more than `widest` digits. */
static void append_general(Buffer *out, const Decimal *decimal, int shown, int widest,
                           unsigned flags, bool upper) {
    if (decimal->point <= -4 || decimal->point > widest) {
        append_scientific(out, decimal, shown - 1, flags & REAL_ALTERNATE, upper);
        return;
    }
    int64_t places = (int64_t)shown - decimal->point;
    if (places <= 0) places = (flags & REAL_ADD_POINT_ZERO) != 0;
    append_fixed(out, decimal, decimal->point, places, flags & REAL_ALTERNATE);
}

static void append_sign(Buffer *out, bool negative, unsigned flags) {
    if (negative || flags & REAL_ALWAYS_SIGN) buffer_append_byte(out, negative ? '-' : '+');
}

static void find_digits(Decimal *decimal, double value, char style, int precision) {
    switch (style) {
    case 'r': decimal_shortest(decimal, value); break;
    case 'f': decimal_with_places(decimal, value, precision); break;
    case 'e': decimal_with_digits(decimal, value, precision + (precision < INT_MAX)); break;
    default: decimal_with_digits(decimal, value, precision);
    }
}

void real_format(Buffer *out, double value, char style, int precision, unsigned flags) {
    bool upper = style < 'a', alternate = flags & REAL_ALTERNATE;
    if (!isfinite(value)) {
        append_sign(out, value < 0, flags);
        buffer_append_string(out, isnan(value) ? (upper ? "NAN" : "nan") : upper ? "INF" : "inf");
        return;
    }
    style = (char)ascii_to_lower(style);
    if (style == 'g' && precision == 0) precision = 1;
    Decimal decimal;
    find_digits(&decimal, value, style, precision);
    append_sign(out, signbit(value) && (decimal.count || !(flags & REAL_NO_NEGATIVE_ZERO)), flags);
    if (style == 'f')
        append_fixed(out, &decimal, decimal.point, precision, alternate);
    else if (style == 'e')
        append_scientific(out, &decimal, precision, alternate, upper);
    else if (style == 'r')
        append_general(out, &decimal, decimal.count, 16, flags, upper);
    else
        append_general(out, &decimal, alternate ? precision : decimal.count,
                       precision - ((flags & REAL_ADD_POINT_ZERO) != 0), flags, upper);
}

void complex_repr(Buffer *out, Complex value) {
    bool has_real = value.real != 0 || signbit(value.real);
    if (has_real) {
        buffer_append_byte(out, '(');
        real_format(out, value.real, 'r', 0, 0);
    }
    real_format(out, value.imag, 'r', 0, has_real ? REAL_ALWAYS_SIGN : 0);
    buffer_append_string(out, has_real ? "j)" : "j");
}

void big_format(Buffer *out, mpz_srcptr value, int base) {
    if (!buffer_reserve(out, mpz_sizeinbase(value, base) + 2)) return;
    out->length += strlen(mpz_get_str(out->data + out->length, base, value));
}
