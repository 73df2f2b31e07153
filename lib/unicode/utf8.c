/* Checking and measuring UTF-8. Runs of ASCII are passed over a word at a time. */
#include "lib/unicode/utf8.h"

#define HIGH_BITS UINT64_C(0x8080808080808080)

static uint64_t word_at(const char *data) {
    uint64_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

size_t utf8_ascii_prefix(Text bytes) {
    const char *data = bytes.data;
    size_t at = 0;
    for (; at + 32 <= bytes.length; at += 32) {
        uint64_t any = word_at(data + at) | word_at(data + at + 8) | word_at(data + at + 16) |
                       word_at(data + at + 24);
        if (any & HIGH_BITS) break;
    }
    for (; at + 8 <= bytes.length; at += 8) {
        uint64_t high = word_at(data + at) & HIGH_BITS;
        if (high) return at + (size_t)__builtin_ctzll(high) / 8;
    }
    if (at > 0 && !(word_at(data + bytes.length - 8) & HIGH_BITS)) return bytes.length;
    while (at < bytes.length && !(data[at] & 0x80))
        at++;
    return at;
}

size_t utf8_count(Text text) {
    size_t continuations = 0, at = 0;
    for (; at + 8 <= text.length; at += 8) {
        uint64_t word = word_at(text.data + at);
        uint64_t marks = (word & ~(word << 1) & HIGH_BITS) >> 7;
        continuations += marks * UINT64_C(0x0101010101010101) >> 56;
    }
    for (; at < text.length; at++)
        continuations += utf8_is_continuation(text.data[at]);
    return text.length - continuations;
}

size_t utf8_offset(Text text, size_t index) {
    for (size_t at = 0; at < text.length; at++)
        if (!utf8_is_continuation(text.data[at]) && index-- == 0) return at;
    return text.length;
}

/* Checks the character at `start`, which is not ASCII. If it is valid, `end` is where it ends. */
static Utf8Check check_character(Text bytes, size_t start, bool allow_surrogates) {
    unsigned lead = (unsigned char)bytes.data[start];
    if (lead < 0xC2 || lead > 0xF4) return (Utf8Check){UTF8_INVALID_START, start, start + 1};
    size_t end = start + 2 + (lead >= 0xE0) + (lead >= 0xF0);
    /* The range of the second byte rules out long spellings, surrogates and what is too large. */
    unsigned lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned highest = lead == 0xF4 ? 0x8F : lead == 0xED && !allow_surrogates ? 0x9F : 0xBF;
    for (size_t at = start + 1; at < end; at++, lowest = 0x80, highest = 0xBF) {
        if (at == bytes.length) return (Utf8Check){UTF8_TRUNCATED, start, at};
        unsigned byte = (unsigned char)bytes.data[at];
        if (byte < lowest || byte > highest)
            return (Utf8Check){UTF8_INVALID_CONTINUATION, start, at};
    }
    return (Utf8Check){UTF8_VALID, start, end};
}

Utf8Check utf8_check(Text bytes, bool allow_surrogates) {
    for (size_t at = 0; at < bytes.length;) {
        if (!(bytes.data[at] & 0x80)) {
            at += utf8_ascii_prefix(text_slice(bytes, at, bytes.length));
            continue;
        }
        Utf8Check check = check_character(bytes, at, allow_surrogates);
        if (check.problem != UTF8_VALID) return check;
        at = check.end;
    }
    return (Utf8Check){UTF8_VALID, bytes.length, bytes.length};
}

const char *utf8_problem_reason(Utf8Problem problem) {
    return problem == UTF8_INVALID_START          ? "invalid start byte"
           : problem == UTF8_INVALID_CONTINUATION ? "invalid continuation byte"
                                                  : "unexpected end of data";
}

/* Appends the valid start of `bytes`, and returns the faulty bytes after it. Both are dropped. */
static Text append_valid_prefix(Buffer *out, Text *bytes) {
    Utf8Check check = utf8_check(*bytes, false);
    Text faulty = text_slice(*bytes, check.start, check.end);
    buffer_append(out, bytes->data, check.start);
    *bytes = text_slice(*bytes, check.end, bytes->length);
    return faulty;
}

void utf8_append_replacing(Buffer *out, Text bytes) {
    while (append_valid_prefix(out, &bytes).length)
        utf8_append(out, UNICODE_REPLACEMENT);
}

void utf8_append_escaping(Buffer *out, Text bytes) {
    while (bytes.length) {
        Text faulty = append_valid_prefix(out, &bytes);
        for (size_t at = 0; at < faulty.length; at++)
            utf8_append(out, 0xDC00 + (unsigned char)faulty.data[at]);
    }
}
