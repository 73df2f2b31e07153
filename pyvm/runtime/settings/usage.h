/* The text of --help and --version. The functions that return a number give the exit status. */
#pragma once

#include <stdbool.h>

typedef enum {
    USAGE_OPTIONS = 1 << 0,
    USAGE_VARIABLES = 1 << 1,
    USAGE_EXTRA_OPTIONS = 1 << 2,
    USAGE_ALL = USAGE_OPTIONS | USAGE_VARIABLES | USAGE_EXTRA_OPTIONS,
} UsagePart;

int usage_print(UsagePart parts);
int usage_print_version(bool in_full);
/* To standard error, after a complaint about the command line. */
void usage_print_hint(void);
