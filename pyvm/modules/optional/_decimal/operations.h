/* The operations that are methods of both Decimal and Context: a name, what does the work, and a
 * docstring. */
#pragma once

#define UNARY_OPERATIONS(X)                                                                        \
    X(exp, mpd_qexp, "Return e to this power.")                                                    \
    X(ln, mpd_qln, "Return the natural logarithm.")                                                \
    X(log10, mpd_qlog10, "Return the logarithm to base ten.")                                      \
    X(logb, mpd_qlogb, "Return the exponent of the first digit.")                                  \
    X(logical_invert, mpd_qinvert, "Flip each digit, which must be 0 or 1.")                       \
    X(next_minus, mpd_qnext_minus, "Return the nearest smaller number.")                           \
    X(next_plus, mpd_qnext_plus, "Return the nearest larger number.")                              \
    X(normalize, mpd_qreduce, "Round, and drop the zeros at the end.")                             \
    X(sqrt, mpd_qsqrt, "Return the square root.")

#define BINARY_OPERATIONS(X)                                                                       \
    X(compare, number_compare, "Return -1, 0, 1 or NaN, as a Decimal.")                            \
    X(compare_signal, number_compare_signal, "Compare, with a signal for any NaN.")                \
    X(compare_total, number_compare_total, "Compare in an order of all representations.")          \
    X(compare_total_mag, number_compare_total_magnitude, "Do compare_total() without the signs.")  \
    X(copy_sign, number_copy_sign, "Return the first number with the sign of the second.")         \
    X(logical_and, mpd_qand, "Combine digits of 0 and 1 by AND.")                                  \
    X(logical_or, mpd_qor, "Combine digits of 0 and 1 by OR.")                                     \
    X(logical_xor, mpd_qxor, "Combine digits of 0 and 1 by XOR.")                                  \
    X(max, mpd_qmax, "Return the larger, passing over a quiet NaN.")                               \
    X(max_mag, mpd_qmax_mag, "Return the one further from zero.")                                  \
    X(min, mpd_qmin, "Return the smaller, passing over a quiet NaN.")                              \
    X(min_mag, mpd_qmin_mag, "Return the one nearer to zero.")                                     \
    X(next_toward, mpd_qnext_toward, "Take the least step towards the second number.")             \
    X(remainder_near, mpd_qrem_near, "Return the remainder that is nearest to zero.")              \
    X(rotate, mpd_qrotate, "Rotate the digits to the left.")                                       \
    X(scaleb, mpd_qscaleb, "Add the second number to the exponent.")                               \
    X(shift, mpd_qshift, "Shift the digits to the left.")

/* These need no context. */
#define SIGN_OPERATIONS(X)                                                                         \
    X(copy_abs, number_copy_absolute, "Drop the sign, without rounding.")                          \
    X(copy_negate, number_copy_negated, "Flip the sign, without rounding.")

#define PREDICATES(X)                                                                              \
    X(is_finite, mpd_isfinite, "Say whether it is neither infinite nor a NaN.")                    \
    X(is_infinite, mpd_isinfinite, "Say whether it is infinite.")                                  \
    X(is_nan, mpd_isnan, "Say whether it is a NaN of either kind.")                                \
    X(is_qnan, mpd_isqnan, "Say whether it is a quiet NaN.")                                       \
    X(is_snan, mpd_issnan, "Say whether it is a signalling NaN.")                                  \
    X(is_signed, mpd_issigned, "Say whether it has a minus sign.")                                 \
    X(is_zero, mpd_iszero, "Say whether it is a zero.")

#define RANGE_PREDICATES(X)                                                                        \
    X(is_normal, mpd_isnormal, "Say whether it is finite, and neither zero nor subnormal.")        \
    X(is_subnormal, mpd_issubnormal, "Say whether its first digit lies below Emin.")

/* Decimal has these as operators, in the last column. */
#define BINARY_OPERATORS(X)                                                                        \
    X(add, number_add, "Return a + b.", ADD)                                                       \
    X(subtract, number_subtract, "Return a - b.", SUBTRACT)                                        \
    X(multiply, number_multiply, "Return a * b.", MULTIPLY)                                        \
    X(divide, mpd_qdiv, "Return a / b.", TRUE_DIVIDE)                                              \
    X(divide_int, mpd_qdivint, "Return a // b.", FLOOR_DIVIDE)                                     \
    X(remainder, mpd_qrem, "Return a % b.", REMAINDER)

#define UNARY_OPERATORS(X)                                                                         \
    X(abs, mpd_qabs, "Return abs(a).", absolute)                                                   \
    X(minus, mpd_qminus, "Return -a.", negative)                                                   \
    X(plus, mpd_qplus, "Return +a.", positive)

/* Decimal's forms of these take a rounding mode too. */
#define INTEGRAL_OPERATIONS(X)                                                                     \
    X(to_integral, mpd_qround_to_int, "Round to a whole number, with no signal.")                  \
    X(to_integral_value, mpd_qround_to_int, "Round to a whole number, with no signal.")            \
    X(to_integral_exact, mpd_qround_to_intx, "Round to a whole number.")
