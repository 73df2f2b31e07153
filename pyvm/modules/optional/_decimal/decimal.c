/* The Decimal class. */
#include "pyvm/modules/optional/_decimal/decimal.h"
#include "pyvm/modules/optional/_decimal/operations.h"
#include "pyvm/objects/numbers/complex.h"

static Value decimal_create(Value type, const Arg *args) {
    OWNED DecimalContext *context = context_from(args[1].value);
    return context ? decimal_from(as_type(type), args[0].value, context) : FAILURE;
}

static Value decimal_construct(const Call *call) {
    if (call->count != 1 || call->keywords) return NOT_IMPLEMENTED;
    return decimal_create(as_value(&decimal_type), (Arg[]){{call->items[0]}, {NONE}});
}

static Value decimal_from_float(Value type, const Arg *args) {
    OWNED Value plain = decimal_from_real(args[0].value);
    if (!plain || as_type(type) == &decimal_type) return take(&plain);
    return value_call(type, ARGUMENTS(plain));
}

static bool has_heap_words(const mpd_t *number) {
    return number->data && !(number->flags & MPD_STATIC_DATA);
}

static void decimal_dispose(Value self) {
    if (has_heap_words(number_of(self))) mpd_free(number_of(self)->data);
}

static void decimal_destroy(Object *self) {
    decimal_dispose(as_value(self));
    memory_free(self);
}

static bool is_operand(Value value) {
    return is_decimal(value) || is_int(value);
}

#define X(name, operation, ...)                                                                    \
    static Value operator_##name(Value left, Value right) {                                        \
        if (!is_operand(left) || !is_operand(right)) return NOT_IMPLEMENTED;                       \
        OWNED DecimalContext *context = context_current();                                         \
        return apply_binary(operation, context, left, right);                                      \
    }
BINARY_OPERATORS(X)
#undef X

#define X(name, operation, ...)                                                                    \
    static Value operator_##name(Value self) {                                                     \
        OWNED DecimalContext *context = context_current();                                         \
        return apply_unary(operation, context, self);                                              \
    }
UNARY_OPERATORS(X)
#undef X

static Value operator_divmod(Value left, Value right) {
    if (!is_operand(left) || !is_operand(right)) return NOT_IMPLEMENTED;
    OWNED DecimalContext *context = context_current();
    return apply_divmod(context, left, right);
}

static Value modular_power(Value base, Value exponent, Value modulus) {
    if (!is_operand(base) || !is_operand(exponent) || (modulus != NONE && !is_operand(modulus)))
        return NOT_IMPLEMENTED;
    OWNED DecimalContext *context = context_current();
    return apply_power(context, base, exponent, modulus);
}

static Value operator_power(Value base, Value exponent) {
    return modular_power(base, exponent, NONE);
}

#define X(name, operation, doc)                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        OWNED DecimalContext *context = context_from(args[0].value);                               \
        return apply_unary(operation, context, self);                                              \
    }
UNARY_OPERATIONS(X)
#undef X

#define X(name, operation, doc)                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        OWNED DecimalContext *context = context_from(args[1].value);                               \
        return apply_binary(operation, context, self, args[0].value);                              \
    }
BINARY_OPERATIONS(X)
#undef X

#define X(name, operation, doc)                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        return apply_unary(operation, &(DecimalContext){.rules = exact_rules}, self);              \
    }
SIGN_OPERATIONS(X)
#undef X

#define X(name, predicate, doc)                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        return bool_from(predicate(number_of(self)));                                              \
    }
PREDICATES(X)
#undef X

#define X(name, predicate, doc)                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        OWNED DecimalContext *context = context_from(args[0].value);                               \
        return context ? bool_from(predicate(number_of(self), &context->rules)) : FAILURE;         \
    }
RANGE_PREDICATES(X)
#undef X

/* From the arguments `rounding` and `context`: a context that traps nothing, to work in. */
static bool borrow_rules(const Arg *args, DecimalContext **context, DecimalContext *scratch) {
    if (!(*context = context_from(args[1].value))) return false;
    scratch->rules = (*context)->rules;
    scratch->rules.status = scratch->rules.traps = 0;
    return args[0].value == NONE || rounding_from(args[0].value, &scratch->rules.round);
}

static Value round_to_integral(UnaryOperation *operation, Value self, const Arg *args) {
    OWNED DecimalContext *context = NULL;
    DecimalContext scratch;
    if (!borrow_rules(args, &context, &scratch)) return FAILURE;
    Value result = apply_unary(operation, &scratch, self);
    return result ? context_finish_steal(context, result, scratch.rules.status) : FAILURE;
}

#define X(name, operation, doc)                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        return round_to_integral(operation, self, args);                                           \
    }
INTEGRAL_OPERATIONS(X)
#undef X

static Value quantize(Value self, const Arg *args) {
    OWNED DecimalContext *context = NULL;
    DecimalContext scratch;
    if (!borrow_rules(args + 1, &context, &scratch)) return FAILURE;
    Value result = apply_binary(mpd_qquantize, &scratch, self, args[0].value);
    return result ? context_finish_steal(context, result, scratch.rules.status) : FAILURE;
}

static Value decimal_round(Value self, const Arg *args) {
    int64_t places;
    if (!args[0].value) return decimal_to_int(number_of(self), MPD_ROUND_HALF_EVEN);
    if (!is_int(args[0].value)) return raise_error(TypeError, "optional arg must be an integer");
    OWNED Value unit =
        value_to_int64(args[0].value, &places) ? decimal_from_int(small_int(1)) : NULL;
    if (!unit) return FAILURE;
    number_of(unit)->exp = places == INT64_MIN ? INT64_MAX : -places;
    return quantize(self, (Arg[]){{unit}, {NONE}, {NONE}});
}

static Value multiply_and_add(Value self, const Arg *args) {
    OWNED DecimalContext *context = context_from(args[2].value);
    return apply_ternary(mpd_qfma, context, (Value[]){self, args[0].value, args[1].value});
}

static Value same_quantum(Value self, const Arg *args) {
    OWNED DecimalContext *context = context_from(args[1].value);
    OWNED Value other = context ? decimal_operand(args[0].value) : NULL;
    return other ? bool_from(mpd_same_quantum(number_of(self), number_of(other))) : FAILURE;
}

static Value number_class(Value self, const Arg *args) {
    OWNED DecimalContext *context = context_from(args[0].value);
    return context ? str_from(mpd_class(number_of(self), &context->rules)) : FAILURE;
}

static Value engineering_text(Value self, const Arg *args) {
    OWNED DecimalContext *context = context_from(args[0].value);
    return decimal_to_text(number_of(self), context, true);
}

static Value adjusted(Value self, const Arg *args) {
    return small_int(mpd_isspecial(number_of(self)) ? 0 : mpd_adjexp(number_of(self)));
}

static Value itself(Value self, const Arg *args) {
    return retain(self);
}

static Value is_canonical(Value self, const Arg *args) {
    return TRUE;
}

static Value radix(Value self, const Arg *args) {
    return decimal_from_int(small_int(10));
}

static int decimal_truth(Value self) {
    return !mpd_iszero(number_of(self));
}

static Value truncated(Value self) {
    return decimal_to_int(number_of(self), MPD_ROUND_DOWN);
}

static Value decimal_truncate(Value self, const Arg *args) {
    return truncated(self);
}

static Value decimal_floor(Value self, const Arg *args) {
    return decimal_to_int(number_of(self), MPD_ROUND_FLOOR);
}

static Value decimal_ceiling(Value self, const Arg *args) {
    return decimal_to_int(number_of(self), MPD_ROUND_CEILING);
}

static Value decimal_to_complex(Value self, const Arg *args) {
    OWNED Value real = decimal_to_float(self);
    return real ? complex_from((Complex){float_value(real), 0}) : FAILURE;
}

static Value decimal_reduce(Value self, const Arg *args) {
    return value_build("v(V)", type_of(self), decimal_str(self));
}

static Value decimal_size(Value self, const Arg *args) {
    const mpd_t *number = number_of(self);
    int64_t words = has_heap_words(number) ? number->alloc : 0;
    return small_int((int64_t)sizeof(Decimal) + words * (int64_t)sizeof(mpd_uint_t));
}

static Value real_part(Value self) {
    return retain(self);
}

static Value imaginary_part(Value self) {
    return decimal_from_int(small_int(0));
}

#define PLAIN(name, operation, doc) {#name "()", method_##name, doc},
#define IN_CONTEXT(name, operation, doc) {#name "(context=None)", method_##name, doc},
#define WITH_OTHER(name, operation, doc) {#name "(other, context=None)", method_##name, doc},
#define WITH_ROUNDING(name, operation, doc)                                                        \
    {#name "(rounding=None, context=None)", method_##name, doc},

static const NativeDef methods[] = {
    {"__new__(value='0', context=None)", decimal_create},
    {"from_float(f, /)", decimal_from_float, "Return the exact value of a float or an int.",
     NATIVE_CLASS_METHOD},
    {"quantize(exp, rounding=None, context=None)", quantize, "Round to another's exponent."},
    {"fma(other, third, context=None)", multiply_and_add, "Multiply and add, rounding once."},
    {"same_quantum(other, context=None)", same_quantum, "Say whether both have one exponent."},
    {"number_class(context=None)", number_class, "Name the kind of number that this is."},
    {"to_eng_string(context=None)", engineering_text,
     "Return text whose exponent is a multiple of three."},
    {"adjusted()", adjusted, "Return the exponent of the first digit."},
    {"as_tuple()", decimal_to_tuple, "Return the sign, the digits and the exponent."},
    {"as_integer_ratio()", decimal_to_ratio, "Return an equal fraction in its lowest terms."},
    {"canonical()", itself, "Return the number itself."},
    {"conjugate()", itself, "Return the number itself."},
    {"is_canonical()", is_canonical, "Return True."},
    {"radix()", radix, "Return ten."},
    {"__copy__()", itself},
    {"__deepcopy__(memo, /)", itself},
    {"__format__(format_spec: str, override=?, /)", decimal_format},
    {"__round__(ndigits=?, /)", decimal_round},
    {"__trunc__()", decimal_truncate},
    {"__floor__()", decimal_floor},
    {"__ceil__()", decimal_ceiling},
    {"__complex__()", decimal_to_complex},
    {"__reduce__()", decimal_reduce},
    {"__sizeof__()", decimal_size},
    /* clang-format off */
    SIGN_OPERATIONS(PLAIN)
    PREDICATES(PLAIN)
    UNARY_OPERATIONS(IN_CONTEXT)
    RANGE_PREDICATES(IN_CONTEXT)
    BINARY_OPERATIONS(WITH_OTHER)
    INTEGRAL_OPERATIONS(WITH_ROUNDING)
    {0},
    /* clang-format on */
};

static const PropertyDef properties[] = {{"real", real_part}, {"imag", imaginary_part}, {0}};

#define BINARY_SLOT(name, operation, doc, slot) .binary[OPERATOR_##slot] = operator_##name,
#define UNARY_SLOT(name, operation, doc, slot) .slot = operator_##name,

DEFINE_TYPE(decimal_type) = {TYPE_HEADER("decimal.Decimal"),
                             .doc = "A decimal floating-point number of any precision.",
                             .flags = TYPE_BASE,
                             .size = sizeof(Decimal),
                             .dispose = decimal_dispose,
                             .destroy = decimal_destroy,
                             .construct = decimal_construct,
                             .repr = decimal_repr,
                             .str = decimal_str,
                             .hash = decimal_hash,
                             .compare = decimal_compare,
                             .truth = decimal_truth,
                             .to_int = truncated,
                             .to_float = decimal_to_float,
                             .methods = methods,
                             .properties = properties,
                             .modular_power = modular_power,
                             .binary[OPERATOR_POWER] = operator_power,
                             .binary[OPERATOR_DIVMOD] = operator_divmod,
                             BINARY_OPERATORS(BINARY_SLOT) UNARY_OPERATORS(UNARY_SLOT)};
