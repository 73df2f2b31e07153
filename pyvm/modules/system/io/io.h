/* What the classes of _io share. They reach each other through Python methods, so that any layer
 * can be a program's own class, and take short cuts only between exact built-in types. */
#pragma once

#include "pyvm/objects/api.h"

enum {
    IO_DEFAULT_BUFFER_SIZE = 8192,
    IO_TYPE_FLAGS = TYPE_BASE | TYPE_COLLECTED | TYPE_ATTRIBUTES | TYPE_WEAKREFS,
    /* Results of transfers, beside counts. */
    IO_FAILED = -1,
    IO_WOULD_BLOCK = -2,
};

extern Type io_base_type, raw_io_base_type, buffered_io_base_type, text_io_base_type;
extern Type file_io_type, bytes_io_type, string_io_type, text_wrapper_type, newline_decoder_type;
extern Type buffered_reader_type, buffered_writer_type, buffered_random_type, buffered_pair_type;

/* io.UnsupportedOperation, made at first use. NULL if that fails. */
Type *io_unsupported_class(void);
COLD void *raise_unsupported(const char *message);
COLD void *raise_closed_file(void);

/* An argument that is an integer, or None for -1. */
MUST_USE bool io_size_slowly(Value argument, ssize_t *size);

MUST_USE static inline bool io_size(Value argument, ssize_t *size) {
    if (!is_small_int(argument)) return io_size_slowly(argument, size);
    *size = small_int_value(argument);
    return true;
}

/* A count as a Value, or None for IO_WOULD_BLOCK. */
static inline Value io_count_value(ssize_t count) {
    return count == IO_WOULD_BLOCK ? NONE : int_or_failure(count);
}

/* `stream.name(...)`, tried again if it raises EINTR. */
Value io_call_retrying(Value stream, Value name, const Call *call);
/* `stream.name()`, for its effect, or for its truth as 1, 0 or -1. */
MUST_USE bool io_do(Value stream, Value name);
int io_ask(Value stream, Value name);
/* Joins what `stream.read(...)` gives until the end. None if it would block at once. */
Value io_read_to_end(Value stream, const Call *call);
/* The truth of `stream.closed`. */
int io_is_closed(Value stream);

/* Each raises UnsupportedOperation unless the stream says that it is so. */
MUST_USE bool io_require_readable(Value stream);
MUST_USE bool io_require_writable(Value stream);
MUST_USE bool io_require_seekable(Value stream);

/* Closes a stream while an exception may be pending, which becomes the context of any new one. */
void io_close_chaining(Value stream);
/* Has `stream` give its ResourceWarning about `source`, if it has one. */
void io_warn_unclosed(Value stream, Value source);

/* " key=repr" for the repr of `stream`, which `value` may refer back to. */
Value io_describe(Value stream, const char *key, Value value);
/* The same for one of its attributes; empty if that is missing, or the stream is detached. */
Value io_describe_attribute(Value stream, Value name);

/* What a text stream's `next` makes of a result of readline(), which may be FAILURE. */
Value io_line_or_end_steal(Value line);

/* Bodies of methods that several classes have. */
Value io_refuse_pickling(Value self, const Arg *args);
Value io_return_false(Value self, const Arg *args);
Value io_get_none(Value self);

/* What pickles of in-memory streams hold of their __dict__: a copy, or None. */
Value io_saved_attributes(Value self);
/* Both read an item of such a pickle; `ordinal` says which, for errors. */
MUST_USE bool io_restore_attributes(Value self, Value saved, const char *ordinal);
MUST_USE bool io_saved_position(Value saved, const char *ordinal, ssize_t *position);

/* StringIO.write(). */
Value string_io_write(Value self, const Arg *args);
