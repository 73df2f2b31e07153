/* BytesIO. The contents lie at the start of a bytes object, which is shared with the initial value
 * and the results of getvalue() until the next change. It is never shared while a view is held. */
#include <unistd.h>

#include "pyvm/modules/system/io/io.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/memoryview/memoryview.h"
#include "pyvm/objects/text/span.h"

typedef struct BytesIO {
    Object header;
    Value storage; /* NULL once closed */
    ssize_t length, position;
    ssize_t exports;
} BytesIO;

static BytesIO *as_bytes_io(Value value) {
    return (BytesIO *)value;
}

static bool require_open(const BytesIO *self) {
    return self->storage || raise_closed_file();
}

static bool require_no_views(const BytesIO *self) {
    return !self->exports ||
           raise_error(BufferError, "Existing exports of data: object cannot be re-sized");
}

static bool is_shared(const BytesIO *self) {
    return as_object(self->storage)->count > 1;
}

/* Gives the stream a storage of its own, of `capacity` bytes. */
static bool move_storage(BytesIO *self, ssize_t capacity) {
    Value storage = bytes_new(capacity);
    if (!storage) return false;
    memcpy(as_bytes(storage)->data, as_bytes(self->storage)->data, (size_t)self->length);
    replace_steal(&self->storage, storage);
    return true;
}

static bool prepare_change(BytesIO *self, ssize_t end) {
    enum { SMALLEST_STORAGE = 32 };
    Bytes *storage = as_bytes(self->storage);
    if (end <= storage->length && !is_shared(self)) {
        storage->hash = -1;
        return true;
    }
    ssize_t capacity = self->length + (end > self->length ? self->length : 0) + SMALLEST_STORAGE;
    return move_storage(self, capacity > end ? capacity : end);
}

static Value write_bytes(BytesIO *self, const uint8_t *data, ssize_t size) {
    if (!require_open(self) || !require_no_views(self)) return FAILURE;
    if (size == 0) return small_int(0);
    if (self->position > INT64_MAX - size)
        return raise_error(OverflowError, "new buffer size too large");
    if (!prepare_change(self, self->position + size)) return FAILURE;
    uint8_t *contents = as_bytes(self->storage)->data;
    if (self->position > self->length)
        memset(contents + self->length, 0, (size_t)(self->position - self->length));
    copy_bytes(contents + self->position, data, (size_t)size);
    self->position += size;
    if (self->position > self->length) self->length = self->position;
    return small_int(size);
}

static Value write_value(BytesIO *self, Value data) {
    if (has_type(data, &bytes_type))
        return write_bytes(self, as_bytes(data)->data, as_bytes(data)->length);
    RELEASED BufferView view = {0};
    if (!require_open(self) || !view_acquire(data, &view, VIEW_SIMPLE)) return FAILURE;
    return write_bytes(self, view.data, view.length);
}

static Value bytes_io_write(Value self, const Arg *args) {
    return write_value(as_bytes_io(self), args[0].value);
}

static Value bytes_io_writelines(Value self, const Arg *args) {
    if (!require_open(as_bytes_io(self))) return FAILURE;
    FOR_EACH (each, args[0].value)
        if (!write_value(as_bytes_io(self), each.item)) return FAILURE;
    return none_or_failure(!error_pending());
}

/* How many bytes a read of `limit` gets; a negative limit is none. */
static ssize_t available(const BytesIO *self, ssize_t limit) {
    ssize_t rest = self->position < self->length ? self->length - self->position : 0;
    return limit >= 0 && limit < rest ? limit : rest;
}

static Value take_bytes(BytesIO *self, ssize_t count) {
    const Bytes *storage = as_bytes(self->storage);
    Value bytes = count == storage->length && !self->exports
                      ? retain(self->storage)
                      : bytes_from(storage->data + (count ? self->position : 0), count);
    if (bytes) self->position += count;
    return bytes;
}

static Value take_line(BytesIO *self, ssize_t limit) {
    ssize_t count = available(self, limit);
    const uint8_t *start = as_bytes(self->storage)->data + (count ? self->position : 0);
    const uint8_t *end = memchr(start, '\n', (size_t)count);
    return take_bytes(self, end ? end + 1 - start : count);
}

static Value bytes_io_read(Value value, const Arg *args) {
    BytesIO *self = as_bytes_io(value);
    ssize_t limit;
    if (!io_size(args[0].value, &limit) || !require_open(self)) return FAILURE;
    return take_bytes(self, available(self, limit));
}

static Value bytes_io_readline(Value self, const Arg *args) {
    ssize_t limit;
    if (!io_size(args[0].value, &limit) || !require_open(as_bytes_io(self))) return FAILURE;
    return take_line(as_bytes_io(self), limit);
}

static Value bytes_io_next(Value value) {
    BytesIO *self = as_bytes_io(value);
    return require_open(self) && available(self, -1) ? take_line(self, -1) : NULL;
}

static Value bytes_io_readlines(Value value, const Arg *args) {
    BytesIO *self = as_bytes_io(value);
    ssize_t hint;
    if (!io_size(args[0].value, &hint) || !require_open(self)) return FAILURE;
    OWNED Value lines = list_new(0);
    for (ssize_t start = self->position;
         lines && available(self, -1) && (hint <= 0 || self->position - start < hint);)
        if (!list_append_steal(lines, take_line(self, -1))) return FAILURE;
    return take(&lines);
}

static Value bytes_io_readinto(Value value, const Arg *args) {
    BytesIO *self = as_bytes_io(value);
    if (!require_open(self)) return FAILURE;
    ssize_t count = available(self, args[0].view->length);
    if (count)
        memmove(args[0].view->data, as_bytes(self->storage)->data + self->position, (size_t)count);
    self->position += count;
    return small_int(count);
}

static Value bytes_io_getvalue(Value value, const Arg *args) {
    BytesIO *self = as_bytes_io(value);
    if (!require_open(self)) return FAILURE;
    if (self->exports) return bytes_from(as_bytes(self->storage)->data, self->length);
    if (self->length != as_bytes(self->storage)->length && !move_storage(self, self->length))
        return FAILURE;
    return retain(self->storage);
}

static Value bytes_io_seek(Value value, const Arg *args) {
    BytesIO *self = as_bytes_io(value);
    int64_t offset = args[0].integer, whence = args[1].integer;
    if (!require_open(self)) return FAILURE;
    if (whence < SEEK_SET || whence > SEEK_END)
        return raise_error(ValueError, "invalid whence (%ld, should be 0, 1 or 2)", whence);
    if (whence == SEEK_SET && offset < 0)
        return raise_error(ValueError, "negative seek value %ld", offset);
    ssize_t origin = whence == SEEK_CUR ? self->position : whence == SEEK_END ? self->length : 0;
    if (offset > INT64_MAX - origin) return raise_error(OverflowError, "new position too large");
    self->position = origin + offset < 0 ? 0 : origin + offset;
    return int_from(self->position);
}

static Value bytes_io_tell(Value self, const Arg *args) {
    return require_open(as_bytes_io(self)) ? int_from(as_bytes_io(self)->position) : FAILURE;
}

static Value bytes_io_truncate(Value value, const Arg *args) {
    BytesIO *self = as_bytes_io(value);
    ssize_t size;
    if (!io_size(args[0].value, &size) || !require_open(self) || !require_no_views(self))
        return FAILURE;
    if (args[0].value == NONE) size = self->position;
    if (size < 0) return raise_error(ValueError, "negative size value %zd", size);
    if (size < self->length) self->length = size;
    bool is_wasteful = self->length < as_bytes(self->storage)->length / 4;
    return !is_wasteful || move_storage(self, self->length) ? int_from(size) : FAILURE;
}

static Value bytes_io_close(Value self, const Arg *args) {
    if (!require_no_views(as_bytes_io(self))) return FAILURE;
    release(take(&as_bytes_io(self)->storage));
    return NONE;
}

/* A view keeps its stream alive, so one with views is finalized only as part of a cycle. */
static void bytes_io_finalize(Value self) {
    if (!as_bytes_io(self)->exports && (type_of(self)->flags & TYPE_HEAP))
        io_base_type.finalize(self);
}

static Value bytes_io_able(Value self, const Arg *args) {
    return require_open(as_bytes_io(self)) ? TRUE : FAILURE;
}

static Value bytes_io_isatty(Value self, const Arg *args) {
    return require_open(as_bytes_io(self)) ? FALSE : FAILURE;
}

static Value bytes_io_flush(Value self, const Arg *args) {
    return none_or_failure(require_open(as_bytes_io(self)));
}

static Value bytes_io_get_closed(Value self) {
    return bool_from(!as_bytes_io(self)->storage);
}

static bool set_contents(BytesIO *self, Value contents) {
    if (!require_no_views(self)) return false;
    bool shares = has_type(contents, &bytes_type);
    Value storage = shares ? retain(contents) : bytes_new(0);
    if (!storage) return false;
    replace_steal(&self->storage, storage);
    self->length = as_bytes(storage)->length;
    self->position = 0;
    if (!shares && contents != NONE && !write_value(self, contents)) return false;
    self->position = 0;
    return true;
}

static Value bytes_io_new(Value type, const Arg *args) {
    OWNED BytesIO *self = object_new(as_type(type));
    return self && set_contents(self, NONE) ? as_value(take(&self)) : FAILURE;
}

static Value bytes_io_initialize(Value self, const Arg *args) {
    return none_or_failure(set_contents(as_bytes_io(self), args[0].value));
}

static Value bytes_io_construct(const Call *call) {
    if (call->keywords || call->count > 1) return NOT_IMPLEMENTED;
    OWNED BytesIO *self = object_new(&bytes_io_type);
    return self && set_contents(self, call->count ? call->items[0] : NONE) ? as_value(take(&self))
                                                                           : FAILURE;
}

static Value bytes_io_get_state(Value self, const Arg *args) {
    OWNED Value contents = bytes_io_getvalue(self, NULL);
    if (!contents) return FAILURE;
    return value_build("vnV", contents, as_bytes_io(self)->position, io_saved_attributes(self));
}

static Value bytes_io_set_state(Value value, const Arg *args) {
    BytesIO *self = as_bytes_io(value);
    Value state = args[0].value;
    if (!is_tuple(state) || tuple_length(state) < 3)
        return raise_error(TypeError, "%T.__setstate__ argument should be 3-tuple, got %T", value,
                           state);
    ssize_t position;
    bool is_set = require_open(self) && set_contents(self, NONE) &&
                  write_value(self, tuple_peek(state, 0)) &&
                  io_saved_position(tuple_peek(state, 1), "second", &position);
    if (is_set) self->position = position;
    return none_or_failure(is_set && io_restore_attributes(value, tuple_peek(state, 2), "third"));
}

static Value bytes_io_size(Value value, const Arg *args) {
    const BytesIO *self = as_bytes_io(value);
    ssize_t own = self->storage && !is_shared(self) ? as_bytes(self->storage)->length : 0;
    return int_from((ssize_t)type_of(value)->size + own);
}

/* What getbuffer() makes a view of. BytesIO itself is not a bytes-like object. */
typedef struct Exporter {
    Object header;
    BytesIO *stream;
} Exporter;

static bool exporter_get_buffer(Value exporter, BufferView *view, int flags) {
    BytesIO *stream = ((Exporter *)exporter)->stream;
    if (!stream) return raise_closed_file();
    if (!require_open(stream) || !prepare_change(stream, stream->length) ||
        !view_fill(view, exporter, as_bytes(stream->storage)->data, stream->length, false, flags))
        return false;
    stream->exports++;
    return true;
}

static void exporter_release_buffer(Value exporter, BufferView *view) {
    BytesIO *stream = ((Exporter *)exporter)->stream;
    if (stream) stream->exports--;
}

DEFINE_TYPE(bytes_io_exporter_type) = {
    TYPE_HEADER("_io._BytesIOBuffer"), .flags = TYPE_COLLECTED,
    .size = sizeof(Exporter),          .references = FIELDS(Exporter, stream, stream),
    .get_buffer = exporter_get_buffer, .release_buffer = exporter_release_buffer,
};

static Value bytes_io_getbuffer(Value self, const Arg *args) {
    OWNED Exporter *exporter = object_new(&bytes_io_exporter_type);
    if (!exporter) return FAILURE;
    exporter->stream = retain_object(self);
    return memoryview_new(as_value(exporter), VIEW_FULL);
}

static const NativeDef bytes_io_methods[] = {
    {"__new__(...)", bytes_io_new},
    {"__init__(initial_bytes=b'')", bytes_io_initialize},
    {"__getstate__()", bytes_io_get_state},
    {"__setstate__(state, /)", bytes_io_set_state},
    {"__sizeof__()", bytes_io_size},
    {"close()", bytes_io_close, "Drop the contents, and refuse further use."},
    {"flush()", bytes_io_flush, "Do nothing."},
    {"getbuffer()", bytes_io_getbuffer, "Return a writable view of the contents."},
    {"getvalue()", bytes_io_getvalue, "Return all the contents."},
    {"isatty()", bytes_io_isatty, "Return False."},
    {"read(size=-1, /)", bytes_io_read, "Read size bytes, or until the end."},
    {"read1(size=-1, /)", bytes_io_read, "Read size bytes, or until the end."},
    {"readable()", bytes_io_able, "Return True."},
    {"readinto(buffer: writable, /)", bytes_io_readinto, "Fill buffer, and return the count."},
    {"readline(size=-1, /)", bytes_io_readline, "Read one line, of at most size bytes."},
    {"readlines(size=None, /)", bytes_io_readlines,
     "Read lines until the end, or until they reach size."},
    {"seek(pos: index, whence: int32 = 0, /)", bytes_io_seek, "Move to a position, and return it."},
    {"seekable()", bytes_io_able, "Return True."},
    {"tell()", bytes_io_tell, "Return the current position."},
    {"truncate(size=None, /)", bytes_io_truncate,
     "Cut the contents at size, or at the current position."},
    {"writable()", bytes_io_able, "Return True."},
    {"write(b, /)", bytes_io_write, "Write the bytes, and return their count."},
    {"writelines(lines, /)", bytes_io_writelines, "Write each item, adding no line ends."},
    {0},
};

static const PropertyDef bytes_io_properties[] = {
    {"closed", bytes_io_get_closed, .doc = "Whether the stream is closed."},
    {0},
};

DEFINE_TYPE(bytes_io_type) = {
    TYPE_HEADER("_io.BytesIO"),        .doc = "A stream of bytes in memory.",
    .base = &buffered_io_base_type,    .flags = IO_TYPE_FLAGS,
    .size = sizeof(BytesIO),           .references = FIELDS(BytesIO, storage, storage),
    .finalize = bytes_io_finalize,     .next = bytes_io_next,
    .construct = bytes_io_construct,   .methods = bytes_io_methods,
    .properties = bytes_io_properties,
};
