/* Which pools a collection must visit, and when one is due.
 *
 * Each collected pool is on the list of the youngest generation that it may hold. Allocation is
 * counted when a pool is made current, by the blocks it can give, so the fast path counts nothing.
 */
#pragma once

#include <endian.h>
#include <limits.h>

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

/* For the pools' own use. `grant` records that a pool is about to give out so many blocks, and
 * `refund` that so many have come back. */
void generations_add(Pool *pool);
void generations_grant(Pool *pool, int blocks);
void generations_refund(Pool *pool, int blocks);
void generations_remove(Pool *pool);

/* Has the next allocation from a current pool grant it again, which makes it young. False if that
 * cannot be arranged. */
bool pool_rest(Pool *pool);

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

/* Finds the blocks of a pool that have certain states, eight at a time: testing each by itself
 * costs a mispredicted branch wherever generations are mixed. Later changes to a state may be
 * missed. */
typedef struct StateSearch {
    uint8_t *states;
    size_t index; /* of the block found */
    size_t next_word, end;
    uint64_t found; /* a bit in each byte of this word that is still to come */
} StateSearch;

#define EACH_STATE (UINT64_MAX / UINT8_MAX)

static ALWAYS_INLINE uint64_t states_up_to(uint64_t word, unsigned oldest) {
    return ~((word & STATE_AGE * EACH_STATE) + (STATE_AGE - oldest) * EACH_STATE) &
           (STATE_AGE + 1) * EACH_STATE;
}

static ALWAYS_INLINE uint64_t states_with(uint64_t word, unsigned flag) {
    return word & flag * EACH_STATE;
}

static ALWAYS_INLINE bool
state_search_next(StateSearch *search, uint64_t (*select)(uint64_t, unsigned), unsigned wanted) {
    for (uint64_t word; !search->found; search->next_word += sizeof word) {
        if (search->next_word >= search->end) return false;
        memcpy(&word, search->states + search->next_word, sizeof word);
        search->found = select(le64toh(word), wanted);
    }
    search->index =
        search->next_word - sizeof(uint64_t) + (size_t)__builtin_ctzll(search->found) / CHAR_BIT;
    search->found &= search->found - 1;
    return search->index < search->end;
}

/* `select` is one of the two functions above. */
#define FOR_EACH_STATE(search, pool, select, wanted)                                               \
    for (StateSearch search = {pool_states(pool), .end = (pool)->carved};                          \
         state_search_next(&(search), select, wanted);)

/* Whether a block holds an object that is alive and can die. */
__attribute__((no_sanitize_address)) static inline bool block_is_mortal(const Object *block) {
    return (uint64_t)block->count - 1 < IMMORTAL_COUNT / 2;
}

/* Visits each live tracked object in a range of generations. `visit` must not free anything. */
void generations_visit(Generation youngest, Generation oldest, Visit visit, void *context);
/* Moves each tracked object in a range of generations to another, and counts them. The range starts
 * with the young generation, or is a single one. */
size_t generations_move(Generation youngest, Generation oldest, Generation target);
