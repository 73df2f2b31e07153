/* Waiting for a latch. */
#include "pyvm/modules/thread/latch.h"

#include <time.h>

#include "pyvm/objects/api.h"
#include "pyvm/runtime/lock.h"

enum { NANOSECONDS = 1000000000 };

struct timespec deadline_after(int64_t timeout) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += timeout % NANOSECONDS;
    deadline.tv_sec += timeout / NANOSECONDS + deadline.tv_nsec / NANOSECONDS;
    deadline.tv_nsec %= NANOSECONDS;
    return deadline;
}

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
    struct timespec deadline = deadline_after(timeout < 0 ? 0 : timeout);
    while (latch->is_held) {
        int failure = sleep_until_woken(latch, timeout < 0 ? NULL : &deadline);
        if (failure == EINTR && is_interruptible && !signals_check()) return -1;
        if (failure == ETIMEDOUT && latch->is_held) return 0;
    }
    latch->is_held = true;
    return 1;
}

/* One wake-up is enough: whoever takes the latch releases it again. */
void latch_wake(Latch *latch) {
    int pending;
    if (sem_getvalue(&latch->wake, &pending) == 0 && pending <= 0) sem_post(&latch->wake);
}

bool timeout_from_seconds(Value seconds, int64_t *timeout) {
    double number;
    if (is_float(seconds)) {
        number = float_value(seconds);
    } else {
        OWNED Value whole = value_to_index(seconds);
        if (!whole || !int_to_double(whole, &number)) return false;
    }
    if (isnan(number)) return raise_error(ValueError, "Invalid value NaN (not a number)");
    number = number < 0 ? floor(number * NANOSECONDS) : ceil(number * NANOSECONDS);
    if (fabs(number) >= (double)INT64_MAX)
        return raise_error(OverflowError, "timestamp out of range for platform time_t");
    *timeout = (int64_t)number;
    return true;
}
