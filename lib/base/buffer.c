/* Growable bytes. Capacity doubles, so appends take constant time on average. */
#include "lib/base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_CAPACITY = 64 };

void buffer_free(Buffer *buffer) {
    if (!buffer->arena && !buffer->borrowed) free(buffer->data);
    *buffer = (Buffer){.arena = buffer->arena};
}

static char *resized(const Buffer *buffer, size_t capacity) {
    if (buffer->arena) return arena_grow(buffer->arena, buffer->data, buffer->capacity, capacity);
    if (!buffer->borrowed) return realloc(buffer->data, capacity);
    char *data = malloc(capacity);
    return data ? memcpy(data, buffer->data, buffer->length) : NULL;
}

static bool fail(Buffer *buffer) {
    if (buffer->arena) arena_exhausted(buffer->arena);
    buffer->failed = true;
    return false;
}

bool buffer_grow(Buffer *buffer, size_t extra) {
    if (buffer->failed || extra > PTRDIFF_MAX / 2 - buffer->length) return fail(buffer);
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : SMALLEST_CAPACITY;
    if (capacity < buffer->length + extra) capacity = buffer->length + extra;
    char *data = resized(buffer, capacity);
    if (!data) return fail(buffer);
    buffer->data = data;
    buffer->capacity = capacity;
    buffer->borrowed = false;
    return true;
}

void buffer_append_repeated(Buffer *buffer, int byte, size_t count) {
    if (count == 0 || !buffer_reserve(buffer, count)) return;
    memset(buffer->data + buffer->length, byte, count);
    buffer->length += count;
}

void buffer_append_integer(Buffer *buffer, int64_t value) {
    char digits[20];
    char *end = digits + sizeof digits, *start = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0) *--start = '-';
    buffer_append(buffer, start, (size_t)(end - start));
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    for (size_t needed = 1; buffer_reserve(buffer, needed);) {
        size_t room = buffer->capacity - buffer->length;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer->data + buffer->length, room, format, arguments);
        va_end(arguments);
        if (length >= 0 && (size_t)length < room) {
            buffer->length += (size_t)length;
            return;
        }
        needed = length < 0 ? SIZE_MAX : (size_t)length + 1;
    }
}

const char *buffer_string(Buffer *buffer) {
    if (!buffer_reserve(buffer, 1) || buffer->failed) return "";
    buffer->data[buffer->length] = '\0';
    return buffer->data;
}
