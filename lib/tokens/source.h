/* Decoded source text, with the table that turns its offsets into lines and columns. */
#pragma once

#include "lib/base/diagnostic.h"

/* Offsets are 32 bits wide, and columns are ints. */
enum { MAX_SOURCE_SIZE = 1 << 30 };

typedef struct Source {
    Text text;     /* UTF-8, without the BOM, and with its line ends as they were */
    Text encoding; /* of the file */
    bool has_bom;
    VECTOR(uint32_t) line_starts; /* of each line so far; LF, CRLF and CR all end a line */
} Source;

/* Lines count from 1, columns from 0. */
typedef struct SourcePoint {
    int line, column;
} SourcePoint;

/* Fills the line table, for a source that no tokenizer has read. */
void source_index_lines(Arena *arena, Source *source);

static inline uint32_t source_line_start(const Source *source, uint32_t line) {
    return source->line_starts.items[line - 1];
}

/* The line that holds the byte at `offset`. */
uint32_t source_line_at(const Source *source, uint32_t offset);

/* The text of a line, with its line end. */
Text source_line(const Source *source, uint32_t line);

/* Where `offset` is on `line`, in characters. Each offset past the text counts as one more. */
int source_column(const Source *source, uint32_t line, uint32_t offset);

/* The place of the bytes from `start` to `end`, as an error gives it. */
Span source_span(const Source *source, uint32_t start, uint32_t end);

/* Records an error with the text of its line. Always returns false. */
COLD bool source_error_list(const Source *source, Diagnostics *diagnostics, DiagnosticType type,
                            Span span, const char *format, va_list arguments)
    __attribute__((format(printf, 5, 0)));

/* The size of the line end at the start of `text`, or 0 if there is none. */
static inline size_t line_end_size(Text text) {
    if (text_starts_with(text, TEXT("\r\n"))) return 2;
    return text.length > 0 && (text.data[0] == '\n' || text.data[0] == '\r');
}
