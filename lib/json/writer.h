/* Writing JSON as it is produced, without first building a tree. The writer only places brackets,
 * commas and indentation; jansson escapes the strings.
 *
 *     JsonWriter json = {&output->buffer, .indented = output->is_terminal};
 *     json_open(&json, '{');
 *     json_write_key(&json, "line");
 *     json_write_integer(&json, 1);
 *     json_close(&json, '}');       the outermost one also ends the line */
#pragma once

#include "lib/base/buffer.h"

typedef struct JsonWriter {
    Buffer *out;
    bool indented;
    bool needs_comma, after_key;
    int depth;
} JsonWriter;

void json_start_line(JsonWriter *writer);

static inline void json_start_value(JsonWriter *writer) {
    if (writer->needs_comma) buffer_append_byte(writer->out, ',');
    if (UNLIKELY(writer->indented)) json_start_line(writer);
    writer->needs_comma = true;
}

static inline void json_open(JsonWriter *writer, char bracket) {
    json_start_value(writer);
    buffer_append_byte(writer->out, bracket);
    writer->needs_comma = false;
    writer->depth++;
}

void json_close(JsonWriter *writer, char bracket);

/* `key` is one of ours, and needs no escapes. */
static inline void json_write_key(JsonWriter *writer, const char *key) {
    json_start_value(writer);
    buffer_append_byte(writer->out, '"');
    buffer_append_string(writer->out, key);
    buffer_append(writer->out, "\":", 2);
    writer->needs_comma = false;
    writer->after_key = true;
}

/* null, true or false. */
static inline void json_write_word(JsonWriter *writer, const char *word) {
    json_start_value(writer);
    buffer_append_string(writer->out, word);
}

static inline void json_write_integer(JsonWriter *writer, int64_t value) {
    json_start_value(writer);
    buffer_append_integer(writer->out, value);
}

/* What is not valid UTF-8, as in a file's name or a lone surrogate, becomes U+FFFD. */
void json_write_text(JsonWriter *writer, Text text);

static inline void json_write_string(JsonWriter *writer, const char *string) {
    json_write_text(writer, text_from_string(string));
}

/* Each of these writes a key and its value. */
static inline void json_member_integer(JsonWriter *writer, const char *key, int64_t value) {
    json_write_key(writer, key);
    json_write_integer(writer, value);
}

static inline void json_member_boolean(JsonWriter *writer, const char *key, bool value) {
    json_write_key(writer, key);
    json_write_word(writer, value ? "true" : "false");
}

static inline void json_member_text(JsonWriter *writer, const char *key, Text text) {
    json_write_key(writer, key);
    json_write_text(writer, text);
}

static inline void json_member_string(JsonWriter *writer, const char *key, const char *string) {
    json_member_text(writer, key, text_from_string(string));
}

/* Leaves the array open. */
static inline void json_member_array(JsonWriter *writer, const char *key) {
    json_write_key(writer, key);
    json_open(writer, '[');
}

/* Opens an object with the keys `format` and `file`, which every document starts with. */
void json_open_document(JsonWriter *writer, const char *format, Text file);
