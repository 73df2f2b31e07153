/* Passing over the runs of text that a format copies as they are. */
#pragma once

#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/span.h"

/* The characters from the space to `highest`, but for two. A `highest` of 255 sets no limit. */
typedef struct Plain {
    uint8_t highest, except[2];
} Plain;

static ALWAYS_INLINE bool plain_has(Plain plain, uint32_t character) {
    return character >= ' ' && (plain.highest == UINT8_MAX || character <= plain.highest) &&
           character != plain.except[0] && character != plain.except[1];
}

/* A bit for each lane that is not plain. */
static ALWAYS_INLINE unsigned plain_exceptions(Plain plain, Lanes lanes) {
    return lanes_mask(1, (Lanes)((lanes - ' ' > (uint8_t)(plain.highest - ' ')) |
                                 (lanes == plain.except[0]) | (lanes == plain.except[1])));
}

static ALWAYS_INLINE ssize_t units_skip_plain(int width, Span span, ssize_t index, Plain plain) {
    for (; index + LANES_SIZE <= span.length; index += LANES_SIZE) {
        unsigned mask =
            plain_exceptions(plain, lanes_load_narrowed(width, span.data + index * width));
        if (mask) return index + __builtin_ctz(mask);
    }
    while (index < span.length && plain_has(plain, unit_read(span.data, width, index)))
        index++;
    return index;
}

/* The first index from `index` on of a character that is not plain, or the length. */
static ALWAYS_INLINE ssize_t span_skip_plain(Span span, ssize_t index, Plain plain) {
    return BY_WIDTH(span.width, units_skip_plain, span, index, plain);
}

/* Whether a str has one byte to a character, and all are plain. It is read from the end, so that
 * what a block has too much lies in the header. */
static ALWAYS_INLINE bool str_is_narrow_and_plain(Value string, Plain plain) {
    const Str *self = as_str(string);
    if (self->width > 1) return false;
    ssize_t end = self->length;
    for (; end > LANES_SIZE; end -= LANES_SIZE)
        if (plain_exceptions(plain, lanes_load(self->data + end - LANES_SIZE))) return false;
    const uint8_t *block = (const uint8_t *)self + sizeof(Str) + end - LANES_SIZE;
    return plain_exceptions(plain, lanes_load(block)) >> (LANES_SIZE - end) == 0;
}
