/* Between floats and decimal digits. Each conversion has a path in 128-bit integers for the usual
 * cases, and leaves the rest to the C library, which is exact. No decimal point is passed to or
 * taken from that library, so the locale does not matter. */
#include "lib/number/decimal.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/number/powers.h"

enum { FRACTION_BITS = 52, LOWEST_EXPONENT = -1074, HIGHEST_EXPONENT = 971 };
enum { MAX_EXACT_POWER = 22, MAX_WORD_DIGITS = 19 };
/* Logarithms in fixed point. */
enum { LOG_BITS = 22, LOG10_OF_2 = 1262611, LOG10_OF_4_THIRDS = 524031 };
#define HIDDEN_BIT (UINT64_C(1) << FRACTION_BITS)

static const double EXACT_POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* significand * 2^exponent */
typedef struct Binary {
    uint64_t significand;
    int exponent;
} Binary;

static Binary binary_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int biased = (int)(bits >> FRACTION_BITS) & 0x7FF;
    uint64_t fraction = bits & (HIDDEN_BIT - 1);
    if (biased == 0) return (Binary){fraction, LOWEST_EXPONENT};
    return (Binary){fraction | HIDDEN_BIT, biased - 1 + LOWEST_EXPONENT};
}

static void set_scaled(Decimal *decimal, uint64_t significand, int exponent) {
    decimal->count = 0;
    decimal->point = 1;
    if (significand == 0) return;
    for (; significand % 10000 == 0; significand /= 10000)
        exponent += 4;
    for (; significand % 10 == 0; significand /= 10)
        exponent++;
    char digits[40] = {0}, *start = digits + 20;
    for (; significand; significand /= 100) {
        unsigned pair = (unsigned)(significand % 100);
        *--start = (char)('0' + pair % 10);
        *--start = (char)('0' + pair / 10);
    }
    start += *start == '0';
    decimal->count = (int)(digits + 20 - start);
    decimal->point = decimal->count + exponent;
    memcpy(decimal->digits, start, 20);
}

/* The scaled value, made odd if it is not exact. */
static uint64_t scale_to_odd(uint64_t value, int power) {
    Wide product = times_power_of_ten(value, power);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* Giulietti's Schubfach method. In units of a quarter, scale the interval that rounds to the value
 * so that it holds at least one integer and at most one multiple of ten. */
void decimal_shortest(Decimal *decimal, double value) {
    Binary binary = binary_of(value);
    uint64_t quarters = 4 * binary.significand, open = binary.significand & 1;
    if (quarters == 0) {
        set_scaled(decimal, 0, 0);
        return;
    }
    bool lopsided = binary.significand == HIDDEN_BIT && binary.exponent > LOWEST_EXPONENT;
    int power = (binary.exponent * LOG10_OF_2 - (lopsided ? LOG10_OF_4_THIRDS : 0)) >> LOG_BITS;
    int shift = binary.exponent + binary_exponent_of_ten(-power) + 1;
    uint64_t low = scale_to_odd((quarters - 2 + lopsided) << shift, -power) + open;
    uint64_t high = scale_to_odd((quarters + 2) << shift, -power) - open;
    uint64_t middle = scale_to_odd(quarters << shift, -power);

    uint64_t units = middle / 4, tens = units / 10;
    bool below_fits = low <= 40 * tens, above_fits = 40 * tens + 40 <= high;
    if (tens > 0 && below_fits != above_fits) {
        set_scaled(decimal, tens + above_fits, power + 1);
        return;
    }
    below_fits = low <= 4 * units;
    above_fits = 4 * units + 4 <= high;
    bool above_is_closer = middle + (units & 1) > 4 * units + 2;
    set_scaled(decimal, units + (below_fits != above_fits ? above_fits : above_is_closer), power);
}

static bool round_in_integers(Decimal *decimal, double value, int places) {
    Binary binary = binary_of(value);
    int shift = -binary.exponent;
    if (places < 0 || places > MAX_WORD_DIGITS || shift <= 0 || shift >= 128) return false;
    Wide scaled = (Wide)binary.significand * (uint64_t)EXACT_POWERS[places];
    Wide whole = scaled >> shift, rest = scaled - (whole << shift);
    whole += rest + (whole & 1) > (Wide)1 << (shift - 1);
    if (whole >> 64) return false;
    set_scaled(decimal, (uint64_t)whole, -places);
    return true;
}

/* Keeps only the digits that printf wrote before any exponent, with `places` after the point. */
static void take_printed(Decimal *decimal, int places) {
    const char *at = decimal->digits;
    int count = 0;
    for (; *at && *at != 'e'; at++)
        if (*at >= (count ? '0' : '1') && *at <= '9') decimal->digits[count++] = *at;
    decimal->point = count ? count - places + (*at ? (int)strtol(at + 1, NULL, 10) : 0) : 1;
    while (count && decimal->digits[count - 1] == '0')
        count--;
    decimal->count = count;
}

static void print_digits(Decimal *decimal, double value, int count) {
    if (count > DECIMAL_MAX_SIGNIFICANT) count = DECIMAL_MAX_SIGNIFICANT;
    snprintf(decimal->digits, sizeof decimal->digits, "%.*e", count - 1, value);
    take_printed(decimal, count - 1);
}

void decimal_with_digits(Decimal *decimal, double value, int count) {
    decimal_shortest(decimal, value);
    /* Up to 15 digits survive a trip through a normal float, so they need no more rounding. */
    if (decimal->count <= count && count <= 15 && isnormal(value)) return;
    bool point_is_sure = decimal->count != 1 || decimal->digits[0] != '1';
    if (!point_is_sure || count > MAX_WORD_DIGITS ||
        !round_in_integers(decimal, value, count - decimal->point))
        print_digits(decimal, value, count);
}

static void round_before_point(Decimal *decimal, double value, int places) {
    print_digits(decimal, value, DECIMAL_MAX_SIGNIFICANT);
    int kept = decimal->point + places;
    if (kept > 0) {
        print_digits(decimal, value, kept);
        return;
    }
    bool over_half = decimal->count > 0 && decimal->digits[0] + (decimal->count > 1) > '5';
    set_scaled(decimal, kept == 0 && over_half, -places);
}

void decimal_with_places(Decimal *decimal, double value, int places) {
    if (round_in_integers(decimal, value, places)) return;
    if (places < 0) {
        round_before_point(decimal, value, places);
        return;
    }
    if (places > DECIMAL_MAX_PLACES) places = DECIMAL_MAX_PLACES;
    snprintf(decimal->digits, sizeof decimal->digits, "%.*f", places, value);
    take_printed(decimal, places);
}

/* Multiplies by a 128-bit power of ten, unless its small error could change the rounding. */
static bool scale_in_integers(uint64_t significand, int64_t exponent, double *result) {
    if (exponent < LOWEST_POWER_OF_TEN || exponent > HIGHEST_POWER_OF_TEN) return false;
    int zeros = __builtin_clzll(significand);
    Wide product = times_power_of_ten(significand << zeros, (int)exponent);
    int dropped = (product >> 127 ? 128 : 127) - (FRACTION_BITS + 1);
    Wide half = (Wide)1 << (dropped - 1), rest = product & (2 * half - 1);
    int binary_exponent = binary_exponent_of_ten((int)exponent) - 63 - zeros + dropped;
    if (rest - half + 2 <= 4 || binary_exponent < LOWEST_EXPONENT ||
        binary_exponent >= HIGHEST_EXPONENT)
        return false;
    uint64_t bits = ((uint64_t)(binary_exponent - LOWEST_EXPONENT) << FRACTION_BITS) +
                    (uint64_t)(product >> dropped) + (rest > half);
    memcpy(result, &bits, sizeof bits);
    return true;
}

static double real_from_scaled(uint64_t significand, int64_t exponent) {
    if (significand == 0) return 0.0;
    if (significand <= 2 * HIDDEN_BIT && llabs(exponent) <= MAX_EXACT_POWER)
        return exponent < 0 ? (double)significand / EXACT_POWERS[-exponent]
                            : (double)significand * EXACT_POWERS[exponent];
    double result;
    if (scale_in_integers(significand, exponent, &result)) return result;
    char text[48];
    snprintf(text, sizeof text, "%llue%lld", (unsigned long long)significand, (long long)exponent);
    return strtod(text, NULL);
}

/* Past the digits that can bear on rounding, it only matters whether any other is not zero. */
static double real_from_many_digits(const char *digits, const char *end, int64_t exponent) {
    char text[DECIMAL_MAX_SIGNIFICANT + 64];
    int count = 0;
    bool more = false;
    for (; digits < end; digits++) {
        if (*digits == '.' || (*digits == '0' && count == 0)) continue;
        if (count <= DECIMAL_MAX_SIGNIFICANT + 1) {
            text[count++] = *digits;
        } else {
            more |= *digits != '0';
            exponent++;
        }
    }
    snprintf(text + count, sizeof text - (size_t)count, "%de%lld", more, (long long)exponent - 1);
    return strtod(text, NULL);
}

double real_from_digits(const char *digits, const char *end, int64_t exponent) {
    uint64_t significand = 0;
    int64_t count = 0;
    for (const char *at = digits; at < end; at++) {
        if (*at == '.') {
            exponent -= end - at - 1;
        } else {
            count += count || *at != '0';
            significand = significand * 10 + (uint64_t)(*at - '0');
        }
    }
    return count <= MAX_WORD_DIGITS ? real_from_scaled(significand, exponent)
                                    : real_from_many_digits(digits, end, exponent);
}

double decimal_to_real(const Decimal *decimal) {
    return real_from_digits(decimal->digits, decimal->digits + decimal->count,
                            decimal->point - decimal->count);
}
