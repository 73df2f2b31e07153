/* The arithmetic of ints. Numbers of up to two limbs use the processor's own double-width
 * operations; larger ones go to GMP, which writes straight into the result. */
#include "lib/number/hash.h"
#include "lib/number/integer.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/numbers/long_jobs.h"

static int order_magnitudes(Limbs left, Limbs right) {
    if (left.count != right.count) return left.count < right.count ? -1 : 1;
    return mpn_cmp(left.data, right.data, left.count);
}

int int_order(Value left, Value right) {
    Limbs first = LIMBS(left), second = LIMBS(right);
    if (first.is_negative != second.is_negative) return first.is_negative ? -1 : 1;
    int order = order_magnitudes(first, second);
    return first.is_negative ? -order : order;
}

int64_t int_hash(Value number) {
    if (is_small_int(number)) return hash_integer(small_int_value(number));
    return hash_big(AS_MPZ(number));
}

static Value add_limbs(Limbs left, Limbs right) {
    bool adds = left.is_negative == right.is_negative;
    bool swaps = adds ? left.count < right.count : order_magnitudes(left, right) < 0;
    Limbs larger = swaps ? right : left, smaller = swaps ? left : right;
    BigInt *sum = big_allocate((size_t)larger.count + 1);
    if (!sum) return FAILURE;
    sum->limbs[larger.count] =
        adds ? mpn_add(sum->limbs, larger.data, larger.count, smaller.data, smaller.count)
             : mpn_sub(sum->limbs, larger.data, larger.count, smaller.data, smaller.count);
    return big_finish(sum, larger.count + 1, larger.is_negative);
}

static Limbs negated(Limbs limbs) {
    return (Limbs){limbs.data, limbs.count, !limbs.is_negative};
}

Value int_add(Value left, Value right) {
    __int128 a, b;
    if (int_fits_wide(left, &a) && int_fits_wide(right, &b)) return int_from_wide(a + b);
    return add_limbs(LIMBS(left), LIMBS(right));
}

Value int_subtract(Value left, Value right) {
    __int128 a, b;
    if (int_fits_wide(left, &a) && int_fits_wide(right, &b)) return int_from_wide(a - b);
    return add_limbs(LIMBS(left), negated(LIMBS(right)));
}

Value int_negative(Value number) {
    return int_from_limbs(negated(LIMBS(number)));
}

Value int_absolute(Value number) {
    return int_sign(number) < 0 ? int_negative(number) : int_exact(number);
}

Value int_invert(Value number) {
    return int_subtract(small_int(-1), number);
}

/* The operands of a product or a division, and where its results go. */
typedef struct LimbJob {
    Limbs left, right;
    mp_limb_t *result, *remainder;
} LimbJob;

static void run_product(void *context) {
    const LimbJob *job = context;
    if (job->left.data == job->right.data)
        mpn_sqr(job->result, job->left.data, job->left.count);
    else
        mpn_mul(job->result, job->left.data, job->left.count, job->right.data, job->right.count);
}

static Value multiply_limbs(Limbs longer, Limbs shorter) {
    if (shorter.count == 0) return small_int(0);
    ssize_t count = longer.count + shorter.count;
    FREED BigInt *product = big_allocate((size_t)count);
    if (!product) return FAILURE;
    if (shorter.count == 1)
        product->limbs[longer.count] =
            mpn_mul_1(product->limbs, longer.data, longer.count, shorter.data[0]);
    else if (!big_run((double)count, run_product, &(LimbJob){longer, shorter, product->limbs}))
        return FAILURE;
    return big_finish(take(&product), count, longer.is_negative != shorter.is_negative);
}

Value int_multiply(Value left, Value right) {
    Limbs a = LIMBS(left), b = LIMBS(right);
    if (a.count <= 1 && b.count <= 1)
        return int_from_magnitude((DoubleLimb)a.data[0] * b.data[0],
                                  a.is_negative != b.is_negative);
    return a.count >= b.count ? multiply_limbs(a, b) : multiply_limbs(b, a);
}

/* Each of the `divide_` functions fills in those of its two results that are not NULL, and leaves
 * FAILURE in one that it could not make. Rounding down differs from truncating when the signs
 * differ and something is left over. */
static ALWAYS_INLINE void divide_short(Limbs left, Limbs right, Value *quotient, Value *remainder) {
    DoubleLimb dividend = limbs_magnitude(left), divisor = limbs_magnitude(right);
    DoubleLimb whole = dividend / divisor, rest = dividend - whole * divisor;
    bool signs_differ = left.is_negative != right.is_negative;
    if (signs_differ && rest) {
        whole++;
        rest = divisor - rest;
    }
    if (quotient) *quotient = int_from_magnitude(whole, signs_differ);
    if (remainder) *remainder = int_from_magnitude(rest, right.is_negative);
}

static void divide_by_limb(Limbs left, Limbs right, Value *quotient, Value *remainder) {
    mp_limb_t divisor = right.data[0];
    BigInt *whole = quotient ? big_allocate((size_t)left.count) : NULL;
    if (quotient && !whole) return;
    mp_limb_t rest = whole ? mpn_divrem_1(whole->limbs, 0, left.data, left.count, divisor)
                           : mpn_mod_1(left.data, left.count, divisor);
    bool signs_differ = left.is_negative != right.is_negative;
    if (signs_differ && rest) {
        if (whole) mpn_add_1(whole->limbs, whole->limbs, left.count, 1);
        rest = divisor - rest;
    }
    if (quotient) *quotient = big_finish(whole, left.count, signs_differ);
    if (remainder) *remainder = int_from_magnitude(rest, right.is_negative);
}

static void divide_by_larger(Limbs left, Limbs right, Value *quotient, Value *remainder) {
    bool rounds = left.is_negative != right.is_negative && left.count > 0;
    if (quotient) *quotient = small_int(-(int64_t)rounds);
    if (remainder) *remainder = rounds ? add_limbs(left, right) : int_from_limbs(left);
}

static void run_division(void *context) {
    const LimbJob *job = context;
    mpn_tdiv_qr(job->result, job->remainder, 0, job->left.data, job->left.count, job->right.data,
                job->right.count);
}

static void divide_long(Limbs left, Limbs right, Value *quotient, Value *remainder) {
    ssize_t count = left.count - right.count + 1;
    FREED BigInt *whole = big_allocate((size_t)count + 1);
    FREED BigInt *rest = whole ? big_allocate((size_t)right.count) : NULL;
    if (!rest || !big_run((double)left.count, run_division,
                          &(LimbJob){left, right, whole->limbs, rest->limbs}))
        return;
    bool signs_differ = left.is_negative != right.is_negative;
    whole->limbs[count] = 0;
    if (signs_differ && !mpn_zero_p(rest->limbs, right.count)) {
        whole->limbs[count] = mpn_add_1(whole->limbs, whole->limbs, count, 1);
        mpn_sub_n(rest->limbs, right.data, rest->limbs, right.count);
    }
    if (quotient) *quotient = big_finish(take(&whole), count + 1, signs_differ);
    if (remainder) *remainder = big_finish(take(&rest), right.count, right.is_negative);
}

static ALWAYS_INLINE void divide(Value left, Value right, Value *quotient, Value *remainder) {
    Limbs a = LIMBS(left), b = LIMBS(right);
    if (UNLIKELY(b.count == 0))
        raise_error(ZeroDivisionError,
                    quotient ? "integer division or modulo by zero" : "integer modulo by zero");
    else if (a.count <= 2 && b.count <= 2)
        divide_short(a, b, quotient, remainder);
    else if (b.count == 1)
        divide_by_limb(a, b, quotient, remainder);
    else if (a.count < b.count)
        divide_by_larger(a, b, quotient, remainder);
    else
        divide_long(a, b, quotient, remainder);
}

static ALWAYS_INLINE bool is_small_division(Value left, Value right) {
    return is_small_int(left) && is_small_int(right) && right != small_int(0);
}

Value int_floor_divide(Value left, Value right) {
    if (is_small_division(left, right))
        return int_from(integer_floor_divide(small_int_value(left), small_int_value(right)));
    Value quotient = FAILURE;
    divide(left, right, &quotient, NULL);
    return quotient;
}

Value int_remainder(Value left, Value right) {
    if (is_small_division(left, right))
        return small_int(integer_modulo(small_int_value(left), small_int_value(right)));
    Value remainder = FAILURE;
    divide(left, right, NULL, &remainder);
    return remainder;
}

Value int_divmod(Value left, Value right) {
    if (is_small_division(left, right)) {
        int64_t a = small_int_value(left), b = small_int_value(right);
        return tuple_pair_steal(int_from(integer_floor_divide(a, b)),
                                small_int(integer_modulo(a, b)));
    }
    Value quotient = FAILURE, remainder = FAILURE;
    divide(left, right, &quotient, &remainder);
    return tuple_pair_steal(quotient, remainder);
}

Value int_divide_nearest(Value left, Value right) {
    OWNED Value quotient = FAILURE;
    OWNED Value remainder = FAILURE;
    divide(left, right, &quotient, &remainder);
    OWNED Value doubled = quotient && remainder ? int_add(remainder, remainder) : NULL;
    if (!doubled) return FAILURE;
    int order = order_magnitudes(LIMBS(doubled), LIMBS(right));
    return int_add(quotient, small_int(order > 0 || (order == 0 && (int_low_bits(quotient) & 1))));
}

static bool is_exact_in_double(Value number) {
    return is_small_int(number) && magnitude_of(small_int_value(number)) <= UINT64_C(1) << 53;
}

typedef struct Ratio {
    Value top, bottom;
    double quotient;
    NumberStatus status;
} Ratio;

static void run_true_division(void *context) {
    Ratio *ratio = context;
    ratio->status = big_true_divide(AS_MPZ(ratio->top), AS_MPZ(ratio->bottom), &ratio->quotient);
}

Value int_true_divide(Value left, Value right) {
    if (is_exact_in_double(left) && is_exact_in_double(right) && right != small_int(0))
        return float_from((double)small_int_value(left) / (double)small_int_value(right));
    Ratio ratio = {left, right};
    if (!big_run((double)(LIMBS(left).count + LIMBS(right).count), run_true_division, &ratio))
        return FAILURE;
    if (ratio.status == NUMBER_OK) return float_from(ratio.quotient);
    if (ratio.status == NUMBER_ZERO_DIVISION)
        return raise_error(ZeroDivisionError, "division by zero");
    return raise_error(OverflowError, "integer division result too large for a float");
}

static void find_power(mpz_ptr result, const void *operands) {
    const Value *pair = operands;
    mpz_pow_ui(result, AS_MPZ(pair[0]), int_low_bits(pair[1]));
}

Value int_power(Value base, Value exponent) {
    if (int_sign(exponent) < 0) return float_type.binary[OPERATOR_POWER](base, exponent);
    Limbs times = LIMBS(exponent);
    int64_t small;
    if (is_small_int(base) && times.count <= 1 &&
        integer_power(small_int_value(base), times.data[0], &small))
        return int_from(small);
    size_t bits = int_bit_length(base);
    if (times.count == 0 || (bits == 1 && times.data[0] % 2 == 0)) return small_int(1);
    if (bits <= 1) return int_exact(base);
    if (times.count > 1) return raise_memory_error();
    if (base == small_int(2)) return int_shift_left(small_int(1), exponent);
    return big_compute((double)bits * (double)times.data[0] / LIMB_BITS, find_power,
                       (Value[]){base, exponent});
}

/* For a modulus below 2^32, where GMP's preparations cost more than the work. */
static uint64_t short_modular_power(uint64_t base, uint64_t exponent, uint64_t modulus) {
    uint64_t result = 1 % modulus;
    for (; exponent; exponent >>= 1, base = base * base % modulus)
        if (exponent & 1) result = result * base % modulus;
    return result;
}

/* Zero if there is none. */
static void find_inverse(mpz_ptr result, const void *operands) {
    const Value *pair = operands;
    if (!mpz_invert(result, AS_MPZ(pair[0]), AS_MPZ(pair[1]))) mpz_set_ui(result, 0);
}

/* The exponent's sign is ignored. */
static void find_modular_power(mpz_ptr result, const void *operands) {
    const Value *triple = operands;
    Limbs times = LIMBS(triple[1]);
    times.is_negative = false;
    mpz_srcptr modulus = AS_MPZ(triple[2]);
    mpz_powm(result, AS_MPZ(triple[0]), limbs_as_mpz(times, (mpz_t){0}), modulus);
    if (mpz_sgn(modulus) < 0 && mpz_sgn(result)) mpz_add(result, result, modulus);
}

Value int_modular_power(Value base, Value exponent, Value modulus) {
    Limbs size = LIMBS(modulus), times = LIMBS(exponent);
    if (size.count == 0) return raise_error(ValueError, "pow() 3rd argument cannot be 0");
    if (size.count == 1 && size.data[0] == 1) return small_int(0);
    if (is_small_int(base) && times.count <= 1 && !times.is_negative && size.count == 1 &&
        !size.is_negative && size.data[0] <= UINT32_MAX) {
        int64_t reduced = integer_modulo(small_int_value(base), (int64_t)size.data[0]);
        return small_int(
            (int64_t)short_modular_power((uint64_t)reduced, times.data[0], size.data[0]));
    }
    /* GMP keeps a table of up to 512 powers. */
    double limbs = (double)(LIMBS(base).count + times.count + 64 * size.count);
    OWNED Value factor = times.is_negative
                             ? big_compute(limbs, find_inverse, (Value[]){base, modulus})
                             : retain(base);
    if (!factor) return FAILURE;
    if (times.is_negative && factor == small_int(0))
        return raise_error(ValueError, "base is not invertible for the given modulus");
    return big_compute(limbs, find_modular_power, (Value[]){factor, exponent, modulus});
}
