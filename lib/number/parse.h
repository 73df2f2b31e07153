/* Numbers from ASCII text, by the rules of int(), float() and complex(), which also cover literals.
 * White space round the number and single underscores between digits are allowed. Nothing here
 * depends on the locale. */
#pragma once

#include <gmp.h>

#include "lib/base/ascii.h"
#include "lib/base/buffer.h"
#include "lib/number/complex.h"

/* The default of sys.get_int_max_str_digits(). */
enum { INTEGER_DEFAULT_DIGIT_LIMIT = 4300 };

/* An integer whose syntax has been checked. */
typedef struct IntegerText {
    Text digits;        /* without sign or prefix, but with any underscores */
    size_t digit_count; /* without the underscores */
    int base;
    bool negative;
    bool fits; /* in `value` */
    int64_t value;
} IntegerText;

/* `base` is 2 to 36, or 0 to go by the prefix. Returns false if the syntax is wrong. */
MUST_USE bool integer_scan(Text text, int base, IntegerText *result);

/* Sets `result`, which the caller has initialized. */
void integer_text_to_mpz(const IntegerText *integer, mpz_ptr result);

/* Correctly rounded; too large a number gives an infinity. Takes "inf", "infinity" and "nan". */
MUST_USE bool real_parse(Text text, double *result);

/* Reads the longest float at the start of `text`, with no white space or underscores. Returns how
 * many bytes that took, or 0. */
size_t real_parse_prefix(Text text, double *result);

MUST_USE bool complex_parse(Text text, Complex *result);

/* Appends `text` with Unicode's decimal digits and white space turned into ASCII's, and any other
 * character beyond ASCII into '?'. */
void number_append_as_ascii(Buffer *out, Text text);
