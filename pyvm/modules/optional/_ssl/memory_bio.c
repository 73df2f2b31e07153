/* MemoryBIO: a queue of bytes between a connection and the code that does its I/O. */
#include "pyvm/modules/optional/_ssl/tls.h"

#include <sys/param.h>

static MemoryBio *as_bio(Value value) {
    return (MemoryBio *)value;
}

static ssize_t pending_count(Value self) {
    return (ssize_t)BIO_ctrl_pending(as_bio(self)->native);
}

/* A new one answers a read with "try again" while it is empty. */
static Value bio_create(Value type, const Arg *args) {
    OWNED MemoryBio *self = object_new(as_type(type));
    if (!self) return FAILURE;
    self->native = BIO_new(BIO_s_mem());
    return self->native ? as_value(take(&self)) : raise_memory_error();
}

static Value bio_read(Value self, const Arg *args) {
    ssize_t size = MIN(pending_count(self), args[0].integer < 0 ? INT_MAX : args[0].integer);
    OWNED Value bytes = bytes_new(size);
    if (bytes && size && BIO_read(as_bio(self)->native, as_bytes(bytes)->data, (int)size) != size)
        return raise_tls_error(NULL);
    return take(&bytes);
}

static Value bio_write(Value self, const Arg *args) {
    const BufferView *view = args[0].view;
    if (view->length > INT_MAX)
        return raise_error(OverflowError, "string longer than %d bytes", INT_MAX);
    if (as_bio(self)->is_ended) return raise_tls_error("cannot write() after write_eof()");
    int count = view->length ? BIO_write(as_bio(self)->native, view->data, (int)view->length) : 0;
    return count == view->length ? small_int(count) : raise_tls_error(NULL);
}

static Value bio_write_end(Value self, const Arg *args) {
    as_bio(self)->is_ended = true;
    BIO_clear_retry_flags(as_bio(self)->native);
    BIO_set_mem_eof_return(as_bio(self)->native, 0);
    return NONE;
}

static Value bio_pending(Value self) {
    return small_int(pending_count(self));
}

static Value bio_is_at_end(Value self) {
    return bool_from(as_bio(self)->is_ended && pending_count(self) == 0);
}

static void bio_dispose(Value self) {
    BIO_free(as_bio(self)->native);
}

static const NativeDef bio_methods[] = {
    {"__new__()", bio_create},
    {"read(size: int32 = -1, /)", bio_read, "Remove and return up to size bytes, or all."},
    {"write(b: buffer, /)", bio_write, "Add the data, and return its length."},
    {"write_eof()", bio_write_end, "Say that no more data will come."},
    {0},
};

static const PropertyDef bio_properties[] = {
    {"pending", bio_pending, .doc = "How many bytes are waiting."},
    {"eof", bio_is_at_end, .doc = "Whether all the data has come and been read."},
    {0},
};

DEFINE_TYPE(tls_memory_bio_type) = {
    TYPE_HEADER("_ssl.MemoryBIO"), .doc = "A queue of bytes that stands in for a socket.",
    .size = sizeof(MemoryBio),     .dispose = bio_dispose,
    .methods = bio_methods,        .properties = bio_properties,
};
