/* Waiting for a latch. */
#include "pyvm/modules/concurrency/thread/latch.h"

#include "pyvm/objects/api.h"
#include "pyvm/runtime/threads/lock.h"

/* Returns 0 or an errno. */
static int sleep_until_woken(Latch *latch, const struct timespec *deadline) {
    if (!latch->has_semaphore) sem_init(&latch->wake, false, 0);
    latch->has_semaphore = true;
    latch->waiting++;
    int outcome = UNLOCKED(deadline ? sem_clockwait(&latch->wake, CLOCK_MONOTONIC, deadline)
                                    : sem_wait(&latch->wake));
    latch->waiting--;
    return outcome == 0 ? 0 : errno;
}

int latch_wait(Latch *latch, int64_t timeout, bool is_interruptible) {
    struct timespec deadline = timespec_from_nanoseconds(deadline_after(timeout));
    for (int failure = 0;; failure = sleep_until_woken(latch, timeout < 0 ? NULL : &deadline)) {
        /* Also after the last sleep: callers are ready for an exception here, and not later. */
        if (is_interruptible && !signals_check()) {
            if (!latch->is_held && latch->waiting) latch_wake(latch);
            return -1;
        }
        if (!latch->is_held) break;
        if (failure == ETIMEDOUT) return 0;
    }
    latch->is_held = true;
    return 1;
}

/* One wake-up is enough: whoever takes the latch releases it again. */
void latch_wake(Latch *latch) {
    int pending;
    if (sem_getvalue(&latch->wake, &pending) == 0 && pending <= 0) sem_post(&latch->wake);
}
