/* Pools: aligned runs of equal blocks, which serve the allocator and the collector alike.
 *
 * Each size class allocates from its current pool's free list. A block is freed onto the list of
 * its own pool, found by masking its address, and one counter tells when that pool needs attention.
 * Pools come from a single range of addresses, so one comparison tells their blocks from malloc's.
 */
#pragma once

#include "pyvm/memory/upcalls.h"
#include "pyvm/memory/value.h"

enum {
    POOL_SIZE = 32 * 1024,
    POOL_STEP = 8,          /* between small size classes */
    POOL_SMALL_LIMIT = 512, /* the largest small block */
    POOL_SMALL_CLASSES = POOL_SMALL_LIMIT / POOL_STEP + 1,
    POOL_MEDIUM_CLASSES = 32, /* for collected objects only: eight to each doubling */
    POOL_MEDIUM_LIMIT = POOL_SMALL_LIMIT << POOL_MEDIUM_CLASSES / 8,
    POOL_CLASSES = POOL_SMALL_CLASSES + POOL_MEDIUM_CLASSES,
};

typedef enum { SPACE_PLAIN, SPACE_COLLECTED, SPACE_COUNT } Space;

/* It overlays an Object, so that the collector can tell a free block by its count of zero. */
typedef struct FreeBlock {
    int64_t zero;
    struct FreeBlock *next;
} FreeBlock;

typedef struct PoolLink {
    struct PoolLink *next, *previous;
} PoolLink;

typedef enum { POOL_CURRENT, POOL_WAITING, POOL_FULL, POOL_OVERSIZED } PoolRole;

typedef struct Pool {
    FreeBlock *free;
    int32_t countdown;   /* of frees until `pool_settle` */
    uint32_t reciprocal; /* 2^32 / block_size, rounded up */
    uint8_t space, size_class, role;
    uint8_t generation; /* no tracked object in the pool is younger */
    bool scanned;       /* the running collection's search for roots has been here */
    int16_t bias;       /* countdown + bias blocks are in use */
    uint16_t first;     /* the offset of the first block */
    uint16_t capacity;
    uint16_t carved;  /* how many blocks have ever been on the free list */
    uint16_t granted; /* this pool's share of the count of young objects */
    int16_t deferred; /* what watching has taken off the countdown; see watching.h */
    bool is_watched;
    size_t block_size;
    PoolLink waiting; /* among the pools of its class that have room */
    PoolLink peers;   /* among the pools of its generation */
    struct Pool *next_with_garbage;
    uint8_t states[]; /* of a collected pool's objects, by offset / block_size */
} Pool;

typedef struct Heap {
    uintptr_t base, size; /* the range that pools come from */
    Pool *current[SPACE_COUNT][POOL_CLASSES];
} Heap;

extern Heap heap;

/* Finds another pool for a class that has run out, and allocates. Raises MemoryError. */
MUST_USE void *pool_refill(Space space, size_t size_class);
/* A collected block of any size above the small ones. Raises MemoryError. */
MUST_USE void *pool_allocate_large(size_t size);
/* Deals with a pool that has become empty, or is worth allocating from again. */
void pool_settle(Pool *pool);

/* What a debug build does in place of `pool_take` and `pool_put`: see stress.h. */
MUST_USE void *stress_allocate(Space space, size_t size_class);
void stress_free(void *block);

static ALWAYS_INLINE bool is_pooled(const void *block) {
    return (uintptr_t)block - heap.base < heap.size;
}

static ALWAYS_INLINE Pool *pool_of(const void *block) {
    return (Pool *)((uintptr_t)block & -(uintptr_t)POOL_SIZE);
}

static ALWAYS_INLINE size_t pool_small_class(size_t size) {
    return (size + POOL_STEP - 1) / POOL_STEP;
}

static inline int pool_blocks_in_use(const Pool *pool) {
    return pool->countdown + pool->bias;
}

static ALWAYS_INLINE void *pool_take(Space space, size_t size_class) {
    Pool *pool = heap.current[space][size_class];
    FreeBlock *block = pool->free;
    if (UNLIKELY(!block)) return pool_refill(space, size_class);
    pool->free = block->next;
    pool->countdown++;
    return block;
}

static ALWAYS_INLINE void pool_put(void *memory) {
    FreeBlock *block = memory;
    Pool *pool = pool_of(block);
    block->next = pool->free;
    pool->free = block;
    if (UNLIKELY(--pool->countdown == 0)) pool_settle(pool);
}

static ALWAYS_INLINE void *pool_allocate(Space space, size_t size_class) {
    return DEBUG_BUILD ? stress_allocate(space, size_class) : pool_take(space, size_class);
}

static ALWAYS_INLINE void pool_free(void *block) {
    if (DEBUG_BUILD)
        stress_free(block);
    else
        pool_put(block);
}
