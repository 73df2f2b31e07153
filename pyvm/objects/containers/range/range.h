/* What range, its iterators and slice need from one another. Every number here is an exact int. */
#pragma once

#include "pyvm/objects/containers/iterators/iterators.h"

Value range_new(Value start, Value stop, Value step);
/* `start + index * step` */
Value range_advance(Value start, Value index, Value step);
/* Yields `length` numbers. */
Value range_iterator_new(Value start, Value step, Value length);

/* The tuple `slice.indices(length)`. */
Value slice_indices(Value slice, Value length);
