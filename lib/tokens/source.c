/* Lines and columns of source text. A text without a last line end is taken to have one, so its
 * table ends with a line that starts one byte past the text. */
#include "lib/tokens/source.h"

#include "lib/unicode/utf8.h"

void source_index_lines(Arena *arena, Source *source) {
    Text text = source->text;
    uint32_t start = 0;
    VECTOR_PUSH(arena, &source->line_starts, start);
    for (uint32_t offset = 0; offset < text.length; offset++) {
        size_t size = line_end_size(text_slice(text, offset, text.length));
        if (size == 0) continue;
        start = offset + size;
        offset = start - 1;
        VECTOR_PUSH(arena, &source->line_starts, start);
    }
    if (start < text.length) VECTOR_PUSH(arena, &source->line_starts, text.length + 1);
}

uint32_t source_line_at(const Source *source, uint32_t offset) {
    size_t low = 1, high = source->line_starts.count;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (source_line_start(source, middle) <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

Text source_line(const Source *source, uint32_t line) {
    Text text = source->text;
    if (line == 0 || line > source->line_starts.count) return TEXT("");
    size_t start = source_line_start(source, line);
    if (start >= text.length) return TEXT("");
    Text rest = text_slice(text, start, text.length);
    text_take_line(&rest);
    return text_slice(text, start, text.length - rest.length);
}

int source_count_characters(const Source *source, uint32_t start, uint32_t end) {
    int count = 0;
    for (uint32_t offset = start; offset < end; offset++)
        count += offset >= source->text.length || !utf8_is_continuation(source->text.data[offset]);
    return count;
}

Span source_span(const Source *source, uint32_t start, uint32_t end) {
    uint32_t line = source_line_at(source, start), end_line = source_line_at(source, end);
    return (Span){(int)line, source_column(source, line, start) + 1, (int)end_line,
                  source_column(source, end_line, end) + 1};
}

void source_quote_line(const Source *source, Arena *arena, Diagnostic *error, bool with_line_end) {
    Text line = text_without_line_end(source_line(source, error->span.line));
    error->source_line = text_format(arena, "%.*s%s", TEXT_ARG(line), with_line_end ? "\n" : "");
}

bool source_report(Diagnostics *diagnostics, const Diagnostic *error) {
    diagnostics_error(diagnostics, error->type, error->span, "%.*s", TEXT_ARG(error->message));
    diagnostics->last_error->source_line = error->source_line;
    return false;
}
