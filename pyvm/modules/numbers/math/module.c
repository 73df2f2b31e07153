/* The math module, and its functions of one or two floats. Errors are told from the result, never
 * from errno. Arguments are converted here, so that the interpreter can call without binding. */
#include <float.h>
#include <limits.h>

#include "pyvm/modules/numbers/math/math.h"
#include "pyvm/objects/numbers/limbs.h"

/* What an infinite result means when the arguments are finite. */
typedef enum { AT_POLE, ON_OVERFLOW } Infinite;

static ALWAYS_INLINE Value checked(double result, double x, double y, Infinite infinite) {
    if (LIKELY(isfinite(result))) return float_from(result);
    if (isnan(result) ? isnan(x) || isnan(y) : !isfinite(x) || !isfinite(y))
        return float_from(result);
    return isinf(result) && infinite == ON_OVERFLOW ? raise_range_error() : raise_domain_error();
}

static double degrees(double x) {
    return x * (180 / M_PI);
}

static double radians(double x) {
    return x * (M_PI / 180);
}

static double ulp(double x) {
    x = fabs(x);
    if (!isfinite(x)) return x;
    return x == DBL_MAX ? x - nextafter(x, 0) : nextafter(x, INFINITY) - x;
}

#define CHECKED_FUNCTIONS(X)                                                                       \
    X(acos, AT_POLE, "the arc cosine of x, in radians")                                            \
    X(acosh, AT_POLE, "the inverse hyperbolic cosine of x")                                        \
    X(asin, AT_POLE, "the arc sine of x, in radians")                                              \
    X(asinh, AT_POLE, "the inverse hyperbolic sine of x")                                          \
    X(atan, AT_POLE, "the arc tangent of x, in radians")                                           \
    X(atanh, AT_POLE, "the inverse hyperbolic tangent of x")                                       \
    X(cbrt, AT_POLE, "the number whose cube is x")                                                 \
    X(cos, AT_POLE, "the cosine of x radians")                                                     \
    X(cosh, ON_OVERFLOW, "the hyperbolic cosine of x")                                             \
    X(erf, AT_POLE, "the Gauss error function of x")                                               \
    X(erfc, AT_POLE, "1 - erf(x), accurately for large x")                                         \
    X(exp, ON_OVERFLOW, "e ** x")                                                                  \
    X(exp2, ON_OVERFLOW, "2 ** x")                                                                 \
    X(expm1, ON_OVERFLOW, "exp(x) - 1, accurately for small x")                                    \
    X(fabs, AT_POLE, "the magnitude of x, as a float")                                             \
    X(log1p, AT_POLE, "log(1 + x), accurately for small x")                                        \
    X(sin, AT_POLE, "the sine of x radians")                                                       \
    X(sinh, ON_OVERFLOW, "the hyperbolic sine of x")                                               \
    X(sqrt, AT_POLE, "the non-negative number whose square is x")                                  \
    X(tan, AT_POLE, "the tangent of x radians")                                                    \
    X(tanh, AT_POLE, "the hyperbolic tangent of x")

#define X(name, infinite, doc)                                                                     \
    static Value math_##name(Value module, const Arg *args) {                                      \
        double x;                                                                                  \
        return read_real(args[0].value, &x) ? checked(name(x), x, 0, infinite) : FAILURE;          \
    }
CHECKED_FUNCTIONS(X)
#undef X

#define TOTAL_FUNCTIONS(X)                                                                         \
    X(degrees, float_from, "x radians as degrees")                                                 \
    X(radians, float_from, "x degrees as radians")                                                 \
    X(ulp, float_from, "the value of the last bit of x")                                           \
    X(isfinite, bool_from, "whether x is neither infinite nor NaN")                                \
    X(isinf, bool_from, "whether x is infinite")                                                   \
    X(isnan, bool_from, "whether x is NaN")

#define X(name, wrap, doc)                                                                         \
    static Value math_##name(Value module, const Arg *args) {                                      \
        double x;                                                                                  \
        return read_real(args[0].value, &x) ? wrap(name(x)) : FAILURE;                             \
    }
TOTAL_FUNCTIONS(X)
#undef X

#define BINARY_FUNCTIONS(X)                                                                        \
    X(atan2, "y, x", "the angle of the point (x, y), in radians")                                  \
    X(copysign, "x, y", "the magnitude of x with the sign of y")                                   \
    X(fmod, "x, y", "the remainder of x / y that has the sign of x")                               \
    X(remainder, "x, y", "the distance of x from the nearest multiple of y")                       \
    X(pow, "x, y", "x ** y, as a float")

/* Of these only pow() can turn infinite, and its pole is at zero. */
#define X(name, parameters, doc)                                                                   \
    static Value math_##name(Value module, const Arg *args) {                                      \
        double x, y;                                                                               \
        if (!read_real(args[0].value, &x) || !read_real(args[1].value, &y)) return FAILURE;        \
        return checked(name(x, y), x, y, x == 0 ? AT_POLE : ON_OVERFLOW);                          \
    }
BINARY_FUNCTIONS(X)
#undef X

static Value checked_gamma(double result, double x) {
    return checked(result, x, 0, x <= 0 && floor(x) == x ? AT_POLE : ON_OVERFLOW);
}

static Value math_gamma(Value module, const Arg *args) {
    return checked_gamma(tgamma(args[0].real), args[0].real);
}

static Value math_lgamma(Value module, const Arg *args) {
    return checked_gamma(lgamma(args[0].real), args[0].real);
}

static Value math_fma(Value module, const Arg *args) {
    double x = args[0].real, y = args[1].real, z = args[2].real, result = fma(x, y, z);
    if (isnan(result) && !isnan(x) && !isnan(y) && !isnan(z))
        return raise_error(ValueError, "invalid operation in fma");
    if (isinf(result) && isfinite(x) && isfinite(y) && isfinite(z))
        return raise_error(OverflowError, "overflow in fma");
    return float_from(result);
}

/* An int beyond the range of floats still has a logarithm. */
static Value logarithm_of_huge(double (*function)(double), Value number) {
    if (int_sign(number) < 0) return raise_domain_error();
    long exponent;
    double fraction = mpz_get_d_2exp(&exponent, AS_MPZ(number));
    /* GMP cuts the fraction off, where it should be rounded. */
    if (mpz_tstbit(AS_MPZ(number), (mp_bitcnt_t)exponent - DBL_MANT_DIG - 1))
        fraction += DBL_EPSILON / 2;
    if (fraction == 1) {
        fraction = 0.5;
        exponent++;
    }
    if (exponent <= DBL_MAX_EXP) return float_from(function(ldexp(fraction, (int)exponent)));
    return float_from(function(fraction) + function(2) * (double)exponent);
}

static ALWAYS_INLINE Value logarithm(double (*function)(double), Value number) {
    bool is_boxed_int = is_object(number) && is_int(number);
    if (is_boxed_int && int_bit_length(number) >= DBL_MAX_EXP)
        return logarithm_of_huge(function, number);
    double x;
    if (!(is_boxed_int ? int_to_double(number, &x) : read_real(number, &x))) return FAILURE;
    return checked(function(x), x, 0, AT_POLE);
}

static Value math_log(Value module, const Arg *args) {
    OWNED Value result = logarithm(log, args[0].value);
    if (!result || !args[1].value) return take(&result);
    OWNED Value of_base = logarithm(log, args[1].value);
    return of_base ? value_binary(OPERATOR_TRUE_DIVIDE, result, of_base) : FAILURE;
}

static Value math_log2(Value module, const Arg *args) {
    return logarithm(log2, args[0].value);
}

static Value math_log10(Value module, const Arg *args) {
    return logarithm(log10, args[0].value);
}

static ALWAYS_INLINE Value round_by(double (*function)(double), Value name, Value number) {
    if (is_exact_float(number)) return int_from_double(function(float_value(number)));
    if (is_small_int(number)) return number;
    OWNED Value method = value_find_special(number, name);
    if (method) return value_call(method, NO_ARGUMENTS);
    if (error_pending()) return FAILURE;
    if (function == trunc)
        return raise_error(TypeError, "type %T doesn't define __trunc__ method", number);
    double x;
    return value_to_double(number, &x) ? int_from_double(function(x)) : FAILURE;
}

static Value math_ceil(Value module, const Arg *args) {
    return round_by(ceil, NAME(__ceil__), args[0].value);
}

static Value math_floor(Value module, const Arg *args) {
    return round_by(floor, NAME(__floor__), args[0].value);
}

static Value math_trunc(Value module, const Arg *args) {
    return round_by(trunc, NAME(__trunc__), args[0].value);
}

static Value math_frexp(Value module, const Arg *args) {
    int exponent = 0;
    double mantissa = isfinite(args[0].real) ? frexp(args[0].real, &exponent) : args[0].real;
    return tuple_pair_steal(float_from(mantissa), small_int(exponent));
}

static Value math_ldexp(Value module, const Arg *args) {
    ssize_t exponent;
    if (!is_int(args[1].value))
        return raise_error(TypeError, "Expected an int as second argument to ldexp.");
    if (!value_to_ssize(args[1].value, NULL, &exponent)) return FAILURE;
    return checked(scalbln(args[0].real, exponent), args[0].real, 0, ON_OVERFLOW);
}

static Value math_modf(Value module, const Arg *args) {
    double whole, fraction = modf(args[0].real, &whole);
    return tuple_pair_steal(float_from(fraction), float_from(whole));
}

/* Numbers floats in their order, with both zeros as 0. */
static int64_t float_rank(double number) {
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits < 0 ? INT64_MIN - bits : bits;
}

static double step_towards(double x, double y, uint64_t steps) {
    if (steps == 0 || isnan(x)) return x;
    if (isnan(y)) return y;
    __int128 start = float_rank(x), distance = float_rank(y) - start;
    if ((distance < 0 ? -distance : distance) <= steps) return y;
    int64_t rank = (int64_t)(distance < 0 ? start - steps : start + steps);
    uint64_t bits = magnitude_of(rank);
    double magnitude;
    memcpy(&magnitude, &bits, sizeof magnitude);
    return copysign(magnitude, rank ? (double)rank : x);
}

static Value math_nextafter(Value module, const Arg *args) {
    if (args[2].value == NONE) return float_from(nextafter(args[0].real, args[1].real));
    OWNED Value steps = value_to_index(args[2].value);
    if (!steps) return FAILURE;
    if (int_sign(steps) < 0) return raise_error(ValueError, "steps must be a non-negative integer");
    uint64_t count = int_bit_length(steps) > LIMB_BITS ? UINT64_MAX : int_low_bits(steps);
    return float_from(step_towards(args[0].real, args[1].real, count));
}

Value math_is_close(double distance, double magnitude, const Arg *tolerances) {
    double relative = tolerances[0].real, absolute = tolerances[1].real;
    if (relative < 0 || absolute < 0)
        return raise_error(ValueError, "tolerances must be non-negative");
    return bool_from(distance == 0 || distance <= relative * magnitude || distance <= absolute);
}

static Value math_isclose(Value module, const Arg *args) {
    double a = args[0].real, b = args[1].real;
    double distance = a == b ? 0 : isinf(a) || isinf(b) ? NAN : fabs(a - b);
    return math_is_close(distance, fmax(fabs(a), fabs(b)), args + 2);
}

#define UNARY_ENTRY(name, detail, doc) {#name "(x, /)", math_##name, "Return " doc "."},
#define BINARY_ENTRY(name, parameters, doc)                                                        \
    {#name "(" parameters ", /)", math_##name, "Return " doc "."},

static const NativeDef functions[] = {
    {"gamma(x: float, /)", math_gamma, "Return the gamma function of x."},
    {"lgamma(x: float, /)", math_lgamma, "Return log(abs(gamma(x)))."},
    {"fma(x: float, y: float, z: float, /)", math_fma, "Return x * y + z, rounded once."},
    {"log(x, base=?, /)", math_log, "Return the logarithm of x, by default the natural one."},
    {"log2(x, /)", math_log2, "Return the binary logarithm of x."},
    {"log10(x, /)", math_log10, "Return the decimal logarithm of x."},
    {"ceil(x, /)", math_ceil, "Round x up to a whole number."},
    {"floor(x, /)", math_floor, "Round x down to a whole number."},
    {"trunc(x, /)", math_trunc, "Round x towards zero to a whole number."},
    {"frexp(x: float, /)", math_frexp, "Split x into m and e, so that x == m * 2**e."},
    {"ldexp(x: float, i, /)", math_ldexp, "Return x * 2**i."},
    {"modf(x: float, /)", math_modf, "Split x into its fraction and its whole part."},
    {"nextafter(x: float, y: float, /, *, steps=None)", math_nextafter,
     "Return the float that comes one or more steps after x, on the way to y."},
    {"isclose(a: float, b: float, *, rel_tol: float = 1e-09, abs_tol: float = 0.0)", math_isclose,
     "Tell whether two numbers differ by no more than either tolerance."},
    CHECKED_FUNCTIONS(UNARY_ENTRY) TOTAL_FUNCTIONS(UNARY_ENTRY) BINARY_FUNCTIONS(BINARY_ENTRY){0},
};

bool math_add_constants(Value module) {
    return module_add_steal(module, "pi", float_from(M_PI)) &&
           module_add_steal(module, "e", float_from(M_E)) &&
           module_add_steal(module, "tau", float_from(2 * M_PI)) &&
           module_add_steal(module, "inf", float_from(INFINITY)) &&
           module_add_steal(module, "nan", float_from(NAN));
}

static bool initialize(Value module) {
    return module_add_functions(module, math_integer_functions) &&
           module_add_functions(module, math_vector_functions) && math_add_constants(module);
}

DEFINE_MODULE(math) = {
    .name = "math",
    .doc = "Mathematical functions of real numbers and integers.",
    .functions = functions,
    .initialize = initialize,
};
