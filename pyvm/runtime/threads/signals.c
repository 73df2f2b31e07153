/* Signals, from their arrival to their Python handlers. */
#include "pyvm/runtime/threads/signals.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "pyvm/interp/frame.h"
#include "pyvm/memory/safe_point.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/numbers/long_jobs.h"
#include "pyvm/runtime/threads/threads.h"

static Value handlers[NSIG]; /* NULL until Python sets one */
static Value interrupt_handler;
static atomic_bool arrived[NSIG], any_arrived;
static atomic_int wakeup_descriptor = -1, wakeup_error;
static atomic_bool wakeup_warns_when_full;

static void note_pending(void) {
    any_arrived = true;
    safe_point_request(SAFE_POINT_SIGNAL);
}

/* The flags are set first, so that whoever the byte wakes finds them. */
static void note_arrival(int number) {
    int saved = errno, descriptor = wakeup_descriptor;
    arrived[number] = true;
    note_pending();
    if (descriptor >= 0 && write(descriptor, &(uint8_t){(uint8_t)number}, 1) < 0 &&
        (wakeup_warns_when_full || errno != EAGAIN)) {
        wakeup_error = errno;
        note_pending();
    }
    errno = saved;
}

static void catch_signal(int number) {
    note_arrival(number);
    if (pthread_equal(pthread_self(), (pthread_t)main_thread->identifier)) big_note_signal(number);
}

static bool is_python_handler(Value handler) {
    return handler && is_object(handler);
}

Value signal_handler_peek(int number) {
    if (handlers[number]) return handlers[number];
    struct sigaction action;
    if (sigaction(number, NULL, &action) < 0) return NONE;
    if (action.sa_handler == SIG_IGN) return HANDLER_IGNORE;
    return action.sa_handler == SIG_DFL ? HANDLER_DEFAULT : NONE;
}

bool signal_set_handler(int number, Value handler) {
    struct sigaction action = {.sa_flags = SA_ONSTACK};
    action.sa_handler = handler == HANDLER_DEFAULT  ? SIG_DFL
                        : handler == HANDLER_IGNORE ? SIG_IGN
                                                    : catch_signal;
    if (sigaction(number, &action, NULL) < 0) return raise_os_error(NULL, NULL);
    replace(&handlers[number], handler);
    return true;
}

void signal_simulate(int number) {
    if (is_python_handler(handlers[number])) note_arrival(number);
}

int signals_set_wakeup(int descriptor, bool warns_when_full) {
    wakeup_warns_when_full = warns_when_full;
    return atomic_exchange(&wakeup_descriptor, descriptor);
}

static Value raise_interrupt(Value self, const Arg *args) {
    return raise_with(KeyboardInterrupt, NULL);
}

Value signal_interrupt_handler_peek(void) {
    return interrupt_handler;
}

bool signals_start(void) {
    static const NativeDef definition = {"default_int_handler(signalnum: int32, frame, /)",
                                         raise_interrupt, "Raise KeyboardInterrupt."};
    interrupt_handler = native_function_new(&definition, NULL);
    return interrupt_handler && signal_set_handler(SIGPIPE, HANDLER_IGNORE) &&
           signal_set_handler(SIGXFSZ, HANDLER_IGNORE) &&
           (signal_handler_peek(SIGINT) != HANDLER_DEFAULT ||
            signal_set_handler(SIGINT, interrupt_handler));
}

void signals_stop(void) {
    for (int number = 1; number < NSIG; number++)
        if (is_python_handler(handlers[number]) && !signal_set_handler(number, HANDLER_DEFAULT))
            error_clear();
    signals_forget_pending();
}

bool signals_pending(void) {
    return any_arrived;
}

void signals_forget_pending(void) {
    if (!atomic_exchange(&any_arrived, false)) return;
    for (int number = 1; number < NSIG; number++)
        arrived[number] = false;
}

static bool run_handler(int number) {
    OWNED Value handler = retain_optional(handlers[number]);
    if (!is_python_handler(handler)) {
        raise_error(OSError, "Signal %d ignored due to race condition", number);
        report_unraisable(NONE, NULL);
        return true;
    }
    OWNED Value frame = current_thread->frame ? frame_object(thread_frame(current_thread)) : NONE;
    return frame && discard_steal(value_call(handler, ARGUMENTS(small_int(number), frame)));
}

static void report_wakeup_failure(void) {
    errno = atomic_exchange(&wakeup_error, 0);
    if (errno == 0) return;
    raise_os_error(NULL, NULL);
    report_unraisable(NULL, "Exception ignored when trying to write to the signal wakeup fd");
}

static NOINLINE bool run_handlers(void) {
    any_arrived = false;
    report_wakeup_failure();
    for (int number = 1; number < NSIG; number++) {
        if (!atomic_exchange(&arrived[number], false) || run_handler(number)) continue;
        note_pending();
        return false;
    }
    return true;
}

bool signals_check(void) {
    if (LIKELY(!any_arrived) || current_thread != main_thread) return true;
    int saved = errno;
    bool survived = run_handlers();
    errno = saved;
    return survived;
}

/* The C library keeps a few numbers for itself, and leaves those out without complaint. */
bool signal_mask_from(Value numbers, sigset_t *mask) {
    sigemptyset(mask);
    FOR_EACH (each, numbers) {
        ssize_t number;
        if (!value_to_ssize(each.item, NULL, &number)) return false;
        if (number < 1 || number >= NSIG)
            return raise_error(ValueError, "signal number %zd out of range [1; %d]", number,
                               NSIG - 1);
        sigaddset(mask, (int)number);
    }
    return !error_pending();
}
