/* The codecs of the _codecs module beyond the core three. A decoder moves `position` as far as it
 * can; unless `is_final`, it leaves an unfinished character for the next call. */
#pragma once

#include "pyvm/objects/text/codecs/recovery.h"

/* As the `byteorder` arguments have it. With no order, a byte order mark is read or written. */
typedef enum { ORDER_LITTLE = -1, ORDER_MARKED = 0, ORDER_BIG = 1 } ByteOrder;

/* UTF-16 and UTF-32, by the size of their units. */
Value wide_encode(Value string, const char *errors, int size, ByteOrder order);
MUST_USE bool wide_decode(Decoding *decoding, int size, ByteOrder *order, bool is_final);

Value utf7_encode(Value string);
MUST_USE bool utf7_decode(Decoding *decoding, bool is_final);

Value charmap_build(Value characters);
Value charmap_encode(Value string, const char *errors, Value mapping);
MUST_USE bool charmap_decode(Decoding *decoding, Value mapping);

typedef enum { ESCAPES_OF_STR, ESCAPES_OF_RAW_STR, ESCAPES_OF_BYTES } Escapes;

Value escapes_encode(Span text, Escapes kind);
/* For ESCAPES_OF_BYTES, the output is a bytes builder. */
MUST_USE bool escapes_decode(Decoding *decoding, Escapes kind, bool is_final);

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
