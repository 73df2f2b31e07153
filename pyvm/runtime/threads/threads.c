/* The state of each thread, and the work that waits for a safe point. */
#include "pyvm/runtime/threads/threads.h"

#include <pthread.h>
#include <stdlib.h>

#include "lib/base/stack.h"
#include "pyvm/interp/interpreter.h"
#include "pyvm/interp/tracing/functions.h"
#include "pyvm/interp/upcalls.h"
#include "pyvm/memory/safe_point.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/import/import.h"
#include "pyvm/runtime/threads/lock.h"
#include "pyvm/runtime/threads/signals.h"

Thread *main_thread = &first_thread;
void (*safe_point_sampler)(void);
void (*threads_lost_in_fork)(void);

static void adopt_calling_thread(Thread *thread) {
    thread->identifier = (uint64_t)pthread_self();
    thread->c_stack_limit = (const char *)stack_find_floor();
    thread->handling = &thread->base_handling;
    interpreter_start_thread(thread);
}

void threads_start_main(void) {
    adopt_calling_thread(&first_thread);
}

Thread *thread_new(void) {
    Thread *thread = calloc(1, sizeof *thread);
    if (!thread) return raise_memory_error();
    thread->next = all_threads;
    all_threads = thread;
    lock_share();
    return thread;
}

Thread *thread_find(uint64_t identifier) {
    Thread *thread = all_threads;
    while (thread && thread->identifier != identifier)
        thread = thread->next;
    return thread;
}

void thread_enter(Thread *thread) {
    interpreter_lock(thread);
    adopt_calling_thread(thread);
}

/* A finalizer can fill a field again, as by setting an attribute of a thread-local object. */
void thread_clear(Thread *thread) {
    if (thread->trace_function) thread_set_trace_function(thread, NULL);
    if (thread->profile_function) thread_set_profile_function(thread, NULL);
    Value *fields[] = {&thread->locals,
                       &thread->context,
                       &thread->trace_function,
                       &thread->profile_function,
                       &thread->async_generator_first_iteration,
                       &thread->async_generator_finalizer,
                       &thread->async_exception,
                       &thread->base_handling.exception,
                       &thread->reprs,
                       &thread->exception};
    for (bool found = true; found;) {
        found = false;
        for (size_t index = 0; index < COUNT_OF(fields); index++) {
            found |= *fields[index] != NULL;
            release(take(fields[index]));
        }
    }
}

static void unlink_and_free(Thread *thread) {
    Thread **link = &all_threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    if (thread != &first_thread) free(thread);
}

void thread_discard(Thread *thread) {
    thread_clear(thread);
    unlink_and_free(thread);
}

void thread_leave(Thread *thread) {
    thread_clear(thread);
    interpreter_end_thread(thread);
    unlink_and_free(thread);
    interpreter_unlock();
}

void runtime_before_fork(void) {
    import_lock_acquire();
}

void runtime_after_fork_in_parent(void) {
    import_lock_release();
}

/* The frames of the lost threads stay as they are: frame objects may still point into them. */
void runtime_after_fork_in_child(void) {
    main_thread = current_thread;
    lock_reset();
    signals_forget_pending();
    import_lock_reset();
    import_lock_release();
    if (threads_lost_in_fork) threads_lost_in_fork();
    for (Thread *thread = all_threads; thread;) {
        if (thread == current_thread) {
            thread = thread->next;
            continue;
        }
        thread_discard(thread);
        thread = all_threads;
    }
}

bool safe_point_serve(void) {
    uint32_t requests = atomic_exchange(&safe_point_requests, 0);
    if (requests & SAFE_POINT_SAMPLE && safe_point_sampler) safe_point_sampler();
    if (requests & SAFE_POINT_COLLECT) collector_run_due();
    if (requests & SAFE_POINT_SWITCH_THREAD) lock_yield();
    if (!signals_check()) return false;
    if (!current_thread->async_exception) return true;
    OWNED Value type = take(&current_thread->async_exception);
    return raise_with(as_type(type), NULL);
}
