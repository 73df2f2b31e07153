/* UTF-7 (RFC 2152): ASCII, with runs of UTF-16 in base 64 that start at a plus sign. */
#include "lib/unicode/surrogates.h"
#include "pyvm/modules/formats/binascii/base64.h"
#include "pyvm/modules/text/codecs/codecs.h"
#include "pyvm/objects/text/plain.h"

/* Bits on their way in or out; the newest are the lowest. */
typedef struct Bits {
    uint32_t value;
    int count;
} Bits;

static void bits_add(Bits *bits, uint32_t value, int count) {
    bits->value = bits->value << count | value;
    bits->count += count;
}

static uint32_t bits_take(Bits *bits, int count) {
    bits->count -= count;
    uint32_t taken = bits->value >> bits->count;
    bits->value &= (1U << bits->count) - 1;
    return taken;
}

static const Plain DIRECT = {'}', {'+', '\\'}};

static bool is_direct(uint32_t character) {
    return plain_has(DIRECT, character) || character == '\t' || character == '\n' ||
           character == '\r';
}

static void append_unit(Builder *out, Bits *bits, uint32_t unit) {
    for (bits_add(bits, unit, 16); bits->count >= 6;)
        builder_append_character(out, (uint8_t)BASE64_DIGITS[bits_take(bits, 6)]);
}

/* Returns the index after the run. */
static ssize_t encode_shifted_run(Builder *out, Span span, ssize_t index) {
    Bits bits = {0};
    for (; index < span.length && !is_direct(span_at(span, index)); index++) {
        uint32_t character = span_at(span, index);
        if (character > CEILING_BMP) append_unit(out, &bits, high_surrogate_of(character));
        append_unit(out, &bits, character > CEILING_BMP ? low_surrogate_of(character) : character);
    }
    if (bits.count)
        builder_append_character(out, (uint8_t)BASE64_DIGITS[bits.value << (6 - bits.count)]);
    uint32_t next = index < span.length ? span_at(span, index) : '-';
    if (next == '-' || base64_values()[next] != NOT_BASE64) builder_append_character(out, '-');
    return index;
}

Value utf7_encode(Value string) {
    Span span = str_span(string);
    BYTES_BUILDER(out);
    for (ssize_t index = 0; index < span.length;) {
        ssize_t end = span_skip_plain(span, index, DIRECT);
        builder_append_under(&out, span_slice(span, index, end), 0);
        if ((index = end) == span.length) break;
        uint32_t character = span_at(span, index);
        builder_append_character(&out, is_direct(character) ? character : '+');
        if (character == '+') builder_append_character(&out, '-');
        index = is_direct(character) || character == '+' ? index + 1
                                                         : encode_shifted_run(&out, span, index);
    }
    return builder_finish(&out);
}

/* `*held` is a high surrogate that waits for its partner, or 0. */
static void accept_unit(Builder *out, uint32_t *held, uint32_t unit) {
    if (*held && is_low_surrogate(unit))
        unit = surrogates_joined(*held, unit);
    else if (*held)
        builder_append_character(out, *held);
    *held = is_high_surrogate(unit) ? unit : 0;
    if (!*held) builder_append_character(out, unit);
}

/* The digits are those from just after `position` to `end`. */
static bool decode_shifted_run(Decoding *self, ssize_t end) {
    ssize_t start = self->position;
    Bits bits = {0};
    uint32_t held = 0;
    for (ssize_t at = start + 1; at < end; at++) {
        bits_add(&bits, base64_values()[self->bytes[at]], 6);
        if (bits.count >= 16) accept_unit(self->out, &held, bits_take(&bits, 16));
    }
    self->position = end;
    if (end == self->length)
        return !(held || bits.count >= 6 || bits.value) ||
               decoding_recover(self, start, end, "unterminated shift sequence");
    if (bits.count >= 6 || bits.value)
        return decoding_recover(self, start, end + 1,
                                bits.count >= 6 ? "partial character in shift sequence"
                                                : "non-zero padding bits in shift sequence");
    uint8_t next = self->bytes[end];
    if (end == start + 1 && next != '-')
        return decoding_recover(self, start, end + 1, "ill-formed sequence");
    if (end == start + 1) builder_append_character(self->out, '+');
    if (held && next <= CEILING_ASCII) builder_append_character(self->out, held);
    self->position += next == '-';
    return true;
}

bool utf7_decode(Decoding *self, bool is_final) {
    self->encoding = "utf7";
    while (self->position < self->length) {
        uint8_t byte = self->bytes[self->position];
        ssize_t end = self->position + 1;
        if (byte > CEILING_ASCII) {
            if (!decoding_recover(self, self->position, end, "unexpected special character"))
                return false;
        } else if (byte != '+') {
            end = span_skip_plain(byte_span(self->bytes, self->length), end, DIRECT);
            builder_append_span(self->out, ascii_span((const char *)self->bytes + self->position,
                                                      end - self->position));
            self->position = end;
        } else {
            while (end < self->length && base64_values()[self->bytes[end]] != NOT_BASE64)
                end++;
            if (end == self->length && !is_final) break;
            if (!decode_shifted_run(self, end)) return false;
        }
    }
    return true;
}
