/* Growable bytes, in one of two homes:
 *
 *     Buffer buffer = {.arena = arena};   freed with the arena, and fails as the arena does
 *     SCOPED_BUFFER buffer = {0};         on the heap
 *
 * When a heap buffer cannot grow it sets `failed` and drops what does not fit, so a writer appends
 * freely and checks once at the end. */
#pragma once

#include "lib/base/text.h"

typedef struct Buffer {
    char *data;
    size_t length, capacity;
    Arena *arena;
    bool failed;
    bool borrowed; /* `data` is the caller's first storage, and is not to be freed */
} Buffer;

/* A heap buffer that starts out in the caller's array, so short results allocate nothing. */
#define BUFFER_OVER(array) ((Buffer){.data = (array), .capacity = sizeof(array), .borrowed = true})

void buffer_free(Buffer *buffer);
#define SCOPED_BUFFER __attribute__((cleanup(buffer_free))) Buffer

bool buffer_grow(Buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes at data + length. */
static inline bool buffer_reserve(Buffer *buffer, size_t extra) {
    return LIKELY(extra <= buffer->capacity - buffer->length) || buffer_grow(buffer, extra);
}

static inline void buffer_append(Buffer *buffer, const void *data, size_t size) {
    if (size == 0 || !buffer_reserve(buffer, size)) return;
    memcpy(buffer->data + buffer->length, data, size);
    buffer->length += size;
}

static inline void buffer_append_byte(Buffer *buffer, int byte) {
    if (buffer_reserve(buffer, 1)) buffer->data[buffer->length++] = (char)byte;
}

static inline void buffer_append_text(Buffer *buffer, Text text) {
    buffer_append(buffer, text.data, text.length);
}

static inline void buffer_append_string(Buffer *buffer, const char *string) {
    buffer_append(buffer, string, strlen(string));
}

void buffer_append_repeated(Buffer *buffer, int byte, size_t count);
void buffer_append_integer(Buffer *buffer, int64_t value);
void buffer_format(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Stale after the next append. */
static inline Text buffer_text(const Buffer *buffer) {
    return (Text){buffer->data ? buffer->data : "", buffer->length};
}

/* The contents with a NUL after them, or "" if the buffer has failed. Stale after the next append.
 */
const char *buffer_string(Buffer *buffer);
