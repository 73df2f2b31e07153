/* The fcntl module: fcntl(), ioctl() and file locks. */
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>

#include "pyvm/modules/system/calls.h"

/* An argument in memory is copied to a buffer of this size, as the call may write past its end. */
enum { ARGUMENT_ROOM = 1024 };

static int control(bool is_ioctl, int descriptor, unsigned long request, void *argument) {
    return is_ioctl ? UNLOCKED(ioctl(descriptor, request, argument))
                    : BLOCKING(fcntl(descriptor, (int)request, argument));
}

/* Returns the call's result if `writes_back`, or else the bytes as the call left them. */
static Value control_with_bytes(bool is_ioctl, int descriptor, unsigned long request, void *data,
                                size_t length, bool writes_back) {
    if (length > ARGUMENT_ROOM && writes_back)
        return int_or_os_error(control(is_ioctl, descriptor, request, data));
    if (length > ARGUMENT_ROOM)
        return raise_error(ValueError, "%s string arg too long", is_ioctl ? "ioctl" : "fcntl");
    _Alignas(max_align_t) char copy[ARGUMENT_ROOM + 1] = {0};
    if (length) memcpy(copy, data, length);
    int result = control(is_ioctl, descriptor, request, copy);
    if (result == -1) return raise_os_error(NULL, NULL);
    if (!writes_back) return bytes_from(copy, (ssize_t)length);
    if (length) memcpy(data, copy, length);
    return small_int(result);
}

static Value control_with(bool is_ioctl, int descriptor, unsigned long request, Value argument,
                          bool may_write) {
    if (!audit(is_ioctl ? "fcntl.ioctl" : "fcntl.fcntl", "iuv", descriptor, request, argument))
        return FAILURE;
    if (is_str(argument)) {
        size_t length;
        const char *text = str_utf8(argument, &length);
        return text ? control_with_bytes(is_ioctl, descriptor, request, (void *)text, length, false)
                    : FAILURE;
    }
    if (value_has_buffer(argument)) {
        RELEASED BufferView view = {0};
        if (!view_acquire(argument, &view, VIEW_SIMPLE)) return FAILURE;
        return control_with_bytes(is_ioctl, descriptor, request, view.data, (size_t)view.length,
                                  may_write && !view.read_only);
    }
    OWNED Value number = value_to_index(argument);
    if (!number) return FAILURE;
    return int_or_os_error(
        control(is_ioctl, descriptor, request, (void *)(uintptr_t)int_low_bits(number)));
}

static Value call_fcntl(Value module, const Arg *args) {
    return control_with(false, INT(0), (unsigned long)INT(1), args[2].value, false);
}

static Value call_ioctl(Value module, const Arg *args) {
    OWNED Value request = value_to_index(args[1].value);
    if (!request) return FAILURE;
    return control_with(true, INT(0), (uint32_t)int_low_bits(request), args[2].value,
                        args[3].truth);
}

static Value call_flock(Value module, const Arg *args) {
    if (!audit("fcntl.flock", "ii", INT(0), INT(1))) return FAILURE;
    return none_or_os_error(BLOCKING(flock(INT(0), INT(1))));
}

static Value call_lockf(Value module, const Arg *args) {
    int operation = INT(1);
    if (!audit("fcntl.lockf", "iinni", INT(0), operation, args[2].integer, args[3].integer, INT(4)))
        return FAILURE;
    if (operation != LOCK_UN && !(operation & (LOCK_SH | LOCK_EX)))
        return raise_error(ValueError, "unrecognized lockf argument");
    struct flock lock = {.l_type = operation == LOCK_UN  ? F_UNLCK
                                   : operation & LOCK_SH ? F_RDLCK
                                                         : F_WRLCK,
                         .l_len = args[2].integer,
                         .l_start = args[3].integer,
                         .l_whence = (short)INT(4)};
    return none_or_os_error(
        BLOCKING(fcntl(INT(0), operation & LOCK_NB ? F_SETLK : F_SETLKW, &lock)));
}

static const NativeDef functions[] = {
    {"fcntl(fd: fd, cmd: int32, arg=0, /)", call_fcntl,
     "Call fcntl() with an int, or with bytes, which come back as the call left them."},
    {"ioctl(fd: fd, request, arg=0, mutate_flag: bool = True, /)", call_ioctl,
     "Call ioctl() with an int, with bytes, or with a buffer for it to change."},
    {"flock(fd: fd, operation: int32, /)", call_flock, "Take or drop a lock on a whole file."},
    {"lockf(fd: fd, cmd: int32, len: index = 0, start: index = 0, whence: int32 = 0, /)",
     call_lockf, "Take or drop a lock on a part of a file."},
    {0},
};

static const IntConstant constants[] = {
    INT_CONSTANT(DN_ACCESS),
    INT_CONSTANT(DN_ATTRIB),
    INT_CONSTANT(DN_CREATE),
    INT_CONSTANT(DN_DELETE),
    INT_CONSTANT(DN_MODIFY),
    INT_CONSTANT(DN_MULTISHOT),
    INT_CONSTANT(DN_RENAME),
    INT_CONSTANT(FASYNC),
    INT_CONSTANT(FD_CLOEXEC),
    INT_CONSTANT(FICLONE),
    INT_CONSTANT(FICLONERANGE),
    INT_CONSTANT(F_ADD_SEALS),
    INT_CONSTANT(F_DUPFD),
    INT_CONSTANT(F_DUPFD_CLOEXEC),
    INT_CONSTANT(F_EXLCK),
    INT_CONSTANT(F_GETFD),
    INT_CONSTANT(F_GETFL),
    INT_CONSTANT(F_GETLEASE),
    INT_CONSTANT(F_GETLK),
    INT_CONSTANT(F_GETLK64),
    INT_CONSTANT(F_GETOWN),
    INT_CONSTANT(F_GETOWN_EX),
    INT_CONSTANT(F_GETPIPE_SZ),
    INT_CONSTANT(F_GETSIG),
    INT_CONSTANT(F_GET_SEALS),
    INT_CONSTANT(F_NOTIFY),
    INT_CONSTANT(F_OFD_GETLK),
    INT_CONSTANT(F_OFD_SETLK),
    INT_CONSTANT(F_OFD_SETLKW),
    INT_CONSTANT(F_OWNER_PGRP),
    INT_CONSTANT(F_OWNER_PID),
    INT_CONSTANT(F_OWNER_TID),
    INT_CONSTANT(F_RDLCK),
    INT_CONSTANT(F_SEAL_FUTURE_WRITE),
    INT_CONSTANT(F_SEAL_GROW),
    INT_CONSTANT(F_SEAL_SEAL),
    INT_CONSTANT(F_SEAL_SHRINK),
    INT_CONSTANT(F_SEAL_WRITE),
    INT_CONSTANT(F_SETFD),
    INT_CONSTANT(F_SETFL),
    INT_CONSTANT(F_SETLEASE),
    INT_CONSTANT(F_SETLK),
    INT_CONSTANT(F_SETLK64),
    INT_CONSTANT(F_SETLKW),
    INT_CONSTANT(F_SETLKW64),
    INT_CONSTANT(F_SETOWN),
    INT_CONSTANT(F_SETOWN_EX),
    INT_CONSTANT(F_SETPIPE_SZ),
    INT_CONSTANT(F_SETSIG),
    INT_CONSTANT(F_SHLCK),
    INT_CONSTANT(F_UNLCK),
    INT_CONSTANT(F_WRLCK),
    INT_CONSTANT(LOCK_EX),
    INT_CONSTANT(LOCK_MAND),
    INT_CONSTANT(LOCK_NB),
    INT_CONSTANT(LOCK_READ),
    INT_CONSTANT(LOCK_RW),
    INT_CONSTANT(LOCK_SH),
    INT_CONSTANT(LOCK_UN),
    INT_CONSTANT(LOCK_WRITE),
    {0},
};

DEFINE_MODULE(fcntl) = {
    .name = "fcntl",
    .doc = "Control of open files and devices.",
    .functions = functions,
    .constants = constants,
};
