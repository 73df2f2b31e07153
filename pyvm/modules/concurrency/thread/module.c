/* The _thread module. */
#include <unistd.h>

#include "lib/base/clock.h"
#include "pyvm/modules/concurrency/thread/thread.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/runtime/reports/report.h"
#include "pyvm/runtime/reports/streams.h"
#include "pyvm/runtime/threads/signals.h"
#include "pyvm/runtime/threads/threads.h"

static Value allocate_lock(Value module, const Arg *args) {
    return object_new(&lock_type);
}

static Value get_identifier(Value module, const Arg *args) {
    return int_from_unsigned(current_thread->identifier);
}

static Value get_main_identifier(Value module, const Arg *args) {
    return int_from_unsigned(main_thread->identifier);
}

static Value get_native_identifier(Value module, const Arg *args) {
    return small_int(gettid());
}

static Value exit_thread(Value module, const Arg *args) {
    return raise_with(SystemExit, NULL);
}

static Value interrupt_main(Value module, const Arg *args) {
    if (args[0].integer < 1 || args[0].integer >= NSIG)
        return raise_error(ValueError, "signal number out of range");
    signal_simulate((int)args[0].integer);
    return none_or_failure(signals_check());
}

static Value exchange_stack_size(Value module, const Arg *args) {
    enum { SMALLEST_STACK = 32 << 10, ROOM_FOR_INTERPRETER = 256 << 10 };
    static int64_t requested;
    int64_t size = args[0].integer, previous = requested;
    if (size < 0) return raise_error(ValueError, "size must be 0 or a positive value");
    if (size > 0 && size < SMALLEST_STACK)
        return raise_error(ValueError, "size not valid: %zd bytes", size);
    requested = size;
    thread_stack_size = size ? (size_t)size + ROOM_FOR_INTERPRETER : 0;
    return int_from(previous);
}

/* There is one interpreter in a process, and it allows everything. */
static Value answer_yes(Value module, const Arg *args) {
    return TRUE;
}

DEFINE_STRUCT_SEQUENCE(hook_arguments_type, "_thread._ExceptHookArgs",
                       "What threading.excepthook is told about an exception.",
                       .fields = "exc_type exc_value exc_traceback thread");

enum { FIELD_TYPE, FIELD_VALUE, FIELD_TRACEBACK, FIELD_THREAD };

static Value thread_label(Value thread) {
    Value name = NULL;
    if (thread != NONE && value_find_attribute(thread, NAME(name), &name) != 0) return name;
    return int_from_unsigned(current_thread->identifier);
}

static Value except_hook(Value module, const Arg *args) {
    if (!has_type(args[0].value, &hook_arguments_type.type))
        return raise_error(TypeError, "_thread.excepthook argument type must be ExceptHookArgs");
    const Value *field = tuple_items(args[0].value);
    if (exception_matches(field[FIELD_TYPE], as_value(SystemExit))) return NONE;
    OWNED Value stream = standard_stream(NAME(stderr));
    /* threading remembers the stream that a thread was made under. */
    if (!stream && field[FIELD_THREAD] != NONE &&
        !(stream = value_get_attribute(field[FIELD_THREAD], NAME(_stderr))))
        return FAILURE;
    if (!stream || stream == NONE) return NONE;
    OWNED Value label = thread_label(field[FIELD_THREAD]);
    if (!label || !stream_printf(stream, "Exception in thread %S:\n", label)) return FAILURE;
    exception_display(field[FIELD_VALUE], stream);
    return NONE;
}

static const NativeDef functions[] = {
    {"allocate_lock()", allocate_lock, "Return a new lock."},
    {"allocate()", allocate_lock, "Another name for allocate_lock."},
    {"get_ident()", get_identifier, "Return a number that no other running thread has."},
    {"_get_main_thread_ident()", get_main_identifier, "Return the main thread's identifier."},
    {"get_native_id()", get_native_identifier, "Return the system's number for this thread."},
    {"exit()", exit_thread, "End this thread by raising SystemExit."},
    {"exit_thread()", exit_thread, "Another name for exit."},
    {"interrupt_main(signum: int32 = 2, /)", interrupt_main,
     "Run a signal's handler in the main thread, as if the signal had arrived."},
    {"stack_size(size: index = 0, /)", exchange_stack_size,
     "Set the stack size of new threads, and return the previous one."},
    {"daemon_threads_allowed()", answer_yes, "Return whether daemon threads may be started."},
    {"_is_main_interpreter()", answer_yes, "Return whether this is the main interpreter."},
    {"_excepthook(args, /)", except_hook, "Print an exception that ended a thread."},
    {0},
};

static bool initialize(Value module) {
    threads_lost_in_fork = thread_handles_after_fork;
    return module_add_functions(module, thread_life_functions) &&
           module_add_steal(module, "error", retain_object(RuntimeError)) &&
           module_add_steal(module, "LockType", retain_object(&lock_type)) &&
           module_add_steal(module, "TIMEOUT_MAX",
                            float_from(floor((double)INT64_MAX / NANOSECONDS_PER_SECOND)));
}

DEFINE_MODULE(_thread) = {
    .name = "_thread",
    .doc = "Threads and locks, on which the threading module is built.",
    .functions = functions,
    .types = (Type *const[]){&lock_type, &recursive_lock_type, &thread_local_type,
                             &thread_handle_type, &hook_arguments_type.type, NULL},
    .initialize = initialize,
};
