/* Between strings and UTF-8. What is at fault is left to the codec. */
#include "lib/unicode/utf8.h"

#include "lib/base/unaligned.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/codecs/recovery.h"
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
static ALWAYS_INLINE uint32_t word_at(const uint8_t *bytes) {
    return (uint32_t)load_little_endian(bytes, sizeof(uint32_t));
}

/* Whether a word starts with a character of exactly `size` bytes, which may be a surrogate. */
static ALWAYS_INLINE bool read_sized(int size, uint32_t word, uint32_t *character) {
    if (size == 2) {
        *character = (word & 0x1F) << 6 | (word >> 8 & 0x3F);
        return (word & 0xC0E0) == 0x80C0 && *character > CEILING_ASCII;
    }
    if (size == 3) {
        *character = (word & 0xF) << 12 | (word >> 2 & 0xFC0) | (word >> 16 & 0x3F);
        return (word & 0xC0C0F0) == 0x8080E0 && *character >= 0x800;
    }
    *character =
        (word & 7) << 18 | (word << 4 & 0x3F000) | (word >> 10 & 0xFC0) | (word >> 24 & 0x3F);
    return (word & 0xC0C0C0F8) == 0x808080F0 && *character > CEILING_BMP &&
           *character <= CEILING_UNICODE;
}

/* Reads a character beyond ASCII. Returns its size, or 0 if it is not valid or not whole. */
static ALWAYS_INLINE int read_sequence(const uint8_t *at, ssize_t left, Leniency leniency,
                                       uint32_t *character) {
    uint32_t word =
        left >= UTF8_MAX_LENGTH
            ? word_at(at)
            : (uint32_t)(at[0] | (left > 1 ? at[1] << 8 : 0) | (left > 2 ? at[2] << 16 : 0));
    if (*at < 0xE0) return read_sized(2, word, character) ? 2 : 0;
    if (*at >= 0xF0) return read_sized(4, word, character) ? 4 : 0;
    return read_sized(3, word, character) &&
                   (leniency == PASS_SURROGATES || !unicode_is_surrogate(*character))
               ? 3
               : 0;
}

/* Sixteen characters are stored before it is known how many of them are ASCII. There is room for
 * the first block. Returns how many characters it took. */
static ALWAYS_INLINE ssize_t decode_ascii_run(int width, uint8_t *target, const uint8_t *limit,
                                              const uint8_t *at, const uint8_t *end) {
    for (ssize_t run = 0;; run += LANES_SIZE) {
        Lanes lanes = lanes_load(at + run);
        lanes_store_widened(width, target + run * width, lanes);
        unsigned beyond = lanes_mask(1, lanes);
        if (beyond) return run + __builtin_ctz(beyond);
        if (end - at < run + 2 * LANES_SIZE || limit - target < (run + 2 * LANES_SIZE) * width)
            return run + LANES_SIZE;
    }
}

/* Characters of `size` bytes each that start before `last`. Scripts keep to one size, so this loop
 * is the tight one. */
static ALWAYS_INLINE const uint8_t *decode_alike(int size, int width, uint8_t **target,
                                                 const uint8_t *at, const uint8_t *last,
                                                 uint32_t ceiling) {
    uint32_t character;
    for (; at < last && read_sized(size, word_at(at), &character) && character <= ceiling &&
           (size != 3 || !unicode_is_surrogate(character));
         at += size, *target += width)
        unit_write(*target, width, 0, character);
    return at;
}

/* Stops at a fault, or at a character above the room's ceiling. */
static ALWAYS_INLINE const uint8_t *decode_units(int width, Room *room, const uint8_t *at,
                                                 const uint8_t *end, Leniency leniency) {
    uint8_t *target = room->next, *const limit = room->end;
    const uint32_t ceiling = width == 1   ? room->ceiling
                             : width == 2 ? CEILING_BMP
                                          : CEILING_UNICODE;
    const uint8_t *last = end - at >= UTF8_MAX_LENGTH ? end - UTF8_MAX_LENGTH + 1 : at;
    while (at < last) {
        uint32_t word = word_at(at), character;
        if (!(word & 0x80)) {
            if (LIKELY(word & 0x80808080 || end - at < LANES_SIZE ||
                       limit - target < LANES_SIZE * width)) {
                unit_write(target, width, 0, *at++);
                target += width;
                continue;
            }
            ssize_t run = decode_ascii_run(width, target, limit, at, end);
            at += run;
            target += run * width;
        } else if (width == 4 && read_sized(4, word, &character)) {
            unit_write(target, width, 0, character);
            target += width;
            at += 4;
        } else {
            const uint8_t *first = at;
            at = word & 0x20 ? decode_alike(3, width, &target, at, last, ceiling)
                             : decode_alike(2, width, &target, at, last, ceiling);
            if (at != first) continue;
            if (width == 1 || leniency < REPLACE_STRAYS || continues(at[1])) break;
            unit_write(target, width, 0,
                       leniency == REPLACE_STRAYS ? UNICODE_REPLACEMENT : ESCAPED_BYTE_BASE + *at);
            target += width;
            at++;
        }
    }
    for (; at < end; target += width) {
        uint32_t character = *at;
        int size =
            character > CEILING_ASCII ? read_sequence(at, end - at, leniency, &character) : 1;
        if (size == 0 || character > ceiling) break;
        unit_write(target, width, 0, character);
        at += size;
    }
    room->next = target;
    return at;
}

static const uint8_t *decode_into(Room *room, const uint8_t *at, const uint8_t *end,
                                  Leniency leniency) {
    return BY_WIDTH(ceiling_width(room->ceiling), decode_units, room, at, end, leniency);
}

typedef struct Survey {
    const uint8_t *next;
    ssize_t continuations;
    uint8_t largest;
} Survey;

/* The inner loop has a fixed length so that it is vectorized at -O2. */
static ALWAYS_INLINE void survey_blocks(int size, Survey *survey, const uint8_t *end) {
    for (; end - survey->next >= size; survey->next += size) {
        uint8_t continuations = 0, largest = survey->largest;
#pragma GCC unroll 8
        for (int lane = 0; lane < size; lane++) {
            continuations += continues(survey->next[lane]);
            largest = survey->next[lane] > largest ? survey->next[lane] : largest;
        }
        survey->continuations += continuations;
        survey->largest = largest;
    }
}

/* How many characters the bytes make if they are valid, and what their ceiling is then. */
static ssize_t measure(const uint8_t *bytes, ssize_t length, uint32_t *ceiling) {
    Survey survey = {bytes};
    survey_blocks(128, &survey, bytes + length);
    survey_blocks(LANES_SIZE, &survey, bytes + length);
    survey_blocks(1, &survey, bytes + length);
    *ceiling = survey.largest >= FIRST_ASTRAL_LEAD ? CEILING_UNICODE
               : survey.largest >= FIRST_WIDE_LEAD ? CEILING_BMP
                                                   : CEILING_LATIN1;
    return length - survey.continuations;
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
    return decode_into(&room, bytes + copied, bytes + length, STOP_AT_FAULTS) == bytes + length
               ? take(&string)
               : NULL;
}

ssize_t builder_append_from_utf8(Builder *out, const uint8_t *bytes, ssize_t length,
                                 Leniency leniency) {
    const uint8_t *at = bytes, *end = bytes + length;
    for (uint32_t largest = 0; builder_reserve(out, end - at, largest);) {
        Room room = {builder_end(out), out->data + out->capacity * out->width, out->ceiling};
        at = decode_into(&room, at, end, leniency);
        out->length = (room.next - out->data) >> out->width / 2;
        if (at == end || read_sequence(at, end - at, leniency, &largest) == 0) return at - bytes;
    }
    return length;
}

void builder_append_text(Builder *builder, Text text) {
    if (units_ceiling((const uint8_t *)text.data, (ssize_t)text.length, 1) == CEILING_ASCII) {
        builder_append_span(builder, ascii_span(text.data, (ssize_t)text.length));
        return;
    }
    builder_append_from_utf8(builder, (const uint8_t *)text.data, (ssize_t)text.length,
                             PASS_SURROGATES);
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
