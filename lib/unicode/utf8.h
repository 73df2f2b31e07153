/* UTF-8. Inside the project, text may also hold lone surrogates, each as three bytes. */
#pragma once

#include "lib/base/buffer.h"

enum { UNICODE_LIMIT = 0x110000, UNICODE_REPLACEMENT = 0xFFFD, UTF8_MAX_LENGTH = 4 };

#define UTF8_BOM TEXT("\xEF\xBB\xBF")

static inline bool unicode_is_surrogate(uint32_t code_point) {
    return code_point - 0xD800 < 0x800;
}

static inline bool utf8_is_continuation(char byte) {
    return (byte & 0xC0) == 0x80;
}

static inline int utf8_encoded_length(uint32_t code_point) {
    return 1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
}

/* Returns the number of bytes written. */
static inline int utf8_encode(uint32_t code_point, char *out) {
    if (code_point < 0x80) {
        out[0] = (char)code_point;
        return 1;
    }
    int length = utf8_encoded_length(code_point);
    for (int at = length - 1; at > 0; at--, code_point >>= 6)
        out[at] = (char)(0x80 | (code_point & 0x3F));
    out[0] = (char)((0xF00 >> length) | code_point);
    return length;
}

static inline void utf8_append(Buffer *out, uint32_t code_point) {
    if (buffer_reserve(out, UTF8_MAX_LENGTH))
        out->length += (size_t)utf8_encode(code_point, out->data + out->length);
}

/* Reads one character of text that is known to be valid, and moves *cursor past it. */
static inline uint32_t utf8_next(const char **cursor) {
    const unsigned char *bytes = (const unsigned char *)*cursor;
    if (bytes[0] < 0x80) {
        *cursor += 1;
        return bytes[0];
    }
    int length = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code_point = bytes[0] & (0x7FU >> length);
    for (int at = 1; at < length; at++)
        code_point = code_point << 6 | (bytes[at] & 0x3F);
    *cursor += length;
    return code_point;
}

/* The number of characters in valid text. */
size_t utf8_count(Text text);

/* Where character number `index` starts, or the text's length if there are not so many. */
size_t utf8_offset(Text text, size_t index);

/* The number of bytes before the first that is not ASCII. */
size_t utf8_ascii_prefix(Text bytes);

typedef enum Utf8Problem {
    UTF8_VALID,
    UTF8_INVALID_START,
    UTF8_INVALID_CONTINUATION,
    UTF8_TRUNCATED,
} Utf8Problem;

/* On a problem, bytes [start, end) are the faulty ones, as UnicodeDecodeError gives them.
 * Otherwise both are the length. */
typedef struct Utf8Check {
    Utf8Problem problem;
    size_t start, end;
} Utf8Check;

Utf8Check utf8_check(Text bytes, bool allow_surrogates);

/* UnicodeDecodeError's reason. */
const char *utf8_problem_reason(Utf8Problem problem);

/* Appends `bytes` with U+FFFD in place of whatever is not strict UTF-8. */
void utf8_append_replacing(Buffer *out, Text bytes);

/* Appends `bytes` with each faulty byte as a lone surrogate, which is how Python names files. */
void utf8_append_escaping(Buffer *out, Text bytes);
