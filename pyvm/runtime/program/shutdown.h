/* The end of the interpreter. */
#pragma once

#include "pyvm/memory/value.h"

/* Joins threads, runs exit functions, flushes and finalizes. Returns the process's exit status,
 * which is `status` unless output was lost. */
int runtime_finish(int status);

/* Takes the pending SystemExit, prints its message if it has one, and gives its status. */
int system_exit_status(void);

/* Set by the views, if any is on. Returns whether all their output was written. */
extern bool (*finish_reports)(void);

/* Set by the atexit module. */
extern void (*run_exit_functions)(void);
