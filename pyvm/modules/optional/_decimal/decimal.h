/* What the files of _decimal share. Only libmpdec's quiet functions are used: they report
 * conditions in a status word, which `context_signal` then records or raises. */
#pragma once

#include <mpdecimal.h>

#include "pyvm/objects/api.h"

/* Enough for the product of two numbers of the default precision. */
enum { INLINE_WORDS = 4 };

typedef struct Decimal {
    Object header;
    mpd_t number;
    mpd_uint_t words[INLINE_WORDS];
} Decimal;

typedef struct DecimalContext {
    Object header;
    Value flags, traps; /* the mappings, once asked for */
    mpd_context_t rules;
    bool uses_capitals;
} DecimalContext;

/* libmpdec has no such condition, and never reports the one whose bit is borrowed. */
#define FLOAT_OPERATION MPD_Not_implemented

extern Type decimal_type, decimal_context_type;
/* The widest rules there are. */
extern mpd_context_t exact_rules;
extern Value rational_class, decimal_tuple_class;

static inline bool is_decimal(Value value) {
    return is_instance(value, &decimal_type);
}

static inline DecimalContext *as_decimal_context(Value value) {
    return (DecimalContext *)value;
}

static inline mpd_t *number_of(Value decimal) {
    return &((Decimal *)decimal)->number;
}

/* Its number is for the caller to set. */
static inline Value decimal_allocate(Type *type) {
    Decimal *self = type == &decimal_type ? memory_allocate(sizeof *self) : object_new(type);
    if (UNLIKELY(!self)) return FAILURE;
    self->header = (Object){1, type};
    self->number =
        (mpd_t){MPD_STATIC | MPD_STATIC_DATA, .alloc = INLINE_WORDS, .data = self->words};
    return as_value(self);
}

/* Signals; see signals.c. */
MUST_USE bool signals_add_to(Value module);
COLD bool raise_signal(uint32_t conditions);
/* From a list of signals, or a mapping of every signal to a truth. */
MUST_USE bool signals_from_list(Value list, uint32_t *bits);
MUST_USE bool signals_from_mapping(Value mapping, uint32_t *bits);
Value signals_to_list(uint32_t bits);
/* A live mapping of a context's flags or traps. */
Value signal_view_new(Value context, uint32_t *bits);

MUST_USE static inline bool context_signal(DecimalContext *context, uint32_t status) {
    context->rules.status |= status;
    uint32_t trapped = status & (context->rules.traps | MPD_Malloc_error);
    return LIKELY(!trapped) || raise_signal(trapped);
}

/* The end of an operation: gives back its result unless a condition is trapped. */
static inline Value context_finish_steal(DecimalContext *context, Value result, uint32_t status) {
    if (LIKELY(context_signal(context, status))) return result;
    release(result);
    return FAILURE;
}

/* Contexts; see context.c. Those that return one give a reference, or NULL on failure. */
MUST_USE bool contexts_add_to(Value module);
DecimalContext *context_current(void);
/* From an argument that is a context, or None for the current one. */
DecimalContext *context_from(Value argument);
extern const NativeDef context_functions[];
Value context_create(Value type, const Arg *args);
Value context_copy(Value self, const Arg *args);

/* A context's settings; see settings.c. */
MUST_USE bool roundings_add_to(Value module);
MUST_USE bool rounding_from(Value name, int *rounding);
extern const PropertyDef context_properties[];
Value context_initialize(Value self, const Arg *args);
Value context_reduce(Value self, const Arg *args);
Value context_repr(Value self);

/* Conversions; see convert.c. */
/* The exact value of a str, a number or a tuple; `source` may be NULL for zero. */
Value decimal_from(Type *type, Value source, DecimalContext *context);
/* The same, rounded as the context says. */
Value decimal_rounded_from(Value source, DecimalContext *context);
/* The exact value of an int or a float, with no signal. */
Value decimal_from_real(Value number);
Value decimal_from_int(Value number);
/* As an int, rounded in this way. */
Value decimal_to_int(const mpd_t *number, int rounding);
Value decimal_to_ratio(Value self, const Arg *args);
Value decimal_to_tuple(Value self, const Arg *args);
Value decimal_to_float(Value self);

/* Text; see format.c. */
Value decimal_to_text(const mpd_t *number, const DecimalContext *context, bool is_engineering);
Value decimal_str(Value self);
Value decimal_repr(Value self);
Value decimal_format(Value self, const Arg *args);

/* Comparing; see compare.c. */
Value decimal_compare(Value self, Value other, Relation relation);
int64_t decimal_hash(Value self);

/* Operations; see arithmetic.c. The operands may be any values: all but Decimals and ints raise
 * TypeError. The context is NULL if finding it failed. */
typedef void UnaryOperation(mpd_t *, const mpd_t *, const mpd_context_t *, uint32_t *);
typedef void BinaryOperation(mpd_t *, const mpd_t *, const mpd_t *, const mpd_context_t *,
                             uint32_t *);
typedef void TernaryOperation(mpd_t *, const mpd_t *, const mpd_t *, const mpd_t *,
                              const mpd_context_t *, uint32_t *);

Value decimal_operand(Value value);
Value apply_unary(UnaryOperation *operation, DecimalContext *context, Value operand);
Value apply_binary(BinaryOperation *operation, DecimalContext *context, Value left, Value right);
Value apply_ternary(TernaryOperation *operation, DecimalContext *context, const Value operands[3]);
Value apply_divmod(DecimalContext *context, Value left, Value right);
/* `modulus` may be None. */
Value apply_power(DecimalContext *context, Value base, Value exponent, Value modulus);
/* libmpdec's operations, with a short cut for small exact results. */
BinaryOperation number_add, number_subtract, number_multiply;
/* Operations that libmpdec has in another shape. */
UnaryOperation number_copy, number_copy_absolute, number_copy_negated;
BinaryOperation number_compare, number_compare_signal, number_compare_total,
    number_compare_total_magnitude, number_copy_sign;
