/* The lock of a buffered stream, which keeps other threads out while a raw call lets them run.
 * Its fields are guarded by the interpreter lock, so taking a free one is a single store. */
#pragma once

#include <semaphore.h>

#include "pyvm/objects/core/thread_state.h"

/* All zeros is a free lock. */
typedef struct StreamLock {
    const void *owner;
    int waiters;
    pid_t process; /* in which `turn` was set up */
    sem_t turn;
} StreamLock;

MUST_USE bool stream_lock_wait(StreamLock *lock, Value stream);
void stream_lock_hand_over(StreamLock *lock);

/* Raises RuntimeError if this thread has it already, as when a signal handler writes. */
MUST_USE static inline bool stream_lock_take(StreamLock *lock, Value stream) {
    if (UNLIKELY(lock->owner)) return stream_lock_wait(lock, stream);
    lock->owner = current_thread;
    return true;
}

static inline void stream_lock_release(StreamLock *lock) {
    lock->owner = NULL;
    if (UNLIKELY(lock->waiters)) stream_lock_hand_over(lock);
}
