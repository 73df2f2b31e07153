/* Between strings and UTF-8 that is known to be valid. Surrogates pass here; refusing them is the
 * job of the codec. */
#include "lib/unicode/utf8.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/storage.h"

typedef struct Measure {
    ssize_t length;
    uint32_t ceiling;
} Measure;

/* The largest leading byte tells the ceiling, so nothing has to be decoded. */
static Measure measure_text(Text text) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t at = 0, continuations = 0;
    unsigned beyond_latin1 = 0, beyond_bmp = 0;
    for (; at + LANES_SIZE <= text.length; at += LANES_SIZE) {
        Lanes lanes = lanes_load(bytes + at);
        if (!lanes_mask(1, lanes)) continue;
        continuations += (size_t)__builtin_popcount(lanes_mask(1, (Lanes)((lanes & 0xC0) == 0x80)));
        beyond_latin1 |= lanes_mask(1, (Lanes)(lanes >= 0xC4));
        beyond_bmp |= lanes_mask(1, (Lanes)(lanes >= 0xF0));
    }
    for (; at < text.length; at++) {
        continuations += utf8_is_continuation(text.data[at]);
        beyond_latin1 |= bytes[at] >= 0xC4;
        beyond_bmp |= bytes[at] >= 0xF0;
    }
    uint32_t ceiling = beyond_bmp      ? CEILING_UNICODE
                       : beyond_latin1 ? CEILING_BMP
                       : continuations ? CEILING_LATIN1
                                       : CEILING_ASCII;
    return (Measure){(ssize_t)(text.length - continuations), ceiling};
}

static ALWAYS_INLINE void decode_units(int width, uint8_t *restrict target, Text text) {
    const char *cursor = text.data, *end = text.data + text.length;
    for (ssize_t index = 0; cursor < end;) {
        if (end - cursor >= LANES_SIZE && !lanes_mask(1, lanes_load(cursor))) {
            Lanes lanes = lanes_load(cursor);
            for (int lane = 0; lane < LANES_SIZE; lane++)
                unit_write(target, width, index + lane, lanes[lane]);
            index += LANES_SIZE;
            cursor += LANES_SIZE;
            continue;
        }
        const char *stop = end - cursor > LANES_SIZE ? cursor + LANES_SIZE : end;
        while (cursor < stop)
            unit_write(target, width, index++, utf8_next(&cursor));
    }
}

Value str_from_text(Text text) {
    Measure measure = measure_text(text);
    if (measure.ceiling == CEILING_ASCII) return str_from_ascii(text.data, measure.length);
    if (measure.length == 1) return str_from_character(utf8_next(&text.data));
    Value string = str_new(measure.length, measure.ceiling);
    if (string) BY_WIDTH(as_str(string)->width, decode_units, as_str(string)->data, text);
    return string;
}

void builder_append_text(Builder *builder, Text text) {
    Measure measure = measure_text(text);
    if (measure.ceiling == CEILING_ASCII) {
        builder_append_under(builder, ascii_span(text.data, measure.length), 0);
    } else if (builder_reserve(builder, measure.length, measure.ceiling)) {
        BY_WIDTH(builder->width, decode_units, builder_end(builder), text);
        builder->length += measure.length;
    }
}

static ALWAYS_INLINE ssize_t encoded_size(int width, Span span) {
    ssize_t size = 0;
    for (ssize_t index = 0; index < span.length; index++)
        size += utf8_encoded_length(unit_read(span.data, width, index));
    return size;
}

static ALWAYS_INLINE void encode_units(int width, uint8_t *restrict target, Span span) {
    for (ssize_t index = 0; index < span.length; index++)
        target += utf8_encode(unit_read(span.data, width, index), (char *)target);
}

void builder_append_as_utf8(Builder *out, Span span) {
    ssize_t size = BY_WIDTH(span.width, encoded_size, span);
    if (!builder_reserve(out, size, 0)) return;
    BY_WIDTH(span.width, encode_units, builder_end(out), span);
    out->length += size;
}

Value str_to_utf8_bytes(Value string) {
    Span span = str_span(string);
    if (span.is_ascii) return bytes_from(span.data, span.length);
    BYTES_BUILDER(out);
    builder_append_as_utf8(&out, span);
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
