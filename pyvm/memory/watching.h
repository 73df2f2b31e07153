/* Hearing of every allocation, at no cost to the fast paths: while there is a watcher, no size
 * class has a current pool, and each pool that has served it counts down from one. */
#pragma once

#include "pyvm/memory/pool.h"

/* Both may allocate and free. A release may be of a block that was allocated before. */
typedef struct MemoryWatcher {
    void (*allocated)(void *block, size_t size);
    void (*released)(void *block);
} MemoryWatcher;

extern const MemoryWatcher *memory_watcher;

/* NULL stops it. */
void memory_watch(const MemoryWatcher *watcher);

/* For the allocator. The block may be NULL. */
static inline void *memory_tell_allocated(void *block, size_t size) {
    if (UNLIKELY(memory_watcher) && block) memory_watcher->allocated(block, size);
    return block;
}

static inline void memory_tell_released(void *block) {
    if (UNLIKELY(memory_watcher)) memory_watcher->released(block);
}
