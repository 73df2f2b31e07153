/* Flushing and colour. */
#include "lib/output/output.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/file.h"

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

void output_start_file(Output *output, const char *name) {
    if (output->follows_file) buffer_format(&output->buffer, "\n==> %s <==\n", name);
    output->follows_file = true;
}
