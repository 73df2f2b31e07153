/* The main program. */
#pragma once

#include "lib/base/text.h"
#include "pyvm/memory/value.h"

/* Runs what the command line names, and returns the exit status. */
int program_run(void);
/* Whether it ended with an uncaught KeyboardInterrupt. */
extern bool program_was_interrupted;

/* Runs a code object in __main__. NULL means that making it failed. */
MUST_USE bool program_run_code_steal(Value code);
/* Runs a source file there, without making it the program. */
MUST_USE bool program_run_source_file(const char *path);
