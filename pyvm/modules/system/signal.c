/* _signal: handlers, masks and timers. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "pyvm/modules/concurrency/thread/latch.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/runtime/threads/lock.h"
#include "pyvm/runtime/threads/signals.h"
#include "pyvm/runtime/threads/threads.h"

enum { MICROSECONDS = 1000000 };

static Type *timer_error;

static bool check_number(int64_t number) {
    return (number >= 1 && number < NSIG) || raise_error(ValueError, "signal number out of range");
}

static bool check_main_thread(const char *function) {
    return current_thread == main_thread ||
           raise_error(ValueError, "%s only works in main thread of the main interpreter",
                       function);
}

/* For a call that may have delivered a signal to this very thread. */
static Value finish_call(int outcome) {
    return outcome < 0 ? raise_os_error(NULL, NULL) : none_or_failure(signals_check());
}

static Value signal_set(Value module, const Arg *args) {
    int number = (int)args[0].integer;
    Value handler = args[1].value;
    if (!check_main_thread("signal") || !check_number(number)) return FAILURE;
    if (handler != HANDLER_DEFAULT && handler != HANDLER_IGNORE && !value_is_callable(handler))
        return raise_error(TypeError, "signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a "
                                      "callable object");
    if (!signals_check()) return FAILURE;
    OWNED Value previous = retain(signal_handler_peek(number));
    return signal_set_handler(number, handler) ? take(&previous) : FAILURE;
}

static Value signal_get(Value module, const Arg *args) {
    return check_number(args[0].integer) ? retain(signal_handler_peek((int)args[0].integer))
                                         : FAILURE;
}

static Value signal_describe(Value module, const Arg *args) {
    if (!check_number(args[0].integer)) return FAILURE;
    const char *text = strsignal((int)args[0].integer);
    return !text || strstr(text, "Unknown signal") ? NONE : str_from_c_path(text);
}

static Value signal_raise(Value module, const Arg *args) {
    return finish_call(UNLOCKED(raise((int)args[0].integer)) == 0 ? 0 : -1);
}

static Value signal_send_to_thread(Value module, const Arg *args) {
    if (!audit("signal.pthread_kill", "vn", args[0].value, args[1].integer)) return FAILURE;
    uint64_t identifier = int_low_bits(args[0].value);
    errno =
        thread_find(identifier) ? pthread_kill((pthread_t)identifier, (int)args[1].integer) : ESRCH;
    return finish_call(errno ? -1 : 0);
}

static Value signal_send_by_descriptor(Value module, const Arg *args) {
    if (args[2].value != NONE) return raise_error(TypeError, "siginfo must be None");
    return finish_call((int)syscall(SYS_pidfd_send_signal, (int)args[0].integer,
                                    (int)args[1].integer, NULL, (unsigned)args[3].integer));
}

static Value signal_pause(Value module, const Arg *args) {
    UNLOCKED(pause());
    return finish_call(0);
}

static Value signal_set_interrupting(Value module, const Arg *args) {
    int number = (int)args[0].integer;
    struct sigaction action;
    if (!check_number(number)) return FAILURE;
    if (sigaction(number, NULL, &action) < 0) return finish_call(-1);
    action.sa_flags =
        args[1].integer ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return finish_call(sigaction(number, &action, NULL));
}

static Value signal_set_wakeup(Value module, const Arg *args) {
    int descriptor = (int)args[0].integer;
    if (!check_main_thread("set_wakeup_fd")) return FAILURE;
    int flags = descriptor == -1 ? O_NONBLOCK : fcntl(descriptor, F_GETFL);
    if (flags < 0) return raise_os_error(NULL, NULL);
    if (!(flags & O_NONBLOCK))
        return raise_error(ValueError, "the fd %d must be in non-blocking mode", descriptor);
    return small_int(signals_set_wakeup(descriptor, args[1].truth));
}

static Value signal_alarm(Value module, const Arg *args) {
    return small_int(alarm((unsigned)args[0].integer));
}

static bool read_interval(Value seconds, struct timeval *interval) {
    int64_t nanoseconds;
    if (!timeout_from_seconds(seconds, &nanoseconds)) return false;
    int64_t microseconds = nanoseconds / 1000 + (nanoseconds % 1000 > 0);
    *interval = (struct timeval){microseconds / MICROSECONDS, microseconds % MICROSECONDS};
    return true;
}

static Value describe_timer(int outcome, const struct itimerval *timer) {
    if (outcome < 0) return raise_errno_as(timer_error);
    const struct timeval *left = &timer->it_value, *interval = &timer->it_interval;
    return value_build("dd", (double)left->tv_sec + (double)left->tv_usec / MICROSECONDS,
                       (double)interval->tv_sec + (double)interval->tv_usec / MICROSECONDS);
}

static Value signal_set_timer(Value module, const Arg *args) {
    struct itimerval timer, previous;
    if (!read_interval(args[1].value, &timer.it_value) ||
        !read_interval(args[2].value, &timer.it_interval))
        return FAILURE;
    return describe_timer(setitimer((int)args[0].integer, &timer, &previous), &previous);
}

static Value signal_get_timer(Value module, const Arg *args) {
    struct itimerval timer;
    return describe_timer(getitimer((int)args[0].integer, &timer), &timer);
}

static Value mask_as_set(const sigset_t *mask) {
    OWNED Value numbers = set_new(NULL);
    for (int number = 1; numbers && number < NSIG; number++)
        if (sigismember(mask, number) == 1 && !set_add(numbers, small_int(number))) return FAILURE;
    return take(&numbers);
}

static Value signal_mask(Value module, const Arg *args) {
    sigset_t mask, previous;
    if (!signal_mask_from(args[1].value, &mask)) return FAILURE;
    errno = pthread_sigmask((int)args[0].integer, &mask, &previous);
    return finish_call(errno ? -1 : 0) ? mask_as_set(&previous) : FAILURE;
}

static Value signal_list_pending(Value module, const Arg *args) {
    sigset_t mask;
    return sigpending(&mask) < 0 ? raise_os_error(NULL, NULL) : mask_as_set(&mask);
}

static Value signal_list_valid(Value module, const Arg *args) {
    sigset_t mask;
    sigfillset(&mask);
    return mask_as_set(&mask);
}

static Value signal_wait(Value module, const Arg *args) {
    sigset_t mask;
    int number;
    if (!signal_mask_from(args[0].value, &mask)) return FAILURE;
    errno = UNLOCKED(sigwait(&mask, &number));
    return errno ? raise_os_error(NULL, NULL) : small_int(number);
}

DEFINE_STRUCT_SEQUENCE(signal_info_type, "signal.struct_siginfo", "What is known of a signal.",
                       .fields = "si_signo si_code si_errno si_pid si_uid si_status si_band");

static Value describe_signal(int outcome, const siginfo_t *info) {
    if (outcome < 0) return raise_os_error(NULL, NULL);
    return struct_sequence_build(&signal_info_type, "iiiinin", info->si_signo, info->si_code,
                                 info->si_errno, info->si_pid, (int64_t)info->si_uid,
                                 info->si_status, (int64_t)info->si_band);
}

static Value signal_wait_for_info(Value module, const Arg *args) {
    sigset_t mask;
    siginfo_t info;
    if (!signal_mask_from(args[0].value, &mask)) return FAILURE;
    return describe_signal(BLOCKING(sigwaitinfo(&mask, &info)), &info);
}

static int wait_until(const sigset_t *mask, siginfo_t *info, int64_t deadline) {
    struct timespec left = timespec_from_nanoseconds(deadline_remaining(deadline));
    return sigtimedwait(mask, info, &left);
}

static Value signal_wait_with_timeout(Value module, const Arg *args) {
    sigset_t mask;
    siginfo_t info;
    int64_t timeout;
    if (!signal_mask_from(args[0].value, &mask) || !timeout_from_seconds(args[1].value, &timeout))
        return FAILURE;
    if (timeout < 0) return raise_error(ValueError, "timeout must be non-negative");
    int64_t deadline = deadline_after(timeout);
    int outcome = BLOCKING(wait_until(&mask, &info, deadline));
    return outcome < 0 && errno == EAGAIN ? NONE : describe_signal(outcome, &info);
}

static const NativeDef functions[] = {
    {"signal(signalnum: int32, handler, /)", signal_set,
     "Set the handler of a signal, and return the previous one."},
    {"getsignal(signalnum: int32, /)", signal_get, "Return the handler of a signal."},
    {"strsignal(signalnum: int32, /)", signal_describe, "Return the system's name for a signal."},
    {"raise_signal(signalnum: int32, /)", signal_raise, "Send a signal to this process."},
    {"pthread_kill(thread_id: int, signalnum: int32, /)", signal_send_to_thread,
     "Send a signal to a thread."},
    {"pidfd_send_signal(pidfd: int32, signalnum: int32, siginfo=None, flags: int32 = 0, /)",
     signal_send_by_descriptor, "Send a signal to the process that a descriptor stands for."},
    {"pause()", signal_pause, "Sleep until a signal arrives."},
    {"siginterrupt(signalnum: int32, flag: int32, /)", signal_set_interrupting,
     "Choose whether a signal interrupts system calls."},
    {"set_wakeup_fd(fd: int32, /, *, warn_on_full_buffer: bool = True)", signal_set_wakeup,
     "Have each signal's number written to a descriptor, and return the previous one."},
    {"alarm(seconds: int32, /)", signal_alarm, "Have SIGALRM sent after some seconds."},
    {"setitimer(which: int32, seconds, interval=0.0, /)", signal_set_timer,
     "Set an interval timer, and return its previous setting."},
    {"getitimer(which: int32, /)", signal_get_timer, "Return a timer's delay and interval."},
    {"pthread_sigmask(how: int32, mask, /)", signal_mask,
     "Change the signals that this thread blocks, and return those that it blocked."},
    {"sigpending()", signal_list_pending, "Return the signals that arrived while blocked."},
    {"valid_signals()", signal_list_valid, "Return the signals that the system has."},
    {"sigwait(sigset, /)", signal_wait, "Wait for one of some signals, and return its number."},
    {"sigwaitinfo(sigset, /)", signal_wait_for_info,
     "Wait for one of some signals, and describe it."},
    {"sigtimedwait(sigset, timeout, /)", signal_wait_with_timeout,
     "As sigwaitinfo, but return None once the time has passed."},
    {0},
};

static const IntConstant constants[] = {
    {"SIG_DFL", 0},
    {"SIG_IGN", 1},
    INT_CONSTANT(NSIG),
    INT_CONSTANT(SIG_BLOCK),
    INT_CONSTANT(SIG_UNBLOCK),
    INT_CONSTANT(SIG_SETMASK),
    INT_CONSTANT(ITIMER_REAL),
    INT_CONSTANT(ITIMER_VIRTUAL),
    INT_CONSTANT(ITIMER_PROF),
    INT_CONSTANT(SIGHUP),
    INT_CONSTANT(SIGINT),
    INT_CONSTANT(SIGQUIT),
    INT_CONSTANT(SIGILL),
    INT_CONSTANT(SIGTRAP),
    INT_CONSTANT(SIGABRT),
    INT_CONSTANT(SIGIOT),
    INT_CONSTANT(SIGFPE),
    INT_CONSTANT(SIGKILL),
    INT_CONSTANT(SIGBUS),
    INT_CONSTANT(SIGSEGV),
    INT_CONSTANT(SIGSYS),
    INT_CONSTANT(SIGPIPE),
    INT_CONSTANT(SIGALRM),
    INT_CONSTANT(SIGTERM),
    INT_CONSTANT(SIGUSR1),
    INT_CONSTANT(SIGUSR2),
    INT_CONSTANT(SIGCHLD),
    INT_CONSTANT(SIGCLD),
    INT_CONSTANT(SIGPWR),
    INT_CONSTANT(SIGIO),
    INT_CONSTANT(SIGURG),
    INT_CONSTANT(SIGWINCH),
    INT_CONSTANT(SIGPOLL),
    INT_CONSTANT(SIGSTOP),
    INT_CONSTANT(SIGTSTP),
    INT_CONSTANT(SIGCONT),
    INT_CONSTANT(SIGTTIN),
    INT_CONSTANT(SIGTTOU),
    INT_CONSTANT(SIGVTALRM),
    INT_CONSTANT(SIGPROF),
    INT_CONSTANT(SIGXCPU),
    INT_CONSTANT(SIGXFSZ),
    INT_CONSTANT(SIGSTKFLT),
    {0},
};

static bool initialize(Value module) {
    return module_add_exception(module, &timer_error, "signal.ItimerError", OSError,
                                "An interval timer was given a bad setting.") &&
           module_add_steal(module, "SIGRTMIN", small_int(SIGRTMIN)) &&
           module_add_steal(module, "SIGRTMAX", small_int(SIGRTMAX)) &&
           module_add_steal(module, "default_int_handler", retain(signal_interrupt_handler_peek()));
}

DEFINE_MODULE(_signal) = {
    .name = "_signal",
    .doc = "Signals, on which the signal module is built.",
    .functions = functions,
    .types = (Type *const[]){&signal_info_type.type, NULL},
    .constants = constants,
    .initialize = initialize,
};
