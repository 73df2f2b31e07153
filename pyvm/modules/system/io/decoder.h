/* An incremental decoder with universal newlines on top. The core codecs run without a Python
 * decoder, so plain streams import no codec module. */
#pragma once

#include "pyvm/modules/system/io/newlines.h"
#include "pyvm/objects/text/codec.h"

/* With neither `object` nor a core codec, the input is text already. */
typedef struct Decoder {
    Value object; /* a codecs.IncrementalDecoder */
    Value errors; /* for a core codec: the handler's name */
    /* For a core codec: the bytes of a character that is not yet whole, or NULL. */
    Value unfinished;
    CoreCodec codec;
    bool universal, translate;
    NewlineFilter newlines;
} Decoder;

/* `input` is a bytes if the codec is a core one. */
Value decoder_decode(Decoder *self, Value input, bool final);

/* As getstate(): returns the undecoded bytes, and sets *flags. */
Value decoder_get_state(Decoder *self, uint64_t *flags);
/* `undecoded` may be NULL for none. */
MUST_USE bool decoder_set_state(Decoder *self, Value undecoded, uint64_t flags);
MUST_USE bool decoder_reset(Decoder *self);
