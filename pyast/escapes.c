/* The value of a literal's text: escapes are undone, and every line end becomes a line feed. Text
 * that needs neither is not copied. */
#include "lib/base/ascii.h"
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

static void refuse(Decoder *decoder, const char *message) {
    Converter *converter = decoder->converter;
    conversion_error(converter, DIAGNOSTIC_SYNTAX_ERROR,
                     source_span(converter->source, decoder->blamed->start, decoder->blamed->end),
                     "%s", message);
    decoder->cursor = decoder->end;
}

/* Python counts each character beyond ASCII as the ten bytes of its escape. */
static size_t reported_position(const Decoder *decoder, const char *place) {
    size_t position = 0;
    for (const char *byte = decoder->body.data; byte < place; byte++)
        if (!utf8_is_continuation(*byte)) position += *byte & 0x80 ? 10 : 1;
    return position;
}

/* The escape is at fault from its backslash to the cursor. */
static void refuse_escape(Decoder *decoder, const char *reason) {
    Arena *arena = decoder->converter->arena;
    size_t start = reported_position(decoder, decoder->escape),
           last = reported_position(decoder, decoder->cursor) - 1;
    Text message =
        decoder->prefix.is_bytes
            ? text_format(arena, "(value error) invalid \\x escape at position %zu", start)
            : text_format(arena,
                          "(unicode error) 'unicodeescape' codec can't decode bytes in "
                          "position %zu-%zu: %s",
                          start, last, reason);
    refuse(decoder, message.data);
}

/* Only the first doubtful escape of a literal is reported. */
static void warn(Decoder *decoder, const char *kind, Text escape) {
    Converter *converter = decoder->converter;
    if (decoder->has_warned || converter->failed) return;
    decoder->has_warned = true;
    int version = converter->options->feature_version;
    uint32_t offset = (uint32_t)(escape.data - converter->source->text.data);
    converter->failed = !diagnostics_warn(
        converter->diagnostics,
        version > 0 && version < 12 ? DIAGNOSTIC_DEPRECATION_WARNING : DIAGNOSTIC_SYNTAX_WARNING,
        source_span(converter->source, offset, offset + 1), "invalid %s sequence '%.*s'", kind,
        TEXT_ARG(escape));
    if (converter->failed)
        source_quote_line(converter->source, converter->arena, converter->diagnostics->last_error,
                          true);
}

static void append_character(Decoder *decoder, uint32_t character) {
    if (decoder->prefix.is_bytes)
        buffer_append_byte(&decoder->out, (int)character);
    else
        utf8_append(&decoder->out, character);
}

/* Reads up to `most` digits, and returns how many there were. */
static int read_digits(Decoder *decoder, unsigned base, int most, uint32_t *value) {
    int count = 0;
    for (*value = 0;
         count < most && decoder->cursor < decoder->end && digit_value(*decoder->cursor) < base;
         count++)
        *value = *value * base + digit_value(*decoder->cursor++);
    return count;
}

static void decode_octal(Decoder *decoder) {
    uint32_t value;
    read_digits(decoder, 8, 3, &value);
    if (value > 0xFF) warn(decoder, "octal escape", (Text){decoder->escape, 4});
    append_character(decoder, value);
}

static void decode_hexadecimal(Decoder *decoder, int digits, const char *reason) {
    uint32_t value;
    decoder->cursor++;
    if (read_digits(decoder, 16, digits, &value) < digits)
        refuse_escape(decoder, reason);
    else if (value >= UNICODE_LIMIT)
        refuse_escape(decoder, "illegal Unicode character");
    else
        append_character(decoder, value);
}

static void decode_named(Decoder *decoder) {
    const char *name = NULL;
    if (++decoder->cursor < decoder->end && *decoder->cursor == '{') name = ++decoder->cursor;
    while (name && decoder->cursor < decoder->end && *decoder->cursor != '}')
        decoder->cursor++;
    uint32_t character;
    if (!name || decoder->cursor == name || decoder->cursor == decoder->end)
        refuse_escape(decoder, "malformed \\N character escape");
    else if (!unicode_lookup((Text){name, decoder->cursor++ - name}, &character))
        refuse_escape(decoder, "unknown Unicode character name");
    else
        append_character(decoder, character);
}

static bool skip_line_end(Decoder *decoder) {
    size_t size = line_end_size((Text){decoder->cursor, decoder->end - decoder->cursor});
    decoder->cursor += size;
    return size > 0;
}

/* The backslash stays. In an f-string the tokenizer has already warned about one before a brace. */
static void keep_unknown_escape(Decoder *decoder, char letter) {
    bool is_field_brace = decoder->prefix.is_formatted && (letter == '{' || letter == '}');
    if (letter && !(letter & 0x80) && !is_field_brace)
        warn(decoder, "escape", (Text){decoder->escape, 2});
    buffer_append_byte(&decoder->out, '\\');
}

static void decode_escape(Decoder *decoder) {
    static const char simple[128] = {
        ['\\'] = '\\', ['\''] = '\'', ['"'] = '"',  ['a'] = '\a', ['b'] = '\b',
        ['f'] = '\f',  ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t', ['v'] = '\v'};
    decoder->escape = decoder->cursor++;
    if (skip_line_end(decoder)) return;
    char letter = decoder->cursor < decoder->end ? *decoder->cursor : '\0';
    bool is_text = !decoder->prefix.is_bytes;
    if (!(letter & 0x80) && simple[(int)letter])
        buffer_append_byte(&decoder->out, simple[(int)*decoder->cursor++]);
    else if (letter >= '0' && letter <= '7')
        decode_octal(decoder);
    else if (letter == 'x')
        decode_hexadecimal(decoder, 2, "truncated \\xXX escape");
    else if (letter == 'u' && is_text)
        decode_hexadecimal(decoder, 4, "truncated \\uXXXX escape");
    else if (letter == 'U' && is_text)
        decode_hexadecimal(decoder, 8, "truncated \\UXXXXXXXX escape");
    else if (letter == 'N' && is_text)
        decode_named(decoder);
    else
        keep_unknown_escape(decoder, letter);
}

static void check_encoding(Decoder *decoder) {
    if (utf8_ascii_prefix(decoder->body) == decoder->body.length) return;
    if (decoder->prefix.is_bytes) {
        refuse(decoder, "bytes can only contain ASCII literal characters");
        return;
    }
    Arena *arena = decoder->converter->arena;
    Text problem = source_utf8_problem(arena, decoder->body);
    if (problem.data) refuse(decoder, text_format(arena, "(unicode error) %s", problem.data).data);
}

Text decode_literal(Converter *converter, Text body, StringPrefix prefix, const Token *blamed) {
    Decoder decoder = {converter,
                       body,
                       prefix,
                       blamed,
                       body.data,
                       body.data + body.length,
                       .out.arena = converter->arena};
    check_encoding(&decoder);
    bool has_escapes = !prefix.is_raw && memchr(body.data, '\\', body.length);
    if (!has_escapes && !memchr(body.data, '\r', body.length)) return body;
    buffer_reserve(&decoder.out, body.length + UTF8_MAX_LENGTH);
    while (decoder.cursor < decoder.end) {
        if (*decoder.cursor == '\\' && has_escapes)
            decode_escape(&decoder);
        else if (*decoder.cursor == '\r' && skip_line_end(&decoder))
            buffer_append_byte(&decoder.out, '\n');
        else
            buffer_append_byte(&decoder.out, *decoder.cursor++);
    }
    return buffer_text(&decoder.out);
}
