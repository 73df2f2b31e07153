/* Audit hooks. C code raises events with `audit`, from upcalls.h. */
#pragma once

#include "pyvm/memory/value.h"

MUST_USE bool audit_add_hook(Value hook);
/* Whether any hook listens, for an event whose arguments are costly to make. */
bool audit_is_active(void);
/* `arguments` is a tuple. */
MUST_USE bool audit_raise(Value event, Value arguments);
