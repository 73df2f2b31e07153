/* Drives the streams of compression libraries. Output is written straight into the bytes that is
 * returned, which doubles as it fills. */
#include "pyvm/modules/formats/compression/stream.h"

#include <limits.h>
#include <sys/param.h>

enum { USUAL_FIRST_SIZE = 16 * 1024, LARGEST_WINDOW = 1 << 30 };

static ssize_t next_capacity(const Pump *pump, ssize_t capacity) {
    ssize_t first = pump->first_size > 0 ? pump->first_size : USUAL_FIRST_SIZE;
    ssize_t wanted = capacity ? 2 * capacity : first;
    return pump->limit >= 0 ? MIN(wanted, pump->limit) : wanted;
}

Value pump_run(Pump *pump) {
    ssize_t capacity = next_capacity(pump, 0), length = 0;
    OWNED Value output = bytes_new(capacity);
    while (output) {
        unsigned offered = (unsigned)MIN(pump->input_left, LARGEST_WINDOW);
        unsigned room = (unsigned)MIN(capacity - length, LARGEST_WINDOW);
        Window window = {pump->input, as_bytes(output)->data + length, offered,
                         room,        offered == pump->input_left,     pump->action};
        Progress progress = pump->step(pump->stream, &window);
        unsigned used = offered - window.input_left, made = room - window.output_left;
        if (used) pump->input += used;
        pump->input_left -= used;
        length += made;
        if (progress == STEP_FAILED) return FAILURE;
        pump->is_done = progress == STEP_DONE;
        bool is_starved = window.output_left > 0 && (pump->input_left == 0 || used + made == 0);
        if (pump->is_done || is_starved || length == pump->limit) break;
        if (length < capacity) continue;
        capacity = next_capacity(pump, capacity);
        output = bytes_resize_steal(output, capacity);
    }
    return bytes_resize_steal(take(&output), length);
}

Value compressor_compress(Value self, const Arg *args) {
    Compressor *compressor = (Compressor *)self;
    HOLD_LATCH(&compressor->latch);
    if (compressor->is_flushed) return raise_error(ValueError, "Compressor has been flushed");
    Pump pump = pump_from(compressor->step, self, false, args[0].view);
    return pump.input_left ? pump_run(&pump) : bytes_new(0);
}

Value compressor_flush(Value self, const Arg *args) {
    Compressor *compressor = (Compressor *)self;
    HOLD_LATCH(&compressor->latch);
    if (compressor->is_flushed) return raise_error(ValueError, "Repeated call to flush()");
    compressor->is_flushed = true;
    Pump pump = pump_from(compressor->step, self, true, NULL);
    return pump_run(&pump);
}

void *decompressor_new(Type *type, StreamStep step, const char *end_message) {
    Decompressor *self = object_new(type);
    if (!self) return NULL;
    self->unused_data = bytes_new(0);
    self->step = step;
    self->end_message = end_message;
    self->needs_input = true;
    return self;
}

/* Makes the pump read what was left over, and then its own input. */
static bool join_backlog(Decompressor *self, Pump *pump) {
    ByteArray *backlog = as_bytearray(self->backlog);
    if (pump->input_left && !bytearray_append(self->backlog, pump->input, pump->input_left))
        return false;
    pump->input = backlog->data + self->backlog_start;
    pump->input_left = backlog->length - self->backlog_start;
    return true;
}

/* The rest is copied only once it is the smaller half, so that small reads stay linear. */
static bool keep_backlog(Decompressor *self, const Pump *pump) {
    if (self->backlog) {
        self->backlog_start = as_bytearray(self->backlog)->length - pump->input_left;
        if (self->backlog_start <= pump->input_left) return true;
    }
    self->backlog_start = 0;
    replace_steal(&self->backlog, bytearray_from(pump->input, pump->input_left));
    return self->backlog != NULL;
}

static bool settle_input(Decompressor *self, const Pump *pump, bool is_cut_short) {
    self->is_at_end = pump->is_done;
    self->needs_input =
        !pump->is_done && !pump->input_left && !(is_cut_short && self->drains_before_input);
    if (pump->input_left && !pump->is_done) return keep_backlog(self, pump);
    if (pump->input_left)
        replace_steal(&self->unused_data, bytes_from(pump->input, pump->input_left));
    release(take(&self->backlog));
    return self->unused_data != NULL;
}

Value decompressor_decompress(Value self, const Arg *args) {
    Decompressor *decompressor = (Decompressor *)self;
    HOLD_LATCH(&decompressor->latch);
    if (decompressor->is_at_end) return raise_error(EOFError, "%s", decompressor->end_message);
    Pump pump = pump_from(decompressor->step, self, 0, args[0].view);
    pump.limit = args[1].integer;
    if (decompressor->backlog && !join_backlog(decompressor, &pump)) return FAILURE;
    OWNED Value output = pump_run(&pump);
    if (!output) {
        release(take(&decompressor->backlog));
        return FAILURE;
    }
    bool is_cut_short = as_bytes(output)->length == pump.limit;
    return settle_input(decompressor, &pump, is_cut_short) ? take(&output) : FAILURE;
}

const MemberDef decompressor_members[] = {
    {"eof", offsetof(Decompressor, is_at_end), MEMBER_BOOL, .doc = "Whether the stream has ended."},
    {"unused_data", offsetof(Decompressor, unused_data), MEMBER_VALUE,
     .doc = "What came after the end of the stream."},
    {"needs_input", offsetof(Decompressor, needs_input), MEMBER_BOOL,
     .doc = "Whether more output has to wait for more input."},
    {0},
};
