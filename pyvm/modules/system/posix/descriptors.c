/* Making, closing and setting up file descriptors. New ones are not inherited by child processes.
 */
#include <sys/syscall.h>

#include "pyvm/modules/system/posix/posix.h"

static int change_flag(int descriptor, int get, int set, int flag, bool is_on) {
    int flags = fcntl(descriptor, get);
    if (flags == -1) return -1;
    return !!(flags & flag) == is_on ? 0 : fcntl(descriptor, set, flags ^ flag);
}

int descriptor_set_inheritable(int descriptor, bool is_inheritable) {
    return change_flag(descriptor, F_GETFD, F_SETFD, FD_CLOEXEC, !is_inheritable);
}

static Value lacks_flag(int descriptor, int get, int flag) {
    int flags = fcntl(descriptor, get);
    return flags == -1 ? raise_os_error(NULL, NULL) : bool_from(!(flags & flag));
}

void descriptors_close_range(int first, int end) {
    if (first < 0) first = 0;
    if (first >= end || syscall(SYS_close_range, first, end - 1, 0) == 0) return;
    for (long limit = sysconf(_SC_OPEN_MAX); first < end && first < limit; first++)
        close(first);
}

static Value posix_closerange(Value module, const Arg *args) {
    Thread *thread = interpreter_unlock();
    descriptors_close_range(INT(0), INT(1));
    interpreter_lock(thread);
    return NONE;
}

static Value make_pipe(int flags) {
    int ends[2];
    return none_or_os_error(pipe2(ends, flags)) ? value_build("ii", ends[0], ends[1]) : FAILURE;
}

static Value posix_ftruncate(Value module, const Arg *args) {
    if (!audit("os.truncate", "in", INT(0), args[1].integer)) return FAILURE;
    return none_or_os_error(BLOCKING(ftruncate(INT(0), args[1].integer)));
}

static Value posix_lockf(Value module, const Arg *args) {
    if (!audit("os.lockf", "iin", INT(0), INT(1), args[2].integer)) return FAILURE;
    return none_or_os_error(BLOCKING(lockf(INT(0), INT(1), args[2].integer)));
}

/* For a call that returns its error number. */
static int set_errno(int error) {
    errno = error;
    return error ? -1 : 0;
}

#define ONE_LINERS(X)                                                                              \
    X(close, "(fd: int32)", none_or_os_error(UNLOCKED(close(INT(0)))), "Close a descriptor.")      \
    X(dup, "(fd: int32, /)", int_or_os_error(fcntl(INT(0), F_DUPFD_CLOEXEC, 0)),                   \
      "Return a new descriptor of the same open file.")                                            \
    X(dup2, "(fd: int32, fd2: int32, inheritable: bool = True)",                                   \
      int_or_os_error(                                                                             \
          UNLOCKED(args[2].truth ? dup2(INT(0), INT(1)) : dup3(INT(0), INT(1), O_CLOEXEC))),       \
      "Make fd2 a descriptor of the same open file as fd, and return it.")                         \
    X(pipe, "()", make_pipe(O_CLOEXEC), "Return the reading and the writing end of a new pipe.")   \
    X(pipe2, "(flags: int32, /)", make_pipe(INT(0)), "Return the ends of a new pipe with flags.")  \
    X(lseek, "(fd: int32, position: index, whence: int32, /)",                                     \
      int_or_os_error(UNLOCKED(lseek(INT(0), args[1].integer, INT(2)))),                           \
      "Move within an open file, and return the distance from its start.")                         \
    X(fsync, "(fd: fd)", none_or_os_error(BLOCKING(fsync(INT(0)))),                                \
      "Wait until a file has reached the disk.")                                                   \
    X(fdatasync, "(fd: fd)", none_or_os_error(BLOCKING(fdatasync(INT(0)))),                        \
      "Wait until a file's contents have reached the disk.")                                       \
    X(sync, "()", none_or_os_error(UNLOCKED((sync(), 0))), "Write all cached changes to disk.")    \
    X(get_inheritable, "(fd: int32, /)", lacks_flag(INT(0), F_GETFD, FD_CLOEXEC),                  \
      "Tell whether a descriptor stays open in a new program.")                                    \
    X(set_inheritable, "(fd: int32, inheritable: int32, /)",                                       \
      none_or_os_error(descriptor_set_inheritable(INT(0), INT(1))),                                \
      "Choose whether a descriptor stays open in a new program.")                                  \
    X(get_blocking, "(fd: int32, /)", lacks_flag(INT(0), F_GETFL, O_NONBLOCK),                     \
      "Tell whether reading and writing wait.")                                                    \
    X(set_blocking, "(fd: int32, blocking: bool, /)",                                              \
      none_or_os_error(change_flag(INT(0), F_GETFL, F_SETFL, O_NONBLOCK, !args[1].truth)),         \
      "Choose whether reading and writing wait.")                                                  \
    X(posix_fallocate, "(fd: int32, offset: index, length: index, /)",                             \
      none_or_os_error(                                                                            \
          BLOCKING(set_errno(posix_fallocate(INT(0), args[1].integer, args[2].integer)))),         \
      "Reserve disk space for a part of a file.")                                                  \
    X(posix_fadvise, "(fd: int32, offset: index, length: index, advice: int32, /)",                \
      none_or_os_error(                                                                            \
          BLOCKING(set_errno(posix_fadvise(INT(0), args[1].integer, args[2].integer, INT(3))))),   \
      "Tell the system how a part of a file will be used.")

ONE_LINERS(ONE_LINE_BODY)

const NativeDef posix_descriptors_functions[] = {
    {"closerange(fd_low: int32, fd_high: int32, /)", posix_closerange,
     "Close whichever descriptors are open in range(fd_low, fd_high)."},
    {"ftruncate(fd: int32, length: index, /)", posix_ftruncate, "Cut or extend an open file."},
    {"lockf(fd: int32, command: int32, length: index, /)", posix_lockf,
     "Take, test or drop a lock on a part of an open file."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
