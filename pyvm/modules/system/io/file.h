/* FileIO: a file descriptor as a raw stream. */
#pragma once

#include "pyvm/modules/system/io/io.h"

typedef struct FileIO {
    Object header;
    int descriptor; /* -1 once closed */
    int block_size;
    int64_t size_when_opened; /* 0 if unknown, or once it has been used */
    bool readable, writable, created, appending;
    bool owns_descriptor, finalizing;
    bool is_regular;
    signed char seekable; /* -1 until known */
} FileIO;

static inline FileIO *as_file(Value value) {
    return (FileIO *)value;
}

/* Whether `raw` is a FileIO, not of a subclass, and open. Its methods may then be bypassed. */
static inline bool file_is_plain_and_open(Value raw) {
    return has_type(raw, &file_io_type) && as_file(raw)->descriptor >= 0;
}

/* One system call each. They return a count, IO_WOULD_BLOCK or IO_FAILED. */
ssize_t file_read_some(FileIO *self, void *target, ssize_t size);
ssize_t file_write_some(FileIO *self, const void *data, ssize_t size);

/* FileIO.__init__ and FileIO.close. */
Value file_initialize(Value self, const Arg *args);
MUST_USE bool file_close_descriptor(FileIO *self);
