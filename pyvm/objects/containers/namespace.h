/* types.SimpleNamespace. */
#pragma once

#include "pyvm/objects/core/type.h"

extern Type namespace_type;

/* With the entries of a dict, which may be NULL, as its attributes. */
Value namespace_new(Value entries);
