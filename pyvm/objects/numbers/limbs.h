/* Any int as a sign and limbs, and as a number for GMP, without copying. */
#pragma once

#include <gmp.h>
#include <limits.h>

#include "pyvm/memory/allocator.h"
#include "pyvm/objects/numbers/arithmetic.h"

_Static_assert(sizeof(mp_limb_t) == sizeof(uint64_t), "limbs are 64 bits");

typedef unsigned __int128 DoubleLimb;

enum { LIMB_BITS = 64, MOST_LIMBS = INT_MAX / 2 /* GMP counts them in an int */ };

typedef struct Limbs {
    const mp_limb_t *data; /* lowest first; the first can be read even when there are none */
    ssize_t count;         /* the highest is not zero */
    bool is_negative;
} Limbs;

static ALWAYS_INLINE uint64_t magnitude_of(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static ALWAYS_INLINE Limbs limbs_in(Value number, mp_limb_t *storage) {
    if (is_small_int(number)) {
        *storage = magnitude_of(small_int_value(number));
        return (Limbs){storage, *storage != 0, small_int_value(number) < 0};
    }
    const BigInt *big = (BigInt *)number;
    return (Limbs){big->limbs, (ssize_t)magnitude_of(big->size), big->size < 0};
}

/* Both last until the end of the enclosing block. */
#define LIMBS(number) limbs_in(number, &(mp_limb_t){0})
#define AS_MPZ(number) limbs_as_mpz(LIMBS(number), (mpz_t){0})

static inline mpz_srcptr limbs_as_mpz(Limbs limbs, mpz_ptr view) {
    int size = (int)(limbs.is_negative ? -limbs.count : limbs.count);
    const mpz_t filled = MPZ_ROINIT_N((mp_limb_t *)limbs.data, size);
    *view = *filled;
    return view;
}

/* Of at most two limbs. */
static ALWAYS_INLINE DoubleLimb limbs_magnitude(Limbs limbs) {
    return limbs.count == 2 ? (DoubleLimb)limbs.data[1] << LIMB_BITS | limbs.data[0]
                            : limbs.data[0];
}

/* Whether the number is within 2^126 of zero, so that a sum of two such fits `__int128`. */
static ALWAYS_INLINE bool int_fits_wide(Value number, __int128 *result) {
    if (is_small_int(number)) {
        *result = small_int_value(number);
        return true;
    }
    Limbs limbs = LIMBS(number);
    if (limbs.count > 2 || (limbs.count == 2 && limbs.data[1] >> (LIMB_BITS - 2))) return false;
    __int128 magnitude = (__int128)limbs_magnitude(limbs);
    *result = limbs.is_negative ? -magnitude : magnitude;
    return true;
}

/* Room for `count` limbs, for `big_finish` to make an int of or `memory_free` to drop. */
MUST_USE static ALWAYS_INLINE BigInt *big_allocate(size_t count) {
    if (UNLIKELY(count > MOST_LIMBS)) return raise_memory_error();
    BigInt *big = memory_allocate(sizeof(BigInt) + (count ? count : 1) * sizeof(mp_limb_t));
    if (LIKELY(big)) big->size = (ssize_t)count;
    return big;
}

/* The part of `big_finish` for a number that is much shorter than its room. */
Value big_shrink(BigInt *big, ssize_t count, bool is_negative);

/* Drops high limbs that are zero, and gives a small int where one will do. */
static ALWAYS_INLINE Value big_finish(BigInt *big, ssize_t count, bool is_negative) {
    while (count > 0 && big->limbs[count - 1] == 0)
        count--;
    if (UNLIKELY(count <= 1 || count < big->size >> 1)) return big_shrink(big, count, is_negative);
    big->header = (Object){1, &int_type};
    big->size = is_negative ? -count : count;
    return as_value(big);
}

static ALWAYS_INLINE Value int_from_magnitude(DoubleLimb magnitude, bool is_negative) {
    if (magnitude <= (uint64_t)SMALL_INT_MAX + is_negative)
        return small_int(is_negative ? -(int64_t)magnitude : (int64_t)magnitude);
    BigInt *big = memory_allocate(sizeof(BigInt) + sizeof magnitude);
    if (UNLIKELY(!big)) return FAILURE;
    big->header = (Object){1, &int_type};
    big->limbs[0] = (uint64_t)magnitude;
    big->limbs[1] = (uint64_t)(magnitude >> LIMB_BITS);
    ssize_t count = big->limbs[1] ? 2 : 1;
    big->size = is_negative ? -count : count;
    return as_value(big);
}

static ALWAYS_INLINE Value int_from_wide(__int128 number) {
    return int_from_magnitude(number < 0 ? -(DoubleLimb)number : (DoubleLimb)number, number < 0);
}

Value int_from_limbs(Limbs limbs);
Value int_from_mpz(mpz_srcptr number);

/* Declares a GMP integer, zero at first, that is cleared when its scope ends. */
#define SCRATCH_MPZ(name)                                                                          \
    __attribute__((cleanup(scratch_mpz_clear))) mpz_t name;                                        \
    mpz_init(name)

static inline void scratch_mpz_clear(mpz_t *number) {
    mpz_clear(*number);
}
