/* Each thread's trace and profile functions, as two tools. */
#pragma once

#include "pyvm/interp/frame.h"

/* `function` is NULL for none. Both may run a finalizer. */
void thread_set_trace_function(Thread *thread, Value function);
void thread_set_profile_function(Thread *thread, Value function);

/* Makes the frame's code give the events that its f_trace and f_trace_opcodes ask for. */
MUST_USE bool frame_request_events(Frame *frame);
/* The same for all of a thread's frames, once it has a trace function. */
MUST_USE bool thread_request_events(const Thread *thread);

/* The built-in function or method that a CALL event is about, or NULL if it is something else. */
Value builtin_callee_peek(Value callable, Value argument);
