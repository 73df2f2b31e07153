/* Rewrites a % format whose only conversions are %s, %r and %a as an f-string. */
#include "pycomp/fold/fold.h"

enum { MAX_DIGITS = 2 };

typedef struct {
    Arena *arena;
    const char *next, *end;
    VECTOR(AstNode *) parts;
} FormatReader;

static bool next_is_among(const FormatReader *reader, const char *characters) {
    return reader->next < reader->end && *reader->next && strchr(characters, *reader->next);
}

static AstNode *text_node(Arena *arena, const Buffer *text) {
    return ast_constant(arena, NOWHERE, constant_str(arena, buffer_text(text)), (Text){0});
}

static void read_literal(FormatReader *reader) {
    Buffer text = {.arena = reader->arena};
    for (; reader->next < reader->end; reader->next++) {
        if (*reader->next == '%') {
            if (reader->next + 1 == reader->end || reader->next[1] != '%') break;
            reader->next++;
        }
        buffer_append_byte(&text, *reader->next);
    }
    if (text.length) VECTOR_PUSH(reader->arena, &reader->parts, text_node(reader->arena, &text));
}

/* Digits beyond the limit are left unread, and so spoil the conversion. */
static int read_number(FormatReader *reader) {
    int number = 0;
    for (int digits = 0; digits < MAX_DIGITS && next_is_among(reader, "0123456789"); digits++)
        number = 10 * number + (*reader->next++ - '0');
    return number;
}

static bool read_conversion(FormatReader *reader, AstNode *argument) {
    Buffer spec = {.arena = reader->arena};
    bool is_left_justified = false;
    while (next_is_among(reader, "-+ #0"))
        is_left_justified |= *reader->next++ == '-';
    int width = read_number(reader);
    if (width) buffer_format(&spec, "%s%d", is_left_justified ? "" : ">", width);
    if (next_is_among(reader, ".")) {
        reader->next++;
        buffer_format(&spec, ".%d", read_number(reader));
    }
    if (!next_is_among(reader, "sra")) return false;
    AstNode *spec_node = spec.length ? text_node(reader->arena, &spec) : NULL;
    VECTOR_PUSH(
        reader->arena, &reader->parts,
        ast_formatted_value(reader->arena, argument->span, argument, *reader->next++, spec_node));
    return true;
}

AstNode *fold_percent_format(Arena *arena, AstSpan span, Text format, AstList arguments) {
    FormatReader reader = {arena, format.data, format.data + format.length};
    size_t used = 0;
    for (read_literal(&reader); reader.next < reader.end; read_literal(&reader)) {
        reader.next++;
        if (used == arguments.count || !read_conversion(&reader, arguments.items[used++]))
            return NULL;
    }
    if (used < arguments.count) return NULL;
    return ast_joined_str(arena, span, (AstList){reader.parts.items, reader.parts.count});
}
