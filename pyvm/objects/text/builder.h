/* Builds a str or a bytes piece by piece. A short result never leaves the stack until it is done,
 * and a long one becomes the object without a copy.
 *
 *     STR_BUILDER(out);
 *     builder_append_ascii(&out, "[");
 *     if (!builder_append_steal(&out, value_repr(item))) return FAILURE;
 *     return builder_finish(&out);
 *
 * When memory runs out the builder sets `failed` and drops the rest, with nothing raised until
 * `builder_finish`, so a writer appends freely and checks once. */
#pragma once

#include "pyvm/objects/text/span.h"

typedef struct Builder {
    uint8_t *data;
    ssize_t length, capacity; /* in characters */
    uint32_t ceiling;         /* for a str, the lowest that fits what has been appended */
    uint8_t width;
    uint8_t family;
    bool failed;
    _Alignas(8) uint8_t storage[480];
} Builder;

/* These declare a builder that is freed when its scope ends. */
#define FAMILY_BUILDER(name, family)                                                               \
    __attribute__((cleanup(builder_free))) Builder name;                                           \
    builder_start(&(name), family)
#define STR_BUILDER(name) FAMILY_BUILDER(name, FAMILY_STR)
#define BYTES_BUILDER(name) FAMILY_BUILDER(name, FAMILY_BYTES)

/* For a builder in a struct, which must not move until `builder_free`. */
static ALWAYS_INLINE void builder_start(Builder *builder, Family family) {
    builder->data = builder->storage;
    builder->length = 0;
    builder->capacity = sizeof builder->storage;
    builder->ceiling = family == FAMILY_STR ? CEILING_ASCII : CEILING_LATIN1;
    builder->width = 1;
    builder->family = family;
    builder->failed = false;
}

void builder_free_block(Builder *builder);

static ALWAYS_INLINE void builder_free(Builder *builder) {
    if (builder->data != builder->storage) builder_free_block(builder);
}

/* The result, or MemoryError. The builder is left empty, and can be used again. */
Value builder_finish(Builder *builder);

bool builder_grow(Builder *builder, ssize_t extra, uint32_t largest);

/* Makes room for `extra` more characters, of which the largest will be `largest` or have the same
 * ceiling (0 for bytes). The caller writes them at `builder_end` and adds to `length`. */
static ALWAYS_INLINE bool builder_reserve(Builder *builder, ssize_t extra, uint32_t largest) {
    if (LIKELY(extra <= builder->capacity - builder->length && largest <= builder->ceiling))
        return true;
    return builder_grow(builder, extra, largest);
}

static ALWAYS_INLINE uint8_t *builder_end(const Builder *builder) {
    return builder->data + builder->length * builder->width;
}

/* Stale after the next append. */
static inline Span builder_span(const Builder *builder) {
    return (Span){builder->data, builder->length, builder->width, builder->ceiling == CEILING_ASCII,
                  builder->family};
}

/* A character, or a byte. */
static ALWAYS_INLINE void builder_append_character(Builder *builder, uint32_t character) {
    if (builder_reserve(builder, 1, character))
        unit_write(builder->data, builder->width, builder->length++, character);
}

/* For a span whose ceiling the caller knows. */
static ALWAYS_INLINE void builder_append_under(Builder *builder, Span span, uint32_t ceiling) {
    if (!builder_reserve(builder, span.length, ceiling)) return;
    span_copy(builder_end(builder), builder->width, span);
    builder->length += span.length;
}

/* The general case of `builder_append_span`. */
void builder_append_units(Builder *builder, const uint8_t *data, ssize_t length, int width,
                          bool is_ascii);

static ALWAYS_INLINE void builder_append_span(Builder *builder, Span span) {
    if (LIKELY(span.width == 1 && builder->width == 1 &&
               span_storage_ceiling(span) <= builder->ceiling &&
               span.length <= builder->capacity - builder->length)) {
        uint8_t *target = builder->data + builder->length;
        builder->length += span.length;
        copy_bytes(target, span.data, (size_t)span.length);
    } else {
        builder_append_units(builder, span.data, span.length, span.width, span.is_ascii);
    }
}

static inline void builder_append_str(Builder *builder, Value string) {
    Span span = str_span(string);
    builder_append_under(builder, span, span_storage_ceiling(span));
}

/* Bytes; in a str they stand for Latin-1 characters. */
static inline void builder_append_bytes(Builder *builder, const void *data, ssize_t length) {
    builder_append_span(builder, byte_span(data, length));
}

static inline void builder_append_ascii(Builder *builder, const char *ascii) {
    builder_append_under(builder, ascii_span(ascii, (ssize_t)strlen(ascii)), 0);
}

/* Consumes a str or a bytes. False for NULL, which means that making it failed. */
MUST_USE bool builder_append_steal(Builder *builder, Value piece);
/* The characters of valid UTF-8, in which surrogates are allowed. */
void builder_append_text(Builder *builder, Text text);
void builder_append_repeated(Builder *builder, uint32_t character, ssize_t count);
void builder_append_integer(Builder *builder, int64_t number);
/* The format is that of `str_printf`. False if showing a value raised. */
bool builder_printf(Builder *builder, const char *format, ...);
