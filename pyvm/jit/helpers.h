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

/* These call anything, with from 0 to 5 positional arguments, and consume them and the callable. */
enum { MOST_CALL_ARGUMENTS = 5 };
extern const void *const jit_calls[MOST_CALL_ARGUMENTS + 1];
/* `items` are the callable, a first argument or UNBOUND, and the step's items. */
Value jit_call(const ListStep *step, const Value *items);
Value jit_call_native(Native *native, Value self, const ListStep *step, const Value *items);
/* `items` are the callable and the step's items. */
Value jit_call_unpacked(const ListStep *step, const Value *items);
Value jit_apply(const ListStep *step, const Value *items);

/* The handler that ends a frame whose variables have been released. The result is in the place of
 * its `activation`. */
Step *jit_return(Frame *frame, Step *step);

/* These give UNBOUND at the end. What a delegate returned then waits for `jit_take_returned`. */
Value jit_next(Value iterator);
Value jit_send(Value iterator, Value sent);
Value jit_take_returned(void);

/* These run no Python code and never raise. They give UNBOUND where there is no answer. */
Value jit_dict_peek(Value dict, Value key);
Value jit_method_peek(Value owner, Value name);
/* Moves the iterator of a dict up to its next entry. NULL if stepping would end it or fail. */
const DictEntry *jit_dict_next_entry(Value iterator);
int64_t jit_str_equal(Value left, Value right);
int64_t jit_str_order(Value left, Value right);
int64_t jit_str_contains(Value text, Value part);
int64_t jit_is_unsigned(Value value);
