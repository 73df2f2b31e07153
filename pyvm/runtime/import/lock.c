/* The global import lock, which importlib holds briefly and a fork holds throughout. */
#include "pyvm/runtime/threads/lock.h"

#include <pthread.h>

#include "pyvm/runtime/import/import.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const Thread *owner;
static int depth;

void import_lock_acquire(void) {
    if (owner != current_thread && pthread_mutex_trylock(&mutex) != 0)
        UNLOCKED(pthread_mutex_lock(&mutex));
    owner = current_thread;
    depth++;
}

bool import_lock_release(void) {
    if (owner != current_thread) return false;
    if (--depth > 0) return true;
    owner = NULL;
    pthread_mutex_unlock(&mutex);
    return true;
}

bool import_lock_is_held(void) {
    return owner != NULL;
}

void import_lock_reset(void) {
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (owner) pthread_mutex_lock(&mutex);
}
