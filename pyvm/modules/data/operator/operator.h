/* What the _operator module is made of, and shares. */
#pragma once

#include "pyvm/objects/core/type.h"

extern Type attribute_getter_type, item_getter_type, method_caller_type;

/* `compare_digest(a, b)`, in a time that depends only on the length of `b`. */
Value operator_compare_digest(Value module, const Arg *args);
