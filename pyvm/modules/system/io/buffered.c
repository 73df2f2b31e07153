/* The three buffered classes: their life cycle, and what they pass on to the raw stream. */
#include "pyvm/modules/system/io/buffered.h"

static void drop_storage(Value value) {
    Buffered *self = as_buffered(value);
    memory_free(take(&self->storage));
    self->read_next = self->read_end = self->write_next = self->write_end = 0;
}

static bool check_setup(Value raw, ssize_t capacity, bool readable, bool writable) {
    return (!(readable && writable) || io_require_seekable(raw)) &&
           (!readable || io_require_readable(raw)) && (!writable || io_require_writable(raw)) &&
           (capacity > 0 || raise_error(ValueError, "buffer size must be strictly positive"));
}

static Value initialize(Value value, const Arg *args, bool readable, bool writable) {
    OWNED Value old_raw = NULL;
    if (!stream_lock_take(&as_buffered(value)->lock, value)) return FAILURE;
    ENTERED Buffered *self = as_buffered(value);
    drop_storage(value);
    old_raw = take(&self->raw);
    self->detached = false;
    if (!check_setup(args[0].value, args[1].integer, readable, writable)) return FAILURE;
    self->storage = memory_allocate((size_t)args[1].integer);
    if (!self->storage) return FAILURE;
    self->raw = retain(args[0].value);
    self->capacity = args[1].integer;
    self->raw_position = -1;
    self->readable = readable;
    self->writable = writable;
    return NONE;
}

static Value reader_initialize(Value self, const Arg *args) {
    return initialize(self, args, true, false);
}

static Value writer_initialize(Value self, const Arg *args) {
    return initialize(self, args, false, true);
}

static Value random_initialize(Value self, const Arg *args) {
    return initialize(self, args, true, true);
}

static Value call_raw(Value self, Value name) {
    OWNED Value raw = buffered_raw(as_buffered(self));
    return raw ? value_call_method(raw, name, NO_ARGUMENTS) : FAILURE;
}

static Value raw_attribute(Value self, Value name) {
    OWNED Value raw = buffered_raw(as_buffered(self));
    return raw ? value_get_attribute(raw, name) : FAILURE;
}

#define PASSED_METHODS(X) X(fileno) X(isatty) X(readable) X(seekable) X(writable) X(flush)
#define X(name)                                                                                    \
    static Value pass_##name(Value self, const Arg *args) {                                        \
        return call_raw(self, NAME(name));                                                         \
    }
PASSED_METHODS(X)
#undef X

static Value get_closed(Value self) {
    return buffered_is_plain_and_open(self) ? FALSE : raw_attribute(self, NAME(closed));
}

static Value get_name(Value self) {
    return raw_attribute(self, NAME(name));
}

static Value get_mode(Value self) {
    return raw_attribute(self, NAME(mode));
}

static Value buffered_warn_unclosed(Value self, const Arg *args) {
    OWNED Value raw = retain_optional(as_buffered(self)->raw);
    if (raw) io_warn_unclosed(raw, args[0].value);
    return NONE;
}

static bool close_raw(Value value) {
    ENTERED Buffered *self = buffered_enter(value, NULL);
    if (!self) return false;
    drop_storage(value);
    return io_do(self->raw, NAME(close));
}

static Value buffered_close(Value self, const Arg *args) {
    int closed = value_truth_steal(get_closed(self));
    if (closed) return none_or_failure(closed > 0);
    if (as_buffered(self)->finalizing) buffered_warn_unclosed(self, &(Arg){self});
    bool flushed = io_do(self, NAME(flush));
    Value earlier = error_take();
    bool is_closed = close_raw(self);
    error_chain_steal(earlier);
    return none_or_failure(flushed && is_closed);
}

static Value buffered_detach(Value value, const Arg *args) {
    if (!io_do(value, NAME(flush))) return FAILURE;
    ENTERED Buffered *self = buffered_enter(value, NULL);
    if (!self) return FAILURE;
    drop_storage(value);
    self->detached = true;
    return take(&self->raw);
}

static Value buffered_size(Value value, const Arg *args) {
    const Buffered *self = as_buffered(value);
    return int_from((ssize_t)type_of(value)->size + (self->storage ? self->capacity : 0));
}

static Value buffered_repr(Value self) {
    OWNED Value name = io_describe_attribute(self, NAME(name));
    return name ? str_printf("<%s%U>", type_of(self)->name, name) : FAILURE;
}

/* clang-format off */
#define COMMON_METHODS                                                                             \
    {"__getstate__()", io_refuse_pickling},                                                        \
    {"__sizeof__()", buffered_size},                                                               \
    {"_dealloc_warn(source, /)", buffered_warn_unclosed},                                          \
    {"close()", buffered_close, "Flush the stream, and close the raw stream."},                    \
    {"detach()", buffered_detach, "Flush the stream, and give up the raw stream."},                \
    {"fileno()", pass_fileno, "Return the raw stream's file descriptor."},                         \
    {"isatty()", pass_isatty, "Return whether the raw stream is a terminal."},                     \
    {"seek(target, whence: int32 = 0, /)", buffered_seek, "Move to a position, and return it."},   \
    {"seekable()", pass_seekable, "Return whether the raw stream can seek."},                      \
    {"tell()", buffered_tell, "Return the current position."},                                     \
    {"truncate(pos=None, /)", buffered_truncate, "Cut the stream at pos, or where it is now."}

#define READING_METHODS                                                                            \
    {"peek(size: index = 0, /)", buffered_peek, "Return some of the next bytes, leaving them."},   \
    {"read(size=-1, /)", buffered_read, "Read size bytes, or until the end."},                     \
    {"read1(size: index = -1, /)", buffered_read1, "Read with at most one raw read."},             \
    {"readable()", pass_readable, "Return whether the raw stream can be read."},                   \
    {"readinto(buffer: writable, /)", buffered_readinto, "Fill buffer, and return the count."},    \
    {"readinto1(buffer: writable, /)", buffered_readinto1, "Read with at most one raw read."},     \
    {"readline(size=-1, /)", buffered_readline, "Read one line, of at most size bytes."}

#define WRITING_METHODS                                                                            \
    {"flush()", buffered_flush, "Write out what is held."},                                        \
    {"writable()", pass_writable, "Return whether the raw stream can be written."},                \
    {"write(buffer: buffer, /)", buffered_write, "Write all the bytes, and return their count."}
/* clang-format on */

static const NativeDef reader_methods[] = {
    {"__init__(raw, buffer_size: index = 8192)", reader_initialize},
    {"flush()", pass_flush, "Flush the raw stream."},
    COMMON_METHODS,
    READING_METHODS,
    {0},
};

static const NativeDef writer_methods[] = {
    {"__init__(raw, buffer_size: index = 8192)", writer_initialize},
    COMMON_METHODS,
    WRITING_METHODS,
    {0},
};

static const NativeDef random_methods[] = {
    {"__init__(raw, buffer_size: index = 8192)", random_initialize},
    COMMON_METHODS,
    READING_METHODS,
    WRITING_METHODS,
    {0},
};

static const PropertyDef buffered_properties[] = {
    {"closed", get_closed},
    {"mode", get_mode},
    {"name", get_name},
    {0},
};

static const MemberDef buffered_members[] = {
    {"raw", offsetof(Buffered, raw), MEMBER_VALUE},
    {"_finalizing", offsetof(Buffered, finalizing), MEMBER_BOOL, .writable = true},
    {0},
};

#define BUFFERED_SLOTS                                                                             \
    .base = &buffered_io_base_type, .flags = IO_TYPE_FLAGS, .size = sizeof(Buffered),              \
    .references = FIELDS(Buffered, raw, raw), .clear = drop_storage, .repr = buffered_repr,        \
    .properties = buffered_properties, .members = buffered_members

DEFINE_TYPE(buffered_reader_type) = {
    TYPE_HEADER("_io.BufferedReader"),
    .doc = "A buffer for reading from a raw stream.",
    BUFFERED_SLOTS,
    .next = buffered_next,
    .methods = reader_methods,
};

DEFINE_TYPE(buffered_writer_type) = {
    TYPE_HEADER("_io.BufferedWriter"),
    .doc = "A buffer for writing to a raw stream.",
    BUFFERED_SLOTS,
    .methods = writer_methods,
};

DEFINE_TYPE(buffered_random_type) = {
    TYPE_HEADER("_io.BufferedRandom"),
    .doc = "A buffer for reading and writing a raw stream that can seek.",
    BUFFERED_SLOTS,
    .next = buffered_next,
    .methods = random_methods,
};
