/* Integer powers, and integers rounded to floats. GMP's own conversions truncate. */
#include "lib/number/integer.h"

#include <float.h>
#include <math.h>

_Static_assert(GMP_NUMB_BITS == 64, "a limb is taken to be a 64-bit word");

bool integer_power(int64_t base, uint64_t exponent, int64_t *result) {
    int64_t product = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1 && __builtin_mul_overflow(product, base, &product)) return false;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return false;
    }
    *result = product;
    return true;
}

/* Rounds |value| * 2^exponent, to which a little is added if `inexact`. */
static NumberStatus round_scaled(mpz_srcptr value, long exponent, bool inexact, double *result) {
    long bits = (long)mpz_sizeinbase(value, 2);
    if (bits + exponent > DBL_MAX_EXP) return NUMBER_OVERFLOW;
    long dropped = bits - DBL_MANT_DIG, subnormal = DBL_MIN_EXP - DBL_MANT_DIG - exponent;
    if (dropped < subnormal) dropped = subnormal;
    if (dropped <= 0) {
        *result = ldexp((double)mpz_getlimbn(value, 0), (int)exponent);
        return NUMBER_OK;
    }
    long half = dropped - 1;
    unsigned __int128 window = (unsigned __int128)mpz_getlimbn(value, half / 64 + 1) << 64 |
                               mpz_getlimbn(value, half / 64);
    uint64_t halves = (uint64_t)(window >> half % 64);
    inexact |= mpz_scan1(value, 0) < (mp_bitcnt_t)half;
    uint64_t kept = (halves >> 1) + (halves & 1 && (inexact || halves & 2));
    *result = ldexp((double)kept, (int)(exponent + dropped));
    return isinf(*result) ? NUMBER_OVERFLOW : NUMBER_OK;
}

NumberStatus big_to_double(mpz_srcptr value, double *result) {
    NumberStatus status = round_scaled(value, 0, false, result);
    if (status == NUMBER_OK && mpz_sgn(value) < 0) *result = -*result;
    return status;
}

/* Divides so that the quotient has a few bits more than a float keeps. */
static NumberStatus divide_magnitudes(mpz_srcptr a, mpz_srcptr b, double *result) {
    long exponent = (long)mpz_sizeinbase(a, 2) - (long)mpz_sizeinbase(b, 2);
    if (exponent > DBL_MAX_EXP + 1) return NUMBER_OVERFLOW;
    if (mpz_sgn(a) == 0 || exponent < DBL_MIN_EXP - DBL_MANT_DIG - 2) {
        *result = 0;
        return NUMBER_OK;
    }
    exponent -= DBL_MANT_DIG + 3;
    mpz_t quotient, remainder;
    mpz_inits(quotient, remainder, NULL);
    if (exponent < 0) {
        mpz_mul_2exp(remainder, a, (mp_bitcnt_t)-exponent);
        mpz_tdiv_qr(quotient, remainder, remainder, b);
    } else {
        mpz_mul_2exp(quotient, b, (mp_bitcnt_t)exponent);
        mpz_tdiv_qr(quotient, remainder, a, quotient);
    }
    NumberStatus status = round_scaled(quotient, exponent, mpz_sgn(remainder) != 0, result);
    mpz_clears(quotient, remainder, NULL);
    return status;
}

NumberStatus big_true_divide(mpz_srcptr a, mpz_srcptr b, double *result) {
    if (mpz_sgn(b) == 0) return NUMBER_ZERO_DIVISION;
    NumberStatus status = divide_magnitudes(a, b, result);
    if (status == NUMBER_OK && (mpz_sgn(a) < 0) != (mpz_sgn(b) < 0)) *result = -*result;
    return status;
}
