/* The bitwise operators of ints, which act as if on endless two's complement. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/numbers/long_jobs.h"

typedef void (*BitOperation)(mpz_ptr result, mpz_srcptr left, mpz_srcptr right);

typedef struct Combination {
    BitOperation operation;
    Value left, right;
} Combination;

static void find_combination(mpz_ptr result, const void *operands) {
    const Combination *combination = operands;
    combination->operation(result, AS_MPZ(combination->left), AS_MPZ(combination->right));
}

static Value combine_signed(BitOperation operation, Value left, Value right) {
    return big_compute((double)(LIMBS(left).count + LIMBS(right).count), find_combination,
                       &(Combination){operation, left, right});
}

/* `mask` is not negative, so the result is no longer than it. */
static Value apply_mask(Limbs number, Limbs mask) {
    if (mask.count <= 1)
        return int_from_magnitude(
            (number.is_negative ? -number.data[0] : number.data[0]) & mask.data[0], false);
    ssize_t count = !number.is_negative && number.count < mask.count ? number.count : mask.count;
    BigInt *result = big_allocate((size_t)count);
    if (!result) return FAILURE;
    bool carry = true;
    for (ssize_t i = 0; i < count; i++) {
        mp_limb_t limb = i < number.count ? number.data[i] : 0;
        if (number.is_negative) carry = __builtin_add_overflow(~limb, carry, &limb);
        result->limbs[i] = limb & mask.data[i];
    }
    return big_finish(result, count, false);
}

Value int_and(Value left, Value right) {
    Limbs a = LIMBS(left), b = LIMBS(right);
    if (!a.is_negative && (b.is_negative || a.count < b.count)) return apply_mask(b, a);
    if (!b.is_negative) return apply_mask(a, b);
    __int128 first, second;
    if (int_fits_wide(left, &first) && int_fits_wide(right, &second))
        return int_from_wide(first & second);
    return combine_signed(mpz_and, left, right);
}

static ALWAYS_INLINE Value merge(Value left, Value right, bool exclusive) {
    __int128 first, second;
    if (int_fits_wide(left, &first) && int_fits_wide(right, &second))
        return int_from_wide(exclusive ? first ^ second : first | second);
    Limbs a = LIMBS(left), b = LIMBS(right);
    if (a.is_negative || b.is_negative)
        return combine_signed(exclusive ? mpz_xor : mpz_ior, left, right);
    Limbs longer = a.count >= b.count ? a : b, shorter = a.count >= b.count ? b : a;
    BigInt *result = big_allocate((size_t)longer.count);
    if (!result) return FAILURE;
    if (shorter.count)
        (exclusive ? mpn_xor_n : mpn_ior_n)(result->limbs, a.data, b.data, shorter.count);
    memcpy(result->limbs + shorter.count, longer.data + shorter.count,
           (size_t)(longer.count - shorter.count) * sizeof(mp_limb_t));
    return big_finish(result, longer.count, false);
}

Value int_or(Value left, Value right) {
    return merge(left, right, false);
}

Value int_xor(Value left, Value right) {
    return merge(left, right, true);
}

/* Clipped to 64 bits, which is beyond the length of any number. */
static ALWAYS_INLINE bool read_shift_count(Value count, uint64_t *bits) {
    Limbs limbs = LIMBS(count);
    *bits = limbs.count > 1 ? UINT64_MAX : limbs.data[0];
    return !limbs.is_negative || raise_error(ValueError, "negative shift count");
}

Value int_shift_left(Value number, Value count) {
    uint64_t bits;
    if (!read_shift_count(count, &bits)) return FAILURE;
    Limbs limbs = LIMBS(number);
    if (limbs.count == 0) return small_int(0);
    if (limbs.count == 1 && bits <= LIMB_BITS)
        return int_from_magnitude((DoubleLimb)limbs.data[0] << bits, limbs.is_negative);
    if (int_bit_length(count) > LIMB_BITS + 1)
        return raise_error(OverflowError, "too many digits in integer");
    size_t zeros = bits / LIMB_BITS, total = zeros + (size_t)limbs.count + 1;
    BigInt *result = big_allocate(total);
    if (!result) return FAILURE;
    mp_limb_t *high = result->limbs + zeros;
    memset(result->limbs, 0, zeros * sizeof(mp_limb_t));
    high[limbs.count] = 0;
    if (bits % LIMB_BITS)
        high[limbs.count] = mpn_lshift(high, limbs.data, limbs.count, bits % LIMB_BITS);
    else
        memcpy(high, limbs.data, (size_t)limbs.count * sizeof(mp_limb_t));
    return big_finish(result, (ssize_t)total, limbs.is_negative);
}

Value int_shift_right(Value number, Value count) {
    uint64_t bits;
    if (!read_shift_count(count, &bits)) return FAILURE;
    Limbs limbs = LIMBS(number);
    if (bits / LIMB_BITS >= (size_t)limbs.count) return small_int(-(int64_t)limbs.is_negative);
    if (limbs.count <= 2) {
        DoubleLimb shifted = (limbs_magnitude(limbs) - limbs.is_negative) >> bits;
        return int_from_magnitude(shifted + limbs.is_negative, limbs.is_negative);
    }
    size_t dropped = bits / LIMB_BITS;
    ssize_t kept = limbs.count - (ssize_t)dropped;
    BigInt *result = big_allocate((size_t)kept + 1);
    if (!result) return FAILURE;
    if (bits % LIMB_BITS)
        mpn_rshift(result->limbs, limbs.data + dropped, kept, bits % LIMB_BITS);
    else
        memcpy(result->limbs, limbs.data + dropped, (size_t)kept * sizeof(mp_limb_t));
    bool rounds_away = limbs.is_negative && mpn_scan1(limbs.data, 0) < bits;
    result->limbs[kept] = rounds_away && mpn_add_1(result->limbs, result->limbs, kept, 1);
    return big_finish(result, kept + 1, limbs.is_negative);
}
