/* Command-line options, declared as a table from which both parsing and --help come. */
#pragma once

#include <stdbool.h>

#include "lib/base/buffer.h"

enum { MAX_OPTIONS = 32 };

/* Exactly one of `flag`, `count` and `value` is set:
 *     {"full", .help = "keep every level", .flag = &full} */
typedef struct Option {
    const char *name; /* without the dashes; may be NULL if it has a letter */
    char letter;
    const char *help;
    bool *flag;
    int *count;
    const char **value;
    const char *value_name; /* shown in the help: "FILE", or choices such as "exec|eval" */
} Option;

/* Stores the options found in argv, and moves the operands to argv[1] and on. Returns how many
 * there are, or -1 with a message in `error`. `options` ends with {0}. */
int options_parse(const Option *options, int argc, char **argv, Buffer *error);

/* Appends a line of help for each option. */
void options_describe(const Option *options, Buffer *out);
