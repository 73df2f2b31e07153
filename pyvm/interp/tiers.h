/* What the interpreter needs from the JIT, which lies above it. */
#pragma once

#include "pyvm/interp/routine.h"

/* While suspended, all code runs in the interpreter with its usual handlers. Calls nest. */
void jit_suspend(bool suspended);
