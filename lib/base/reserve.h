/* Memory for short jobs that have no way to fail. It comes from malloc, or else from a fixed
 * reserve, which is whole again once all its blocks are freed. For one thread at a time. */
#pragma once

#include <stddef.h>

#include "lib/base/attributes.h"

/* NULL only if the reserve is used up too. */
MUST_USE void *reserve_allocate(size_t size);
void reserve_free(void *block);

/* Ends the process with a message. */
COLD _Noreturn void die_for_lack_of_memory(void);
