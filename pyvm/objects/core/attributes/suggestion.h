/* "Did you mean ...?" for a misspelt name. */
#pragma once

#include "pyvm/memory/value.h"

/* The candidate that is a few edits away from `name`, or NULL; never raises. All are str. */
Value closest_name_peek(Value name, const Value *candidates, ssize_t count);
