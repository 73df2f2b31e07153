/* Applying libmpdec's operations to values. */
#include "pyvm/modules/optional/_decimal/decimal.h"

Value decimal_operand(Value value) {
    if (LIKELY(is_decimal(value))) return retain(value);
    if (is_int(value)) return decimal_from_int(value);
    return raise_error(TypeError, "conversion from %T to Decimal is not supported", value);
}

Value apply_unary(UnaryOperation *operation, DecimalContext *context, Value operand) {
    OWNED Value first = context ? decimal_operand(operand) : NULL;
    Value result = first ? decimal_allocate(&decimal_type) : NULL;
    if (!result) return FAILURE;
    uint32_t status = 0;
    operation(number_of(result), number_of(first), &context->rules, &status);
    return context_finish_steal(context, result, status);
}

Value apply_binary(BinaryOperation *operation, DecimalContext *context, Value left, Value right) {
    OWNED Value first = context ? decimal_operand(left) : NULL;
    OWNED Value second = first ? decimal_operand(right) : NULL;
    Value result = second ? decimal_allocate(&decimal_type) : NULL;
    if (!result) return FAILURE;
    uint32_t status = 0;
    operation(number_of(result), number_of(first), number_of(second), &context->rules, &status);
    return context_finish_steal(context, result, status);
}

Value apply_ternary(TernaryOperation *operation, DecimalContext *context, const Value operands[3]) {
    OWNED Value first = context ? decimal_operand(operands[0]) : NULL;
    OWNED Value second = first ? decimal_operand(operands[1]) : NULL;
    OWNED Value third = second ? decimal_operand(operands[2]) : NULL;
    Value result = third ? decimal_allocate(&decimal_type) : NULL;
    if (!result) return FAILURE;
    uint32_t status = 0;
    operation(number_of(result), number_of(first), number_of(second), number_of(third),
              &context->rules, &status);
    return context_finish_steal(context, result, status);
}

Value apply_divmod(DecimalContext *context, Value left, Value right) {
    OWNED Value first = context ? decimal_operand(left) : NULL;
    OWNED Value second = first ? decimal_operand(right) : NULL;
    OWNED Value quotient = second ? decimal_allocate(&decimal_type) : NULL;
    OWNED Value remainder = quotient ? decimal_allocate(&decimal_type) : NULL;
    if (!remainder) return FAILURE;
    uint32_t status = 0;
    mpd_qdivmod(number_of(quotient), number_of(remainder), number_of(first), number_of(second),
                &context->rules, &status);
    return context_signal(context, status) ? TUPLE(quotient, remainder) : FAILURE;
}

Value apply_power(DecimalContext *context, Value base, Value exponent, Value modulus) {
    if (modulus == NONE) return apply_binary(mpd_qpow, context, base, exponent);
    return apply_ternary(mpd_qpowmod, context, (Value[]){base, exponent, modulus});
}

static bool is_one_word(const mpd_t *number) {
    return !(number->flags & MPD_SPECIAL) && number->len == 1;
}

/* Sets a fresh result to a word that is not zero, unless the rules would have to change it. */
static bool set_word(mpd_t *result, uint8_t sign, mpd_uint_t word, mpd_ssize_t exponent,
                     const mpd_context_t *rules) {
    if (word == 0 || word >= MPD_RADIX || exponent < rules->emin ||
        exponent > rules->emax - rules->prec)
        return false;
    int digits = mpd_word_digits(word);
    if (digits > rules->prec) return false;
    result->flags |= sign;
    result->exp = exponent;
    result->digits = digits;
    result->len = 1;
    result->data[0] = word;
    return true;
}

/* Amounts of money mostly have one exponent and fit a word. */
static bool add_words(mpd_t *result, const mpd_t *left, const mpd_t *right, uint8_t flip,
                      const mpd_context_t *rules) {
    if (!is_one_word(left) || !is_one_word(right) || left->exp != right->exp) return false;
    uint8_t sign = left->flags & MPD_NEG, right_sign = (right->flags & MPD_NEG) ^ flip;
    mpd_uint_t first = left->data[0], second = right->data[0], sum;
    if (sign == right_sign)
        return !__builtin_add_overflow(first, second, &sum) &&
               set_word(result, sign, sum, left->exp, rules);
    if (first >= second) return set_word(result, sign, first - second, left->exp, rules);
    return set_word(result, right_sign, second - first, left->exp, rules);
}

#define BINARY_PARAMETERS                                                                          \
    mpd_t *result, const mpd_t *left, const mpd_t *right, const mpd_context_t *rules,              \
        uint32_t *status
#define UNARY_PARAMETERS                                                                           \
    mpd_t *result, const mpd_t *operand, const mpd_context_t *rules, uint32_t *status

void number_add(BINARY_PARAMETERS) {
    if (!add_words(result, left, right, 0, rules)) mpd_qadd(result, left, right, rules, status);
}

void number_subtract(BINARY_PARAMETERS) {
    if (!add_words(result, left, right, MPD_NEG, rules))
        mpd_qsub(result, left, right, rules, status);
}

void number_multiply(BINARY_PARAMETERS) {
    mpd_uint_t product;
    if (!is_one_word(left) || !is_one_word(right) ||
        __builtin_mul_overflow(left->data[0], right->data[0], &product) ||
        !set_word(result, (left->flags ^ right->flags) & MPD_NEG, product, left->exp + right->exp,
                  rules))
        mpd_qmul(result, left, right, rules, status);
}

void number_copy(UNARY_PARAMETERS) {
    mpd_qcopy(result, operand, status);
}

void number_copy_absolute(UNARY_PARAMETERS) {
    mpd_qcopy_abs(result, operand, status);
}

void number_copy_negated(UNARY_PARAMETERS) {
    mpd_qcopy_negate(result, operand, status);
}

void number_copy_sign(BINARY_PARAMETERS) {
    mpd_qcopy_sign(result, left, right, status);
}

void number_compare(BINARY_PARAMETERS) {
    mpd_qcompare(result, left, right, rules, status);
}

void number_compare_signal(BINARY_PARAMETERS) {
    mpd_qcompare_signal(result, left, right, rules, status);
}

void number_compare_total(BINARY_PARAMETERS) {
    mpd_compare_total(result, left, right);
}

void number_compare_total_magnitude(BINARY_PARAMETERS) {
    mpd_compare_total_mag(result, left, right);
}
