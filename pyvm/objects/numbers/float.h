/* float. Most are words; NaN, extreme exponents and instances of subclasses are boxed. */
#pragma once

#include <math.h>

#include "pyvm/objects/core/type.h"

typedef struct BoxedFloat {
    Object header;
    double number;
} BoxedFloat;

static inline bool is_float(Value value) {
    return has_type_flag(value, TYPE_IS_FLOAT);
}

static inline bool is_exact_float(Value value) {
    return type_of(value) == &float_type;
}

Value float_box(double number);

static ALWAYS_INLINE Value float_from(double number) {
    Value word = small_float_candidate(number);
    return LIKELY(is_small_float(word) && !isnan(number)) ? word : float_box(number);
}

/* Of a float or an instance of a subclass. */
static ALWAYS_INLINE double float_value(Value value) {
    return is_object(value) ? ((BoxedFloat *)value)->number : small_float_value(value);
}

/* float(), giving an exact float. */
Value value_to_float(Value value);
/* By __float__ or __index__. */
MUST_USE bool value_to_double(Value value, double *result);
