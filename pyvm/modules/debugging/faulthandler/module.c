/* The faulthandler module: Python stacks after a crash, on a signal, or when time runs out. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "pyvm/modules/concurrency/thread/latch.h"
#include "pyvm/modules/debugging/faulthandler/crashes.h"
#include "pyvm/modules/debugging/faulthandler/dump.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/reports/streams.h"

/* The file is kept so that its descriptor stays open. */
typedef struct Destination {
    Value file;
    int descriptor;
} Destination;

typedef struct Watch {
    Destination to;
    bool is_set, all_threads, chains;
    struct sigaction previous;
} Watch;

static Watch watches[NSIG];

static const char *const crash_names[NSIG] = {
    [SIGBUS] = "Bus error", [SIGILL] = "Illegal instruction", [SIGFPE] = "Floating-point exception",
    [SIGABRT] = "Aborted",  [SIGSEGV] = "Segmentation fault",
};

static int descriptor_of(Value file) {
    int descriptor;
    if (is_int(file)) {
        if (!value_to_int32(file, &descriptor)) return -1;
        if (descriptor < 0) raise_error(ValueError, "file is not a valid file descriptor");
        return descriptor;
    }
    OWNED Value number = value_call_method(file, NAME(fileno), NO_ARGUMENTS);
    if (!number) return -1;
    if (!is_int(number) || !value_to_int32(number, &descriptor) || descriptor < 0) {
        raise_error(RuntimeError, "file.fileno() is not a valid file descriptor");
        return -1;
    }
    if (!stream_flush(file)) error_clear();
    return descriptor;
}

/* NULL stands for sys.stderr. */
static bool choose_destination(Value given, Destination *destination) {
    OWNED Value file = retain_optional(given ? given : sys_attribute_peek(NAME(stderr)));
    if (!file) return raise_error(RuntimeError, "unable to get sys.stderr");
    if (file == NONE) return raise_error(RuntimeError, "sys.stderr is None");
    int descriptor = descriptor_of(file);
    if (descriptor < 0) return false;
    destination->descriptor = descriptor;
    replace(&destination->file, file);
    return true;
}

static void on_signal(int number);

/* The alternate stack lets the handler run after the C stack has overflowed. */
static int install(int number, struct sigaction *previous) {
    static char alternate[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    struct sigaction action = {.sa_handler = on_signal,
                               .sa_flags = SA_ONSTACK | SA_RESTART | SA_NODEFER};
    return sigaction(number, &action, previous);
}

static void on_signal(int number) {
    const Watch *watch = &watches[number];
    int saved = errno;
    if (watch->chains) sigaction(number, &watch->previous, NULL);
    if (crash_names[number]) {
        dump_text(watch->to.descriptor, "Fatal Python error: ");
        dump_text(watch->to.descriptor, crash_names[number]);
        dump_text(watch->to.descriptor, "\n\n");
    }
    dump_stacks(watch->to.descriptor, watch->all_threads);
    if (watch->chains) raise(number);
    if (watch->chains && !crash_names[number]) install(number, NULL);
    errno = saved;
}

static bool watch_signal(int number, Value file, bool all_threads, bool chains) {
    Watch *watch = &watches[number];
    if (!choose_destination(file, &watch->to)) return false;
    watch->all_threads = all_threads;
    watch->chains = chains;
    if (!watch->is_set && install(number, &watch->previous) < 0) return raise_os_error(NULL, NULL);
    return watch->is_set = true;
}

static bool unwatch_signal(int number) {
    Watch *watch = &watches[number];
    if (!watch->is_set) return false;
    sigaction(number, &watch->previous, NULL);
    watch->is_set = false;
    release(take(&watch->to.file));
    return true;
}

static Value fault_enable(Value module, const Arg *args) {
    for (int number = 1; number < NSIG; number++)
        if (crash_names[number] && !watch_signal(number, args[0].value, args[1].truth, true))
            return FAILURE;
    return NONE;
}

static Value fault_disable(Value module, const Arg *args) {
    bool was_enabled = false;
    for (int number = 1; number < NSIG; number++)
        was_enabled |= crash_names[number] && unwatch_signal(number);
    return bool_from(was_enabled);
}

static Value fault_is_enabled(Value module, const Arg *args) {
    return bool_from(watches[SIGSEGV].is_set);
}

static bool check_user_signal(int64_t number) {
    if (number < 1 || number >= NSIG) return raise_error(ValueError, "signal number out of range");
    return !crash_names[number] ||
           raise_error(RuntimeError, "signal %zd cannot be registered, use enable() instead",
                       number);
}

static Value fault_register(Value module, const Arg *args) {
    return none_or_failure(
        check_user_signal(args[0].integer) &&
        watch_signal((int)args[0].integer, args[1].value, args[2].truth, args[3].truth));
}

static Value fault_unregister(Value module, const Arg *args) {
    return check_user_signal(args[0].integer) ? bool_from(unwatch_signal((int)args[0].integer))
                                              : FAILURE;
}

static Value fault_dump(Value module, const Arg *args) {
    Destination to = {0};
    if (!choose_destination(args[0].value, &to)) return FAILURE;
    dump_stacks(to.descriptor, args[1].truth);
    release(to.file);
    return NONE;
}

static struct {
    Destination to;
    int64_t timeout;
    bool repeats, exits;
    char heading[64];
    pid_t process; /* that started the thread, or 0 */
    pthread_t thread;
    sem_t cancelled;
} watchdog;

static void *run_watchdog(void *context) {
    do {
        struct timespec deadline = timespec_from_nanoseconds(deadline_after(watchdog.timeout));
        if (sem_clockwait(&watchdog.cancelled, CLOCK_MONOTONIC, &deadline) == 0) break;
        dump_text(watchdog.to.descriptor, watchdog.heading);
        dump_stacks(watchdog.to.descriptor, true);
        if (watchdog.exits) _exit(EXIT_FAILURE);
    } while (watchdog.repeats);
    return NULL;
}

static Value fault_cancel(Value module, const Arg *args) {
    if (watchdog.process == getpid()) {
        sem_post(&watchdog.cancelled);
        pthread_join(watchdog.thread, NULL);
    }
    watchdog.process = 0;
    release(take(&watchdog.to.file));
    return NONE;
}

static void write_heading(int64_t microseconds) {
    long seconds = microseconds / 1000000, fraction = microseconds % 1000000;
    snprintf(watchdog.heading, sizeof watchdog.heading,
             fraction ? "Timeout (%ld:%02ld:%02ld.%06ld)!\n" : "Timeout (%ld:%02ld:%02ld)!\n",
             seconds / 3600, seconds / 60 % 60, seconds % 60, fraction);
}

/* The thread blocks every signal, so that none meant for Python goes to it. */
static bool start_watchdog(void) {
    sigset_t all, previous;
    sigfillset(&all);
    sem_init(&watchdog.cancelled, false, 0);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    if (pthread_create(&watchdog.thread, NULL, run_watchdog, NULL) == 0)
        watchdog.process = getpid();
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return watchdog.process || raise_error(RuntimeError, "unable to start watchdog thread");
}

static Value fault_dump_later(Value module, const Arg *args) {
    int64_t timeout;
    if (!timeout_from_seconds(args[0].value, &timeout)) return FAILURE;
    if (timeout <= 0) return raise_error(ValueError, "timeout must be greater than 0");
    Destination to = {0};
    if (!choose_destination(args[2].value, &to)) return FAILURE;
    fault_cancel(module, args);
    watchdog.to = to;
    watchdog.timeout = timeout;
    watchdog.repeats = args[1].truth;
    watchdog.exits = args[3].truth;
    write_heading(timeout / 1000);
    return none_or_failure(start_watchdog());
}

static const NativeDef functions[] = {
    {"enable(file: ? = None, all_threads: bool = True)", fault_enable,
     "Have the stacks written to a file if the process crashes."},
    {"disable()", fault_disable, "Undo enable, and return whether it was in force."},
    {"is_enabled()", fault_is_enabled, "Return whether a crash would write the stacks."},
    {"register(signum: int32, file: ? = None, all_threads: bool = True, chain: bool = False)",
     fault_register, "Have the stacks written to a file whenever a signal arrives."},
    {"unregister(signum: int32, /)", fault_unregister,
     "Undo register, and return whether it was in force."},
    {"dump_traceback(file: ? = None, all_threads: bool = True)", fault_dump,
     "Write the stacks to a file."},
    {"dump_traceback_later(timeout, repeat: bool = False, file: ? = None, exit: bool = False)",
     fault_dump_later, "Have the stacks written to a file after some seconds."},
    {"cancel_dump_traceback_later()", fault_cancel, "Undo dump_traceback_later."},
    {0},
};

static bool initialize(Value module) {
    return module_add_functions(module, crash_functions);
}

DEFINE_MODULE(faulthandler) = {
    .name = "faulthandler",
    .doc = "Write Python's stacks after a crash, on a signal, or after a timeout.",
    .functions = functions,
    .initialize = initialize,
};
