/* What only Linux has descriptors for: counters, timers, memory, processes and namespaces. */
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/modules/system/posix/posix.h"

static Value posix_eventfd(Value module, const Arg *args) {
    uint64_t start;
    if (!value_to_uint64(args[0].value, &start)) return FAILURE;
    if (start > UINT32_MAX)
        return raise_error(OverflowError, "Python int too large for C unsigned int");
    return int_or_os_error(eventfd((unsigned)start, INT(1)));
}

static Value posix_eventfd_read(Value module, const Arg *args) {
    eventfd_t count;
    return none_or_os_error(BLOCKING(eventfd_read(INT(0), &count))) ? int_from_unsigned(count)
                                                                    : FAILURE;
}

static Value posix_eventfd_write(Value module, const Arg *args) {
    uint64_t count;
    if (!value_to_uint64(args[1].value, &count)) return FAILURE;
    return none_or_os_error(BLOCKING(eventfd_write(INT(0), count)));
}

static Value describe_timer(int status, const struct itimerspec *timer, int64_t unit) {
    if (!none_or_os_error(status)) return FAILURE;
    if (unit == 1)
        return value_build("nn", timespec_to_nanoseconds(timer->it_value),
                           timespec_to_nanoseconds(timer->it_interval));
    return value_build("dd", timespec_to_seconds(timer->it_value),
                       timespec_to_seconds(timer->it_interval));
}

static Value get_timer(const Arg *args, int64_t unit) {
    struct itimerspec timer;
    return describe_timer(timerfd_gettime(INT(0), &timer), &timer, unit);
}

static Value set_timer(const Arg *args, int64_t unit) {
    int64_t initial, interval;
    if (!value_to_nanoseconds(args[2].value, unit, ROUND_DOWNWARD, &initial) ||
        !value_to_nanoseconds(args[3].value, unit, ROUND_DOWNWARD, &interval))
        return FAILURE;
    struct itimerspec former, timer = {.it_value = timespec_from_nanoseconds(initial),
                                       .it_interval = timespec_from_nanoseconds(interval)};
    return describe_timer(timerfd_settime(INT(0), INT(1), &timer, &former), &former, unit);
}

#define ONE_LINERS(X)                                                                              \
    X(timerfd_create, "(clockid: int32, /, *, flags: int32 = 0)",                                  \
      int_or_os_error(timerfd_create(INT(0), INT(1) | TFD_CLOEXEC)),                               \
      "Return a descriptor that can be read when a timer expires.")                                \
    X(timerfd_gettime, "(fd: fd, /)", get_timer(args, NANOSECONDS_PER_SECOND),                     \
      "Return the seconds until a timer expires, and its interval.")                               \
    X(timerfd_gettime_ns, "(fd: fd, /)", get_timer(args, 1),                                       \
      "Return the nanoseconds until a timer expires, and its interval.")                           \
    X(timerfd_settime, "(fd: fd, /, *, flags: int32 = 0, initial=0.0, interval=0.0)",              \
      set_timer(args, NANOSECONDS_PER_SECOND),                                                     \
      "Set a timer in seconds; return its former setting.")                                        \
    X(timerfd_settime_ns, "(fd: fd, /, *, flags: int32 = 0, initial: int = 0, interval: int = 0)", \
      set_timer(args, 1), "Set a timer in nanoseconds; return its former setting.")                \
    X(memfd_create, "(name: path, flags: int32 = 1)",                                              \
      int_or_os_error(memfd_create(args[0].text, (unsigned)INT(1))),                               \
      "Open a new file that lives in memory.")                                                     \
    X(pidfd_open, "(pid: int32, flags: int32 = 0)",                                                \
      int_or_os_error(syscall(SYS_pidfd_open, INT(0), INT(1))),                                    \
      "Return a descriptor that stands for a process.")                                            \
    X(setns, "(fd: fd, nstype: int32 = 0)", none_or_os_error(UNLOCKED(setns(INT(0), INT(1)))),     \
      "Move this thread into a namespace.")                                                        \
    X(unshare, "(flags: int32)", none_or_os_error(UNLOCKED(unshare(INT(0)))),                      \
      "Give this process its own copy of parts of its context.")

ONE_LINERS(ONE_LINE_BODY)

_Static_assert(MFD_CLOEXEC == 1 && EFD_CLOEXEC == 0x80000, "the signatures state these defaults");

const NativeDef posix_linux_objects_functions[] = {
    {"eventfd(initval, flags: int32 = 0x80000)", posix_eventfd,
     "Return a descriptor that holds a counter."},
    {"eventfd_read(fd: fd)", posix_eventfd_read, "Take from a counter, waiting while it is zero."},
    {"eventfd_write(fd: fd, value)", posix_eventfd_write, "Add to a counter."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
