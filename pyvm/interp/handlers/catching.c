/* Quick handlers for the operations that every `except` clause or `with` statement applies. */
#include "pyvm/interp/handlers/entry.h"
#include "pyvm/interp/operations/operations.h"

static Source operand(const Step *step, int index) {
    return ((const ListStep *)step)->items[index];
}

static Step *begin_handling_quickly(Frame *frame, Step *step) {
    Value exception = source_peek(frame, operand(step, 0));
    if (UNLIKELY(!is_exception(exception))) return handle_apply(frame, step);
    Value earlier = current_thread->handling->exception;
    current_thread->handling->exception = source_take(frame, operand(step, 0));
    return deliver(frame, step, step_after(step), step->target, earlier ? earlier : NONE);
}

/* The usual case: no exception was being handled before this one. */
static Step *end_handling_quickly(Frame *frame, Step *step) {
    Value *handled = &current_thread->handling->exception;
    if (UNLIKELY(source_peek(frame, operand(step, 0)) != NONE || !*handled))
        return handle_apply(frame, step);
    return release_and_dispatch(frame, step, step_after(step), take(handled));
}

/* The usual case: the clause names the exception's own class, which the exception keeps alive. */
static Step *match_quickly(Frame *frame, Step *step) {
    Value exception = source_peek(frame, operand(step, 0));
    Value class = source_peek(frame, operand(step, 1));
    if (!is_exception(exception) || class != as_value(type_of(exception)))
        return handle_apply(frame, step);
    as_object(class)->count -= operand(step, 1) & SOURCE_OWNED;
    return deliver(frame, step, step_after(step), step->target, TRUE);
}

/* A Python __enter__ runs in this loop. */
static Step *enter_manager_quickly(Frame *frame, Step *step) {
    Value name = ((ListStep *)step)->argument ? NAME(__aenter__) : NAME(__enter__);
    Value method = python_method_peek(source_peek(frame, operand(step, 0)), name);
    Routine *routine = method ? plain_routine(method, 1) : NULL;
    if (!routine) return handle_apply(frame, step);
    return dispatch_with_only(frame, step, method, routine, operand(step, 0));
}

Handler catching_handler(Operation operation) {
    if (operation == operation_call_enter) return enter_manager_quickly;
    if (operation == operation_begin_handling) return begin_handling_quickly;
    if (operation == operation_end_handling) return end_handling_quickly;
    return operation == operation_match_exception ? match_quickly : NULL;
}
