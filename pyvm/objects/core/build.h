/* Making small values from C data. */
#pragma once

#include <stdarg.h>

#include "pyvm/memory/value.h"

/* One letter for each argument; several make a tuple, as do parentheses.
 *
 *   v Value (NULL gives None)    V Value, consumed (NULL means that making it failed)
 *   i int    n ssize_t or int64_t    u uint64_t    b bool    d double
 *   s UTF-8 C string (NULL gives None)    y bytes, from a pointer and a ssize_t
 *   (...) tuple    [...] list    {...} dict of alternating keys and values */
Value value_build(const char *format, ...);
Value value_vbuild(const char *format, va_list arguments);
