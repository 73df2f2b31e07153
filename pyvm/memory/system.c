/* malloc keeps what is freed below a block that is still in use. It is told to give that back when
 * use has halved, but less readily if the program keeps climbing to the same peak. */
#include "pyvm/memory/system.h"

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>

#include "lib/base/scarcity.h"
#include "pyvm/memory/arena.h"
#include "pyvm/memory/vital.h"

enum { SMALLEST_DROP = 4 << 20, LARGEST_DROP = 64 << 20, LIBRARY_ROOM = 96 << 10 };

typedef enum { PLAIN, ALIGNED, RESIZED } Request;

size_t system_block_count;

static size_t bytes_in_use, peak, previous_peak, drop_worth_trimming = SMALLEST_DROP;

static bool has_dropped;

static ALWAYS_INLINE void *ask(Request request, void *block, size_t size) {
    switch (request) {
    case PLAIN: return malloc(size);
    case ALIGNED: return posix_memalign(&block, POOL_SIZE, size) == 0 ? block : NULL;
    default: return realloc(block, size);
    }
}

static ALWAYS_INLINE void *obtain(Request request, void *old, size_t size) {
    if (size > SSIZE_MAX) return raise_memory_error();
    size_t old_size = request == RESIZED ? malloc_usable_size(old) : 0;
    void *block = ask(request, old, size);
    while (UNLIKELY(!block) && (arena_give_back_spares() || vital_make_room()))
        block = ask(request, old, size);
    if (UNLIKELY(!block)) return raise_memory_error();
    system_block_count += request != RESIZED;
    bytes_in_use += malloc_usable_size(block) - old_size;
    if (bytes_in_use > peak) peak = bytes_in_use;
    return block;
}

void *system_allocate(size_t size) {
    return obtain(PLAIN, NULL, size);
}

void *system_allocate_aligned(size_t size) {
    return obtain(ALIGNED, NULL, size);
}

void *system_resize(void *block, size_t size) {
    return obtain(RESIZED, block, size);
}

static COLD void trim(void) {
    bool has_climbed_again = previous_peak && peak > previous_peak / 4 * 3;
    if (has_climbed_again && drop_worth_trimming < LARGEST_DROP) drop_worth_trimming *= 4;
    previous_peak = peak;
    peak = bytes_in_use;
    malloc_trim(0);
}

/* malloc gives back the top of its heap as soon as 128 KB are free there, unless it has seen a
 * larger mapped block freed. Setting the limit outright would stop it from ever adapting. */
static COLD void teach_patience(void) {
    void *volatile block = malloc(SMALLEST_DROP / 2);
    free(block);
    has_dropped = true;
}

void system_free(void *block) {
    system_block_count--;
    bytes_in_use -= malloc_usable_size(block);
    if (UNLIKELY(!has_dropped && peak - bytes_in_use > SMALLEST_DROP / 8)) teach_patience();
    free(block);
    if (UNLIKELY(peak - bytes_in_use > drop_worth_trimming) && bytes_in_use < peak / 2) trim();
}

bool system_has_room(void) {
    void *room = system_allocate(LIBRARY_ROOM);
    if (!room) return false;
    system_free(room);
    if (DEBUG_BUILD) scarcity_grant(LIBRARY_ROOM);
    return true;
}
