/* What the rest of the VM asks of _io. */
#pragma once

#include "pyvm/memory/value.h"

/* A text stream for descriptor 0, 1 or 2, set up as Python sets up sys.stdin and its kin; or None
 * if the descriptor is closed. */
Value io_standard_stream(int descriptor, const char *encoding, const char *errors, bool unbuffered);

/* open(): the one object that both builtins and _io hold. */
Value io_open_function(void);

/* `stream.write(text)`, for a str. It goes straight to a plain TextIOWrapper or StringIO. */
MUST_USE bool io_write_text(Value stream, Value text);
/* Whether nobody can tell if the stream is given several pieces of ASCII one by one or joined. */
bool io_only_gathers(Value stream);
