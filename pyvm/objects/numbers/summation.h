/* How sum() adds floats: it keeps what rounding loses, by Neumaier's method. */
#pragma once

#include <math.h>

#include "pyvm/objects/api.h"

typedef struct Summation {
    double total, lost;
} Summation;

/* False for an item that is neither an exact float nor an int of 64 bits. */
static inline bool summation_take(Summation *sum, Value item) {
    int64_t integer;
    if (is_exact_float(item)) {
        double number = float_value(item), total = sum->total, next = total + number;
        sum->lost +=
            fabs(total) >= fabs(number) ? (total - next) + number : (number - next) + total;
        sum->total = next;
        return true;
    }
    if (!is_int(item) || !int_fits_int64(item, &integer)) return false;
    sum->total += (double)integer;
    return true;
}

static inline double summation_result(Summation sum) {
    return sum.lost != 0 && isfinite(sum.lost) ? sum.total + sum.lost : sum.total;
}
