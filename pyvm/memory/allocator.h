/* Raw memory. Small blocks come from pools of one size class, large ones from the system.
 * The caller holds the interpreter lock. Blocks are aligned to 8 bytes. */
#pragma once

#include "pyvm/memory/pool.h"

/* The parts of `memory_allocate` and `memory_free` that go to the system. */
MUST_USE void *memory_allocate_large(size_t size);
void memory_free_large(void *block);

/* These raise MemoryError and return NULL on failure, which includes a size above SSIZE_MAX. */
MUST_USE static ALWAYS_INLINE void *memory_allocate(size_t size) {
    if (UNLIKELY(size > POOL_SMALL_LIMIT)) return memory_allocate_large(size);
    return pool_allocate(SPACE_PLAIN, pool_small_class(size));
}

MUST_USE void *memory_allocate_zeroed(size_t size);
MUST_USE void *memory_allocate_array(size_t count, size_t item_size);
/* `block` may be NULL. On failure it is left as it was. */
MUST_USE void *memory_resize(void *block, size_t size);
MUST_USE void *memory_resize_array(void *block, size_t count, size_t item_size);

/* Accepts NULL. */
static ALWAYS_INLINE void memory_free(void *block) {
    if (LIKELY(is_pooled(block)))
        pool_free(block);
    else if (block)
        memory_free_large(block);
}

/* How many bytes of the block may be used: at least what was asked for. */
size_t memory_usable_size(const void *block);

/* How many blocks are allocated, objects of every kind included. */
size_t memory_block_count(void);

static inline void memory_free_variable(const void *variable) {
    memory_free(*(void *const *)variable);
}

/* Frees a block when its variable's scope ends. */
#define FREED __attribute__((cleanup(memory_free_variable)))
