/* Socket addresses, between the system's structs and Python's strings and tuples. */
#include "pyvm/modules/system/socket/socket.h"

#include <arpa/inet.h>
#include <linux/netlink.h>
#include <net/if.h>
#include <netpacket/packet.h>
#include <sys/un.h>

/* A tuple being read as an address. */
typedef struct Parts {
    Value tuple;
    const char *caller;
} Parts;

static bool check_shape(Parts parts, const char *family, ssize_t most, const char *shape) {
    if (!is_tuple(parts.tuple))
        return raise_error(TypeError, "%s(): %s address must be tuple, not %T", parts.caller,
                           family, parts.tuple);
    return (tuple_length(parts.tuple) >= 2 && tuple_length(parts.tuple) <= most) ||
           raise_error(TypeError, "%s address must be %s", family, shape);
}

/* A number from 0 to `most`, or 0 if the tuple is too short to have it; -1 on failure. */
static int64_t read_number(Parts parts, ssize_t index, const char *name, int64_t most) {
    ssize_t number = 0;
    if (index < tuple_length(parts.tuple) &&
        !value_to_ssize(tuple_peek(parts.tuple, index), NULL, &number))
        return -1;
    if (number >= 0 && number <= most) return number;
    raise_error(OverflowError, "%s(): %s must be 0-%ld.", parts.caller, name, most);
    return -1;
}

static bool read_internet(Address *address, Parts parts, int family) {
    if (family == AF_INET
            ? !check_shape(parts, "AF_INET", 2, "a pair (host, port)")
            : !check_shape(parts, "AF_INET6", 4, "a tuple (host, port[, flowinfo[, scopeid]])"))
        return false;
    OWNED Value host = host_name_bytes(tuple_peek(parts.tuple, 0));
    int64_t port = host ? read_number(parts, 1, "port", UINT16_MAX) : -1;
    int64_t flow = port < 0 ? -1 : read_number(parts, 2, "flowinfo", 0xFFFFF);
    int64_t scope = flow < 0 ? -1 : read_number(parts, 3, "scope_id", UINT32_MAX);
    if (scope < 0 || !host_resolve(address, bytes_text(host).data, family)) return false;
    if (family == AF_INET) {
        ((struct sockaddr_in *)address)->sin_port = htons((uint16_t)port);
        return true;
    }
    struct sockaddr_in6 *internet = (struct sockaddr_in6 *)address;
    internet->sin6_port = htons((uint16_t)port);
    internet->sin6_flowinfo = htonl((uint32_t)flow);
    if (scope) internet->sin6_scope_id = (uint32_t)scope;
    return true;
}

/* A name that is empty or begins with a NUL is abstract, and has no NUL to end it. */
static bool read_unix(Address *address, Value value) {
    struct sockaddr_un *local = (struct sockaddr_un *)address;
    OWNED Value path = is_str(value) ? str_to_path(value) : retain(value);
    RELEASED BufferView view = {0};
    if (!path || !view_acquire(path, &view, VIEW_SIMPLE)) return false;
    size_t size = (size_t)view.length + (view.length > 0 && view.data[0] != '\0');
    if (size > sizeof local->sun_path) return raise_error(OSError, "AF_UNIX path too long");
    if (size) memcpy(local->sun_path, view.data, (size_t)view.length);
    address->length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size);
    return true;
}

static bool read_netlink(Address *address, Parts parts) {
    if (!check_shape(parts, "AF_NETLINK", 2, "a pair (pid, groups)")) return false;
    int64_t process = read_number(parts, 0, "pid", UINT32_MAX);
    int64_t groups = process < 0 ? -1 : read_number(parts, 1, "groups", UINT32_MAX);
    *(struct sockaddr_nl *)address =
        (struct sockaddr_nl){AF_NETLINK, 0, (uint32_t)process, (uint32_t)groups};
    address->length = sizeof(struct sockaddr_nl);
    return groups >= 0;
}

static bool read_packet(Address *address, Parts parts) {
    struct sockaddr_ll *link = (struct sockaddr_ll *)address;
    if (!check_shape(parts, "AF_PACKET", 5, "a tuple of two to five elements")) return false;
    OWNED Value interface = value_to_path_bytes(tuple_peek(parts.tuple, 0));
    int64_t protocol = interface ? read_number(parts, 1, "proto", UINT16_MAX) : -1;
    int64_t kind = protocol < 0 ? -1 : read_number(parts, 2, "pkttype", UINT8_MAX);
    int64_t hardware = kind < 0 ? -1 : read_number(parts, 3, "hatype", UINT16_MAX);
    RELEASED BufferView view = {0};
    if (hardware < 0 || (tuple_length(parts.tuple) == 5 &&
                         !view_acquire(tuple_peek(parts.tuple, 4), &view, VIEW_SIMPLE)))
        return false;
    if (view.length > (ssize_t)sizeof link->sll_addr)
        return raise_error(ValueError, "Hardware address must be 8 bytes or less");
    int index = (int)if_nametoindex(bytes_text(interface).data);
    if (index == 0) return raise_os_error(NULL, NULL);
    *link =
        (struct sockaddr_ll){AF_PACKET,     htons((uint16_t)protocol), index, (uint16_t)hardware,
                             (uint8_t)kind, (uint8_t)view.length};
    if (view.length) memcpy(link->sll_addr, view.data, (size_t)view.length);
    address->length = sizeof *link;
    return true;
}

bool address_read(Address *address, int family, Value value, const char *caller) {
    *address = (Address){.storage = {.ss_family = (sa_family_t)family}};
    Parts parts = {value, caller};
    switch (family) {
    case AF_INET:
    case AF_INET6: return read_internet(address, parts, family);
    case AF_UNIX: return read_unix(address, value);
    case AF_NETLINK: return read_netlink(address, parts);
    case AF_PACKET: return read_packet(address, parts);
    default: return raise_error(OSError, "%s(): bad family", caller);
    }
}

const void *address_host(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6) return &((const struct sockaddr_in6 *)address)->sin6_addr;
    return &((const struct sockaddr_in *)address)->sin_addr;
}

Value host_text(int family, const void *host) {
    char text[INET6_ADDRSTRLEN];
    return inet_ntop(family, host, text, sizeof text) ? str_from(text) : raise_os_error(NULL, NULL);
}

static Value unix_value(const struct sockaddr_un *local, socklen_t length) {
    size_t size = length - offsetof(struct sockaddr_un, sun_path);
    if (size > sizeof local->sun_path) size = sizeof local->sun_path;
    if (size > 0 && local->sun_path[0] == '\0') return bytes_from(local->sun_path, (ssize_t)size);
    return str_from_path(local->sun_path, strnlen(local->sun_path, size));
}

static Value packet_value(const struct sockaddr_ll *link) {
    char interface[IF_NAMESIZE];
    if (!if_indextoname((unsigned)link->sll_ifindex, interface)) interface[0] = '\0';
    return value_build("Viiiy", str_from_c_path(interface), ntohs(link->sll_protocol),
                       link->sll_pkttype, link->sll_hatype, link->sll_addr,
                       (ssize_t)(link->sll_halen < 8 ? link->sll_halen : 8));
}

Value address_value(const struct sockaddr *address, socklen_t length) {
    const struct sockaddr_in6 *internet = (const struct sockaddr_in6 *)address;
    const struct sockaddr_nl *netlink = (const struct sockaddr_nl *)address;
    if (length == 0) return NONE;
    switch (address->sa_family) {
    case AF_INET:
        return value_build("Vi", host_text(AF_INET, address_host(address)),
                           ntohs(((const struct sockaddr_in *)address)->sin_port));
    case AF_INET6:
        return value_build("Vinn", host_text(AF_INET6, address_host(address)),
                           ntohs(internet->sin6_port), (ssize_t)ntohl(internet->sin6_flowinfo),
                           (ssize_t)internet->sin6_scope_id);
    case AF_UNIX: return unix_value((const struct sockaddr_un *)address, length);
    case AF_NETLINK:
        return value_build("nn", (ssize_t)netlink->nl_pid, (ssize_t)netlink->nl_groups);
    case AF_PACKET: return packet_value((const struct sockaddr_ll *)address);
    default:
        return value_build("iy", address->sa_family, address->sa_data,
                           (ssize_t)sizeof address->sa_data);
    }
}
