/* What the gc module may hand to a program.
 *
 * Native code trusts the objects that only it holds: a tuple that it is filling in, a list of pairs
 * that it made itself. So a census shows only what a program could have come by in other ways. */
#pragma once

#include "pyvm/memory/collector.h"

/* As `object_traverse`, but with the contents of each private container in its place. */
void census_visit_referents(Value object, Visit visit, void *context);

/* A list of the tracked objects of some generations. With `targets`, of those that refer to one. */
Value census_take(Generation youngest, Generation oldest, const Value *targets, ssize_t count);
