/* Half-precision floats: a sign, five bits of exponent and ten of fraction. */
#include "lib/number/half.h"

#include <math.h>

enum {
    SIGN = 0x8000,
    INFINITE = 0x7C00,
    QUIET_NAN = 0x7E00,
    FRACTION_BITS = 10,
    LOWEST_EXPONENT = -14
};

double half_to_double(uint16_t bits) {
    int size = bits & ~SIGN, field = size >> FRACTION_BITS;
    int above_lowest = field > 0 ? field - 1 : 0;
    double number = ldexp(size - (above_lowest << FRACTION_BITS),
                          above_lowest + LOWEST_EXPONENT - FRACTION_BITS);
    if (size >= INFINITE) number = size == INFINITE ? INFINITY : NAN;
    return bits & SIGN ? -number : number;
}

/* The leading one of a normal number is added into the exponent's field, as is a carry. */
bool half_from_double(double number, uint16_t *bits) {
    int size = isnan(number) ? QUIET_NAN : INFINITE;
    if (isfinite(number)) {
        int exponent = fabs(number) < ldexp(1, LOWEST_EXPONENT) ? LOWEST_EXPONENT : ilogb(number);
        size = ((exponent - LOWEST_EXPONENT) << FRACTION_BITS) +
               (int)nearbyint(ldexp(fabs(number), FRACTION_BITS - exponent));
        if (size >= INFINITE) return false;
    }
    *bits = (uint16_t)(size | (signbit(number) ? SIGN : 0));
    return true;
}
