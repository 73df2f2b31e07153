/* TextIOWrapper: text over a buffered stream of bytes.
 *
 * Reading decodes a chunk at a time. So that tell() can answer, the decoder's flags and input are
 * kept from the start of the chunk. Writing collects encoded bytes up to the size of a chunk.
 * There is no lock: every call to the buffer or a codec may detach or set up the stream again, so
 * fields are read afresh after each. */
#pragma once

#include "lib/base/buffer.h"
#include "pyvm/modules/system/io/buffered.h"
#include "pyvm/modules/system/io/decoder.h"

typedef struct TextWrapper {
    Object header;
    Value buffer; /* NULL before __init__ has succeeded, and after detach() */
    Value encoding, errors;
    Value encoder;     /* NULL for a core codec */
    Value decoded;     /* the current chunk, or NULL */
    Value chunk_input; /* the bytes it came from, or NULL if there is no need to go back */
    Decoder decoder;   /* starts with references; its `codec` is also the one for writing */
    ssize_t decoded_used;
    uint64_t chunk_flags;
    Buffer pending;
    ssize_t chunk_size;
    NewlineMode newline;
    bool readable, writable, seekable, has_read1;
    bool line_buffering, write_through;
    bool can_tell; /* false during iteration, which keeps no `chunk_input` */
    bool detached, finalizing;
} TextWrapper;

static inline TextWrapper *as_text_wrapper(Value value) {
    return (TextWrapper *)value;
}

/* The buffer, or FAILURE if there is none. */
Value text_buffer(TextWrapper *self);
Value text_call_buffer(TextWrapper *self, Value name, const Call *call);

MUST_USE bool text_require_open_slowly(TextWrapper *self);

MUST_USE static inline bool text_require_open(TextWrapper *self) {
    return LIKELY(self->header.type == &text_wrapper_type && self->buffer &&
                  buffered_is_plain_and_open(self->buffer)) ||
           text_require_open_slowly(self);
}

static inline void text_set_decoded_steal(TextWrapper *self, Value decoded) {
    self->decoded_used = 0;
    replace_steal(&self->decoded, decoded);
}

/* Drops what was read ahead. */
static inline void text_forget_input(TextWrapper *self) {
    text_set_decoded_steal(self, NULL);
    release(take(&self->chunk_input));
}

/* Passes the pending bytes to the buffer. */
MUST_USE bool text_drain(TextWrapper *self);
/* Tells the encoder whether it is at the start of the stream, where it may write a BOM. */
MUST_USE bool text_place_encoder(TextWrapper *self, bool at_start);

/* Bodies of methods. */
Value text_initialize(Value self, const Arg *args);
Value text_reconfigure(Value self, const Arg *args);
Value text_read(Value self, const Arg *args);
Value text_readline(Value self, const Arg *args);
Value text_next(Value self);
Value text_write(Value self, const Arg *args);
Value text_flush(Value self, const Arg *args);
Value text_seek(Value self, const Arg *args);
Value text_tell(Value self, const Arg *args);
