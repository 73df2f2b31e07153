/* The functions of sys that set and get trace and profile functions. */
#include "pyvm/interp/tracing/functions.h"
#include "pyvm/modules/language/sys/sys.h"

static Value function_in(const Arg *args) {
    return args[0].value == NONE ? NULL : args[0].value;
}

static Value sys_set_trace(Value module, const Arg *args) {
    if (!audit("sys.settrace", "")) return FAILURE;
    thread_set_trace_function(current_thread, function_in(args));
    return none_or_failure(thread_request_events(current_thread));
}

static Value sys_set_profile(Value module, const Arg *args) {
    if (!audit("sys.setprofile", "")) return FAILURE;
    thread_set_profile_function(current_thread, function_in(args));
    return NONE;
}

/* The old functions are kept to the end, since a finalizer could change the list of threads. */
static Value set_for_all(const char *event, Value function, bool is_trace) {
    OWNED Value old = audit(event, "") ? list_new(0) : NULL;
    for (Thread *thread = all_threads; old && thread; thread = thread->next) {
        if (!list_append(old,
                         (is_trace ? thread->trace_function : thread->profile_function) ?: NONE))
            return FAILURE;
        (is_trace ? thread_set_trace_function : thread_set_profile_function)(thread, function);
        if (is_trace && !thread_request_events(thread)) return FAILURE;
    }
    return none_or_failure(old);
}

static Value sys_trace_all(Value module, const Arg *args) {
    return set_for_all("sys.settrace", function_in(args), true);
}

static Value sys_profile_all(Value module, const Arg *args) {
    return set_for_all("sys.setprofile", function_in(args), false);
}

static Value sys_get_trace(Value module, const Arg *args) {
    return retain_or_none(current_thread->trace_function);
}

static Value sys_get_profile(Value module, const Arg *args) {
    return retain_or_none(current_thread->profile_function);
}

static Value sys_call_tracing(Value module, const Arg *args) {
    int depth = current_thread->tracing_depth;
    current_thread->tracing_depth = 0;
    Value result = value_call_unpacked(args[0].value, args[1].value, NULL);
    current_thread->tracing_depth = depth;
    return result;
}

const NativeDef sys_tracing_functions[] = {
    {"settrace(function, /)", sys_set_trace, "Set the function that hears of this thread's calls."},
    {"gettrace()", sys_get_trace, "Return this thread's trace function."},
    {"setprofile(function, /)", sys_set_profile,
     "Set the function that hears of this thread's calls and returns."},
    {"getprofile()", sys_get_profile, "Return this thread's profile function."},
    {"_settraceallthreads(function, /)", sys_trace_all, "Set every thread's trace function."},
    {"_setprofileallthreads(function, /)", sys_profile_all, "Set every thread's profile function."},
    {"call_tracing(func, args: tuple, /)", sys_call_tracing,
     "Call a function with tracing on, from inside a trace function."},
    {0},
};
