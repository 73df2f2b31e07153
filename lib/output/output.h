/* Where a tool writes. Views append to `buffer`; the driver writes it out, and reports failure. */
#pragma once

#include "lib/base/buffer.h"

typedef struct Output {
    Buffer buffer;
    bool is_terminal;
    bool colour;
    bool follows_file;
    int descriptor;
    int error; /* errno of the first failed write */
} Output;

/* Uses colour if `descriptor` is a terminal and the environment allows. */
Output output_to(int descriptor);

/* Writes out the buffer and empties it. */
void output_flush(Output *output);

/* Keeps memory small: a view that can no longer fail calls this now and then. */
static inline void output_flush_if_large(Output *output) {
    if (output->buffer.length >= 60 << 10) output_flush(output);
}

/* In a text view, heads each file but the first with its name. */
void output_start_file(Output *output, const char *name);

/* X(name, its ANSI parameters) */
#define STYLES(X)                                                                                  \
    X(PLAIN, "0")                                                                                  \
    X(HEADING, "1")                                                                                \
    X(FAINT, "2")                                                                                  \
    X(ERROR, "1;31")                                                                               \
    X(LITERAL, "32")                                                                               \
    X(LABEL, "33")                                                                                 \
    X(KIND, "34")                                                                                  \
    X(KEYWORD, "35")                                                                               \
    X(NAME, "36")

typedef enum Style {
#define X(name, parameters) STYLE_##name,
    STYLES(X)
#undef X
} Style;

void output_switch_style(Output *output, Style style);

/* Sets the colour of what follows, if colour is on. End with STYLE_PLAIN. */
static inline void output_style(Output *output, Style style) {
    if (UNLIKELY(output->colour)) output_switch_style(output, style);
}

static inline void output_styled(Output *output, Style style, Text text) {
    output_style(output, style);
    buffer_append_text(&output->buffer, text);
    output_style(output, STYLE_PLAIN);
}
