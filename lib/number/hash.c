/* A number's hash is its value modulo the prime 2^61 - 1, with its sign. Since 2^61 is 1 there,
 * multiplying by a power of two is a rotation of 61 bits. */
#include "lib/number/hash.h"

#include <float.h>
#include <math.h>

int64_t hash_big(mpz_srcptr value) {
    int64_t hash = (int64_t)mpz_tdiv_ui(value, HASH_MODULUS);
    return hash_avoid_minus_one(mpz_sgn(value) < 0 ? -hash : hash);
}

int64_t hash_real(double value) {
    if (fabs(value) < 0x1p63 && value == (double)(int64_t)value)
        return hash_integer((int64_t)value);
    if (isnan(value)) return 0;
    if (isinf(value)) return value < 0 ? -HASH_INFINITY : HASH_INFINITY;
    int exponent;
    uint64_t significand = (uint64_t)(frexp(fabs(value), &exponent) * 0x1p53);
    int turn = ((exponent - DBL_MANT_DIG) % HASH_BITS + HASH_BITS) % HASH_BITS;
    int64_t hash =
        (int64_t)((significand << turn & HASH_MODULUS) | significand >> (HASH_BITS - turn));
    return hash_avoid_minus_one(value < 0 ? -hash : hash);
}
