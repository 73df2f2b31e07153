/* Running code. */
#pragma once

#include "pyvm/interp/frame.h"

/* Runs a module, a class body or an expression. `locals` is any mapping; `closure` may be NULL. */
Value interpreter_run_code(Value code, Value globals, Value locals, Value closure);
/* Runs a class body's function with `namespace` as its locals. */
Value interpreter_run_body(Value function, Value namespace);

/* Checks a code object and all those inside it. Raises SystemError for malformed bytecode. */
MUST_USE bool interpreter_verify(Value code);

/* Sets up and takes down a thread's frame stack and call budget. */
void interpreter_start_thread(Thread *thread);
void interpreter_end_thread(Thread *thread);

int interpreter_recursion_limit(void);
/* Raises RecursionError if the running thread is already deeper. */
MUST_USE bool interpreter_set_recursion_limit(int limit);
