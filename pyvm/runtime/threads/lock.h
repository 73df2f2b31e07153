/* The interpreter lock. Python objects may be touched only while it is held. */
#pragma once

#include <errno.h>

#include "pyvm/objects/core/thread_state.h"
#include "pyvm/objects/core/upcalls.h"

/* Both keep errno. */
Thread *interpreter_unlock(void);
void interpreter_lock(Thread *thread);

/* From now on other threads may ask for the lock. Until then, taking it costs nothing. */
void lock_share(void);
bool lock_is_shared(void);
/* Lets a waiting thread run, and takes the lock back after it. */
void lock_yield(void);
/* In the child of a fork, where the caller is the only thread. */
void lock_reset(void);
/* How long a thread waits for the lock before it asks the holder to yield. */
extern int64_t switch_interval_microseconds;

/* The value of an expression that may block, computed while other threads run. */
#define UNLOCKED(expression)                                                                       \
    ({                                                                                             \
        Thread *unlocked_thread = interpreter_unlock();                                            \
        __auto_type unlocked_result = (expression);                                                \
        interpreter_lock(unlocked_thread);                                                         \
        unlocked_result;                                                                           \
    })

/* The same for a system call that returns -1 and sets errno, tried again after EINTR. Signals that
 * have arrived are handled before each try. If a handler raised, the result is -1 and
 * `raise_os_error` keeps that exception. */
#define BLOCKING(call)                                                                             \
    ({                                                                                             \
        __typeof__(call) blocking_result = -1;                                                     \
        errno = EINTR;                                                                             \
        while (blocking_result == -1 && errno == EINTR && signals_check())                         \
            blocking_result = UNLOCKED(call);                                                      \
        blocking_result;                                                                           \
    })
