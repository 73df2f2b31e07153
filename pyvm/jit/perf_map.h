/* The file from which Linux perf names compiled code. */
#pragma once

#include "pyvm/jit/unit.h"

/* Sets `jit_options.perf_map`, unless the file cannot be made. */
void perf_map_start(void);
void perf_map_add(const Unit *unit);
