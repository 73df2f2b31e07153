/* Arenas: the memory that pools are cut from. */
#pragma once

#include "pyvm/memory/pool.h"

/* POOL_SIZE uninitialised bytes, aligned to their size. NULL, with nothing raised, on failure. */
Pool *arena_take_pool(void);
void arena_return_pool(Pool *pool);

/* A few pools are held back for work that has no way to fail, which opens the reserve while it
 * runs. Pools that are returned make up for those that were taken. */
MUST_USE bool arena_fill_reserve(void);
extern bool arena_reserve_is_open;

/* How many blocks are in use in all the pools. */
size_t arena_block_count(void);
/* How many more have come from malloc. */
extern size_t system_block_count;

typedef struct ArenaCensus {
    size_t mapped, given_back, arena_size, pools;
} ArenaCensus;

/* Visits the pools that are in use, and counts the arenas. */
ArenaCensus arena_visit_pools(void (*visit)(const Pool *pool, void *context), void *context);
