/* The life of a pool: current until it runs out, then full, then waiting once enough of its blocks
 * are free, and back to its arena when all are. `countdown` reaches zero exactly at the last two
 * changes; a current pool's never does. A collection lays a current pool to rest until its class
 * next allocates, so that later collections need not read it. */
#include "pyvm/memory/pool.h"

#include <limits.h>

#include "pyvm/memory/arena.h"
#include "pyvm/memory/generations.h"
#include "pyvm/memory/stress.h"
#include "pyvm/memory/system.h"
#include "pyvm/memory/watching.h"

enum {
    /* Blocks are put on the free list a page at a time, so a little-used class touches little. */
    CARVING_SIZE = 4096,
    /* A full pool waits until this fraction is free, or each of its blocks would cost a refill. */
    REUSE_FRACTION = 8,
    MEDIUM_STEP_BITS = 3,
    CACHE_LINE = 64,
};

static Pool no_pool;

Heap heap = {.current = {[0 ... SPACE_COUNT - 1] = {[0 ... POOL_CLASSES - 1] = &no_pool}}};

const MemoryWatcher *memory_watcher;
static Pool *parked[SPACE_COUNT][POOL_CLASSES]; /* the current pools, while there is a watcher */

static Pool *resting[SPACE_COUNT][POOL_CLASSES]; /* current pools that `heap` does not show */

static PoolLink waiting_pools[SPACE_COUNT][POOL_CLASSES];

static size_t medium_class(size_t size) {
    int doublings = __builtin_clzll(POOL_SMALL_LIMIT) - __builtin_clzll(size - 1);
    size_t start = (size_t)POOL_SMALL_LIMIT << doublings;
    size_t step = (size - 1 - start) / (start >> MEDIUM_STEP_BITS);
    return POOL_SMALL_CLASSES + ((size_t)doublings << MEDIUM_STEP_BITS) + step;
}

static size_t class_block_size(size_t size_class) {
    if (size_class * POOL_STEP < sizeof(FreeBlock)) return sizeof(FreeBlock);
    if (size_class < POOL_SMALL_CLASSES) return size_class * POOL_STEP;
    size_t medium = size_class - POOL_SMALL_CLASSES;
    size_t start = (size_t)POOL_SMALL_LIMIT << (medium >> MEDIUM_STEP_BITS);
    return start + (medium % (1 << MEDIUM_STEP_BITS) + 1) * (start >> MEDIUM_STEP_BITS);
}

/* States are read a word at a time, so the last one has room for a whole word. */
static size_t header_size(size_t state_count) {
    size_t states_size = state_count ? state_count + sizeof(uint64_t) - 1 : 0;
    return (sizeof(Pool) + states_size + CACHE_LINE - 1) & -(size_t)CACHE_LINE;
}

/* Makes the next free come to `pool_settle`. */
static void watch_pool(Pool *pool) {
    int16_t shift = (int16_t)(pool->countdown - 1);
    pool->countdown -= shift;
    pool->bias = (int16_t)(pool->bias + shift);
    pool->deferred = (int16_t)(pool->deferred + shift);
    pool->is_watched = true;
}

static void set_role(Pool *pool, PoolRole role, int bias) {
    pool->countdown = pool_blocks_in_use(pool) - bias;
    pool->bias = (int16_t)bias;
    pool->role = role;
    pool->deferred = 0;
    if (pool->is_watched) watch_pool(pool);
}

static Pool *pool_new(Space space, size_t size_class) {
    Pool *pool = arena_take_pool();
    if (!pool) return NULL;
    size_t block_size = class_block_size(size_class);
    size_t first = header_size(space == SPACE_COLLECTED ? POOL_SIZE / block_size : 0);
    sanitizer_allow(pool, POOL_SIZE);
    memset(pool, 0, first);
    pool->reciprocal = (uint32_t)(UINT32_MAX / block_size + 1);
    pool->space = space;
    pool->size_class = (uint8_t)size_class;
    pool->first = (uint16_t)first;
    pool->capacity = (uint16_t)((POOL_SIZE - first) / block_size);
    pool->block_size = block_size;
    if (space == SPACE_COLLECTED) generations_add(pool);
    return pool;
}

static void carve(Pool *pool) {
    size_t size = pool->block_size;
    char *start = (char *)pool_block(pool, pool->carved);
    size_t count = (CARVING_SIZE - (uintptr_t)start % CARVING_SIZE + size - 1) / size;
    if (count > (size_t)(pool->capacity - pool->carved)) count = pool->capacity - pool->carved;
    char *last = start + (count - 1) * size;
    for (char *block = start; block < last; block += size)
        *(FreeBlock *)block = (FreeBlock){.next = (FreeBlock *)(block + size)};
    *(FreeBlock *)last = (FreeBlock){0};
    pool->free = (FreeBlock *)start;
    pool->carved += count;
}

static Pool *replace_current(Space space, size_t size_class) {
    PoolLink *link = waiting_pools[space][size_class].next;
    Pool *pool = link ? POOL_OF_LINK(link, waiting) : pool_new(space, size_class);
    if (!pool) return NULL;
    if (link) pool_unlink(link);
    Pool *full = heap.current[space][size_class];
    if (full != &no_pool)
        set_role(full, POOL_FULL, full->capacity - 1 - full->capacity / REUSE_FRACTION);
    set_role(pool, POOL_CURRENT, -1);
    return heap.current[space][size_class] = pool;
}

bool pool_rest(Pool *pool) {
    if (memory_watcher) return false;
    resting[pool->space][pool->size_class] = pool;
    heap.current[pool->space][pool->size_class] = &no_pool;
    return true;
}

static Pool *wake_current(Space space, size_t size_class) {
    Pool *pool = take(&resting[space][size_class]);
    if (!pool) return heap.current[space][size_class];
    generations_grant(pool, 0);
    return heap.current[space][size_class] = pool;
}

static Pool *restock(Space space, size_t size_class) {
    Pool *pool = heap.current[space][size_class];
    if (pool->carved == pool->capacity) pool = replace_current(space, size_class);
    if (!pool) return NULL;
    if (!pool->free) carve(pool);
    if (space == SPACE_COLLECTED) generations_grant(pool, pool->carved - pool_blocks_in_use(pool));
    return pool;
}

static void *refill(Space space, size_t size_class) {
    Pool *pool = wake_current(space, size_class);
    if (!pool->free) pool = restock(space, size_class);
    if (!pool) return raise_memory_error();
    FreeBlock *block = pool->free;
    sanitizer_allow(block, sizeof *block);
    pool->free = block->next;
    pool->countdown++;
    return block;
}

static void *allocate_watched(Space space, size_t size_class) {
    Pool *pool = heap.current[space][size_class] = parked[space][size_class];
    if (pool->free) sanitizer_allow(pool->free, sizeof(FreeBlock));
    void *block = pool->free ? pool_take(space, size_class) : refill(space, size_class);
    pool = parked[space][size_class] = heap.current[space][size_class];
    heap.current[space][size_class] = &no_pool;
    if (block) watch_pool(pool);
    return memory_tell_allocated(block, pool->block_size);
}

void *pool_refill(Space space, size_t size_class) {
    return UNLIKELY(memory_watcher) ? allocate_watched(space, size_class)
                                    : refill(space, size_class);
}

void memory_watch(const MemoryWatcher *watcher) {
    if (memory_watcher) memcpy((void *)heap.current, (void *)parked, sizeof parked);
    memory_watcher = watcher;
    if (!watcher) return;
    memcpy((void *)parked, (void *)heap.current, sizeof parked);
    for (int space = 0; space < SPACE_COUNT; space++)
        for (int size_class = 0; size_class < POOL_CLASSES; size_class++)
            heap.current[space][size_class] = &no_pool;
}

/* An oversized object has a pool to itself, so it is freed and collected like any other. */
static void *allocate_oversized(size_t size) {
    size_t first = header_size(1);
    void *memory = size > SSIZE_MAX ? raise_memory_error() : system_allocate_aligned(first + size);
    if (!memory) return NULL;
    Pool *pool = memset(memory, 0, first + sizeof(FreeBlock));
    pool->countdown = pool->capacity = pool->carved = 1;
    pool->space = SPACE_COLLECTED;
    pool->role = POOL_OVERSIZED;
    pool->first = (uint16_t)first;
    pool->block_size = size;
    generations_add(pool);
    generations_grant(pool, 1);
    pool->is_watched = memory_watcher;
    return memory_tell_allocated(pool_block(pool, 0), size);
}

void *pool_allocate_large(size_t size) {
    if (size > POOL_MEDIUM_LIMIT) return allocate_oversized(size);
    return pool_allocate(SPACE_COLLECTED, medium_class(size));
}

static void settle(Pool *pool) {
    if (pool_blocks_in_use(pool) > 0) {
        if (pool->space == SPACE_COLLECTED)
            generations_refund(pool, pool->capacity - pool_blocks_in_use(pool));
        set_role(pool, POOL_WAITING, 0);
        pool_link_after(&waiting_pools[pool->space][pool->size_class], &pool->waiting);
        return;
    }
    if (pool->role == POOL_WAITING) pool_unlink(&pool->waiting);
    if (pool->space == SPACE_COLLECTED) generations_remove(pool);
    if (pool->role == POOL_OVERSIZED)
        system_free(pool);
    else
        arena_return_pool(pool);
}

void pool_settle(Pool *pool) {
    if (LIKELY(!pool->is_watched)) return settle(pool);
    void *block = pool->free;
    pool->countdown = pool->deferred;
    pool->bias = (int16_t)(pool->bias - pool->deferred);
    pool->deferred = 0;
    pool->is_watched = memory_watcher;
    if (!pool->countdown)
        settle(pool);
    else if (pool->is_watched)
        watch_pool(pool);
    memory_tell_released(block);
}
