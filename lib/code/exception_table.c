/* An entry is four numbers: start, length, target, and depth with the "lasti" bit below it. Each
 * has six bits a byte, highest first. */
#include "lib/code/exception_table.h"

enum { MORE_FOLLOWS = 64, STARTS_ENTRY = 128, MAX_NUMBER_BYTES = 5 };

static int read_number(ExceptionCursor *cursor) {
    int value = 0;
    for (int count = 0; count < MAX_NUMBER_BYTES && cursor->next < cursor->limit; count++) {
        int byte = *cursor->next++;
        value = value << 6 | (byte & 63);
        if (!(byte & MORE_FOLLOWS)) return value;
    }
    cursor->malformed = true;
    return 0;
}

bool exception_cursor_next(ExceptionCursor *cursor, ExceptionEntry *entry) {
    if (cursor->next >= cursor->limit || cursor->malformed) return false;
    entry->start = read_number(cursor);
    entry->end = entry->start + read_number(cursor);
    entry->target = read_number(cursor);
    int depth = read_number(cursor);
    entry->depth = depth >> 1;
    entry->push_offset = depth & 1;
    return !cursor->malformed;
}

static void write_number(Buffer *table, int value, int mark) {
    for (int shift = 6 * (MAX_NUMBER_BYTES - 1); shift > 0; shift -= 6) {
        if (value >> shift == 0) continue;
        buffer_append_byte(table, mark | MORE_FOLLOWS | (value >> shift & 63));
        mark = 0;
    }
    buffer_append_byte(table, mark | (value & 63));
}

void exception_table_append(Buffer *table, ExceptionEntry entry) {
    write_number(table, entry.start, STARTS_ENTRY);
    write_number(table, entry.end - entry.start, 0);
    write_number(table, entry.target, 0);
    write_number(table, entry.depth << 1 | entry.push_offset, 0);
}
