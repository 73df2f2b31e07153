/* Quoted-printable (RFC 2045, and RFC 2047 for headers). */
#include "lib/base/ascii.h"
#include "pyvm/modules/formats/binascii/binascii.h"
#include "pyvm/objects/text/search.h"

enum { LINE_LIMIT = 76 };

/* `at` is just after an equals sign. Returns where to go on. */
static ALWAYS_INLINE ssize_t read_quoted(uint8_t **target, Span text, ssize_t at) {
    if (at == text.length) return at;
    if (text.data[at] == '\n' || text.data[at] == '\r') {
        const uint8_t *line_feed = memchr(text.data + at, '\n', (size_t)(text.length - at));
        return line_feed ? line_feed + 1 - text.data : text.length;
    }
    unsigned high = digit_value((char)text.data[at]);
    unsigned low = at + 1 < text.length ? digit_value((char)text.data[at + 1]) : 16;
    bool is_byte = high < 16 && low < 16;
    *(*target)++ = is_byte ? (uint8_t)(high << 4 | low) : '=';
    return at + (is_byte ? 2 : text.data[at] == '=');
}

Value binascii_a2b_qp(Value module, const Arg *args) {
    OPERAND(text);
    if (!operand_read_ascii(&text, args[0].value)) return FAILURE;
    const Span span = text.span;
    const uint8_t underscore = args[1].truth ? ' ' : '_';
    BYTES_BUILDER(out);
    if (!builder_reserve(&out, span.length, 0)) return builder_finish(&out);
    uint8_t *target = out.data;
    for (ssize_t at = 0; at < span.length;) {
        uint8_t byte = span.data[at++];
        if (byte == '=')
            at = read_quoted(&target, span, at);
        else
            *target++ = byte == '_' ? underscore : byte;
    }
    out.length = target - out.data;
    return builder_finish(&out);
}

typedef struct Quoter {
    Span data;
    bool quotes_blanks, is_text, is_header;
    const char *line_end; /* the same as the data's first */
    Builder *out;
    int column;
} Quoter;

static bool is_blank(int byte) {
    return byte == ' ' || byte == '\t';
}

/* -1 after the end. */
static int byte_at(const Quoter *self, ssize_t at) {
    return at < self->data.length ? self->data.data[at] : -1;
}

static bool needs_quoting(const Quoter *self, ssize_t at) {
    int byte = byte_at(self, at), next = byte_at(self, at + 1);
    if (byte == '\r' || byte == '\n') return !self->is_text;
    if (is_blank(byte)) return self->quotes_blanks || next < 0;
    if (byte == '.') return self->column == 0 && (next <= 0 || next == '\n' || next == '\r');
    return byte < ' ' || byte > '~' || byte == '=' || (byte == '_' && self->is_header);
}

static void append_quoted(Builder *out, uint8_t byte) {
    builder_append_character(out, '=');
    builder_append_character(out, (uint32_t)ascii_to_upper(HEX_DIGITS[byte >> 4]));
    builder_append_character(out, (uint32_t)ascii_to_upper(HEX_DIGITS[byte & 0xF]));
}

static void make_room(Quoter *self, int needed) {
    if (self->column + needed < LINE_LIMIT) return;
    builder_append_character(self->out, '=');
    builder_append_ascii(self->out, self->line_end);
    self->column = 0;
}

/* A blank at the end of a line might be lost on the way. */
static void end_line(Quoter *self) {
    Builder *out = self->out;
    if (out->length > 0 && !out->failed && is_blank(out->data[out->length - 1]))
        append_quoted(out, out->data[--out->length]);
    builder_append_ascii(out, self->line_end);
    self->column = 0;
}

static void quote_all(Quoter *self) {
    for (ssize_t at = 0; at < self->data.length; at++) {
        int byte = byte_at(self, at), next = byte_at(self, at + 1);
        if (needs_quoting(self, at)) {
            make_room(self, 3);
            append_quoted(self->out, (uint8_t)byte);
            self->column += 3;
        } else if (byte == '\n' || (byte == '\r' && next == '\n')) {
            end_line(self);
            at += byte == '\r';
        } else {
            if (next >= 0 && next != '\n') make_room(self, 1);
            builder_append_character(self->out,
                                     (uint32_t)(byte == ' ' && self->is_header ? '_' : byte));
            self->column++;
        }
    }
}

Value binascii_b2a_qp(Value module, const Arg *args) {
    Span data = byte_span(args[0].view->data, args[0].view->length);
    ssize_t line_feed = span_find_character(data, '\n');
    const char *line_end = line_feed > 0 && data.data[line_feed - 1] == '\r' ? "\r\n" : "\n";
    BYTES_BUILDER(out);
    quote_all(&(Quoter){data, args[1].truth, args[2].truth, args[3].truth, line_end, &out});
    return builder_finish(&out);
}
