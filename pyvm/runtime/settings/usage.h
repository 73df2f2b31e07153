/* What pyvm says about itself. The functions that return a number give the exit status. */
#pragma once

#include <stdbool.h>

#include "lib/base/version.h"

/* The release of CPython whose behaviour is the specification. */
#define LANGUAGE_MICRO_VERSION 16
#define LANGUAGE_FULL_VERSION LANGUAGE_VERSION ".16"

#if defined(__x86_64__)
#define MULTIARCH "x86_64-linux-gnu"
#elif defined(__aarch64__)
#define MULTIARCH "aarch64-linux-gnu"
#else
#define MULTIARCH ""
#endif

#ifdef __clang__
#define COMPILER_NAME "Clang " __clang_version__
#else
#define COMPILER_NAME "GCC " __VERSION__
#endif

/* sys.version, in the shape that the platform module parses. */
#define VERSION_LINE LANGUAGE_FULL_VERSION " (pyvm " PROJECT_VERSION ") [" COMPILER_NAME "]"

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
