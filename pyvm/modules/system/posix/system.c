/* The environment, and facts about the system. */
#include <stdlib.h>
#include <sys/times.h>
#include <sys/utsname.h>

#include "pyvm/modules/system/posix/posix.h"

#define SETTING(name)                                                                              \
    { #name, _##name }

static const IntConstant system_settings[] = {
    SETTING(SC_2_CHAR_TERM),
    SETTING(SC_2_C_BIND),
    SETTING(SC_2_C_DEV),
    SETTING(SC_2_C_VERSION),
    SETTING(SC_2_FORT_DEV),
    SETTING(SC_2_FORT_RUN),
    SETTING(SC_2_LOCALEDEF),
    SETTING(SC_2_SW_DEV),
    SETTING(SC_2_UPE),
    SETTING(SC_2_VERSION),
    SETTING(SC_AIO_LISTIO_MAX),
    SETTING(SC_AIO_MAX),
    SETTING(SC_AIO_PRIO_DELTA_MAX),
    SETTING(SC_ARG_MAX),
    SETTING(SC_ASYNCHRONOUS_IO),
    SETTING(SC_ATEXIT_MAX),
    SETTING(SC_AVPHYS_PAGES),
    SETTING(SC_BC_BASE_MAX),
    SETTING(SC_BC_DIM_MAX),
    SETTING(SC_BC_SCALE_MAX),
    SETTING(SC_BC_STRING_MAX),
    SETTING(SC_CHARCLASS_NAME_MAX),
    SETTING(SC_CHAR_BIT),
    SETTING(SC_CHAR_MAX),
    SETTING(SC_CHAR_MIN),
    SETTING(SC_CHILD_MAX),
    SETTING(SC_CLK_TCK),
    SETTING(SC_COLL_WEIGHTS_MAX),
    SETTING(SC_DELAYTIMER_MAX),
    SETTING(SC_EQUIV_CLASS_MAX),
    SETTING(SC_EXPR_NEST_MAX),
    SETTING(SC_FSYNC),
    SETTING(SC_GETGR_R_SIZE_MAX),
    SETTING(SC_GETPW_R_SIZE_MAX),
    SETTING(SC_HOST_NAME_MAX),
    SETTING(SC_INT_MAX),
    SETTING(SC_INT_MIN),
    SETTING(SC_IOV_MAX),
    SETTING(SC_JOB_CONTROL),
    SETTING(SC_LINE_MAX),
    SETTING(SC_LOGIN_NAME_MAX),
    SETTING(SC_LONG_BIT),
    SETTING(SC_MAPPED_FILES),
    SETTING(SC_MB_LEN_MAX),
    SETTING(SC_MEMLOCK),
    SETTING(SC_MEMLOCK_RANGE),
    SETTING(SC_MEMORY_PROTECTION),
    SETTING(SC_MESSAGE_PASSING),
    SETTING(SC_MINSIGSTKSZ),
    SETTING(SC_MQ_OPEN_MAX),
    SETTING(SC_MQ_PRIO_MAX),
    SETTING(SC_NGROUPS_MAX),
    SETTING(SC_NL_ARGMAX),
    SETTING(SC_NL_LANGMAX),
    SETTING(SC_NL_MSGMAX),
    SETTING(SC_NL_NMAX),
    SETTING(SC_NL_SETMAX),
    SETTING(SC_NL_TEXTMAX),
    SETTING(SC_NPROCESSORS_CONF),
    SETTING(SC_NPROCESSORS_ONLN),
    SETTING(SC_NZERO),
    SETTING(SC_OPEN_MAX),
    SETTING(SC_PAGESIZE),
    SETTING(SC_PAGE_SIZE),
    SETTING(SC_PASS_MAX),
    SETTING(SC_PHYS_PAGES),
    SETTING(SC_POLL),
    SETTING(SC_PRIORITIZED_IO),
    SETTING(SC_PRIORITY_SCHEDULING),
    SETTING(SC_REALTIME_SIGNALS),
    SETTING(SC_RE_DUP_MAX),
    SETTING(SC_RTSIG_MAX),
    SETTING(SC_SAVED_IDS),
    SETTING(SC_SCHAR_MAX),
    SETTING(SC_SCHAR_MIN),
    SETTING(SC_SELECT),
    SETTING(SC_SEMAPHORES),
    SETTING(SC_SEM_NSEMS_MAX),
    SETTING(SC_SEM_VALUE_MAX),
    SETTING(SC_SHARED_MEMORY_OBJECTS),
    SETTING(SC_SHRT_MAX),
    SETTING(SC_SHRT_MIN),
    SETTING(SC_SIGQUEUE_MAX),
    SETTING(SC_SSIZE_MAX),
    SETTING(SC_STREAM_MAX),
    SETTING(SC_SYNCHRONIZED_IO),
    SETTING(SC_THREADS),
    SETTING(SC_THREAD_ATTR_STACKADDR),
    SETTING(SC_THREAD_ATTR_STACKSIZE),
    SETTING(SC_THREAD_DESTRUCTOR_ITERATIONS),
    SETTING(SC_THREAD_KEYS_MAX),
    SETTING(SC_THREAD_PRIORITY_SCHEDULING),
    SETTING(SC_THREAD_PRIO_INHERIT),
    SETTING(SC_THREAD_PRIO_PROTECT),
    SETTING(SC_THREAD_PROCESS_SHARED),
    SETTING(SC_THREAD_SAFE_FUNCTIONS),
    SETTING(SC_THREAD_STACK_MIN),
    SETTING(SC_THREAD_THREADS_MAX),
    SETTING(SC_TIMERS),
    SETTING(SC_TIMER_MAX),
    SETTING(SC_TTY_NAME_MAX),
    SETTING(SC_TZNAME_MAX),
    SETTING(SC_T_IOV_MAX),
    SETTING(SC_UCHAR_MAX),
    SETTING(SC_UINT_MAX),
    SETTING(SC_UIO_MAXIOV),
    SETTING(SC_ULONG_MAX),
    SETTING(SC_USHRT_MAX),
    SETTING(SC_VERSION),
    SETTING(SC_WORD_BIT),
    SETTING(SC_XOPEN_CRYPT),
    SETTING(SC_XOPEN_ENH_I18N),
    SETTING(SC_XOPEN_LEGACY),
    SETTING(SC_XOPEN_REALTIME),
    SETTING(SC_XOPEN_REALTIME_THREADS),
    SETTING(SC_XOPEN_SHM),
    SETTING(SC_XOPEN_UNIX),
    SETTING(SC_XOPEN_VERSION),
    SETTING(SC_XOPEN_XCU_VERSION),
    SETTING(SC_XOPEN_XPG2),
    SETTING(SC_XOPEN_XPG3),
    SETTING(SC_XOPEN_XPG4),
    {0},
};

static const IntConstant path_settings[] = {
    SETTING(PC_ALLOC_SIZE_MIN),
    SETTING(PC_ASYNC_IO),
    SETTING(PC_CHOWN_RESTRICTED),
    SETTING(PC_FILESIZEBITS),
    SETTING(PC_LINK_MAX),
    SETTING(PC_MAX_CANON),
    SETTING(PC_MAX_INPUT),
    SETTING(PC_NAME_MAX),
    SETTING(PC_NO_TRUNC),
    SETTING(PC_PATH_MAX),
    SETTING(PC_PIPE_BUF),
    SETTING(PC_PRIO_IO),
    SETTING(PC_REC_INCR_XFER_SIZE),
    SETTING(PC_REC_MAX_XFER_SIZE),
    SETTING(PC_REC_MIN_XFER_SIZE),
    SETTING(PC_REC_XFER_ALIGN),
    SETTING(PC_SOCK_MAXBUF),
    SETTING(PC_SYMLINK_MAX),
    SETTING(PC_SYNC_IO),
    SETTING(PC_VDISABLE),
    {0},
};

static const IntConstant text_settings[] = {
    SETTING(CS_GNU_LIBC_VERSION),
    SETTING(CS_GNU_LIBPTHREAD_VERSION),
    SETTING(CS_LFS64_CFLAGS),
    SETTING(CS_LFS64_LDFLAGS),
    SETTING(CS_LFS64_LIBS),
    SETTING(CS_LFS64_LINTFLAGS),
    SETTING(CS_LFS_CFLAGS),
    SETTING(CS_LFS_LDFLAGS),
    SETTING(CS_LFS_LIBS),
    SETTING(CS_LFS_LINTFLAGS),
    SETTING(CS_PATH),
    {0},
};

static bool read_setting(Value name, const IntConstant *table, int *setting) {
    if (is_int(name)) return value_to_int32(name, setting);
    if (!is_str(name))
        return raise_error(TypeError, "configuration names must be strings or integers");
    while (table->name && !str_equal_ascii(name, table->name))
        table++;
    *setting = (int)table->number;
    return table->name || raise_error(ValueError, "unrecognized configuration name");
}

static Value posix_sysconf(Value module, const Arg *args) {
    int setting;
    if (!read_setting(args[0].value, system_settings, &setting)) return FAILURE;
    errno = 0;
    long limit = sysconf(setting);
    return limit == -1 && errno ? raise_os_error(NULL, NULL) : int_from(limit);
}

static Value path_limit(const Path *path, Value name) {
    int setting;
    if (!read_setting(name, path_settings, &setting)) return FAILURE;
    errno = 0;
    long limit = path->name ? pathconf(path->name, setting) : fpathconf(path->descriptor, setting);
    return limit == -1 && errno ? none_or_path_error(-1, path) : int_from(limit);
}

static Value posix_pathconf(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read(&path, args[0].value, "pathconf: path", PATH_OR_DESCRIPTOR)) return FAILURE;
    return path_limit(&path, args[1].value);
}

static Value posix_fpathconf(Value module, const Arg *args) {
    return path_limit(&(Path){.descriptor = INT(0)}, args[1].value);
}

static Value posix_confstr(Value module, const Arg *args) {
    int setting;
    if (!read_setting(args[0].value, text_settings, &setting)) return FAILURE;
    errno = 0;
    size_t size = confstr(setting, NULL, 0);
    if (size == 0) return errno ? raise_os_error(NULL, NULL) : NONE;
    FREED char *text = memory_allocate(size);
    return text ? str_from_path(text, confstr(setting, text, size) - 1) : FAILURE;
}

static Value dict_of_settings(const IntConstant *table) {
    OWNED Value dict = dict_new();
    for (; dict && table->name; table++) {
        OWNED Value name = str_from(table->name);
        if (!name || !dict_set(dict, name, small_int(table->number))) return FAILURE;
    }
    return take(&dict);
}

/* Of two variables with one name, the first is the one that getenv() finds. */
static Value read_environment(void) {
    OWNED Value variables = dict_new();
    for (char **entry = environ; variables && entry && *entry; entry++) {
        const char *sign = strchr(*entry, '=');
        if (!sign) continue;
        OWNED Value name = bytes_from(*entry, sign - *entry);
        OWNED Value text = name ? bytes_from(sign + 1, (ssize_t)strlen(sign + 1)) : NULL;
        OWNED Value stored = text ? dict_set_default(variables, name, text) : NULL;
        if (!stored) return FAILURE;
    }
    return take(&variables);
}

bool posix_add_tables(Value module) {
    return module_add_steal(module, "environ", read_environment()) &&
           module_add_steal(module, "sysconf_names", dict_of_settings(system_settings)) &&
           module_add_steal(module, "pathconf_names", dict_of_settings(path_settings)) &&
           module_add_steal(module, "confstr_names", dict_of_settings(text_settings));
}

static Value posix_putenv(Value module, const Arg *args) {
    const char *name = args[0].text, *text = args[1].text;
    if (strchr(name, '=')) return raise_error(ValueError, "illegal environment variable name");
    if (!audit("os.putenv", "yy", name, (ssize_t)strlen(name), text, (ssize_t)strlen(text)))
        return FAILURE;
    return none_or_os_error(setenv(name, text, true));
}

static Value posix_unsetenv(Value module, const Arg *args) {
    if (!audit("os.unsetenv", "(y)", args[0].text, (ssize_t)strlen(args[0].text))) return FAILURE;
    return none_or_os_error(unsetenv(args[0].text));
}

DEFINE_STRUCT_SEQUENCE(uname_result_type, "posix.uname_result", "The names of a system.",
                       .fields = "sysname nodename release version machine");

static Value posix_uname(Value module, const Arg *args) {
    struct utsname names;
    if (!none_or_os_error(uname(&names))) return FAILURE;
    return struct_sequence_build(&uname_result_type, "VVVVV", str_from_c_path(names.sysname),
                                 str_from_c_path(names.nodename), str_from_c_path(names.release),
                                 str_from_c_path(names.version), str_from_c_path(names.machine));
}

DEFINE_STRUCT_SEQUENCE(times_result_type, "posix.times_result",
                       "The seconds that a process has used.",
                       .fields = "user system children_user children_system elapsed");

static Value posix_times(Value module, const Arg *args) {
    struct tms used;
    double elapsed = (double)times(&used), rate = (double)sysconf(_SC_CLK_TCK);
    return struct_sequence_build(&times_result_type, "ddddd", (double)used.tms_utime / rate,
                                 (double)used.tms_stime / rate, (double)used.tms_cutime / rate,
                                 (double)used.tms_cstime / rate, elapsed / rate);
}

static Value posix_getloadavg(Value module, const Arg *args) {
    double loads[3];
    if (getloadavg(loads, 3) != 3) return raise_error(OSError, "Load averages are unobtainable");
    return value_build("ddd", loads[0], loads[1], loads[2]);
}

static Value posix_strerror(Value module, const Arg *args) {
    return str_from_c_path(strerror(INT(0)));
}

const NativeDef posix_system_functions[] = {
    {"sysconf(name, /)", posix_sysconf, "Return a limit or an option of the system."},
    {"pathconf(path, name)", posix_pathconf, "Return a limit or an option that holds for a file."},
    {"fpathconf(fd: fd, name, /)", posix_fpathconf, "Return a limit that holds for an open file."},
    {"confstr(name, /)", posix_confstr, "Return a setting of the system that is text."},
    {"putenv(name: path, value: path, /)", posix_putenv, "Set an environment variable."},
    {"unsetenv(name: path, /)", posix_unsetenv, "Remove an environment variable."},
    {"uname()", posix_uname, "Name the system, its release and the machine."},
    {"times()", posix_times, "Return the time that this process and its children have used."},
    {"getloadavg()", posix_getloadavg, "Return the load over the last 1, 5 and 15 minutes."},
    {"strerror(code: int32, /)", posix_strerror, "Return the message for an error number."},
    {0},
};
