/* Switches of the debug build that make rare events happen every time. They are read from the
 * environment at start-up:
 *
 *   PYVM_ALWAYS_COLLECT=1    collect at every safe point that follows an allocation
 *   PYVM_POISON=1            overwrite freed blocks and delay their reuse; always on with ASan
 *
 * To find a leak, compare sys.getallocatedblocks() between runs of the same code. */
#pragma once

#include "lib/base/scarcity.h"
#include "pyvm/memory/value.h"

#if ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#define sanitizer_allow ASAN_UNPOISON_MEMORY_REGION
#define sanitizer_forbid ASAN_POISON_MEMORY_REGION
#define sanitizer_add_roots __lsan_register_root_region
#else
#define sanitizer_allow(address, size) ((void)0)
#define sanitizer_forbid(address, size) ((void)0)
#define sanitizer_add_roots(address, size) ((void)0)
#endif

typedef struct Stress {
    bool always_collect;
    bool poison;
    size_t quarantined; /* blocks that are freed but not yet reusable */
} Stress;

extern Stress stress;
