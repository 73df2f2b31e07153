/* Starting threads, and the handles by which they are joined. */
#include <malloc.h>
#include <pthread.h>

#include "lib/base/stack.h"
#include "pyvm/modules/concurrency/thread/latch.h"
#include "pyvm/modules/concurrency/thread/thread.h"
#include "pyvm/runtime/import/import.h"
#include "pyvm/runtime/state.h"
#include "pyvm/runtime/threads/lock.h"
#include "pyvm/runtime/threads/threads.h"

typedef enum { NOT_STARTED, RUNNING, DONE } Stage;

typedef struct Handle {
    Object header;
    Value function, arguments, keywords; /* until the thread takes them */
    Thread *thread;
    uint64_t identifier;
    Stage stage;
    bool is_daemon;
    bool is_joinable; /* the system still keeps a record of its thread */
    Latch running;    /* held from its start to its end */
} Handle;

size_t thread_stack_size;

static Value running_handles; /* a set */
static ssize_t running_count;

static Handle *as_handle(Value value) {
    return (Handle *)value;
}

static bool mark_running(Handle *handle) {
    if (!running_handles && !(running_handles = set_new(NULL))) return false;
    if (!set_add(running_handles, as_value(handle))) return false;
    handle->stage = RUNNING;
    handle->running.is_held = true;
    return true;
}

static void mark_done(Handle *handle) {
    handle->stage = DONE;
    latch_release(&handle->running);
    set_discard(running_handles, as_value(handle));
}

static void run_function(Handle *handle) {
    OWNED Value function = take(&handle->function);
    OWNED Value arguments = take(&handle->arguments);
    OWNED Value keywords = take(&handle->keywords);
    OWNED Value result = value_call_unpacked(function, arguments, keywords);
    if (!result && !error_catch(SystemExit))
        report_unraisable(NULL, "Exception ignored in thread started by %R", function);
}

/* The thread owns a reference to its handle. */
static void *run_thread(void *context) {
    Handle *handle = context;
    Thread *thread = handle->thread;
    thread_enter(thread);
    running_count++;
    run_function(handle);
    running_count--;
    thread_clear(thread);
    mark_done(handle);
    release_object(handle);
    thread_leave(thread);
    return NULL;
}

static bool create_thread(Handle *handle) {
    enum { DEFAULT_STACK_SIZE = 16 << 20, SHARE_OF_ADDRESS_SPACE = 128 };
    pthread_attr_t attributes;
    pthread_t created;
    /* A heap for each thread would take 64 MB of address space, and keep freed memory apart. */
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(
        &attributes,
        thread_stack_size ?: stack_affordable_size(DEFAULT_STACK_SIZE, SHARE_OF_ADDRESS_SPACE));
    handle->is_joinable = pthread_create(&created, &attributes, run_thread, handle) == 0;
    pthread_attr_destroy(&attributes);
    if (handle->is_joinable) handle->identifier = handle->thread->identifier = (uint64_t)created;
    return handle->is_joinable;
}

static bool start(Handle *handle, Value function, Value arguments, Value keywords) {
    if (runtime.is_finalizing)
        return raise_error(PythonFinalizationError,
                           "can't create new thread at interpreter shutdown");
    if (!importlib_prepare_for_threads()) return false;
    if (handle->stage != NOT_STARTED) return raise_error(RuntimeError, "thread already started");
    if (!mark_running(handle)) return false;
    handle->function = retain(function);
    handle->arguments = retain(arguments);
    handle->keywords = retain_optional(keywords);
    handle->thread = thread_new();
    if (handle->thread && create_thread(handle)) {
        retain_object(handle);
        return true;
    }
    if (handle->thread) thread_discard(handle->thread);
    mark_done(handle);
    return raise_error(RuntimeError, "can't start new thread");
}

static bool join(Handle *handle, int64_t timeout) {
    if (handle->stage == NOT_STARTED) return raise_error(RuntimeError, "thread not started");
    if (handle->stage == RUNNING) {
        if (handle->identifier == current_thread->identifier)
            return raise_error(RuntimeError, "Cannot join current thread");
        int has_ended = latch_acquire(&handle->running, timeout, true);
        if (has_ended <= 0) return has_ended == 0;
        latch_release(&handle->running);
    }
    /* One that was marked done by hand may be running still. */
    if (handle->is_joinable && handle->identifier != current_thread->identifier) {
        handle->is_joinable = false;
        UNLOCKED(pthread_join((pthread_t)handle->identifier, NULL));
    }
    return true;
}

static Value handle_join(Value self, const Arg *args) {
    int64_t timeout = WAIT_FOREVER;
    if (args[0].value != NONE && !timeout_from_seconds(args[0].value, &timeout)) return FAILURE;
    return none_or_failure(join(as_handle(self), timeout));
}

static Value handle_is_done(Value self, const Arg *args) {
    return bool_from(as_handle(self)->stage == DONE);
}

static void handle_dispose(Value self) {
    Handle *handle = as_handle(self);
    if (handle->is_joinable) pthread_detach((pthread_t)handle->identifier);
    handle->is_joinable = false;
}

static Value handle_set_done(Value self, const Arg *args) {
    if (as_handle(self)->stage == NOT_STARTED)
        return raise_error(RuntimeError, "thread not started");
    handle_dispose(self);
    mark_done(as_handle(self));
    return NONE;
}

static Value handle_get_identifier(Value self) {
    return int_from_unsigned(as_handle(self)->identifier);
}

static Value handle_repr(Value self) {
    return str_printf("<%T object: ident=%lu>", self, as_handle(self)->identifier);
}

static const NativeDef handle_methods[] = {
    EMPTY_NEW_METHOD,
    {"join(timeout=None, /)", handle_join, "Wait for the thread to end, or for the time to pass."},
    {"is_done()", handle_is_done, "Return whether the thread has ended."},
    {"_set_done()", handle_set_done, "Treat the thread as ended."},
    {0},
};

static const PropertyDef handle_properties[] = {{"ident", handle_get_identifier}, {0}};

DEFINE_TYPE(thread_handle_type) = {
    TYPE_HEADER("_thread._ThreadHandle"),
    .doc = "A thread, as something to wait for.",
    .size = sizeof(Handle),
    .references = FIELDS(Handle, function, keywords),
    .dispose = handle_dispose,
    .repr = handle_repr,
    .methods = handle_methods,
    .properties = handle_properties,
};

static Value start_new_thread(Value module, const Arg *args) {
    Value function = args[0].value, arguments = args[1].value, keywords = args[2].value;
    if (!value_is_callable(function)) return raise_error(TypeError, "first arg must be callable");
    if (!is_tuple(arguments)) return raise_error(TypeError, "2nd arg must be a tuple");
    if (keywords && !is_dict(keywords))
        return raise_error(TypeError, "optional 3rd arg must be a dictionary");
    if (!audit("_thread.start_new_thread", "vvv", function, arguments, keywords)) return FAILURE;
    OWNED Handle *handle = object_new(&thread_handle_type);
    if (!handle) return FAILURE;
    handle->is_daemon = true;
    return start(handle, function, arguments, keywords) ? int_from_unsigned(handle->identifier)
                                                        : FAILURE;
}

static Value start_joinable_thread(Value module, const Arg *args) {
    Value function = args[0].value, given = args[1].value;
    if (!value_is_callable(function))
        return raise_error(TypeError, "thread function must be callable");
    if (given != NONE && !has_type(given, &thread_handle_type))
        return raise_error(TypeError, "'handle' must be a _ThreadHandle");
    if (!audit("_thread.start_joinable_thread", "viv", function, args[2].truth, given))
        return FAILURE;
    OWNED Value handle = given != NONE ? retain(given) : object_new(&thread_handle_type);
    if (!handle || !start(as_handle(handle), function, EMPTY_TUPLE, NULL)) return FAILURE;
    as_handle(handle)->is_daemon = args[2].truth;
    return take(&handle);
}

static Value adopt_thread(Value module, const Arg *args) {
    OWNED Handle *handle = object_new(&thread_handle_type);
    if (!handle || !mark_running(handle)) return FAILURE;
    handle->identifier = int_low_bits(args[0].value);
    handle->is_daemon = true;
    return as_value(take(&handle));
}

static Value find_running(bool daemons_too) {
    Value item;
    for (ssize_t position = 0; running_handles && set_next(running_handles, &position, &item);)
        if ((daemons_too || !as_handle(item)->is_daemon) &&
            as_handle(item)->identifier != current_thread->identifier)
            return retain(item);
    return NULL;
}

static Value join_all(Value module, const Arg *args) {
    for (;;) {
        OWNED Value handle = find_running(false);
        if (!handle) return NONE;
        if (join(as_handle(handle), WAIT_FOREVER)) continue;
        report_unraisable(NULL, NULL);
        return NONE;
    }
}

void thread_handles_after_fork(void) {
    for (Value handle; (handle = find_running(true)); release(handle)) {
        as_handle(handle)->is_joinable = false;
        mark_done(as_handle(handle));
    }
    running_count = 0;
}

static Value count_threads(Value module, const Arg *args) {
    return small_int(running_count);
}

const NativeDef thread_life_functions[] = {
    {"start_new_thread(function, args, kwargs=?, /)", start_new_thread,
     "Call a function in a new thread, and return the thread's identifier."},
    {"start_new(function, args, kwargs=?, /)", start_new_thread,
     "Another name for start_new_thread."},
    {"start_joinable_thread(function, handle=None, daemon: bool = True)", start_joinable_thread,
     "Call a function in a new thread, and return a handle for it."},
    {"_make_thread_handle(ident: int, /)", adopt_thread, "Return a handle for a running thread."},
    {"_shutdown()", join_all, "Wait for every thread that is not a daemon."},
    {"_count()", count_threads, "Return how many started threads are running."},
    {0},
};
