/* Writing through a buffer. When the raw stream would block, the storage takes what it can, and
 * BlockingIOError says how much of the caller's data that makes. */
#include <errno.h>

#include "pyvm/modules/system/io/buffered.h"
#include "pyvm/objects/text/span.h"

static void *raise_would_block(ssize_t accepted) {
    Value error = value_call(as_value(BlockingIOError),
                             ARGUMENTS(small_int(EAGAIN),
                                       LITERAL("write could not complete without blocking"),
                                       small_int(accepted)));
    return error ? raise_exception_steal(error) : NULL;
}

bool buffered_drain(Buffered *self) {
    while (self->write_next < self->write_end) {
        ssize_t count = buffered_raw_write(self, self->storage + self->write_next,
                                           self->write_end - self->write_next);
        if (count < 0) return count == IO_WOULD_BLOCK && raise_would_block(0);
        self->write_next += count;
        /* A signal can cut a write short, and its handler must run before the next one blocks. */
        if (self->write_next < self->write_end && !signals_check()) return false;
    }
    self->write_next = self->write_end = 0;
    return true;
}

static void hold(Buffered *self, const uint8_t *data, ssize_t size) {
    copy_bytes(self->storage + self->write_end, data, (size_t)size);
    self->write_end += size;
}

/* Holds what fits of the data after the first `done` bytes. */
static Value hold_rest(Buffered *self, const BufferView *data, ssize_t done) {
    self->write_end -= self->write_next;
    memmove(self->storage, self->storage + self->write_next, (size_t)self->write_end);
    self->write_next = 0;
    ssize_t room = self->capacity - self->write_end, rest = data->length - done;
    hold(self, data->data + done, rest < room ? rest : room);
    return rest <= room ? small_int(data->length) : raise_would_block(done + room);
}

static bool fits(const Buffered *self, ssize_t size) {
    return size <= self->capacity - self->write_end && size < self->capacity;
}

static NOINLINE Value write_slowly(Value value, const BufferView *data) {
    ENTERED Buffered *self = buffered_enter(value, "write to");
    if (!self || !buffered_rewind(self)) return FAILURE;
    if (fits(self, data->length)) return hold_rest(self, data, 0);
    if (!buffered_drain(self))
        return error_catch(BlockingIOError) ? hold_rest(self, data, 0) : FAILURE;
    ssize_t done = 0;
    while (data->length - done >= self->capacity) {
        ssize_t count = buffered_raw_write(self, data->data + done, data->length - done);
        if (count == IO_WOULD_BLOCK) break;
        if (count == IO_FAILED || !signals_check()) return FAILURE;
        done += count;
    }
    return hold_rest(self, data, done);
}

Value buffered_write(Value value, const Arg *args) {
    Buffered *self = as_buffered(value);
    const BufferView *data = args[0].view;
    if (self->lock.owner || self->read_end || !self->storage || !fits(self, data->length) ||
        !file_is_plain_and_open(self->raw))
        return write_slowly(value, data);
    hold(self, data->data, data->length);
    return small_int(data->length);
}

Value buffered_flush(Value value, const Arg *args) {
    ENTERED Buffered *self = buffered_enter(value, "flush of");
    return none_or_failure(self && buffered_drain(self) && buffered_rewind(self));
}
