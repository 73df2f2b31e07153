/* Punctuation and indentation of JSON, and the way to jansson for strings that need escapes. */
#include "lib/json/writer.h"

#include "lib/json/reader.h"
#include "lib/unicode/utf8.h"

static void indent(JsonWriter *writer) {
    buffer_append_byte(writer->out, '\n');
    buffer_append_repeated(writer->out, ' ', 2 * (size_t)writer->depth);
}

void json_start_line(JsonWriter *writer) {
    if (writer->after_key)
        buffer_append_byte(writer->out, ' ');
    else if (writer->depth > 0)
        indent(writer);
    writer->after_key = false;
}

void json_close(JsonWriter *writer, char bracket) {
    writer->depth--;
    if (writer->indented && writer->needs_comma) indent(writer);
    buffer_append_byte(writer->out, bracket);
    writer->needs_comma = writer->depth > 0;
    if (writer->depth == 0) buffer_append_byte(writer->out, '\n');
}

static bool is_plain(Text text) {
    for (size_t at = 0; at < text.length; at++) {
        signed char c = (signed char)text.data[at];
        if (c < ' ' || c == '"' || c == '\\') return false;
    }
    return true;
}

static int append_piece(const char *data, size_t size, void *out) {
    buffer_append(out, data, size);
    return 0;
}

static void append_escaped(Buffer *out, Text text) {
    static Arena scratch;
    arena_reset(&scratch);
    if (utf8_check(text, false).problem != UTF8_VALID) {
        Buffer repaired = {.arena = &scratch};
        utf8_append_replacing(&repaired, text);
        text = buffer_text(&repaired);
    }
    Arena *previous = json_use_arena(&scratch);
    json_dump_callback(json_stringn_nocheck(text.data, text.length), append_piece, out,
                       JSON_ENCODE_ANY);
    json_use_arena(previous);
}

void json_write_text(JsonWriter *writer, Text text) {
    json_start_value(writer);
    if (!is_plain(text)) {
        append_escaped(writer->out, text);
        return;
    }
    buffer_append_byte(writer->out, '"');
    buffer_append_text(writer->out, text);
    buffer_append_byte(writer->out, '"');
}

void json_open_document(JsonWriter *writer, const char *format, Text file) {
    json_open(writer, '{');
    json_member_string(writer, "format", format);
    json_member_text(writer, "file", file);
}
