/* Instance attributes.
 *
 * An instance keeps its attributes' values in slots of its own, and its shape says which name is
 * in which slot. Instances that got the same names in the same order share a shape. Shapes belong
 * to one class and live as long as it does, so a cache that has checked the class's version may
 * compare shapes by address.
 *
 * An instance that outgrows its slots, loses an attribute or has its __dict__ taken changes to a
 * dict shape: slot 0 then holds an ordinary dict. A class whose instances overflow starts later
 * ones with more slots. Once nothing else holds the dict, a slow access moves the values back. */
#pragma once

#include "pyvm/objects/core/type.h"

struct Shape {
    uint16_t count;    /* slots in use; the rest are uninitialised. 1 for a dict shape. */
    uint16_t capacity; /* at least 1 */
    bool is_dict;
    Value name; /* interned; of slot `count - 1` */
    Shape *parent;
    Shape *first_child, *next_sibling;
};

typedef struct Attributes {
    Shape *shape;
    Value slots[];
} Attributes;

/* NULL if the value's type lacks TYPE_ATTRIBUTES. */
Attributes *attributes_of(Value value);

/* The slot of an interned name, or -1. */
int shape_find(const Shape *shape, Value name);

/* The instance's live __dict__. */
Value attributes_dict(Value value);
/* Moves the values of a dict shape back into slots, if that cannot be observed. */
void attributes_try_inline(Value value);

/* The __dict__ attribute, for a built-in type's table of properties. */
bool attributes_set_dict(Value value, Value dict);
#define DICT_PROPERTY                                                                              \
    { "__dict__", attributes_dict, attributes_set_dict }
