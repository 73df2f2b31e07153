/* The int type: its slots, constructors and methods. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/numbers/limbs.h"
#include "pyvm/objects/numbers/numeral.h"
#include "pyvm/objects/text/format.h"

#define INT_OPERATORS(X)                                                                           \
    X(ADD, int_add)                                                                                \
    X(SUBTRACT, int_subtract)                                                                      \
    X(MULTIPLY, int_multiply)                                                                      \
    X(TRUE_DIVIDE, int_true_divide)                                                                \
    X(FLOOR_DIVIDE, int_floor_divide)                                                              \
    X(REMAINDER, int_remainder)                                                                    \
    X(DIVMOD, int_divmod)                                                                          \
    X(POWER, int_power)                                                                            \
    X(AND, int_and)                                                                                \
    X(OR, int_or)                                                                                  \
    X(XOR, int_xor)                                                                                \
    X(LEFT_SHIFT, int_shift_left)                                                                  \
    X(RIGHT_SHIFT, int_shift_right)

#define X(constant, function)                                                                      \
    static Value function##_slot(Value left, Value right) {                                        \
        return is_int(left) && is_int(right) ? function(left, right) : NOT_IMPLEMENTED;            \
    }
INT_OPERATORS(X)
#undef X

static Value int_modular_power_slot(Value base, Value exponent, Value modulus) {
    if (modulus == NONE) return int_power_slot(base, exponent);
    if (!is_int(base) || !is_int(exponent) || !is_int(modulus)) return NOT_IMPLEMENTED;
    return int_modular_power(base, exponent, modulus);
}

static Value int_compare(Value self, Value other, Relation relation) {
    if (!is_int(other)) return NOT_IMPLEMENTED;
    return bool_from(relation_holds(relation, int_order(self, other)));
}

static int int_truth(Value self) {
    return int_sign(self) != 0;
}

static Value int_repr(Value self) {
    return int_to_str(self, 10);
}

static Value int_to_float(Value self) {
    double number;
    return int_to_double(self, &number) ? float_from(number) : FAILURE;
}

static size_t size_with_limbs(ssize_t count) {
    return sizeof(BigInt) + (size_t)(count ? count : 1) * sizeof(mp_limb_t);
}

static size_t int_measure(Value self) {
    return size_with_limbs(LIMBS(self).count);
}

static void int_destroy(Object *self) {
    memory_free(self);
}

static Value parse_in_base(Value text, Value base_argument) {
    ssize_t base;
    if (!text) return raise_error(TypeError, "int() missing string argument");
    if (!value_to_ssize(base_argument, NULL, &base)) return FAILURE;
    if ((base != 0 && base < 2) || base > 36)
        return raise_error(ValueError, "int() base must be >= 2 and <= 36, or 0");
    if (!is_str(text) && !is_bytes(text) && !is_bytearray(text))
        return raise_error(TypeError, "int() can't convert non-string with explicit base");
    return int_from_numeral(text, (int)base);
}

static Value int_create(Value type, const Arg *args) {
    Value source = args[0].value, base = args[1].value;
    if (as_type(type) == &bool_type)
        return raise_error(TypeError, "int.__new__(bool) is not safe, use bool.__new__()");
    OWNED Value number = base     ? parse_in_base(source, base)
                         : source ? value_to_int(source)
                                  : small_int(0);
    if (!number || as_type(type) == &int_type) return take(&number);
    Limbs limbs = LIMBS(number);
    BigInt *self = object_new_sized(as_type(type), size_with_limbs(limbs.count));
    if (!self) return FAILURE;
    self->size = limbs.is_negative ? -limbs.count : limbs.count;
    memcpy(self->limbs, limbs.data, (size_t)limbs.count * sizeof(mp_limb_t));
    return as_value(self);
}

static Value int_construct(const Call *call) {
    if (call->keywords) return NOT_IMPLEMENTED;
    if (call->count == 1) return value_to_int(call->items[0]);
    if (call->count == 2) return parse_in_base(call->items[0], call->items[1]);
    if (call->count == 0) return small_int(0);
    return raise_error(TypeError, "int expected at most 2 arguments, got %zd", call->count);
}

static Value int_itself(Value self, const Arg *args) {
    return int_exact(self);
}

static Value int_bit_length_method(Value self, const Arg *args) {
    return small_int((int64_t)int_bit_length(self));
}

static Value int_bit_count(Value self, const Arg *args) {
    Limbs limbs = LIMBS(self);
    return small_int(limbs.count ? (int64_t)mpn_popcount(limbs.data, limbs.count) : 0);
}

static Value int_as_integer_ratio(Value self, const Arg *args) {
    return tuple_pair_steal(int_exact(self), small_int(1));
}

static Value int_is_integer(Value self, const Arg *args) {
    return TRUE;
}

static Value int_new_arguments(Value self, const Arg *args) {
    return value_build("(V)", int_exact(self));
}

static Value int_size_of(Value self, const Arg *args) {
    return small_int((int64_t)int_measure(self));
}

static Value int_round(Value self, const Arg *args) {
    ssize_t digits = 0;
    if (args[0].value != NONE && !value_to_ssize(args[0].value, NULL, &digits)) return FAILURE;
    if (digits >= 0) return int_exact(self);
    if (magnitude_of(digits) > int_bit_length(self)) return small_int(0);
    OWNED Value unit = int_power(small_int(10), small_int(-digits));
    OWNED Value units = unit ? int_divide_nearest(self, unit) : NULL;
    return units ? int_multiply(units, unit) : FAILURE;
}

static bool read_byte_order(Value name, bool *little_endian) {
    *little_endian = str_equal(name, NAME(little));
    return *little_endian || str_equal(name, NAME(big)) ||
           raise_error(ValueError, "byteorder must be either 'little' or 'big'");
}

static Value int_to_bytes_method(Value self, const Arg *args) {
    ssize_t length = args[0].integer;
    bool little_endian;
    if (!read_byte_order(args[1].value, &little_endian)) return FAILURE;
    if (length < 0) return raise_error(ValueError, "length argument must be non-negative");
    OWNED Value bytes = bytes_new(length);
    if (!bytes ||
        !int_to_bytes(self, as_bytes(bytes)->data, (size_t)length, little_endian, args[2].truth))
        return FAILURE;
    return take(&bytes);
}

static Value to_bytes_object(Value source) {
    if (has_type(source, &bytes_type)) return retain(source);
    Value bytes = value_find_bytes(source);
    return bytes || error_pending() ? bytes : bytes_from_object(source);
}

static Value int_from_bytes_method(Value type, const Arg *args) {
    bool little_endian;
    if (!read_byte_order(args[1].value, &little_endian)) return FAILURE;
    OWNED Value bytes = to_bytes_object(args[0].value);
    if (!bytes) return FAILURE;
    OWNED Value number = int_from_bytes(as_bytes(bytes)->data, (size_t)as_bytes(bytes)->length,
                                        little_endian, args[2].truth);
    if (!number || as_type(type) == &int_type) return take(&number);
    return value_call(type, ARGUMENTS(number));
}

static Value get_zero(Value self) {
    return small_int(0);
}

static Value get_one(Value self) {
    return small_int(1);
}

static const NativeDef int_methods[] = {
    {"__new__(x=?, /, base=?)", int_create},
    {"bit_length()", int_bit_length_method,
     "Count the binary digits of the absolute value.\n\n"
     ">>> (-8).bit_length()\n4"},
    {"bit_count()", int_bit_count,
     "Count the ones among the binary digits of the absolute value.\n\n"
     ">>> (0b1011).bit_count()\n3"},
    {"to_bytes(length: index = 1, byteorder: str = 'big', *, signed: bool = False)",
     int_to_bytes_method, "Return the number as so many bytes, in two's complement if signed."},
    {"from_bytes(bytes, byteorder: str = 'big', *, signed: bool = False)", int_from_bytes_method,
     "Read a number from bytes, in two's complement if signed.", NATIVE_CLASS_METHOD},
    {"as_integer_ratio()", int_as_integer_ratio,
     "Return the pair of the number and 1.\n\n"
     ">>> (7).as_integer_ratio()\n(7, 1)"},
    {"is_integer()", int_is_integer, "Return True, as a whole float does."},
    {"conjugate()", int_itself, "Return the number, which is its own complex conjugate."},
    {"__trunc__()", int_itself, "Return the number, which is already whole."},
    {"__floor__()", int_itself, "Return the number, which is already whole."},
    {"__ceil__()", int_itself, "Return the number, which is already whole."},
    {"__round__(ndigits=None, /)", int_round, "Round to a power of ten, with ties going to even."},
    {"__format__(format_spec: str, /)", int_format_method, "Format the number by a specification."},
    {"__getnewargs__()", int_new_arguments},
    {"__sizeof__()", int_size_of, "Return the size of the number as an object, in bytes."},
    {0},
};

static const PropertyDef int_properties[] = {
    {"real", int_exact, NULL, "The number itself."},
    {"imag", get_zero, NULL, "Always 0."},
    {"numerator", int_exact, NULL, "The number itself."},
    {"denominator", get_one, NULL, "Always 1."},
    {0},
};

#define OPERATOR_SLOT(constant, function) [OPERATOR_##constant] = function##_slot,

DEFINE_TYPE(int_type) = {
    TYPE_HEADER("int"),
    .doc = "int([x]) -> integer\nint(x, base=10) -> integer\n\n"
           "A whole number of any size, made from a number or from text in a given base.\n\n"
           ">>> int('ff', 16)\n255",
    .flags = TYPE_BASE | TYPE_IS_INT | TYPE_MATCH_SELF,
    .size = sizeof(BigInt),
    .measure = int_measure,
    .destroy = int_destroy,
    .repr = int_repr,
    .hash = int_hash,
    .compare = int_compare,
    .truth = int_truth,
    .negative = int_negative,
    .positive = int_exact,
    .absolute = int_absolute,
    .invert = int_invert,
    .to_index = int_exact,
    .to_int = int_exact,
    .to_float = int_to_float,
    .binary = {INT_OPERATORS(OPERATOR_SLOT)},
    .modular_power = int_modular_power_slot,
    .construct = int_construct,
    .methods = int_methods,
    .properties = int_properties,
};
