/* The bases of the three layers: each gives some methods in terms of others, and refuses the rest.
 */
#include "pyvm/modules/system/io/io.h"
#include "pyvm/objects/text/builder.h"

static Value raw_read(Value self, const Arg *args) {
    ssize_t size = args[0].integer, count;
    if (size < 0) return value_call_method(self, NAME(readall), NO_ARGUMENTS);
    OWNED Value array = bytearray_from(NULL, size);
    if (!array) return FAILURE;
    memset(as_bytearray(array)->data, 0, (size_t)size);
    OWNED Value result = value_call_method(self, NAME(readinto), ARGUMENTS(array));
    if (!result || result == NONE) return take(&result);
    if (!value_to_ssize(result, ValueError, &count)) return FAILURE;
    if (count < 0 || count > as_bytearray(array)->length)
        return raise_error(ValueError, "readinto returned %zd outside buffer size %zd", count,
                           as_bytearray(array)->length);
    return bytes_from(as_bytearray(array)->data, count);
}

Value io_read_to_end(Value stream, const Call *call) {
    BYTES_BUILDER(all);
    while (!all.failed) {
        OWNED Value piece = io_call_retrying(stream, NAME(read), call);
        if (!piece || (piece == NONE && all.length == 0)) return take(&piece);
        if (piece == NONE) break;
        if (!is_bytes(piece)) return raise_error(TypeError, "read() should return bytes");
        if (as_bytes(piece)->length == 0) break;
        builder_append_span(&all, span_of(piece));
    }
    return builder_finish(&all);
}

static Value raw_readall(Value self, const Arg *args) {
    return io_read_to_end(self, ARGUMENTS(small_int(IO_DEFAULT_BUFFER_SIZE)));
}

static Value raw_not_implemented(Value self, const Arg *args) {
    return raise_with(NotImplementedError, NULL);
}

static const NativeDef raw_methods[] = {
    {"read(size: index = -1, /)", raw_read, "Read at most size bytes with one call of readinto()."},
    {"readall()", raw_readall, "Read until the end."},
    {"readinto(*args)", raw_not_implemented},
    {"write(*args)", raw_not_implemented},
    {0},
};

DEFINE_TYPE(raw_io_base_type) = {
    TYPE_HEADER("_io._RawIOBase"), .doc = "The base of unbuffered streams of bytes.",
    .base = &io_base_type,         .flags = IO_TYPE_FLAGS,
    .size = sizeof(Object),        .methods = raw_methods,
};

static Value refuse_detach(Value self, const Arg *args) {
    return raise_unsupported("detach");
}

static Value refuse_read(Value self, const Arg *args) {
    return raise_unsupported("read");
}

static Value refuse_read1(Value self, const Arg *args) {
    return raise_unsupported("read1");
}

static Value refuse_readline(Value self, const Arg *args) {
    return raise_unsupported("readline");
}

static Value refuse_write(Value self, const Arg *args) {
    return raise_unsupported("write");
}

static Value read_into_by(Value self, Value name, const BufferView *target) {
    OWNED Value data = value_call_method(self, name, ARGUMENTS(small_int(target->length)));
    if (!data) return FAILURE;
    if (!is_bytes(data)) return raise_error(TypeError, "read() should return bytes");
    ssize_t length = as_bytes(data)->length;
    if (length > target->length)
        return raise_error(ValueError,
                           "read() returned too much data: %zd bytes requested, %zd returned",
                           target->length, length);
    copy_bytes(target->data, as_bytes(data)->data, (size_t)length);
    return small_int(length);
}

static Value base_readinto(Value self, const Arg *args) {
    return read_into_by(self, NAME(read), args[0].view);
}

static Value base_readinto1(Value self, const Arg *args) {
    return read_into_by(self, NAME(read1), args[0].view);
}

static const NativeDef buffered_methods[] = {
    {"detach()", refuse_detach, "Give up the raw stream, and return it."},
    {"read(size=-1, /)", refuse_read, "Read size bytes, or until the end."},
    {"read1(size=-1, /)", refuse_read1, "Read at most size bytes, with at most one raw read."},
    {"readinto(buffer: writable, /)", base_readinto, "Fill buffer, and return the count."},
    {"readinto1(buffer: writable, /)", base_readinto1,
     "Read into buffer with at most one raw read."},
    {"write(b, /)", refuse_write, "Write all the bytes, and return their count."},
    {0},
};

DEFINE_TYPE(buffered_io_base_type) = {
    TYPE_HEADER("_io._BufferedIOBase"),
    .doc = "The base of buffered streams of bytes.",
    .base = &io_base_type,
    .flags = IO_TYPE_FLAGS,
    .size = sizeof(Object),
    .methods = buffered_methods,
};

static const NativeDef text_methods[] = {
    {"detach()", refuse_detach, "Give up the stream of bytes, and return it."},
    {"read(size=-1, /)", refuse_read, "Read size characters, or until the end."},
    {"readline(size=-1, /)", refuse_readline, "Read one line, of at most size characters."},
    {"write(s, /)", refuse_write, "Write a string, and return its length."},
    {0},
};

static const PropertyDef text_properties[] = {
    {"encoding", io_get_none, .doc = "The name of the stream's encoding."},
    {"errors", io_get_none, .doc = "The name of the handler of encoding errors."},
    {"newlines", io_get_none, .doc = "The kinds of line end that have been read."},
    {0},
};

DEFINE_TYPE(text_io_base_type) = {
    TYPE_HEADER("_io._TextIOBase"), .doc = "The base of streams of text.",
    .base = &io_base_type,          .flags = IO_TYPE_FLAGS,
    .size = sizeof(Object),         .methods = text_methods,
    .properties = text_properties,
};
