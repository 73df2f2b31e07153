/* Conversions of the binder that modules also apply to values of their own. */
#pragma once

#include "pyvm/memory/value.h"

/* os.fspath(): a str or a bytes. */
Value value_to_path(Value value);
/* The same as a bytes, which holds no NUL. */
Value value_to_path_bytes(Value value);
/* The UTF-8 of a str, which lasts as long as the str does. Raises ValueError if it holds a NUL. */
const char *str_to_c_string(Value string);
/* An int that is not negative, or an object whose fileno() gives one. -1 on failure. */
int value_to_descriptor(Value value);
