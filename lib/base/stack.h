/* A guard for C recursion whose depth the user controls. A recursive function asks
 * stack_is_low() on entry, and reports a RecursionError instead of going deeper. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/attributes.h"

/* The lowest safe frame address of this thread; UINTPTR_MAX until the first check finds it. */
extern _Thread_local uintptr_t stack_floor;

/* Finds this thread's floor if that is not yet known, and returns it. */
uintptr_t stack_find_floor(void);

/* The size that is wanted for a stack, or less if it is over 1/share of the address space. */
size_t stack_affordable_size(size_t wanted, unsigned share);

static inline bool stack_is_low(void) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return UNLIKELY(here < stack_floor) && here < stack_find_floor();
}
