/* Numbers as text, as Python writes them. Nothing here depends on the locale. */
#pragma once

#include <gmp.h>

#include "lib/base/buffer.h"
#include "lib/number/complex.h"

enum {
    REAL_ALTERNATE = 1,        /* the '#' flag: keep the point, and for 'g' the trailing zeros */
    REAL_ADD_POINT_ZERO = 2,   /* add ".0" to what would read as an integer */
    REAL_ALWAYS_SIGN = 4,      /* write '+' too */
    REAL_NO_NEGATIVE_ZERO = 8, /* the 'z' flag */
};

/* `style` is one of e, f, g, E, F and G, as in printf; or r, for the shortest digits that read back
 * as `value`, which ignores `precision`. */
void real_format(Buffer *out, double value, char style, int precision, unsigned flags);

static inline void real_repr(Buffer *out, double value) {
    real_format(out, value, 'r', 0, REAL_ADD_POINT_ZERO);
}

void complex_repr(Buffer *out, Complex value);

/* With a sign if negative, and no prefix. */
void big_format(Buffer *out, mpz_srcptr value, int base);
