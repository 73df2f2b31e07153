/* The kinds of attribute lookup, for the object model's own use and for caches. */
#pragma once

#include "pyvm/objects/core/type.h"
#include "pyvm/objects/text/str.h"

/* These two look as object.__getattribute__ and type.__getattribute__ do, but return NULL with
 * nothing raised if they find nothing. */
Value object_find_attribute(Value self, Value name);
Value class_find_attribute(Value self, Value name);
/* The same for a module; they also ask its __getattr__. */
Value module_find_attribute(Value self, Value name);

/* The `get_attribute` slot of a class that has object's __getattribute__ and a __getattr__. */
Value object_get_attribute_or_hook(Value self, Value name);
Value class_get_attribute(Value self, Value name);
Value module_get_attribute(Value self, Value name);

/* False, with a TypeError, unless the name is a str. */
MUST_USE bool attribute_name_check(Value name);

/* Shapes and the lookup cache compare names by address. */
static ALWAYS_INLINE Value attribute_name_interned(Value name) {
    return LIKELY(as_str(name)->is_interned) ? retain(name) : str_intern_steal(retain(name));
}

/* Whether what a class has under a name comes before the instance's own attribute. */
static ALWAYS_INLINE bool is_data_getter(Value found) {
    return found && type_of(found)->descriptor_set && type_of(found)->descriptor_get;
}
