"""What the sweep must never call, because it would reach outside its process and its folder."""

MODULES = {
    "_ctypes": "can crash by design",
    "_curses": "reads the terminal's description",
    "_multiprocessing": "makes named semaphores",
    "_posixshmem": "makes named memory",
    "_posixsubprocess": "starts programs",
    "_signal": "sends and handles signals",
    "_sitebuiltins": "starts the pager for help()",
    "_uuid": "asks a system service",
    "faulthandler": "handles signals, and crashes on request",
    "grp": "asks the name service",
    "pwd": "asks the name service",
    "syslog": "writes to the system's log",
}

NAMES = {
    "builtins": "breakpoint input",
    "fcntl": "fcntl ioctl",
    "resource": "prlimit setrlimit",
    "sys": "_baserepl breakpointhook __breakpointhook__ __interactivehook__",
    "time": "clock_settime clock_settime_ns",
    "_imp": "create_builtin create_dynamic exec_builtin exec_dynamic init_frozen",
    "_locale": "setlocale bindtextdomain gettext dgettext dcgettext",
    "_thread": "interrupt_main",
    "_thread.RLock": "_acquire_restore",  # waits for ever, deaf to the sweep's alarm
    "_ssl._SSLContext": "set_default_verify_paths",
    "sqlite3.Connection": "enable_load_extension load_extension",
}

# Of these, all is left out that is not named.
ALL_BUT = {
    "posix": """
        WCOREDUMP WEXITSTATUS WIFCONTINUED WIFEXITED WIFSIGNALED WIFSTOPPED WSTOPSIG WTERMSIG
        _path_normpath _path_splitroot_ex access close confstr cpu_count ctermid device_encoding
        dup fpathconf fspath fstat fstatvfs ftruncate get_blocking get_inheritable
        get_terminal_size getcwd getcwdb getegid geteuid getgid getgroups getpid getppid getuid
        getxattr isatty link listdir listxattr lockf lseek lstat major makedev minor mkdir open
        pathconf pipe pipe2 posix_fadvise pread preadv putenv pwrite pwritev read readlink readv
        remove removexattr rename replace rmdir scandir sendfile set_blocking set_inheritable
        setxattr stat statvfs strerror symlink sysconf times truncate unlink unsetenv urandom
        utime waitstatus_to_exitcode write writev
    """,
    "_socket": """
        CMSG_LEN CMSG_SPACE getdefaulttimeout htonl htons inet_aton inet_ntoa inet_ntop inet_pton
        ntohl ntohs setdefaulttimeout
    """,
    "_socket.socket": """
        __del__ __repr__ close detach family fileno getblocking getpeername getsockname getsockopt
        gettimeout proto recv recv_into recvfrom recvfrom_into recvmsg recvmsg_into setblocking
        settimeout timeout type
    """,
}


def is_left_out(owner, name):
    if owner.partition(".")[0] in MODULES:
        return True
    if owner in ALL_BUT:
        return name not in ALL_BUT[owner].split()
    return name in NAMES.get(owner, "").split()
