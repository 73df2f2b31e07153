/* Text: a view of bytes that something else owns. It need not end in a NUL, and may hold some.
 * Where it stands for a Python string it is UTF-8, with lone surrogates allowed as three bytes. */
#pragma once

#include <stdarg.h>
#include <string.h>

#include "lib/base/arena.h"

typedef struct Text {
    const char *data;
    size_t length;
} Text;

#define TEXT(literal) ((Text){"" literal, sizeof(literal) - 1})

/* The arguments for printf's "%.*s". */
#define TEXT_ARG(text) (int)(text).length, (text).data

static inline Text text_from_string(const char *string) {
    return (Text){string, strlen(string)};
}

static inline Text text_slice(Text text, size_t start, size_t end) {
    return (Text){text.data + start, end - start};
}

static inline bool text_equal(Text a, Text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool text_is(Text text, const char *string) {
    return text_equal(text, text_from_string(string));
}

static inline bool text_starts_with(Text text, Text prefix) {
    return text.length >= prefix.length && text_equal((Text){text.data, prefix.length}, prefix);
}

static inline bool text_ends_with(Text text, Text suffix) {
    return text.length >= suffix.length &&
           text_equal(text_slice(text, text.length - suffix.length, text.length), suffix);
}

/* Removes from `*rest` what comes before the first separator, and the separator, and returns that
 * part. Without a separator, the part is all of it. */
static inline Text text_split(Text *rest, char separator) {
    const char *found = memchr(rest->data, separator, rest->length);
    Text part = {rest->data, found ? (size_t)(found - rest->data) : rest->length};
    *rest = text_slice(*rest, part.length + (found != NULL), rest->length);
    return part;
}

/* Negative, zero or positive, in the order of bytes, which is also that of code points. */
int text_compare(Text a, Text b);

/* For the front end's own tables; this is not Python's hash(). */
uint64_t text_hash(Text text);

/* The results of these three end in a NUL, which is not counted in their length. */
Text text_copy(Arena *arena, Text text);
Text text_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
Text text_format_list(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
