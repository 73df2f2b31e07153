/* repr() of strings, bytes and constants. */
#include "lib/constant/repr.h"

#include "lib/base/ascii.h"
#include "lib/code/unit.h"
#include "lib/number/format.h"
#include "lib/unicode/properties.h"
#include "lib/unicode/utf8.h"

void repr_append_escape(Buffer *out, uint32_t code_point) {
    int width = code_point < 0x100 ? 2 : code_point < 0x10000 ? 4 : 8;
    if (!buffer_reserve(out, (size_t)width + 2)) return;
    char *escape = out->data + out->length;
    out->length += (size_t)width + 2;
    escape[0] = '\\';
    escape[1] = (char)(width == 2 ? 'x' : width == 4 ? 'u' : 'U');
    for (int at = width + 1; at > 1; at--, code_point >>= 4)
        escape[at] = HEX_DIGITS[code_point & 15];
}

void repr_append_character(Buffer *out, uint32_t c, char quote, bool ascii_only) {
    if (c == '\\' || c == (uint32_t)quote)
        buffer_append(out, (char[]){'\\', (char)c}, 2);
    else if (c == '\t' || c == '\n' || c == '\r')
        buffer_append(out, c == '\t' ? "\\t" : c == '\n' ? "\\n" : "\\r", 2);
    else if (c < 0x7F ? c >= ' ' : !ascii_only && unicode_has(c, UNICODE_PRINTABLE))
        utf8_append(out, c);
    else
        repr_append_escape(out, c);
}

static bool is_plain(char c, char quote) {
    return c >= ' ' && c < 0x7F && c != '\\' && c != quote;
}

static void append_quoted(Buffer *out, Text text, bool is_bytes, bool ascii_only) {
    const char *at = text.data, *end = at + text.length;
    char quote = '\'';
    if (text.length)
        quote = repr_quote(memchr(at, '\'', text.length), memchr(at, '"', text.length));
    buffer_append_byte(out, quote);
    while (at < end) {
        const char *run = at;
        while (at < end && is_plain(*at, quote))
            at++;
        buffer_append(out, run, (size_t)(at - run));
        if (at == end) break;
        repr_append_character(out, is_bytes ? (unsigned char)*at++ : utf8_next(&at), quote,
                              ascii_only);
    }
    buffer_append_byte(out, quote);
}

void repr_append_str(Buffer *out, Text text, bool ascii_only) {
    append_quoted(out, text, false, ascii_only);
}

void repr_append_bytes(Buffer *out, Text bytes) {
    buffer_append_byte(out, 'b');
    append_quoted(out, bytes, true, true);
}

static void append_items(Buffer *out, const Constant *container, const char *open,
                         const char *close) {
    buffer_append_string(out, open);
    for (size_t index = 0; index < container->count; index++) {
        if (index) buffer_append_string(out, ", ");
        constant_repr(out, container->items[index]);
    }
    buffer_append_string(out, close);
}

/* Without Python's address, so that a listing is the same on every run. */
static void append_code(Buffer *out, const CodeUnit *code) {
    buffer_format(out, "<code object %.*s, file \"%.*s\", line %d>", TEXT_ARG(code->name),
                  TEXT_ARG(code->filename), code->first_line ? code->first_line : -1);
}

void constant_repr(Buffer *out, const Constant *constant) {
    switch (constant->kind) {
    case CONSTANT_NONE: buffer_append_string(out, "None"); break;
    case CONSTANT_BOOL: buffer_append_string(out, constant->integer ? "True" : "False"); break;
    case CONSTANT_ELLIPSIS: buffer_append_string(out, "Ellipsis"); break;
    case CONSTANT_INT: buffer_append_integer(out, constant->integer); break;
    case CONSTANT_BIG_INT: big_format(out, constant->big, 10); break;
    case CONSTANT_FLOAT: real_repr(out, constant->real); break;
    case CONSTANT_COMPLEX: complex_repr(out, constant->complex_number); break;
    case CONSTANT_STR: repr_append_str(out, constant->text, false); break;
    case CONSTANT_BYTES: repr_append_bytes(out, constant->text); break;
    case CONSTANT_TUPLE: append_items(out, constant, "(", constant->count == 1 ? ",)" : ")"); break;
    case CONSTANT_FROZENSET:
        append_items(out, constant, constant->count ? "frozenset({" : "frozenset(",
                     constant->count ? "})" : ")");
        break;
    case CONSTANT_CODE: append_code(out, constant->code); break;
    }
}
