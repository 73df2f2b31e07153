/* What each thread keeps. Only the holder of the interpreter lock runs, so the running thread is a
 * plain global that changes with the lock. */
#pragma once

#include "pyvm/memory/value.h"

typedef struct Frame Frame;

/* The exception being handled. A running generator puts its own entry on top of the thread's. */
typedef struct Handling {
    Value exception; /* NULL or None: look at `outer` */
    struct Handling *outer;
} Handling;

typedef struct Thread {
    Value exception; /* raised and not yet caught */
    Frame *frame;
    char *stack_top, *stack_limit; /* of the chunk of the frame stack in use */
    int calls_left;                /* before the recursion limit */
    int tracing_depth;             /* above zero inside a trace or profile function */
    Handling *handling;
    const char *c_stack_limit; /* below this address, recursing raises RecursionError */
    struct StackChunk *chunk;
    Handling base_handling;

    Value reprs; /* list of the containers being shown */
    Value context;
    Value locals; /* dict for modules that keep state by thread */
    Value trace_function, profile_function;
    Value async_generator_first_iteration, async_generator_finalizer;
    Value async_exception;
    int coroutine_origin_depth;

    uint64_t identifier;
    struct Thread *next;
} Thread;

/* Static, so that an exception can be pending before anything is set up. */
extern Thread first_thread;
extern Thread *current_thread;
/* Every thread, linked by `next`. */
extern Thread *all_threads;

COLD bool raise_recursion_error(const char *where);

/* Call before recursing in C on data that a program controls. `where` ends the message, as in
 * " in comparison". There is nothing to undo afterwards. */
MUST_USE static ALWAYS_INLINE bool stack_has_room(const char *where) {
    if (LIKELY((const char *)__builtin_frame_address(0) > current_thread->c_stack_limit))
        return true;
    return raise_recursion_error(where);
}
