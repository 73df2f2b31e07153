/* A buffered stream's dealings with its raw stream: transfers and positions. A raw stream written
 * in Python may keep the view that it is given, so it only ever sees a copy of our memory. */
#include <unistd.h>

#include "pyvm/modules/system/io/buffered.h"
#include "pyvm/objects/memoryview/memoryview.h"

/* Bounds the copying when a raw stream takes a large transfer a little at a time. */
enum { LARGEST_COPY = 256 << 10 };

Value buffered_raw(Buffered *self) {
    if (self->raw) return retain(self->raw);
    return raise_error(ValueError, self->detached ? "raw stream has been detached"
                                                  : "I/O operation on uninitialized object");
}

static bool is_usable(Buffered *self, const char *action) {
    OWNED Value raw = buffered_raw(self);
    if (!raw) return false;
    if (!action || buffered_ahead(self) || (self->storage && file_is_plain_and_open(raw)))
        return true;
    int closed = self->storage ? io_is_closed(raw) : 1;
    return closed == 0 || (closed > 0 && raise_error(ValueError, "%s closed file", action));
}

Buffered *buffered_enter(Value value, const char *action) {
    Buffered *self = as_buffered(value);
    if (!stream_lock_take(&self->lock, value)) return NULL;
    if (is_usable(self, action)) return self;
    stream_lock_release(&self->lock);
    return NULL;
}

/* Calls raw.readinto() or raw.write() on a view of `copy`. */
static ssize_t transfer(Buffered *self, Value name, Value copy, ssize_t size) {
    OWNED Value view = copy ? memoryview_new(copy, VIEW_FULL & ~VIEW_WRITABLE) : NULL;
    OWNED Value result = view ? io_call_retrying(self->raw, name, ARGUMENTS(view)) : NULL;
    if (!result) return IO_FAILED;
    if (result == NONE) return IO_WOULD_BLOCK;
    ssize_t count;
    if (!value_to_ssize(result, ValueError, &count))
        raise_error_from_pending(OSError, "raw %U() failed", name);
    else if (count < 0 || count > size)
        raise_error(OSError,
                    "raw %U() returned invalid length %zd (should have been between 0 and %zd)",
                    name, count, size);
    return error_pending() ? IO_FAILED : count;
}

static ssize_t copied_size(const Buffered *self, ssize_t size) {
    return size > LARGEST_COPY && size > self->capacity ? LARGEST_COPY : size;
}

static ssize_t read_by_method(Buffered *self, uint8_t *target, ssize_t size) {
    OWNED Value copy = bytearray_from(NULL, size);
    RELEASED BufferView pinned = {0};
    if (!copy || !view_acquire(copy, &pinned, VIEW_WRITABLE)) return IO_FAILED;
    memset(pinned.data, 0, (size_t)size);
    ssize_t count = transfer(self, NAME(readinto), copy, size);
    if (count > 0) memcpy(target, pinned.data, (size_t)count);
    return count;
}

ssize_t buffered_raw_read(Buffered *self, uint8_t *target, ssize_t size) {
    ssize_t count = has_type(self->raw, &file_io_type)
                        ? file_read_some(as_file(self->raw), target, size)
                        : read_by_method(self, target, copied_size(self, size));
    if (count > 0 && self->raw_position >= 0) self->raw_position += count;
    return count;
}

ssize_t buffered_raw_write(Buffered *self, const uint8_t *data, ssize_t size) {
    self->raw_position = -1; /* a file that appends writes elsewhere */
    if (has_type(self->raw, &file_io_type)) return file_write_some(as_file(self->raw), data, size);
    size = copied_size(self, size);
    OWNED Value copy = bytes_from(data, size);
    return transfer(self, NAME(write), copy, size);
}

/* Returns the position that raw.seek() or raw.tell() gave, or -1. */
static int64_t note_position_steal(Buffered *self, Value answer) {
    OWNED Value owned = answer;
    ssize_t position;
    if (!answer || !value_to_ssize(answer, ValueError, &position)) return -1;
    if (position >= 0) return self->raw_position = position;
    raise_error(OSError, "Raw stream returned invalid position %zd", position);
    return -1;
}

static int64_t raw_seek(Buffered *self, int64_t offset, int whence) {
    OWNED Value where = int_from(offset);
    if (!where) return -1;
    self->run = 0;
    return note_position_steal(
        self, value_call_method(self->raw, NAME(seek), ARGUMENTS(where, small_int(whence))));
}

static int64_t raw_tell(Buffered *self, Value raw) {
    return note_position_steal(self, value_call_method(raw, NAME(tell), NO_ARGUMENTS));
}

bool buffered_rewind(Buffered *self) {
    ssize_t ahead = buffered_ahead(self);
    self->read_next = self->read_end = 0;
    return ahead == 0 || raw_seek(self, -ahead, SEEK_CUR) >= 0;
}

Value buffered_tell(Value value, const Arg *args) {
    Buffered *self = as_buffered(value);
    OWNED Value raw = buffered_raw(self);
    int64_t position = raw ? raw_tell(self, raw) : -1;
    if (position < 0) return FAILURE;
    __int128 logical =
        (__int128)position - buffered_ahead(self) + (self->write_end - self->write_next);
    return logical < 0 ? small_int(0) : int_from_int128(logical);
}

/* Returns the new position, or -1 if it is not in the storage or on failure. */
static int64_t seek_in_storage(Buffered *self, int64_t offset, int whence) {
    if (self->read_end == 0 || whence > SEEK_CUR) return -1;
    int64_t end = self->raw_position >= 0 ? self->raw_position : raw_tell(self, self->raw);
    if (end < 0) return -1;
    __int128 index =
        (__int128)offset + (whence == SEEK_CUR ? self->read_next : self->read_end - end);
    if (index < 0 || index >= self->read_end) return -1;
    self->read_next = (ssize_t)index;
    return end > buffered_ahead(self) ? end - buffered_ahead(self) : 0;
}

Value buffered_seek(Value value, const Arg *args) {
    int whence = (int)args[1].integer;
    if (whence < SEEK_SET || whence > SEEK_HOLE)
        return raise_error(ValueError, "whence value %d unsupported", whence);
    ENTERED Buffered *self = buffered_enter(value, "seek of");
    ssize_t offset;
    if (!self || !io_require_seekable(self->raw) ||
        !value_to_ssize(args[0].value, ValueError, &offset))
        return FAILURE;
    int64_t position = seek_in_storage(self, offset, whence);
    if (position >= 0 || error_pending()) return int_or_failure(position);
    if (!buffered_drain(self)) return FAILURE;
    if (whence == SEEK_CUR && __builtin_sub_overflow(offset, buffered_ahead(self), &offset))
        offset = INT64_MIN;
    position = raw_seek(self, offset, whence);
    if (position >= 0) self->read_next = self->read_end = 0;
    return int_or_failure(position);
}

Value buffered_truncate(Value value, const Arg *args) {
    ENTERED Buffered *self = buffered_enter(value, "truncate of");
    if (!self) return FAILURE;
    if (!self->writable) return raise_unsupported("truncate");
    if (!buffered_drain(self) || !buffered_rewind(self)) return FAILURE;
    self->raw_position = -1;
    return value_call_method(self->raw, NAME(truncate), ARGUMENTS(args[0].value));
}
