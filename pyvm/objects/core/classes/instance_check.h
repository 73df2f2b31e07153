/* The parts of isinstance() and issubclass() that ask no hook. */
#pragma once

#include "pyvm/objects/core/type.h"

/* `value.__class__`, or its type where that attribute is missing. */
Value value_claimed_class(Value value);
/* type.__instancecheck__ and type.__subclasscheck__. */
int class_has_instance(Value class, Value instance);
int class_has_subclass(Value class, Value derived);
/* Whether the __class__ of its instances is always the type itself. */
bool claims_only_its_type(Type *type);
