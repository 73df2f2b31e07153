/* The decimal digits of floats, correctly rounded. Signs are ignored, and values are finite. */
#pragma once

#include <stdint.h>

/* No float has more places after the point, or more significant digits. */
enum { DECIMAL_MAX_PLACES = 1074, DECIMAL_MAX_SIGNIFICANT = 767 };

/* 0.DIGITS times 10^point, with no zero at either end. Zero has no digits and a `point` of 1. */
typedef struct Decimal {
    int count, point;
    char digits[1408];
} Decimal;

/* The fewest digits that read back as `value`, and of those the closest. */
void decimal_shortest(Decimal *decimal, double value);

/* Rounded to `places` after the point, which may be negative. */
void decimal_with_places(Decimal *decimal, double value, int places);

/* Rounded to `count` digits, at least one. */
void decimal_with_digits(Decimal *decimal, double value, int count);

/* The nearest float. */
double decimal_to_real(const Decimal *decimal);

/* The float nearest to some ASCII digits, which may have a point among them, times 10^exponent. */
double real_from_digits(const char *digits, const char *end, int64_t exponent);
