/* The descriptor behind each field of a namedtuple, which the interpreter can read through. */
#pragma once

#include "pyvm/objects/core/type.h"

typedef struct TupleGetter {
    Object header;
    Value doc;
    ssize_t index; /* not checked against any tuple's length, and may be negative */
} TupleGetter;

extern Type tuple_getter_type;
