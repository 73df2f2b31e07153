/* _asyncio: the running loop of each thread, and which tasks exist and are running. */
#include "pyvm/modules/concurrency/asyncio/future.h"
#include "pyvm/objects/lifecycle/weakref.h"

Type *cancelled_error, *invalid_state_error;

static Value running_tasks;    /* a dict, by loop */
static Value eager_tasks;      /* a set of those in their first step */
static Value task_references;  /* a set of weak references to the others */
static Value forget_reference; /* its `discard`, which is their callback */

bool call_with_context(Value target, Value method, Value callback, Value argument, Value context) {
    static Value keywords;
    if (!keywords && !(keywords = TUPLE(NAME(context)))) return false;
    const Value items[] = {callback, argument ? argument : context, context};
    return discard_steal(
        value_call_method(target, method, &(Call){items, argument ? 2 : 1, keywords}));
}

bool loop_call_soon(Value loop, Value callback, Value argument, Value context) {
    OWNED Value held_loop = retain_or_none(loop);
    OWNED Value held_context = retain_or_none(context);
    return call_with_context(held_loop, NAME(call_soon), callback, argument, held_context);
}

static Value running_loop_peek(void) {
    Value state = current_thread->locals;
    Value loop = state ? dict_peek_name(state, NAME(running_loop)) : NULL;
    return loop ? loop : NONE;
}

static Value peek_running_loop(Value module, const Arg *args) {
    return retain(running_loop_peek());
}

static Value set_running_loop(Value module, const Arg *args) {
    if (!current_thread->locals && !(current_thread->locals = dict_new())) return FAILURE;
    return none_or_failure(dict_set(current_thread->locals, NAME(running_loop), args[0].value));
}

static Value get_running_loop(Value module, const Arg *args) {
    Value loop = running_loop_peek();
    return loop != NONE ? retain(loop) : raise_error(RuntimeError, "no running event loop");
}

Value loop_current(void) {
    Value loop = running_loop_peek();
    if (loop != NONE) return retain(loop);
    OWNED Value policy = import_and_call("asyncio.events", "get_event_loop_policy", NO_ARGUMENTS);
    return policy ? value_call_method(policy, NAME(get_event_loop), NO_ARGUMENTS) : FAILURE;
}

static Value get_event_loop(Value module, const Arg *args) {
    return loop_current();
}

bool task_register(Value task) {
    OWNED Value reference = weakref_new(task, forget_reference);
    return reference && set_add(task_references, reference);
}

bool task_set_eager(Value task, bool is_eager) {
    return is_eager ? set_add(eager_tasks, task) : set_discard(eager_tasks, task) >= 0;
}

bool task_enter(Value loop, Value task) {
    OWNED Value running = retain_optional(dict_peek(running_tasks, loop));
    if (running)
        return raise_error(RuntimeError,
                           "Cannot enter into task %R while another task %R is being executed.",
                           task, running);
    return !error_pending() && dict_set(running_tasks, loop, task);
}

bool task_leave(Value loop, Value task) {
    OWNED Value running = retain_or_none(dict_peek(running_tasks, loop));
    if (running == task) return dict_delete(running_tasks, loop);
    return !error_pending() &&
           raise_error(RuntimeError, "Leaving task %R does not match the current task %R.", task,
                       running);
}

Value task_swap(Value loop, Value task) {
    OWNED Value previous = retain_or_none(dict_peek(running_tasks, loop));
    if (error_pending()) return FAILURE;
    bool is_swapped =
        task == NONE ? dict_delete(running_tasks, loop) : dict_set(running_tasks, loop, task);
    return is_swapped ? take(&previous) : FAILURE;
}

static Value current_task(Value module, const Arg *args) {
    OWNED Value loop = args[0].value ? retain(args[0].value) : get_running_loop(module, NULL);
    Value task = loop ? dict_peek(running_tasks, loop) : NULL;
    return error_pending() ? FAILURE : retain_or_none(task);
}

static Value register_task(Value module, const Arg *args) {
    return none_or_failure(task_register(args[0].value));
}

static Value unregister_task(Value module, const Arg *args) {
    OWNED Value reference = weakref_new(args[0].value, NULL);
    return none_or_failure(reference && set_discard(task_references, reference) >= 0);
}

static Value register_eager_task(Value module, const Arg *args) {
    return none_or_failure(task_set_eager(args[0].value, true));
}

static Value unregister_eager_task(Value module, const Arg *args) {
    return none_or_failure(task_set_eager(args[0].value, false));
}

static Value enter_task(Value module, const Arg *args) {
    return none_or_failure(task_enter(args[0].value, args[1].value));
}

static Value leave_task(Value module, const Arg *args) {
    return none_or_failure(task_leave(args[0].value, args[1].value));
}

static Value swap_current_task(Value module, const Arg *args) {
    return task_swap(args[0].value, args[1].value);
}

static Value registry_iter(Value self) {
    OWNED Value tasks = list_new(set_length(task_references));
    Value reference;
    for (ssize_t position = 0; tasks && set_next(task_references, &position, &reference);)
        if (weakref_peek(reference) && !list_append(tasks, weakref_peek(reference))) return FAILURE;
    return tasks ? value_iter(tasks) : FAILURE;
}

static ssize_t registry_length(Value self) {
    return set_length(task_references);
}

static const NativeDef registry_methods[] = {
    {"add(task, /)", register_task, "Add a task."},
    {"discard(task, /)", unregister_task, "Remove a task, if it is there."},
    {0},
};

/* asyncio's Python code takes this for a WeakSet, which would cost two Python calls a task. */
DEFINE_TYPE(task_registry_type) = {
    TYPE_HEADER("_asyncio.TaskRegistry"),
    .doc = "The scheduled tasks, held weakly.",
    .iter = registry_iter,
    .length = registry_length,
    .methods = registry_methods,
};

static bool create_tables(void) {
    if (forget_reference) return true;
    return (running_tasks = dict_new()) && (eager_tasks = set_new(NULL)) &&
           (task_references = set_new(NULL)) &&
           (forget_reference = value_get_attribute(task_references, NAME(discard)));
}

static bool import_error_class(Type **class, const char *name) {
    OWNED Value found = import_attribute("asyncio.exceptions", name);
    if (!found) return false;
    if (!is_exception_class(found))
        return raise_error(TypeError, "asyncio.%s is not an exception class", name);
    replace((Value *)class, found);
    return true;
}

/* The tables come first, because importing asyncio imports them. */
static bool initialize(Value module) {
    return create_tables() && module_add_steal(module, "_current_tasks", retain(running_tasks)) &&
           module_add_steal(module, "_eager_tasks", retain(eager_tasks)) &&
           module_add_steal(module, "_scheduled_tasks", object_new(&task_registry_type)) &&
           import_error_class(&cancelled_error, "CancelledError") &&
           import_error_class(&invalid_state_error, "InvalidStateError");
}

static const NativeDef functions[] = {
    {"get_event_loop()", get_event_loop, "Return the running loop, or else the policy's."},
    {"get_running_loop()", get_running_loop, "Return the running loop, or raise RuntimeError."},
    {"_get_running_loop()", peek_running_loop, "Return the running loop, or None."},
    {"_set_running_loop(loop, /)", set_running_loop, "Record this thread's running loop."},
    {"current_task(loop: ? = None)", current_task, "Return the task that is running, or None."},
    {"_register_task(task)", register_task, "Record a scheduled task."},
    {"_unregister_task(task)", unregister_task, "Forget a scheduled task."},
    {"_register_eager_task(task)", register_eager_task, "Record a task that is starting eagerly."},
    {"_unregister_eager_task(task)", unregister_eager_task,
     "Forget a task that has started eagerly."},
    {"_enter_task(loop, task)", enter_task, "Make a task the loop's running one."},
    {"_leave_task(loop, task)", leave_task, "Record that the loop's running task has paused."},
    {"_swap_current_task(loop, task)", swap_current_task,
     "Replace the loop's running task, and return the old one."},
    {0},
};

static Type *const types[] = {&future_type, &task_type, NULL};

DEFINE_MODULE(asyncio) = {
    .name = "_asyncio",
    .doc = "The built-in futures and tasks of asyncio.",
    .functions = functions,
    .types = types,
    .initialize = initialize,
};
