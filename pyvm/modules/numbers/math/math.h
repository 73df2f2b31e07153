/* What the files of the math and cmath modules share. */
#pragma once

#include "pyvm/objects/api.h"

extern const NativeDef math_integer_functions[], math_vector_functions[];

static inline Value raise_domain_error(void) {
    return raise_error(ValueError, "math domain error");
}

static inline Value raise_range_error(void) {
    return raise_error(OverflowError, "math range error");
}

static ALWAYS_INLINE bool read_real(Value value, double *number) {
    if (UNLIKELY(!is_small_float(value))) return value_to_double(value, number);
    *number = small_float_value(value);
    return true;
}

/* Adds pi, e, tau, inf and nan. */
MUST_USE bool math_add_constants(Value module);
/* isclose() for two finite numbers, from their distance and the larger of their magnitudes.
 * `tolerances` are the arguments rel_tol and abs_tol. */
Value math_is_close(double distance, double magnitude, const Arg *tolerances);
