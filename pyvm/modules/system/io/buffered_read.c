/* Reading through a buffer. Once a request is met no further raw read is made, since it could
 * block. */
#include <sys/param.h>

#include "pyvm/modules/system/io/buffered.h"
#include "pyvm/objects/text/builder.h"

static Value take_bytes(Buffered *self, ssize_t count) {
    Value bytes = bytes_from(self->storage + self->read_next, count);
    if (bytes) self->read_next += count;
    return bytes;
}

static ssize_t take_into(Buffered *self, uint8_t *target, ssize_t size) {
    ssize_t count = MIN(size, buffered_ahead(self));
    copy_bytes(target, self->storage + self->read_next, (size_t)count);
    self->read_next += count;
    return count;
}

/* Readies an emptied storage for a raw read. */
static bool start_reading(Buffered *self) {
    self->read_next = self->read_end = 0;
    return buffered_drain(self);
}

static bool is_on_disk(const Buffered *self) {
    return file_is_plain_and_open(self->raw) && as_file(self->raw)->is_regular;
}

/* A file is read further ahead the longer it is read in order, so scattered reads stay cheap. */
static ssize_t fill_for(Buffered *self, ssize_t wanted) {
    if (!start_reading(self)) return IO_FAILED;
    ssize_t size =
        is_on_disk(self) ? wanted + as_file(self->raw)->block_size + self->run : self->capacity;
    ssize_t count = buffered_raw_read(self, self->storage, MIN(size, self->capacity));
    if (count <= 0) return count;
    self->read_end = count;
    self->run += count;
    return count;
}

static ssize_t fill(Buffered *self) {
    return fill_for(self, 0);
}

static ssize_t read_past_storage(Buffered *self, uint8_t *target, ssize_t size) {
    return start_reading(self) ? buffered_raw_read(self, target, size) : IO_FAILED;
}

/* With `once`, makes at most one raw read, and only if that is needed or saves a copy. */
static ssize_t read_into(Buffered *self, uint8_t *target, ssize_t size, bool once) {
    ssize_t done = take_into(self, target, size);
    while (done < size) {
        ssize_t rest = size - done, count;
        if (rest >= self->capacity + once)
            count =
                read_past_storage(self, target + done, once ? rest : rest - rest % self->capacity);
        else if (once && done > 0)
            break;
        else if ((count = fill_for(self, rest & -IO_DEFAULT_BUFFER_SIZE)) > 0)
            count = take_into(self, target + done, rest);
        if (count == IO_FAILED || (count == IO_WOULD_BLOCK && done == 0)) return count;
        if (count > 0) done += count;
        if (count <= 0 || once) break;
    }
    return done;
}

static Value read_raw_to_end(Value raw) {
    OWNED Value readall = NULL;
    if (value_find_attribute(raw, NAME(readall), &readall) < 0) return FAILURE;
    if (!readall) return io_read_to_end(raw, NO_ARGUMENTS);
    OWNED Value rest = value_call(readall, NO_ARGUMENTS);
    if (!rest || rest == NONE || is_bytes(rest)) return take(&rest);
    return raise_error(TypeError, "readall() should return bytes");
}

static Value read_all(Buffered *self) {
    OWNED Value held = take_bytes(self, buffered_ahead(self));
    if (!held || !start_reading(self)) return FAILURE;
    self->raw_position = -1;
    OWNED Value rest = read_raw_to_end(self->raw);
    if (!rest || as_bytes(held)->length == 0) return take(&rest);
    return rest == NONE ? take(&held) : bytes_type.concat(held, rest);
}

Value buffered_read(Value value, const Arg *args) {
    ssize_t size;
    if (!io_size(args[0].value, &size)) return FAILURE;
    if (size > 0 && size <= buffered_ahead(as_buffered(value)))
        return take_bytes(as_buffered(value), size);
    ENTERED Buffered *self = buffered_enter(value, "read of");
    if (!self) return FAILURE;
    if (size < -1) return raise_error(ValueError, "read length must be non-negative or -1");
    if (size < 0) return read_all(self);
    OWNED Value bytes = bytes_new(size);
    if (!bytes) return FAILURE;
    ssize_t count = read_into(self, as_bytes(bytes)->data, size, false);
    return count < 0 ? io_count_value(count) : bytes_resize_steal(take(&bytes), count);
}

Value buffered_read1(Value value, const Arg *args) {
    ENTERED Buffered *self = buffered_enter(value, "read of");
    if (!self) return FAILURE;
    ssize_t size = args[0].integer < 0 ? self->capacity : args[0].integer;
    if (size && size < self->capacity && !buffered_ahead(self) && is_on_disk(self) &&
        fill(self) <= 0)
        return error_pending() ? FAILURE : bytes_new(0);
    if (size == 0 || buffered_ahead(self)) return take_bytes(self, MIN(size, buffered_ahead(self)));
    OWNED Value bytes = bytes_new(size);
    ssize_t count = bytes ? read_past_storage(self, as_bytes(bytes)->data, size) : IO_FAILED;
    return count == IO_FAILED ? FAILURE : bytes_resize_steal(take(&bytes), count < 0 ? 0 : count);
}

static Value read_into_view(Value value, const BufferView *view, bool once) {
    ENTERED Buffered *self = buffered_enter(value, "readinto of");
    return self ? io_count_value(read_into(self, view->data, view->length, once)) : FAILURE;
}

Value buffered_readinto(Value self, const Arg *args) {
    return read_into_view(self, args[0].view, false);
}

Value buffered_readinto1(Value self, const Arg *args) {
    return read_into_view(self, args[0].view, true);
}

Value buffered_peek(Value value, const Arg *args) {
    ENTERED Buffered *self = buffered_enter(value, "peek of");
    if (!self || (!buffered_ahead(self) && fill(self) == IO_FAILED)) return FAILURE;
    return bytes_from(self->storage + self->read_next, buffered_ahead(self));
}

/* The length of the line in the storage, if it ends or reaches `limit` there; otherwise 0. */
static ssize_t held_line_length(const Buffered *self, ssize_t limit) {
    ssize_t count = MIN(limit, buffered_ahead(self));
    if (count == 0) return 0;
    const uint8_t *start = self->storage + self->read_next,
                  *end = memchr(start, '\n', (size_t)count);
    return end ? end + 1 - start : count == limit ? count : 0;
}

static NOINLINE Value read_long_line(Value value, ssize_t limit) {
    ENTERED Buffered *self = buffered_enter(value, "readline of");
    if (!self) return FAILURE;
    BYTES_BUILDER(line);
    while (line.length < limit && !line.failed) {
        ssize_t ending = held_line_length(self, limit - line.length);
        ssize_t count = ending ? ending : buffered_ahead(self);
        builder_append_bytes(&line, self->storage + self->read_next, count);
        self->read_next += count;
        if (ending || fill(self) <= 0) break;
    }
    return error_pending() ? FAILURE : builder_finish(&line);
}

static Value read_line(Value self, ssize_t limit) {
    ssize_t length = held_line_length(as_buffered(self), limit);
    return length ? take_bytes(as_buffered(self), length) : read_long_line(self, limit);
}

Value buffered_readline(Value self, const Arg *args) {
    ssize_t limit;
    return io_size(args[0].value, &limit) ? read_line(self, limit < 0 ? INT64_MAX : limit)
                                          : FAILURE;
}

Value buffered_next(Value self) {
    OWNED Value line = type_of(self)->flags & TYPE_HEAP
                           ? value_call_method(self, NAME(readline), NO_ARGUMENTS)
                           : read_line(self, INT64_MAX);
    if (line && !is_bytes(line))
        return raise_error(OSError, "readline() should have returned a bytes object, not '%T'",
                           line);
    return line && as_bytes(line)->length ? take(&line) : NULL;
}
