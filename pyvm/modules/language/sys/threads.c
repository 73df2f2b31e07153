/* The functions of sys that look at threads, their frames and their exceptions. */
#include "pyvm/runtime/threads/threads.h"

#include "pyvm/interp/interpreter.h"
#include "pyvm/modules/language/sys/sys.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/runtime/threads/lock.h"

static Value sys_exception(Value module, const Arg *args) {
    return retain_or_none(error_handled_peek());
}

static Value sys_exception_info(Value module, const Arg *args) {
    Value exception = error_handled_peek();
    if (!exception) return TUPLE(NONE, NONE, NONE);
    Value traceback = is_exception(exception) ? as_exception(exception)->traceback : NULL;
    return TUPLE(as_value(type_of(exception)), exception, traceback ? traceback : NONE);
}

static Frame *frame_at_depth(int64_t depth) {
    Frame *frame = thread_frame(current_thread);
    for (; frame && depth > 0; depth--)
        frame = frame_caller(frame);
    return frame;
}

static Value sys_get_frame(Value module, const Arg *args) {
    Frame *frame = frame_at_depth(args[0].integer);
    if (!frame) return raise_error(ValueError, "call stack is not deep enough");
    OWNED Value object = frame_object(frame);
    return object && audit("sys._getframe", "v", object) ? take(&object) : FAILURE;
}

static Value sys_get_frame_module_name(Value module, const Arg *args) {
    if (!audit("sys._getframemodulename", "n", args[0].integer)) return FAILURE;
    const Frame *frame = frame_at_depth(args[0].integer);
    return frame ? retain_or_none(frame->function->module) : NONE;
}

static Value sys_current_frames(Value module, const Arg *args) {
    OWNED Value frames = audit("sys._current_frames", "") ? dict_new() : NULL;
    for (const Thread *thread = all_threads; frames && thread; thread = thread->next) {
        OWNED Value key = int_from_unsigned(thread->identifier);
        if (!key ||
            (thread->frame && !dict_set_steal(frames, key, frame_object(thread_frame(thread)))))
            return FAILURE;
    }
    return take(&frames);
}

static Value sys_current_exceptions(Value module, const Arg *args) {
    OWNED Value exceptions = audit("sys._current_exceptions", "") ? dict_new() : NULL;
    for (const Thread *thread = all_threads; exceptions && thread; thread = thread->next) {
        OWNED Value key = int_from_unsigned(thread->identifier);
        if (!key || (thread->handling &&
                     !dict_set_steal(exceptions, key, retain_or_none(thread_handled_peek(thread)))))
            return FAILURE;
    }
    return take(&exceptions);
}

static Value sys_get_recursion_limit(Value module, const Arg *args) {
    return small_int(interpreter_recursion_limit());
}

static Value sys_set_recursion_limit(Value module, const Arg *args) {
    if (args[0].integer < 1)
        return raise_error(ValueError, "recursion limit must be greater or equal than 1");
    return none_or_failure(interpreter_set_recursion_limit((int)args[0].integer));
}

static Value sys_get_switch_interval(Value module, const Arg *args) {
    return float_from(1e-6 * (double)switch_interval_microseconds);
}

static Value sys_set_switch_interval(Value module, const Arg *args) {
    const double longest = 1e15;
    if (!(args[0].real > 0))
        return raise_error(ValueError, "switch interval must be strictly positive");
    switch_interval_microseconds = (int64_t)fmax(1, fmin(1e6 * args[0].real, longest));
    return NONE;
}

static Value sys_get_origin_depth(Value module, const Arg *args) {
    return small_int(current_thread->coroutine_origin_depth);
}

static Value sys_set_origin_depth(Value module, const Arg *args) {
    if (args[0].integer < 0) return raise_error(ValueError, "depth must be >= 0");
    current_thread->coroutine_origin_depth = (int)args[0].integer;
    return NONE;
}

DEFINE_STRUCT_SEQUENCE(generator_hooks_type, "builtins.asyncgen_hooks",
                       "The functions that look after asynchronous generators.",
                       .fields = "firstiter finalizer");

static Value sys_get_generator_hooks(Value module, const Arg *args) {
    return struct_sequence_build(&generator_hooks_type, "vv",
                                 current_thread->async_generator_first_iteration,
                                 current_thread->async_generator_finalizer);
}

static bool check_hook(Value hook, const char *name) {
    if (!hook || hook == NONE || value_is_callable(hook)) return true;
    return raise_error(TypeError, "callable %s expected, got %T", name, hook);
}

static Value sys_set_generator_hooks(Value module, const Arg *args) {
    Value first = args[0].value, finalizer = args[1].value;
    if (!check_hook(finalizer, "finalizer") || !check_hook(first, "firstiter") ||
        (finalizer && !audit("sys.set_asyncgen_hooks_finalizer", "")) ||
        (first && !audit("sys.set_asyncgen_hooks_firstiter", "")))
        return FAILURE;
    Thread *thread = current_thread;
    if (finalizer)
        replace(&thread->async_generator_finalizer, finalizer == NONE ? NULL : finalizer);
    if (first) replace(&thread->async_generator_first_iteration, first == NONE ? NULL : first);
    return NONE;
}

const NativeDef sys_thread_functions[] = {
    {"exception()", sys_exception, "Return the exception being handled, or None."},
    {"exc_info()", sys_exception_info,
     "Return the class, value and traceback of the exception being handled."},
    {"_getframe(depth: int32 = 0, /)", sys_get_frame, "Return the frame so many calls up."},
    {"_getframemodulename(depth: int32 = 0)", sys_get_frame_module_name,
     "Return the module name of the function so many calls up, or None."},
    {"_current_frames()", sys_current_frames, "Return each thread's innermost frame."},
    {"_current_exceptions()", sys_current_exceptions,
     "Return the exception that each thread is handling."},
    {"getrecursionlimit()", sys_get_recursion_limit, "Return how deeply calls may nest."},
    {"setrecursionlimit(limit: int32, /)", sys_set_recursion_limit,
     "Set how deeply calls may nest."},
    {"getswitchinterval()", sys_get_switch_interval,
     "Return the seconds that a thread may run while another waits."},
    {"setswitchinterval(interval: float, /)", sys_set_switch_interval,
     "Set the seconds that a thread may run while another waits."},
    {"get_coroutine_origin_tracking_depth()", sys_get_origin_depth,
     "Return how many frames a new coroutine records in cr_origin."},
    {"set_coroutine_origin_tracking_depth(depth: int32)", sys_set_origin_depth,
     "Set how many frames a new coroutine records in cr_origin."},
    {"get_asyncgen_hooks()", sys_get_generator_hooks,
     "Return this thread's hooks for asynchronous generators."},
    {"set_asyncgen_hooks(firstiter=?, finalizer=?)", sys_set_generator_hooks,
     "Set this thread's hooks for asynchronous generators."},
    {0},
};
