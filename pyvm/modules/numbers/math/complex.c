/* The cmath module. The C library's complex functions already follow Annex G of the C standard, as
 * Python does; this file decides which results are errors. */
#include <complex.h>

#include "pyvm/modules/numbers/math/math.h"
#include "pyvm/objects/numbers/complex.h"

typedef double _Complex NativeComplex;

static bool is_finite(Complex z) {
    return isfinite(z.real) && isfinite(z.imag);
}

static bool has_nan(Complex z) {
    return isnan(z.real) || isnan(z.imag);
}

static bool has_infinity(Complex z) {
    return isinf(z.real) || isinf(z.imag);
}

static Complex evaluate(NativeComplex (*function)(NativeComplex), Complex z) {
    NativeComplex result = function(__builtin_complex(z.real, z.imag));
    return (Complex){creal(result), cimag(result)};
}

static Value checked(Complex result, Complex z, bool can_overflow) {
    if (has_nan(result) && !has_nan(z)) return raise_domain_error();
    if (!has_infinity(result) || !is_finite(z)) return complex_from(result);
    return can_overflow ? raise_range_error() : raise_domain_error();
}

static NativeComplex decimal_logarithm(NativeComplex z) {
    NativeComplex natural = clog(z);
    return __builtin_complex(creal(natural) / M_LN10, cimag(natural) / M_LN10);
}

/* For a zero and a NaN, C17 gave these three a definite part, where Python keeps C99's two NaNs. */
static NativeComplex unless_undefined(NativeComplex result, double zero, double other) {
    return zero == 0 && isnan(other) ? __builtin_complex(other, other) : result;
}

static NativeComplex area_cosine(NativeComplex z) {
    return unless_undefined(cacosh(z), creal(z), cimag(z));
}

/* Where the standard leaves a sign open, Python's is positive. */
static NativeComplex real_positive_if(bool is_open, NativeComplex result) {
    return is_open ? __builtin_complex(fabs(creal(result)), cimag(result)) : result;
}

static NativeComplex imaginary_positive_if(bool is_open, NativeComplex result) {
    return is_open ? __builtin_complex(creal(result), fabs(cimag(result))) : result;
}

static NativeComplex arc_cosine(NativeComplex z) {
    return imaginary_positive_if(isnan(cimag(z)), cacos(z));
}

static NativeComplex area_sine(NativeComplex z) {
    return real_positive_if(isnan(creal(z)), casinh(z));
}

static NativeComplex area_tangent(NativeComplex z) {
    return real_positive_if(isnan(creal(z)), catanh(z));
}

static NativeComplex exponential(NativeComplex z) {
    return imaginary_positive_if(!isfinite(cimag(z)), cexp(z));
}

static NativeComplex hyperbolic_cosine(NativeComplex z) {
    return imaginary_positive_if(isnan(creal(z)) || isnan(cimag(z)), ccosh(z));
}

static NativeComplex hyperbolic_sine(NativeComplex z) {
    return real_positive_if(isnan(cimag(z)), csinh(z));
}

static NativeComplex hyperbolic_tangent(NativeComplex z) {
    return imaginary_positive_if(!isfinite(cimag(z)),
                                 unless_undefined(ctanh(z), creal(z), cimag(z)));
}

/* The circular functions are the hyperbolic ones, a quarter turn away. */
static NativeComplex times_i(NativeComplex z) {
    return __builtin_complex(-cimag(z), creal(z));
}

static NativeComplex turned(NativeComplex (*hyperbolic)(NativeComplex), NativeComplex z) {
    return -times_i(hyperbolic(times_i(z)));
}

static NativeComplex arc_sine(NativeComplex z) {
    return turned(area_sine, z);
}

static NativeComplex arc_tangent(NativeComplex z) {
    return turned(area_tangent, z);
}

static NativeComplex cosine(NativeComplex z) {
    return hyperbolic_cosine(times_i(z));
}

static NativeComplex sine(NativeComplex z) {
    return turned(hyperbolic_sine, z);
}

static NativeComplex tangent(NativeComplex z) {
    return turned(hyperbolic_tangent, z);
}

#define COMPLEX_FUNCTIONS(X)                                                                       \
    X(acos, arc_cosine, false, "the arc cosine")                                                   \
    X(acosh, area_cosine, false, "the inverse hyperbolic cosine")                                  \
    X(asin, arc_sine, false, "the arc sine")                                                       \
    X(asinh, area_sine, false, "the inverse hyperbolic sine")                                      \
    X(atan, arc_tangent, false, "the arc tangent")                                                 \
    X(atanh, area_tangent, false, "the inverse hyperbolic tangent")                                \
    X(cos, cosine, true, "the cosine")                                                             \
    X(cosh, hyperbolic_cosine, true, "the hyperbolic cosine")                                      \
    X(exp, exponential, true, "the exponential")                                                   \
    X(log10, decimal_logarithm, false, "the decimal logarithm")                                    \
    X(sin, sine, true, "the sine")                                                                 \
    X(sinh, hyperbolic_sine, true, "the hyperbolic sine")                                          \
    X(sqrt, csqrt, false, "the principal square root")                                             \
    X(tan, tangent, true, "the tangent")                                                           \
    X(tanh, hyperbolic_tangent, true, "the hyperbolic tangent")

#define X(name, function, can_overflow, doc)                                                       \
    static Value cmath_##name(Value module, const Arg *args) {                                     \
        Complex z;                                                                                 \
        if (!value_to_complex(args[0].value, &z)) return FAILURE;                                  \
        return checked(evaluate(function, z), z, can_overflow);                                    \
    }
COMPLEX_FUNCTIONS(X)
#undef X

static Value cmath_log(Value module, const Arg *args) {
    Complex z, base, quotient;
    if (!value_to_complex(args[0].value, &z)) return FAILURE;
    if (!args[1].value) return checked(evaluate(clog, z), z, false);
    if (!value_to_complex(args[1].value, &base)) return FAILURE;
    if ((base.real == 0 && base.imag == 0) ||
        complex_divide(evaluate(clog, z), evaluate(clog, base), &quotient) != NUMBER_OK)
        return raise_domain_error();
    return complex_from(quotient);
}

static Value cmath_phase(Value module, const Arg *args) {
    Complex z;
    return value_to_complex(args[0].value, &z) ? float_from(atan2(z.imag, z.real)) : FAILURE;
}

static Value cmath_polar(Value module, const Arg *args) {
    Complex z;
    double radius;
    if (!value_to_complex(args[0].value, &z)) return FAILURE;
    if (complex_absolute(z, &radius) != NUMBER_OK) return raise_range_error();
    return value_build("dd", radius, atan2(z.imag, z.real));
}

static Value cmath_rect(Value module, const Arg *args) {
    double radius = args[0].real, angle = args[1].real;
    if (isinf(angle) && radius != 0 && !isnan(radius)) return raise_domain_error();
    if (!isfinite(angle) && radius == 0) return complex_from((Complex){0, 0});
    if (!isfinite(angle)) return complex_from((Complex){isinf(radius) ? INFINITY : NAN, NAN});
    if (angle == 0)
        return complex_from((Complex){radius, isnan(radius) ? 0 : copysign(1, radius) * angle});
    return complex_from((Complex){radius * cos(angle), radius * sin(angle)});
}

static Value test(bool (*predicate)(Complex), Value value) {
    Complex z;
    return value_to_complex(value, &z) ? bool_from(predicate(z)) : FAILURE;
}

static Value cmath_isfinite(Value module, const Arg *args) {
    return test(is_finite, args[0].value);
}

static Value cmath_isinf(Value module, const Arg *args) {
    return test(has_infinity, args[0].value);
}

static Value cmath_isnan(Value module, const Arg *args) {
    return test(has_nan, args[0].value);
}

static Value cmath_isclose(Value module, const Arg *args) {
    Complex a, b;
    if (!value_to_complex(args[0].value, &a) || !value_to_complex(args[1].value, &b))
        return FAILURE;
    if (a.real == b.real && a.imag == b.imag) return math_is_close(0, 0, args + 2);
    double distance = is_finite(a) && is_finite(b) ? hypot(a.real - b.real, a.imag - b.imag) : NAN;
    return math_is_close(distance, fmax(hypot(a.real, a.imag), hypot(b.real, b.imag)), args + 2);
}

#define ENTRY(name, function, can_overflow, doc)                                                   \
    {#name "(z, /)", cmath_##name, "Return " doc " of z."},

static const NativeDef functions[] = {
    {"log(z, base=?, /)", cmath_log, "Return the logarithm of z, by default the natural one."},
    {"phase(z, /)", cmath_phase, "Return the angle of z, in radians."},
    {"polar(z, /)", cmath_polar, "Return the magnitude and the angle of z."},
    {"rect(r: float, phi: float, /)", cmath_rect,
     "Return the number with this magnitude and angle."},
    {"isfinite(z, /)", cmath_isfinite, "Tell whether both parts of z are finite."},
    {"isinf(z, /)", cmath_isinf, "Tell whether either part of z is infinite."},
    {"isnan(z, /)", cmath_isnan, "Tell whether either part of z is NaN."},
    {"isclose(a, b, *, rel_tol: float = 1e-09, abs_tol: float = 0.0)", cmath_isclose,
     "Tell whether two numbers differ by no more than either tolerance."},
    COMPLEX_FUNCTIONS(ENTRY){0},
};

static bool initialize(Value module) {
    return math_add_constants(module) &&
           module_add_steal(module, "infj", complex_from((Complex){0, INFINITY})) &&
           module_add_steal(module, "nanj", complex_from((Complex){0, NAN}));
}

DEFINE_MODULE(cmath) = {
    .name = "cmath",
    .doc = "Mathematical functions of complex numbers.",
    .functions = functions,
    .initialize = initialize,
};
