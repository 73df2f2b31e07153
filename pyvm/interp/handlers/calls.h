/* What the general handlers of calls share with the quick ones for Python functions. */
#pragma once

#include "pyvm/interp/handlers/handler.h"

static ALWAYS_INLINE Value self_peek(const Frame *frame, const Step *step) {
    return step->right ? source_peek(frame, step->right) : UNBOUND;
}

static ALWAYS_INLINE void consume_call(const Frame *frame, const ListStep *call) {
    consume_operands(frame, &call->step);
    consume_items(frame, call->items, call->count);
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
