/* `await`, `async for` and `yield from`. */
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/operations/operations.h"
#include "pyvm/objects/api.h"

/* GET_AWAITABLE's argument is this, or 2 after __aexit__, or 0 outside `async with`. */
enum { AWAITS_ENTER = 1 };

OPERATION(get_awaitable) {
    OWNED Value awaitable = value_awaitable(operands[0]);
    if (!awaitable && argument && !type_of(operands[0])->await)
        return raise_error(
            TypeError,
            "'async with' received an object from %s that does not implement __await__: %T",
            argument == AWAITS_ENTER ? "__aenter__" : "__aexit__", operands[0]);
    if (awaitable && has_type(awaitable, &coroutine_type) &&
        generator_delegate_peek(as_generator(awaitable)))
        return raise_error(RuntimeError, "coroutine is being awaited already");
    return take(&awaitable);
}

OPERATION(get_async_iterator) {
    UnarySlot slot = type_of(operands[0])->async_iter;
    if (!slot)
        return raise_error(
            TypeError, "'async for' requires an object with __aiter__ method, got %T", operands[0]);
    OWNED Value iterator = slot(operands[0]);
    if (!iterator || type_of(iterator)->async_next) return take(&iterator);
    return raise_error(
        TypeError,
        "'async for' received an object from __aiter__ that does not implement __anext__: %T",
        iterator);
}

OPERATION(get_async_next) {
    UnarySlot slot = type_of(operands[0])->async_next;
    if (!slot)
        return raise_error(TypeError,
                           "'async for' requires an iterator with __anext__ method, got %T",
                           operands[0]);
    OWNED Value next = slot(operands[0]);
    Value awaitable = next ? value_awaitable(next) : NULL;
    if (awaitable || !next) return awaitable;
    return raise_error_from_pending(
        TypeError, "'async for' received an invalid object from __anext__: %T", next);
}

Value delegate_for(Value iterable, int code_flags) {
    if (!has_type(iterable, &coroutine_type)) return value_iter(iterable);
    if (code_flags & (CO_COROUTINE | CO_ITERABLE_COROUTINE)) return retain(iterable);
    return raise_error(TypeError,
                       "cannot 'yield from' a coroutine object in a non-coroutine generator");
}

OPERATION(get_delegate) {
    return delegate_for(operands[0], frame_code(frame)->flags);
}

/* Lets the exception go on, which has this frame in its traceback already. */
static Value propagate(Frame *frame, Value exception) {
    if (!is_exception(exception)) return raise_bad_operand("an exception", exception);
    error_restore_steal(retain(exception));
    frame->flags |= FRAME_RERAISING;
    return FAILURE;
}

OPERATION(end_async_for) {
    return is_instance(operands[1], StopAsyncIteration) ? NONE : propagate(frame, operands[1]);
}

/* What was thrown into a delegate has come back out. A StopIteration means that it returned. */
OPERATION(end_throw) {
    if (!is_instance(operands[2], StopIteration)) return propagate(frame, operands[2]);
    return retain_or_none(stop_iteration_value_peek(operands[2]));
}
