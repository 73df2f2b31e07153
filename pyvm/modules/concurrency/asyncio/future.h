/* What asyncio's futures, tasks and bookkeeping share. */
#pragma once

#include "pyvm/objects/api.h"

typedef enum { FUTURE_PENDING, FUTURE_CANCELLED, FUTURE_FINISHED } FutureState;

typedef struct Future {
    Object header;
    Value loop; /* NULL until __init__ */
    /* Most futures have one callback, so the first needs no list. The others are (callback,
     * context) pairs. Each may be NULL. */
    Value first_callback, first_context, later_callbacks;
    Value result, exception, traceback;
    Value cancel_message, cancellation; /* the CancelledError that ended a task, until it is read */
    Value source_traceback;
    FutureState state;
    bool is_blocking, logs_exception;
} Future;

extern Type future_type, task_type;
/* Set when the module is imported. */
extern Type *cancelled_error, *invalid_state_error;

static inline Future *as_future(Value value) {
    return (Future *)value;
}

/* `loop` may be NULL. */
MUST_USE bool future_initialize(Future *self, Value loop);
MUST_USE bool future_check_initialized(const Future *self);
Value future_result(Future *self);
MUST_USE bool future_set_result(Future *self, Value result);
MUST_USE bool future_set_exception(Future *self, Value exception);
/* 1, 0 if it was done already, or -1 on failure. `message` may be NULL. */
int future_cancel(Future *self, Value message);
Value future_make_cancelled_error(Future *self);
/* `context` may be NULL for a copy of the current one. */
MUST_USE bool future_add_callback(Future *self, Value callback, Value context);
void future_finalize(Value self);
/* Passes a dict to the loop's exception handler, with the place where the future was made. */
void future_report_steal(Future *self, Value details);

/* `loop.call_soon(callback, argument, context=context)`; the last two may be NULL. */
MUST_USE bool loop_call_soon(Value loop, Value callback, Value argument, Value context);
/* The same for any method; only `argument` may be NULL. */
MUST_USE bool call_with_context(Value target, Value method, Value callback, Value argument,
                                Value context);
/* The truth of a value assigned to a flag, which cannot be deleted. */
int assigned_truth(Value value);
/* asyncio.get_event_loop(). */
Value loop_current(void);

MUST_USE bool task_register(Value task);
MUST_USE bool task_set_eager(Value task, bool is_eager);
MUST_USE bool task_enter(Value loop, Value task);
MUST_USE bool task_leave(Value loop, Value task);
/* Returns the task that was current, or None; `task` may be None too. */
Value task_swap(Value loop, Value task);
