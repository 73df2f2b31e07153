/* The interpreter lock. A thread that has waited a whole interval asks the holder to yield at its
 * next safe point, and the holder does not compete again until someone else has had a turn. */
#include "pyvm/runtime/threads/lock.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "pyvm/memory/safe_point.h"
#include "pyvm/objects/lifecycle/lifecycle.h"
#include "pyvm/runtime/state.h"
#include "pyvm/runtime/threads/signals.h"
#include "pyvm/runtime/threads/threads.h"

enum { MICROSECONDS_PER_SECOND = 1000 * 1000 };

int64_t switch_interval_microseconds = 5000;

static struct Lock {
    pthread_mutex_t mutex;
    pthread_cond_t released, taken;
    bool is_free;
    int waiting;
    uint64_t turns;
} lock;

static bool is_shared;

void lock_reset(void) {
    lock = (struct Lock){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                         PTHREAD_COND_INITIALIZER};
}

void lock_share(void) {
    if (!is_shared) lock_reset();
    is_shared = true;
}

bool lock_is_shared(void) {
    return is_shared;
}

static void wait_one_interval(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    int64_t interval = switch_interval_microseconds;
    deadline.tv_nsec += interval % MICROSECONDS_PER_SECOND * NANOSECONDS_PER_MICROSECOND;
    deadline.tv_sec +=
        interval / MICROSECONDS_PER_SECOND + deadline.tv_nsec / NANOSECONDS_PER_SECOND;
    deadline.tv_nsec %= NANOSECONDS_PER_SECOND;
    uint64_t turns = lock.turns;
    int outcome = pthread_cond_clockwait(&lock.released, &lock.mutex, CLOCK_MONOTONIC, &deadline);
    if (outcome == ETIMEDOUT && !lock.is_free && lock.turns == turns)
        safe_point_request(SAFE_POINT_SWITCH_THREAD);
}

static void give_up(bool waits_for_successor) {
    pthread_mutex_lock(&lock.mutex);
    lock.is_free = true;
    if (lock.waiting) pthread_cond_signal(&lock.released);
    for (uint64_t turns = lock.turns; waits_for_successor && lock.waiting && lock.turns == turns;)
        pthread_cond_wait(&lock.taken, &lock.mutex);
    pthread_mutex_unlock(&lock.mutex);
}

static void acquire(void) {
    pthread_mutex_lock(&lock.mutex);
    lock.waiting++;
    while (!lock.is_free)
        wait_one_interval();
    lock.waiting--;
    lock.is_free = false;
    lock.turns++;
    atomic_fetch_and(&safe_point_requests, ~(uint32_t)SAFE_POINT_SWITCH_THREAD);
    pthread_cond_broadcast(&lock.taken);
    pthread_mutex_unlock(&lock.mutex);
}

/* A daemon thread that outlives the interpreter sleeps until the process ends. */
static _Noreturn void park(void) {
    give_up(false);
    for (;;)
        pause();
}

Thread *interpreter_unlock(void) {
    Thread *thread = current_thread;
    if (!is_shared) return thread;
    side_effects_begin();
    int saved = errno;
    give_up(false);
    errno = saved;
    return thread;
}

void interpreter_lock(Thread *thread) {
    if (!is_shared) return;
    int saved = errno;
    acquire();
    if (runtime.is_finalizing && thread != main_thread) park();
    current_thread = thread;
    if (thread->async_exception || (thread == main_thread && signals_pending()))
        safe_point_request(SAFE_POINT_SIGNAL);
    errno = saved;
}

void lock_yield(void) {
    if (!is_shared) return;
    Thread *thread = current_thread;
    give_up(true);
    interpreter_lock(thread);
}
