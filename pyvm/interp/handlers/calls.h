/* What the general handlers of calls share with the quick ones. */
#pragma once

#include "pyvm/interp/handlers/handler.h"

/* The compiler spells out no more than this in one call. */
enum { USUAL_ARGUMENTS = 32 };

static ALWAYS_INLINE Value self_peek(const Frame *frame, const Step *step) {
    return step->right ? source_peek(frame, step->right) : UNBOUND;
}

static ALWAYS_INLINE void consume_call(const Frame *frame, const ListStep *call) {
    consume_operands(frame, &call->step);
    consume_items(frame, call->items, call->count);
}

/* Lends the arguments in `values`, which has room for one more than the step's items. */
static ALWAYS_INLINE Call gather(const Frame *frame, const ListStep *call, Value *values) {
    int count = 0;
    Value self = self_peek(frame, &call->step);
    if (self != UNBOUND) values[count++] = self;
    for (int index = 0; index < call->count; index++)
        values[count++] = source_peek(frame, call->items[index]);
    return (Call){values, call->keywords ? count - tuple_length(call->keywords) : count,
                  call->keywords};
}

static ALWAYS_INLINE Step *conclude_call(Frame *frame, Step *step, Value result) {
    assert(!result == error_pending());
    consume_call(frame, (ListStep *)step);
    return produce(frame, step, result);
}

static ALWAYS_INLINE void mark_initializer_steal(Frame *callee, Value instance) {
    callee->flags |= FRAME_INITIALIZES;
    callee->instance = instance;
}

/* The Python __init__ of a class that makes plain instances, or NULL. */
Value initializer_peek(Value callable);

/* Gives a quick handler, if there is one, to a CALL that has just passed `count` positional
 * arguments, `self` included, to a routine. */
void specialise_python_call(Step *step, Value callable, const Routine *routine, ssize_t count);
/* The same for a CALL of anything that is not Python code. */
void specialise_native_call(Step *step, Value callable);
