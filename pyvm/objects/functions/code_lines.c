/* The ways in which a code object shows its line table. */
#include "lib/code/line_table.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/code_parts.h"
#include "pyvm/objects/text/builder.h"

static LineCursor cursor_of(const Code *code) {
    return line_cursor(bytes_text(code->line_table), code->first_line);
}

bool code_drops_columns;

Value code_accept_line_table(const Code *code, Value table) {
    if (LIKELY(!code_drops_columns)) return retain(table);
    SCOPED_BUFFER out = {0};
    LineWriter writer = {&out, code->first_line};
    for (LineCursor run = line_cursor(bytes_text(table), code->first_line); line_cursor_next(&run);)
        line_writer_add(&writer, (CodePosition){run.position.line, run.position.line, -1, -1},
                        run.end - run.start);
    return out.failed ? raise_memory_error()
                      : bytes_from(buffer_text(&out).data, (ssize_t)out.length);
}

int code_line_at(const Code *code, int offset) {
    if (offset < 0) return code->first_line;
    LineCursor cursor = cursor_of(code);
    return line_cursor_seek(&cursor, offset / 2).line;
}

static Value number_or_none(int number) {
    return number == -1 ? NONE : small_int(number);
}

Value code_lines(Value self, const Arg *args) {
    OWNED Value ranges = code_load(as_code(self)) ? list_new(0) : NULL;
    if (!ranges) return FAILURE;
    LineCursor cursor = cursor_of(as_code(self));
    for (bool more = line_cursor_next(&cursor); more;) {
        int64_t start = cursor.start, end;
        int line = cursor.position.line;
        do
            end = cursor.end;
        while ((more = line_cursor_next(&cursor)) && cursor.position.line == line);
        Value range = TUPLE(small_int(2 * start), small_int(2 * end), number_or_none(line));
        if (!list_append_steal(ranges, range)) return FAILURE;
    }
    return value_iter(ranges);
}

Value code_positions(Value self, const Arg *args) {
    OWNED Value positions = code_load(as_code(self)) ? list_new(0) : NULL;
    if (!positions) return FAILURE;
    for (LineCursor cursor = cursor_of(as_code(self)); line_cursor_next(&cursor);) {
        CodePosition place = cursor.position;
        OWNED Value item = TUPLE(number_or_none(place.line), number_or_none(place.end_line),
                                 number_or_none(place.column), number_or_none(place.end_column));
        for (int word = cursor.start; word < cursor.end; word++)
            if (!item || !list_append(positions, item)) return FAILURE;
    }
    return value_iter(positions);
}

/* Steps too large for a pair of bytes are taken in parts, the offset's first. */
static void append_deltas(Builder *out, int64_t offset, int64_t line) {
    for (; offset > UINT8_MAX; offset -= UINT8_MAX)
        builder_append_bytes(out, (uint8_t[]){UINT8_MAX, 0}, 2);
    do {
        int64_t step = line > INT8_MAX ? INT8_MAX : line < INT8_MIN ? INT8_MIN : line;
        builder_append_bytes(out, (uint8_t[]){(uint8_t)offset, (uint8_t)step}, 2);
        offset = 0;
        line -= step;
    } while (line != 0);
}

Value code_line_deltas(Value self) {
    if (!warn(DeprecationWarning, 1, "co_lnotab is deprecated, use co_lines instead.") ||
        !code_load(as_code(self)))
        return FAILURE;
    BYTES_BUILDER(out);
    int64_t word = 0, line = as_code(self)->first_line;
    for (LineCursor cursor = cursor_of(as_code(self)); line_cursor_next(&cursor);) {
        if (cursor.position.line == -1 || cursor.position.line == line) continue;
        append_deltas(&out, 2 * (cursor.start - word), cursor.position.line - line);
        word = cursor.start;
        line = cursor.position.line;
    }
    return builder_finish(&out);
}
