/* The float type. */
#include <errno.h>
#include <float.h>

#include "lib/number/format.h"
#include "lib/number/hash.h"
#include "lib/number/real.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/numbers/complex.h"
#include "pyvm/objects/numbers/limbs.h"
#include "pyvm/objects/numbers/numeral.h"
#include "pyvm/objects/text/format.h"

Value float_box(double number) {
    BoxedFloat *box = memory_allocate(sizeof *box);
    if (box) *box = (BoxedFloat){{1, &float_type}, number};
    return as_value(box);
}

static void float_destroy(Object *self) {
    memory_free(self);
}

/* NONE if it is a float or an int; otherwise what the operator should return. */
static ALWAYS_INLINE Value read_operand(Value operand, double *number) {
    if (is_float(operand))
        *number = float_value(operand);
    else if (!is_int(operand))
        return NOT_IMPLEMENTED;
    else if (!int_to_double(operand, number))
        return FAILURE;
    return NONE;
}

static ALWAYS_INLINE Value apply(Value (*operation)(double, double), Value left, Value right) {
    double a = 0, b = 0;
    Value outcome = read_operand(left, &a);
    if (outcome == NONE) outcome = read_operand(right, &b);
    return outcome == NONE ? operation(a, b) : outcome;
}

static Value add(double a, double b) {
    return float_from(a + b);
}

static Value subtract(double a, double b) {
    return float_from(a - b);
}

static Value multiply(double a, double b) {
    return float_from(a * b);
}

static Value divide(double a, double b) {
    return b != 0 ? float_from(a / b) : raise_error(ZeroDivisionError, "float division by zero");
}

static Value floor_divide(double a, double b) {
    if (b == 0) return raise_error(ZeroDivisionError, "float floor division by zero");
    return float_from(real_floor_divide(a, b));
}

static Value modulo(double a, double b) {
    if (b == 0) return raise_error(ZeroDivisionError, "float modulo by zero");
    return float_from(real_modulo(a, b));
}

static Value divide_with_remainder(double a, double b) {
    if (b == 0) return raise_error(ZeroDivisionError, "float divmod()");
    return tuple_pair_steal(floor_divide(a, b), modulo(a, b));
}

static Value power(double base, double exponent) {
    double result;
    NumberStatus status = real_power(base, exponent, &result);
    if (status == NUMBER_OK) return float_from(result);
    if (status == NUMBER_ZERO_DIVISION)
        return raise_error(ZeroDivisionError, "0.0 cannot be raised to a negative power");
    if (status == NUMBER_IS_COMPLEX)
        return complex_raised((Complex){base, 0}, (Complex){exponent, 0});
    errno = ERANGE;
    return raise_errno_as(OverflowError);
}

#define FLOAT_OPERATORS(X)                                                                         \
    X(ADD, add)                                                                                    \
    X(SUBTRACT, subtract)                                                                          \
    X(MULTIPLY, multiply)                                                                          \
    X(TRUE_DIVIDE, divide)                                                                         \
    X(FLOOR_DIVIDE, floor_divide)                                                                  \
    X(REMAINDER, modulo)                                                                           \
    X(DIVMOD, divide_with_remainder)                                                               \
    X(POWER, power)

#define X(constant, function)                                                                      \
    static Value function##_slot(Value left, Value right) {                                        \
        return apply(function, left, right);                                                       \
    }
FLOAT_OPERATORS(X)
#undef X

static Value float_modular_power(Value base, Value exponent, Value modulus) {
    if (modulus == NONE) return power_slot(base, exponent);
    return raise_error(TypeError,
                       "pow() 3rd argument not allowed unless all arguments are integers");
}

bool real_relates_to_int(double number, Value integer, Relation relation) {
    if (isnan(number)) return relation == RELATION_NOT_EQUAL;
    if (!is_small_int(integer) || number == (double)small_int_value(integer))
        return relation_holds(relation, -mpz_cmp_d(AS_MPZ(integer), number));
    return relation_holds(relation, number < (double)small_int_value(integer) ? -1 : 1);
}

static Value float_compare(Value self, Value other, Relation relation) {
    double a = float_value(self);
    if (is_int(other)) return bool_from(real_relates_to_int(a, other, relation));
    if (!is_float(other)) return NOT_IMPLEMENTED;
    double b = float_value(other);
    if (isunordered(a, b)) return bool_from(relation == RELATION_NOT_EQUAL);
    return bool_from(relation_holds(relation, (a > b) - (a < b)));
}

static int64_t float_hash(Value self) {
    return isnan(float_value(self)) ? object_hash(self) : hash_real(float_value(self));
}

static Value float_repr(Value self) {
    char storage[64];
    SCOPED_BUFFER text = BUFFER_OVER(storage);
    real_repr(&text, float_value(self));
    return str_from_ascii(text.data, (ssize_t)text.length);
}

static int float_truth(Value self) {
    return float_value(self) != 0;
}

static Value float_exact(Value self) {
    return is_exact_float(self) ? retain(self) : float_from(float_value(self));
}

static Value float_negative(Value self) {
    return float_from(-float_value(self));
}

static Value float_absolute(Value self) {
    return float_from(fabs(float_value(self)));
}

static Value float_to_int(Value self) {
    return int_from_double(float_value(self));
}

static Value float_create(Value type, const Arg *args) {
    OWNED Value number = value_to_float(args[0].value);
    if (!number || as_type(type) == &float_type) return take(&number);
    BoxedFloat *self = object_new(as_type(type));
    if (self) self->number = float_value(number);
    return as_value(self);
}

static Value float_construct(const Call *call) {
    if (call->keywords) return raise_error(TypeError, "float() takes no keyword arguments");
    return call->count == 1 ? value_to_float(call->items[0]) : NOT_IMPLEMENTED;
}

static Value float_truncate(Value self, const Arg *args) {
    return float_to_int(self);
}

static Value float_floor(Value self, const Arg *args) {
    return int_from_double(floor(float_value(self)));
}

static Value float_ceiling(Value self, const Arg *args) {
    return int_from_double(ceil(float_value(self)));
}

static Value float_round(Value self, const Arg *args) {
    if (args[0].value == NONE) return int_from_double(rint(float_value(self)));
    ssize_t digits;
    double rounded;
    if (!value_to_ssize(args[0].value, NULL, &digits)) return FAILURE;
    if (real_round(float_value(self), digits, &rounded) == NUMBER_OK) return float_from(rounded);
    return raise_error(OverflowError, "rounded value too large to represent");
}

static Value float_conjugate(Value self, const Arg *args) {
    return float_exact(self);
}

static Value float_is_integer(Value self, const Arg *args) {
    double number = float_value(self);
    return bool_from(isfinite(number) && floor(number) == number);
}

static Value float_as_integer_ratio(Value self, const Arg *args) {
    double number = float_value(self);
    if (isinf(number))
        return raise_error(OverflowError, "cannot convert Infinity to integer ratio");
    if (isnan(number)) return raise_error(ValueError, "cannot convert NaN to integer ratio");
    if (floor(number) == number) return tuple_pair_steal(int_from_double(number), small_int(1));
    int exponent;
    int64_t mantissa = (int64_t)ldexp(frexp(number, &exponent), DBL_MANT_DIG);
    int zeros = __builtin_ctzll((uint64_t)mantissa);
    Value denominator = int_shift_left(small_int(1), small_int(DBL_MANT_DIG - exponent - zeros));
    return tuple_pair_steal(small_int(mantissa >> zeros), denominator);
}

static Value float_hex(Value self, const Arg *args) {
    return float_to_hex(float_value(self));
}

static Value float_from_hex_method(Value type, const Arg *args) {
    OWNED Value number = float_from_hex(args[0].value);
    if (!number || as_type(type) == &float_type) return take(&number);
    return value_call(type, ARGUMENTS(number));
}

static Value float_new_arguments(Value self, const Arg *args) {
    return value_build("(d)", float_value(self));
}

static Value float_get_format(Value type, const Arg *args) {
    if (strcmp(args[0].text, "double") != 0 && strcmp(args[0].text, "float") != 0)
        return raise_error(ValueError, "__getformat__() argument 1 must be 'double' or 'float'");
    return str_from(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "IEEE, little-endian"
                                                              : "IEEE, big-endian");
}

static Value float_get_imaginary(Value self) {
    return float_from(0);
}

static const NativeDef float_methods[] = {
    {"__new__(x=0, /)", float_create},
    {"is_integer()", float_is_integer, "Tell whether the number is whole."},
    {"as_integer_ratio()", float_as_integer_ratio,
     "Return the numerator and positive denominator of the exact value, in lowest terms.\n\n"
     ">>> (0.75).as_integer_ratio()\n(3, 4)"},
    {"conjugate()", float_conjugate, "Return the number, which is its own complex conjugate."},
    {"hex()", float_hex,
     "Write the exact value in hexadecimal.\n\n"
     ">>> (2.5).hex()\n'0x1.4000000000000p+1'"},
    {"fromhex(string: str, /)", float_from_hex_method,
     "Read a float written in hexadecimal.\n\n"
     ">>> float.fromhex('0x1.4p1')\n2.5",
     NATIVE_CLASS_METHOD},
    {"__trunc__()", float_truncate, "Return the whole part, as an int."},
    {"__floor__()", float_floor, "Round down to an int."},
    {"__ceil__()", float_ceiling, "Round up to an int."},
    {"__round__(ndigits=None, /)", float_round,
     "Round to an int or to so many decimals, with ties going to even."},
    {"__format__(format_spec: str, /)", float_format_method,
     "Format the number by a specification."},
    {"__getnewargs__()", float_new_arguments},
    {"__getformat__(typestr: text, /)", float_get_format,
     "Name the way this machine stores a C 'double' or 'float'.", NATIVE_CLASS_METHOD},
    {0},
};

static const PropertyDef float_properties[] = {
    {"real", float_exact, NULL, "The number itself."},
    {"imag", float_get_imaginary, NULL, "Always 0.0."},
    {0},
};

#define OPERATOR_SLOT(constant, function) [OPERATOR_##constant] = function##_slot,

DEFINE_TYPE(float_type) = {
    TYPE_HEADER("float"),
    .doc = "A binary floating-point number of double precision, made from a number or from text.",
    .flags = TYPE_BASE | TYPE_IS_FLOAT | TYPE_MATCH_SELF,
    .size = sizeof(BoxedFloat),
    .destroy = float_destroy,
    .repr = float_repr,
    .hash = float_hash,
    .compare = float_compare,
    .truth = float_truth,
    .negative = float_negative,
    .positive = float_exact,
    .absolute = float_absolute,
    .to_int = float_to_int,
    .to_float = float_exact,
    .binary = {FLOAT_OPERATORS(OPERATOR_SLOT)},
    .modular_power = float_modular_power,
    .construct = float_construct,
    .methods = float_methods,
    .properties = float_properties,
};
