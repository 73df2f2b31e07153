/* Sockets, for the files of the _socket module and for modules that wrap one. */
#pragma once

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/modules/system/posix/posix.h"

enum { NO_TIMEOUT = -1 };

/* With any timeout, zero included, the descriptor is non-blocking. */
typedef struct Socket {
    Object header;
    int descriptor; /* -1 if closed */
    int family, kind, protocol;
    int64_t timeout; /* nanoseconds, or NO_TIMEOUT */
} Socket;

extern Type socket_type;
extern Type *socket_host_error, *socket_lookup_error; /* herror and gaierror */
extern int64_t socket_default_timeout;

static inline Socket *as_socket(Value value) {
    return (Socket *)value;
}

/* When an operation that starts now has to give up. */
static inline int64_t socket_deadline(const Socket *socket) {
    return socket->timeout > 0 ? deadline_after(socket->timeout) : INT64_MAX;
}

/* Waits for POLLIN or POLLOUT: 1 when ready, 0 at the deadline, or -1 on failure. */
int socket_wait(const Socket *socket, short event, int64_t deadline);
/* After a call that set errno: waits if that is called for, or else raises and returns false. */
MUST_USE bool socket_prepare_retry(const Socket *socket, short event, int64_t deadline);

/* The result of a system call, made while other threads run, or -1 with an exception raised. It is
 * tried before any wait, since it mostly succeeds at once. */
#define SOCKET_CALL(socket, event, deadline, call)                                                 \
    ({                                                                                             \
        int64_t socket_call_deadline = (deadline);                                                 \
        ssize_t socket_call_result;                                                                \
        do                                                                                         \
            socket_call_result = UNLOCKED(call);                                                   \
        while (socket_call_result == -1 &&                                                         \
               socket_prepare_retry(socket, event, socket_call_deadline));                         \
        socket_call_result;                                                                        \
    })

/* From seconds or None, and back. */
MUST_USE bool socket_read_timeout(Value value, int64_t *timeout);
Value socket_timeout_value(int64_t timeout);
/* A socket object that owns an open descriptor, and has the default timeout. */
Value socket_adopt(int descriptor, int family, int kind, int protocol);
Value socket_close_descriptor(int descriptor);

typedef struct Address {
    union {
        struct sockaddr any;
        struct sockaddr_storage storage;
    };
    socklen_t length;
} Address;

/* For a system call to fill in. */
#define BLANK_ADDRESS ((Address){.length = sizeof(struct sockaddr_storage)})

/* From the Python form that a family has. `caller` names the method in errors. */
MUST_USE bool address_read(Address *address, int family, Value value, const char *caller);
/* The Python form, or None for an empty address. */
Value address_value(const struct sockaddr *address, socklen_t length);
/* The packed host within an IPv4 or IPv6 address, and its size and text. */
const void *address_host(const struct sockaddr *address);
Value host_text(int family, const void *host);

static inline ssize_t host_size(int family) {
    return family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

/* A host's name as a bytes without NUL, encoded by IDNA if need be. */
Value host_name_bytes(Value name);
/* The first address of a host in a family, which may be AF_UNSPEC. */
MUST_USE bool host_resolve(Address *address, const char *name, int family);

/* The methods that move data; see transfer.c. */
Value socket_receive(Value self, const Arg *args);
Value socket_receive_into(Value self, const Arg *args);
Value socket_receive_from(Value self, const Arg *args);
Value socket_receive_from_into(Value self, const Arg *args);
Value socket_receive_message(Value self, const Arg *args);
Value socket_receive_message_into(Value self, const Arg *args);
Value socket_send(Value self, const Arg *args);
Value socket_send_all(Value self, const Arg *args);
Value socket_send_to(Value self, const Arg *args);
Value socket_send_message(Value self, const Arg *args);

extern const NativeDef socket_name_functions[], socket_conversion_functions[];
extern const IntConstant socket_constants[];
