/* The codecs that write text as it stands in a Python literal. */
#include "lib/base/ascii.h"
#include "lib/constant/repr.h"
#include "lib/unicode/names.h"
#include "pyvm/modules/text/codecs/codecs.h"
#include "pyvm/objects/text/plain.h"

Value escapes_encode(Span text, Escapes kind) {
    char storage[256];
    SCOPED_BUFFER out = BUFFER_OVER(storage);
    for (ssize_t index = 0; index < text.length; index++) {
        ssize_t end = span_skip_plain(text, index, (Plain){'~', {'\\', '\''}});
        if (!buffer_reserve(&out, (size_t)(end - index))) break;
        span_copy(out.data + out.length, 1, span_slice(text, index, end));
        out.length += (size_t)(end - index);
        if ((index = end) == text.length) break;
        uint32_t character = span_at(text, index);
        bool is_plain = kind == ESCAPES_OF_RAW_STR ? character <= CEILING_LATIN1
                                                   : kind == ESCAPES_OF_STR && character == '\'';
        if (is_plain)
            buffer_append_byte(&out, (int)character);
        else
            repr_append_character(&out, character, '\'', true);
    }
    return out.failed ? raise_memory_error() : bytes_from(out.data, (ssize_t)out.length);
}

/* What reading one escape found. */
typedef struct Escape {
    ssize_t end;
    const char *problem; /* or NULL */
    bool is_unfinished;  /* the problem is that the input ended */
    uint32_t character;
} Escape;

static Escape read_hexadecimal(const Decoding *self, ssize_t at, int digits, const char *problem) {
    uint32_t character = 0;
    for (; digits > 0; digits--, at++) {
        if (at == self->length || digit_value((char)self->bytes[at]) >= 16)
            return (Escape){at, problem, at == self->length};
        character = character << 4 | digit_value((char)self->bytes[at]);
    }
    return (Escape){at, .character = character};
}

static Escape read_name(const Decoding *self, ssize_t at) {
    const char *malformed = "malformed \\N character escape";
    if (at == self->length || self->bytes[at] != '{')
        return (Escape){at, malformed, at == self->length};
    const uint8_t *name = self->bytes + at + 1,
                  *brace = memchr(name, '}', (size_t)(self->length - at - 1));
    if (!brace) return (Escape){self->length, malformed, true};
    if (brace == name) return (Escape){at + 1, malformed};
    Escape escape = {brace + 1 - self->bytes};
    if (!unicode_lookup((Text){(const char *)name, (size_t)(brace - name)}, &escape.character))
        escape.problem = "unknown Unicode character name";
    return escape;
}

static Escape read_octal(const Decoding *self, ssize_t at) {
    Escape escape = {at};
    while (escape.end < at + 3 && escape.end < self->length &&
           digit_value((char)self->bytes[escape.end]) < 8)
        escape.character = escape.character << 3 | (self->bytes[escape.end++] - '0');
    return escape;
}

static Escape read_code_point(const Decoding *self, ssize_t at, Escapes kind) {
    if (self->bytes[at] == 'u')
        return read_hexadecimal(self, at + 1, 4, "truncated \\uXXXX escape");
    Escape escape = read_hexadecimal(self, at + 1, 8, "truncated \\UXXXXXXXX escape");
    if (escape.character > CEILING_UNICODE)
        escape.problem =
            kind == ESCAPES_OF_STR ? "illegal Unicode character" : "\\Uxxxxxxxx out of range";
    return escape;
}

/* `at` is just after the backslash. An escape that is not one ends there, and is the backslash. */
static Escape read_escape(const Decoding *self, ssize_t at, Escapes kind) {
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    if (at == self->length) return (Escape){at, "\\ at end of string", true};
    uint8_t letter = self->bytes[at];
    if (kind != ESCAPES_OF_BYTES && ascii_matches(letter, 'u'))
        return read_code_point(self, at, kind);
    if (kind == ESCAPES_OF_RAW_STR) return (Escape){at, .character = '\\'};
    if (kind == ESCAPES_OF_STR && letter == 'N') return read_name(self, at + 1);
    if (letter == 'x') return read_hexadecimal(self, at + 1, 2, "truncated \\xXX escape");
    if (letter >= '0' && letter <= '7') return read_octal(self, at);
    const char *known = memchr(letters, letter, sizeof letters - 1);
    return known ? (Escape){at + 1, .character = (uint8_t)meanings[known - letters]}
                 : (Escape){at, .character = '\\'};
}

static bool recover_in_bytes(Decoding *self, Escape escape) {
    if (escape.end == self->position + 1) return raise_error(ValueError, "Trailing \\ in string");
    const char *errors = self->errors ? self->errors : "strict";
    if (strcmp(errors, "strict") == 0)
        return raise_error(ValueError, "invalid \\x escape at position %zd", self->position);
    if (strcmp(errors, "replace") == 0)
        builder_append_character(self->out, '?');
    else if (strcmp(errors, "ignore") != 0)
        return raise_error(ValueError, "decoding error; unknown error handling code: %s", errors);
    self->position = escape.end;
    return true;
}

/* Only the first doubtful escape is warned of, once the whole input has been read. */
typedef struct Doubt {
    bool found, is_octal;
    uint32_t value;
} Doubt;

static void accept_escape(Decoding *self, Escape escape, Escapes kind, Doubt *doubt) {
    uint8_t letter = self->bytes[self->position + 1];
    bool is_unknown = escape.end == self->position + 1;
    bool is_wide_octal = letter >= '0' && letter <= '7' && escape.character > UINT8_MAX;
    if (!doubt->found && kind != ESCAPES_OF_RAW_STR && letter != '\n' &&
        (is_unknown || is_wide_octal))
        *doubt = (Doubt){true, is_wide_octal, is_wide_octal ? escape.character : letter};
    self->position = escape.end + is_unknown;
    if (is_unknown && letter == '\n' && kind != ESCAPES_OF_RAW_STR) return;
    builder_append_character(self->out,
                             kind == ESCAPES_OF_BYTES ? escape.character & 0xFF : escape.character);
    if (is_unknown) builder_append_character(self->out, letter);
}

bool escapes_decode(Decoding *self, Escapes kind, bool is_final) {
    self->encoding = kind == ESCAPES_OF_STR ? "unicodeescape" : "rawunicodeescape";
    Doubt doubt = {0};
    while (self->position < self->length) {
        bool is_last_of_raw =
            kind == ESCAPES_OF_RAW_STR && is_final && self->position + 1 == self->length;
        if (self->bytes[self->position] != '\\' || is_last_of_raw) {
            const uint8_t *run = self->bytes + self->position;
            const uint8_t *next =
                memchr(run + 1, '\\', (size_t)(self->length - self->position - 1));
            ssize_t length = next ? next - run : self->length - self->position;
            builder_append_bytes(self->out, run, length);
            self->position += length;
            continue;
        }
        Escape escape = read_escape(self, self->position + 1, kind);
        if (escape.is_unfinished && !is_final) break;
        if (!escape.problem)
            accept_escape(self, escape, kind, &doubt);
        else if (!(kind == ESCAPES_OF_BYTES
                       ? recover_in_bytes(self, escape)
                       : decoding_recover(self, self->position, escape.end, escape.problem)))
            return false;
    }
    return !doubt.found || warn(DeprecationWarning, 1,
                                doubt.is_octal ? "invalid octal escape sequence '\\%o'"
                                               : "invalid escape sequence '\\%c'",
                                doubt.value);
}
