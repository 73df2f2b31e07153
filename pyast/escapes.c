/* The value of a literal's text: escapes are undone, and every line end becomes a line feed. Text
 * that needs neither is not copied. */
#include "lib/number/parse.h"
#include "lib/unicode/names.h"
#include "lib/unicode/utf8.h"
#include "pyast/converter.h"
#include "pytok/decode.h"

typedef struct Decoder {
    Converter *converter;
    Text body;
    StringPrefix prefix;
    const Token *blamed;
    const char *cursor, *end;
    const char *escape; /* the backslash being read */
    bool has_warned;
    Buffer out;
} Decoder;

static void refuse(Decoder *d, const char *message) {
    Converter *c = d->converter;
    conversion_error(c, DIAGNOSTIC_SYNTAX_ERROR,
                     source_span(c->source, d->blamed->start, d->blamed->end), "%s", message);
    d->cursor = d->end;
}

/* Python counts each character beyond ASCII as the ten bytes of its escape. */
static size_t reported_position(const Decoder *d, const char *place) {
    size_t position = 0;
    for (const char *byte = d->body.data; byte < place; byte++)
        if (!utf8_is_continuation(*byte)) position += *byte & 0x80 ? 10 : 1;
    return position;
}

/* The escape is at fault from its backslash to the cursor. */
static void refuse_escape(Decoder *d, const char *reason) {
    Arena *arena = d->converter->arena;
    size_t start = reported_position(d, d->escape), last = reported_position(d, d->cursor) - 1;
    Text message =
        d->prefix.is_bytes
            ? text_format(arena, "(value error) invalid \\x escape at position %zu", start)
            : text_format(arena,
                          "(unicode error) 'unicodeescape' codec can't decode bytes in "
                          "position %zu-%zu: %s",
                          start, last, reason);
    refuse(d, message.data);
}

/* Only the first doubtful escape of a literal is reported. */
static void warn(Decoder *d, const char *kind, Text escape) {
    Converter *c = d->converter;
    if (d->has_warned || c->failed) return;
    d->has_warned = true;
    int version = c->options->feature_version;
    uint32_t offset = (uint32_t)(escape.data - c->source->text.data);
    c->failed = !diagnostics_warn(c->diagnostics,
                                  version > 0 && version < 12 ? DIAGNOSTIC_DEPRECATION_WARNING
                                                              : DIAGNOSTIC_SYNTAX_WARNING,
                                  source_span(c->source, offset, offset + 1),
                                  "invalid %s sequence '%.*s'", kind, TEXT_ARG(escape));
    if (c->failed) source_quote_line(c->source, c->arena, c->diagnostics->last_error, true);
}

static void append_character(Decoder *d, uint32_t character) {
    if (d->prefix.is_bytes) {
        buffer_append_byte(&d->out, (int)character);
    } else {
        utf8_append(&d->out, character);
    }
}

/* Reads up to `most` digits, and returns how many there were. */
static int read_digits(Decoder *d, unsigned base, int most, uint32_t *value) {
    int count = 0;
    for (*value = 0; count < most && d->cursor < d->end && digit_value(*d->cursor) < base; count++)
        *value = *value * base + digit_value(*d->cursor++);
    return count;
}

static void decode_octal(Decoder *d) {
    uint32_t value;
    read_digits(d, 8, 3, &value);
    if (value > 0xFF) warn(d, "octal escape", (Text){d->escape, 4});
    append_character(d, value);
}

static void decode_hexadecimal(Decoder *d, int digits, const char *reason) {
    uint32_t value;
    d->cursor++;
    if (read_digits(d, 16, digits, &value) < digits) {
        refuse_escape(d, reason);
    } else if (value >= UNICODE_LIMIT) {
        refuse_escape(d, "illegal Unicode character");
    } else {
        append_character(d, value);
    }
}

static void decode_named(Decoder *d) {
    const char *name = NULL;
    if (++d->cursor < d->end && *d->cursor == '{') name = ++d->cursor;
    while (name && d->cursor < d->end && *d->cursor != '}')
        d->cursor++;
    uint32_t character;
    if (!name || d->cursor == name || d->cursor == d->end) {
        refuse_escape(d, "malformed \\N character escape");
    } else if (!unicode_lookup((Text){name, d->cursor++ - name}, &character)) {
        refuse_escape(d, "unknown Unicode character name");
    } else {
        append_character(d, character);
    }
}

static bool skip_line_end(Decoder *d) {
    size_t size = line_end_size((Text){d->cursor, d->end - d->cursor});
    d->cursor += size;
    return size > 0;
}

/* The backslash stays. In an f-string the tokenizer has already warned about one before a brace. */
static void keep_unknown_escape(Decoder *d, char letter) {
    bool is_field_brace = d->prefix.is_formatted && (letter == '{' || letter == '}');
    if (letter && !(letter & 0x80) && !is_field_brace) warn(d, "escape", (Text){d->escape, 2});
    buffer_append_byte(&d->out, '\\');
}

static void decode_escape(Decoder *d) {
    static const char simple[128] = {
        ['\\'] = '\\', ['\''] = '\'', ['"'] = '"',  ['a'] = '\a', ['b'] = '\b',
        ['f'] = '\f',  ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t', ['v'] = '\v'};
    d->escape = d->cursor++;
    if (skip_line_end(d)) return;
    char letter = d->cursor < d->end ? *d->cursor : '\0';
    bool is_text = !d->prefix.is_bytes;
    if (!(letter & 0x80) && simple[(int)letter]) {
        buffer_append_byte(&d->out, simple[(int)*d->cursor++]);
    } else if (letter >= '0' && letter <= '7') {
        decode_octal(d);
    } else if (letter == 'x') {
        decode_hexadecimal(d, 2, "truncated \\xXX escape");
    } else if (letter == 'u' && is_text) {
        decode_hexadecimal(d, 4, "truncated \\uXXXX escape");
    } else if (letter == 'U' && is_text) {
        decode_hexadecimal(d, 8, "truncated \\UXXXXXXXX escape");
    } else if (letter == 'N' && is_text) {
        decode_named(d);
    } else {
        keep_unknown_escape(d, letter);
    }
}

static void check_encoding(Decoder *d) {
    if (utf8_ascii_prefix(d->body) == d->body.length) return;
    if (d->prefix.is_bytes) {
        refuse(d, "bytes can only contain ASCII literal characters");
        return;
    }
    Arena *arena = d->converter->arena;
    Text problem = source_utf8_problem(arena, d->body);
    if (problem.data) refuse(d, text_format(arena, "(unicode error) %s", problem.data).data);
}

Text decode_literal(Converter *c, Text body, StringPrefix prefix, const Token *blamed) {
    Decoder d = {
        c, body, prefix, blamed, body.data, body.data + body.length, .out.arena = c->arena};
    check_encoding(&d);
    bool has_escapes = !prefix.is_raw && memchr(body.data, '\\', body.length);
    if (!has_escapes && !memchr(body.data, '\r', body.length)) return body;
    buffer_reserve(&d.out, body.length + UTF8_MAX_LENGTH);
    while (d.cursor < d.end) {
        if (*d.cursor == '\\' && has_escapes) {
            decode_escape(&d);
        } else if (*d.cursor == '\r' && skip_line_end(&d)) {
            buffer_append_byte(&d.out, '\n');
        } else {
            buffer_append_byte(&d.out, *d.cursor++);
        }
    }
    return buffer_text(&d.out);
}
