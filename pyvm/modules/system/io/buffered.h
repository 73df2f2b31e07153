/* BufferedReader, BufferedWriter and BufferedRandom, which are one structure.
 *
 * The storage holds either bytes read ahead or bytes not yet written, never both. The raw stream's
 * position is after the former, or before the latter. `raw` and `storage` change only under the
 * lock; a method that can be served from the storage alone need not take it. */
#pragma once

#include "pyvm/modules/system/io/file.h"
#include "pyvm/modules/system/io/stream_lock.h"

typedef struct Buffered {
    Object header;
    Value raw;        /* NULL before __init__ and after detach() */
    uint8_t *storage; /* NULL then too, and after close() */
    ssize_t capacity;
    ssize_t run;                 /* how much has been read in since the last seek */
    ssize_t read_next, read_end; /* the bytes before `read_next` are good for seeking back */
    ssize_t write_next, write_end;
    int64_t raw_position; /* -1 if not known */
    bool readable, writable, detached, finalizing;
    StreamLock lock;
} Buffered;

static inline Buffered *as_buffered(Value value) {
    return (Buffered *)value;
}

static inline ssize_t buffered_ahead(const Buffered *self) {
    return self->read_end - self->read_next;
}

/* Whether the stream is one of ours, not of a subclass, over a plain file that is open. */
static inline bool buffered_is_plain_and_open(Value stream) {
    const Type *type = type_of(stream);
    return (type == &buffered_writer_type || type == &buffered_reader_type ||
            type == &buffered_random_type) &&
           as_buffered(stream)->storage && file_is_plain_and_open(as_buffered(stream)->raw);
}

/* The raw stream, or FAILURE if there is none. */
Value buffered_raw(Buffered *self);

/* Takes the lock, and returns `self`; or NULL if it has no raw stream. Unless `action` is NULL the
 * stream must also be open, or the error is "ACTION closed file".
 *
 *     ENTERED Buffered *self = buffered_enter(value, "flush of"); */
Buffered *buffered_enter(Value value, const char *action);

static inline void buffered_leave(Buffered **self) {
    if (*self) stream_lock_release(&(*self)->lock);
}

#define ENTERED __attribute__((cleanup(buffered_leave)))

/* The rest need the lock. These two return a count, IO_WOULD_BLOCK or IO_FAILED. */
ssize_t buffered_raw_read(Buffered *self, uint8_t *target, ssize_t size);
ssize_t buffered_raw_write(Buffered *self, const uint8_t *data, ssize_t size);

/* Writes out what is held. */
MUST_USE bool buffered_drain(Buffered *self);
/* Forgets what was read ahead, and moves the raw stream back over it. */
MUST_USE bool buffered_rewind(Buffered *self);

/* Bodies of methods. */
Value buffered_read(Value self, const Arg *args);
Value buffered_read1(Value self, const Arg *args);
Value buffered_readinto(Value self, const Arg *args);
Value buffered_readinto1(Value self, const Arg *args);
Value buffered_readline(Value self, const Arg *args);
Value buffered_peek(Value self, const Arg *args);
Value buffered_next(Value self);
Value buffered_write(Value self, const Arg *args);
Value buffered_flush(Value self, const Arg *args);
Value buffered_seek(Value self, const Arg *args);
Value buffered_tell(Value self, const Arg *args);
Value buffered_truncate(Value self, const Arg *args);
