/* "Did you mean ...?" for a misspelt name. */
#pragma once

#include "pyvm/memory/value.h"

/* The TypeError for a keyword that is none of a function's, naming one that is a few edits away. */
COLD void *raise_unknown_keyword(Value function_name, Value keyword, const Value *candidates,
                                 ssize_t count);
