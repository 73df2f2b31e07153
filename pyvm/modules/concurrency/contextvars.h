/* Context variables, for other native modules. */
#pragma once

#include "pyvm/objects/core/type.h"

extern Type context_type;

/* contextvars.copy_context(). */
Value context_copy_current(void);
/* `context.run(callable, ...)`. */
Value context_run(Value context, Value callable, const Call *call);

/* A ContextVar without a default. */
Value context_variable_new(Value name);
/* Its value in the running context, or NULL; never raises. */
Value context_variable_peek(Value variable);
MUST_USE bool context_variable_store(Value variable, Value value);
