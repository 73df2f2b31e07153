/* Between strings and UTF-8. What is at fault is left to the codec. */
#include "lib/unicode/utf8.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/storage.h"

static ALWAYS_INLINE bool continues(uint8_t byte) {
    return (byte & 0xC0) == 0x80;
}

/* Reads a character beyond ASCII. Returns its size, or 0 if it is not valid or not whole. */
static ALWAYS_INLINE int read_sequence(const uint8_t *at, ssize_t left, Surrogates surrogates,
                                       uint32_t *character) {
    uint32_t lead = at[0];
    if (lead < 0xE0) {
        if (lead < 0xC2 || left < 2 || !continues(at[1])) return 0;
        *character = (lead << 6) + at[1] - 0x3080;
        return 2;
    }
    if (left < 3 || !continues(at[1]) || !continues(at[2])) return 0;
    uint32_t sum = (lead << 12) + ((uint32_t)at[1] << 6) + at[2];
    if (lead < 0xF0) {
        *character = sum - 0xE2080;
        return *character >= 0x800 &&
                       (!unicode_is_surrogate(*character) || surrogates == SURROGATES_PASS)
                   ? 3
                   : 0;
    }
    if (left < 4 || !continues(at[3])) return 0;
    *character = (sum << 6) + at[3] - 0x3C82080;
    return *character > CEILING_BMP && *character <= CEILING_UNICODE ? 4 : 0;
}

/* Stops at a fault, or at a character above the builder's ceiling. There is room for a character
 * for each byte, so sixteen can be stored before it is known how many of them are ASCII. */
static ALWAYS_INLINE const uint8_t *decode_units(int width, Builder *out, const uint8_t *at,
                                                 const uint8_t *end, Surrogates surrogates) {
    uint8_t *target = builder_end(out);
    const uint32_t ceiling = out->ceiling;
    while (at < end) {
        uint32_t character = *at;
        int size = 1;
        if (character > CEILING_ASCII) {
            size = read_sequence(at, end - at, surrogates, &character);
            if (size == 0 || character > ceiling) break;
        } else if (end - at >= LANES_SIZE && !((at[1] | at[2] | at[3]) & 0x80)) {
            Lanes lanes = lanes_load(at);
            lanes_store_widened(width, target, lanes);
            size = __builtin_ctz(lanes_mask(1, lanes) | 1 << LANES_SIZE);
            at += size;
            target += size * width;
            continue;
        }
        unit_write(target, width, 0, character);
        target += width;
        at += size;
    }
    out->length = (target - out->data) / width;
    return at;
}

ssize_t builder_append_from_utf8(Builder *out, const uint8_t *bytes, ssize_t length,
                                 Surrogates surrogates) {
    const uint8_t *at = bytes, *end = bytes + length;
    for (uint32_t largest = 0; builder_reserve(out, end - at, largest);) {
        at = BY_WIDTH(out->width, decode_units, out, at, end, surrogates);
        if (at == end || read_sequence(at, end - at, surrogates, &largest) == 0) return at - bytes;
    }
    return length;
}

void builder_append_text(Builder *builder, Text text) {
    builder_append_from_utf8(builder, (const uint8_t *)text.data, (ssize_t)text.length,
                             SURROGATES_PASS);
}

Value str_from_text(Text text) {
    if (utf8_ascii_prefix(text) == text.length)
        return str_from_ascii(text.data, (ssize_t)text.length);
    STR_BUILDER(out);
    builder_append_text(&out, text);
    return builder_finish(&out);
}

static ALWAYS_INLINE uint8_t *write_sequence(uint8_t *target, uint32_t character) {
    if (character < 0x800) {
        *target++ = (uint8_t)(0xC0 | character >> 6);
    } else if (character <= CEILING_BMP) {
        *target++ = (uint8_t)(0xE0 | character >> 12);
        *target++ = (uint8_t)(0x80 | (character >> 6 & 0x3F));
    } else {
        return target + utf8_encode(character, (char *)target);
    }
    *target++ = (uint8_t)(0x80 | (character & 0x3F));
    return target;
}

static ALWAYS_INLINE int extra_bytes(uint32_t character) {
    return (character > CEILING_ASCII) + (character >= 0x800) + (character > CEILING_BMP);
}

/* The inner loop has a fixed length so that it is vectorized at -O2. */
static ALWAYS_INLINE ssize_t encoded_size(int width, Span span) {
    enum { BLOCK = 64 };
    ssize_t size = span.length, index = 0;
    for (; index + BLOCK <= span.length; index += BLOCK) {
        uint8_t extra = 0;
        for (ssize_t lane = 0; lane < BLOCK; lane++)
            extra += extra_bytes(unit_read(span.data, width, index + lane));
        size += extra;
    }
    for (; index < span.length; index++)
        size += extra_bytes(unit_read(span.data, width, index));
    return size;
}

enum { WIDE_BLOCK = 16 };

/* Copies a block of wide characters if all are ASCII. The fixed lengths let both loops vectorize.
 */
static ALWAYS_INLINE bool narrow_ascii_block(int width, uint8_t *restrict target,
                                             const uint8_t *restrict units) {
    uint32_t all = 0;
    for (int lane = 0; lane < WIDE_BLOCK; lane++)
        all |= unit_read(units, width, lane);
    if (all > CEILING_ASCII) return false;
    for (int lane = 0; lane < WIDE_BLOCK; lane++)
        target[lane] = (uint8_t)unit_read(units, width, lane);
    return true;
}

static ALWAYS_INLINE void encode_units(int width, uint8_t *target, Span span) {
    for (ssize_t index = 0; index < span.length;) {
        uint32_t character = unit_read(span.data, width, index);
        if (character > CEILING_ASCII) {
            target = write_sequence(target, character);
            index++;
        } else if (width == 1 && span.length - index >= LANES_SIZE) {
            Lanes lanes = lanes_load(span.data + index);
            lanes_store(target, lanes);
            int run = __builtin_ctz(lanes_mask(1, lanes) | 1 << LANES_SIZE);
            target += run;
            index += run;
        } else if (width > 1 && index % WIDE_BLOCK == 0 && span.length - index >= WIDE_BLOCK &&
                   narrow_ascii_block(width, target, span.data + index * width)) {
            target += WIDE_BLOCK;
            index += WIDE_BLOCK;
        } else {
            *target++ = (uint8_t)character;
            index++;
        }
    }
}

ssize_t builder_append_as_utf8(Builder *out, Span span, Surrogates surrogates) {
    if (surrogates == SURROGATES_STOP) span.length = span_find_surrogate(span, 0);
    ssize_t size = BY_WIDTH(span.width, encoded_size, span);
    if (builder_reserve(out, size, 0)) {
        BY_WIDTH(span.width, encode_units, builder_end(out), span);
        out->length += size;
    }
    return span.length;
}

Value str_to_utf8_bytes(Value string) {
    Span span = str_span(string);
    if (span.is_ascii) return bytes_from(span.data, span.length);
    BYTES_BUILDER(out);
    builder_append_as_utf8(&out, span, SURROGATES_PASS);
    return builder_finish(&out);
}

static ALWAYS_INLINE ssize_t find_surrogate(int width, Span span, ssize_t index) {
    if (width == 1) return span.length;
    for (; index + LANES_SIZE / width <= span.length; index += LANES_SIZE / width) {
        Lanes lanes = lanes_load(span.data + index * width);
        Lanes high = width == 2 ? (Lanes)((Lanes16)lanes >> 11) : (Lanes)((Lanes32)lanes >> 11);
        if (lanes_mask(width, lanes_equal(width, high, 0xD800 >> 11))) break;
    }
    while (index < span.length && !unicode_is_surrogate(unit_read(span.data, width, index)))
        index++;
    return index;
}

ssize_t span_find_surrogate(Span span, ssize_t start) {
    return BY_WIDTH(span.width, find_surrogate, span, start);
}

Text str_text(Value string) {
    const Str *self = as_str(string);
    if (self->is_ascii) return (Text){(const char *)self->data, (size_t)self->length};
    if (!self->has_utf8 && !str_remember_utf8_steal(string, str_to_utf8_bytes(string)))
        return (Text){0};
    const Bytes *bytes = as_bytes(str_remembered_utf8_peek(string));
    return (Text){(const char *)bytes->data, (size_t)bytes->length};
}

const char *str_utf8(Value string, size_t *length) {
    if (span_find_surrogate(str_span(string), 0) < str_length(string)) {
        release(core_encode(CODEC_UTF8, string, NULL)); /* only for the error it raises */
        return NULL;
    }
    Text text = str_text(string);
    if (length) *length = text.length;
    return text.data;
}

Value str_from(const char *utf8) {
    return str_from_utf8(utf8, strlen(utf8));
}

Value str_from_utf8(const char *utf8, size_t length) {
    return core_decode(CODEC_UTF8, utf8, (ssize_t)length, NULL, NULL);
}

Value str_from_path(const char *bytes, size_t length) {
    return core_decode(CODEC_UTF8, bytes, (ssize_t)length, "surrogateescape", NULL);
}

Value str_to_path(Value string) {
    return core_encode(CODEC_UTF8, string, "surrogateescape");
}
