/* The TextIOWrapper class: its life cycle, and what it passes on to the buffer. */
#include "pyvm/modules/system/io/text.h"

static bool require_initialized(const TextWrapper *self) {
    return self->buffer || self->detached ||
           raise_error(ValueError, "I/O operation on uninitialized object");
}

Value text_buffer(TextWrapper *self) {
    if (self->buffer) return retain(self->buffer);
    return require_initialized(self)
               ? raise_error(ValueError, "underlying buffer has been detached")
               : FAILURE;
}

Value text_call_buffer(TextWrapper *self, Value name, const Call *call) {
    OWNED Value buffer = text_buffer(self);
    return buffer ? value_call_method(buffer, name, call) : FAILURE;
}

static Value buffer_attribute(Value self, Value name) {
    OWNED Value buffer = text_buffer(as_text_wrapper(self));
    return buffer ? value_get_attribute(buffer, name) : FAILURE;
}

bool text_require_open_slowly(TextWrapper *self) {
    OWNED Value buffer = text_buffer(self);
    int closed =
        buffer ? io_is_closed(self->header.type == &text_wrapper_type ? buffer : as_value(self))
               : -1;
    return closed == 0 || (closed > 0 && raise_closed_file());
}

#define PASSED_METHODS(X) X(fileno) X(isatty) X(readable) X(seekable) X(writable)
#define X(name)                                                                                    \
    static Value pass_##name(Value self, const Arg *args) {                                        \
        return text_call_buffer(as_text_wrapper(self), NAME(name), NO_ARGUMENTS);                  \
    }
PASSED_METHODS(X)
#undef X

static Value text_close(Value self, const Arg *args) {
    OWNED Value buffer = text_buffer(as_text_wrapper(self));
    int closed = buffer ? io_is_closed(buffer) : -1;
    if (closed) return none_or_failure(closed > 0);
    if (as_text_wrapper(self)->finalizing) io_warn_unclosed(buffer, self);
    release(value_call_method(self, NAME(flush), NO_ARGUMENTS));
    io_close_chaining(buffer);
    return none_or_failure(!error_pending());
}

static Value text_detach(Value value, const Arg *args) {
    TextWrapper *self = as_text_wrapper(value);
    OWNED Value buffer = text_buffer(self);
    if (!buffer || !io_do(value, NAME(flush))) return FAILURE;
    self->detached = true;
    release(take(&self->buffer));
    return take(&buffer);
}

static Value text_truncate(Value self, const Arg *args) {
    if (!io_do(self, NAME(flush))) return FAILURE;
    return text_call_buffer(as_text_wrapper(self), NAME(truncate), ARGUMENTS(args[0].value));
}

static Value text_repr(Value value) {
    TextWrapper *self = as_text_wrapper(value);
    if (!require_initialized(self)) return FAILURE;
    OWNED Value name = io_describe_attribute(value, NAME(name));
    OWNED Value mode = name ? io_describe_attribute(value, NAME(mode)) : NULL;
    OWNED Value encoding = retain_or_none(self->encoding);
    return mode ? str_printf("<%s%U%U encoding=%R>", type_of(value)->name, name, mode, encoding)
                : FAILURE;
}

static Value get_closed(Value self) {
    return buffer_attribute(self, NAME(closed));
}

static Value get_name(Value self) {
    return buffer_attribute(self, NAME(name));
}

static Value get_errors(Value value) {
    TextWrapper *self = as_text_wrapper(value);
    return require_initialized(self) ? retain(self->errors) : FAILURE;
}

static Value get_newlines(Value value) {
    TextWrapper *self = as_text_wrapper(value);
    return require_initialized(self) ? newline_filter_seen(&self->decoder.newlines) : FAILURE;
}

static Value get_chunk_size(Value self) {
    OWNED Value buffer = text_buffer(as_text_wrapper(self));
    return buffer ? int_from(as_text_wrapper(self)->chunk_size) : FAILURE;
}

static bool set_chunk_size(Value self, Value value) {
    if (!value) return raise_error(AttributeError, "cannot delete attribute");
    OWNED Value buffer = text_buffer(as_text_wrapper(self));
    ssize_t size;
    if (!buffer || !value_to_ssize(value, ValueError, &size)) return false;
    if (size <= 0) return raise_error(ValueError, "a strictly positive integer is required");
    as_text_wrapper(self)->chunk_size = size;
    return true;
}

static void text_clear(Value self) {
    buffer_free(&as_text_wrapper(self)->pending);
}

static const NativeDef text_methods[] = {
    {"__init__(buffer, encoding=None, errors=None, newline=None, line_buffering: bool = False, "
     "write_through: bool = False)",
     text_initialize},
    {"__getstate__()", io_refuse_pickling},
    {"close()", text_close, "Flush the stream, and close the buffer."},
    {"detach()", text_detach, "Flush the stream, and give up the buffer."},
    {"fileno()", pass_fileno, "Return the buffer's file descriptor."},
    {"flush()", text_flush, "Pass on what has been written, and flush the buffer."},
    {"isatty()", pass_isatty, "Return whether the buffer is a terminal."},
    {"read(size=-1, /)", text_read, "Read size characters, or until the end."},
    {"readable()", pass_readable, "Return whether the buffer can be read."},
    {"readline(size: index = -1, /)", text_readline, "Read one line, of at most size characters."},
    {"reconfigure(*, encoding=None, errors=None, newline=?, line_buffering=None, "
     "write_through=None)",
     text_reconfigure, "Flush the stream, and change the settings that are given."},
    {"seek(cookie, whence: int32 = 0, /)", text_seek,
     "Move to the start, the end, or a position from tell()."},
    {"seekable()", pass_seekable, "Return whether the buffer can seek."},
    {"tell()", text_tell, "Return a number that stands for the current position."},
    {"truncate(pos=None, /)", text_truncate, "Cut the buffer at pos, or at its current position."},
    {"writable()", pass_writable, "Return whether the buffer can be written."},
    {"write(text: str, /)", text_write, "Write a string, and return its length."},
    {0},
};

static const PropertyDef text_properties[] = {
    {"_CHUNK_SIZE", get_chunk_size, set_chunk_size},
    {"closed", get_closed},
    {"errors", get_errors},
    {"name", get_name},
    {"newlines", get_newlines},
    {0},
};

static const MemberDef text_members[] = {
    {"_finalizing", offsetof(TextWrapper, finalizing), MEMBER_BOOL, .writable = true},
    {"buffer", offsetof(TextWrapper, buffer), MEMBER_VALUE},
    {"encoding", offsetof(TextWrapper, encoding), MEMBER_VALUE},
    {"line_buffering", offsetof(TextWrapper, line_buffering), MEMBER_BOOL},
    {"write_through", offsetof(TextWrapper, write_through), MEMBER_BOOL},
    {0},
};

DEFINE_TYPE(text_wrapper_type) = {
    TYPE_HEADER("_io.TextIOWrapper"),
    .doc = "A stream of text over a buffered stream of bytes.",
    .base = &text_io_base_type,
    .flags = IO_TYPE_FLAGS,
    .size = sizeof(TextWrapper),
    .references = FIELDS(TextWrapper, buffer, decoder.unfinished),
    .clear = text_clear,
    .repr = text_repr,
    .next = text_next,
    .methods = text_methods,
    .properties = text_properties,
    .members = text_members,
};
