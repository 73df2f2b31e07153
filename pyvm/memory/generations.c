/* The lists of pools by generation. A current pool is on the young list unless it is resting. */
#include "pyvm/memory/generations.h"

#include <limits.h>

#include "pyvm/memory/safe_point.h"
#include "pyvm/memory/stress.h"

Generations generations = {.young_limit = SSIZE_MAX};

static void move_pool(Pool *pool, Generation generation) {
    if (pool->generation == generation) return;
    pool_unlink(&pool->peers);
    pool->generation = generation;
    pool_link_after(&generations.pools[generation], &pool->peers);
}

void generations_add(Pool *pool) {
    pool->generation = GENERATION_YOUNG;
    pool_link_after(&generations.pools[GENERATION_YOUNG], &pool->peers);
}

void generations_grant(Pool *pool, int blocks) {
    move_pool(pool, GENERATION_YOUNG);
    if (blocks > pool->capacity - pool->granted) blocks = pool->capacity - pool->granted;
    pool->granted += blocks;
    generations.young_count += blocks;
    if (generations.young_count > generations.young_limit) safe_point_request(SAFE_POINT_COLLECT);
}

void generations_refund(Pool *pool, int blocks) {
    pool->granted -= blocks < pool->granted ? blocks : pool->granted;
    generations.young_count -= blocks < generations.young_count ? blocks : generations.young_count;
}

void generations_remove(Pool *pool) {
    pool_unlink(&pool->peers);
    generations_refund(pool, pool->granted);
}

bool generations_young_is_full(void) {
    ssize_t count = generations.young_count;
    if (count <= generations.young_limit) return false;
    for (size_t size_class = 0; size_class < POOL_CLASSES; size_class++) {
        const Pool *pool = heap.current[SPACE_COLLECTED][size_class];
        int unspent = pool->carved - pool_blocks_in_use(pool);
        count -= unspent < pool->granted ? unspent : pool->granted;
    }
    return count > generations.young_limit;
}

void collector_make_young(Object *object) {
    *collector_state(object) &= ~STATE_AGE;
    move_pool(pool_of(object), GENERATION_YOUNG);
}

static Pool *first_pool_from(Generation generation, Generation oldest) {
    for (; generation <= oldest; generation++)
        if (generations.pools[generation].next)
            return POOL_OF_LINK(generations.pools[generation].next, peers);
    return NULL;
}

Pool *generations_first_pool(Generation oldest) {
    return first_pool_from(GENERATION_YOUNG, oldest);
}

Pool *generations_next_pool(const Pool *pool, Generation oldest) {
    if (pool->peers.next) return POOL_OF_LINK(pool->peers.next, peers);
    return first_pool_from(pool->generation + 1, oldest);
}

void generations_promote_pools(Generation oldest, Generation target) {
    for (Generation generation = GENERATION_YOUNG; generation <= oldest; generation++) {
        if (generation == target) continue;
        for (PoolLink *link = generations.pools[generation].next, *next; link; link = next) {
            Pool *pool = POOL_OF_LINK(link, peers);
            next = link->next;
            pool->granted = 0;
            if (pool->role != POOL_CURRENT || pool_rest(pool)) move_pool(pool, target);
        }
    }
    generations.young_count = 0;
}

void generations_visit(Generation youngest, Generation oldest, Visit visit, void *context) {
    for (Pool *pool = generations_first_pool(oldest); pool;
         pool = generations_next_pool(pool, oldest)) {
        const uint8_t *states = pool_states(pool);
        for (size_t i = 0; i < pool->carved; i++) {
            unsigned age = states[i] & (STATE_AGE | STATE_GARBAGE);
            if (age >= youngest && age <= oldest && block_is_mortal(pool_block(pool, i)))
                visit(as_value(pool_block(pool, i)), context);
        }
    }
}

/* A free block has to keep its state of zero, but a full pool's blocks need not be looked at. */
static size_t move_objects(Pool *pool, Generation youngest, Generation oldest, Generation target) {
    bool is_full = pool_blocks_in_use(pool) == pool->carved && !(DEBUG_BUILD && stress.poison);
    size_t moved = 0;
    FOR_EACH_STATE (each, pool, states_up_to, oldest) {
        uint8_t *state = &each.states[each.index];
        if ((*state & STATE_AGE) < youngest) continue;
        if (!is_full && !*state && !block_is_mortal(pool_block(pool, each.index))) continue;
        *state = (*state & ~STATE_GENERATION) | target;
        moved++;
    }
    return moved;
}

size_t generations_move(Generation youngest, Generation oldest, Generation target) {
    size_t moved = 0;
    for (Pool *pool = generations_first_pool(oldest); pool;
         pool = generations_next_pool(pool, oldest))
        moved += move_objects(pool, youngest, oldest, target);
    if (youngest == GENERATION_YOUNG) generations_promote_pools(oldest, target);
    while (youngest > target && generations.pools[youngest].next)
        move_pool(POOL_OF_LINK(generations.pools[youngest].next, peers), target);
    return moved;
}
