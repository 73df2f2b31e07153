/* Forking, signalling and waiting for processes. */
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "pyvm/modules/system/posix/posix.h"
#include "pyvm/modules/system/resource.h"
#include "pyvm/runtime/state.h"
#include "pyvm/runtime/threads/threads.h"

/* In the order of register_at_fork's parameters. */
enum { BEFORE, AFTER_IN_CHILD, AFTER_IN_PARENT, HOOK_KINDS };

static Value fork_hooks[HOOK_KINDS];

static void run_hooks(int kind) {
    if (!fork_hooks[kind]) return;
    ssize_t count = list_length(fork_hooks[kind]);
    for (ssize_t i = 0; i < count; i++) {
        OWNED Value hook = retain(list_peek(fork_hooks[kind], kind == BEFORE ? count - 1 - i : i));
        release(value_call(hook, NO_ARGUMENTS));
        if (error_pending()) report_unraisable(hook, "Exception ignored in atfork callback");
    }
}

void fork_prepare(void) {
    run_hooks(BEFORE);
    runtime_before_fork();
}

void fork_finish(pid_t child) {
    int error = errno;
    if (child == 0)
        runtime_after_fork_in_child();
    else
        runtime_after_fork_in_parent();
    run_hooks(child == 0 ? AFTER_IN_CHILD : AFTER_IN_PARENT);
    errno = error;
}

static Value posix_register_at_fork(Value module, const Arg *args) {
    static const char *const names[HOOK_KINDS] = {"before", "after_in_child", "after_in_parent"};
    if (!args[BEFORE].value && !args[AFTER_IN_CHILD].value && !args[AFTER_IN_PARENT].value)
        return raise_error(TypeError, "At least one argument is required.");
    for (int kind = 0; kind < HOOK_KINDS; kind++)
        if (args[kind].value && !value_is_callable(args[kind].value))
            return raise_error(TypeError, "'%s' must be callable, not %T", names[kind],
                               args[kind].value);
    for (int kind = 0; kind < HOOK_KINDS; kind++) {
        if (!args[kind].value) continue;
        if (!fork_hooks[kind] && !(fork_hooks[kind] = list_new(0))) return FAILURE;
        if (!list_append(fork_hooks[kind], args[kind].value)) return FAILURE;
    }
    return NONE;
}

/* With a new terminal if `terminal` is not NULL. -1 on failure. */
static pid_t fork_interpreter(int *terminal) {
    if (runtime.is_finalizing) {
        raise_error(PythonFinalizationError, "can't fork at interpreter shutdown");
        return -1;
    }
    if (!audit(terminal ? "os.forkpty" : "os.fork", "()")) return -1;
    fork_prepare();
    bool has_threads = all_threads->next != NULL;
    pid_t child = terminal ? forkpty(terminal, NULL, NULL, NULL) : fork();
    fork_finish(child);
    if (child == -1) raise_os_error(NULL, NULL);
    /* The child exists whatever becomes of the warning, so the caller has to learn of it. */
    if (child > 0 && has_threads &&
        !warn(DeprecationWarning, 1,
              "This process (pid=%d) is multi-threaded, use of %s() may lead to deadlocks in the "
              "child.",
              getpid(), terminal ? "forkpty" : "fork"))
        error_clear();
    return child;
}

static Value posix_forkpty(Value module, const Arg *args) {
    int terminal = -1;
    pid_t child = fork_interpreter(&terminal);
    return child == -1 ? FAILURE : value_build("ii", child, terminal);
}

static Value send_signal(int (*send)(pid_t, int), const char *event, const Arg *args) {
    if (!audit(event, "ii", INT(0), INT(1)) || !none_or_os_error(send(INT(0), INT(1))))
        return FAILURE;
    return none_or_failure(signals_check());
}

static Value wait_for(pid_t process, int options, bool with_usage) {
    int status = 0;
    struct rusage usage = {0};
    pid_t child = BLOCKING(wait4(process, &status, options, &usage));
    if (child == -1) return raise_os_error(NULL, NULL);
    return with_usage ? value_build("iiV", child, status, resource_usage_from(&usage))
                      : value_build("ii", child, status);
}

DEFINE_STRUCT_SEQUENCE(waitid_result_type, "posix.waitid_result", "What became of a child process.",
                       .fields = "si_pid si_uid si_signo si_status si_code");

static Value posix_waitid(Value module, const Arg *args) {
    siginfo_t found = {0};
    if (!none_or_os_error(BLOCKING(waitid((idtype_t)INT(0), (id_t)INT(1), &found, INT(2)))))
        return FAILURE;
    if (found.si_pid == 0) return NONE;
    return struct_sequence_build(&waitid_result_type, "iViii", found.si_pid,
                                 identity_to_int(found.si_uid), found.si_signo, found.si_status,
                                 found.si_code);
}

static Value exit_code_of(int status) {
    if (WIFEXITED(status)) return small_int(WEXITSTATUS(status));
    if (WIFSIGNALED(status)) return small_int(-WTERMSIG(status));
    if (WIFSTOPPED(status))
        return raise_error(ValueError, "process stopped by delivery of signal %d",
                           WSTOPSIG(status));
    return raise_error(ValueError, "unknown wait status: %d", status);
}

static Value posix_exit(Value module, const Arg *args) {
    _exit(INT(0));
}

static Value posix_abort(Value module, const Arg *args) {
    abort();
}

#define STATUS "(status: int32)"

#define ONE_LINERS(X)                                                                              \
    X(fork, "()", int_or_failure(fork_interpreter(NULL)),                                          \
      "Copy this process; return the child's id in the parent, and 0 in the child.")               \
    X(kill, "(pid: int32, signal: int32, /)", send_signal(kill, "os.kill", args),                  \
      "Send a signal to a process.")                                                               \
    X(killpg, "(pgid: int32, signal: int32, /)", send_signal(killpg, "os.killpg", args),           \
      "Send a signal to a process group.")                                                         \
    X(wait, "()", wait_for(-1, 0, false), "Wait for any child; return its id and status.")         \
    X(waitpid, "(pid: int32, options: int32, /)", wait_for(INT(0), INT(1), false),                 \
      "Wait for a child; return its id and status.")                                               \
    X(wait3, "(options: int32)", wait_for(-1, INT(0), true),                                       \
      "Wait for any child; return its id, status and use of resources.")                           \
    X(wait4, "(pid: int32, options: int32)", wait_for(INT(0), INT(1), true),                       \
      "Wait for a child; return its id, status and use of resources.")                             \
    X(waitstatus_to_exitcode, STATUS, exit_code_of(INT(0)),                                        \
      "Return the exit code in a status, or the negated signal.")                                  \
    X(WCOREDUMP, "(status: int32, /)", bool_from(WCOREDUMP(INT(0))),                               \
      "Tell whether the process left a core dump.")                                                \
    X(WIFCONTINUED, STATUS, bool_from(WIFCONTINUED(INT(0))), "Tell whether the process resumed.")  \
    X(WIFSTOPPED, STATUS, bool_from(WIFSTOPPED(INT(0))), "Tell whether the process stopped.")      \
    X(WIFSIGNALED, STATUS, bool_from(WIFSIGNALED(INT(0))), "Tell whether a signal ended it.")      \
    X(WIFEXITED, STATUS, bool_from(WIFEXITED(INT(0))), "Tell whether the process exited.")         \
    X(WEXITSTATUS, STATUS, small_int(WEXITSTATUS(INT(0))), "Return the code it exited with.")      \
    X(WTERMSIG, STATUS, small_int(WTERMSIG(INT(0))), "Return the signal that ended it.")           \
    X(WSTOPSIG, STATUS, small_int(WSTOPSIG(INT(0))), "Return the signal that stopped it.")         \
    X(getpid, "()", small_int(getpid()), "Return this process's id.")                              \
    X(getppid, "()", small_int(getppid()), "Return the parent process's id.")                      \
    X(getpgrp, "()", small_int(getpgrp()), "Return this process's group.")                         \
    X(getpgid, "(pid: int32)", int_or_os_error(getpgid(INT(0))), "Return a process's group.")      \
    X(setpgrp, "()", none_or_os_error(setpgrp()), "Make this process lead a new group.")           \
    X(setpgid, "(pid: int32, pgrp: int32, /)", none_or_os_error(setpgid(INT(0), INT(1))),          \
      "Move a process to a group.")                                                                \
    X(getsid, "(pid: int32, /)", int_or_os_error(getsid(INT(0))), "Return a process's session.")   \
    X(setsid, "()", none_or_os_error(setsid()), "Make this process lead a new session.")

ONE_LINERS(ONE_LINE_BODY)

const NativeDef posix_processes_functions[] = {
    {"register_at_fork(*, before=?, after_in_child=?, after_in_parent=?)", posix_register_at_fork,
     "Have functions called around every fork."},
    {"forkpty()", posix_forkpty,
     "Fork onto a new terminal; return the id and the terminal's master."},
    {"waitid(idtype: int32, id: int32, options: int32, /)", posix_waitid,
     "Wait for a child to change state; return the details, or None."},
    {"_exit(status: int32)", posix_exit, "End the process at once, with no clean-up."},
    {"abort()", posix_abort, "End the process at once with SIGABRT."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
