/* Gives the fields of a structure or a union their offsets, as the C compiler would. With `_pack_`,
 * a run of bit fields fills whole integers of the declared type. */
#pragma once

#include "pyvm/modules/optional/_ctypes/ctypes.h"

typedef struct Placement {
    ssize_t next_bit; /* the first that is free */
    ssize_t end;      /* in bytes, with the whole of any bit field's integer */
    ssize_t alignment;
    ssize_t open_unit; /* where the integer of the last field starts, or -1 if it had no width */
    int packing;
    bool is_union, is_swapped, has_pointer, is_irregular;
} Placement;

/* Starts after the fields that the class inherits. */
MUST_USE bool placement_start(Placement *at, Layout *layout);
void placement_add(Placement *at, Field *field);
/* With the padding after the last field. */
ssize_t placement_size(const Placement *at);
