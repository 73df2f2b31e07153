/* The cycle collector.
 *
 * Objects that can be part of a cycle, or be weakly referenced, live in pools of their own, and
 * the pool keeps one byte of state for each: there is no header before the object. Collections
 * start only at the interpreter's safe points, never inside an allocation. */
#pragma once

#include "pyvm/memory/value.h"

/* Called for each reference an object holds. It accepts NULL and values that are not objects. */
typedef void (*Visit)(Value referent, void *context);

/* Uninitialised memory for an object of a TYPE_COLLECTED type, tracked as young. The caller fills
 * it in before any Python code runs. Raises MemoryError. */
MUST_USE void *collector_allocate(size_t size);
void collector_free(void *object);

/* An untracked object is left alone by collections, which suits one that holds only atoms. */
void collector_track(Object *object);
void collector_untrack(Object *object);
bool collector_is_tracked(const Object *object);

/* Runs the collection that SAFE_POINT_COLLECT asked for. */
void collector_run_due(void);
