/* Arenas: memory that is handed out by moving a pointer and released all at once.
 *
 * Allocation never returns NULL. When memory runs out, control leaves through the innermost
 * arena_try() on that arena, so code that runs under one keeps everything it owns in the arena.
 * Outside arena_try() the process ends with a message. */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/attributes.h"

enum { ARENA_ALIGNMENT = 8 };

/* `Arena arena = {0}` is an empty arena. */
typedef struct Arena {
    char *next, *limit;
    struct ArenaBlock *blocks;
    size_t reserved; /* bytes in all blocks */
    jmp_buf *on_exhaustion;
} Arena;

/* Releases every allocation. The arena may be used again. */
void arena_free(Arena *arena);

/* Like arena_free(), but keeps a block for the next job of a similar size. */
void arena_reset(Arena *arena);

/* Calls body(context). Returns false if the arena ran out of memory on the way. */
MUST_USE bool arena_try(Arena *arena, void (*body)(void *context), void *context);

/* Gives up as if memory had run out. */
_Noreturn void arena_exhausted(Arena *arena);

void *arena_allocate_slowly(Arena *arena, size_t size) __attribute__((returns_nonnull));

/* Uninitialized memory. */
static inline void *arena_allocate(Arena *arena, size_t size) {
    if (UNLIKELY(size >= (size_t)(arena->limit - arena->next)))
        return arena_allocate_slowly(arena, size);
    void *memory = arena->next;
    arena->next += (size + ARENA_ALIGNMENT - 1) & -(size_t)ARENA_ALIGNMENT;
    return memory;
}

/* Zeroed memory for `count` items. */
static inline void *arena_zeroed(Arena *arena, size_t count, size_t item_size) {
    size_t size;
    if (UNLIKELY(__builtin_mul_overflow(count, item_size, &size))) arena_exhausted(arena);
    return __builtin_memset(arena_allocate(arena, size), 0, size);
}

#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed(arena, 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_zeroed(arena, count, sizeof(Type)))

void *arena_copy(Arena *arena, const void *data, size_t size);

/* Makes an allocation larger, in place if it was the last. The new part is uninitialized. */
void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size);

/* A growable array in an arena: `VECTOR(Token) tokens = {0}; VECTOR_PUSH(arena, &tokens, token)`.
 * A push may move the items. */
#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define VECTOR_PUSH(arena, vector, ...)                                                            \
    do {                                                                                           \
        __auto_type vector_ = (vector);                                                            \
        typeof(*vector_->items) item_ = (__VA_ARGS__);                                             \
        if (UNLIKELY(vector_->count == vector_->capacity))                                         \
            vector_->items = vector_grow(arena, vector_->items, &vector_->capacity, sizeof item_); \
        vector_->items[vector_->count++] = item_;                                                  \
    } while (0)

void *vector_grow(Arena *arena, void *items, size_t *capacity, size_t item_size);
