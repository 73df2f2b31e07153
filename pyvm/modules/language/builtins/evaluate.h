/* The built-in functions that compile, run and import code. */
#pragma once

#include "pyvm/objects/core/native/native.h"

/* compile, eval, exec, __import__ and breakpoint, for the `builtins` module. */
extern const NativeDef evaluation_functions[];
