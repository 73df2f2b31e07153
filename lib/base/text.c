/* Operations on views of bytes. */
#include "lib/base/text.h"

#include <stdio.h>

#include "lib/base/spread.h"

int text_compare(Text a, Text b) {
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * GOLDEN_MULTIPLIER;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t load(const char *data, size_t size) {
    uint64_t word = 0;
    memcpy(&word, data, size);
    return word;
}

uint64_t text_hash(Text text) {
    const char *data = text.data;
    size_t length = text.length;
    uint64_t hash = 0x243f6a8885a308d3U + (length << 56);
    if (length >= 8) {
        for (size_t at = 0; at + 8 < length; at += 8)
            hash = mix(hash, load(data + at, 8));
        return mix(hash, load(data + length - 8, 8));
    }
    if (length >= 4) return mix(hash, load(data, 4) | load(data + length - 4, 4) << 24);
    if (length == 0) return hash;
    return mix(hash,
               load(data, 1) | load(data + length / 2, 1) << 8 | load(data + length - 1, 1) << 16);
}

Text text_copy(Arena *arena, Text text) {
    char *copy = arena_allocate(arena, text.length + 1);
    if (text.length) memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return (Text){copy, text.length};
}

Text text_format_list(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0) arena_exhausted(arena);
    char *data = arena_allocate(arena, (size_t)length + 1);
    vsnprintf(data, (size_t)length + 1, format, arguments);
    return (Text){data, (size_t)length};
}

Text text_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Text text = text_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}
