/* What a codec does about input that it cannot convert. */
#pragma once

#include "pyvm/objects/api.h"
#include "pyvm/objects/text/builder.h"

/* The standard handlers that need no exception object. */
typedef enum {
    REMEDY_UNKNOWN, /* `errors` has not been looked at yet */
    REMEDY_IGNORE,
    REMEDY_REPLACE,
    REMEDY_SURROGATE_ESCAPE,
    REMEDY_BACKSLASH,
    REMEDY_XML_REFERENCE,
    REMEDY_OTHER,
} Remedy;

/* A decoding in progress. An error handler may move `position` anywhere, and replace the input. */
typedef struct Decoding {
    const char *encoding, *errors;
    const uint8_t *bytes;
    ssize_t length, position;
    Builder *out;
    Value handler, exception, replaced_input; /* start as NULL */
    Remedy remedy;
} Decoding;

typedef struct Encoder Encoder;

/* Appends a handler's replacement in the codec's own encoding, or returns false with nothing
 * raised if it cannot be encoded either. */
typedef bool (*ReplacementWriter)(Encoder *encoder, Value replacement);

/* An encoding in progress. */
struct Encoder {
    const char *encoding, *errors;
    Value string;
    ssize_t position;
    Builder *out;
    ReplacementWriter write_replacement;
    const void *codec;        /* for the writer */
    Value handler, exception; /* start as NULL */
    Remedy remedy;
};

static inline void decoding_release(Decoding *decoding) {
    release(decoding->handler);
    release(decoding->exception);
    release(decoding->replaced_input);
}

static inline void encoder_release(Encoder *encoder) {
    release(encoder->handler);
    release(encoder->exception);
}

#define SCOPED_DECODING __attribute__((cleanup(decoding_release))) Decoding
#define SCOPED_ENCODER __attribute__((cleanup(encoder_release))) Encoder

/* These deal with the input in [start, end) as `errors` says, append any replacement and set
 * `position`. False if that raised. */
MUST_USE bool decoding_recover(Decoding *decoding, ssize_t start, ssize_t end, const char *reason);
MUST_USE bool encoder_recover(Encoder *encoder, ssize_t start, ssize_t end, const char *reason);

/* The writer for codecs in which ASCII stands for itself. Bytes are taken as they are. */
bool write_ascii_replacement(Encoder *encoder, Value replacement);

/* "surrogateescape" carries a byte beyond ASCII as the character that is this much higher. */
enum { ESCAPED_BYTE_BASE = 0xDC00 };

static inline bool is_escaped_byte(uint32_t character) {
    return character > ESCAPED_BYTE_BASE + CEILING_ASCII &&
           character <= ESCAPED_BYTE_BASE + CEILING_LATIN1;
}

/* The standard handlers, ending with an empty entry. Each is named with "_errors" or without. */
extern const NativeDef standard_error_handlers[];

/* A decoder's inner loop fills a local array, so that it need not ask how wide each character is.
 */
enum { BATCH_LENGTH = 512 };

static inline ssize_t batch_limit(ssize_t available) {
    return available < BATCH_LENGTH ? available : BATCH_LENGTH;
}

static inline void builder_append_batch(Builder *out, const uint32_t *batch, ssize_t count) {
    builder_append_span(out, (Span){(const uint8_t *)batch, count, sizeof *batch});
}

/* A unit of UTF-16 or UTF-32. */
static ALWAYS_INLINE uint32_t ordered_unit_read(const uint8_t *bytes, int size, bool big_endian) {
    uint32_t unit = 0;
    for (int at = 0; at < size; at++)
        unit = unit << 8 | bytes[big_endian ? at : size - 1 - at];
    return unit;
}

static ALWAYS_INLINE void ordered_unit_write(uint8_t *bytes, int size, bool big_endian,
                                             uint32_t unit) {
    for (int at = 0; at < size; at++, unit >>= 8)
        bytes[big_endian ? size - 1 - at : at] = (uint8_t)unit;
}
