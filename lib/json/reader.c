/* A stream of JSON values, parsed by jansson into arenas. */
#include "lib/json/reader.h"

#include "lib/base/buffer.h"

static Arena *current_arena;

static void *allocate(size_t size) {
    return arena_allocate(current_arena, size);
}

static void release(void *memory) {
}

Arena *json_use_arena(Arena *arena) {
    Arena *previous = current_arena;
    if (!previous) json_set_alloc_funcs(allocate, release);
    current_arena = arena;
    return previous;
}

bool json_stream_at_end(JsonStream *stream) {
    for (; stream->position < stream->input.length; stream->position++) {
        char c = stream->input.data[stream->position];
        if (c != '\n' && c != ' ' && c != '\r' && c != '\t') return false;
    }
    return true;
}

static COLD void report_syntax(const JsonStream *stream, const json_error_t *error,
                               Diagnostics *diagnostics) {
    if (json_error_code(error) == json_error_stack_overflow) {
        diagnostics_error(diagnostics, DIAGNOSTIC_RECURSION_ERROR, NO_SPAN,
                          "the JSON nests more than %d levels deep; give this tool the source "
                          "instead, and it will run the earlier stages itself",
                          JSON_PARSER_MAX_DEPTH);
        return;
    }
    int line = error->line;
    for (size_t at = 0; at < stream->position; at++)
        line += stream->input.data[at] == '\n';
    diagnostics_error(diagnostics, DIAGNOSTIC_VALUE_ERROR, NO_SPAN, "invalid JSON on line %d: %s",
                      line, error->text);
}

static json_t *parse(JsonStream *stream, Arena *arena, Diagnostics *diagnostics) {
    Text rest = text_slice(stream->input, stream->position, stream->input.length);
    json_error_t error;
    Arena *previous = json_use_arena(arena);
    json_t *value = json_loadb(rest.data, rest.length < INT32_MAX ? rest.length : INT32_MAX,
                               JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    json_use_arena(previous);
    if (!value) report_syntax(stream, &error, diagnostics);
    /* After an error there is no telling where the next value starts. */
    stream->position += value ? (size_t)error.position : rest.length;
    return value;
}

json_t *json_stream_next(JsonStream *stream, Diagnostics *diagnostics) {
    return parse(stream, diagnostics->arena, diagnostics);
}

json_t *json_stream_next_part(JsonStream *stream, Diagnostics *diagnostics) {
    if (json_stream_at_end(stream) || stream->input.data[stream->position] & 0x80) return NULL;
    size_t start = stream->position;
    arena_reset(&stream->scratch);
    json_t *value = parse(stream, &stream->scratch, diagnostics);
    if (!json_object_get(value, "format")) return value;
    stream->position = start;
    return NULL;
}

static void append_path(Buffer *out, const JsonPath *path) {
    if (!path) return;
    append_path(out, path->parent);
    if (path->key)
        buffer_format(out, ".%s", path->key);
    else
        buffer_format(out, "%s[%zu]", path->parent ? "" : ".", path->index);
}

bool json_path_error(Diagnostics *diagnostics, const JsonPath *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Text message = text_format_list(diagnostics->arena, format, arguments);
    va_end(arguments);
    Buffer place = {.arena = diagnostics->arena};
    append_path(&place, path);
    return diagnostics_error(diagnostics, DIAGNOSTIC_VALUE_ERROR, NO_SPAN, "%s: %s",
                             path ? buffer_string(&place) : ".", message.data);
}

const char *json_kind_name(const json_t *value) {
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_OBJECT: return "an object";
    case JSON_ARRAY: return "an array";
    case JSON_STRING: return "a string";
    case JSON_INTEGER: return "an integer";
    case JSON_REAL: return "a number with a fraction or exponent";
    case JSON_TRUE:
    case JSON_FALSE: return "a boolean";
    default: return "null";
    }
}

bool json_expect_object(JsonFields fields) {
    return json_is_object(fields.object) ||
           json_path_error(fields.diagnostics, fields.path, "expected an object, not %s",
                           json_kind_name(fields.object));
}

bool json_field_array(JsonFields fields, const char *key, const json_t **result) {
    const json_t *value = json_object_get(fields.object, key);
    if (!value || json_is_null(value)) return true;
    *result = value;
    return json_is_array(value) ||
           json_path_error(fields.diagnostics, JSON_KEY(fields.path, key),
                           "expected an array, not %s", json_kind_name(value));
}

bool json_field_integer(JsonFields fields, const char *key, int64_t highest, int64_t *result) {
    const json_t *value = json_object_get(fields.object, key);
    if (!value || json_is_null(value)) return true;
    *result = json_integer_value(value);
    if (!json_is_integer(value))
        return json_path_error(fields.diagnostics, JSON_KEY(fields.path, key),
                               "expected an integer, not %s", json_kind_name(value));
    return (*result >= 0 && *result <= highest) ||
           json_path_error(fields.diagnostics, JSON_KEY(fields.path, key),
                           "expected an integer from 0 to %lld", (long long)highest);
}
