/* Slots of hash tables, from keys whose low bits are far from random: addresses, and Python's
 * hashes of numbers. */
#pragma once

#include <stdint.h>

/* 2^64 divided by the golden ratio. */
#define GOLDEN_MULTIPLIER UINT64_C(0x9E3779B97F4A7C15)

static inline uint32_t hash_spread(uint64_t key) {
    return (uint32_t)(key * GOLDEN_MULTIPLIER >> 32);
}
