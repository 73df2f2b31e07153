/* What becomes of exceptions that nothing catches. */
#pragma once

#include "pyvm/objects/core/native/native.h"

/* Prints an exception to a stream, or to sys.stderr for NULL. Never raises. */
void exception_display(Value exception, Value stream);

/* Passes the pending exception to sys.excepthook, and keeps it in sys.last_exc. If it or what the
 * hook raises is a SystemExit, the process ends. */
void report_uncaught(void);

/* The body of sys.unraisablehook. */
Value unraisable_hook(Value module, const Arg *args);
