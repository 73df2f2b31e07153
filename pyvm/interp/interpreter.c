/* The ways into the interpreter from C. */
#include "pyvm/interp/interpreter.h"

#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/handlers/handler.h"

enum { MOST_ENTRY_ARGUMENTS = 8 };

static ALWAYS_INLINE bool suits_call_entry(const Routine *routine, Value self, const Call *call) {
    return routine && routine->call_entry && !call->keywords &&
           routine->plain_count == call->count + !!self && call->count < MOST_ENTRY_ARGUMENTS;
}

static ALWAYS_INLINE Value call_by_entry(Function *function, Value self, const Call *call) {
    Value parameters[MOST_ENTRY_ARGUMENTS], *next = parameters;
    if (self) *next++ = retain(self);
    for (ssize_t index = 0; index < call->count; index++)
        *next++ = retain(call->items[index]);
    function->header.count++;
    Value result = function->code->routine->call_entry(function, parameters);
    release_present(as_value(function));
    return result;
}

Value interpreter_call_with_self(Value function, Value self, const Call *call) {
    if (!stack_has_room("")) return FAILURE;
    if (suits_call_entry(as_function(function)->code->routine, self, call))
        return call_by_entry(as_function(function), self, call);
    return interpreter_run_frame(frame_for_usual_call(function, self, call));
}

Value interpreter_call(Value function, const Call *call) {
    return interpreter_call_with_self(function, NULL, call);
}

Value interpreter_run_body(Value function, Value namespace) {
    Frame *frame = stack_has_room("") ? frame_for_call(function, NULL, NO_ARGUMENTS) : NULL;
    if (!frame) return FAILURE;
    replace(&frame->namespace, namespace);
    frame->flags |= FRAME_HAS_EXTRAS;
    return interpreter_run_frame(frame);
}

Value interpreter_run_code(Value code, Value globals, Value locals, Value closure) {
    OWNED Value function = function_new(code, globals);
    if (!function) return FAILURE;
    replace(&as_function(function)->closure, closure);
    return interpreter_run_body(function, locals ? locals : globals);
}
