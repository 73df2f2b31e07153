/* What the whole interpreter shares. All of it lives until the process ends. */
#pragma once

#include "pyvm/memory/value.h"

typedef struct Runtime {
    Value builtins, sys;    /* the dicts of those modules */
    Value modules;          /* the original sys.modules */
    bool stays_interactive; /* a prompt follows the program, even after SystemExit */
    bool is_finalizing;
} Runtime;

extern Runtime runtime;
