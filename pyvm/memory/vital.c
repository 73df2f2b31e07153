/* The memory that is held back is never touched, so it takes only address space. */
#include "pyvm/memory/vital.h"

#include <stdlib.h>

#include "pyvm/memory/arena.h"

enum { SPARE_POOLS = 12, BALLAST_SIZE = 64 << 10 };

int vital_depth;

static Pool *pools[SPARE_POOLS];
static size_t pool_count;
static void *ballast; /* freed to make room for blocks that come from malloc */

void vital_prepare(void) {
    if (vital_depth > 0) return;
    if (!ballast) ballast = malloc(BALLAST_SIZE);
    while (pool_count < SPARE_POOLS && (pools[pool_count] = arena_take_pool()))
        pool_count++;
}

Pool *vital_take_pool(void) {
    return vital_depth > 0 && pool_count > 0 ? pools[--pool_count] : NULL;
}

bool vital_make_room(void) {
    if (vital_depth == 0 || !ballast) return false;
    free(take(&ballast));
    return true;
}

bool vital_keep_pool(Pool *pool) {
    if (pool_count == SPARE_POOLS) return false;
    pools[pool_count++] = pool;
    return true;
}

bool vital_holds_pool(const Pool *pool) {
    for (size_t index = 0; index < pool_count; index++)
        if (pools[index] == pool) return true;
    return false;
}
