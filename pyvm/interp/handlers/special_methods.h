/* Steps whose work a special method in Python does. It runs in the same loop, in a frame with
 * FRAME_OPERATES, and the step is finished when that returns. */
#pragma once

#include "pyvm/interp/handlers/handler.h"

/* The function that a step would call first, and the sources of its arguments. */
typedef struct SpecialCall {
    Value function; /* lent by the class; NULL if the step would do something else first */
    uint64_t flags; /* for its frame */
    int count;
    Source arguments[3];
} SpecialCall;

/* For operands of these types. `right` may be NULL unless the step is an operator or a comparison,
 * and `left` if it tests membership. */
SpecialCall special_call_for(const Step *step, Type *left, Type *right);

/* Starts the step's special method. NULL if it has none. */
Step *special_method_start(Frame *frame, Step *step);
/* Consumes the method's result, which may be FAILURE, and the step's sources. */
Step *special_method_finish(Frame *frame, Step *step, uint64_t flags, Value result);

/* `special_method_start`, if the operand that would have the method is of a class. */
static ALWAYS_INLINE Step *special_method_for(Frame *frame, Step *step, Value operand) {
    return UNLIKELY(has_type_flag(operand, TYPE_HEAP)) ? special_method_start(frame, step) : NULL;
}
