/* Comparing and hashing Decimals, in step with the other kinds of number. */
#include "lib/number/hash.h"
#include "pyvm/modules/optional/_decimal/decimal.h"
#include "pyvm/objects/numbers/complex.h"

static Value compare_numbers(const mpd_t *left, const mpd_t *right, Relation relation) {
    uint32_t status = 0;
    int order = mpd_qcmp(left, right, &status);
    if (LIKELY(order != INT_MAX)) return bool_from(relation_holds(relation, order));
    if (!relation_is_equality(relation) || mpd_issnan(left) || mpd_issnan(right)) {
        OWNED DecimalContext *context = context_current();
        if (!context || !context_signal(context, status)) return FAILURE;
    }
    return bool_from(relation == RELATION_NOT_EQUAL);
}

static Value compare_with_steal(Value self, Value other, Relation relation) {
    OWNED Value held = other;
    return other ? compare_numbers(number_of(self), number_of(other), relation) : FAILURE;
}

/* A test for equality notes the mixing, but never raises for it. */
static Value compare_with_float(Value self, double other, Relation relation) {
    OWNED DecimalContext *context = context_current();
    if (!context) return FAILURE;
    context->rules.status |= FLOAT_OPERATION;
    if (!relation_is_equality(relation) && !context_signal(context, FLOAT_OPERATION))
        return FAILURE;
    OWNED Value real = float_from(other);
    return real ? compare_with_steal(self, decimal_from_real(real), relation) : FAILURE;
}

static Value rational_part(Value rational, Value name) {
    OWNED Value part = value_get_attribute(rational, name);
    return part ? decimal_operand(part) : FAILURE;
}

static Value compare_with_rational(Value self, Value other, Relation relation) {
    OWNED Value numerator = rational_part(other, NAME(numerator));
    if (!numerator || mpd_isspecial(number_of(self)))
        return compare_with_steal(self, take(&numerator), relation);
    OWNED Value denominator = rational_part(other, NAME(denominator));
    OWNED Value product = denominator ? decimal_allocate(&decimal_type) : NULL;
    if (!product) return FAILURE;
    /* The exponent is kept out of the product, where it could overflow. */
    mpd_t coefficient = *number_of(self);
    coefficient.exp = 0;
    uint32_t status = 0;
    mpd_qmul(number_of(product), &coefficient, number_of(denominator), &exact_rules, &status);
    if (status) return raise_error(ValueError, "exact conversion for comparison failed");
    number_of(product)->exp = number_of(self)->exp;
    return compare_numbers(number_of(product), number_of(numerator), relation);
}

Value decimal_compare(Value self, Value other, Relation relation) {
    if (is_decimal(other)) return compare_numbers(number_of(self), number_of(other), relation);
    if (is_int(other)) return compare_with_steal(self, decimal_from_int(other), relation);
    if (is_float(other)) return compare_with_float(self, float_value(other), relation);
    if (is_complex(other)) {
        Complex number = complex_value(other);
        if (!relation_is_equality(relation) || number.imag != 0) return NOT_IMPLEMENTED;
        return compare_with_float(self, number.real, relation);
    }
    int is_rational = value_is_instance(other, rational_class);
    if (is_rational <= 0) return is_rational < 0 ? FAILURE : NOT_IMPLEMENTED;
    return compare_with_rational(self, other, relation);
}

static uint64_t modular_product(uint64_t left, uint64_t right) {
    return (uint64_t)((unsigned __int128)left * right % HASH_MODULUS);
}

int64_t decimal_hash(Value self) {
    static const uint64_t INVERSE_OF_TEN = 2075258708292324556;
    const mpd_t *number = number_of(self);
    if (mpd_issnan(number)) {
        raise_error(TypeError, "Cannot hash a signaling NaN value");
        return -1;
    }
    if (mpd_isnan(number)) return object_hash(self);
    if (mpd_isinfinite(number)) return (int64_t)mpd_arith_sign(number) * HASH_INFINITY;
    uint64_t hash = 0, base = number->exp < 0 ? INVERSE_OF_TEN : 10;
    for (mpd_ssize_t index = number->len; index-- > 0;)
        hash = (modular_product(hash, MPD_RADIX) + number->data[index]) % HASH_MODULUS;
    for (int64_t power = llabs(number->exp); power; power >>= 1) {
        if (power & 1) hash = modular_product(hash, base);
        base = modular_product(base, base);
    }
    return hash_avoid_minus_one(mpd_arith_sign(number) * (int64_t)hash);
}
