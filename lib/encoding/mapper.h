/* One character at a time, in an encoding that has no state: iconv's mapping, made to be Python's.
 *
 * A sequence is up to four bytes, read as a big-endian number. It stands for one code point, or in
 * a few encodings for a letter and a mark; the second is then in the upper half of the word. */
#pragma once

#include <iconv.h>

#include "lib/encoding/encoding.h"

#define NO_MAPPING UINT32_MAX

typedef uint64_t CodePoints;

typedef struct Mapper {
    const Encoding *encoding;
    iconv_t decoder, encoder;
    struct Mapper *supplement;
} Mapper;

/* NULL if this system's iconv lacks the encoding, or memory ran out. */
Mapper *mapper_open(const Encoding *encoding);
/* Accepts NULL. */
void mapper_close(Mapper *mapper);

CodePoints mapper_decode(Mapper *mapper, uint32_t sequence);
uint32_t mapper_encode(Mapper *mapper, CodePoints code_points);

/* How many bytes the sequence at the start of `bytes` needs, which may be more than there are. */
size_t encoding_sequence_length(const Encoding *encoding, Text bytes);

static inline uint32_t sequence_read(const void *bytes, size_t length) {
    uint32_t sequence = 0;
    for (size_t at = 0; at < length; at++)
        sequence = sequence << 8 | ((const uint8_t *)bytes)[at];
    return sequence;
}

/* Returns the number of bytes. */
static inline size_t sequence_write(uint32_t sequence, uint8_t bytes[static 4]) {
    size_t length = 1U + (sequence > 0xFF) + (sequence > 0xFFFF) + (sequence > 0xFFFFFF);
    for (size_t at = length; at-- > 0; sequence >>= 8)
        bytes[at] = (uint8_t)sequence;
    return length;
}
