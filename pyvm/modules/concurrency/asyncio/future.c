/* asyncio.Future, and the iterator that `await` drives. */
#include "pyvm/modules/concurrency/asyncio/future.h"

#include "pyvm/interp/traceback.h"
#include "pyvm/modules/concurrency/contextvars.h"

bool future_check_initialized(const Future *self) {
    return self->loop || raise_error(RuntimeError, "Future object is not initialized.");
}

bool future_initialize(Future *self, Value loop) {
    /* Once there is a loop there always is one, as a method in progress may count on it. */
    for (Value *field = &self->loop + 1; field <= &self->source_traceback; field++)
        release(take(field));
    self->state = FUTURE_PENDING;
    self->is_blocking = self->logs_exception = false;
    OWNED Value chosen = loop ? retain(loop) : loop_current();
    if (chosen) replace(&self->loop, chosen);
    int is_debug =
        chosen ? value_truth_steal(value_call_method(chosen, NAME(get_debug), NO_ARGUMENTS)) : -1;
    if (is_debug <= 0) return is_debug == 0;
    replace_steal(&self->source_traceback,
                  import_and_call("traceback", "extract_stack", NO_ARGUMENTS));
    return self->source_traceback != FAILURE;
}

static bool schedule_callbacks(Future *self) {
    OWNED Value callback = take(&self->first_callback);
    OWNED Value context = take(&self->first_context);
    OWNED Value later = take(&self->later_callbacks);
    if (callback && !loop_call_soon(self->loop, callback, as_value(self), context)) return false;
    for (ssize_t index = 0; later && index < list_length(later); index++) {
        Value pair = list_peek(later, index);
        if (!loop_call_soon(self->loop, tuple_peek(pair, 0), as_value(self), tuple_peek(pair, 1)))
            return false;
    }
    return true;
}

static bool check_pending(const Future *self) {
    if (!future_check_initialized(self)) return false;
    return self->state == FUTURE_PENDING || raise_error(invalid_state_error, "invalid state");
}

bool future_set_result(Future *self, Value result) {
    if (!check_pending(self)) return false;
    replace(&self->result, result);
    self->state = FUTURE_FINISHED;
    return schedule_callbacks(self);
}

/* A StopIteration would look like the end of the `await`. */
static Value raisable_exception(Value given) {
    OWNED Value exception =
        is_exception_class(given) ? value_call(given, NO_ARGUMENTS) : retain(given);
    if (!exception) return FAILURE;
    if (!is_exception(exception)) return raise_error(TypeError, "invalid exception object");
    if (!is_instance(exception, StopIteration)) return take(&exception);
    error_restore_steal(take(&exception));
    raise_error_from_pending(
        RuntimeError,
        "StopIteration interacts badly with generators and cannot be raised into a Future");
    return error_take();
}

bool future_set_exception(Future *self, Value given) {
    OWNED Value exception = check_pending(self) ? raisable_exception(given) : FAILURE;
    if (!exception || !check_pending(self)) return false;
    replace(&self->exception, exception);
    replace(&self->traceback, as_exception(exception)->traceback);
    self->state = FUTURE_FINISHED;
    if (!schedule_callbacks(self)) return false;
    self->logs_exception = true;
    return true;
}

int future_cancel(Future *self, Value message) {
    self->logs_exception = false;
    if (self->state != FUTURE_PENDING) return 0;
    self->state = FUTURE_CANCELLED;
    replace(&self->cancel_message, message);
    return schedule_callbacks(self) ? 1 : -1;
}

Value future_make_cancelled_error(Future *self) {
    if (self->cancellation) return take(&self->cancellation);
    OWNED Value message = retain_or_none(self->cancel_message);
    return value_call(as_value(cancelled_error),
                      message == NONE ? NO_ARGUMENTS : ARGUMENTS(message));
}

static bool check_finished(Future *self, const char *refusal) {
    if (!self->loop) return raise_error(invalid_state_error, "Future object is not initialized.");
    if (self->state == FUTURE_PENDING) return raise_error(invalid_state_error, "%s", refusal);
    if (self->state == FUTURE_CANCELLED) {
        Value error = future_make_cancelled_error(self);
        return error && raise_exception_steal(error);
    }
    self->logs_exception = false;
    return true;
}

Value future_result(Future *self) {
    if (!check_finished(self, "Result is not set.")) return FAILURE;
    if (!self->exception) return retain_or_none(self->result);
    OWNED Value exception = retain(self->exception);
    replace(&as_exception(exception)->traceback, self->traceback);
    return raise_exception_steal(take(&exception));
}

bool future_add_callback(Future *self, Value callback, Value given_context) {
    if (!self->loop) return raise_error(RuntimeError, "uninitialized Future object");
    OWNED Value context = given_context ? retain(given_context) : context_copy_current();
    if (!context) return false;
    if (self->state != FUTURE_PENDING)
        return loop_call_soon(self->loop, callback, as_value(self), context);
    if (!self->first_callback && !self->later_callbacks) {
        self->first_callback = retain(callback);
        self->first_context = take(&context);
        return true;
    }
    if (!self->later_callbacks && !(self->later_callbacks = list_new(2))) return false;
    return list_append_steal(self->later_callbacks, TUPLE(callback, context));
}

void future_report_steal(Future *self, Value given) {
    OWNED Value details = given;
    OWNED Value loop = retain_or_none(self->loop);
    if (details && (!self->source_traceback ||
                    dict_set(details, NAME(source_traceback), self->source_traceback)))
        release(value_call_method(loop, NAME(call_exception_handler), ARGUMENTS(details)));
    if (error_pending()) report_unraisable(as_value(self), NULL);
}

void future_finalize(Value value) {
    Future *self = as_future(value);
    if (!self->logs_exception) return;
    self->logs_exception = false;
    Value message = str_printf("%s exception was never retrieved", type_short_name(type_of(value)));
    future_report_steal(self, value_build("{vVvvvv}", NAME(message), message, NAME(exception),
                                          self->exception, NAME(future), value));
}

typedef struct FutureIterator {
    Object header;
    Value future; /* NULL once closed */
} FutureIterator;

static Value future_iterator_next(Value self) {
    OWNED Future *future = retain_object(((FutureIterator *)self)->future);
    if (!future) return NULL;
    if (future->state != FUTURE_PENDING) {
        OWNED Value result = future_result(future);
        return result && result != NONE ? raise_with(StopIteration, result) : NULL;
    }
    if (future->is_blocking) return raise_error(RuntimeError, "await wasn't used with future");
    future->is_blocking = true;
    return as_value(take(&future));
}

static Value future_iterator_send(Value self, const Arg *args) {
    Value item = future_iterator_next(self);
    return item || error_pending() ? item : raise_with(StopIteration, NULL);
}

static Value iterator_close(Value self, const Arg *args) {
    release(take(&((FutureIterator *)self)->future));
    return NONE;
}

static Value thrown_exception(Value kind, Value value) {
    if (is_exception(kind))
        return value ? raise_error(TypeError, "instance exception may not have a separate value")
                     : retain(kind);
    if (!is_exception_class(kind))
        return raise_error(
            TypeError,
            "exceptions must be classes deriving BaseException or instances of such a class");
    if (value && is_instance(value, as_type(kind))) return retain(value);
    raise_with(as_type(kind), value);
    return error_take();
}

static Value iterator_throw(Value self, const Arg *args) {
    if (args[1].value && !warn(DeprecationWarning, 1,
                               "the (type, exc, tb) signature of throw() is deprecated, "
                               "use the single-arg signature instead."))
        return FAILURE;
    Value traceback = args[2].value;
    if (traceback && !has_type(traceback, &traceback_type))
        return raise_error(TypeError, "throw() third argument must be a traceback");
    Value exception = thrown_exception(args[0].value, args[1].value == NONE ? NULL : args[1].value);
    if (!exception) return FAILURE;
    if (traceback) replace(&as_exception(exception)->traceback, traceback);
    iterator_close(self, NULL);
    error_restore_steal(exception);
    return FAILURE;
}

static const NativeDef iterator_methods[] = {
    {"send(value, /)", future_iterator_send, "Step the iterator; the value is not used."},
    {"throw(type, value=?, traceback: ? = ?, /)", iterator_throw,
     "Close the iterator and raise an exception."},
    {"close()", iterator_close, "Let go of the future."},
    {0},
};

DEFINE_TYPE(future_iterator_type) = {
    TYPE_HEADER("_asyncio.FutureIter"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(FutureIterator),
    .references = FIELDS(FutureIterator, future, future),
    .iter = iterator_self,
    .next = future_iterator_next,
    .methods = iterator_methods,
};

static Value future_await(Value self) {
    FutureIterator *iterator =
        future_check_initialized(as_future(self)) ? object_new(&future_iterator_type) : NULL;
    if (iterator) iterator->future = retain(self);
    return as_value(iterator);
}

static Value future_repr(Value self) {
    if (!future_check_initialized(as_future(self))) return FAILURE;
    return import_and_call("asyncio.base_futures", "_future_repr", ARGUMENTS(self));
}

static Value future_init(Value self, const Arg *args) {
    return none_or_failure(future_initialize(as_future(self), args[0].value));
}

static Value method_result(Value self, const Arg *args) {
    return future_result(as_future(self));
}

static Value method_exception(Value self, const Arg *args) {
    return check_finished(as_future(self), "Exception is not set.")
               ? retain_or_none(as_future(self)->exception)
               : FAILURE;
}

static Value method_set_result(Value self, const Arg *args) {
    return none_or_failure(future_set_result(as_future(self), args[0].value));
}

static Value method_set_exception(Value self, const Arg *args) {
    return none_or_failure(future_set_exception(as_future(self), args[0].value));
}

static Value method_add_done_callback(Value self, const Arg *args) {
    return none_or_failure(future_add_callback(as_future(self), args[0].value, args[1].value));
}

/* A new list of (callback, context) pairs. */
static Value callback_pairs(const Future *self) {
    OWNED Value pairs = list_new(1);
    if (!pairs || (self->first_callback &&
                   !list_append_steal(pairs, TUPLE(self->first_callback, self->first_context))))
        return FAILURE;
    return !self->later_callbacks || list_extend(pairs, self->later_callbacks) ? take(&pairs)
                                                                               : FAILURE;
}

static Value method_remove_done_callback(Value value, const Arg *args) {
    Future *self = as_future(value);
    OWNED Value pairs = future_check_initialized(self) ? callback_pairs(self) : FAILURE;
    OWNED Value kept = pairs ? list_new(0) : FAILURE;
    for (ssize_t index = 0; kept && index < list_length(pairs); index++) {
        int equal = value_equal(tuple_peek(list_peek(pairs, index), 0), args[0].value);
        if (equal < 0 || (!equal && !list_append(kept, list_peek(pairs, index)))) return FAILURE;
    }
    if (!kept) return FAILURE;
    ssize_t removed = list_length(pairs) - list_length(kept);
    if (removed == 0) return small_int(0);
    OWNED Value callback = take(&self->first_callback);
    OWNED Value context = take(&self->first_context);
    replace(&self->later_callbacks, list_length(kept) ? kept : NULL);
    return small_int(removed);
}

static Value method_cancel(Value self, const Arg *args) {
    return future_check_initialized(as_future(self))
               ? bool_or_failure(future_cancel(as_future(self), args[0].value))
               : FAILURE;
}

static Value method_cancelled(Value self, const Arg *args) {
    return bool_from(as_future(self)->state == FUTURE_CANCELLED);
}

static Value method_done(Value self, const Arg *args) {
    return bool_from(as_future(self)->state != FUTURE_PENDING);
}

static Value method_get_loop(Value self, const Arg *args) {
    return future_check_initialized(as_future(self)) ? retain(as_future(self)->loop) : FAILURE;
}

static Value method_make_cancelled_error(Value self, const Arg *args) {
    return future_make_cancelled_error(as_future(self));
}

static Value get_state(Value self) {
    FutureState state = as_future(self)->state;
    if (!future_check_initialized(as_future(self))) return FAILURE;
    return retain(state == FUTURE_PENDING     ? NAME(PENDING)
                  : state == FUTURE_CANCELLED ? NAME(CANCELLED)
                                              : NAME(FINISHED));
}

static Value get_callbacks(Value self) {
    OWNED Value pairs =
        future_check_initialized(as_future(self)) ? callback_pairs(as_future(self)) : FAILURE;
    return pairs && list_length(pairs) == 0 ? NONE : take(&pairs);
}

int assigned_truth(Value value) {
    if (value) return value_truth(value);
    raise_error(AttributeError, "cannot delete attribute");
    return -1;
}

static Value get_blocking(Value self) {
    return bool_from(as_future(self)->is_blocking);
}

static bool set_blocking(Value self, Value value) {
    int truth = future_check_initialized(as_future(self)) ? assigned_truth(value) : -1;
    if (truth >= 0) as_future(self)->is_blocking = truth;
    return truth >= 0;
}

static Value get_logging(Value self) {
    return future_check_initialized(as_future(self)) ? bool_from(as_future(self)->logs_exception)
                                                     : FAILURE;
}

static bool set_logging(Value self, Value value) {
    int truth = assigned_truth(value);
    if (truth > 0) return raise_error(ValueError, "_log_traceback can only be set to False");
    if (truth == 0) as_future(self)->logs_exception = false;
    return truth == 0;
}

static Value get_cancel_message(Value self) {
    return retain_or_none(as_future(self)->cancel_message);
}

static bool set_cancel_message(Value self, Value value) {
    if (!value) return raise_error(AttributeError, "cannot delete attribute");
    replace(&as_future(self)->cancel_message, value);
    return true;
}

static const NativeDef methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(*, loop: ? = None)", future_init},
    {"result()", method_result, "Return the result, or raise the exception."},
    {"exception()", method_exception, "Return the exception, or None."},
    {"set_result(result, /)", method_set_result, "Finish with a result."},
    {"set_exception(exception, /)", method_set_exception, "Finish with an exception."},
    {"add_done_callback(fn, /, *, context: ? = None)", method_add_done_callback,
     "Have a function called when it is done."},
    {"remove_done_callback(fn, /)", method_remove_done_callback,
     "Remove a callback, and say how often it was there."},
    {"cancel(msg=None)", method_cancel, "Cancel it, unless it is done; say whether that happened."},
    {"cancelled()", method_cancelled, "Say whether it was cancelled."},
    {"done()", method_done, "Say whether it has finished or was cancelled."},
    {"get_loop()", method_get_loop, "Return its event loop."},
    {"_make_cancelled_error()", method_make_cancelled_error,
     "Return the error that tells of its cancellation."},
    CLASS_GETITEM_METHOD,
    {0},
};

static const PropertyDef properties[] = {
    {"_state", get_state},
    {"_callbacks", get_callbacks},
    {"_asyncio_future_blocking", get_blocking, set_blocking},
    {"_log_traceback", get_logging, set_logging},
    {"_cancel_message", get_cancel_message, set_cancel_message},
    {0},
};

static const MemberDef members[] = {
    {"_loop", offsetof(Future, loop)},
    {"_result", offsetof(Future, result)},
    {"_exception", offsetof(Future, exception)},
    {"_source_traceback", offsetof(Future, source_traceback)},
    {0},
};

DEFINE_TYPE(future_type) = {
    TYPE_HEADER("_asyncio.Future"),
    .doc = "A result that an event loop will deliver later.",
    .flags = TYPE_BASE | TYPE_WEAKREFS | TYPE_ATTRIBUTES,
    .size = sizeof(Future),
    .references = FIELDS(Future, loop, source_traceback),
    .finalize = future_finalize,
    .repr = future_repr,
    .iter = future_await,
    .await = future_await,
    .methods = methods,
    .properties = properties,
    .members = members,
};
