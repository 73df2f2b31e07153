/* Each thread's trace and profile functions, as two tools. */
#pragma once

#include "pyvm/interp/frame.h"

/* `function` is NULL for none. Both may run a finalizer. */
void thread_set_trace_function(Thread *thread, Value function);
void thread_set_profile_function(Thread *thread, Value function);

/* Makes the frame's code give the events that its f_trace_opcodes asks for. */
MUST_USE bool frame_request_opcodes(Frame *frame);

/* The built-in function or method that a CALL event is about, or NULL if it is something else. */
Value builtin_callee_peek(Value callable, Value argument);
