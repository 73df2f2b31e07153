/* An East Asian codec: a scheme that frames characters, over one or more tables. */
#pragma once

#include "pyvm/modules/text/multibyte/tables.h"
#include "pyvm/objects/text/codecs/recovery.h"

/* Its bytes are what getstate() shows. */
typedef struct ShiftState {
    uint8_t bytes[8];
} ShiftState;

typedef struct MultibyteCodec MultibyteCodec;

/* A step converts the start of its input. It returns how much it took, NEEDS_MORE, or the negated
 * length of what is at fault. */
enum { NEEDS_MORE = 0 };

typedef struct Scheme {
    int (*decode)(const MultibyteCodec *codec, ShiftState *state, Text bytes, Builder *out);
    int (*encode)(const MultibyteCodec *codec, ShiftState *state, Span text, bool is_final,
                  Builder *out);
    /* These may be NULL. Both go back to ASCII; `finish` writes what takes a reader there too. */
    void (*finish)(ShiftState *state, Builder *out);
    void (*reset_decoder)(ShiftState *state);
    bool (*open)(const MultibyteCodec *codec);
    ShiftState first_encoder_state, first_decoder_state;
} Scheme;

struct MultibyteCodec {
    const char *name;
    const Scheme *scheme;
    TableName table;
    const struct Iso2022Variant *variant;
};

extern const Scheme PLAIN_SCHEME, EUC_KR_SCHEME, HZ_SCHEME;
extern const MultibyteCodec ISO2022_CODECS[];

void builder_append_sequence(Builder *out, uint32_t sequence);

typedef struct CodecObject {
    Object header;
    const MultibyteCodec *codec;
} CodecObject;

extern Type multibyte_codec_type, multibyte_encoder_type, multibyte_decoder_type;
extern Type multibyte_reader_type, multibyte_writer_type;

/* Both leave `position` at what has to wait for more input, of which there is none if `is_final`.
 */
MUST_USE bool multibyte_decode(const MultibyteCodec *codec, ShiftState *state, Decoding *decoding,
                               bool is_final);
MUST_USE bool multibyte_encode(const MultibyteCodec *codec, ShiftState *state, Encoder *encoder,
                               bool is_final);
