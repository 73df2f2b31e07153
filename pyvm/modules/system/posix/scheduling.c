/* Priorities, scheduling policies and processors. */
#include <limits.h>
#include <sched.h>
#include <sys/resource.h>

#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/modules/system/posix/posix.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/runtime/settings/config.h"

/* More processors than any kernel can be built for. */
enum { MOST_PROCESSORS = 1 << 14, PROCESSOR_SETS = MOST_PROCESSORS / CPU_SETSIZE };

/* It is made from its one field, not from a sequence; unpickling takes the usual way. */
static Value sched_param_construct(const Call *call) {
    if (call->count + call_keyword_count(call) != 1) return NOT_IMPLEMENTED;
    if (call->keywords && !str_equal(tuple_peek(call->keywords, 0), NAME(sched_priority)))
        return NOT_IMPLEMENTED;
    return struct_sequence_build(&sched_param_type, "(v)", call->items[0]);
}

DEFINE_STRUCT_SEQUENCE(sched_param_type, "posix.sched_param",
                       "The parameters of a scheduling policy.", .fields = "sched_priority",
                       .type.construct = sched_param_construct);

bool value_to_sched_priority(Value parameter, int *priority) {
    if (!has_type(parameter, &sched_param_type.type))
        return raise_error(TypeError, "must have a sched_param object");
    return value_to_int32(struct_sequence_peek(parameter, 0), priority);
}

static Value posix_sched_getparam(Value module, const Arg *args) {
    struct sched_param parameter;
    if (!none_or_os_error(sched_getparam(INT(0), &parameter))) return FAILURE;
    return struct_sequence_build(&sched_param_type, "(i)", parameter.sched_priority);
}

static Value posix_sched_setparam(Value module, const Arg *args) {
    struct sched_param parameter;
    if (!value_to_sched_priority(args[1].value, &parameter.sched_priority)) return FAILURE;
    return none_or_os_error(sched_setparam(INT(0), &parameter));
}

static Value posix_sched_setscheduler(Value module, const Arg *args) {
    struct sched_param parameter;
    if (!value_to_sched_priority(args[2].value, &parameter.sched_priority)) return FAILURE;
    return none_or_os_error(sched_setscheduler(INT(0), INT(1), &parameter));
}

static Value posix_sched_rr_get_interval(Value module, const Arg *args) {
    struct timespec interval;
    if (!none_or_os_error(sched_rr_get_interval(INT(0), &interval))) return FAILURE;
    return float_from(timespec_to_seconds(interval));
}

static Value posix_sched_getaffinity(Value module, const Arg *args) {
    cpu_set_t mask[PROCESSOR_SETS];
    if (!none_or_os_error(sched_getaffinity(INT(0), sizeof mask, mask))) return FAILURE;
    OWNED Value processors = set_new(NULL);
    for (int i = 0; processors && i < MOST_PROCESSORS; i++)
        if (CPU_ISSET_S(i, sizeof mask, mask) && !set_add(processors, small_int(i))) return FAILURE;
    return take(&processors);
}

static Value posix_sched_setaffinity(Value module, const Arg *args) {
    cpu_set_t mask[PROCESSOR_SETS] = {0};
    FOR_EACH (each, args[1].value) {
        int processor;
        if (!is_int(each.item))
            return raise_error(TypeError, "expected an iterator of ints, but iterator yielded %R",
                               as_value(type_of(each.item)));
        if (int_sign(each.item) < 0) return raise_error(ValueError, "negative CPU number");
        if (!value_to_int32(each.item, &processor)) return FAILURE;
        CPU_SET_S(processor, sizeof mask, mask);
    }
    return error_pending() ? FAILURE
                           : none_or_os_error(sched_setaffinity(INT(0), sizeof mask, mask));
}

/* For a call to which -1 is also a result; errno was zero before it. */
static Value priority_or_os_error(int priority) {
    return priority == -1 && errno ? raise_os_error(NULL, NULL) : small_int(priority);
}

static Value posix_cpu_count(Value module, const Arg *args) {
    long count = config.cpu_count > 0 ? config.cpu_count : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? small_int(count) : NONE;
}

#define ONE_LINERS(X)                                                                              \
    X(nice, "(increment: int32, /)", priority_or_os_error((errno = 0, nice(INT(0)))),              \
      "Add to this process's niceness, and return the sum.")                                       \
    X(getpriority, "(which: int32, who: int32)",                                                   \
      priority_or_os_error((errno = 0, getpriority(INT(0), (id_t)INT(1)))),                        \
      "Return the niceness of a process, a group or a user.")                                      \
    X(setpriority, "(which: int32, who: int32, priority: int32)",                                  \
      none_or_os_error(setpriority(INT(0), (id_t)INT(1), INT(2))),                                 \
      "Set the niceness of a process, a group or a user.")                                         \
    X(sched_get_priority_max, "(policy: int32)", int_or_os_error(sched_get_priority_max(INT(0))),  \
      "Return a policy's highest priority.")                                                       \
    X(sched_get_priority_min, "(policy: int32)", int_or_os_error(sched_get_priority_min(INT(0))),  \
      "Return a policy's lowest priority.")                                                        \
    X(sched_getscheduler, "(pid: int32, /)", int_or_os_error(sched_getscheduler(INT(0))),          \
      "Return a process's scheduling policy.")                                                     \
    X(sched_yield, "()", none_or_os_error(UNLOCKED(sched_yield())), "Let others use the processor.")

ONE_LINERS(ONE_LINE_BODY)

const NativeDef posix_scheduling_functions[] = {
    {"sched_getparam(pid: int32, /)", posix_sched_getparam, "Return a process's sched_param."},
    {"sched_setparam(pid: int32, param, /)", posix_sched_setparam, "Set a process's sched_param."},
    {"sched_setscheduler(pid: int32, policy: int32, param, /)", posix_sched_setscheduler,
     "Set a process's scheduling policy."},
    {"sched_rr_get_interval(pid: int32, /)", posix_sched_rr_get_interval,
     "Return the seconds of a process's round-robin turn."},
    {"sched_getaffinity(pid: int32, /)", posix_sched_getaffinity,
     "Return the set of processors that a process may run on."},
    {"sched_setaffinity(pid: int32, mask, /)", posix_sched_setaffinity,
     "Confine a process to some processors."},
    {"cpu_count()", posix_cpu_count, "Count the system's processors; None if that is unknown."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
