/* The Context class, whose methods do arithmetic by its own rules. */
#include "pyvm/modules/optional/_decimal/decimal.h"
#include "pyvm/modules/optional/_decimal/operations.h"

#define SELF ((DecimalContext *)self)

/* clang-format off */
#define UNARY_METHODS(X)                                                                           \
    UNARY_OPERATIONS(X) SIGN_OPERATIONS(X) UNARY_OPERATORS(X) INTEGRAL_OPERATIONS(X)               \
    X(copy_decimal, number_copy, "Return the same number, not rounded.")
#define BINARY_METHODS(X)                                                                          \
    BINARY_OPERATIONS(X) BINARY_OPERATORS(X)                                                       \
    X(quantize, mpd_qquantize, "Round a to the exponent of b.")
/* clang-format on */

#define X(name, operation, ...)                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        return apply_unary(operation, SELF, args[0].value);                                        \
    }
UNARY_METHODS(X)
#undef X

#define X(name, operation, ...)                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        return apply_binary(operation, SELF, args[0].value, args[1].value);                        \
    }
BINARY_METHODS(X)
#undef X

#define X(name, predicate, doc)                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        OWNED Value operand = decimal_operand(args[0].value);                                      \
        return operand ? bool_from(predicate(number_of(operand))) : FAILURE;                       \
    }
PREDICATES(X)
#undef X

/* For a method that Decimal has with a context as its last parameter. */
static Value ask_operand(Value name, Value operand, const Call *call) {
    OWNED Value decimal = decimal_operand(operand);
    return decimal ? descriptor_call(type_lookup_peek(&decimal_type, name), decimal, call)
                   : FAILURE;
}

#define QUESTIONS(X)                                                                               \
    RANGE_PREDICATES(X)                                                                            \
    X(number_class, , "Name the kind of a number.")                                                \
    X(to_eng_string, , "Return text whose exponent is a multiple of three.")

#define X(name, ...)                                                                               \
    static Value method_##name(Value self, const Arg *args) {                                      \
        return ask_operand(NAME(name), args[0].value, ARGUMENTS(self));                            \
    }
QUESTIONS(X)
#undef X

static Value same_quantum(Value self, const Arg *args) {
    return ask_operand(NAME(same_quantum), args[0].value, ARGUMENTS(args[1].value, self));
}

static Value scientific_text(Value self, const Arg *args) {
    OWNED Value operand = decimal_operand(args[0].value);
    return operand ? decimal_to_text(number_of(operand), SELF, false) : FAILURE;
}

static Value divide_with_remainder(Value self, const Arg *args) {
    return apply_divmod(SELF, args[0].value, args[1].value);
}

static Value power(Value self, const Arg *args) {
    return apply_power(SELF, args[0].value, args[1].value, args[2].value);
}

static Value multiply_and_add(Value self, const Arg *args) {
    return apply_ternary(mpd_qfma, SELF, (Value[]){args[0].value, args[1].value, args[2].value});
}

static Value canonical(Value self, const Arg *args) {
    if (!is_decimal(args[0].value)) return raise_error(TypeError, "argument must be a Decimal");
    return retain(args[0].value);
}

static Value is_canonical(Value self, const Arg *args) {
    OWNED Value decimal = canonical(self, args);
    return decimal ? TRUE : FAILURE;
}

static Value radix(Value self, const Arg *args) {
    return decimal_from_int(small_int(10));
}

static Value create_decimal(Value self, const Arg *args) {
    return decimal_rounded_from(args[0].value, SELF);
}

static Value create_from_float(Value self, const Arg *args) {
    OWNED Value exact = decimal_from_real(args[0].value);
    return exact ? decimal_rounded_from(exact, SELF) : FAILURE;
}

static Value tiniest_exponent(Value self, const Arg *args) {
    return small_int(mpd_etiny(&SELF->rules));
}

static Value top_exponent(Value self, const Arg *args) {
    return small_int(mpd_etop(&SELF->rules));
}

static Value clear_flags(Value self, const Arg *args) {
    SELF->rules.status = 0;
    return NONE;
}

static Value clear_traps(Value self, const Arg *args) {
    SELF->rules.traps = 0;
    return NONE;
}

#define ONE_OPERAND(name, operation, doc, ...) {#name "(x, /)", method_##name, doc},
#define TWO_OPERANDS(name, operation, doc, ...) {#name "(x, y, /)", method_##name, doc},

static const NativeDef methods[] = {
    {"__new__(...)", context_create},
    {"__init__(prec=None, rounding=None, Emin=None, Emax=None, capitals=None, clamp=None, "
     "flags=None, traps=None)",
     context_initialize},
    {"divmod(x, y, /)", divide_with_remainder, "Return the whole quotient and the remainder."},
    {"power(a, b, modulo=None)", power, "Return a ** b, or that % modulo."},
    {"fma(x, y, z, /)", multiply_and_add, "Return x * y + z, rounded once."},
    {"same_quantum(x, y, /)", same_quantum, "Say whether two numbers have one exponent."},
    {"to_sci_string(x, /)", scientific_text, "Return text as str() does."},
    {"canonical(x, /)", canonical, "Return the Decimal itself."},
    {"is_canonical(x, /)", is_canonical, "Return True for any Decimal."},
    {"radix()", radix, "Return ten."},
    {"create_decimal(num='0', /)", create_decimal, "Make a Decimal, rounded by this context."},
    {"create_decimal_from_float(f, /)", create_from_float, "Round a float to a Decimal."},
    {"Etiny()", tiniest_exponent, "Return the least exponent of a subnormal number."},
    {"Etop()", top_exponent, "Return the greatest exponent of a number with all its digits."},
    {"clear_flags()", clear_flags, "Forget the signals that have occurred."},
    {"clear_traps()", clear_traps, "Stop raising for any signal."},
    {"copy()", context_copy, "Return a context with the same settings and flags."},
    {"__copy__()", context_copy},
    {"__reduce__()", context_reduce},
    {"_apply(x, /)", create_decimal},
    /* clang-format off */
    UNARY_METHODS(ONE_OPERAND)
    PREDICATES(ONE_OPERAND)
    QUESTIONS(ONE_OPERAND)
    BINARY_METHODS(TWO_OPERANDS)
    {0},
    /* clang-format on */
};

DEFINE_TYPE(decimal_context_type) = {
    TYPE_HEADER("decimal.Context"),
    .doc = "The precision, rounding, limits, flags and traps of decimal arithmetic.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(DecimalContext),
    .references = FIELDS(DecimalContext, flags, traps),
    .repr = context_repr,
    .methods = methods,
    .properties = context_properties,
};
