/* A pickler's memo and its output, which from protocol 4 is cut into frames. */
#include "pyvm/modules/formats/pickle/pickler.h"

enum { SMALLEST_FRAME = 4, LONG_PAYLOAD = 64 * 1024 };

static bool memo_grow(Memo *memo) {
    size_t capacity = !memo->capacity ? 16 : memo->capacity * (memo->capacity < 1 << 16 ? 4 : 2);
    Memo larger = {memory_allocate_zeroed(capacity * sizeof(MemoEntry)), capacity, memo->count};
    if (!larger.entries) return false;
    for (size_t position = 0; position < memo->capacity; position++)
        if (memo->entries[position].object)
            *memo_place(&larger, memo->entries[position].object) = memo->entries[position];
    memory_free(memo->entries);
    *memo = larger;
    return true;
}

bool memo_store(Memo *memo, Value object, size_t index) {
    if (memo->count * 3 >= memo->capacity * 2 && !memo_grow(memo)) return false;
    MemoEntry *entry = memo_place(memo, object);
    if (!entry->object) {
        entry->object = retain(object);
        memo->count++;
    }
    entry->index = index;
    return true;
}

void memo_clear(Memo *memo) {
    Memo old = *memo;
    *memo = (Memo){0};
    for (size_t position = 0; position < old.capacity; position++)
        release(old.entries[position].object);
    memory_free(old.entries);
}

void output_open_frame(Pickler *self) {
    self->frame_start = self->output.length;
    builder_append_repeated(&self->output, PICKLE_FRAME, FRAME_HEADER_SIZE);
}

void output_close_frame(Pickler *self) {
    ssize_t start = self->frame_start;
    self->frame_start = -1;
    if (start < 0 || self->output.failed) return;
    uint8_t *header = self->output.data + start;
    uint64_t size = (uint64_t)(self->output.length - start - FRAME_HEADER_SIZE);
    if (size >= SMALLEST_FRAME) {
        memcpy(header + 1, &size, sizeof size);
    } else {
        memmove(header, header + FRAME_HEADER_SIZE, size);
        self->output.length -= FRAME_HEADER_SIZE;
    }
}

Value output_take(Pickler *self) {
    output_close_frame(self);
    return builder_finish(&self->output);
}

static bool write_steal(Pickler *self, Value data) {
    OWNED Value held = data;
    return held && discard_steal(value_call(self->write, ARGUMENTS(held)));
}

bool pickler_flush(Pickler *self) {
    return write_steal(self, output_take(self));
}

bool emit_line_steal(Pickler *self, uint8_t opcode, Value line) {
    OWNED Value held = line;
    size_t length;
    const char *text = held ? str_utf8(held, &length) : NULL;
    if (!text) return false;
    if (opcode) emit(self, opcode);
    emit_bytes(self, text, length);
    emit(self, '\n');
    return true;
}

bool emit_payload(Pickler *self, uint8_t opcode, size_t width, Text data, Value source) {
    if (LIKELY(data.length < LONG_PAYLOAD)) {
        emit_number(self, opcode, data.length, width);
        builder_append_under(&self->output, byte_span(data.data, (ssize_t)data.length), 0);
        return true;
    }
    output_close_frame(self);
    builder_append_character(&self->output, opcode);
    builder_append_bytes(&self->output, &data.length, (ssize_t)width);
    if (!self->write) {
        builder_append_under(&self->output, byte_span(data.data, (ssize_t)data.length), 0);
        return true;
    }
    OWNED Value payload = source ? retain(source) : bytes_from(data.data, (ssize_t)data.length);
    return payload && pickler_flush(self) && write_steal(self, take(&payload));
}

static void emit_memo_index(Pickler *self, size_t index, uint8_t text, uint8_t narrow,
                            uint8_t wide) {
    if (!self->is_binary) {
        emit(self, text);
        builder_append_integer(&self->output, (int64_t)index);
        builder_append_character(&self->output, '\n');
    } else if (index <= UINT8_MAX) {
        emit_number(self, narrow, index, 1);
    } else {
        emit_number(self, wide, index, 4);
    }
}

bool emit_memo_put(Pickler *self, Value object) {
    if (self->is_fast) return true;
    size_t index = self->memo.count;
    if (index > UINT32_MAX)
        return raise_error(pickle_state.pickling_error, "memo id too large for LONG_BINPUT");
    if (self->protocol >= 4)
        emit(self, PICKLE_MEMOIZE);
    else
        emit_memo_index(self, index, PICKLE_PUT, PICKLE_BINPUT, PICKLE_LONG_BINPUT);
    return memo_store(&self->memo, object, index);
}

void emit_memo_get(Pickler *self, const MemoEntry *entry) {
    emit_memo_index(self, entry->index, PICKLE_GET, PICKLE_BINGET, PICKLE_LONG_BINGET);
}
