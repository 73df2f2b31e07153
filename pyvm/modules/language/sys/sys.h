/* The parts of the sys module. */
#pragma once

#include "pyvm/objects/api.h"

/* Adds what describes this build: versions, limits and names. */
MUST_USE bool sys_add_facts(Value module);
/* Adds what the command line and the environment decided. */
MUST_USE bool sys_add_settings(Value module);
Value sys_library_module_names(void);

/* Those that a program may replace, and those that look at threads and frames. */
extern const NativeDef sys_hook_functions[], sys_thread_functions[], sys_tracing_functions[];

Value sys_set_digit_limit(Value module, const Arg *args);
