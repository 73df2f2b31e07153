/* Decoded source text, with the table that turns its offsets into lines and columns. */
#pragma once

#include "lib/base/diagnostic.h"
#include "lib/base/scan.h"

/* Offsets are 32 bits wide, and columns are ints. */
enum { MAX_SOURCE_SIZE = 1 << 30 };

typedef struct Source {
    Text text;     /* UTF-8, without the BOM, and with its line ends as they were */
    Text encoding; /* of the file */
    bool has_bom;
    VECTOR(uint32_t) line_starts; /* of each line so far; LF, CRLF and CR all end a line */
} Source;

/* Fills the line table, for a source that no tokenizer has read. */
void source_index_lines(Arena *arena, Source *source);

static inline uint32_t source_line_start(const Source *source, uint32_t line) {
    return source->line_starts.items[line - 1];
}

/* The line that holds the byte at `offset`. */
uint32_t source_line_at(const Source *source, uint32_t offset);

/* The text of a line, with its line end. */
Text source_line(const Source *source, uint32_t line);

/* Each offset past the text counts as one character. */
int source_count_characters(const Source *source, uint32_t start, uint32_t end);

/* Where `offset` is on `line`, in characters from 0. */
static inline int source_column(const Source *source, uint32_t line, uint32_t offset) {
    return source_count_characters(source, source_line_start(source, line), offset);
}

/* The place of the bytes from `start` to `end`, as an error gives it. */
Span source_span(const Source *source, uint32_t start, uint32_t end);

/* Gives `error` the text of the line where it starts. */
void source_quote_line(const Source *source, Arena *arena, Diagnostic *error, bool with_line_end);

/* Records an error that was prepared earlier. Always returns false. */
bool source_report(Diagnostics *diagnostics, const Diagnostic *error);
