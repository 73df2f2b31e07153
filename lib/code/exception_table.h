/* co_exceptiontable: which handler covers each range of bytecode. The reader stays within the table
 * whatever it holds; whether the numbers make sense is for its caller to check. */
#pragma once

#include "lib/base/buffer.h"

typedef struct ExceptionEntry {
    int start, end, target; /* in words; `end` is exclusive */
    int depth;              /* of the stack, before the handler's own items are pushed */
    bool push_offset;       /* "lasti": the raising instruction's offset is pushed too */
} ExceptionEntry;

typedef struct ExceptionCursor {
    const uint8_t *next, *limit;
    bool malformed; /* an entry was cut short, or a number was too large */
} ExceptionCursor;

static inline ExceptionCursor exception_cursor(Text table) {
    const uint8_t *bytes = (const uint8_t *)table.data;
    return (ExceptionCursor){bytes, bytes + table.length, false};
}

/* Returns false at the end, or if the entry is malformed. */
bool exception_cursor_next(ExceptionCursor *cursor, ExceptionEntry *entry);

void exception_table_append(Buffer *table, ExceptionEntry entry);
