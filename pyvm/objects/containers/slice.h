/* slice. */
#pragma once

#include "pyvm/objects/core/type.h"

typedef struct Slice {
    Object header;
    Value start, stop, step;
} Slice;

typedef struct SliceRange {
    ssize_t start, stop, step;
    ssize_t length; /* set by `slice_fit` */
} SliceRange;

extern Type slice_type;

static inline bool is_slice(Value value) {
    return has_type(value, &slice_type);
}

Value slice_new(Value start, Value stop, Value step);

/* A bound of a slice, by __index__ and clipped to ssize_t. None leaves `*result` as it is. */
MUST_USE bool slice_bound(Value bound, ssize_t *result);

/* Two steps, because converting the bounds can run code that changes the sequence's length. */
MUST_USE bool slice_unpack(Value slice, SliceRange *range);
void slice_fit(SliceRange *range, ssize_t sequence_length);
