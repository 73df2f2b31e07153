/* The life of threads, and what a fork does to them. */
#pragma once

#include "pyvm/objects/core/thread_state.h"

extern Thread *main_thread;

/* Makes the calling thread the main one, holding the lock. */
void threads_start_main(void);
/* The state for a thread about to be started, which calls `thread_enter` and `thread_leave`. */
Thread *thread_new(void);
void thread_enter(Thread *thread);
/* Frees the state, and gives up the lock for good. */
void thread_leave(Thread *thread);
/* NULL if no thread has this identifier, which the C library would then take for an address. */
Thread *thread_find(uint64_t identifier);
/* Drops the references that a thread holds. */
void thread_clear(Thread *thread);
/* Frees the state of a thread that never started or no longer runs. */
void thread_discard(Thread *thread);

/* Called at a safe point for SAFE_POINT_SAMPLE. */
extern void (*safe_point_sampler)(void);

/* For fork(): call the first before it, and one of the others after. They keep the lock, the
 * threads, imports and signals sound. The functions of os.register_at_fork are the caller's job. */
void runtime_before_fork(void);
void runtime_after_fork_in_parent(void);
void runtime_after_fork_in_child(void);
/* Set by the _thread module, which has its own records of the threads that a fork loses. */
extern void (*threads_lost_in_fork)(void);
