/* Which pools a collection must visit, and when one is due.
 *
 * Each collected pool is on the list of the youngest generation that it may hold. Allocation is
 * counted when a pool is made current, by the blocks it can give, so the fast path counts nothing.
 */
#pragma once

#include "pyvm/memory/collector.h"

typedef struct Generations {
    PoolLink pools[GENERATION_COUNT];
    ssize_t young_count; /* an estimate of the young objects that are still alive */
    ssize_t young_limit; /* above this, a collection is requested */
} Generations;

extern Generations generations;

static inline void pool_link_after(PoolLink *anchor, PoolLink *link) {
    *link = (PoolLink){anchor->next, anchor};
    if (link->next) link->next->previous = link;
    anchor->next = link;
}

static inline void pool_unlink(PoolLink *link) {
    link->previous->next = link->next;
    if (link->next) link->next->previous = link->previous;
}

#define POOL_OF_LINK(link, field) ((Pool *)((char *)(link)-offsetof(Pool, field)))

/* For the pools' own use. `grant` records that a pool is about to give out so many blocks. */
void generations_add(Pool *pool);
void generations_grant(Pool *pool, int blocks);
void generations_remove(Pool *pool);

/* Whether the limit is passed even without the blocks that current pools have yet to give. */
bool generations_young_is_full(void);

/* The pools that may hold objects of `oldest` or a younger generation, one after another. */
Pool *generations_first_pool(Generation oldest);
Pool *generations_next_pool(const Pool *pool, Generation oldest);

/* Records that every tracked object up to `oldest` now belongs to `target`. */
void generations_promote_pools(Generation oldest, Generation target);

/* The states of a pool's `carved` blocks, and the block that goes with each. */
static inline uint8_t *pool_states(Pool *pool) {
    return collector_state((char *)pool + pool->first);
}

static inline Object *pool_block(const Pool *pool, size_t index) {
    return (Object *)((char *)pool + pool->first + index * pool->block_size);
}

/* Whether a block holds an object that is alive and can die. */
__attribute__((no_sanitize_address)) static inline bool block_is_mortal(const Object *block) {
    return (uint64_t)block->count - 1 < IMMORTAL_COUNT / 2;
}

/* Visits each live tracked object in a range of generations. `visit` must not free anything. */
void generations_visit(Generation youngest, Generation oldest, Visit visit, void *context);
/* Moves each tracked object in a range of generations to another, and counts them. The range starts
 * with the young generation, or is a single one. */
size_t generations_move(Generation youngest, Generation oldest, Generation target);
