/* A latch is what Python's locks are made of. The interpreter lock guards its state, so taking a
 * free one is a plain store; the semaphore only wakes those who wait. A zeroed latch is free. */
#pragma once

#include <semaphore.h>

#include "pyvm/modules/dates/time/duration.h"

typedef struct Latch {
    bool is_held, has_semaphore;
    int waiting;
    sem_t wake;
} Latch;

/* Timeouts are in nanoseconds. */
enum { WAIT_FOREVER = -1 };

int latch_wait(Latch *latch, int64_t timeout, bool is_interruptible);
void latch_wake(Latch *latch);

/* 1 if taken, 0 if the time ran out, or -1 if a signal handler raised. */
static inline int latch_acquire(Latch *latch, int64_t timeout, bool is_interruptible) {
    if (UNLIKELY(latch->is_held)) return timeout ? latch_wait(latch, timeout, is_interruptible) : 0;
    latch->is_held = true;
    return 1;
}

static inline void latch_release(Latch *latch) {
    latch->is_held = false;
    if (UNLIKELY(latch->waiting)) latch_wake(latch);
}

static inline Latch *latch_hold(Latch *latch) {
    latch_acquire(latch, WAIT_FOREVER, false);
    return latch;
}

static inline void latch_release_variable(Latch *const *variable) {
    latch_release(*variable);
}

/* Holds a latch until the scope ends. It keeps other threads from a library's state while the
 * interpreter lock is released. */
#define HOLD_LATCH(latch)                                                                          \
    __attribute__((cleanup(latch_release_variable), unused)) Latch *held_latch = latch_hold(latch)
