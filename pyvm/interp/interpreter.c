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
    return run_frame(frame_for_usual_call(function, self, call));
}

Value interpreter_call(Value function, const Call *call) {
    return interpreter_call_with_self(function, NULL, call);
}

Value interpreter_run_body(Value function, Value namespace) {
    Frame *frame = stack_has_room("") ? frame_for_call(function, NULL, NO_ARGUMENTS) : NULL;
    if (!frame) return FAILURE;
    replace(&frame->namespace, namespace);
    frame->flags |= FRAME_HAS_EXTRAS;
    return run_frame(frame);
}

Value interpreter_run_code(Value code, Value globals, Value locals, Value closure) {
    OWNED Value function = function_new(code, globals);
    if (!function) return FAILURE;
    replace(&as_function(function)->closure, closure);
    return interpreter_run_body(function, locals ? locals : globals);
}
