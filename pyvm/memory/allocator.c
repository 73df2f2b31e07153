/* Blocks too large for the pools, and resizing. */
#include "pyvm/memory/allocator.h"

#include <malloc.h>

#include "pyvm/memory/arena.h"
#include "pyvm/memory/stress.h"
#include "pyvm/memory/system.h"
#include "pyvm/memory/watching.h"

void *memory_allocate_large(size_t size) {
    return memory_tell_allocated(system_allocate(size), size);
}

void memory_free_large(void *block) {
    memory_tell_released(block);
    system_free(block);
}

/* Not by calloc: most are hash tables, and a fresh page that is read first faults twice. */
void *memory_allocate_zeroed(size_t size) {
    void *block = memory_allocate(size);
    return block ? memset(block, 0, size) : NULL;
}

void *memory_allocate_array(size_t count, size_t item_size) {
    return memory_resize_array(NULL, count, item_size);
}

void *memory_resize(void *block, size_t size) {
    if (!block) return memory_allocate(size);
    if (!is_pooled(block) && size > POOL_SMALL_LIMIT && !memory_watcher)
        return system_resize(block, size);
    size_t old_size = memory_usable_size(block);
    if (size <= old_size && size >= old_size - old_size / 4) return block;
    void *moved = memory_allocate(size);
    if (!moved) return NULL;
    memcpy(moved, block, size < old_size ? size : old_size);
    memory_free(block);
    return moved;
}

void *memory_resize_array(void *block, size_t count, size_t item_size) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size)) return raise_memory_error();
    return memory_resize(block, size);
}

size_t memory_usable_size(const void *block) {
    return is_pooled(block) ? pool_of(block)->block_size : malloc_usable_size((void *)block);
}

size_t memory_block_count(void) {
    return arena_block_count() + system_block_count - stress.quarantined;
}
