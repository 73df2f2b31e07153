/* Converting whole texts. */
#include <errno.h>

#include "lib/encoding/mapper.h"
#include "lib/encoding/table.h"
#include "lib/unicode/utf8.h"

enum { MAX_GROWTH = 8 };

#define INCOMPLETE "incomplete multibyte sequence"

/* Converts the character at the start of `input`, and returns how many bytes it took. If it cannot,
 * it sets *reason, and returns how many are at fault. */
typedef size_t Step(Mapper *mapper, Text input, Buffer *out, const char **reason);

static const char *unmapped_reason(const Encoding *encoding) {
    switch (encoding->kind) {
    case ASCII: return "ordinal not in range(128)";
    case LATIN_1: return "ordinal not in range(256)";
    case SINGLE_BYTE: return "character maps to <undefined>";
    default: return "illegal multibyte sequence";
    }
}

static Conversion unavailable(Text input) {
    return (Conversion){"this system's iconv lacks the encoding", 0, input.length > 0};
}

static size_t decode_step(Mapper *mapper, Text input, Buffer *out, const char **reason) {
    size_t size = encoding_sequence_length(mapper->encoding, input);
    if (size > input.length) {
        *reason = INCOMPLETE;
        return input.length;
    }
    CodePoints found = mapper_decode(mapper, sequence_read(input.data, size));
    if (found == NO_MAPPING) {
        *reason = unmapped_reason(mapper->encoding);
        return 1;
    }
    utf8_append(out, (uint32_t)found);
    if (found >> 32) utf8_append(out, (uint32_t)(found >> 32));
    return size;
}

static size_t encode_step(Mapper *mapper, Text input, Buffer *out, const char **reason) {
    const char *end = input.data;
    uint32_t sequence = mapper_encode(mapper, utf8_next(&end));
    uint8_t bytes[sizeof sequence];
    if (sequence == NO_MAPPING)
        *reason = unmapped_reason(mapper->encoding);
    else
        buffer_append(out, bytes, sequence_write(sequence, bytes));
    return (size_t)(end - input.data);
}

static Conversion convert_by_steps(const Encoding *encoding, Text input, Buffer *out, Step *step) {
    Mapper *mapper = mapper_open(encoding);
    if (!mapper) return unavailable(input);
    Conversion result = {0};
    while (result.end < input.length && !result.reason) {
        result.start = result.end;
        result.end +=
            step(mapper, text_slice(input, result.start, input.length), out, &result.reason);
    }
    mapper_close(mapper);
    return result.reason ? result : (Conversion){0};
}

/* Returns errno, or 0, and leaves in *input what was not converted. */
static int run_iconv(iconv_t handle, Text *input, Buffer *out) {
    if (!buffer_reserve(out, MAX_GROWTH * (input->length + 1))) return ENOMEM;
    char *next = out->data + out->length;
    size_t room = out->capacity - out->length;
    int error = iconv(handle, (char **)&input->data, &input->length, &next, &room) == (size_t)-1
                    ? errno
                    : 0;
    iconv(handle, NULL, NULL, &next, &room);
    out->length = (size_t)(next - out->data);
    return error;
}

static Conversion convert_whole(const Encoding *encoding, Text input, Buffer *out, bool decoding) {
    const char *name = encoding->iconv_name;
    iconv_t handle = decoding ? iconv_open("UTF-8", name) : iconv_open(name, "UTF-8");
    if ((intptr_t)handle == -1) return unavailable(input);
    Text rest = input;
    int error = run_iconv(handle, &rest, out);
    iconv_close(handle);
    size_t at = input.length - rest.length;
    if (error == EINVAL) return (Conversion){INCOMPLETE, at, input.length};
    return error ? (Conversion){unmapped_reason(encoding), at, at + 1} : (Conversion){0};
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
    if (encoding->kind == SHIFTING) return convert_whole(encoding, input, out, decoding);
    return convert_by_steps(encoding, input, out, decoding ? decode_step : encode_step);
}

Conversion encoding_decode(const Encoding *encoding, Text bytes, Buffer *text) {
    return convert(encoding, bytes, text, true);
}

Conversion encoding_encode(const Encoding *encoding, Text text, Buffer *bytes) {
    return convert(encoding, text, bytes, false);
}
