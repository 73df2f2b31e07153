/* Arenas. Blocks double in size up to a cap, so small jobs stay small and large ones make few
 * calls to malloc. `next` and `limit` are always aligned. */
#include "lib/base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/reserve.h"

enum { SMALLEST_BLOCK = 16 << 10, LARGEST_BLOCK = 4 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *previous;
    size_t size;
    char data[];
} ArenaBlock;

static size_t aligned(size_t size) {
    return (size + ARENA_ALIGNMENT - 1) & -(size_t)ARENA_ALIGNMENT;
}

static void free_blocks(ArenaBlock *block) {
    while (block) {
        ArenaBlock *previous = block->previous;
        free(block);
        block = previous;
    }
}

void arena_free(Arena *arena) {
    free_blocks(arena->blocks);
    *arena = (Arena){.on_exhaustion = arena->on_exhaustion};
}

void arena_reset(Arena *arena) {
    ArenaBlock *kept = arena->blocks;
    if (!kept) return;
    free_blocks(kept->previous);
    kept->previous = NULL;
    arena->next = kept->data;
    arena->limit = kept->data + kept->size;
    arena->reserved = kept->size;
}

bool arena_try(Arena *arena, void (*body)(void *context), void *context) {
    jmp_buf *outer = arena->on_exhaustion;
    jmp_buf handler;
    if (setjmp(handler)) {
        arena->on_exhaustion = outer;
        return false;
    }
    arena->on_exhaustion = &handler;
    body(context);
    arena->on_exhaustion = outer;
    return true;
}

void arena_exhausted(Arena *arena) {
    if (arena->on_exhaustion) longjmp(*arena->on_exhaustion, 1);
    die_for_lack_of_memory();
}

static ArenaBlock *new_block(Arena *arena, size_t size) {
    ArenaBlock *block = malloc(sizeof *block + size);
    if (!block) arena_exhausted(arena);
    block->size = size;
    arena->reserved += size;
    return block;
}

void *arena_allocate_slowly(Arena *arena, size_t size) {
    if (size > PTRDIFF_MAX / 2) arena_exhausted(arena);
    size = aligned(size);
    size_t usual = arena->reserved < SMALLEST_BLOCK  ? SMALLEST_BLOCK
                   : arena->reserved < LARGEST_BLOCK ? arena->reserved
                                                     : LARGEST_BLOCK;
    if (size > usual / 2 && arena->blocks) {
        /* A large request gets a block of its own, and the current block stays in use. */
        ArenaBlock *block = new_block(arena, size);
        block->previous = arena->blocks->previous;
        arena->blocks->previous = block;
        return block->data;
    }
    ArenaBlock *block = new_block(arena, size > usual ? size : usual);
    block->previous = arena->blocks;
    arena->blocks = block;
    arena->next = block->data + size;
    arena->limit = block->data + block->size;
    return block->data;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

/* If `memory` is the latest allocation with a block of its own, lets realloc() move its pages. */
static void *grow_own_block(Arena *arena, void *memory, size_t old_size, size_t new_size) {
    ArenaBlock *block = arena->blocks->previous;
    if (!block || block->data != memory || block->size != aligned(old_size)) return NULL;
    if (new_size > PTRDIFF_MAX / 2) arena_exhausted(arena);
    block = realloc(block, sizeof *block + aligned(new_size));
    if (!block) arena_exhausted(arena);
    arena->reserved += aligned(new_size) - block->size;
    block->size = aligned(new_size);
    arena->blocks->previous = block;
    return block->data;
}

void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size) {
    if (!old_size) return arena_allocate(arena, new_size);
    char *start = memory;
    if (start + aligned(old_size) == arena->next && new_size <= (size_t)(arena->limit - start)) {
        arena->next = start + aligned(new_size);
        return memory;
    }
    void *moved = grow_own_block(arena, memory, old_size, new_size);
    return moved ? moved : memcpy(arena_allocate(arena, new_size), memory, old_size);
}

void *vector_grow(Arena *arena, void *items, size_t *capacity, size_t item_size) {
    size_t old_capacity = *capacity;
    size_t new_capacity = old_capacity ? old_capacity * 2 : 4;
    items = arena_grow(arena, items, old_capacity * item_size, new_capacity * item_size);
    *capacity = new_capacity;
    return items;
}
