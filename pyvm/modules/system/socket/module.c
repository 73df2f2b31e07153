/* _socket: the module, and its functions on descriptors and defaults. */
#include "pyvm/modules/language/python_api.h"
#include "pyvm/modules/system/socket/socket.h"

Type *socket_host_error, *socket_lookup_error;
int64_t socket_default_timeout = NO_TIMEOUT;

static Value module_close(Value module, const Arg *args) {
    return socket_close_descriptor(INT(0));
}

static Value module_duplicate(Value module, const Arg *args) {
    return int_or_os_error(fcntl(INT(0), F_DUPFD_CLOEXEC, 0));
}

static Value module_pair(Value module, const Arg *args) {
    int family = AF_UNIX, kind = SOCK_STREAM, ends[2];
    if (args[0].value && !value_to_int32(args[0].value, &family)) return FAILURE;
    if (args[1].value && !value_to_int32(args[1].value, &kind)) return FAILURE;
    if (socketpair(family, kind | SOCK_CLOEXEC, INT(2), ends) == -1)
        return raise_os_error(NULL, NULL);
    Value first = socket_adopt(ends[0], family, kind, INT(2));
    if (!first) close(ends[1]);
    return first ? tuple_pair_steal(first, socket_adopt(ends[1], family, kind, INT(2))) : FAILURE;
}

static Value module_get_timeout(Value module, const Arg *args) {
    return socket_timeout_value(socket_default_timeout);
}

static Value module_set_timeout(Value module, const Arg *args) {
    return none_or_failure(socket_read_timeout(args[0].value, &socket_default_timeout));
}

static const NativeDef functions[] = {
    {"close(integer: int32, /)", module_close, "Close a socket's descriptor."},
    {"dup(integer: int32, /)", module_duplicate, "Return a new descriptor of the same socket."},
    {"socketpair(family=?, type=?, proto: int32 = 0, /)", module_pair,
     "Return two sockets that are connected to each other."},
    {"getdefaulttimeout()", module_get_timeout, "Return the timeout that new sockets have."},
    {"setdefaulttimeout(timeout, /)", module_set_timeout,
     "Set the timeout that new sockets have, in seconds, or None."},
    {0},
};

/* The module `types` takes CapsuleType from CAPI. */
static bool initialize(Value module) {
    return module_add_functions(module, socket_name_functions) &&
           module_add_functions(module, socket_conversion_functions) &&
           module_add_exception(module, &socket_host_error, "socket.herror", OSError, NULL) &&
           module_add_exception(module, &socket_lookup_error, "socket.gaierror", OSError, NULL) &&
           module_add_steal(module, "error", retain_object(OSError)) &&
           module_add_steal(module, "timeout", retain_object(TimeoutError)) &&
           module_add_steal(module, "SocketType", retain_object(&socket_type)) &&
           module_add_steal(module, "CAPI", PyCapsule_New(&socket_type, "_socket.CAPI", NULL)) &&
           module_add_steal(module, "has_ipv6", TRUE);
}

static Type *const types[] = {&socket_type, NULL};

DEFINE_MODULE(socket) = {
    .name = "_socket",
    .doc = "The system's sockets, and its lookup of hosts and services.",
    .functions = functions,
    .types = types,
    .constants = socket_constants,
    .initialize = initialize,
};
