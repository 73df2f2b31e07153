/* The debug build's way in and out of the pools. */
#include "pyvm/memory/stress.h"

#include <stdlib.h>

#include "pyvm/memory/pool.h"
#include "pyvm/memory/safe_point.h"
#include "pyvm/memory/vital.h"

enum { QUARANTINE_LENGTH = 1 << 15, POISON_BYTE = 0xDC };

Stress stress;

static uint64_t read_switch(const char *name) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void read_switches(void) {
    if (!DEBUG_BUILD) return;
    stress.always_collect = read_switch("PYVM_ALWAYS_COLLECT");
    stress.poison = read_switch("PYVM_POISON") || ADDRESS_SANITIZER;
}

void *stress_allocate(Space space, size_t size_class) {
    if (DEBUG_BUILD && !vital_depth && scarcity_strikes()) return raise_memory_error();
    if (stress.always_collect && space == SPACE_COLLECTED) safe_point_request(SAFE_POINT_COLLECT);
    FreeBlock *block = heap.current[space][size_class]->free;
    if (block) sanitizer_allow(block, sizeof *block);
    block = pool_take(space, size_class);
    if (!block) return NULL;
    assert(block->zero == 0 && "a freed object was retained or released");
    size_t size = pool_of(block)->block_size;
    sanitizer_allow(block, size);
    if (stress.poison) memset(&block->next, POISON_BYTE, size - sizeof block->zero);
    return block;
}

/* Holds a block back, and returns one that has waited long enough, if any. */
static FreeBlock *quarantine(FreeBlock *block) {
    static FreeBlock *ring[QUARANTINE_LENGTH];
    static size_t position;
    size_t size = pool_of(block)->block_size;
    memset(&block->next, POISON_BYTE, size - sizeof block->zero);
    sanitizer_forbid(block, size);
    FreeBlock *oldest = ring[position];
    ring[position] = block;
    position = (position + 1) % QUARANTINE_LENGTH;
    stress.quarantined += !oldest;
    return oldest;
}

void stress_free(void *memory) {
    FreeBlock *block = memory;
    block->zero = 0;
    if (stress.poison && is_pooled(block) && !pool_of(block)->is_watched) block = quarantine(block);
    if (!block) return;
    sanitizer_allow(block, sizeof *block);
    pool_put(block);
    if (is_pooled(block)) sanitizer_forbid(block, sizeof *block);
}

#if ADDRESS_SANITIZER
/* A file beside the executable holds even for a child that has no environment. */
#define OPTIONS_FILE "include_if_exists=%d/sanitizer-options"

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers look for these names */

/* Programs ask for impossible sizes and expect MemoryError. */
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:" OPTIONS_FILE;
}

/* With GCC, the summary is the only part of a report that goes to the log_path. */
const char *__ubsan_default_options(void) {
    return "print_summary=1:" OPTIONS_FILE;
}

/* NOLINTEND(bugprone-reserved-identifier) */
#endif
