/* Python's hashes of numbers, tuples and frozensets. Equal numbers hash alike whatever their types,
 * and programs see these values in the order of sets. No hash is -1. */
#pragma once

#include <gmp.h>
#include <stddef.h>
#include <stdint.h>

enum { HASH_BITS = 61, HASH_INFINITY = 314159, HASH_IMAGINARY = 1000003 };
#define HASH_MODULUS ((UINT64_C(1) << HASH_BITS) - 1)
#define HASH_NONE INT64_C(0xFCA86420)

static inline int64_t hash_avoid_minus_one(int64_t hash) {
    return hash == -1 ? -2 : hash;
}

static inline int64_t hash_integer(int64_t value) {
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    if (size >= HASH_MODULUS) size %= HASH_MODULUS;
    return hash_avoid_minus_one(value < 0 ? -(int64_t)size : (int64_t)size);
}

int64_t hash_big(mpz_srcptr value);

/* A NaN gives 0 here; Python hashes one by its identity. */
int64_t hash_real(double value);

/* From the hashes of the two parts. */
static inline int64_t hash_complex(int64_t real, int64_t imag) {
    return hash_avoid_minus_one((int64_t)((uint64_t)real + HASH_IMAGINARY * (uint64_t)imag));
}

/* A tuple: start from HASH_TUPLE_START, add each item's hash, then finish. The rounds are xxHash's.
 */
#define HASH_TUPLE_START UINT64_C(2870177450012600261)

static inline uint64_t hash_tuple_add(uint64_t state, int64_t item) {
    state += (uint64_t)item * UINT64_C(14029467366897019727);
    return (state << 31 | state >> 33) * UINT64_C(11400714785074694791);
}

static inline int64_t hash_tuple_finish(uint64_t state, size_t count) {
    state += count ^ (HASH_TUPLE_START ^ 3527539);
    return state == UINT64_MAX ? 1546275796 : (int64_t)state;
}

/* A frozenset: start from 0, add each item's hash in any order, then finish. */
static inline uint64_t hash_set_add(uint64_t state, int64_t item) {
    return state ^ (((uint64_t)item ^ 89869747 ^ (uint64_t)item << 16) * 3644798167U);
}

static inline int64_t hash_set_finish(uint64_t state, size_t count) {
    state ^= (count + 1) * 1927868237;
    state ^= state >> 11 ^ state >> 25;
    state = state * 69069 + 907133923;
    return state == UINT64_MAX ? 590923713 : (int64_t)state;
}
