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

/* `unit` in every lane. */
static ALWAYS_INLINE Lanes lanes_fill(int width, uint32_t unit) {
    if (width == 1) return (Lanes){0} + (uint8_t)unit;
    return width == 2 ? (Lanes)((Lanes16){0} + (uint16_t)unit) : (Lanes)((Lanes32){0} + unit);
}

/* All ones in each lane that holds `unit`. */
static ALWAYS_INLINE Lanes lanes_equal(int width, Lanes lanes, uint32_t unit) {
    if (width == 1) return (Lanes)(lanes == (uint8_t)unit);
    if (width == 2) return (Lanes)((Lanes16)lanes == (uint16_t)unit);
    return (Lanes)((Lanes32)lanes == unit);
}

/* The even bytes of both. */
static ALWAYS_INLINE Lanes lanes_pack(Lanes low, Lanes high) {
#ifdef __SSE2__
    return (Lanes)_mm_packus_epi16((__m128i)((Lanes16)low & 0xFF), (__m128i)((Lanes16)high & 0xFF));
#else
    Lanes packed;
    for (int at = 0; at < LANES_SIZE; at++)
        packed[at] = (at < LANES_SIZE / 2 ? low : high)[2 * at % LANES_SIZE];
    return packed;
#endif
}

/* Stores 32 bytes, taken from each in turn. */
static ALWAYS_INLINE void lanes_store_interleaved(uint8_t *data, Lanes first, Lanes second) {
#ifdef __SSE2__
    lanes_store(data, (Lanes)_mm_unpacklo_epi8((__m128i)first, (__m128i)second));
    lanes_store(data + LANES_SIZE, (Lanes)_mm_unpackhi_epi8((__m128i)first, (__m128i)second));
#else
    for (int at = 0; at < 2 * LANES_SIZE; at++)
        data[at] = (at % 2 ? second : first)[at / 2];
#endif
}

/* The low bytes of sixteen units, which fill `width` parts. */
static ALWAYS_INLINE Lanes lanes_narrow(int width, const Lanes *parts) {
    if (width == 1) return parts[0];
    Lanes first = lanes_pack(parts[0], parts[1]);
    return width == 2 ? first : lanes_pack(first, lanes_pack(parts[2], parts[3]));
}

/* A byte for each of sixteen units: all ones where it is `unit`. */
static ALWAYS_INLINE Lanes lanes_find(int width, const uint8_t *data, uint32_t unit) {
    Lanes parts[4];
#pragma GCC unroll 4
    for (int part = 0; part < width; part++)
        parts[part] = lanes_equal(width, lanes_load(data + part * LANES_SIZE), unit);
    return lanes_narrow(width, parts);
}

/* A byte for each of sixteen units: the unit itself, or 255 for any greater. */
static ALWAYS_INLINE Lanes lanes_load_narrowed(int width, const uint8_t *data) {
    Lanes parts[4];
#pragma GCC unroll 4
    for (int part = 0; part < width; part++) {
        Lanes lanes = lanes_load(data + part * LANES_SIZE);
        Lanes excess = width == 2 ? (Lanes)((Lanes16)lanes >> 8) : (Lanes)((Lanes32)lanes >> 8);
        parts[part] = width == 1 ? lanes : lanes | ~lanes_equal(width, excess, 0);
    }
    return lanes_narrow(width, parts);
}

/* From one to sixteen bytes, of which some are repeated to fill the lanes. */
static ALWAYS_INLINE Lanes lanes_load_few(const uint8_t *data, size_t size) {
    typedef uint64_t Lanes64 __attribute__((vector_size(LANES_SIZE)));
    uint64_t words[2];
    uint32_t halves[2];
    if (size >= sizeof *words) {
        memcpy(&words[0], data, sizeof *words);
        memcpy(&words[1], data + size - sizeof *words, sizeof *words);
        return (Lanes)(Lanes64){words[0], words[1]};
    }
    if (size >= sizeof *halves) {
        memcpy(&halves[0], data, sizeof *halves);
        memcpy(&halves[1], data + size - sizeof *halves, sizeof *halves);
    } else {
        halves[0] = halves[1] =
            data[0] * 0x0101U | (uint32_t)data[size / 2] << 16 | (uint32_t)data[size - 1] << 24;
    }
    return (Lanes)(Lanes32){halves[0], halves[1], halves[0], halves[1]};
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
