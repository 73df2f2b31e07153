/* The classes of the _functools module. */
#pragma once

#include "pyvm/objects/core/type.h"

extern Type partial_type, cached_function_type;
