/* Reading numbers from any address. */
#pragma once

#include <endian.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/attributes.h"

typedef union __attribute__((packed, may_alias)) Unaligned {
    uint16_t two;
    uint32_t four;
    uint64_t eight;
} Unaligned;

/* Of 1, 2, 4 or 8 bytes. A copy into a wider variable would stall the load that follows it. */
static ALWAYS_INLINE uint64_t load_little_endian(const void *source, size_t size) {
    const Unaligned *number = source;
    return size == 1   ? *(const uint8_t *)source
           : size == 2 ? le16toh(number->two)
           : size == 4 ? le32toh(number->four)
                       : le64toh(number->eight);
}
