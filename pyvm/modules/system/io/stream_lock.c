/* Waiting for a stream. The lock passes straight to a waiter: a busy writer gives up the
 * interpreter only while it holds the stream, so a waiter that had to compete would never get it.
 */
#include "pyvm/modules/system/io/stream_lock.h"

#include <unistd.h>

#include "pyvm/objects/exceptions/error.h"
#include "pyvm/runtime/state.h"
#include "pyvm/runtime/threads/lock.h"

void stream_lock_hand_over(StreamLock *lock) {
    lock->owner = lock; /* until the waiter wakes */
    lock->waiters--;
    sem_post(&lock->turn);
}

static bool is_live_thread(const void *owner) {
    for (const Thread *thread = all_threads; thread; thread = thread->next)
        if (thread == owner) return true;
    return false;
}

bool stream_lock_wait(StreamLock *lock, Value stream) {
    if (lock->owner == current_thread)
        return raise_error(RuntimeError, "reentrant call inside %R", stream);
    /* After a fork, and at exit, the threads that held or wanted the lock never run again. */
    bool is_abandoned = runtime.is_finalizing;
    if (is_abandoned || lock->process != getpid()) {
        lock->process = getpid();
        lock->waiters = 0;
        sem_init(&lock->turn, 0, 0);
        is_abandoned |= lock->owner == lock;
    }
    if (!is_abandoned && (lock->owner == lock || is_live_thread(lock->owner))) {
        lock->waiters++;
        while (UNLOCKED(sem_wait(&lock->turn)) != 0)
            continue;
    }
    lock->owner = current_thread;
    return true;
}
