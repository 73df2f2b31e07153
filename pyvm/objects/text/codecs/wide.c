/* UTF-16 and UTF-32. */
#include "pyvm/objects/text/codecs/wide.h"
#include "lib/unicode/surrogates.h"
#include "lib/unicode/utf8.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/reverse.h"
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

/* The run is four bytes wide. */
static ssize_t write_with_pairs(uint8_t *units, Span run) {
    uint8_t *next = units;
    for (ssize_t index = 0; index < run.length; index++, next += 2) {
        uint32_t unit = unit_read(run.data, 4, index);
        if (unit > CEILING_BMP) {
            unit_write(next, 2, 0, high_surrogate_of(unit));
            next += 2;
            unit = low_surrogate_of(unit);
        }
        unit_write(next, 2, 0, unit);
    }
    return (next - units) / 2;
}

static bool is_native(WideForm form) {
    return form.big_endian == form_of(form.size, ORDER_MARKED).big_endian;
}

/* Appends the characters from `start` up to the first surrogate, and returns where that is. */
static ALWAYS_INLINE ssize_t append_run(Builder *out, Span span, ssize_t start, WideForm form) {
    ssize_t end = span_find_surrogate(span, start), count = end - start;
    Span run = span_slice(span, start, end);
    if (!builder_reserve(out, count * (span.width > form.size ? span.width : form.size), 0))
        return end;
    if (span.width > form.size)
        count = write_with_pairs(builder_end(out), run);
    else
        span_copy(builder_end(out), form.size, run);
    if (!is_native(form)) bytes_reverse_each(builder_end(out), (size_t)count, (size_t)form.size);
    out->length += count * form.size;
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
    WideForm form = form_of(size, order);
    Span span = str_span(string);
    BYTES_BUILDER(out);
    SCOPED_ENCODER encoder = {form_name(size, order), errors, string, 0, &out,
                              write_replacement,      &form};
    if (order == ORDER_MARKED) {
        unit_write(out.data, size, 0, BYTE_ORDER_MARK);
        out.length = size;
    }
    for (ssize_t fault; (fault = append_run(&out, span, encoder.position, form)) < span.length;) {
        if (!encoder_recover(&encoder, fault, fault + 1, "surrogates not allowed")) return FAILURE;
    }
    return builder_finish(&out);
}

static ALWAYS_INLINE bool is_character(uint32_t unit) {
    return !unicode_is_surrogate(unit) && unit <= CEILING_UNICODE;
}

/* Aligned units in the machine's own order are read where they lie. */
static ALWAYS_INLINE void decode_native_units(Decoding *self, int size) {
    const uint8_t *units = self->bytes + self->position;
    ssize_t limit = (self->length - self->position) / size, count = 0;
    for (; count + LANES_SIZE <= limit; count += LANES_SIZE) {
        Lanes faults = {0};
#pragma GCC unroll 4
        for (int part = 0; part < size; part++) {
            Lanes lanes = lanes_load(units + count * size + part * LANES_SIZE);
            faults |= size == 2 ? (Lanes)((Lanes16)lanes >> 11 == 0xD800 >> 11)
                                : (Lanes)(((Lanes32)lanes >> 11 == 0xD800 >> 11) |
                                          ((Lanes32)lanes > CEILING_UNICODE));
        }
        if (lanes_mask(1, faults)) break;
    }
    while (count < limit && is_character(unit_read(units, size, count)))
        count++;
    builder_append_span(self->out, (Span){units, count, (uint8_t)size});
    self->position += count * size;
}

static ALWAYS_INLINE void decode_plain_units(Decoding *self, int size, bool big_endian) {
    if (is_native((WideForm){size, big_endian}) &&
        (uintptr_t)(self->bytes + self->position) % (size_t)size == 0) {
        decode_native_units(self, size);
        return;
    }
    uint32_t batch[BATCH_LENGTH];
    for (ssize_t count = BATCH_LENGTH; count == BATCH_LENGTH; self->position += count * size) {
        const uint8_t *bytes = self->bytes + self->position;
        ssize_t limit = batch_limit((self->length - self->position) / size);
        for (count = 0; count < limit; count++) {
            uint32_t unit = big_endian ? ordered_unit_read(bytes + count * size, size, true)
                                       : ordered_unit_read(bytes + count * size, size, false);
            if (!is_character(unit)) break;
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
