/* Python's rules for integers, where they are not C's or GMP's own. */
#pragma once

#include <gmp.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/number/status.h"

/* For these two, `b` is not zero, and the pair is not INT64_MIN and -1. */
static inline int64_t integer_floor_divide(int64_t a, int64_t b) {
    return a / b - (a % b != 0 && (a ^ b) < 0);
}

static inline int64_t integer_modulo(int64_t a, int64_t b) {
    int64_t remainder = a % b;
    return remainder != 0 && (remainder ^ b) < 0 ? remainder + b : remainder;
}

/* Returns false if the result does not fit. */
bool integer_power(int64_t base, uint64_t exponent, int64_t *result);

/* Rounds to nearest, ties to even. May give NUMBER_OVERFLOW. */
NumberStatus big_to_double(mpz_srcptr value, double *result);

/* a / b, correctly rounded. May give NUMBER_ZERO_DIVISION or NUMBER_OVERFLOW. */
NumberStatus big_true_divide(mpz_srcptr a, mpz_srcptr b, double *result);
