/* What compiled code calls, where the runtime has nothing of just the right form. */
#pragma once

#include "pyvm/interp/step.h"
#include "pyvm/memory/pool.h"
#include "pyvm/objects/functions/descriptors.h"

/* Code goes on after these as if nothing else had changed, so they thaw the running frame before
 * any finalizer, callback, signal handler or other thread can run. */
void jit_destroy(Object *object);
void jit_safe_point(void);

void *jit_allocate(Space space, size_t size_class);

/* The CallEntry of a routine that has not been compiled. */
Value jit_enter(Function *function, const Value *parameters);
/* The same for an __init__ whose routine has a CallEntry. Returns the instance. */
Value jit_initialize(Function *function, const Value *parameters);
/* Calls anything, and consumes the arguments. */
Value jit_call_steal(Value callable, ssize_t count, const Value *arguments);
/* The last three are the parts of a Call. */
Value jit_call_slot(Value (*slot)(Value, const Call *), Value callable, ssize_t count,
                    Value keywords, const Value *items);
Value jit_call_native(Native *native, Value self, ssize_t count, Value keywords,
                      const Value *items);
/* Runs a generator expression for a built-in: see interp/generators/reduction.h. */
Value jit_reduce(Value consumer, Value self, Value function, Value iterator);
Value jit_apply(const ListStep *step, const Value *items);

/* Ends a frame whose variables have been released. Consumes the result. */
Step *jit_return(Frame *frame, Step *step, Value result);

/* These give UNBOUND at the end. What a delegate returned then waits for `jit_take_returned`. */
Value jit_next(Value iterator);
Value jit_send(Value iterator, Value sent);
Value jit_take_returned(void);

/* The parts of a compiled handler: see build/catching.c. Only an exception that nothing else holds
 * can be caught. The last two return the exception that was being handled until now. */
int64_t jit_can_catch(void);
Value jit_catch(void);
int64_t jit_exception_matches(Value exception, Value classes);
Value jit_begin_handling(Value exception);
Value jit_end_handling(Value earlier);

/* These run no Python code and never raise. They give UNBOUND where there is no answer. */
Value jit_dict_peek(Value dict, Value key);
Value jit_method_peek(Value owner, Value name);
/* That of the first entry in use from a position on, or else the count of entries. */
ssize_t jit_dict_next_position(Value dict, ssize_t position);
int64_t jit_str_equal(Value left, Value right);
int64_t jit_str_order(Value left, Value right);
int64_t jit_str_contains(Value text, Value part);
int64_t jit_is_unsigned(Value value);
