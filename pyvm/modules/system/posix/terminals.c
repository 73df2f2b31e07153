/* Terminals and pseudo-terminals. */
#include <limits.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <utmp.h>

#include "pyvm/modules/system/posix/posix.h"
#include "pyvm/runtime/settings/config.h"

DEFINE_STRUCT_SEQUENCE(terminal_size_type, "os.terminal_size", "A terminal's size in characters.",
                       .fields = "columns lines");

static Value posix_get_terminal_size(Value module, const Arg *args) {
    struct winsize size;
    if (!none_or_os_error(ioctl(INT(0), TIOCGWINSZ, &size))) return FAILURE;
    return struct_sequence_build(&terminal_size_type, "ii", size.ws_col, size.ws_row);
}

static Value posix_openpty(Value module, const Arg *args) {
    int master, slave;
    if (!none_or_os_error(openpty(&master, &slave, NULL, NULL, NULL))) return FAILURE;
    descriptor_set_inheritable(master, false);
    descriptor_set_inheritable(slave, false);
    return value_build("ii", master, slave);
}

static Value name_by(int (*find)(int, char *, size_t), int descriptor) {
    char name[PATH_MAX];
    errno = find(descriptor, name, sizeof name);
    return errno ? raise_os_error(NULL, NULL) : str_from_c_path(name);
}

static Value posix_device_encoding(Value module, const Arg *args) {
    if (!isatty(INT(0))) return NONE;
    return str_from(config.utf8_mode ? "utf-8" : config.locale_encoding);
}

#define ONE_LINERS(X)                                                                              \
    X(isatty, "(fd: int32, /)", bool_from(isatty(INT(0))), "Tell whether it is a terminal.")       \
    X(ttyname, "(fd: int32, /)", name_by(ttyname_r, INT(0)), "Return an open terminal's path.")    \
    X(ctermid, "()", str_from_c_path(ctermid(NULL)), "Return the controlling terminal's path.")    \
    X(tcgetpgrp, "(fd: int32, /)", int_or_os_error(tcgetpgrp(INT(0))),                             \
      "Return a terminal's foreground process group.")                                             \
    X(tcsetpgrp, "(fd: int32, pgid: int32, /)", none_or_os_error(tcsetpgrp(INT(0), INT(1))),       \
      "Set a terminal's foreground process group.")                                                \
    X(login_tty, "(fd: fd, /)", none_or_os_error(login_tty(INT(0))),                               \
      "Start a session with a terminal as its standard streams.")                                  \
    X(posix_openpt, "(oflag: int32, /)", int_or_os_error(posix_openpt(INT(0) | O_CLOEXEC)),        \
      "Open the master of a new pseudo-terminal.")                                                 \
    X(grantpt, "(fd: fd, /)", none_or_os_error(grantpt(INT(0))),                                   \
      "Give this user the other side of a pseudo-terminal.")                                       \
    X(unlockpt, "(fd: fd, /)", none_or_os_error(unlockpt(INT(0))),                                 \
      "Let the other side of a pseudo-terminal be opened.")                                        \
    X(_is_inputhook_installed, "()", FALSE, "Return False: only C extensions have such hooks.")    \
    X(ptsname, "(fd: fd, /)", name_by(ptsname_r, INT(0)),                                          \
      "Return the path of the other side of a pseudo-terminal.")

ONE_LINERS(ONE_LINE_BODY)

const NativeDef posix_terminals_functions[] = {
    {"get_terminal_size(fd: int32 = 1, /)", posix_get_terminal_size, "Return a terminal's size."},
    {"openpty()", posix_openpty, "Open both sides of a new pseudo-terminal, the master first."},
    {"device_encoding(fd: int32)", posix_device_encoding,
     "Return a terminal's encoding, or None for any other file."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
