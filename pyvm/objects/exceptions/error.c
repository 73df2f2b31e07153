/* Raising from C, and the chain of contexts. That chain never gains a cycle here, though a program
 * may have made one by assignment. */
#include "lib/base/reserve.h"
#include "pyvm/memory/vital.h"
#include "pyvm/objects/exceptions/definition.h"
#include "pyvm/objects/exceptions/owed.h"

int owed_tracebacks;
void (*add_owed_tracebacks)(void);

Value thread_handled_peek(const Thread *thread) {
    if (UNLIKELY(owed_tracebacks)) add_owed_tracebacks();
    for (const Handling *entry = thread->handling; entry; entry = entry->outer)
        if (entry->exception && entry->exception != NONE) return entry->exception;
    return NULL;
}

Value error_handled_peek(void) {
    return thread_handled_peek(current_thread);
}

/* Cuts the link that leads from `chain` to `exception`. A second, slower walker notices a cycle. */
static void unlink_from_contexts(Value chain, Value exception) {
    Value slow = chain;
    for (bool step = false; as_exception(chain)->context; step = !step) {
        if (as_exception(chain)->context == exception) {
            replace(&as_exception(chain)->context, NULL);
            return;
        }
        chain = as_exception(chain)->context;
        if (chain == slow) return;
        if (step) slow = as_exception(slow)->context;
    }
}

static void set_context(Value exception, Value context) {
    if (context == exception || !is_exception(context)) return;
    unlink_from_contexts(context, exception);
    replace(&as_exception(exception)->context, context);
}

void *raise_exception_steal(Value exception) {
    if (!exception) return NULL;
    Value handled = error_handled_peek();
    if (handled) set_context(exception, handled);
    error_restore_steal(exception);
    return NULL;
}

static Value instantiate(Type *type, Value argument) {
    const Call call = {.items = &argument, .count = argument != NULL};
    if (type->construct) return type->construct(&call);
    OWNED Value exception = value_call(as_value(type), &call);
    if (!exception || is_exception(exception)) return take(&exception);
    return raise_error(TypeError,
                       "calling %R should have returned an instance of BaseException, not %T",
                       as_value(type), exception);
}

void *raise_with(Type *type, Value argument) {
    OWNED Value superseded = error_take();
    return raise_exception_steal(instantiate(type, argument));
}

void *raise_error(Type *type, const char *format, ...) {
    OWNED Value message = FORMAT_MESSAGE(format);
    return message ? raise_with(type, message) : NULL;
}

void *raise_error_from_pending(Type *type, const char *format, ...) {
    OWNED Value cause = error_take();
    OWNED Value message = FORMAT_MESSAGE(format);
    if (message) raise_with(type, message);
    if (!cause) return NULL;
    ExceptionObject *raised = as_exception(current_thread->exception);
    raised->suppress_context = true;
    replace(&raised->cause, cause);
    replace(&raised->context, cause);
    return NULL;
}

static Value spare_memory_error;

bool error_reserve_memory(void) {
    spare_memory_error = exception_new_steal(MemoryError, retain(EMPTY_TUPLE));
    return spare_memory_error != NULL;
}

/* The spare is the last resort, because its traceback keeps frames alive after it has been caught,
 * and with them what filled the memory. The nested call raises it. */
void *raise_memory_error(void) {
    static bool is_allocating;
    if (is_allocating) {
        if (!spare_memory_error) die_for_lack_of_memory();
        replace(&as_exception(spare_memory_error)->traceback, NULL);
        return raise_exception_steal(retain(spare_memory_error));
    }
    if (current_thread->async_exception == as_value(MemoryError)) /* once is enough */
        release(take(&current_thread->async_exception));
    is_allocating = true;
    vital_begin();
    Value error = exception_new_steal(MemoryError, retain(EMPTY_TUPLE));
    vital_end();
    is_allocating = false;
    return raise_exception_steal(error);
}

bool raise_recursion_error(const char *where) {
    /* Making the exception must not trip the same check. */
    const char *limit = take(&current_thread->c_stack_limit);
    raise_error(RecursionError, "maximum recursion depth exceeded%s", where);
    current_thread->c_stack_limit = limit;
    return false;
}

void error_chain_steal(Value earlier) {
    if (!earlier) return;
    if (!error_pending()) {
        error_restore_steal(earlier);
        return;
    }
    set_context(current_thread->exception, earlier);
    release(earlier);
}

void error_add_note(const char *format, ...) {
    Value exception = error_take();
    OWNED Value note = FORMAT_MESSAGE(format);
    if (note) release(value_call_method(exception, NAME(add_note), ARGUMENTS(note)));
    error_chain_steal(exception);
}

bool exception_matches(Value exception, Value classes) {
    Value type = is_exception(exception) ? as_value(type_of(exception)) : exception;
    if (type == classes) return true;
    if (!is_tuple(classes))
        return is_exception_class(type) && is_exception_class(classes) &&
               type_is_subtype(as_type(type), as_type(classes));
    for (ssize_t index = 0; index < tuple_length(classes); index++) {
        Value item = tuple_peek(classes, index);
        if (!is_tuple(item) && exception_matches(type, item)) return true;
    }
    return false;
}
