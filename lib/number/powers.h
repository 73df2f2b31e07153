/* Powers of ten to 128 bits, generated at build time. */
#pragma once

#include <stdint.h>

typedef unsigned __int128 Wide;

enum { LOWEST_POWER_OF_TEN = -342, HIGHEST_POWER_OF_TEN = 324 };

/* The leading bits, rounded up: 10^n is close to this times 2^(binary_exponent_of_ten(n) - 127). */
typedef struct PowerOfTen {
    uint64_t high, low;
} PowerOfTen;

extern const PowerOfTen POWERS_OF_TEN[];

/* floor(log2(10^n)) */
static inline int binary_exponent_of_ten(int n) {
    return (n * 1741647) >> 19;
}

/* The top 128 of the 192 bits of `factor` times the table's entry for 10^n. */
static inline Wide times_power_of_ten(uint64_t factor, int n) {
    PowerOfTen power = POWERS_OF_TEN[n - LOWEST_POWER_OF_TEN];
    return (Wide)power.high * factor + ((Wide)power.low * factor >> 64);
}
