/* The built-in functions, by topic. */
#pragma once

#include "pyvm/objects/core/native/native.h"

extern const NativeDef builtin_object_functions[], builtin_number_functions[];
extern const NativeDef builtin_iteration_functions[], builtin_console_functions[];
extern const NativeDef builtin_evaluation_functions[];

/* What `anext(iterator, default)` returns: it gives the default in place of StopAsyncIteration. */
Value awaitable_with_default(Value awaitable, Value fallback);
