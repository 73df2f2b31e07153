/* Taking text apart: lines, which end in LF, CRLF or CR as those of Python source do, and words. */
#pragma once

#include "lib/base/text.h"

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* The size of the line end at the start of `text`, or 0 if there is none. */
static inline size_t line_end_size(Text text) {
    if (text_starts_with(text, TEXT("\r\n"))) return 2;
    return text.length > 0 && is_line_end(text.data[0]);
}

/* Removes the first line and its end from `*rest`, and returns the line without the end. */
Text text_take_line(Text *rest);

Text text_without_line_end(Text line);

/* What follows the run of `characters` that starts the text. */
Text text_skip_any(Text text, const char *characters);

/* Whether `part` is one of those between the separators. */
bool text_has_part(Text text, char separator, const char *part);
