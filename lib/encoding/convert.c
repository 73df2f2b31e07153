/* Converting text. Where an encoding has no state, iconv is given one character at a time, so that
 * corrections can step in and it cannot join a letter with the mark that follows. */
#include <errno.h>
#include <iconv.h>

#include "lib/encoding/table.h"
#include "lib/unicode/utf8.h"

enum { MAX_CHARACTER_BYTES = 4, MAX_GROWTH = 8 };

#define INCOMPLETE "incomplete multibyte sequence"

typedef struct Converter {
    const Encoding *encoding;
    iconv_t iconv;
    Buffer *out;
} Converter;

/* Converts the character at the start of `input`, and returns how many bytes it took. If it cannot,
 * it sets *reason, and returns how many are at fault. */
typedef size_t Step(Converter *converter, Text input, const char **reason);

static const char *unmapped_reason(const Encoding *encoding) {
    switch (encoding->kind) {
    case ASCII: return "ordinal not in range(128)";
    case LATIN_1: return "ordinal not in range(256)";
    case SINGLE_BYTE: return "character maps to <undefined>";
    default: return "illegal multibyte sequence";
    }
}

/* Returns errno, or 0, and leaves in *input what was not converted. */
static int run_iconv(Converter *converter, Text *input) {
    Buffer *out = converter->out;
    if (!buffer_reserve(out, MAX_GROWTH * (input->length + 1))) return ENOMEM;
    char *next = out->data + out->length;
    size_t room = out->capacity - out->length;
    int error =
        iconv(converter->iconv, (char **)&input->data, &input->length, &next, &room) == (size_t)-1
            ? errno
            : 0;
    iconv(converter->iconv, NULL, NULL, &next, &room);
    out->length = (size_t)(next - out->data);
    return error;
}

static const Correction *correction_for_bytes(const Encoding *encoding, uint32_t bytes) {
    for (const Correction *entry = encoding->corrections; entry && entry->last; entry++)
        if (bytes >= entry->first && bytes <= entry->last) return entry;
    return NULL;
}

static size_t decode_step(Converter *converter, Text input, const char **reason) {
    const Encoding *encoding = converter->encoding;
    uint32_t bytes = 0;
    for (size_t size = 1; size <= MAX_CHARACTER_BYTES && encoding->kind != ASCII; size++) {
        if (size > input.length) {
            *reason = INCOMPLETE;
            return input.length;
        }
        bytes = bytes << 8 | (unsigned char)input.data[size - 1];
        const Correction *correction = correction_for_bytes(encoding, bytes);
        if (correction && correction->code_point == REFUSED) break;
        if (correction || encoding->kind == LATIN_1) {
            utf8_append(converter->out,
                        correction ? correction->code_point + (bytes - correction->first) : bytes);
            return size;
        }
        int error = run_iconv(converter, &(Text){input.data, size});
        if (!error) return size;
        if (error != EINVAL) break;
    }
    *reason = unmapped_reason(encoding);
    return 1;
}

/* Whether the bytes that iconv has just added, from `start` on, mean something else to Python. */
static bool is_corrected(const Converter *converter, size_t start) {
    uint32_t bytes = 0;
    for (size_t at = start; at < converter->out->length; at++)
        bytes = bytes << 8 | (unsigned char)converter->out->data[at];
    return correction_for_bytes(converter->encoding, bytes);
}

static bool encode_by_correction(Converter *converter, uint32_t c) {
    for (const Correction *entry = converter->encoding->corrections; entry && entry->last;
         entry++) {
        if (entry->code_point == REFUSED || c - entry->code_point > entry->last - entry->first)
            continue;
        uint32_t bytes = entry->first + (c - entry->code_point);
        for (int shift = 24; shift >= 0; shift -= 8)
            if (bytes >> shift) buffer_append_byte(converter->out, (int)(bytes >> shift));
        return true;
    }
    return false;
}

static size_t encode_step(Converter *converter, Text input, const char **reason) {
    const char *end = input.data;
    uint32_t c = utf8_next(&end);
    size_t size = (size_t)(end - input.data), start = converter->out->length;
    if (converter->encoding->kind == LATIN_1 && c < 0x100) {
        buffer_append_byte(converter->out, (int)c);
        return size;
    }
    if (converter->iconv && !run_iconv(converter, &(Text){input.data, size}) &&
        converter->out->length > start && !is_corrected(converter, start))
        return size;
    converter->out->length = start;
    if (!encode_by_correction(converter, c)) *reason = unmapped_reason(converter->encoding);
    return size;
}

static Conversion convert_by_steps(Converter *converter, Text input, Step *step) {
    for (size_t at = 0; at < input.length;) {
        size_t plain = utf8_ascii_prefix(text_slice(input, at, input.length));
        buffer_append(converter->out, input.data + at, plain);
        at += plain;
        if (at == input.length) break;
        const char *reason = NULL;
        size_t size = step(converter, text_slice(input, at, input.length), &reason);
        if (reason) return (Conversion){reason, at, at + size};
        at += size;
    }
    return (Conversion){0};
}

static Conversion convert_whole(Converter *converter, Text input) {
    Text rest = input;
    int error = run_iconv(converter, &rest);
    size_t at = input.length - rest.length;
    if (error == EINVAL) return (Conversion){INCOMPLETE, at, input.length};
    return error ? (Conversion){unmapped_reason(converter->encoding), at, at + 1} : (Conversion){0};
}

static Conversion copy_utf8(Text input, Buffer *out, bool decoding) {
    Utf8Check check = utf8_check(input, false);
    buffer_append(out, input.data, check.start);
    if (check.problem == UTF8_VALID) return (Conversion){0};
    return decoding ? (Conversion){utf8_problem_reason(check.problem), check.start, check.end}
                    : (Conversion){"surrogates not allowed", check.start, check.start + 3};
}

static Conversion convert(const Encoding *encoding, Text input, Buffer *out, bool decoding) {
    if (encoding->kind == UTF_8) return copy_utf8(input, out, decoding);
    Converter converter = {encoding, NULL, out};
    const char *name = encoding->iconv_name;
    if (name) converter.iconv = decoding ? iconv_open("UTF-8", name) : iconv_open(name, "UTF-8");
    if ((intptr_t)converter.iconv == -1)
        return (Conversion){"this system's iconv lacks the encoding", 0, input.length > 0};
    Conversion result =
        encoding->kind == SHIFTING
            ? convert_whole(&converter, input)
            : convert_by_steps(&converter, input, decoding ? decode_step : encode_step);
    if (name) iconv_close(converter.iconv);
    return result;
}

Conversion encoding_decode(const Encoding *encoding, Text bytes, Buffer *text) {
    return convert(encoding, bytes, text, true);
}

Conversion encoding_encode(const Encoding *encoding, Text text, Buffer *bytes) {
    return convert(encoding, text, bytes, false);
}
