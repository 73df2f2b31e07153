/* The ways into the interpreter from C. */
#include "pyvm/interp/interpreter.h"

#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/handlers/handler.h"

static ALWAYS_INLINE Value run_frame(Frame *frame) {
    if (UNLIKELY(!frame)) return FAILURE;
    frame->flags |= FRAME_FROM_C;
    return interpreter_run(frame_enter(frame, current_thread->frame));
}

Value interpreter_call_with_self(Value function, Value self, const Call *call) {
    if (!stack_has_room("")) return FAILURE;
    Routine *routine = as_function(function)->code->routine;
    if (!routine || routine->plain_count != call->count + !!self || call->keywords ||
        !frame_fits(current_thread, routine))
        return run_frame(frame_for_call(function, self, call));
    Frame *frame = frame_claim_steal(current_thread, routine, retain_object(function));
    int bound = 0;
    if (self) frame->registers[bound++] = retain(self);
    for (ssize_t index = 0; index < call->count; index++)
        frame->registers[bound++] = retain(call->items[index]);
    frame_unbind_from(frame, bound);
    return run_frame(frame);
}

Value interpreter_call(Value function, const Call *call) {
    return interpreter_call_with_self(function, NULL, call);
}

Value interpreter_run_body(Value function, Value namespace) {
    Frame *frame = stack_has_room("") ? frame_for_call(function, NULL, NO_ARGUMENTS) : NULL;
    if (!frame) return FAILURE;
    frame->namespace = retain_optional(namespace);
    frame->flags |= FRAME_HAS_EXTRAS;
    return run_frame(frame);
}

Value interpreter_run_code(Value code, Value globals, Value locals, Value closure) {
    OWNED Value function = function_new(code, globals);
    if (!function) return FAILURE;
    replace(&as_function(function)->closure, closure);
    return interpreter_run_body(function, locals ? locals : globals);
}
