/* Making ints from limbs, and converting between ints and C's numbers and bytes. */
#include "pyvm/objects/numbers/limbs.h"

#include <endian.h>

#include "lib/number/integer.h"
#include "pyvm/objects/api.h"

Value big_shrink(BigInt *big, ssize_t count, bool is_negative) {
    if (count == 0) big->limbs[0] = 0;
    Value number = int_from_limbs((Limbs){big->limbs, count, is_negative});
    memory_free(big);
    return number;
}

Value int_from_limbs(Limbs limbs) {
    if (limbs.count <= 2) return int_from_magnitude(limbs_magnitude(limbs), limbs.is_negative);
    BigInt *big = big_allocate((size_t)limbs.count);
    if (!big) return FAILURE;
    memcpy(big->limbs, limbs.data, (size_t)limbs.count * sizeof(mp_limb_t));
    return big_finish(big, limbs.count, limbs.is_negative);
}

Value int_from_mpz(mpz_srcptr number) {
    if (mpz_sgn(number) == 0) return small_int(0);
    return int_from_limbs(
        (Limbs){mpz_limbs_read(number), (ssize_t)mpz_size(number), mpz_sgn(number) < 0});
}

Value int_from_int128(__int128 number) {
    return int_from_wide(number);
}

Value int_exact(Value number) {
    return is_exact_int(number) ? retain(number) : int_from_limbs(LIMBS(number));
}

Value int_from_double(double number) {
    if (LIKELY(fabs(number) < 0x1p62)) return small_int((int64_t)number);
    if (isnan(number)) return raise_error(ValueError, "cannot convert float NaN to integer");
    if (isinf(number))
        return raise_error(OverflowError, "cannot convert float infinity to integer");
    SCRATCH_MPZ(big);
    mpz_set_d(big, number);
    return int_from_mpz(big);
}

int int_sign(Value number) {
    int64_t size = is_small_int(number) ? small_int_value(number) : ((BigInt *)number)->size;
    return (size > 0) - (size < 0);
}

bool int_fits_int64(Value number, int64_t *result) {
    __int128 wide;
    if (!int_fits_wide(number, &wide) || wide != (int64_t)wide) return false;
    *result = (int64_t)wide;
    return true;
}

uint64_t int_low_bits(Value number) {
    Limbs limbs = LIMBS(number);
    return limbs.is_negative ? -limbs.data[0] : limbs.data[0];
}

size_t int_bit_length(Value number) {
    Limbs limbs = LIMBS(number);
    if (limbs.count == 0) return 0;
    return (size_t)limbs.count * LIMB_BITS - (size_t)__builtin_clzll(limbs.data[limbs.count - 1]);
}

bool int_to_double(Value number, double *result) {
    __int128 wide;
    if (is_small_int(number))
        *result = (double)small_int_value(number);
    else if (int_fits_wide(number, &wide))
        *result = (double)wide;
    else if (big_to_double(AS_MPZ(number), result) != NUMBER_OK)
        return raise_error(OverflowError, "int too large to convert to float");
    return true;
}

/* The limb at a position in `length` bytes, with `filler` for those beyond the highest. */
static mp_limb_t read_limb(const uint8_t *bytes, size_t length, bool little_endian, size_t position,
                           mp_limb_t filler) {
    size_t start = position * sizeof(mp_limb_t);
    mp_limb_t limb = filler;
    if (start + sizeof limb <= length) {
        memcpy(&limb, bytes + (little_endian ? start : length - start - sizeof limb), sizeof limb);
        return little_endian ? le64toh(limb) : be64toh(limb);
    }
    for (size_t i = length; i-- > start;)
        limb = limb << CHAR_BIT | bytes[little_endian ? i : length - 1 - i];
    return limb;
}

Value int_from_bytes(const uint8_t *bytes, size_t length, bool little_endian, bool is_signed) {
    bool is_negative = is_signed && length && bytes[little_endian ? length - 1 : 0] > INT8_MAX;
    mp_limb_t filler = is_negative ? UINT64_MAX : 0;
    if (length <= sizeof(mp_limb_t)) {
        mp_limb_t limb = read_limb(bytes, length, little_endian, 0, filler);
        return int_from_magnitude(is_negative ? -limb : limb, is_negative);
    }
    size_t count = (length + sizeof(mp_limb_t) - 1) / sizeof(mp_limb_t);
    BigInt *big = big_allocate(count);
    if (!big) return FAILURE;
    for (size_t i = 0; i < count; i++)
        big->limbs[i] = read_limb(bytes, length, little_endian, i, filler);
    if (is_negative) mpn_neg(big->limbs, big->limbs, (mp_size_t)count);
    return big_finish(big, (ssize_t)count, is_negative);
}

static bool fits_bytes(Value number, size_t length, bool is_signed) {
    size_t bits = int_bit_length(number);
    if (bits == 0) return true;
    bool is_lowest = int_sign(number) < 0 && mpz_scan1(AS_MPZ(number), 0) == bits - 1;
    return (bits + (is_signed && !is_lowest) + CHAR_BIT - 1) / CHAR_BIT <= length;
}

bool int_to_bytes(Value number, uint8_t *bytes, size_t length, bool little_endian, bool is_signed) {
    Limbs limbs = LIMBS(number);
    if (limbs.is_negative && !is_signed)
        return raise_error(OverflowError, "can't convert negative int to unsigned");
    if (!fits_bytes(number, length, is_signed))
        return raise_error(OverflowError, "int too big to convert");
    bool carry = true;
    for (size_t start = 0; start < length; start += sizeof(mp_limb_t)) {
        ssize_t position = (ssize_t)(start / sizeof(mp_limb_t));
        mp_limb_t limb = position < limbs.count ? limbs.data[position] : 0;
        if (limbs.is_negative) carry = __builtin_add_overflow(~limb, carry, &limb);
        if (length - start >= sizeof limb) {
            limb = little_endian ? htole64(limb) : htobe64(limb);
            memcpy(bytes + (little_endian ? start : length - start - sizeof limb), &limb,
                   sizeof limb);
            continue;
        }
        for (size_t i = start; i < length; i++, limb >>= CHAR_BIT)
            bytes[little_endian ? i : length - 1 - i] = (uint8_t)limb;
    }
    return true;
}
