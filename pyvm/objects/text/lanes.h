/* Sixteen bytes at a time, seen as lanes of one, two or four bytes. */
#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "lib/base/attributes.h"

enum { LANES_SIZE = 16 };

typedef uint8_t Lanes __attribute__((vector_size(LANES_SIZE)));
typedef uint16_t Lanes16 __attribute__((vector_size(LANES_SIZE)));
typedef uint32_t Lanes32 __attribute__((vector_size(LANES_SIZE)));

/* Calls an inline function whose first parameter is a width, so that each width gets its own code.
 */
#define BY_WIDTH(width, function, ...)                                                             \
    ((width) == 1   ? function(1, __VA_ARGS__)                                                     \
     : (width) == 2 ? function(2, __VA_ARGS__)                                                     \
                    : function(4, __VA_ARGS__))

static ALWAYS_INLINE Lanes lanes_load(const void *data) {
    Lanes lanes;
    memcpy(&lanes, data, sizeof lanes);
    return lanes;
}

static ALWAYS_INLINE void lanes_store(void *data, Lanes lanes) {
    memcpy(data, &lanes, sizeof lanes);
}

/* Stores the sixteen bytes as units of the given width. */
static ALWAYS_INLINE void lanes_store_widened(int width, void *data, Lanes lanes) {
    typedef uint16_t Halves __attribute__((vector_size(2 * LANES_SIZE)));
    typedef uint32_t Words __attribute__((vector_size(4 * LANES_SIZE)));
    Halves halves = __builtin_convertvector(lanes, Halves);
    Words words = __builtin_convertvector(halves, Words);
    memcpy(data,
           width == 1   ? (void *)&lanes
           : width == 2 ? (void *)&halves
                        : (void *)&words,
           LANES_SIZE * (size_t)width);
}

/* All ones in each lane that holds `unit`. */
static ALWAYS_INLINE Lanes lanes_equal(int width, Lanes lanes, uint32_t unit) {
    if (width == 1) return (Lanes)(lanes == (uint8_t)unit);
    if (width == 2) return (Lanes)((Lanes16)lanes == (uint16_t)unit);
    return (Lanes)((Lanes32)lanes == unit);
}

static ALWAYS_INLINE int lanes_sum(Lanes bytes) {
    Lanes16 pairs = ((Lanes16)bytes & 0xFF) + ((Lanes16)bytes >> 8);
    uint64_t halves[2];
    memcpy(halves, &pairs, sizeof halves);
    return (int)((halves[0] + halves[1]) * 0x0001000100010001 >> 48);
}

/* One bit for each lane whose top bit is set, at the position of the lane's first byte. */
static ALWAYS_INLINE unsigned lanes_mask(int width, Lanes lanes) {
#ifdef __SSE2__
    unsigned mask = (unsigned)_mm_movemask_epi8((__m128i)lanes);
#else
    unsigned mask = 0;
    for (int at = 0; at < LANES_SIZE; at++)
        mask |= (unsigned)(lanes[at] >> 7) << at;
#endif
    return width == 1 ? mask : mask & (width == 2 ? 0x5555 : 0x1111);
}
