/* str. Characters follow the header, one, two or four bytes each, and end with a zero. The width
 * is always the narrowest that fits, so equal strings have equal bytes. */
#pragma once

#include <stdarg.h>

#include "lib/base/text.h"
#include "pyvm/objects/core/type.h"

#define STR_FIELDS                                                                                 \
    Object header;                                                                                 \
    int64_t length : 56;                                                                           \
    uint64_t width : 3;                                                                            \
    uint64_t is_ascii : 1;                                                                         \
    uint64_t is_interned : 1;                                                                      \
    uint64_t has_utf8 : 1; /* a table beside the heap keeps this string's UTF-8 form */            \
    int64_t hash           /* -1 until asked for */

typedef struct Str {
    STR_FIELDS;
    uint8_t data[];
} Str;

/* The empty string and the 256 strings of one Latin-1 character are static and interned. */
typedef struct StaticStr {
    STR_FIELDS;
    uint8_t data[8];
} StaticStr;

extern Type str_type, str_iterator_type, str_ascii_iterator_type;
extern StaticStr empty_str, single_character_strs[256];

#define EMPTY_STR ((Value)&empty_str)

static inline bool is_str(Value value) {
    return has_type_flag(value, TYPE_IS_STR);
}

static ALWAYS_INLINE bool is_exact_str(Value value) {
    return has_type(value, &str_type);
}

static ALWAYS_INLINE Str *as_str(Value value) {
    return (Str *)value;
}

static ALWAYS_INLINE ssize_t str_length(Value string) {
    return as_str(string)->length;
}

static ALWAYS_INLINE uint32_t str_character(Value string, ssize_t index) {
    const Str *self = as_str(string);
    if (self->width == 1) return self->data[index];
    if (self->width == 2) return ((const uint16_t *)self->data)[index];
    return ((const uint32_t *)self->data)[index];
}

int64_t str_compute_hash(Value string);

static ALWAYS_INLINE int64_t str_hash(Value string) {
    return LIKELY(as_str(string)->hash != -1) ? as_str(string)->hash : str_compute_hash(string);
}

/* The eight bytes that end at `end`. In a short string they reach back into the header. */
static ALWAYS_INLINE uint64_t str_word_before(const Str *self, size_t end) {
    uint64_t word;
    memcpy(&word, (const char *)self + sizeof(Str) - sizeof word + end, sizeof word);
    return word;
}

static inline bool str_equal(Value left, Value right) {
    const Str *first = as_str(left), *second = as_str(right);
    if (left == right) return true;
    if (first->length != second->length || first->width != second->width) return false;
    size_t size = (size_t)first->length * first->width;
    uint64_t last = str_word_before(first, size) ^ str_word_before(second, size);
    if (size <= 8) return size == 0 || last >> (64 - 8 * size) == 0;
    if (size <= 16) return last == 0 && str_word_before(first, 8) == str_word_before(second, 8);
    return last == 0 && memcmp(first->data, second->data, size) == 0;
}

bool str_equal_ascii(Value string, const char *ascii);
/* Negative, zero or positive. */
int str_order(Value left, Value right);

/* From UTF-8. The Text form lets surrogates through; the others are strict. */
Value str_from(const char *utf8);
Value str_from_utf8(const char *utf8, size_t length);
Value str_from_text(Text text);
/* From bytes that are known to be ASCII. */
Value str_from_ascii(const char *ascii, ssize_t length);
/* For the caller to fill in. `largest` is the largest character, or one that needs the same width
 * and is ASCII only if that is. */
Value str_new(ssize_t length, uint32_t largest);
/* In base 10. */
Value str_from_integer(int64_t number);
Value str_from_wide_character(uint32_t character);

static ALWAYS_INLINE Value str_from_character(uint32_t character) {
    if (UNLIKELY(character > 0xFF)) return str_from_wide_character(character);
    return retain_object(&single_character_strs[character]);
}

/* The string itself, or for an instance of a subclass a plain copy. */
Value str_exact(Value string);
/* os.fsdecode() and os.fsencode(), the latter giving bytes. */
Value str_from_path(const char *bytes, size_t length);
Value str_to_path(Value string);

static inline Value str_from_c_path(const char *path) {
    return str_from_path(path, strlen(path));
}

/* UTF-8 that ends with a zero and lasts as long as the string. Raises for a surrogate.
 * `length` may be NULL. */
const char *str_utf8(Value string, size_t *length);
/* The same with surrogates let through. Its data is NULL if memory ran out. */
Text str_text(Value string);

/* printf's %s (UTF-8) %c %d %i %u %x %ld %lu %zd %zu %p %%, with widths and precisions, and:
 *   %U a str    %S str() of a value    %R repr()    %A ascii()    %T the name of a value's type */
Value str_printf(const char *format, ...);
Value str_vprintf(const char *format, va_list arguments);

Value str_concat(Value left, Value right);
/* Consumes `left`, and grows it in place when nothing else holds it, so that += is linear. It may
 * also be in `destination`, if given: a place that is about to get the result, and may get it now.
 */
Value str_append_steal(Value left, Value right, Value *destination);
/* `separator` may be NULL. */
Value str_join_array(Value separator, const Value *items, ssize_t count);
Value str_substring(Value string, ssize_t start, ssize_t end);
bool str_is_identifier(Value string);
/* The first index of `needle` within [start, end), or -1. */
ssize_t str_find(Value string, Value needle, ssize_t start, ssize_t end);

/* The last index of a character before `end`, or -1. */
static inline ssize_t str_last_index(Value string, uint32_t character, ssize_t end) {
    while (--end >= 0 && str_character(string, end) != character)
        continue;
    return end;
}

/* NULL means "utf-8" and "strict". */
Value str_encode(Value string, const char *encoding, const char *errors);
Value str_decode(const void *bytes, ssize_t length, const char *encoding, const char *errors);

/* The one exact str with this text. The table of interned strings does not keep it alive. */
Value str_intern_steal(Value string);
/* The same from UTF-8 with surrogates, allocating nothing if it is known. */
Value str_intern_text(Text text);
Value str_intern_string(const char *string);
size_t str_interned_count(void);
/* An immortal interned string, remembered in `*cache`. Cannot fail. */
COLD Value str_intern_forever(Value *cache, const char *ascii);

/* A constant string, which needs no releasing: `NAME(__init__)`, `LITERAL(", ")`. */
#define LITERAL(ascii)                                                                             \
    ({                                                                                             \
        static Value interned;                                                                     \
        LIKELY(interned) ? interned : str_intern_forever(&interned, ascii);                        \
    })
#define NAME(identifier) LITERAL(#identifier)
