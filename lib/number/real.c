/* Float division, powers and rounding. */
#include "lib/number/real.h"

#include <float.h>
#include <stdint.h>

#include "lib/number/decimal.h"

/* fmod(). That takes a step for each bit of the quotient, so whole numbers go by the divider. */
static double truncated_remainder(double a, double b) {
    if (fabs(a) < 0x1p63 && fabs(b) < 0x1p63 && a == (double)(int64_t)a && b == (double)(int64_t)b)
        return copysign((double)((int64_t)a % (int64_t)b), a);
    return fmod(a, b);
}

double real_modulo(double a, double b) {
    double remainder = truncated_remainder(a, b);
    if (remainder == 0) return copysign(0, b);
    return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

double real_floor_divide(double a, double b) {
    double remainder = truncated_remainder(a, b);
    double quotient = (a - remainder) / b;
    if (remainder != 0 && (remainder < 0) != (b < 0)) quotient -= 1;
    if (quotient == 0) return copysign(0, a / b);
    /* The quotient is whole but for the rounding of the division. */
    double whole = floor(quotient);
    return quotient - whole > 0.5 ? whole + 1 : whole;
}

NumberStatus real_power(double base, double exponent, double *result) {
    if (!isfinite(base) || !isfinite(exponent)) {
        *result = pow(base, exponent);
        return NUMBER_OK;
    }
    if (base == 0 && exponent < 0) return NUMBER_ZERO_DIVISION;
    if (base < 0 && exponent != floor(exponent)) return NUMBER_IS_COMPLEX;
    *result = pow(base, exponent);
    return isinf(*result) ? NUMBER_OVERFLOW : NUMBER_OK;
}

NumberStatus real_round(double value, long digits, double *result) {
    if (!isfinite(value) || digits > DECIMAL_MAX_PLACES) {
        *result = value;
        return NUMBER_OK;
    }
    Decimal decimal;
    decimal_with_places(&decimal, value,
                        digits < -2 * DBL_MAX_10_EXP ? -2 * DBL_MAX_10_EXP : (int)digits);
    *result = copysign(decimal_to_real(&decimal), value);
    return isinf(*result) ? NUMBER_OVERFLOW : NUMBER_OK;
}
