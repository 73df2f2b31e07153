/* Blocks from malloc, counted so that its heap can be trimmed after a peak. */
#pragma once

#include "pyvm/memory/pool.h"

/* These raise MemoryError. On failure a block that was to be resized is left as it was. */
MUST_USE void *system_allocate(size_t size);
MUST_USE void *system_allocate_aligned(size_t size); /* to POOL_SIZE */
MUST_USE void *system_resize(void *block, size_t size);
void system_free(void *block);

/* OpenSSL's start-up and the C library's name services crash if malloc fails. Call this just before
 * them: it raises MemoryError unless there is more room than they need. */
MUST_USE bool system_has_room(void);

extern size_t system_block_count;
