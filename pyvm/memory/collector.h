/* The memory of objects that the cycle collector knows.
 *
 * Objects that can be part of a cycle, or be weakly referenced, live in pools of their own, and
 * the pool keeps one byte of state for each: there is no header before the object. A free block's
 * state is zero, which also means "young and tracked", so allocating does not touch it. A block
 * whose count is zero is free, unfinished or dying, and collections leave it alone. They start only
 * at the interpreter's safe points, never inside an allocation. */
#pragma once

#include "pyvm/memory/pool.h"

typedef enum {
    GENERATION_YOUNG,
    GENERATION_MIDDLE,
    GENERATION_OLD,
    GENERATION_FROZEN, /* by gc.freeze(): never collected */
    GENERATION_COUNT,
} Generation;

enum {
    STATE_GENERATION = 3,
    STATE_UNTRACKED = 1 << 2,
    STATE_AGE = STATE_GENERATION | STATE_UNTRACKED, /* untracked is older than any generation */
    STATE_FINALIZED = 1 << 3,
    STATE_WEAKLY_REFERENCED = 1 << 4,
    STATE_UNREACHED = 1 << 5, /* during a collection: not yet known to be alive */
    STATE_GARBAGE = 1 << 6,   /* found dead, and held by the collection until it ends */
    STATE_LEAF = 1 << 7,      /* during a collection: marking need not look inside */
};

/* Called for each reference an object holds. It accepts NULL and values that are not objects. */
typedef void (*Visit)(Value referent, void *context);

/* Of an object from `collector_allocate`; a static one has no state. */
static ALWAYS_INLINE uint8_t *collector_state(const void *object) {
    Pool *pool = pool_of(object);
    return &pool->states[((uintptr_t)object & (POOL_SIZE - 1)) * pool->reciprocal >> 32];
}

/* Uninitialised memory for an object of a TYPE_COLLECTED type, tracked as young. The caller fills
 * it in before any Python code runs. Raises MemoryError. */
MUST_USE static ALWAYS_INLINE void *collector_allocate(size_t size) {
    if (UNLIKELY(size > POOL_SMALL_LIMIT)) return pool_allocate_large(size);
    return pool_allocate(SPACE_COLLECTED, pool_small_class(size));
}

static ALWAYS_INLINE void collector_free(void *object) {
    ((Object *)object)->count = 0;
    *collector_state(object) = 0;
    pool_free(object);
}

/* An untracked object is left alone by collections, which suits one that holds only atoms. A
 * collection untracks such tuples, so code that refills a tuple must track it again. These three
 * take an object of a TYPE_COLLECTED type. */
static ALWAYS_INLINE bool collector_is_tracked(const Object *object) {
    return !is_immortal(object) && !(*collector_state(object) & STATE_UNTRACKED);
}

static ALWAYS_INLINE void collector_untrack(Object *object) {
    if (!is_immortal(object)) *collector_state(object) |= STATE_UNTRACKED;
}

/* For a list that does not hold its objects: whether one may still be handed to a program. */
static inline bool collector_is_alive(const Object *object) {
    return is_immortal(object) ||
           (object->count > 0 && !(*collector_state(object) & STATE_GARBAGE));
}

void collector_make_young(Object *object);

static ALWAYS_INLINE void collector_track(Object *object) {
    if (!is_immortal(object) && (*collector_state(object) & STATE_UNTRACKED))
        collector_make_young(object);
}

/* Runs the collection that SAFE_POINT_COLLECT asked for. */
void collector_run_due(void);
