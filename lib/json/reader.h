/* Reading JSON with jansson: a stream of values in memory, and errors that name a path.
 * Values lie in arenas, so they need no json_decref(). */
#pragma once

#include <jansson.h>

#include "lib/base/diagnostic.h"

/* Makes jansson allocate from `arena` from now on. Returns the arena it used before. */
Arena *json_use_arena(Arena *arena);

/* Documents, one after another. A document is an object with a `format` key, followed by its parts:
 * the values that have no such key. */
typedef struct JsonStream {
    Text input;
    size_t position;
    Arena scratch;
} JsonStream;

/* Skips white space, and says whether that was all there was. */
bool json_stream_at_end(JsonStream *stream);

/* The next value, in `diagnostics->arena`. NULL, with an error, if it is not JSON. */
json_t *json_stream_next(JsonStream *stream, Diagnostics *diagnostics);

/* The next part of the current document, which is stale after the next call. NULL at the end of the
 * document, or with an error if what follows is not JSON. */
json_t *json_stream_next_part(JsonStream *stream, Diagnostics *diagnostics);

/* Where a value lies in its document. Each level of a reader keeps its step on the C stack, as in
 * read_node(child, JSON_KEY(path, "body")). The root is NULL. */
typedef struct JsonPath {
    const struct JsonPath *parent;
    const char *key; /* NULL for an index */
    size_t index;
} JsonPath;

#define JSON_KEY(path, name) (&(const JsonPath){.parent = (path), .key = (name)})
#define JSON_INDEX(path, number) (&(const JsonPath){.parent = (path), .index = (number)})

/* Records a ValueError such as `.body[3].value: MESSAGE`. Always returns false. */
COLD bool json_path_error(Diagnostics *diagnostics, const JsonPath *path, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* "a string", "an array", "null" and so on, for messages. */
const char *json_kind_name(const json_t *value);

static inline Text json_text(const json_t *string) {
    return (Text){json_string_value(string), json_string_length(string)};
}

/* An object that is being read, for the functions below. Each leaves *result as it is if the key is
 * absent or null, and records an error if the value is of another kind. */
typedef struct JsonFields {
    const json_t *object;
    const JsonPath *path;
    Diagnostics *diagnostics;
} JsonFields;

MUST_USE bool json_expect_object(JsonFields fields);
MUST_USE bool json_field_array(JsonFields fields, const char *key, const json_t **result);
MUST_USE bool json_field_integer(JsonFields fields, const char *key, int64_t highest,
                                 int64_t *result);
