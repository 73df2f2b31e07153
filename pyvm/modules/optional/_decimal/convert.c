/* Decimals from and to other values. Long integers go by way of their digits, because GMP converts
 * those in less than quadratic time and libmpdec does not. */
#include <float.h>

#include "lib/base/buffer.h"
#include "pyvm/modules/optional/_decimal/decimal.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/numbers/long_jobs.h"
#include "pyvm/objects/numbers/numeral.h"

Value decimal_from_int(Value number) {
    OWNED Value result = decimal_allocate(&decimal_type);
    if (!result) return FAILURE;
    uint32_t status = 0;
    if (is_small_int(number)) {
        mpd_qsset_ssize(number_of(result), small_int_value(number), &exact_rules, &status);
        return take(&result);
    }
    mpz_srcptr big = AS_MPZ(number);
    FREED char *digits = memory_allocate(mpz_sizeinbase(big, 10) + 2);
    if (!digits || !big_write_digits(big, digits)) return FAILURE;
    mpd_qset_string(number_of(result), digits, &exact_rules, &status);
    return status ? raise_memory_error() : take(&result);
}

/* `number * base ** power` */
static Value int_scaled(Value number, int base, int64_t power) {
    if (power == 0 || number == small_int(0)) return retain(number);
    OWNED Value scale = value_power(small_int(base), small_int(power), NONE);
    return scale ? value_binary(OPERATOR_MULTIPLY, number, scale) : FAILURE;
}

/* An odd m times 2 ** -k is m times 5 ** k, with the point moved k places. */
static Value decimal_from_finite(double magnitude) {
    int power;
    int64_t mantissa = (int64_t)ldexp(frexp(magnitude, &power), DBL_MANT_DIG);
    int zeros = mantissa ? __builtin_ctzll((uint64_t)mantissa) : 0;
    power = mantissa ? power - DBL_MANT_DIG + zeros : 0;
    OWNED Value whole = int_scaled(small_int(mantissa >> zeros), power < 0 ? 5 : 2, abs(power));
    Value result = whole ? decimal_from_int(whole) : FAILURE;
    if (result && power < 0) number_of(result)->exp = power;
    return result;
}

Value decimal_from_real(Value number) {
    if (is_int(number)) return decimal_from_int(number);
    if (!is_float(number)) return raise_error(TypeError, "argument must be int or float");
    double real = float_value(number);
    Value result =
        isfinite(real) ? decimal_from_finite(fabs(real)) : decimal_allocate(&decimal_type);
    if (!result) return FAILURE;
    if (!isfinite(real))
        mpd_setspecial(number_of(result), MPD_POS, isnan(real) ? MPD_NAN : MPD_INF);
    if (signbit(real) && !isnan(real)) mpd_set_negative(number_of(result));
    return result;
}

static bool is_blank(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r') ||
           (character >= '\x1c' && character <= '\x1f');
}

/* Only the constructor is lenient: it allows blanks around a number, and underscores in it. */
static bool spell_str(Buffer *out, Value string, bool is_lenient) {
    SCOPED_BUFFER storage = {0};
    Text text = numeral_of_str(string, &storage);
    if (!text.data) return false;
    const char *start = text.data, *end = start + text.length;
    while (is_lenient && start < end && is_blank(*start))
        start++;
    while (is_lenient && start < end && is_blank(end[-1]))
        end--;
    if (start == end || !buffer_reserve(out, (size_t)(end - start))) return true;
    char *target = out->data + out->length;
    for (; start < end; start++)
        if (!is_lenient || *start != '_') *target++ = *start ?: '?';
    out->length = (size_t)(target - out->data);
    return true;
}

static bool is_int_up_to(Value value, int64_t greatest, int64_t *number) {
    return is_int(value) && int_fits_int64(value, number) && *number >= 0 && *number <= greatest;
}

/* What the exponent of a tuple stands for: the start of a special value, or "" for a number. */
static const char *special_prefix(Value exponent) {
    if (is_int(exponent)) return "";
    if (!is_str(exponent)) return raise_error(ValueError, "exponent must be an integer");
    if (str_equal_ascii(exponent, "F")) return "Inf";
    if (str_equal_ascii(exponent, "n")) return "NaN";
    if (str_equal_ascii(exponent, "N")) return "sNaN";
    return raise_error(ValueError, "string argument in the third position must be 'F', 'n' or 'N'");
}

static bool spell_tuple(Buffer *out, Value parts) {
    if (sequence_length(parts) != 3)
        return raise_error(ValueError, "argument must be a sequence of length 3");
    Value digits = sequence_items(parts)[1], exponent = sequence_items(parts)[2];
    int64_t number;
    if (!is_int_up_to(sequence_items(parts)[0], 1, &number))
        return raise_error(ValueError, "sign must be an integer with the value 0 or 1");
    const char *prefix = special_prefix(exponent);
    if (!prefix) return false;
    buffer_format(out, "%s%s", number ? "-" : "", *prefix ? prefix : "0");
    if (!is_tuple(digits) && !is_list(digits))
        return raise_error(ValueError, "coefficient must be a tuple of digits");
    for (ssize_t index = 0; index < sequence_length(digits); index++) {
        if (!is_int_up_to(sequence_items(digits)[index], 9, &number))
            return raise_error(ValueError, "coefficient must be a tuple of digits");
        if (*prefix != 'I') buffer_append_byte(out, (int)('0' + number));
    }
    if (*prefix) return true;
    if (!value_to_int64(exponent, &number)) return false;
    buffer_format(out, "E%lld", (long long)number);
    return true;
}

static bool is_spelled(Value source) {
    return is_str(source) || is_tuple(source) || is_list(source);
}

/* From a str, a tuple or a list. */
static Value decimal_from_spelling(Value source, DecimalContext *context, bool is_exact) {
    char storage[64];
    SCOPED_BUFFER text = BUFFER_OVER(storage);
    if (!(is_str(source) ? spell_str(&text, source, is_exact) : spell_tuple(&text, source)))
        return FAILURE;
    const char *spelling = buffer_string(&text);
    Value result = text.failed ? raise_memory_error() : decimal_allocate(&decimal_type);
    if (!result) return FAILURE;
    uint32_t status = 0;
    mpd_qset_string(number_of(result), spelling, is_exact ? &exact_rules : &context->rules,
                    &status);
    if (is_exact && status & (MPD_Inexact | MPD_Rounded | MPD_Clamped))
        mpd_seterror(number_of(result), MPD_Invalid_operation, &status);
    return context_finish_steal(context, result, is_exact ? status & MPD_Errors : status);
}

static Value decimal_from_any(Value source, DecimalContext *context) {
    if (!source) return decimal_from_int(small_int(0));
    if (is_spelled(source)) return decimal_from_spelling(source, context, true);
    if (!is_float(source)) return decimal_operand(source);
    return context_signal(context, FLOAT_OPERATION) ? decimal_from_real(source) : FAILURE;
}

Value decimal_from(Type *type, Value source, DecimalContext *context) {
    OWNED Value plain = decimal_from_any(source, context);
    if (!plain || (type == &decimal_type && type_of(plain) == type)) return take(&plain);
    OWNED Value result = decimal_allocate(type);
    if (!result) return FAILURE;
    return mpd_qcopy(number_of(result), number_of(plain), &(uint32_t){0}) ? take(&result)
                                                                          : raise_memory_error();
}

static void number_round(mpd_t *result, const mpd_t *operand, const mpd_context_t *rules,
                         uint32_t *status) {
    if (mpd_isnan(operand) && operand->digits > rules->prec - rules->clamp)
        mpd_seterror(result, MPD_Conversion_syntax, status);
    else if (mpd_qcopy(result, operand, status))
        mpd_qfinalize(result, rules, status);
}

Value decimal_rounded_from(Value source, DecimalContext *context) {
    if (source && is_spelled(source)) return decimal_from_spelling(source, context, false);
    OWNED Value exact = decimal_from_any(source, context);
    return exact ? apply_unary(number_round, context, exact) : FAILURE;
}

/* Of a finite number or a NaN's payload; the caller gives them to `mpd_free`. */
static char *coefficient_digits(const mpd_t *number) {
    mpd_t coefficient = *number;
    coefficient.flags &= (uint8_t) ~(MPD_SPECIAL | MPD_NEG);
    coefficient.exp = 0;
    return mpd_to_sci(&coefficient, 1) ?: raise_memory_error();
}

static Value signed_coefficient(const mpd_t *number) {
    if (number->len <= 2) {
        DoubleLimb high = number->len == 2 ? (DoubleLimb)number->data[1] * MPD_RADIX : 0;
        return int_from_magnitude(high + number->data[0], mpd_isnegative(number));
    }
    char *digits = coefficient_digits(number);
    if (!digits) return FAILURE;
    Text text = text_from_string(digits);
    Value result = big_from_digits(&(IntegerText){text, text.length, 10, mpd_isnegative(number)});
    mpd_free(digits);
    return result;
}

static bool check_finite(const mpd_t *number, const char *goal) {
    if (mpd_isnan(number)) return raise_error(ValueError, "cannot convert NaN to %s", goal);
    return !mpd_isinfinite(number) ||
           raise_error(OverflowError, "cannot convert Infinity to %s", goal);
}

Value decimal_to_int(const mpd_t *number, int rounding) {
    OWNED Value whole = check_finite(number, "integer") ? decimal_allocate(&decimal_type) : NULL;
    if (!whole) return FAILURE;
    mpd_context_t rules = exact_rules;
    rules.round = rounding;
    uint32_t status = 0;
    mpd_qround_to_int(number_of(whole), number, &rules, &status);
    if (status & MPD_Malloc_error) return raise_memory_error();
    OWNED Value coefficient = signed_coefficient(number_of(whole));
    return coefficient ? int_scaled(coefficient, 10, number_of(whole)->exp) : FAILURE;
}

Value decimal_to_ratio(Value self, const Arg *args) {
    const mpd_t *number = number_of(self);
    OWNED Value top = check_finite(number, "integer ratio") ? signed_coefficient(number) : NULL;
    if (!top) return FAILURE;
    if (number->exp >= 0 || mpd_iszero(number))
        return tuple_pair_steal(int_scaled(top, 10, number->exp), small_int(1));
    OWNED Value bottom = int_scaled(small_int(1), 10, -number->exp);
    OWNED Value common = bottom ? big_greatest_common_divisor(top, bottom) : NULL;
    if (!common) return FAILURE;
    return tuple_pair_steal(value_binary(OPERATOR_FLOOR_DIVIDE, top, common),
                            value_binary(OPERATOR_FLOOR_DIVIDE, bottom, common));
}

static Value digit_tuple(const mpd_t *number) {
    if (mpd_isinfinite(number)) return TUPLE(small_int(0));
    if (number->len == 0) return EMPTY_TUPLE;
    char *digits = coefficient_digits(number);
    if (!digits) return FAILURE;
    Value tuple = tuple_new(number->digits);
    for (ssize_t index = 0; tuple && index < number->digits; index++)
        tuple_items(tuple)[index] = small_int(digits[index] - '0');
    mpd_free(digits);
    return tuple;
}

Value decimal_to_tuple(Value self, const Arg *args) {
    const mpd_t *number = number_of(self);
    OWNED Value digits = digit_tuple(number);
    if (!digits) return FAILURE;
    Value exponent = small_int(number->exp);
    if (mpd_isspecial(number))
        exponent = mpd_isinfinite(number) ? NAME(F) : mpd_issnan(number) ? NAME(N) : NAME(n);
    return value_call(decimal_tuple_class,
                      ARGUMENTS(small_int(mpd_sign(number)), digits, exponent));
}

Value decimal_to_float(Value self) {
    const mpd_t *number = number_of(self);
    if (mpd_issnan(number)) return raise_error(ValueError, "cannot convert signaling NaN to float");
    if (mpd_isnan(number)) return float_from(copysign(NAN, mpd_arith_sign(number)));
    OWNED Value text = decimal_str(self);
    return text ? float_from_numeral(text) : FAILURE;
}
