/* The time module, and its clocks. */
#include <pthread.h>

#include "pyvm/modules/dates/time/calendar.h"
#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/namespace.h"
#include "pyvm/runtime/threads/lock.h"
#include "pyvm/runtime/threads/threads.h"

#define NAMED_CLOCKS(X)                                                                            \
    X(time, CLOCK_REALTIME, "the time since the epoch")                                            \
    X(monotonic, CLOCK_MONOTONIC, "the reading of a clock that never goes back")                   \
    X(perf_counter, CLOCK_MONOTONIC, "the reading of the finest clock for timing")                 \
    X(process_time, CLOCK_PROCESS_CPUTIME_ID, "the processor time this process has used")          \
    X(thread_time, CLOCK_THREAD_CPUTIME_ID, "the processor time this thread has used")

static Value read_clock(clockid_t clock, bool in_nanoseconds) {
    struct timespec now;
    if (clock_gettime(clock, &now) != 0) return raise_os_error(NULL, NULL);
    int64_t nanoseconds = timespec_to_nanoseconds(now);
    if (in_nanoseconds) return int_from(nanoseconds);
    return float_from(now.tv_nsec ? (double)nanoseconds / NANOSECONDS_PER_SECOND
                                  : (double)now.tv_sec);
}

#define X(name, clock, doc)                                                                        \
    static Value read_##name(Value module, const Arg *args) {                                      \
        return read_clock(clock, false);                                                           \
    }                                                                                              \
    static Value read_##name##_ns(Value module, const Arg *args) {                                 \
        return read_clock(clock, true);                                                            \
    }
NAMED_CLOCKS(X)
#undef X

static Value time_clock_gettime(Value module, const Arg *args) {
    return read_clock((clockid_t)args[0].integer, false);
}

static Value time_clock_gettime_ns(Value module, const Arg *args) {
    return read_clock((clockid_t)args[0].integer, true);
}

static Value set_clock(const Arg *args, int64_t unit) {
    int64_t nanoseconds;
    if (!value_to_nanoseconds(args[1].value, unit, ROUND_DOWNWARD, &nanoseconds)) return FAILURE;
    struct timespec time = timespec_from_nanoseconds(nanoseconds);
    return clock_settime((clockid_t)args[0].integer, &time) == 0 ? NONE
                                                                 : raise_os_error(NULL, NULL);
}

static Value time_clock_settime(Value module, const Arg *args) {
    return set_clock(args, NANOSECONDS_PER_SECOND);
}

static Value time_clock_settime_ns(Value module, const Arg *args) {
    return set_clock(args, 1);
}

static Value clock_resolution(clockid_t clock) {
    struct timespec step;
    if (clock_getres(clock, &step) != 0) return raise_os_error(NULL, NULL);
    return float_from(timespec_to_seconds(step));
}

static Value time_clock_getres(Value module, const Arg *args) {
    return clock_resolution((clockid_t)args[0].integer);
}

static Value time_thread_clock(Value module, const Arg *args) {
    clockid_t clock = 0;
    uint64_t identifier = int_low_bits(args[0].value);
    errno = thread_find(identifier) ? pthread_getcpuclockid((pthread_t)identifier, &clock) : ESRCH;
    return errno ? raise_os_error(NULL, NULL) : int_from(clock);
}

static Value time_get_clock_info(Value module, const Arg *args) {
#define X(name, clock, doc) {#name, clock, "clock_gettime(" #clock ")"},
    static const struct {
        const char *name;
        clockid_t clock;
        const char *implementation;
    } clocks[] = {NAMED_CLOCKS(X)};
#undef X
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        if (strcmp(args[0].text, clocks[i].name) != 0) continue;
        bool is_adjustable = clocks[i].clock == CLOCK_REALTIME;
        OWNED Value entries = value_build("{sssbsbsV}", "implementation", clocks[i].implementation,
                                          "monotonic", !is_adjustable, "adjustable", is_adjustable,
                                          "resolution", clock_resolution(clocks[i].clock));
        return entries ? namespace_new(entries) : FAILURE;
    }
    return raise_error(ValueError, "unknown clock");
}

static Value time_sleep(Value module, const Arg *args) {
    int64_t length;
    if (!audit("time.sleep", "(v)", args[0].value) || !timeout_from_seconds(args[0].value, &length))
        return FAILURE;
    if (length < 0) return raise_error(ValueError, "sleep length must be non-negative");
    struct timespec end = timespec_from_nanoseconds(deadline_after(length));
    do
        if (!signals_check()) return FAILURE;
    while ((errno = UNLOCKED(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL))) ==
           EINTR);
    return errno ? raise_os_error(NULL, NULL) : NONE;
}

#define CLOCK_ENTRIES(name, clock, doc)                                                            \
    {#name "()", read_##name, "Return " doc ", in seconds."},                                      \
        {#name "_ns()", read_##name##_ns, "Return " doc ", in nanoseconds."},

static const NativeDef functions[] = {
    {"sleep(seconds, /)", time_sleep, "Let at least so many seconds pass."},
    {"clock_gettime(clk_id: int32, /)", time_clock_gettime, "Read a clock, in seconds."},
    {"clock_gettime_ns(clk_id: int32, /)", time_clock_gettime_ns, "Read a clock, in nanoseconds."},
    {"clock_settime(clk_id: int32, time, /)", time_clock_settime, "Set a clock, in seconds."},
    {"clock_settime_ns(clk_id: int32, time: int, /)", time_clock_settime_ns,
     "Set a clock, in nanoseconds."},
    {"clock_getres(clk_id: int32, /)", time_clock_getres, "Return a clock's step, in seconds."},
    {"pthread_getcpuclockid(thread_id: int, /)", time_thread_clock,
     "Return the clock of a living thread's processor time."},
    {"get_clock_info(name: text, /)", time_get_clock_info, "Describe a clock of this module."},
    NAMED_CLOCKS(CLOCK_ENTRIES){0},
};

static const IntConstant constants[] = {
    INT_CONSTANT(CLOCK_BOOTTIME),          INT_CONSTANT(CLOCK_MONOTONIC),
    INT_CONSTANT(CLOCK_MONOTONIC_RAW),     INT_CONSTANT(CLOCK_PROCESS_CPUTIME_ID),
    INT_CONSTANT(CLOCK_REALTIME),          INT_CONSTANT(CLOCK_TAI),
    INT_CONSTANT(CLOCK_THREAD_CPUTIME_ID), {0},
};

DEFINE_MODULE(time) = {
    .name = "time",
    .doc = "Clocks, sleeping, and the conversion of moments to dates and text.",
    .functions = functions,
    .constants = constants,
    .initialize = calendar_add_to,
};
