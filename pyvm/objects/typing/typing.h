/* The objects behind type hints: `list[int]`, `int | str`, type parameters and `type` statements.
 */
#pragma once

#include "pyvm/objects/core/type.h"

extern Type generic_alias_type, union_type;

/* `origin[arguments]`; the arguments are a tuple or a single value. */
Value generic_alias_new(Value origin, Value arguments);
/* The | slot of everything that can be in a union. */
Value union_or(Value left, Value right);
Value union_members_peek(Value self);

/* The interpreter's intrinsics. What is named `evaluate` is a function, called at first use. */
Value intrinsic_type_variable(Value name);
Value intrinsic_type_variable_with_bound(Value name, Value evaluate);
Value intrinsic_type_variable_with_constraints(Value name, Value evaluate);
Value intrinsic_parameter_specification(Value name);
Value intrinsic_type_variable_tuple(Value name);
Value intrinsic_set_type_parameter_default(Value parameter, Value evaluate);
Value intrinsic_set_function_type_parameters(Value function, Value parameters);
Value intrinsic_subscript_generic(Value parameters);
/* From a tuple of the name, the type parameters or None, and `evaluate`. */
Value intrinsic_type_alias(Value parts);
