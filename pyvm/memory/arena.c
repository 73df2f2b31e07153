/* Arenas lie end to end in one range, which grows upward from an address far from everything else.
 * Nothing is reserved ahead, so a limit on address space is not used up. The lowest free pool is
 * always taken first, which lets high arenas drain; an empty arena's pages go back to the system,
 * but its addresses stay ours. */
#include "pyvm/memory/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "pyvm/memory/stress.h"

enum {
    POOLS_PER_ARENA = 64,
    ARENA_SIZE = POOLS_PER_ARENA * POOL_SIZE,
    /* Huge pages would only add to the footprint and start-up time of a small program. */
    FIRST_HUGE_ARENA = 4,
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

size_t system_block_count;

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

static bool add_arena(void) {
    if ((arena_count & (arena_count - 1)) == 0) {
        PoolArena *grown = realloc(arenas, (2 * arena_count + 1) * sizeof *arenas);
        if (!grown) return false;
        arenas = grown;
    }
    if (!(arena_count ? map_at(heap.base + heap.size) : map_first())) return false;
    char *address = arena_address(arena_count);
    madvise(address, ARENA_SIZE, arena_count >= FIRST_HUGE_ARENA ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    sanitizer_add_roots(address, ARENA_SIZE);
    arenas[arena_count++] = (PoolArena){ALL_FREE};
    heap.size += ARENA_SIZE;
    spare_count++;
    return true;
}

Pool *arena_take_pool(void) {
    while (first_with_room < arena_count && !arenas[first_with_room].free_pools)
        first_with_room++;
    if (first_with_room == arena_count && !add_arena()) return NULL;
    PoolArena *arena = &arenas[first_with_room];
    if (arena->given_back)
        spare_limit += spare_limit < MOST_SPARES;
    else if (arena->free_pools == ALL_FREE)
        spare_count--;
    size_t position = (size_t)__builtin_ctzll(arena->free_pools);
    *arena = (PoolArena){arena->free_pools & (arena->free_pools - 1)};
    return (Pool *)(arena_address(first_with_room) + position * POOL_SIZE);
}

void arena_return_pool(Pool *pool) {
    size_t number = ((uintptr_t)pool - heap.base) / POOL_SIZE;
    size_t index = number / POOLS_PER_ARENA;
    arenas[index].free_pools |= UINT64_C(1) << number % POOLS_PER_ARENA;
    if (index < first_with_room) first_with_room = index;
    if (arenas[index].free_pools != ALL_FREE) return;
    if (spare_count < spare_limit) {
        spare_count++;
        return;
    }
    madvise(arena_address(index), ARENA_SIZE, MADV_DONTNEED);
    arenas[index].given_back = true;
}

size_t arena_block_count(void) {
    size_t count = 0;
    for (size_t number = 0; number < arena_count * POOLS_PER_ARENA; number++) {
        if (arenas[number / POOLS_PER_ARENA].free_pools >> number % POOLS_PER_ARENA & 1) continue;
        count += (size_t)pool_blocks_in_use((Pool *)(heap.base + number * POOL_SIZE));
    }
    return count;
}
