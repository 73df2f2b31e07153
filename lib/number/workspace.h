/* The memory that GMP works in. GMP cannot report a failure, so small jobs fall back on the
 * reserve, and large ones are run so that they can be given up. For one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { WORK_DONE, WORK_LACKED_MEMORY, WORK_INTERRUPTED } WorkOutcome;

/* Calls work(context), which may be left at any instruction: it only computes, and allocates only
 * through GMP or `workspace_allocate`. Unless it is done, all that it allocated has been freed, and
 * the numbers that it wrote to must not be used or cleared. */
WorkOutcome workspace_attempt(void (*work)(void *context), void *context);

/* For a signal handler. Gives up this thread's attempt if there is one, and so may not return. */
void workspace_interrupt(void);

/* Never NULL. */
void *workspace_allocate(size_t size);
void workspace_free(void *memory);
