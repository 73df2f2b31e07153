/* Pushing and popping frames. A call reserves a frame, fills in its variables, then enters it. */
#pragma once

#include <stdatomic.h>

#include "pyvm/interp/routine.h"
#include "pyvm/objects/core/call.h"

/* So many words may be written past the newest frame on the stack. */
enum { STACK_SLACK = 4 };

static ALWAYS_INLINE bool frame_fits(const Thread *thread, const Routine *routine) {
    return thread->stack_limit - thread->stack_top >= routine->frame_size && thread->calls_left > 0;
}

/* The frame must fit. Consumes the function, and leaves the variables uninitialised. */
static ALWAYS_INLINE Frame *frame_claim_steal(Thread *thread, Routine *routine,
                                              Function *function) {
    Frame *frame = (Frame *)thread->stack_top;
    thread->stack_top += routine->frame_size;
    thread->calls_left--;
    routine->code->header.count++;
    frame->step = routine->steps;
    frame->routine = routine;
    frame->function = function;
    frame->flags = 0;
    frame->object = NULL;
    frame->namespace = NULL;
    return frame;
}

static ALWAYS_INLINE void frame_unbind_from(Frame *frame, int first) {
    for (int index = first; index < frame->routine->local_count; index++) {
        frame->registers[index] = UNBOUND;
        /* There are few of them, so a vectorised loop would only be slower. */
        __asm__("" : "+r"(index));
    }
}

/* Makes a filled frame the running one, and returns its first step. */
static ALWAYS_INLINE Step *frame_enter(Frame *frame, Frame *caller) {
    frame->previous = caller;
    atomic_signal_fence(memory_order_release); /* the profiler may look at any moment */
    current_thread->frame = frame;
    return frame->step;
}

/* `count` is the number of its variables. */
static ALWAYS_INLINE void frame_release_counted(Frame *frame, int count) {
    Code *code = frame->routine->code;
#pragma GCC unroll 4
    for (int index = 0; index < count; index++)
        release_present(frame->registers[index]);
    release_present(as_value(frame->function));
    release_present(as_value(code));
}

static ALWAYS_INLINE void frame_release_contents(Frame *frame) {
    frame_release_counted(frame, frame->routine->local_count);
}

/* A frame with every variable unbound. Raises RecursionError or MemoryError, or SystemError for
 * malformed code. */
Frame *frame_reserve(Value function);
/* A frame with the arguments bound. `self` goes before them, unless it is NULL. */
Frame *frame_for_call(Value function, Value self, const Call *call);

/* The routine of a function that takes just `count` positional arguments and has room, or NULL. */
static ALWAYS_INLINE Routine *plain_routine(Value function, ssize_t count) {
    Routine *routine = as_function(function)->code->routine;
    bool plain = routine && routine->plain_count == count && frame_fits(current_thread, routine);
    return plain ? routine : NULL;
}

/* `frame_for_call`, with the usual case in line. */
static ALWAYS_INLINE Frame *frame_for_usual_call(Value function, Value self, const Call *call) {
    Routine *routine = call->keywords ? NULL : plain_routine(function, call->count + !!self);
    if (!routine) return frame_for_call(function, self, call);
    Frame *frame = frame_claim_steal(current_thread, routine, retain_object(function));
    int bound = 0;
    if (self) frame->registers[bound++] = retain(self);
    for (ssize_t index = 0; index < call->count; index++)
        frame->registers[bound++] = retain(call->items[index]);
    frame_unbind_from(frame, bound);
    return frame;
}

/* The same from a tuple, and from NULL or a dict whose keys are exact str. */
Frame *frame_for_unpacked_call(Value function, Value self, Value positional, Value keywords);

/* Ends a frame that is not running and holds no temporaries. Its frame object may take it over. */
void frame_dissolve(Frame *frame);
/* Gives back the room of the newest frame on the stack. */
void frame_pop(Frame *frame);
/* Releases the temporaries that lie under the operands of the frame's step. */
void frame_release_temporaries(Frame *frame);
/* Visits what a frame holds. It must be suspended or finished. */
void frame_traverse(const Frame *frame, Visit visit, void *context);

COLD void *raise_recursion_limit(void);
