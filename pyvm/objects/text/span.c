/* Measuring, converting and comparing spans, and making values of them. */
#include "pyvm/objects/text/span.h"

#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/recent.h"

Value recent_names[1 << RECENT_NAME_BITS];

/* Every unit ORed together, as far as is needed to tell the ceiling. */
static ALWAYS_INLINE uint32_t combined_bits(int width, const uint8_t *data, ssize_t length) {
    uint64_t highest = width == 1   ? 0x8080808080808080
                       : width == 2 ? 0xFF00FF00FF00FF00
                                    : 0xFFFF0000FFFF0000;
    uint64_t words = 0, block[4];
    const ssize_t step = (ssize_t)sizeof block / width;
    ssize_t index = 0;
    for (; index + step <= length && !(words & highest); index += step) {
        memcpy(block, data + index * width, sizeof block);
        words |= block[0] | block[1] | block[2] | block[3];
    }
    if (words & highest) return UINT32_MAX >> (32 - 8 * width);
    for (; index < length; index++)
        words |= unit_read(data, width, index);
    for (int shift = 32; shift >= 8 * width; shift /= 2)
        words |= words >> shift;
    return (uint32_t)words & UINT32_MAX >> (32 - 8 * width);
}

/* For up to sixteen bytes, with no loop whose length has to be predicted. */
static ALWAYS_INLINE bool few_bytes_are_ascii(const uint8_t *data, ssize_t length) {
    uint64_t head = 0, tail = 0;
    if (length >= 8) {
        memcpy(&head, data, 8);
        memcpy(&tail, data + length - 8, 8);
    } else if (length >= 4) {
        memcpy(&head, data, 4);
        memcpy(&tail, data + length - 4, 4);
    } else if (length > 0) {
        head = data[0] | data[length / 2] | data[length - 1];
    }
    return !((head | tail) & 0x8080808080808080);
}

uint32_t units_ceiling(const uint8_t *data, ssize_t length, int width) {
    if (width == 1 && length <= LANES_SIZE)
        return few_bytes_are_ascii(data, length) ? CEILING_ASCII : CEILING_LATIN1;
    return ceiling_of(BY_WIDTH(width, combined_bits, data, length));
}

/* The inner loop has a fixed length so that it is vectorized at -O2. */
static ALWAYS_INLINE void convert_units(int from_width, int to_width, uint8_t *restrict to,
                                        const uint8_t *restrict from, ssize_t length) {
    ssize_t index = 0;
    for (; index + LANES_SIZE <= length; index += LANES_SIZE) {
        for (ssize_t lane = 0; lane < LANES_SIZE; lane++)
            unit_write(to, to_width, index + lane, unit_read(from, from_width, index + lane));
    }
    for (; index < length; index++)
        unit_write(to, to_width, index, unit_read(from, from_width, index));
}

static ALWAYS_INLINE void convert_to(int width, uint8_t *target, Span span) {
    BY_WIDTH(span.width, convert_units, width, target, span.data, span.length);
}

void units_convert(void *target, int width, const uint8_t *data, ssize_t length, int from_width) {
    BY_WIDTH(width, convert_to, target, ((Span){data, length, (uint8_t)from_width}));
}

void units_fill(void *target, int width, uint32_t unit, ssize_t count) {
    if (width == 1) {
        memset(target, (int)unit, (size_t)count);
        return;
    }
    for (ssize_t index = 0; index < count; index++)
        unit_write(target, width, index, unit);
}

ssize_t span_common_prefix(Span left, Span right) {
    ssize_t length = left.length < right.length ? left.length : right.length;
    ssize_t index = 0;
    if (left.width == right.width) {
        ssize_t size = length * left.width, offset = 0;
        for (; offset + LANES_SIZE <= size; offset += LANES_SIZE) {
            Lanes differ =
                (Lanes)(lanes_load(left.data + offset) != lanes_load(right.data + offset));
            if (lanes_mask(1, differ)) break;
        }
        index = offset >> (left.width / 2);
    }
    while (index < length && span_at(left, index) == span_at(right, index))
        index++;
    return index;
}

Value family_new(Family family, ssize_t length, uint32_t ceiling, uint8_t **data) {
    Value value = family == FAMILY_STR     ? str_new(length, ceiling)
                  : family == FAMILY_BYTES ? bytes_new(length)
                                           : bytearray_from(NULL, length);
    if (!value) return FAILURE;
    *data = family == FAMILY_STR     ? as_str(value)->data
            : family == FAMILY_BYTES ? as_bytes(value)->data
                                     : as_bytearray(value)->data;
    return value;
}

/* Words are too short to repay the calls that measure and convert a long run. */
static ALWAYS_INLINE Value str_from_few_units(int width, const uint8_t *data, ssize_t length) {
    uint32_t bits = 0;
    for (ssize_t index = 0; index < length; index++)
        bits |= unit_read(data, width, index);
    Value string = str_new(length, ceiling_of(bits));
    if (!string) return FAILURE;
    uint8_t *target = as_str(string)->data;
    int target_width = ceiling_width(bits);
    for (ssize_t index = 0; index < length; index++)
        unit_write(target, target_width, index, unit_read(data, width, index));
    return string;
}

Value str_from_units(const uint8_t *data, ssize_t length, int width) {
    if (width == 1 && length <= LANES_SIZE && few_bytes_are_ascii(data, length))
        return str_from_ascii((const char *)data, length);
    if (length == 1) return str_from_character(unit_read(data, width, 0));
    if (width == 2 && length <= LANES_SIZE) return str_from_few_units(2, data, length);
    Value string = str_new(length, units_ceiling(data, length, width));
    if (string)
        span_copy(as_str(string)->data, as_str(string)->width,
                  (Span){data, length, (uint8_t)width});
    return string;
}
