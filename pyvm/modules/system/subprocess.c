/* The _posixsubprocess module: fork and exec for the subprocess module.
 *
 * Everything is converted before the fork. The child may share this memory (vfork) and other
 * threads may have held locks, so it makes only system calls, unless the caller gave it a
 * preexec_fn. */
#include <grp.h>
#include <limits.h>
#include <signal.h>

#include "lib/base/ascii.h"
#include "pyvm/modules/system/posix/posix.h"
#include "pyvm/runtime/state.h"

/* The parameters of fork_exec(), in order. */
enum {
    COMMAND,
    EXECUTABLES,
    CLOSE_OTHERS,
    KEPT,
    DIRECTORY,
    ENVIRONMENT,
    INPUT_READ,
    INPUT_WRITE,
    OUTPUT_READ,
    OUTPUT_WRITE,
    ERROR_READ,
    ERROR_WRITE,
    REPORT_READ,
    REPORT_WRITE,
    RESTORE_SIGNALS,
    NEW_SESSION,
    PROCESS_GROUP,
    GROUP,
    EXTRA_GROUPS,
    USER,
    MASK,
    PREPARE,
    MAY_SHARE,
};

#define UNCHANGED ((id_t)-1)

typedef struct Launch {
    const Arg *args;
    StringArray arguments, executables, environment;
    Value directory; /* bytes, or NULL */
    int *kept;       /* in rising order */
    ssize_t kept_count;
    gid_t *groups; /* NULL to leave them */
    ssize_t group_count;
    id_t user, group;
    const sigset_t *signal_mask; /* to go back to after vfork */
} Launch;

static void launch_release(Launch *launch) {
    string_array_release(&launch->arguments);
    string_array_release(&launch->executables);
    string_array_release(&launch->environment);
    release(launch->directory);
    memory_free(launch->kept);
    memory_free(launch->groups);
}

static bool read_kept(Launch *launch, Value tuple) {
    launch->kept_count = tuple_length(tuple);
    if (!(launch->kept = memory_allocate_array((size_t)launch->kept_count, sizeof(int))))
        return false;
    for (ssize_t i = 0; i < launch->kept_count; i++) {
        int64_t number;
        if (!is_int(tuple_peek(tuple, i)) || !int_fits_int64(tuple_peek(tuple, i), &number) ||
            number > INT_MAX || number <= (i ? launch->kept[i - 1] : -1))
            return raise_error(ValueError, "bad value(s) in fds_to_keep");
        launch->kept[i] = (int)number;
    }
    return true;
}

static bool read_groups(Launch *launch, Value list) {
    if (list == NONE) return true;
    if (!is_list(list)) return raise_error(TypeError, "setgroups argument must be a list");
    OWNED Value items = tuple_from_iterable(list);
    if (!items) return false;
    launch->group_count = tuple_length(items);
    if (launch->group_count > NGROUPS_MAX) return raise_error(ValueError, "too many extra_groups");
    if (!(launch->groups = memory_allocate_array((size_t)launch->group_count, sizeof(gid_t))))
        return false;
    for (ssize_t i = 0; i < launch->group_count; i++) {
        if (!is_int(tuple_peek(items, i)))
            return raise_error(TypeError, "extra_groups must be integers");
        if (value_to_identity(tuple_peek(items, i), "gid", &launch->groups[i])) continue;
        error_clear();
        return raise_error(ValueError, "invalid group id");
    }
    return true;
}

static bool read_launch(Launch *launch, const Arg *args) {
    if (args[PREPARE].value != NONE && runtime.is_finalizing)
        return raise_error(PythonFinalizationError,
                           "preexec_fn not supported at interpreter shutdown");
    if (args[CLOSE_OTHERS].truth && INT(REPORT_WRITE) <= STDERR_FILENO)
        return raise_error(ValueError, "errpipe_write must be >= 3");
    Value arguments = args[COMMAND].value, environment = args[ENVIRONMENT].value;
    return read_kept(launch, args[KEPT].value) &&
           string_array_read(&launch->executables, args[EXECUTABLES].value) &&
           string_array_read(&launch->arguments, arguments == NONE ? EMPTY_TUPLE : arguments) &&
           (environment == NONE || string_array_read(&launch->environment, environment)) &&
           (args[DIRECTORY].value == NONE ||
            (launch->directory = value_to_path_bytes(args[DIRECTORY].value))) &&
           read_groups(launch, args[EXTRA_GROUPS].value) &&
           (args[GROUP].value == NONE ||
            value_to_identity(args[GROUP].value, "gid", &launch->group)) &&
           (args[USER].value == NONE || value_to_identity(args[USER].value, "uid", &launch->user));
}

/* A source that an earlier redirection would overwrite is first moved out of the way. */
static bool connect_streams(const Launch *launch) {
    const Arg *args = launch->args;
    int parents[] = {INT(INPUT_WRITE), INT(OUTPUT_READ), INT(ERROR_READ), INT(REPORT_READ)};
    int sources[] = {INT(INPUT_READ), INT(OUTPUT_WRITE), INT(ERROR_WRITE)};
    for (ssize_t i = 0; i < launch->kept_count; i++)
        if (launch->kept[i] != INT(REPORT_WRITE) &&
            descriptor_set_inheritable(launch->kept[i], true) == -1)
            return false;
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        if (parents[i] != -1 && close(parents[i]) == -1) return false;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (sources[stream] >= 0 && sources[stream] < stream &&
            (sources[stream] = fcntl(sources[stream], F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) == -1)
            return false;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        int source = sources[stream];
        if (source != -1 && (source == stream ? descriptor_set_inheritable(stream, true)
                                              : dup2(source, stream)) == -1)
            return false;
    }
    return true;
}

/* Our handlers must not run in a child that shares our memory. */
static void unblock_signals(const sigset_t *mask) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
            action.sa_handler != SIG_DFL)
            signal(number, SIG_DFL);
    }
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

static bool set_up_process(const Launch *launch) {
    const Arg *args = launch->args;
    if (INT(MASK) >= 0) umask((mode_t)INT(MASK));
    if (args[RESTORE_SIGNALS].truth) {
        signal(SIGPIPE, SIG_DFL);
        signal(SIGXFSZ, SIG_DFL);
    }
    if (launch->signal_mask) unblock_signals(launch->signal_mask);
    return (!args[NEW_SESSION].truth || setsid() != -1) &&
           (INT(PROCESS_GROUP) < 0 || setpgid(0, INT(PROCESS_GROUP)) != -1) &&
           (!launch->groups || setgroups((size_t)launch->group_count, launch->groups) != -1) &&
           (launch->group == UNCHANGED || setregid(launch->group, launch->group) != -1) &&
           (launch->user == UNCHANGED || setreuid(launch->user, launch->user) != -1);
}

static void close_others(const Launch *launch) {
    int first = STDERR_FILENO + 1;
    for (ssize_t i = 0; i < launch->kept_count && launch->kept[i] < INT_MAX; i++) {
        descriptors_close_range(first, launch->kept[i]);
        if (launch->kept[i] >= first) first = launch->kept[i] + 1;
    }
    descriptors_close_range(first, INT_MAX);
}

/* Leaves in errno the first error that is more than a missing file. */
static void try_executables(const Launch *launch) {
    char **environment = launch->environment.items ? launch->environment.items : environ;
    int error = 0;
    for (char **path = launch->executables.items; *path; path++) {
        execve(*path, launch->arguments.items, environment);
        if (!error && errno != ENOENT && errno != ENOTDIR) error = errno;
    }
    if (error) errno = error;
}

/* Returns only on failure, with what subprocess is to be told besides errno. */
static const char *become_program(const Launch *launch) {
    if (!connect_streams(launch)) return "noexec";
    if (launch->directory && chdir(bytes_text(launch->directory).data) == -1) return "noexec:chdir";
    if (!set_up_process(launch)) return "noexec";
    Value prepare = launch->args[PREPARE].value;
    if (prepare != NONE && !value_call(prepare, NO_ARGUMENTS)) {
        errno = 0;
        return "Exception occurred in preexec_fn.";
    }
    if (launch->args[CLOSE_OTHERS].truth) close_others(launch);
    try_executables(launch);
    return "";
}

__attribute__((noreturn)) static NOINLINE void run_child(const Launch *launch) {
    const char *detail = become_program(launch);
    const char *kind = errno ? "OSError:" : "SubprocessError:";
    char number[] = {HEX_DIGITS[errno >> 4 & 15], HEX_DIGITS[errno & 15], ':'};
    struct iovec report[] = {
        {(void *)kind, strlen(kind)}, {number, sizeof number}, {(void *)detail, strlen(detail)}};
    while (writev((int)launch->args[REPORT_WRITE].integer, report, COUNT_OF(report)) == -1 &&
           errno == EINTR)
        continue;
    _exit(255);
}

/* vfork() does not copy the page tables, which matters for a large process. */
static NOINLINE pid_t start_sharing_memory(const Launch *launch) {
    pid_t child = vfork();             /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) run_child(launch); /* NOLINT(clang-analyzer-unix.Vfork) */
    return child;
}

static pid_t start_with_signals_blocked(Launch *launch) {
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &former);
    launch->signal_mask = &former;
    pid_t child = UNLOCKED(start_sharing_memory(launch));
    launch->signal_mask = NULL;
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    return child;
}

static Value fork_exec(Value module, const Arg *args) {
    __attribute__((cleanup(launch_release)))
    Launch launch = {args, .user = UNCHANGED, .group = UNCHANGED};
    if (!read_launch(&launch, args)) return FAILURE;
    bool runs_python = args[PREPARE].value != NONE;
    bool changes_identity = launch.groups || launch.user != UNCHANGED || launch.group != UNCHANGED;
    if (args[MAY_SHARE].truth && !runs_python && !changes_identity)
        return int_or_os_error(start_with_signals_blocked(&launch));
    if (runs_python) fork_prepare();
    pid_t child = fork();
    if (runs_python) fork_finish(child);
    if (child == 0) run_child(&launch);
    return int_or_os_error(child);
}

static const NativeDef functions[] = {
    {"fork_exec(args, executable_list, close_fds: bool, pass_fds: tuple, cwd, env, p2cread: int32, "
     "p2cwrite: int32, c2pread: int32, c2pwrite: int32, errread: int32, errwrite: int32, "
     "errpipe_read: int32, errpipe_write: int32, restore_signals: bool, call_setsid: bool, "
     "pgid_to_set: int32, gid, extra_groups, uid, child_umask: int32, preexec_fn, "
     "allow_vfork: bool, /)",
     fork_exec, "Start a program in a child process, and return the child's id."},
    {0},
};

DEFINE_MODULE(subprocess) = {
    .name = "_posixsubprocess",
    .doc = "The part of the subprocess module that runs between fork and exec.",
    .functions = functions,
};
