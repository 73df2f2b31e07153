/* Everything that memory needs from the objects above it. */
#pragma once

#include "lib/base/attributes.h"

/* Returns NULL. */
COLD void *raise_memory_error(void);
