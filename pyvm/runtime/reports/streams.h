/* Writing to Python's own streams from C. */
#pragma once

#include "pyvm/memory/value.h"

/* sys.stdout, sys.stderr or the like; NULL with nothing raised if it is missing or None. */
Value standard_stream(Value name);

/* The format is that of `str_printf`. */
MUST_USE bool stream_printf(Value stream, const char *format, ...);
MUST_USE bool stream_flush(Value stream);

/* To sys.stderr, or to descriptor 2 if that fails. Keeps any pending exception. */
void error_stream_printf(const char *format, ...);
/* Flushes sys.stderr and sys.stdout, dropping failures. Keeps any pending exception. */
void standard_streams_flush(void);
