/* An entry starts with a byte 1FFFFWWW: its form, and its words less one. Forms 0 to 9 stay on the
 * line and pack both columns with one more byte; the others are named below. */
#include "lib/code/line_table.h"

enum {
    FORM_ONE_LINE = 10, /* to 12: the line moves on by 0 to 2; two bytes of columns */
    FORM_NO_COLUMNS = 13,
    FORM_LONG = 14,
    FORM_NO_POSITION = 15,
    MAX_RUN = 8,
};

static int read_byte(LineCursor *cursor) {
    return cursor->next < cursor->limit ? *cursor->next++ : 0;
}

/* Six bits a byte, lowest first; 64 marks that more follow. */
static uint32_t read_number(LineCursor *cursor) {
    uint32_t value = 0;
    for (unsigned shift = 0, byte = 64; byte & 64; shift += 6) {
        byte = (unsigned)read_byte(cursor);
        if (shift < 32) value |= (byte & 63) << shift;
    }
    return value;
}

static int wrapping_add(int a, uint32_t b) {
    return (int)((uint32_t)a + b);
}

static int read_line(LineCursor *cursor) {
    uint32_t step = read_number(cursor);
    return cursor->line = wrapping_add(cursor->line, step & 1 ? -(step >> 1) : step >> 1);
}

static CodePosition read_position(LineCursor *cursor, int form) {
    if (form == FORM_NO_POSITION) return NO_CODE_POSITION;
    if (form < FORM_ONE_LINE) {
        int packed = read_byte(cursor), column = form << 3 | packed >> 4;
        return (CodePosition){cursor->line, cursor->line, column, column + (packed & 15)};
    }
    if (form < FORM_NO_COLUMNS) {
        cursor->line = wrapping_add(cursor->line, (uint32_t)(form - FORM_ONE_LINE));
        int column = read_byte(cursor);
        return (CodePosition){cursor->line, cursor->line, column, read_byte(cursor)};
    }
    int line = read_line(cursor);
    if (form == FORM_NO_COLUMNS) return (CodePosition){line, line, -1, -1};
    int end_line = wrapping_add(line, read_number(cursor));
    int column = wrapping_add(-1, read_number(cursor));
    return (CodePosition){line, end_line, column, wrapping_add(-1, read_number(cursor))};
}

bool line_cursor_next(LineCursor *cursor) {
    if (cursor->next >= cursor->limit) return false;
    int head = *cursor->next++;
    cursor->start = cursor->end;
    cursor->end = wrapping_add(cursor->end, (head & 7) + 1);
    cursor->position = read_position(cursor, head >> 3 & 15);
    return true;
}

CodePosition line_cursor_seek(LineCursor *cursor, int word) {
    while (cursor->end <= word)
        if (!line_cursor_next(cursor)) return NO_CODE_POSITION;
    return cursor->position;
}

static void write_head(Buffer *out, int form, int words) {
    buffer_append_byte(out, 0x80 | form << 3 | (words - 1));
}

static void write_number(Buffer *out, uint32_t value) {
    for (; value >= 64; value >>= 6)
        buffer_append_byte(out, (int)(64 | (value & 63)));
    buffer_append_byte(out, (int)value);
}

static void write_step(Buffer *out, int64_t step) {
    write_number(out, (uint32_t)(step < 0 ? -step << 1 | 1 : step << 1));
}

static void write_entry(LineWriter *writer, CodePosition at, int words) {
    Buffer *out = writer->out;
    if (at.line < 0) {
        write_head(out, FORM_NO_POSITION, words);
        return;
    }
    int64_t step = (int64_t)at.line - writer->line;
    writer->line = at.line;
    bool has_columns = at.column >= 0 && at.end_column >= 0;
    bool is_narrow =
        has_columns && at.end_line == at.line && at.column < 128 && at.end_column < 128;
    if (is_narrow && step == 0 && at.column < 80 && (unsigned)(at.end_column - at.column) < 16) {
        write_head(out, at.column >> 3, words);
        buffer_append_byte(out, (at.column & 7) << 4 | (at.end_column - at.column));
    } else if (is_narrow && step >= 0 && step < 3) {
        write_head(out, FORM_ONE_LINE + (int)step, words);
        buffer_append(out, (char[]){(char)at.column, (char)at.end_column}, 2);
    } else if (!has_columns && (at.end_line == at.line || at.end_line < 0)) {
        write_head(out, FORM_NO_COLUMNS, words);
        write_step(out, step);
    } else {
        write_head(out, FORM_LONG, words);
        write_step(out, step);
        write_number(out, (uint32_t)at.end_line - (uint32_t)at.line);
        write_number(out, (uint32_t)at.column + 1);
        write_number(out, (uint32_t)at.end_column + 1);
    }
}

void line_writer_add(LineWriter *writer, CodePosition position, int words) {
    for (; words > 0; words -= MAX_RUN)
        write_entry(writer, position, words < MAX_RUN ? words : MAX_RUN);
}
