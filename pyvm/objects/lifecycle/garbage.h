/* Finding the objects that only cycles keep alive. No Python code runs here. */
#pragma once

#include "pyvm/memory/generations.h"

/* Dead objects, with a reference to each. They are marked in their pools and listed nowhere, so a
 * collection still works when memory has run out. */
typedef struct Garbage {
    Pool *pools; /* linked by `next_with_garbage`; each has some */
    size_t count;
} Garbage;

/* Searches the generations up to `oldest`, and moves all their objects to `target`. Returns how
 * many are alive. */
size_t garbage_find(Generation oldest, Generation target, Garbage *garbage);
/* After finalizers have run: lets go of whatever they have made reachable again. */
void garbage_drop_resurrected(Garbage *garbage);

typedef struct GarbageCursor {
    Pool *pool;
    size_t index; /* of the next block to look at */
    Object *object;
} GarbageCursor;

static ALWAYS_INLINE bool garbage_advance(GarbageCursor *cursor) {
    for (; cursor->pool; cursor->pool = cursor->pool->next_with_garbage, cursor->index = 0) {
        const uint8_t *states = pool_states(cursor->pool);
        while (cursor->index < cursor->pool->carved) {
            if (!(states[cursor->index++] & STATE_GARBAGE)) continue;
            cursor->object = pool_block(cursor->pool, cursor->index - 1);
            return true;
        }
    }
    return false;
}

#define FOR_EACH_GARBAGE(each, garbage)                                                            \
    for (GarbageCursor each = {(garbage)->pools}; garbage_advance(&(each));)
