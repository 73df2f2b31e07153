/* The writer of pickles. It chooses the same opcodes, batches and frames as CPython's. */
#pragma once

#include "lib/base/spread.h"
#include "pyvm/modules/formats/pickle/format.h"
#include "pyvm/objects/text/builder.h"

enum { FRAME_HEADER_SIZE = 9 };

typedef struct MemoEntry {
    Value object; /* owned, so that its address is not used again */
    size_t index;
} MemoEntry;

/* The objects written so far, by address. */
typedef struct Memo {
    MemoEntry *entries;
    size_t capacity, count;
} Memo;

typedef struct Pickler {
    Object header;
    Value write; /* NULL for dumps() */
    Value dispatch_table, buffer_callback;
    Value persistent_id, reducer_override; /* the hooks, only while dumping */
    Memo memo;
    ssize_t frame_start; /* of the open frame's header, or -1 */
    int protocol;
    int is_binary, is_fast; /* `bin` and `fast`, which skips the memo */
    bool is_framing, fixes_imports, is_running;
    Builder output; /* started with each pickle */
} Pickler;

/* The object's entry, or the empty one where it belongs. */
static inline MemoEntry *memo_place(const Memo *memo, Value object) {
    size_t position = hash_spread(value_bits(object) >> 3);
    for (;; position++) {
        MemoEntry *entry = &memo->entries[position & (memo->capacity - 1)];
        if (!entry->object || entry->object == object) return entry;
    }
}

/* NULL if the object has not been written. */
static inline const MemoEntry *memo_find(const Memo *memo, Value object) {
    const MemoEntry *entry = memo->entries ? memo_place(memo, object) : NULL;
    return entry && entry->object ? entry : NULL;
}

MUST_USE bool memo_store(Memo *memo, Value object, size_t index);
void memo_clear(Memo *memo);

void output_open_frame(Pickler *self);
void output_close_frame(Pickler *self);
/* What has been written, as bytes; the output starts afresh. */
Value output_take(Pickler *self);
/* Passes it to the file. */
MUST_USE bool pickler_flush(Pickler *self);

static ALWAYS_INLINE void emit_bytes(Pickler *self, const void *data, size_t size) {
    if (UNLIKELY(self->frame_start < 0 && self->is_framing)) output_open_frame(self);
    builder_append_under(&self->output, byte_span(data, (ssize_t)size), 0);
}

/* An opcode and `width` bytes of a number, least first. */
static ALWAYS_INLINE void emit_number(Pickler *self, uint8_t opcode, uint64_t number,
                                      size_t width) {
    if (UNLIKELY(self->frame_start < 0 && self->is_framing)) output_open_frame(self);
    if (!builder_reserve(&self->output, 1 + sizeof number, 0)) return;
    uint8_t *end = self->output.data + self->output.length;
    self->output.length += 1 + (ssize_t)width;
    *end = opcode;
    if (width) memcpy(end + 1, &number, sizeof number);
}

static ALWAYS_INLINE void emit(Pickler *self, uint8_t opcode) {
    emit_number(self, opcode, 0, 0);
}

/* An opcode, a str's UTF-8, and a newline. An opcode of 0 is left out. */
MUST_USE bool emit_line_steal(Pickler *self, uint8_t opcode, Value line);
/* An opcode, a length of `width` bytes, and the data. Long data goes past frames and straight to
 * the file, as `source` if that is not NULL. */
MUST_USE bool emit_payload(Pickler *self, uint8_t opcode, size_t width, Text data, Value source);
MUST_USE bool emit_memo_put(Pickler *self, Value object);
void emit_memo_get(Pickler *self, const MemoEntry *entry);

MUST_USE bool save(Pickler *self, Value object);
/* None, True or False. */
void emit_singleton(Pickler *self, Value object);
MUST_USE bool save_int(Pickler *self, Value value);
MUST_USE bool save_float(Pickler *self, Value value);
MUST_USE bool save_str(Pickler *self, Value string);
/* A bytes, bytearray or PickleBuffer: 1 if it was one, 0 if not, -1 on failure. */
int save_binary(Pickler *self, Value object);
/* Anything that is not of a built-in data type. */
MUST_USE bool save_instance(Pickler *self, Value object);
/* From what __reduce__ returns. A NULL `recipe` means that making it failed. */
MUST_USE bool save_recipe_steal(Pickler *self, Value recipe, Value object);
/* The items of an iterator, in batches: for a list, or pairs for a dict. */
MUST_USE bool save_batches(Pickler *self, Value iterator, bool are_pairs);
