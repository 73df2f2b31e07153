/* Arenas lie end to end in one range, which grows upward from an address far from everything else.
 * Nothing is reserved ahead, and an empty arena is unmapped, so a limit on address space is not
 * used up. The system would have to run out of all other room before it put anything in such a gap.
 * The lowest free pool is always taken first, which lets high arenas drain. */
#include "pyvm/memory/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "pyvm/memory/stress.h"
#include "pyvm/memory/vital.h"

enum {
    POOLS_PER_ARENA = 64,
    ARENA_SIZE = POOLS_PER_ARENA * POOL_SIZE,
    /* Where the system uses huge pages unasked, they would add to a small program's footprint.
     * Asking for them later was no quicker on average, in a virtual machine. */
    SMALL_PROGRAM_ARENAS = 4,
    /* Empty arenas kept for reuse. The number rises each time one that was given back is needed. */
    FEWEST_SPARES = 2,
    MOST_SPARES = 16,
    PLACEMENT_ATTEMPTS = 8,
};

#define ALL_FREE UINT64_MAX

typedef struct PoolArena {
    uint64_t free_pools; /* a bit for each */
    bool given_back;
} PoolArena;

static PoolArena *arenas;
static size_t arena_count, first_with_room;
static size_t spare_count, spare_limit = FEWEST_SPARES;

static char *arena_address(size_t index) {
    return (char *)heap.base + index * ARENA_SIZE;
}

static bool map_at(uintptr_t address) {
    void *memory = mmap((void *)address, ARENA_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if ((uintptr_t)memory == address) return true;
    if (memory != MAP_FAILED) munmap(memory, ARENA_SIZE);
    return false;
}

/* The stack is at the top of the address space, whatever its size, and is placed at random. The
 * system maps downward from there, and the program itself lies above the half. */
static bool map_first(void) {
    uintptr_t top = (uintptr_t)__builtin_frame_address(0);
    for (uintptr_t attempt = 0; attempt < PLACEMENT_ATTEMPTS; attempt++) {
        heap.base = (top / 4 + attempt * (top / 32)) & -(uintptr_t)ARENA_SIZE;
        if (map_at(heap.base)) return true;
    }
    return false;
}

static bool map_arena(size_t index) {
    if (!(arena_count ? map_at((uintptr_t)arena_address(index)) : map_first())) return false;
    if (index < SMALL_PROGRAM_ARENAS) madvise(arena_address(index), ARENA_SIZE, MADV_NOHUGEPAGE);
    spare_count++;
    return true;
}

static bool add_arena(void) {
    if ((arena_count & (arena_count - 1)) == 0) {
        PoolArena *grown = realloc(arenas, (2 * arena_count + 1) * sizeof *arenas);
        if (!grown) return false;
        arenas = grown;
    }
    if (!map_arena(arena_count)) return false;
    sanitizer_add_roots(arena_address(arena_count), ARENA_SIZE);
    arenas[arena_count++] = (PoolArena){ALL_FREE};
    heap.size += ARENA_SIZE;
    return true;
}

/* The lowest arena with a free pool, mapped; `arena_count` if there is none. If one cannot be
 * mapped again, a higher one may still have room. */
static size_t find_room(void) {
    while (first_with_room < arena_count && !arenas[first_with_room].free_pools)
        first_with_room++;
    size_t index = first_with_room;
    if (index == arena_count) {
        add_arena();
    } else if (arenas[index].given_back && map_arena(index)) {
        spare_limit += spare_limit < MOST_SPARES;
    } else {
        while (index < arena_count && (arenas[index].given_back || !arenas[index].free_pools))
            index++;
    }
    return index;
}

Pool *arena_take_pool(void) {
    size_t index = find_room();
    if (index == arena_count) return vital_take_pool();
    PoolArena *arena = &arenas[index];
    if (arena->free_pools == ALL_FREE) spare_count--;
    size_t position = (size_t)__builtin_ctzll(arena->free_pools);
    *arena = (PoolArena){arena->free_pools & (arena->free_pools - 1)};
    return (Pool *)(arena_address(index) + position * POOL_SIZE);
}

static void give_back(size_t index) {
    arenas[index].given_back = munmap(arena_address(index), ARENA_SIZE) == 0;
    spare_count -= arenas[index].given_back;
}

bool arena_give_back_spares(void) {
    size_t former_count = spare_count;
    for (size_t index = 0; spare_count > 0 && index < arena_count; index++)
        if (arenas[index].free_pools == ALL_FREE && !arenas[index].given_back) give_back(index);
    return spare_count < former_count;
}

void arena_return_pool(Pool *pool) {
    if (vital_keep_pool(pool)) return;
    size_t number = ((uintptr_t)pool - heap.base) / POOL_SIZE;
    size_t index = number / POOLS_PER_ARENA;
    arenas[index].free_pools |= UINT64_C(1) << number % POOLS_PER_ARENA;
    if (index < first_with_room) first_with_room = index;
    if (arenas[index].free_pools == ALL_FREE && ++spare_count > spare_limit) give_back(index);
}

ArenaCensus arena_visit_pools(void (*visit)(const Pool *pool, void *context), void *context) {
    ArenaCensus census = {arena_count, .arena_size = ARENA_SIZE};
    for (size_t index = 0; index < arena_count; index++) {
        census.given_back += arenas[index].given_back;
        for (size_t position = 0; position < POOLS_PER_ARENA; position++) {
            const Pool *pool = (Pool *)(arena_address(index) + position * POOL_SIZE);
            if (arenas[index].free_pools >> position & 1 || vital_holds_pool(pool)) continue;
            visit(pool, context);
            census.pools++;
        }
    }
    return census;
}

static void add_blocks(const Pool *pool, void *count) {
    *(size_t *)count += (size_t)pool_blocks_in_use(pool);
}

size_t arena_block_count(void) {
    size_t count = 0;
    arena_visit_pools(add_blocks, &count);
    return count;
}
