/* asyncio.Task: a future that runs a coroutine, one step for each turn that the loop gives it. */
#include "pyvm/interp/generator.h"
#include "pyvm/modules/concurrency/asyncio/future.h"
#include "pyvm/modules/concurrency/contextvars.h"

typedef struct Task {
    Future future;
    Value coroutine, context;
    Value name;    /* a small int stands for "Task-N" until the name is asked for */
    Value awaited; /* the future that it is waiting for, or NULL */
    ssize_t cancel_requests;
    bool must_cancel, logs_if_pending;
} Task;

static Task *as_task(Value value) {
    return (Task *)value;
}

static Value step_callback(Value self, const Arg *args);
static Value wakeup_callback(Value self, const Arg *args);

static Value bind_callback(Task *self, bool is_wakeup) {
    static const NativeDef definitions[] = {
        {"task_step(exception=?, /)", step_callback},
        {"task_wakeup(future, /)", wakeup_callback},
    };
    return native_function_new(&definitions[is_wakeup], as_value(self));
}

/* `exception` is thrown into the coroutine, unless it is NULL. */
static bool schedule_step(Task *self, Value exception) {
    OWNED Value callback = bind_callback(self, false);
    return callback && loop_call_soon(self->future.loop, callback, exception, self->context);
}

/* After a `raise_error` that is the coroutine's to handle. */
static bool schedule_pending_error(Task *self) {
    OWNED Value error = error_take();
    return schedule_step(self, error);
}

static bool is_native_future(Value value) {
    return has_type(value, &future_type) || has_type(value, &task_type);
}

static int cancel_awaited(Task *self, Value message) {
    static Value keywords;
    if (!keywords && !(keywords = TUPLE(NAME(msg)))) return -1;
    OWNED Value awaited = retain(self->awaited);
    OWNED Value held = retain_or_none(message);
    return value_truth_steal(value_call_method(awaited, NAME(cancel), &(Call){&held, 0, keywords}));
}

static bool subscribe(Task *self, Value future) {
    OWNED Value callback = bind_callback(self, true);
    OWNED Value context = retain(self->context);
    if (!callback) return false;
    if (is_native_future(future)) {
        as_future(future)->is_blocking = false;
        return future_add_callback(as_future(future), callback, context);
    }
    return value_set_attribute(future, NAME(_asyncio_future_blocking), FALSE) &&
           call_with_context(future, NAME(add_done_callback), callback, NULL, context);
}

static Value loop_of(Value future) {
    if (is_native_future(future)) return retain_or_none(as_future(future)->loop);
    OWNED Value method = NULL;
    if (value_find_attribute(future, NAME(get_loop), &method) == 0)
        return value_get_attribute(future, NAME(_loop));
    return method ? value_call(method, NO_ARGUMENTS) : FAILURE;
}

static bool wait_for(Task *self, Value future, bool is_blocking) {
    OWNED Value loop = loop_of(future);
    if (!loop) return false;
    if (loop != self->future.loop)
        raise_error(RuntimeError, "Task %R got Future %R attached to a different loop", self,
                    future);
    else if (!is_blocking)
        raise_error(RuntimeError, "yield was used instead of yield from in task %R with %R", self,
                    future);
    else if (future == as_value(self))
        raise_error(RuntimeError, "Task cannot await on itself: %R", self);
    if (error_pending()) return schedule_pending_error(self);
    if (!subscribe(self, future)) return false;
    replace(&self->awaited, future);
    int was_cancelled = self->must_cancel ? cancel_awaited(self, self->future.cancel_message) : 0;
    if (was_cancelled > 0) self->must_cancel = false;
    return was_cancelled >= 0;
}

static bool handle_yield(Task *self, Value yielded) {
    if (is_native_future(yielded)) return wait_for(self, yielded, as_future(yielded)->is_blocking);
    if (yielded == NONE) return schedule_step(self, NULL);
    OWNED Value blocking = NULL;
    if (value_find_attribute(yielded, NAME(_asyncio_future_blocking), &blocking) < 0) return false;
    if (blocking && blocking != NONE) {
        int is_blocking = value_truth(blocking);
        return is_blocking >= 0 && wait_for(self, yielded, is_blocking);
    }
    if (has_type(yielded, &generator_type))
        raise_error(RuntimeError,
                    "yield was used instead of yield from for generator in task %R with %R", self,
                    yielded);
    else
        raise_error(RuntimeError, "Task got bad yield: %R", yielded);
    return schedule_pending_error(self);
}

static bool handle_return(Task *self, Value result) {
    if (!self->must_cancel) return future_set_result(&self->future, result);
    self->must_cancel = false;
    return future_cancel(&self->future, self->future.cancel_message) >= 0;
}

static bool handle_exception(Task *self) {
    OWNED Value exception = error_take();
    if (is_instance(exception, StopIteration)) {
        OWNED Value result = retain_or_none(stop_iteration_value_peek(exception));
        return handle_return(self, result);
    }
    if (is_instance(exception, cancelled_error)) {
        replace(&self->future.cancellation, exception);
        return future_cancel(&self->future, NULL) >= 0;
    }
    if (!future_set_exception(&self->future, exception)) return false;
    if (!is_instance(exception, KeyboardInterrupt) && !is_instance(exception, SystemExit))
        return true;
    error_restore_steal(take(&exception));
    return false;
}

static bool advance(Task *self, Value given) {
    if (self->future.state != FUTURE_PENDING)
        return raise_error(invalid_state_error, "_step(): already done: %R %R", self,
                           given ? given : NONE);
    OWNED Value exception = retain_optional(given);
    if (self->must_cancel && !(exception && is_instance(exception, cancelled_error))) {
        replace_steal(&exception, future_make_cancelled_error(&self->future));
        if (!exception) return false;
    }
    self->must_cancel = false;
    release(take(&self->awaited));
    OWNED Value coroutine = retain_optional(self->coroutine);
    if (!coroutine) return raise_error(RuntimeError, "uninitialized Task object");
    OWNED Value result = NULL;
    if (exception)
        result = value_call_method(coroutine, NAME(throw), ARGUMENTS(exception));
    else if (iterator_send(coroutine, NONE, &result) == SEND_RETURNED)
        return handle_return(self, result);
    return error_pending() ? handle_exception(self) : handle_yield(self, result);
}

static Value step(Task *self, Value exception) {
    OWNED Value loop = retain_or_none(self->future.loop);
    if (!task_enter(loop, as_value(self))) return FAILURE;
    Value failure = advance(self, exception) ? NULL : error_take();
    bool has_left = task_leave(loop, as_value(self));
    error_chain_steal(failure);
    return none_or_failure(has_left && !failure);
}

static Value step_callback(Value self, const Arg *args) {
    return step(as_task(self), args[0].value);
}

static Value wakeup_callback(Value self, const Arg *args) {
    Value future = args[0].value;
    release(is_native_future(future) ? future_result(as_future(future))
                                     : value_call_method(future, NAME(result), NO_ARGUMENTS));
    OWNED Value exception = error_take();
    return step(as_task(self), exception);
}

static Value first_step_callback(Value self, const Arg *args) {
    return none_or_failure(advance(as_task(self), NULL));
}

static bool run_first_step(Task *self) {
    static const NativeDef definition = {"task_step()", first_step_callback};
    OWNED Value callback = native_function_new(&definition, as_value(self));
    OWNED Value context = retain(self->context);
    if (!callback || !task_set_eager(as_value(self), true)) return false;
    Value failure = context_run(context, callback, NO_ARGUMENTS) ? NULL : error_take();
    bool is_unlisted = task_set_eager(as_value(self), false);
    error_chain_steal(failure);
    return is_unlisted && !failure;
}

static bool start_eagerly(Task *self) {
    if (!has_type(self->context, &context_type))
        return raise_error(TypeError, "a contextvars.Context was expected, got %T", self->context);
    OWNED Value loop = retain(self->future.loop);
    OWNED Value previous = task_swap(loop, as_value(self));
    if (!previous) return false;
    Value failure = run_first_step(self) ? NULL : error_take();
    release(task_swap(loop, previous));
    if (self->future.state != FUTURE_PENDING)
        release(take(&self->coroutine));
    else if (!error_pending() && !task_register(as_value(self)))
        self->logs_if_pending = false;
    error_chain_steal(failure);
    return !error_pending();
}

static bool check_coroutine(Value coroutine) {
    if (has_type(coroutine, &coroutine_type)) return true;
    int is_coroutine = value_truth_steal(
        import_and_call("asyncio.coroutines", "iscoroutine", ARGUMENTS(coroutine)));
    if (is_coroutine == 0) raise_error(TypeError, "a coroutine was expected, got %R", coroutine);
    return is_coroutine > 0;
}

static bool start(Task *self, bool may_be_eager) {
    OWNED Value loop = retain(self->future.loop);
    OWNED Value running =
        may_be_eager ? value_call_method(loop, NAME(is_running), NO_ARGUMENTS) : FALSE;
    if (!running) return false;
    return running == TRUE ? start_eagerly(self)
                           : schedule_step(self, NULL) && task_register(as_value(self));
}

static Value task_initialize(Value value, const Arg *args) {
    static int64_t task_count;
    Task *self = as_task(value);
    self->logs_if_pending = self->must_cancel = false;
    self->cancel_requests = 0;
    if (!future_initialize(&self->future, args[1].value) || !check_coroutine(args[0].value))
        return FAILURE;
    OWNED Value name = args[2].value ? value_str(args[2].value) : small_int(++task_count);
    OWNED Value context = args[3].value ? retain(args[3].value) : context_copy_current();
    if (!name || !context) return FAILURE;
    replace(&self->name, name);
    replace(&self->context, context);
    replace(&self->coroutine, args[0].value);
    replace(&self->awaited, NULL);
    self->logs_if_pending = true;
    return none_or_failure(future_check_initialized(&self->future) && start(self, args[4].truth));
}

static void task_finalize(Value value) {
    Task *self = as_task(value);
    if (self->future.state == FUTURE_PENDING && self->logs_if_pending)
        future_report_steal(&self->future, value_build("{vvvs}", NAME(task), value, NAME(message),
                                                       "Task was destroyed but it is pending!"));
    future_finalize(value);
}

static Value task_repr(Value self) {
    if (!future_check_initialized(as_future(self))) return FAILURE;
    return import_and_call("asyncio.base_tasks", "_task_repr", ARGUMENTS(self));
}

static Value task_cancel(Value value, const Arg *args) {
    Task *self = as_task(value);
    self->future.logs_exception = false;
    if (self->future.state != FUTURE_PENDING) return FALSE;
    self->cancel_requests++;
    int was_passed_on = self->awaited ? cancel_awaited(self, args[0].value) : 0;
    if (was_passed_on) return bool_or_failure(was_passed_on);
    self->must_cancel = true;
    replace(&self->future.cancel_message, args[0].value);
    return TRUE;
}

static Value task_cancelling(Value self, const Arg *args) {
    return small_int(as_task(self)->cancel_requests);
}

static Value task_uncancel(Value value, const Arg *args) {
    Task *self = as_task(value);
    if (self->cancel_requests > 0 && --self->cancel_requests == 0) self->must_cancel = false;
    return small_int(self->cancel_requests);
}

static Value task_get_stack(Value self, const Arg *args) {
    return import_and_call("asyncio.base_tasks", "_task_get_stack", ARGUMENTS(self, args[0].value));
}

static Value task_print_stack(Value self, const Arg *args) {
    return import_and_call("asyncio.base_tasks", "_task_print_stack",
                           ARGUMENTS(self, args[0].value, args[1].value));
}

static Value task_set_result(Value self, const Arg *args) {
    return raise_error(RuntimeError, "Task does not support set_result operation");
}

static Value task_set_exception(Value self, const Arg *args) {
    return raise_error(RuntimeError, "Task does not support set_exception operation");
}

static Value task_get_coroutine(Value self, const Arg *args) {
    return retain_or_none(as_task(self)->coroutine);
}

static Value task_get_context(Value self, const Arg *args) {
    return retain_or_none(as_task(self)->context);
}

static Value task_get_name(Value self, const Arg *args) {
    Value name = as_task(self)->name;
    return is_small_int(name) ? str_printf("Task-%ld", small_int_value(name))
                              : retain_or_none(name);
}

static Value task_set_name(Value self, const Arg *args) {
    Value name = value_str(args[0].value);
    if (name) replace_steal(&as_task(self)->name, name);
    return none_or_failure(name);
}

static Value get_logging(Value self) {
    return bool_from(as_task(self)->logs_if_pending);
}

static bool set_logging(Value self, Value value) {
    int truth = assigned_truth(value);
    if (truth >= 0) as_task(self)->logs_if_pending = truth;
    return truth >= 0;
}

static const NativeDef methods[] = {
    {"__init__(coro, *, loop: ? = None, name: ? = None, context: ? = None, eager_start: bool = "
     "False)",
     task_initialize},
    {"cancel(msg=None)", task_cancel, "Ask for a CancelledError to be thrown into the coroutine."},
    {"cancelling()", task_cancelling,
     "Count the requests to cancel that have not been taken back."},
    {"uncancel()", task_uncancel, "Take back one request to cancel, and count those left."},
    {"get_stack(*, limit=None)", task_get_stack,
     "List the coroutine's frames, or those of its exception."},
    {"print_stack(*, limit=None, file=None)", task_print_stack, "Print what get_stack() lists."},
    {"set_result(result, /)", task_set_result,
     "Raise RuntimeError: only the coroutine finishes a task."},
    {"set_exception(exception, /)", task_set_exception,
     "Raise RuntimeError: only the coroutine finishes a task."},
    {"get_coro()", task_get_coroutine, "Return the coroutine."},
    {"get_context()", task_get_context, "Return the context in which the coroutine runs."},
    {"get_name()", task_get_name, "Return the task's name."},
    {"set_name(value, /)", task_set_name, "Name the task."},
    {0},
};

static const PropertyDef properties[] = {
    {"_log_destroy_pending", get_logging, set_logging},
    {0},
};

static const MemberDef members[] = {
    {"_coro", offsetof(Task, coroutine)},
    {"_fut_waiter", offsetof(Task, awaited)},
    {"_must_cancel", offsetof(Task, must_cancel), MEMBER_BOOL},
    {0},
};

DEFINE_TYPE(task_type) = {
    TYPE_HEADER("_asyncio.Task"),
    .doc = "A future whose result is that of a coroutine, which it runs.",
    .base = &future_type,
    .flags = TYPE_BASE,
    .size = sizeof(Task),
    .references = FIELDS(Task, coroutine, awaited),
    .finalize = task_finalize,
    .repr = task_repr,
    .methods = methods,
    .properties = properties,
    .members = members,
};
