/* Byte order, packed addresses, and the sizes of ancillary data. */
#include "pyvm/modules/system/socket/socket.h"

#include <arpa/inet.h>
#include <limits.h>

/* Either direction is the same exchange of bytes. */
static Value reorder_short(Value module, const Arg *args) {
    if (INT(0) < 0)
        return raise_error(OverflowError,
                           "can't convert negative Python int to C 16-bit unsigned integer");
    if (INT(0) > UINT16_MAX)
        return raise_error(OverflowError,
                           "Python int too large to convert to C 16-bit unsigned integer");
    return small_int(htons((uint16_t)INT(0)));
}

static Value reorder_long(Value module, const Arg *args) {
    uint64_t number;
    if (!value_to_uint64(args[0].value, &number)) return FAILURE;
    if (number > UINT32_MAX) return raise_error(OverflowError, "int larger than 32 bits");
    return small_int(htonl((uint32_t)number));
}

static Value pack_loosely(Value module, const Arg *args) {
    struct in_addr host;
    if (inet_aton(args[0].text, &host)) return bytes_from(&host, sizeof host);
    return raise_error(OSError, "illegal IP address string passed to inet_aton");
}

static Value pack(Value module, const Arg *args) {
    struct in6_addr host;
    int outcome = inet_pton(INT(0), args[1].text, &host);
    if (outcome < 0) return raise_os_error(NULL, NULL);
    if (outcome == 0) return raise_error(OSError, "illegal IP address string passed to inet_pton");
    return bytes_from(&host, host_size(INT(0)));
}

static Value unpack_four(Value module, const Arg *args) {
    if (args[0].view->length == host_size(AF_INET)) return host_text(AF_INET, args[0].view->data);
    return raise_error(OSError, "packed IP wrong length passed to inet_ntoa");
}

static Value unpack(Value module, const Arg *args) {
    if (INT(0) != AF_INET && INT(0) != AF_INET6)
        return raise_error(ValueError, "unknown address family %d", INT(0));
    if (args[1].view->length == host_size(INT(0))) return host_text(INT(0), args[1].view->data);
    return raise_error(ValueError, "invalid length of packed IP address string");
}

static Value ancillary_length(Value module, const Arg *args) {
    size_t size = (size_t)args[0].integer;
    if (size <= INT_MAX - CMSG_LEN(0)) return small_int((int64_t)CMSG_LEN(size));
    return raise_error(OverflowError, "CMSG_LEN() argument out of range");
}

static Value ancillary_space(Value module, const Arg *args) {
    size_t size = (size_t)args[0].integer;
    if (size <= INT_MAX - CMSG_SPACE(1)) return small_int((int64_t)CMSG_SPACE(size));
    return raise_error(OverflowError, "CMSG_SPACE() argument out of range");
}

const NativeDef socket_conversion_functions[] = {
    {"htons(integer: int32, /)", reorder_short, "Put 16 bits in the network's byte order."},
    {"ntohs(integer: int32, /)", reorder_short, "Put 16 bits in this machine's byte order."},
    {"htonl(integer: int, /)", reorder_long, "Put 32 bits in the network's byte order."},
    {"ntohl(integer: int, /)", reorder_long, "Put 32 bits in this machine's byte order."},
    {"inet_aton(ip_addr: text, /)", pack_loosely, "Return an IPv4 address as four bytes."},
    {"inet_ntoa(packed_ip: buffer, /)", unpack_four, "Return four bytes as an IPv4 address."},
    {"inet_pton(af: int32, ip: text, /)", pack, "Return an address of a family as bytes."},
    {"inet_ntop(af: int32, packed_ip: buffer, /)", unpack,
     "Return bytes as an address of a family."},
    {"CMSG_LEN(length: index, /)", ancillary_length,
     "Return the size of an ancillary item, without padding."},
    {"CMSG_SPACE(length: index, /)", ancillary_space,
     "Return the size of an ancillary item, with padding."},
    {0},
};
