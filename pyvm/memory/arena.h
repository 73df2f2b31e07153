/* Arenas: the memory that pools are cut from. */
#pragma once

#include "pyvm/memory/pool.h"

/* POOL_SIZE uninitialised bytes, aligned to their size. NULL, with nothing raised, on failure. */
Pool *arena_take_pool(void);
void arena_return_pool(Pool *pool);
/* Unmaps the empty arenas that were kept for reuse. False if there were none. */
bool arena_give_back_spares(void);

/* How many blocks are in use in all the pools. */
size_t arena_block_count(void);

typedef struct ArenaCensus {
    size_t mapped, given_back, arena_size, pools;
} ArenaCensus;

/* Visits the pools that are in use, and counts the arenas. */
ArenaCensus arena_visit_pools(void (*visit)(const Pool *pool, void *context), void *context);
