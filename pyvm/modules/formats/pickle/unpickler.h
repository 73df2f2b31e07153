/* The reader of pickles: a stack machine. */
#pragma once

#include "lib/base/buffer.h"
#include "pyvm/modules/formats/pickle/format.h"
#include "pyvm/objects/containers/value_stack.h"

#define UnpicklingError (pickle_state.unpickling_error)

typedef struct Unpickler {
    Object header;
    Value read, read_line, peek; /* the file's methods; all NULL for loads(), and `peek` may be */
    Value chunk;                 /* the bytes that `next` points into, for a file */
    Value encoding, errors;      /* for Python 2's strings */
    Value buffers;               /* an iterator, or NULL */
    /* The memo: a list of what has the indexes from 0 up, and a dict of the rest. Either may be
     * NULL. */
    Value memo, sparse_memo;
    const char *next, *end;
    const char *unread; /* from here on the chunk was only peeked at, and is still in the file */
    int protocol;
    bool fixes_imports, is_running;
} Unpickler;

/* One load. Python code cannot reach its stack. */
typedef struct Machine {
    Unpickler *input;
    ValueStack stack;
    ssize_t floor; /* the depth at the innermost mark */
    Buffer floors; /* the `floor` before each mark */
} Machine;

/* These two lend bytes until the next read. NULL on failure. */
const char *input_refill(Unpickler *self, size_t size);

static ALWAYS_INLINE const char *input_take(Unpickler *self, size_t size) {
    if (UNLIKELY(size > (size_t)(self->end - self->next))) return input_refill(self, size);
    self->next += size;
    return self->next - size;
}

/* Without its newline. */
MUST_USE bool input_line(Unpickler *self, Text *line);
/* Moves the file to where the pickle has been read to. */
MUST_USE bool input_settle(Unpickler *self);

MUST_USE bool unpickler_remember(Unpickler *self, int64_t index, Value object);
Value unpickler_recall_sparse(Unpickler *self, int64_t index);

static ALWAYS_INLINE Value unpickler_recall(Unpickler *self, int64_t index) {
    if (LIKELY(self->memo && (uint64_t)index < (uint64_t)list_length(self->memo)))
        return retain(list_peek(self->memo, index));
    return unpickler_recall_sparse(self, index);
}

/* Runs the opcodes up to STOP. */
Value machine_run(Unpickler *input);

/* The opcodes that have their operand as a line of text. */
Value parse_text_value(Unpickler *self, PickleOpcode opcode, Text line);
/* A Python 2 str. */
Value decode_old_string(Unpickler *self, Text data);

/* The steps that make and fill in instances. Operands may be NULL if making them failed. */
Value find_global(Unpickler *self, Value module, Value name);
Value find_extension(Unpickler *self, int64_t code);
Value instantiate_classic(Value class, Value arguments);
/* `keywords` is NULL for NEWOBJ. */
Value instantiate_new(Value class, Value arguments, Value keywords);
MUST_USE bool restore_state(Value instance, Value state);
/* For APPENDS, SETITEMS and ADDITEMS. */
MUST_USE bool add_to_sequence(Value target, const Value *items, ssize_t count);
MUST_USE bool add_to_mapping(Value target, const Value *items, ssize_t count);
MUST_USE bool add_to_set(Value target, const Value *items, ssize_t count);
Value next_outside_buffer(Unpickler *self);
Value read_only_view(Value buffer);
