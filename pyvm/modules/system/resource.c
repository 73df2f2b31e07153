/* The resource module: what a process has used, and may use. */
#include "pyvm/modules/system/resource.h"

#include "lib/base/stack.h"
#include "pyvm/modules/system/calls.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"

DEFINE_STRUCT_SEQUENCE(resource_usage_type, "resource.struct_rusage", "What a process has used.",
                       .fields = "ru_utime ru_stime ru_maxrss ru_ixrss ru_idrss ru_isrss ru_minflt "
                                 "ru_majflt ru_nswap ru_inblock ru_oublock ru_msgsnd ru_msgrcv "
                                 "ru_nsignals ru_nvcsw ru_nivcsw");

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

Value resource_usage_from(const struct rusage *usage) {
    return struct_sequence_build(
        &resource_usage_type, "ddnnnnnnnnnnnnnn", seconds_of(usage->ru_utime),
        seconds_of(usage->ru_stime), usage->ru_maxrss, usage->ru_ixrss, usage->ru_idrss,
        usage->ru_isrss, usage->ru_minflt, usage->ru_majflt, usage->ru_nswap, usage->ru_inblock,
        usage->ru_oublock, usage->ru_msgsnd, usage->ru_msgrcv, usage->ru_nsignals, usage->ru_nvcsw,
        usage->ru_nivcsw);
}

static Value resource_getrusage(Value module, const Arg *args) {
    struct rusage usage;
    if (getrusage(INT(0), &usage) == 0) return resource_usage_from(&usage);
    return errno == EINVAL ? raise_error(ValueError, "invalid who parameter")
                           : raise_os_error(NULL, NULL);
}

static bool check_resource(int resource) {
    return (resource >= 0 && resource < RLIM_NLIMITS) ||
           raise_error(ValueError, "invalid resource specified");
}

static bool read_limits(Value pair, struct rlimit *limits) {
    OWNED Value items = tuple_from_iterable(pair);
    int64_t soft, hard;
    if (!items) return false;
    if (tuple_length(items) != 2) return raise_error(ValueError, "expected a tuple of 2 integers");
    if (!value_to_int64(tuple_peek(items, 0), &soft) ||
        !value_to_int64(tuple_peek(items, 1), &hard))
        return false;
    *limits = (struct rlimit){(rlim_t)soft, (rlim_t)hard};
    return true;
}

/* Returns the former limits. `pair` may be NULL, to change nothing. */
static void measure_stack_again(void) {
    stack_floor = UINTPTR_MAX;
    current_thread->c_stack_limit = (const char *)stack_find_floor();
}

static Value exchange_limits(pid_t process, int resource, Value pair) {
    struct rlimit wanted, former;
    if (pair && !read_limits(pair, &wanted)) return FAILURE;
    if (prlimit(process, resource, pair ? &wanted : NULL, &former) == 0) {
        if (pair && resource == RLIMIT_AS) measure_stack_again();
        return value_build("nn", former.rlim_cur, former.rlim_max);
    }
    if (errno == EINVAL) return raise_error(ValueError, "current limit exceeds maximum limit");
    return raise_os_error(NULL, NULL);
}

static Value resource_getrlimit(Value module, const Arg *args) {
    return check_resource(INT(0)) ? exchange_limits(0, INT(0), NULL) : FAILURE;
}

static Value resource_setrlimit(Value module, const Arg *args) {
    if (!check_resource(INT(0)) || !audit("resource.setrlimit", "iv", INT(0), args[1].value))
        return FAILURE;
    OWNED Value former = exchange_limits(0, INT(0), args[1].value);
    if (error_catch(PermissionError))
        return raise_error(ValueError, "not allowed to raise maximum limit");
    return none_or_failure(former);
}

static Value resource_prlimit(Value module, const Arg *args) {
    if (!check_resource(INT(1)) || !audit("resource.prlimit", "iiv", INT(0), INT(1), args[2].value))
        return FAILURE;
    return exchange_limits(INT(0), INT(1), args[2].value == NONE ? NULL : args[2].value);
}

static Value resource_getpagesize(Value module, const Arg *args) {
    return small_int(sysconf(_SC_PAGESIZE));
}

static const NativeDef functions[] = {
    {"getrusage(who: int32, /)", resource_getrusage,
     "Return what this process or its children used."},
    {"getrlimit(resource: int32, /)", resource_getrlimit,
     "Return a resource's soft and hard limit."},
    {"setrlimit(resource: int32, limits, /)", resource_setrlimit, "Set a resource's two limits."},
    {"prlimit(pid: int32, resource: int32, limits=None, /)", resource_prlimit,
     "Return the limits of any process, and set new ones if they are given."},
    {"getpagesize()", resource_getpagesize, "Return the size of a page of memory."},
    {0},
};

static const IntConstant constants[] = {
    INT_CONSTANT(RLIMIT_AS),
    INT_CONSTANT(RLIMIT_CORE),
    INT_CONSTANT(RLIMIT_CPU),
    INT_CONSTANT(RLIMIT_DATA),
    INT_CONSTANT(RLIMIT_FSIZE),
    INT_CONSTANT(RLIMIT_MEMLOCK),
    INT_CONSTANT(RLIMIT_MSGQUEUE),
    INT_CONSTANT(RLIMIT_NICE),
    INT_CONSTANT(RLIMIT_NOFILE),
    INT_CONSTANT(RLIMIT_NPROC),
    INT_CONSTANT(RLIMIT_OFILE),
    INT_CONSTANT(RLIMIT_RSS),
    INT_CONSTANT(RLIMIT_RTPRIO),
    INT_CONSTANT(RLIMIT_RTTIME),
    INT_CONSTANT(RLIMIT_SIGPENDING),
    INT_CONSTANT(RLIMIT_STACK),
    INT_CONSTANT(RUSAGE_CHILDREN),
    INT_CONSTANT(RUSAGE_SELF),
    INT_CONSTANT(RUSAGE_THREAD),
    {"RLIM_INFINITY", (int64_t)RLIM_INFINITY},
    {0},
};

static bool initialize(Value module) {
    return module_add_steal(module, "error", as_value(OSError));
}

DEFINE_MODULE(resource) = {
    .name = "resource",
    .doc = "Measure and limit what a process uses.",
    .functions = functions,
    .types = (Type *const[]){&resource_usage_type.type, NULL},
    .constants = constants,
    .initialize = initialize,
};
