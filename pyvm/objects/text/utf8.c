/* Between strings and UTF-8. What is at fault is left to the codec. */
#include "lib/unicode/utf8.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/storage.h"

enum { FIRST_WIDE_LEAD = 0xC4, FIRST_ASTRAL_LEAD = 0xF0 };

/* Where decoded characters go. */
typedef struct Room {
    uint8_t *next, *end;
    uint32_t ceiling;
} Room;

static ALWAYS_INLINE bool continues(uint8_t byte) {
    return (int8_t)byte < -0x40;
}

/* Reads a character beyond ASCII. Returns its size, or 0 if it is not valid or not whole. */
static ALWAYS_INLINE int read_sequence(const uint8_t *at, ssize_t left, Surrogates surrogates,
                                       uint32_t *character) {
    uint32_t word = 0;
    if (LIKELY(left >= UTF8_MAX_LENGTH))
        memcpy(&word, at, sizeof word);
    else
        word = at[0] | (left > 1 ? at[1] << 8 : 0) | (left > 2 ? at[2] << 16 : 0);
    if ((word & 0xC0E0) == 0x80C0) {
        *character = (word & 0x1F) << 6 | (word >> 8 & 0x3F);
        if (UNLIKELY(*character <= CEILING_ASCII)) return 0;
        return 2;
    }
    if ((word & 0xC0C0F0) == 0x8080E0) {
        *character = (word & 0xF) << 12 | (word >> 2 & 0xFC0) | (word >> 16 & 0x3F);
        if (UNLIKELY(*character < 0x800)) return 0;
        if (UNLIKELY(unicode_is_surrogate(*character)) && surrogates == SURROGATES_STOP) return 0;
        return 3;
    }
    if ((word & 0xC0C0C0F8) != 0x808080F0) return 0;
    *character =
        (word & 7) << 18 | (word << 4 & 0x3F000) | (word >> 10 & 0xFC0) | (word >> 24 & 0x3F);
    if (UNLIKELY(*character <= CEILING_BMP || *character > CEILING_UNICODE)) return 0;
    return 4;
}

static ALWAYS_INLINE bool starts_with_four_ascii(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return !(word & 0x80808080);
}

/* Sixteen characters are stored before it is known how many of them are ASCII. Returns a bit
 * for each that is not. */
static ALWAYS_INLINE unsigned decode_ascii_block(int width, uint8_t *target, const uint8_t *at) {
    Lanes lanes = lanes_load(at);
    lanes_store_widened(width, target, lanes);
    return lanes_mask(1, lanes);
}

/* Stops at a fault, or at a character above the room's ceiling. */
static ALWAYS_INLINE const uint8_t *decode_units(int width, Room *room, const uint8_t *at,
                                                 const uint8_t *end, Surrogates surrogates) {
    uint8_t *target = room->next, *const limit = room->end;
    const uint32_t ceiling = width == 1   ? room->ceiling
                             : width == 2 ? CEILING_BMP
                                          : CEILING_UNICODE;
    while (end - at >= LANES_SIZE && limit - target >= LANES_SIZE * width) {
        uint32_t character = *at;
        if (character > CEILING_ASCII) {
            int size = read_sequence(at, UTF8_MAX_LENGTH, surrogates, &character);
            if (UNLIKELY(size == 0 || character > ceiling)) break;
            at += size;
        } else if (!starts_with_four_ascii(at)) {
            at++;
        } else {
            unsigned beyond;
            while (!(beyond = decode_ascii_block(width, target, at)) &&
                   end - at >= 2 * LANES_SIZE && limit - target >= 2 * LANES_SIZE * width) {
                at += LANES_SIZE;
                target += LANES_SIZE * width;
            }
            int run = __builtin_ctz(beyond | 1 << LANES_SIZE);
            at += run;
            target += run * width;
            continue;
        }
        unit_write(target, width, 0, character);
        target += width;
    }
    for (int size; at < end; at += size, target += width) {
        uint32_t character = *at;
        size = character > CEILING_ASCII ? read_sequence(at, end - at, surrogates, &character) : 1;
        if (size == 0 || character > ceiling) break;
        unit_write(target, width, 0, character);
    }
    room->next = target;
    return at;
}

static const uint8_t *decode_into(Room *room, const uint8_t *at, const uint8_t *end,
                                  Surrogates surrogates) {
    return BY_WIDTH(ceiling_width(room->ceiling), decode_units, room, at, end, surrogates);
}

/* How many characters the bytes make if they are valid, and what their ceiling is then. The inner
 * loop has a fixed length so that it is vectorized at -O2. */
static ssize_t measure(const uint8_t *bytes, ssize_t length, uint32_t *ceiling) {
    enum { BLOCK = 128 };
    ssize_t count = length, index = 0;
    uint8_t largest = 0;
    for (; index + BLOCK <= length; index += BLOCK) {
        uint8_t continuations = 0;
#pragma GCC unroll 8
        for (int lane = 0; lane < BLOCK; lane++) {
            continuations += continues(bytes[index + lane]);
            largest = bytes[index + lane] > largest ? bytes[index + lane] : largest;
        }
        count -= continuations;
    }
    for (; index < length; index++) {
        count -= continues(bytes[index]);
        largest = bytes[index] > largest ? bytes[index] : largest;
    }
    *ceiling = largest >= FIRST_ASTRAL_LEAD ? CEILING_UNICODE
               : largest >= FIRST_WIDE_LEAD ? CEILING_BMP
                                            : CEILING_LATIN1;
    return count;
}

Value str_from_valid_utf8(const uint8_t *bytes, ssize_t length, ssize_t ascii_length) {
    uint32_t ceiling;
    ssize_t count = ascii_length + measure(bytes + ascii_length, length - ascii_length, &ceiling);
    if (count < 2 || count == length) return NULL;
    OWNED Value string = str_new(count, ceiling);
    if (!string) return FAILURE;
    uint8_t *data = as_str(string)->data;
    int width = ceiling_width(ceiling);
    ssize_t copied = ascii_length > 4 * LANES_SIZE ? ascii_length : 0;
    if (copied) units_convert(data, width, bytes, copied, 1);
    Room room = {data + copied * width, data + count * width, ceiling};
    return decode_into(&room, bytes + copied, bytes + length, SURROGATES_STOP) == bytes + length
               ? take(&string)
               : NULL;
}

ssize_t builder_append_from_utf8(Builder *out, const uint8_t *bytes, ssize_t length,
                                 Surrogates surrogates) {
    const uint8_t *at = bytes, *end = bytes + length;
    for (uint32_t largest = 0; builder_reserve(out, end - at, largest);) {
        Room room = {builder_end(out), out->data + out->capacity * out->width, out->ceiling};
        at = decode_into(&room, at, end, surrogates);
        out->length = (room.next - out->data) >> out->width / 2;
        if (at == end || read_sequence(at, end - at, surrogates, &largest) == 0) return at - bytes;
    }
    return length;
}

void builder_append_text(Builder *builder, Text text) {
    if (units_ceiling((const uint8_t *)text.data, (ssize_t)text.length, 1) == CEILING_ASCII) {
        builder_append_span(builder, ascii_span(text.data, (ssize_t)text.length));
        return;
    }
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

/* It may write one byte too many. */
static ALWAYS_INLINE uint8_t *write_sequence(uint8_t *target, uint32_t c) {
    if (c < 0x800) {
        memcpy(target, &(uint16_t){(uint16_t)(0x80C0 | c >> 6 | (c & 0x3F) << 8)}, 2);
        return target + 2;
    }
    if (c <= CEILING_BMP) {
        memcpy(target, &(uint32_t){0x8080E0 | c >> 12 | (c << 2 & 0x3F00) | (c & 0x3F) << 16}, 4);
        return target + 3;
    }
    memcpy(target,
           &(uint32_t){0x808080F0 | c >> 18 | (c >> 4 & 0x3F00) | (c << 10 & 0x3F0000) |
                       (c & 0x3F) << 24},
           4);
    return target + 4;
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

/* Sixteen characters of one or two bytes each, with no branch to mispredict. It may write one byte
 * too many. The fixed length lets the first loop vectorize. */
static ALWAYS_INLINE uint8_t *write_short_sequences(int width, uint8_t *target,
                                                    const uint8_t *units) {
    uint16_t pairs[LANES_SIZE], sizes[LANES_SIZE];
    for (int lane = 0; lane < LANES_SIZE; lane++) {
        uint16_t character = (uint16_t)unit_read(units, width, lane);
        uint16_t pair = (uint16_t)(0x80C0 | character >> 6 | (character & 0x3F) << 8);
        pairs[lane] = character > CEILING_ASCII ? pair : character;
        sizes[lane] = character > CEILING_ASCII ? 2 : 1;
    }
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES_SIZE; lane++) {
        memcpy(target, &pairs[lane], sizeof *pairs);
        target += sizes[lane];
    }
    return target;
}

static ALWAYS_INLINE uint8_t *write_sequences(int width, uint8_t *target, const uint8_t *units,
                                              ssize_t count) {
#pragma GCC unroll 4
    for (ssize_t index = 0; index < count; index++) {
        uint32_t character = unit_read(units, width, index);
        if (character > CEILING_ASCII)
            target = write_sequence(target, character);
        else
            *target++ = (uint8_t)character;
    }
    return target;
}

/* The bits that any of sixteen units has. */
static ALWAYS_INLINE uint32_t block_bits(int width, const uint8_t *units) {
    uint64_t bits = 0, word;
#pragma GCC unroll 8
    for (int offset = 0; offset < LANES_SIZE * width; offset += sizeof word) {
        memcpy(&word, units + offset, sizeof word);
        bits |= word;
    }
    for (int shift = 32; shift >= 8 * width; shift /= 2)
        bits |= bits >> shift;
    return (uint32_t)bits & UINT32_MAX >> (32 - 8 * width);
}

/* The target has room for one more byte, which may be made zero. */
static ALWAYS_INLINE uint8_t *encode_units(int width, uint8_t *target, Span span) {
    const uint8_t *units = span.data;
    ssize_t left = span.length;
    for (; left >= LANES_SIZE; left -= LANES_SIZE, units += LANES_SIZE * width) {
        uint32_t bits = block_bits(width, units);
        if (bits <= CEILING_ASCII) {
            lanes_store(target, lanes_load_narrowed(width, units));
            target += LANES_SIZE;
        } else {
            target = bits < 0x800 ? write_short_sequences(width, target, units)
                                  : write_sequences(width, target, units, LANES_SIZE);
        }
    }
    return write_sequences(width, target, units, left);
}

/* Short text is written before its size is known, which saves a pass. */
static ALWAYS_INLINE Value encode_whole(int width, Span span) {
    uint8_t storage[256];
    if (span.length <= (ssize_t)sizeof storage / UTF8_MAX_LENGTH)
        return bytes_from(storage, encode_units(width, storage, span) - storage);
    Value bytes = bytes_new(encoded_size(width, span));
    if (bytes) encode_units(width, as_bytes(bytes)->data, span);
    return bytes;
}

ssize_t builder_append_as_utf8(Builder *out, Span span) {
    span.length = span_find_surrogate(span, 0);
    ssize_t size = BY_WIDTH(span.width, encoded_size, span);
    if (builder_reserve(out, size + 1, 0)) {
        BY_WIDTH(span.width, encode_units, builder_end(out), span);
        out->length += size;
    }
    return span.length;
}

Value str_to_utf8_bytes(Value string) {
    Span span = str_span(string);
    if (span.is_ascii) return bytes_from(span.data, span.length);
    return BY_WIDTH(span.width, encode_whole, span);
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

ssize_t units_find_surrogate(const uint8_t *data, ssize_t length, int width, ssize_t start) {
    return BY_WIDTH(width, find_surrogate, ((Span){data, length}), start);
}

Text str_text(Value string) {
    const Str *self = as_str(string);
    if (self->is_ascii) return (Text){(const char *)self->data, (size_t)self->length};
    if (!self->has_utf8 && !str_remember_utf8_steal(string, str_to_utf8_bytes(string)))
        return (Text){0};
    return bytes_text(str_remembered_utf8_peek(string));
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
