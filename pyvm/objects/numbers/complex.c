/* The complex type. */
#include "pyvm/objects/numbers/complex.h"

#include "lib/number/format.h"
#include "lib/number/hash.h"
#include "lib/number/parse.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/numbers/arithmetic.h"
#include "pyvm/objects/numbers/numeral.h"
#include "pyvm/objects/text/format.h"

Value complex_from(Complex number) {
    ComplexObject *self = memory_allocate(sizeof *self);
    if (self) *self = (ComplexObject){{1, &complex_type}, number};
    return as_value(self);
}

static void complex_destroy(Object *self) {
    memory_free(self);
}

/* NONE if it is a complex, a float or an int; otherwise what the operator should return. */
static ALWAYS_INLINE Value read_operand(Value operand, Complex *number) {
    if (LIKELY(has_type(operand, &complex_type)))
        *number = complex_value(operand);
    else if (is_float(operand))
        number->real = float_value(operand);
    else if (is_int(operand))
        return none_or_failure(int_to_double(operand, &number->real));
    else if (is_complex(operand))
        *number = complex_value(operand);
    else
        return NOT_IMPLEMENTED;
    return NONE;
}

static ALWAYS_INLINE Value apply(Value (*operation)(Complex, Complex), Value left, Value right) {
    Complex a = {0}, b = {0};
    Value outcome = read_operand(left, &a);
    if (outcome == NONE) outcome = read_operand(right, &b);
    return outcome == NONE ? operation(a, b) : outcome;
}

static ALWAYS_INLINE Value add(Complex a, Complex b) {
    return complex_from(complex_add(a, b));
}

static ALWAYS_INLINE Value subtract(Complex a, Complex b) {
    return complex_from(complex_subtract(a, b));
}

static ALWAYS_INLINE Value multiply(Complex a, Complex b) {
    return complex_from(complex_multiply(a, b));
}

static Value divide(Complex a, Complex b) {
    Complex quotient;
    if (complex_divide(a, b, &quotient) == NUMBER_OK) return complex_from(quotient);
    return raise_error(ZeroDivisionError, "complex division by zero");
}

Value complex_raised(Complex base, Complex exponent) {
    Complex power;
    NumberStatus status = complex_power(base, exponent, &power);
    if (status == NUMBER_OK) return complex_from(power);
    if (status == NUMBER_OVERFLOW) return raise_error(OverflowError, "complex exponentiation");
    return raise_error(ZeroDivisionError, "zero to a negative or complex power");
}

#define COMPLEX_OPERATORS(X)                                                                       \
    X(ADD, add)                                                                                    \
    X(SUBTRACT, subtract)                                                                          \
    X(MULTIPLY, multiply)                                                                          \
    X(TRUE_DIVIDE, divide)                                                                         \
    X(POWER, complex_raised)

#define X(constant, function)                                                                      \
    static Value function##_slot(Value left, Value right) {                                        \
        return apply(function, left, right);                                                       \
    }
COMPLEX_OPERATORS(X)
#undef X

static Value refuse_modulus(Complex base, Complex exponent) {
    return raise_error(ValueError, "complex modulo");
}

static Value complex_modular_power(Value base, Value exponent, Value modulus) {
    return apply(modulus == NONE ? complex_raised : refuse_modulus, base, exponent);
}

static Value complex_compare(Value self, Value other, Relation relation) {
    if (!relation_is_equality(relation)) return NOT_IMPLEMENTED;
    Complex a = complex_value(self), b = {0};
    bool is_equal;
    if (is_int(other))
        is_equal = a.imag == 0 && real_relates_to_int(a.real, other, RELATION_EQUAL);
    else if (read_operand(other, &b) == NONE)
        is_equal = a.real == b.real && a.imag == b.imag;
    else
        return NOT_IMPLEMENTED;
    return equality_outcome(relation, is_equal);
}

static int64_t hash_part(Value self, double part) {
    return isnan(part) ? object_hash(self) : hash_real(part);
}

static int64_t complex_hash(Value self) {
    Complex number = complex_value(self);
    return hash_complex(hash_part(self, number.real), hash_part(self, number.imag));
}

static Value complex_to_str(Value self) {
    char storage[128];
    SCOPED_BUFFER text = BUFFER_OVER(storage);
    complex_repr(&text, complex_value(self));
    return str_from_ascii(text.data, (ssize_t)text.length);
}

static int complex_truth(Value self) {
    return complex_value(self).real != 0 || complex_value(self).imag != 0;
}

static Value complex_exact(Value self) {
    return has_type(self, &complex_type) ? retain(self) : complex_from(complex_value(self));
}

static Value complex_negative(Value self) {
    return complex_from((Complex){-complex_value(self).real, -complex_value(self).imag});
}

static Value complex_magnitude(Value self) {
    double magnitude;
    if (complex_absolute(complex_value(self), &magnitude) == NUMBER_OK)
        return float_from(magnitude);
    return raise_error(OverflowError, "absolute value too large");
}

static bool parse_str(Value string, Complex *result) {
    SCOPED_BUFFER storage = {0};
    Text text = numeral_of_str(string, &storage);
    if (!text.data) return false;
    return complex_parse(text, result) ||
           raise_error(ValueError, "complex() arg is a malformed string");
}

static bool is_number(Value value) {
    return type_of(value)->to_float || type_of(value)->to_index || is_complex(value);
}

static bool read_part(Value part, Complex *result) {
    if (is_complex(part)) {
        *result = complex_value(part);
        return true;
    }
    OWNED Value real = value_to_float(part);
    if (real) *result = (Complex){float_value(real), 0};
    return real != NULL;
}

/* real + imag * 1j. The missing half of a real part is not added, which would lose a zero's sign.
 */
static bool combine_parts(Value real_argument, Value imag, Complex *result) {
    OWNED Value converted = value_find_complex(real_argument);
    if (error_pending()) return false;
    Value real = converted ? converted : real_argument;
    if (!is_number(real))
        return raise_error(TypeError,
                           "complex() first argument must be a string or a number, not '%T'", real);
    if (imag && !is_number(imag))
        return raise_error(TypeError, "complex() second argument must be a number, not '%T'", imag);
    Complex second;
    if (!read_part(real, result) || (imag && !read_part(imag, &second))) return false;
    if (!imag) return true;
    if (is_complex(imag)) result->real -= second.imag;
    result->imag = is_complex(real) ? second.real + result->imag : second.real;
    return true;
}

static Value complex_create(Value type, const Arg *args) {
    Value real = args[0].value, imag = args[1].value;
    if (!imag && as_type(type) == &complex_type && has_type(real, &complex_type))
        return retain(real);
    if (is_str(real) && imag)
        return raise_error(TypeError, "complex() can't take second arg if first is a string");
    if (imag && is_str(imag))
        return raise_error(TypeError, "complex() second arg can't be a string");
    Complex number;
    if (!(is_str(real) ? parse_str(real, &number) : combine_parts(real, imag, &number)))
        return FAILURE;
    ComplexObject *self = object_new(as_type(type));
    if (self) self->number = number;
    return as_value(self);
}

static Value complex_construct(const Call *call) {
    if (call->keywords || call->count != 2 || is_object(call->items[0]) ||
        is_object(call->items[1]))
        return NOT_IMPLEMENTED;
    Complex real = {0}, imag = {0};
    read_operand(call->items[0], &real);
    read_operand(call->items[1], &imag);
    return complex_from((Complex){real.real, imag.real});
}

static Value complex_conjugate(Value self, const Arg *args) {
    return complex_from((Complex){complex_value(self).real, -complex_value(self).imag});
}

static Value complex_itself(Value self, const Arg *args) {
    return complex_exact(self);
}

static Value complex_new_arguments(Value self, const Arg *args) {
    return value_build("dd", complex_value(self).real, complex_value(self).imag);
}

static const NativeDef complex_methods[] = {
    {"__new__(real=0, imag=0 -> ?)", complex_create},
    {"conjugate()", complex_conjugate, "Return the number with its imaginary part negated."},
    {"__complex__()", complex_itself, "Return the number as an exact complex."},
    {"__format__(format_spec: str, /)", complex_format_method,
     "Format the number by a specification."},
    {"__getnewargs__()", complex_new_arguments},
    {0},
};

static const MemberDef complex_members[] = {
    {"real", offsetof(ComplexObject, number.real), MEMBER_DOUBLE, .doc = "The real part."},
    {"imag", offsetof(ComplexObject, number.imag), MEMBER_DOUBLE, .doc = "The imaginary part."},
    {0},
};

#define OPERATOR_SLOT(constant, function) [OPERATOR_##constant] = function##_slot,

DEFINE_TYPE(complex_type) = {
    TYPE_HEADER("complex"),
    .doc = "A complex number, made from text or as real + imag * 1j.",
    .flags = TYPE_BASE,
    .size = sizeof(ComplexObject),
    .destroy = complex_destroy,
    .repr = complex_to_str,
    .hash = complex_hash,
    .compare = complex_compare,
    .truth = complex_truth,
    .negative = complex_negative,
    .positive = complex_exact,
    .absolute = complex_magnitude,
    .binary = {COMPLEX_OPERATORS(OPERATOR_SLOT)},
    .modular_power = complex_modular_power,
    .construct = complex_construct,
    .methods = complex_methods,
    .members = complex_members,
};
