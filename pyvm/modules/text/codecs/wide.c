/* UTF-16 and UTF-32. */
#include "lib/unicode/utf8.h"
#include "pyvm/modules/text/codecs/codecs.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/storage.h"

enum { BYTE_ORDER_MARK = 0xFEFF };

typedef struct WideForm {
    int size;
    bool big_endian;
} WideForm;

static WideForm form_of(int size, ByteOrder order) {
    return (WideForm){size,
                      order == ORDER_MARKED ? __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ : order > 0};
}

static const char *form_name(int size, ByteOrder order) {
    static const char *const names[2][3] = {{"utf-16-le", "utf-16", "utf-16-be"},
                                            {"utf-32-le", "utf-32", "utf-32-be"}};
    return names[size == 4][(order > 0) + (order >= 0)];
}

static void append_with_pairs(Builder *out, Span run, bool big_endian) {
    for (ssize_t index = 0; index < run.length && builder_reserve(out, 4, 0); index++) {
        uint32_t unit = span_at(run, index);
        if (unit > CEILING_BMP) {
            ordered_unit_write(builder_end(out), 2, big_endian, high_surrogate_of(unit));
            out->length += 2;
            unit = low_surrogate_of(unit);
        }
        ordered_unit_write(builder_end(out), 2, big_endian, unit);
        out->length += 2;
    }
}

static ALWAYS_INLINE void swap_units(int size, uint8_t *units, ssize_t count) {
    for (ssize_t index = 0; index < count; index++)
        unit_write(units, size, index,
                   __builtin_bswap32(unit_read(units, size, index)) >> (32 - 8 * size));
}

static void append_whole_units(Builder *out, Span run, WideForm form) {
    if (!builder_reserve(out, run.length * form.size, 0)) return;
    span_copy(builder_end(out), form.size, run);
    if (form.big_endian != form_of(form.size, ORDER_MARKED).big_endian)
        BY_WIDTH(form.size, swap_units, builder_end(out), run.length);
    out->length += run.length * form.size;
}

/* Appends the characters from `start` up to the first surrogate, and returns where that is. */
static ssize_t append_run(Builder *out, Span span, ssize_t start, WideForm form) {
    ssize_t end = span_find_surrogate(span, start);
    if (span.width > form.size)
        append_with_pairs(out, span_slice(span, start, end), form.big_endian);
    else
        append_whole_units(out, span_slice(span, start, end), form);
    return end;
}

static bool write_replacement(Encoder *encoder, Value replacement) {
    const WideForm *form = encoder->codec;
    Span span = span_of(replacement);
    if (is_str(replacement))
        return span.is_ascii && append_run(encoder->out, span, 0, *form) == span.length;
    builder_append_span(encoder->out, span);
    return span.length % form->size == 0;
}

Value wide_encode(Value string, const char *errors, int size, ByteOrder order) {
    static const uint16_t mark = BYTE_ORDER_MARK;
    WideForm form = form_of(size, order);
    Span span = str_span(string);
    BYTES_BUILDER(out);
    SCOPED_ENCODER encoder = {form_name(size, order), errors, string, 0, &out,
                              write_replacement,      &form};
    if (order == ORDER_MARKED)
        append_run(&out, (Span){(const uint8_t *)&mark, 1, sizeof mark}, 0, form);
    for (ssize_t fault; (fault = append_run(&out, span, encoder.position, form)) < span.length;) {
        if (!encoder_recover(&encoder, fault, fault + 1, "surrogates not allowed")) return FAILURE;
    }
    return builder_finish(&out);
}

static ALWAYS_INLINE void decode_plain_units(Decoding *self, int size, bool big_endian) {
    uint32_t batch[BATCH_LENGTH];
    for (ssize_t count = BATCH_LENGTH; count == BATCH_LENGTH; self->position += count * size) {
        const uint8_t *bytes = self->bytes + self->position;
        ssize_t limit = batch_limit((self->length - self->position) / size);
        for (count = 0; count < limit; count++) {
            uint32_t unit = big_endian ? ordered_unit_read(bytes + count * size, size, true)
                                       : ordered_unit_read(bytes + count * size, size, false);
            if (unicode_is_surrogate(unit) || unit > CEILING_UNICODE) break;
            batch[count] = unit;
        }
        builder_append_batch(self->out, batch, count);
    }
}

/* Deals with a whole unit that is not a character by itself. */
static bool decode_special_unit(Decoding *self, WideForm form) {
    ssize_t start = self->position;
    uint32_t unit = ordered_unit_read(self->bytes + start, form.size, form.big_endian);
    if (form.size == 4)
        return decoding_recover(self, start, start + 4,
                                unit > CEILING_UNICODE
                                    ? "code point not in range(0x110000)"
                                    : "code point in surrogate code point range(0xd800, 0xe000)");
    if (!is_high_surrogate(unit))
        return decoding_recover(self, start, start + 2, "illegal encoding");
    if (self->length - start < 4)
        return decoding_recover(self, start, self->length, "unexpected end of data");
    uint32_t low = ordered_unit_read(self->bytes + start + 2, 2, form.big_endian);
    if (!is_low_surrogate(low))
        return decoding_recover(self, start, start + 2, "illegal UTF-16 surrogate");
    builder_append_character(self->out, surrogates_joined(unit, low));
    self->position += 4;
    return true;
}

static void read_mark(Decoding *self, int size, ByteOrder *order) {
    if (self->length < size) return;
    if (ordered_unit_read(self->bytes, size, false) == BYTE_ORDER_MARK) *order = ORDER_LITTLE;
    if (ordered_unit_read(self->bytes, size, true) == BYTE_ORDER_MARK) *order = ORDER_BIG;
    if (*order != ORDER_MARKED) self->position = size;
}

bool wide_decode(Decoding *self, int size, ByteOrder *order, bool is_final) {
    if (*order == ORDER_MARKED) read_mark(self, size, order);
    WideForm form = form_of(size, *order);
    self->encoding = form_name(size, form.big_endian ? ORDER_BIG : ORDER_LITTLE);
    for (;;) {
        if (size == 2)
            decode_plain_units(self, 2, form.big_endian);
        else
            decode_plain_units(self, 4, form.big_endian);
        ssize_t left = self->length - self->position;
        bool unfinished =
            left < size || (left < 4 && is_high_surrogate(ordered_unit_read(
                                            self->bytes + self->position, 2, form.big_endian)));
        if (left == 0 || (unfinished && !is_final)) return true;
        if (!(left < size ? decoding_recover(self, self->position, self->length, "truncated data")
                          : decode_special_unit(self, form)))
            return false;
    }
}
