/* Python's rules for floats. */
#pragma once

#include <math.h>

#include "lib/number/status.h"

/* For these two, `b` is not zero. The remainder has the sign of `b`. */
double real_modulo(double a, double b);
double real_floor_divide(double a, double b);

/* May give any status: NUMBER_ZERO_DIVISION is for zero to a negative power. */
NumberStatus real_power(double base, double exponent, double *result);

/* round(value, digits): to the nearest decimal, ties to even. May give NUMBER_OVERFLOW. */
NumberStatus real_round(double value, long digits, double *result);
