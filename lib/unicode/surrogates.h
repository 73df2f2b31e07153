/* The pairs of 16-bit units that stand for characters beyond 0xFFFF. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline bool is_high_surrogate(uint32_t unit) {
    return unit - 0xD800 < 0x400;
}

static inline bool is_low_surrogate(uint32_t unit) {
    return unit - 0xDC00 < 0x400;
}

static inline uint32_t high_surrogate_of(uint32_t character) {
    return 0xD800 + ((character - 0x10000) >> 10);
}

static inline uint32_t low_surrogate_of(uint32_t character) {
    return 0xDC00 + (character & 0x3FF);
}

static inline uint32_t surrogates_joined(uint32_t high, uint32_t low) {
    return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}
