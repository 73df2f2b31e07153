/* Walking, emptying and finalizing any object, by what its type and bases declare. */
#pragma once

#include "pyvm/objects/core/type.h"
#include "pyvm/objects/core/upcalls.h"

/* Visits every reference that an object holds, its heap type included. */
void object_traverse(Value object, Visit visit, void *context);
/* Drops those references, but not the one to its type. */
void object_clear(Value object);

/* Whether its type has a `finalize` that has not run, and that has something to do. */
bool object_awaits_finalizer(const Object *object);
/* Runs such a finalizer. Keeps any pending exception. */
void object_finalize(Value object);

/* gc.collect(): how many unreachable objects were found. Does nothing during a collection. */
ssize_t collector_collect(Generation oldest);
/* Starts automatic collections, or stops them. */
void collector_enable(bool enabled);

/* Compiled code sets this while it frees objects or collects, which it counts on to change nothing
 * else. Whatever is about to do more calls `side_effects_begin` first. */
extern bool side_effects_are_unexpected;

static inline void side_effects_begin(void) {
    if (LIKELY(!side_effects_are_unexpected)) return;
    side_effects_are_unexpected = false;
    leave_compiled_code();
}
