/* Python's rules for complex numbers. C's own differ on infinities, NaNs and rounding. */
#pragma once

#include "lib/number/status.h"

typedef struct Complex {
    double real, imag;
} Complex;

static inline Complex complex_add(Complex a, Complex b) {
    return (Complex){a.real + b.real, a.imag + b.imag};
}

static inline Complex complex_subtract(Complex a, Complex b) {
    return (Complex){a.real - b.real, a.imag - b.imag};
}

static inline Complex complex_multiply(Complex a, Complex b) {
    return (Complex){a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

/* May give NUMBER_ZERO_DIVISION. */
NumberStatus complex_divide(Complex a, Complex b, Complex *result);

/* May give NUMBER_ZERO_DIVISION (zero to a negative or complex power) or NUMBER_OVERFLOW. */
NumberStatus complex_power(Complex base, Complex exponent, Complex *result);

/* May give NUMBER_OVERFLOW. */
NumberStatus complex_absolute(Complex value, double *result);
