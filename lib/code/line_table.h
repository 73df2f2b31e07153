/* co_linetable: the source position of each word of bytecode, in runs of up to eight words. The
 * reader stays within the table whatever it holds. */
#pragma once

#include "lib/base/buffer.h"

/* Columns are UTF-8 bytes from 0. -1 stands for None. */
typedef struct CodePosition {
    int line, end_line, column, end_column;
} CodePosition;

#define NO_CODE_POSITION ((CodePosition){-1, -1, -1, -1})

typedef struct LineCursor {
    int start, end; /* the words of the current run */
    CodePosition position;
    const uint8_t *next, *limit;
    int line; /* what the next entry is relative to */
} LineCursor;

/* A cursor before the first run. */
static inline LineCursor line_cursor(Text table, int first_line) {
    const uint8_t *bytes = (const uint8_t *)table.data;
    return (LineCursor){0, 0, NO_CODE_POSITION, bytes, bytes + table.length, first_line};
}

/* Moves to the next run. Returns false at the end. */
bool line_cursor_next(LineCursor *cursor);

/* Moves forward to the run that holds `word`, and returns its position. */
CodePosition line_cursor_seek(LineCursor *cursor, int word);

/* `LineWriter writer = {&buffer, first_line}` */
typedef struct LineWriter {
    Buffer *out;
    int line;
} LineWriter;

/* Gives the next `words` words this position. It does not join them to the run before. */
void line_writer_add(LineWriter *writer, CodePosition position, int words);
