/* Everything that objects need from the layers above them. Nothing under pyvm/objects includes a
 * header of the interpreter, the runtime or a module; it is declared here instead. */
#pragma once

#include "pyvm/objects/core/type.h"

extern Type traceback_type;

/* The `call` slot of functions. */
Value interpreter_call(Value function, const Call *call);
Value interpreter_call_with_self(Value function, Value self, const Call *call);
/* Frees what the interpreter made from a code object. */
void interpreter_forget_code(Value code);

/* Hands the running frame back to the interpreter, if it is in compiled code. */
void leave_compiled_code(void);

/* Visits the function, namespace and variables of each frame on any thread's stack. Its frame
 * object is left out, because entering compiled code can drop one that nothing else holds. */
void running_frames_traverse(Visit visit, void *context);

/* Of the running Python frame. Without one, the globals are NULL. */
Value current_globals_peek(void);
Value current_builtins_peek(void);
/* The class and first argument that `super()` means in the running frame; both are lent. */
MUST_USE bool current_super_arguments_peek(Value *owner, Value *instance);

/* Imports by absolute name, and returns the innermost module. */
Value import_module(const char *name);
Value import_attribute(const char *module, const char *name);
/* `module.function(...)` */
Value import_and_call(const char *module, const char *function, const Call *call);
/* An attribute of sys, or NULL with nothing raised. */
Value sys_attribute_peek(Value name);

/* False if the warning became an exception. The format is that of `str_printf`. */
MUST_USE bool warn(Type *category, int stack_level, const char *format, ...);
/* Raises an audit event. The format is that of `value_build`, and makes the argument tuple. */
MUST_USE bool audit(const char *event, const char *format, ...);
/* Passes the pending exception to sys.unraisablehook. Both arguments may be NULL; the message
 * reads like "Exception ignored in ...", in the format of `str_printf`. */
void report_unraisable(Value culprit, const char *format, ...);
/* Runs the Python handlers of signals that have arrived. For long loops, and after EINTR. */
MUST_USE bool signals_check(void);
