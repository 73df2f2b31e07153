/* Raising and catching from C.
 *
 * A function that fails leaves an exception pending on the thread and returns NULL, false or -1.
 * The `raise_` functions return a null pointer, so `return raise_error(...)` suits a function that
 * returns a Value, a pointer or a bool. */
#pragma once

#include "pyvm/memory/upcalls.h"
#include "pyvm/objects/core/singletons.h"
#include "pyvm/objects/core/thread_state.h"
#include "pyvm/objects/core/type.h"
#include "pyvm/objects/exceptions/classes.h"

typedef struct ExceptionObject {
    Object header;
    Value args, traceback, context, cause; /* all but `args` are NULL for None */
    bool suppress_context;
} ExceptionObject;

static inline bool is_exception(Value value) {
    return has_type_flag(value, TYPE_IS_EXCEPTION);
}

static inline bool is_exception_class(Value value) {
    return is_type(value) && (as_type(value)->flags & TYPE_IS_EXCEPTION);
}

static inline ExceptionObject *as_exception(Value value) {
    return (ExceptionObject *)value;
}

/* These set __context__ from the exception being handled. Formats are those of `str_printf`. */
COLD void *raise_error(Type *type, const char *format, ...);
/* The pending exception becomes the __cause__ of the new one. */
COLD void *raise_error_from_pending(Type *type, const char *format, ...);
/* Raises `type(argument)`, or `type()` for NULL. */
void *raise_with(Type *type, Value argument);
void *raise_exception_steal(Value exception);
/* The OSError for `errno`. File names may be NULL. */
COLD void *raise_os_error(Value filename, Value second_filename);
/* An AttributeError with its `name` and `obj`. */
void *raise_attribute_error(Value owner, Value name, const char *format, ...);
COLD void *raise_name_error(Type *type, Value name, const char *format, ...);

/* For messages: the ending of a noun that is counted. */
static inline const char *plural(ssize_t count) {
    return count == 1 ? "" : "s";
}

/* For messages of the form "argument must be str, not ...", which call None by its own name. */
static inline const char *argument_type_name(Value argument) {
    return argument == NONE ? "None" : type_of(argument)->name;
}

static ALWAYS_INLINE bool error_pending(void) {
    return current_thread->exception != NULL;
}

static inline bool error_matches(const Type *type) {
    return error_pending() && is_instance(current_thread->exception, type);
}

/* Removes the pending exception and returns it; NULL if there is none. */
static inline Value error_take(void) {
    return take(&current_thread->exception);
}

/* Makes an exception (or NULL) the pending one, as it is. */
static inline void error_restore_steal(Value exception) {
    replace_steal(&current_thread->exception, exception);
}

static inline void error_clear(void) {
    release(error_take());
}

/* Clears the pending exception if it is of this type, and says whether it did. */
static inline bool error_catch(const Type *type) {
    if (!error_matches(type)) return false;
    error_clear();
    return true;
}

/* Restores an exception (or NULL) from `error_take`; if another is pending, as its __context__. */
void error_chain_steal(Value earlier);
/* sys.exception(), or NULL. */
Value error_handled_peek(void);
/* Adds to the pending exception's __notes__. */
COLD void error_add_note(const char *format, ...);

/* As `except classes:` decides, for an exception or an exception class. */
bool exception_matches(Value exception, Value classes);
/* The `value` of a StopIteration. */
Value stop_iteration_value_peek(Value exception);

/* For `except*`: splits an exception into the part that matches and the rest, each maybe None. */
MUST_USE bool exception_group_match(Value exception, Value classes, Value *match, Value *rest);
/* What a `try` with `except*` raises, given the list of what its clauses left; maybe None. */
Value exception_group_reraised(Value original, Value raised);
