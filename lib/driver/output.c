/* Flushing, colour and Graphviz labels. */
#include "lib/driver/output.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/unicode/utf8.h"

Output output_to(int descriptor) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool is_terminal = isatty(descriptor);
    bool plain = (no_colour && *no_colour) || (terminal && strcmp(terminal, "dumb") == 0);
    return (Output){
        .descriptor = descriptor, .is_terminal = is_terminal, .colour = is_terminal && !plain};
}

void output_flush(Output *output) {
    if (!output->error && output->buffer.failed) output->error = ENOMEM;
    if (!output->error && !file_write_descriptor(output->descriptor, buffer_text(&output->buffer)))
        output->error = errno;
    output->buffer.length = 0;
}

void output_switch_style(Output *output, Style style) {
    static const char codes[][8] = {
#define X(name, parameters) "\033[" parameters "m",
        STYLES(X)
#undef X
    };
    buffer_append_string(&output->buffer, codes[style]);
}

void dot_append_escaped(Buffer *out, Text text) {
    SCOPED_BUFFER valid = {0};
    utf8_append_replacing(&valid, text);
    out->failed |= valid.failed;
    for (size_t at = 0; at < valid.length; at++) {
        unsigned char c = (unsigned char)valid.data[at];
        if (c == '\n')
            buffer_append_string(out, "\\l");
        else if (c == '"' || c == '\\')
            buffer_append(out, (char[]){'\\', (char)c}, 2);
        else if (c == '&')
            buffer_append_string(out, "&amp;");
        else if (c < ' ' || c == 0x7F)
            buffer_format(out, "\\\\x%02x", c);
        else
            buffer_append_byte(out, c);
    }
}

void output_start_file(Output *output, const char *name) {
    if (output->follows_file) buffer_format(&output->buffer, "\n==> %s <==\n", name);
    output->follows_file = true;
}
