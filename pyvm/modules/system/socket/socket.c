/* The socket class: its life, options, timeouts and connections. */
#include "pyvm/modules/system/socket/socket.h"
#include "pyvm/runtime/reports/warnings.h"

#include <limits.h>
#include <sys/ioctl.h>

int socket_wait(const Socket *socket, short event, int64_t deadline) {
    /* A socket that another thread has closed is ready: the next call will say so. */
    while (socket->descriptor >= 0) {
        struct pollfd watch = {socket->descriptor, event};
        struct timespec left = timespec_from_nanoseconds(deadline_remaining(deadline));
        int ready = UNLOCKED(ppoll(&watch, 1, &left, NULL));
        if (ready >= 0) return ready;
        if (errno != EINTR) raise_os_error(NULL, NULL);
        if (error_pending() || !signals_check()) return -1;
    }
    return 1;
}

static void *raise_timeout(void) {
    return raise_error(TimeoutError, "timed out");
}

bool socket_prepare_retry(const Socket *socket, short event, int64_t deadline) {
    if (errno == EINTR) return signals_check();
    if (errno != EAGAIN || socket->timeout <= 0) return raise_os_error(NULL, NULL);
    int ready = deadline_remaining(deadline) > 0 ? socket_wait(socket, event, deadline) : 0;
    if (ready == 0) raise_timeout();
    return ready > 0;
}

bool socket_read_timeout(Value value, int64_t *timeout) {
    int64_t length = NO_TIMEOUT;
    if (value != NONE) {
        if (!timeout_from_seconds(value, &length)) return false;
        if (length < 0) return raise_error(ValueError, "Timeout value out of range");
    }
    *timeout = length;
    return true;
}

Value socket_timeout_value(int64_t timeout) {
    return timeout < 0 ? NONE : float_from((double)timeout / NANOSECONDS_PER_SECOND);
}

static bool set_timeout(Socket *socket, int64_t timeout) {
    int is_non_blocking = timeout >= 0;
    socket->timeout = timeout;
    return ioctl(socket->descriptor, FIONBIO, &is_non_blocking) == 0 || raise_os_error(NULL, NULL);
}

static bool take_over(Socket *socket, int descriptor, int family, int kind, int protocol) {
    *socket = (Socket){socket->header, descriptor,
                       family,         kind & ~(SOCK_NONBLOCK | SOCK_CLOEXEC),
                       protocol,       kind & SOCK_NONBLOCK ? 0 : NO_TIMEOUT};
    return socket->timeout == 0 || socket_default_timeout < 0 ||
           set_timeout(socket, socket_default_timeout);
}

static Value socket_create(Value type, const Arg *args) {
    Socket *socket = object_new(as_type(type));
    if (socket) *socket = (Socket){socket->header, .descriptor = -1, .timeout = NO_TIMEOUT};
    return as_value(socket);
}

Value socket_adopt(int descriptor, int family, int kind, int protocol) {
    OWNED Value socket = socket_create(as_value(&socket_type), NULL);
    if (!socket) close(descriptor);
    return socket && take_over(as_socket(socket), descriptor, family, kind, protocol)
               ? take(&socket)
               : FAILURE;
}

/* Asks the system for a setting that was given as -1. */
static bool discover(int descriptor, int option, int *setting) {
    socklen_t size = sizeof *setting;
    return *setting != -1 || getsockopt(descriptor, SOL_SOCKET, option, setting, &size) == 0 ||
           raise_os_error(NULL, NULL);
}

static bool wrap_descriptor(Socket *self, Value number, int family, int kind, int protocol) {
    int descriptor, actual_family = -1;
    if (!value_to_int32(number, &descriptor)) return false;
    if (descriptor < 0) return raise_error(ValueError, "negative file descriptor");
    return discover(descriptor, SO_DOMAIN, &actual_family) &&
           discover(descriptor, SO_TYPE, &kind) && discover(descriptor, SO_PROTOCOL, &protocol) &&
           take_over(self, descriptor, family == -1 ? actual_family : family, kind, protocol);
}

static Value socket_initialize(Value self, const Arg *args) {
    int family = INT(0), kind = INT(1), protocol = INT(2);
    if (!audit("socket.__new__", "viii", self, family, kind, protocol)) return FAILURE;
    if (args[3].value != NONE)
        return none_or_failure(
            wrap_descriptor(as_socket(self), args[3].value, family, kind, protocol));
    if (family == -1) family = AF_INET;
    if (kind == -1) kind = SOCK_STREAM;
    if (protocol == -1) protocol = 0;
    int descriptor = socket(family, kind | SOCK_CLOEXEC, protocol);
    if (descriptor == -1) return raise_os_error(NULL, NULL);
    return none_or_failure(take_over(as_socket(self), descriptor, family, kind, protocol));
}

static int detach(Value self) {
    int descriptor = as_socket(self)->descriptor;
    as_socket(self)->descriptor = -1;
    return descriptor;
}

static void socket_finalize(Value self) {
    if (as_socket(self)->descriptor < 0) return;
    Value pending = error_take();
    OWNED Value message = str_printf("unclosed %R", self);
    if (message && !warn_from_stack(as_value(ResourceWarning), message, 1, self, NULL) &&
        error_matches(Warning))
        report_unraisable(self, NULL);
    int descriptor = detach(self);
    if (descriptor >= 0) (void)UNLOCKED(close(descriptor));
    error_restore_steal(pending);
}

/* For an instance whose class has a __del__ of its own. */
static void socket_dispose(Value self) {
    if (as_socket(self)->descriptor >= 0) close(detach(self));
}

/* That the peer went first is no failure. */
Value socket_close_descriptor(int descriptor) {
    return UNLOCKED(close(descriptor)) == 0 || errno == ECONNRESET ? NONE
                                                                   : raise_os_error(NULL, NULL);
}

static Value socket_close(Value self, const Arg *args) {
    int descriptor = detach(self);
    return descriptor < 0 ? NONE : socket_close_descriptor(descriptor);
}

static Value socket_detach(Value self, const Arg *args) {
    return small_int(detach(self));
}

static Value socket_fileno(Value self, const Arg *args) {
    return small_int(as_socket(self)->descriptor);
}

static Value socket_repr(Value self) {
    const Socket *socket = as_socket(self);
    return str_printf("<socket object, fd=%d, family=%d, type=%d, proto=%d>", socket->descriptor,
                      socket->family, socket->kind, socket->protocol);
}

static Value socket_timeout(Value self) {
    return socket_timeout_value(as_socket(self)->timeout);
}

static Value socket_get_timeout(Value self, const Arg *args) {
    return socket_timeout(self);
}

static Value socket_set_timeout(Value self, const Arg *args) {
    int64_t timeout = NO_TIMEOUT;
    return none_or_failure(socket_read_timeout(args[0].value, &timeout) &&
                           set_timeout(as_socket(self), timeout));
}

static Value socket_get_blocking(Value self, const Arg *args) {
    return bool_from(as_socket(self)->timeout != 0);
}

static Value socket_set_blocking(Value self, const Arg *args) {
    return none_or_failure(set_timeout(as_socket(self), args[0].truth ? NO_TIMEOUT : 0));
}

static Value socket_get_option(Value self, const Arg *args) {
    union {
        int number;
        char bytes[1024];
    } setting = {0};
    if (INT(2) < 0 || INT(2) > (int)sizeof setting)
        return raise_error(OSError, "getsockopt buflen out of range");
    socklen_t size = INT(2) ? (socklen_t)INT(2) : sizeof setting.number;
    if (getsockopt(as_socket(self)->descriptor, INT(0), INT(1), &setting, &size) == -1)
        return raise_os_error(NULL, NULL);
    return INT(2) ? bytes_from(setting.bytes, size) : small_int(setting.number);
}

static Value socket_set_option(Value self, const Arg *args) {
    Value setting = args[2].value, length = args[3].value;
    RELEASED BufferView view = {0};
    int number;
    const void *data = &number;
    ssize_t size = sizeof number;
    if (length) {
        if (setting != NONE)
            return raise_error(TypeError, "setsockopt() takes a length only after None");
        if (!value_to_ssize(length, OverflowError, &size)) return FAILURE;
        data = NULL;
    } else if (value_has_index(setting)) {
        if (!value_to_int32(setting, &number)) return FAILURE;
    } else {
        if (!view_acquire(setting, &view, VIEW_SIMPLE)) return FAILURE;
        data = view.data;
        size = view.length;
    }
    if (size > INT_MAX)
        return raise_error(OverflowError, "socket option is larger than %d bytes", INT_MAX);
    return none_or_os_error(
        setsockopt(as_socket(self)->descriptor, INT(0), INT(1), data, (socklen_t)size));
}

static Value socket_bind(Value self, const Arg *args) {
    Address address;
    if (!address_read(&address, as_socket(self)->family, args[0].value, "bind") ||
        !audit("socket.bind", "vv", self, args[0].value))
        return FAILURE;
    return none_or_os_error(
        UNLOCKED(bind(as_socket(self)->descriptor, &address.any, address.length)));
}

static Value socket_listen(Value self, const Arg *args) {
    return none_or_os_error(listen(as_socket(self)->descriptor, INT(0) < 0 ? 0 : INT(0)));
}

static Value socket_accept(Value self, const Arg *args) {
    const Socket *socket = as_socket(self);
    Address peer = BLANK_ADDRESS;
    ssize_t descriptor =
        SOCKET_CALL(socket, POLLIN, socket_deadline(socket),
                    accept4(socket->descriptor, &peer.any, &peer.length, SOCK_CLOEXEC));
    if (descriptor == -1) return FAILURE;
    Value result = tuple_pair_steal(small_int(descriptor), address_value(&peer.any, peer.length));
    if (!result) close((int)descriptor);
    return result;
}

enum { CONNECT_RAISED = -1, CONNECT_TIMED_OUT = -2 };

/* 0, an errno, or one of the above. An interrupted connection goes on being made meanwhile. */
static int connect_to(Value self, Value target, const char *caller) {
    const Socket *socket = as_socket(self);
    Address address;
    if (!address_read(&address, socket->family, target, caller) ||
        !audit("socket.connect", "vv", self, target))
        return CONNECT_RAISED;
    if (UNLOCKED(connect(socket->descriptor, &address.any, address.length)) == 0) return 0;
    int error = errno;
    if (error == EINTR && !signals_check()) return CONNECT_RAISED;
    if (error == EINTR ? socket->timeout == 0 : error != EINPROGRESS || socket->timeout <= 0)
        return error;
    int ready = socket_wait(socket, POLLOUT, socket_deadline(socket));
    if (ready <= 0) return ready ? CONNECT_RAISED : CONNECT_TIMED_OUT;
    socklen_t size = sizeof error;
    if (getsockopt(socket->descriptor, SOL_SOCKET, SO_ERROR, &error, &size) == -1) return errno;
    return error == EISCONN ? 0 : error;
}

static Value socket_connect(Value self, const Arg *args) {
    int error = connect_to(self, args[0].value, "connect");
    if (error <= 0)
        return error == CONNECT_TIMED_OUT ? raise_timeout() : none_or_failure(error == 0);
    errno = error;
    return raise_os_error(NULL, NULL);
}

static Value socket_connect_quietly(Value self, const Arg *args) {
    int error = connect_to(self, args[0].value, "connect_ex");
    return int_or_failure(error == CONNECT_TIMED_OUT ? EAGAIN : error);
}

static Value socket_shut_down(Value self, const Arg *args) {
    return none_or_os_error(shutdown(as_socket(self)->descriptor, INT(0)));
}

static Value endpoint(Value self, bool is_peer) {
    Address address = BLANK_ADDRESS;
    int descriptor = as_socket(self)->descriptor;
    if ((is_peer ? getpeername : getsockname)(descriptor, &address.any, &address.length) == -1)
        return raise_os_error(NULL, NULL);
    return address_value(&address.any, address.length);
}

static Value socket_own_address(Value self, const Arg *args) {
    return endpoint(self, false);
}

static Value socket_peer_address(Value self, const Arg *args) {
    return endpoint(self, true);
}

static const NativeDef socket_methods[] = {
    {"__new__(...)", socket_create},
    {"__init__(family: int32 = -1, type: int32 = -1, proto: int32 = -1, fileno=None)",
     socket_initialize},
    {"close()", socket_close, "Close the socket."},
    {"detach()", socket_detach, "Give up the descriptor without closing it, and return it."},
    {"fileno()", socket_fileno, "Return the descriptor, or -1 if closed."},
    {"gettimeout()", socket_get_timeout, "Return how many seconds an operation may wait, or None."},
    {"settimeout(timeout, /)", socket_set_timeout,
     "Set how many seconds an operation may wait, or None."},
    {"getblocking()", socket_get_blocking, "Say whether operations may wait at all."},
    {"setblocking(flag: bool, /)", socket_set_blocking,
     "Let operations wait without limit, or not at all."},
    {"getsockopt(level: int32, option: int32, buffersize: int32 = 0, /)", socket_get_option,
     "Return an option as an int, or given a size as bytes."},
    {"setsockopt(level: int32, option: int32, value, optlen=?, /)", socket_set_option,
     "Set an option from an int or from bytes."},
    {"bind(address, /)", socket_bind, "Give the socket its own address."},
    {"listen(backlog: int32 = 128, /)", socket_listen, "Start to take in connections."},
    {"_accept()", socket_accept, "Wait for a connection, and return its descriptor and address."},
    {"connect(address, /)", socket_connect, "Connect to an address."},
    {"connect_ex(address, /)", socket_connect_quietly,
     "Connect to an address, and return 0 or an errno."},
    {"shutdown(flag: int32, /)", socket_shut_down, "End reading, writing or both."},
    {"getsockname()", socket_own_address, "Return the address of this end."},
    {"getpeername()", socket_peer_address, "Return the address of the other end."},
    {"recv(buffersize: index, flags: int32 = 0, /)", socket_receive,
     "Receive up to some number of bytes."},
    {"recv_into(buffer: writable, nbytes: index = 0, flags: int32 = 0)", socket_receive_into,
     "Receive into a buffer, and return the count."},
    {"recvfrom(buffersize: index, flags: int32 = 0, /)", socket_receive_from,
     "Receive bytes, and return them with the sender's address."},
    {"recvfrom_into(buffer: writable, nbytes: index = 0, flags: int32 = 0)",
     socket_receive_from_into,
     "Receive into a buffer, and return the count and the sender's address."},
    {"recvmsg(bufsize: index, ancbufsize: index = 0, flags: int32 = 0, /)", socket_receive_message,
     "Receive bytes, and return them with the ancillary data, flags and address."},
    {"recvmsg_into(buffers, ancbufsize: index = 0, flags: int32 = 0, /)",
     socket_receive_message_into,
     "Receive into several buffers, and return the count, ancillary data, flags and address."},
    {"send(data: buffer, flags: int32 = 0, /)", socket_send,
     "Send some of the data, and return how much."},
    {"sendall(data: buffer, flags: int32 = 0, /)", socket_send_all, "Send all of the data."},
    {"sendto(*arguments)", socket_send_to, "Send data, with any flags, to an address."},
    {"sendmsg(buffers, ancdata=(), flags: int32 = 0, address=None, /)", socket_send_message,
     "Send several buffers with ancillary data, and return how many bytes went."},
    {0},
};

static const MemberDef socket_members[] = {
    {"family", offsetof(Socket, family), MEMBER_INT},
    {"type", offsetof(Socket, kind), MEMBER_INT},
    {"proto", offsetof(Socket, protocol), MEMBER_INT},
    {0},
};

static const PropertyDef socket_properties[] = {
    {"timeout", socket_timeout},
    {0},
};

DEFINE_TYPE(socket_type) = {
    TYPE_HEADER("_socket.socket"),
    .doc = "One end of a network connection.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(Socket),
    .finalize = socket_finalize,
    .dispose = socket_dispose,
    .repr = socket_repr,
    .methods = socket_methods,
    .members = socket_members,
    .properties = socket_properties,
};
