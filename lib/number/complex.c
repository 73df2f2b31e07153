/* Complex division, powers and magnitude. */
#include "lib/number/complex.h"

#include <math.h>

/* Whole exponents up to this size are done by multiplying, which is exact more often. */
enum { LARGEST_MULTIPLIED_EXPONENT = 100 };

/* Smith's method: scale by the larger part of the divisor, so that no square overflows. */
NumberStatus complex_divide(Complex a, Complex b, Complex *result) {
    if (b.real == 0 && b.imag == 0) return NUMBER_ZERO_DIVISION;
    if (fabs(b.real) >= fabs(b.imag)) {
        double ratio = b.imag / b.real, scale = b.real + b.imag * ratio;
        *result = (Complex){(a.real + a.imag * ratio) / scale, (a.imag - a.real * ratio) / scale};
    } else {
        double ratio = b.real / b.imag, scale = b.real * ratio + b.imag;
        *result = (Complex){(a.real * ratio + a.imag) / scale, (a.imag * ratio - a.real) / scale};
    }
    return NUMBER_OK;
}

static NumberStatus whole_power(Complex base, int exponent, Complex *result) {
    Complex product = {1, 0};
    for (int rest = exponent < 0 ? -exponent : exponent; rest; rest >>= 1) {
        if (rest & 1) product = complex_multiply(product, base);
        base = complex_multiply(base, base);
    }
    if (exponent <= 0) return complex_divide((Complex){1, 0}, product, result);
    *result = product;
    return NUMBER_OK;
}

static NumberStatus polar_power(Complex base, Complex exponent, Complex *result) {
    if (base.real == 0 && base.imag == 0) {
        *result = (Complex){0, 0};
        return exponent.imag != 0 || exponent.real < 0 ? NUMBER_ZERO_DIVISION : NUMBER_OK;
    }
    double radius = hypot(base.real, base.imag), angle = atan2(base.imag, base.real);
    double new_radius = pow(radius, exponent.real), new_angle = angle * exponent.real;
    if (exponent.imag != 0) {
        new_radius /= exp(angle * exponent.imag);
        new_angle += exponent.imag * log(radius);
    }
    *result = (Complex){new_radius * cos(new_angle), new_radius * sin(new_angle)};
    /* Python reports the domain error of an infinite angle as it does a zero base. */
    return isinf(new_angle) ? NUMBER_ZERO_DIVISION : NUMBER_OK;
}

NumberStatus complex_power(Complex base, Complex exponent, Complex *result) {
    NumberStatus status = exponent.imag == 0 && exponent.real == floor(exponent.real) &&
                                  fabs(exponent.real) <= LARGEST_MULTIPLIED_EXPONENT
                              ? whole_power(base, (int)exponent.real, result)
                              : polar_power(base, exponent, result);
    if (status != NUMBER_OK) return status;
    return isinf(result->real) || isinf(result->imag) ? NUMBER_OVERFLOW : NUMBER_OK;
}

NumberStatus complex_absolute(Complex value, double *result) {
    *result = hypot(value.real, value.imag);
    return isinf(*result) && isfinite(value.real) && isfinite(value.imag) ? NUMBER_OVERFLOW
                                                                          : NUMBER_OK;
}
