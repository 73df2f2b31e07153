/* What aliases and unions share: showing their arguments, and filling in their type variables. */
#pragma once

#include "pyvm/objects/text/builder.h"

/* Writes a type as it would appear in an annotation. */
MUST_USE bool annotation_append(Builder *out, Value annotation);
/* The type variables within a tuple of arguments, in order, made at first use in `*cache`. */
Value parameters_of(Value arguments, Value *cache);
/* The arguments of `self[item]`. */
Value substitute_parameters(Value self, Value arguments, Value parameters, Value item);

/* The __name__ of the running code's module, or None. */
Value calling_module_name(void);

extern Type type_variable_type, parameter_specification_type, type_variable_tuple_type;
extern Type specification_args_type, specification_kwargs_type, type_alias_type;
extern Object no_default_object;

/* typing.Generic, made at first use. */
Value generic_class_peek(void);
/* The same tuple, with each TypeVarTuple unpacked. */
Value parameters_unpacked(Value parameters);
/* The __reduce__ of objects that pickle finds by their __name__. */
Value reduce_by_name(Value self, const Arg *args);
