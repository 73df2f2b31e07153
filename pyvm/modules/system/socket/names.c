/* Looking up hosts, services, protocols and interfaces by name or by number. */
#include "pyvm/modules/system/socket/socket.h"

#include <arpa/inet.h>
#include <limits.h>
#include <net/if.h>
#include <netdb.h>

#include "pyvm/memory/system.h"

static void *raise_coded(Type *class, int code, const char *message) {
    OWNED Value arguments = value_build("iV", code, str_from_c_path(message));
    Value error = arguments ? value_call_unpacked(as_value(class), arguments, NULL) : FAILURE;
    return error ? raise_exception_steal(error) : FAILURE;
}

static void *raise_lookup_error(int code) {
    if (code == EAI_SYSTEM) return raise_os_error(NULL, NULL);
    return raise_coded(socket_lookup_error, code, gai_strerror(code));
}

static void free_addresses(struct addrinfo **found) {
    if (*found) freeaddrinfo(*found);
}

#define SCOPED_ADDRESSES __attribute__((cleanup(free_addresses))) struct addrinfo

static struct addrinfo *look_up(const char *host, const char *service, struct addrinfo hints) {
    struct addrinfo *found;
    if (!system_has_room()) return FAILURE;
    int code = UNLOCKED(getaddrinfo(host, service, &hints, &found));
    return code ? raise_lookup_error(code) : found;
}

static Value encode_name(Value name) {
    if (is_bytes(name)) return retain(name);
    if (is_bytearray(name)) return bytes_from_object(name);
    if (!is_str(name))
        return raise_error(TypeError, "str, bytes or bytearray expected, not %T", name);
    Value encoded = str_encode(name, as_str(name)->is_ascii ? "ascii" : "idna", NULL);
    return encoded ? encoded : raise_error_from_pending(TypeError, "encoding of hostname failed");
}

Value host_name_bytes(Value name) {
    OWNED Value bytes = encode_name(name);
    if (!bytes || strlen(bytes_text(bytes).data) == bytes_text(bytes).length) return take(&bytes);
    return raise_error(TypeError, "host name must not contain null character");
}

/* The forms that need no lookup: a number, "" for any address, and "<broadcast>". */
static bool read_literal_host(Address *address, const char *name, int family) {
    struct sockaddr_in four = {AF_INET};
    struct sockaddr_in6 six = {AF_INET6};
    if (strcmp(name, "<broadcast>") == 0) name = "255.255.255.255";
    if (family != AF_INET6 && (!*name || inet_pton(AF_INET, name, &four.sin_addr) == 1))
        memcpy(address, &four, address->length = sizeof four);
    else if (family != AF_INET && (!*name || inet_pton(AF_INET6, name, &six.sin6_addr) == 1))
        memcpy(address, &six, address->length = sizeof six);
    else
        return false;
    return true;
}

bool host_resolve(Address *address, const char *name, int family) {
    if (read_literal_host(address, name, family)) return true;
    if (strcmp(name, "<broadcast>") == 0) return raise_error(OSError, "address family mismatched");
    SCOPED_ADDRESSES *found = look_up(name, NULL, (struct addrinfo){.ai_family = family});
    if (found) memcpy(address, found->ai_addr, address->length = found->ai_addrlen);
    return found != NULL;
}

/* Audits the lookup, and returns the encoded name. */
static Value resolve_argument(Address *address, Value name, int family, const char *event) {
    OWNED Value bytes = host_name_bytes(name);
    if (!bytes || !audit(event, "(v)", name) ||
        !host_resolve(address, bytes_text(bytes).data, family))
        return FAILURE;
    return take(&bytes);
}

static Value host_by_name(Value module, const Arg *args) {
    Address address;
    OWNED Value name = resolve_argument(&address, args[0].value, AF_INET, "socket.gethostbyname");
    return name ? host_text(AF_INET, address_host(&address.any)) : FAILURE;
}

/* (name, aliases, addresses) */
static Value describe_host(const struct hostent *host, int error) {
    if (!host) return raise_coded(socket_host_error, error, hstrerror(error));
    OWNED Value aliases = list_new(0);
    OWNED Value addresses = aliases ? list_new(0) : FAILURE;
    if (!addresses) return FAILURE;
    for (char **alias = host->h_aliases; alias && *alias; alias++)
        if (!list_append_steal(aliases, str_from_c_path(*alias))) return FAILURE;
    for (char **address = host->h_addr_list; *address; address++)
        if (!list_append_steal(addresses, host_text(host->h_addrtype, *address))) return FAILURE;
    return value_build("Vvv", str_from_c_path(host->h_name), aliases, addresses);
}

typedef struct HostRecord {
    struct hostent entry, *found;
    int error;
    _Alignas(char *) char strings[16384]; /* glibc puts arrays of pointers here too */
} HostRecord;

static Value host_record_by_name(Value module, const Arg *args) {
    Address address;
    OWNED Value name = resolve_argument(&address, args[0].value, AF_INET, "socket.gethostbyname");
    if (!name) return FAILURE;
    HostRecord record;
    (void)UNLOCKED(gethostbyname_r(bytes_text(name).data, &record.entry, record.strings,
                                   sizeof record.strings, &record.found, &record.error));
    return describe_host(record.found, record.error);
}

static Value host_record_by_address(Value module, const Arg *args) {
    Address address;
    OWNED Value name = resolve_argument(&address, args[0].value, AF_UNSPEC, "socket.gethostbyaddr");
    if (!name) return FAILURE;
    int family = address.any.sa_family;
    HostRecord record;
    (void)UNLOCKED(gethostbyaddr_r(address_host(&address.any), (socklen_t)host_size(family), family,
                                   &record.entry, record.strings, sizeof record.strings,
                                   &record.found, &record.error));
    return describe_host(record.found, record.error);
}

static Value host_argument(Value host) {
    if (host == NONE || is_bytes(host)) return retain(host);
    if (is_str(host)) return str_encode(host, "idna", NULL);
    return raise_error(TypeError, "getaddrinfo() argument 1 must be string or None");
}

static Value service_argument(Value service) {
    if (service == NONE || is_bytes(service)) return retain(service);
    if (is_str(service)) return str_encode(service, NULL, NULL);
    if (!value_has_index(service)) return raise_error(OSError, "Int or String expected");
    OWNED Value number = value_to_index(service);
    OWNED Value digits = number ? int_to_str(number, 10) : FAILURE;
    return digits ? str_encode(digits, NULL, NULL) : FAILURE;
}

static const char *text_or_null(Value bytes) {
    return bytes == NONE ? NULL : bytes_text(bytes).data;
}

static Value address_info(Value module, const Arg *args) {
    OWNED Value host = host_argument(args[0].value);
    OWNED Value service = host ? service_argument(args[1].value) : FAILURE;
    if (!service ||
        !audit("socket.getaddrinfo", "vviii", args[0].value, args[1].value, INT(2), INT(3), INT(4)))
        return FAILURE;
    struct addrinfo hints = {
        .ai_family = INT(2), .ai_socktype = INT(3), .ai_protocol = INT(4), .ai_flags = INT(5)};
    SCOPED_ADDRESSES *found = look_up(text_or_null(host), text_or_null(service), hints);
    OWNED Value results = found ? list_new(0) : FAILURE;
    for (const struct addrinfo *each = found; results && each; each = each->ai_next)
        if (!list_append_steal(
                results, value_build("iiisV", each->ai_family, each->ai_socktype, each->ai_protocol,
                                     each->ai_canonname ? each->ai_canonname : "",
                                     address_value(each->ai_addr, each->ai_addrlen))))
            return FAILURE;
    return take(&results);
}

static Value name_info(Value module, const Arg *args) {
    Value parts = args[0].value;
    if (tuple_length(parts) < 2 || tuple_length(parts) > 4 || !is_str(tuple_peek(parts, 0)))
        return raise_error(TypeError, "getnameinfo(): illegal sockaddr argument");
    OWNED Value name = host_name_bytes(tuple_peek(parts, 0));
    if (!name || !audit("socket.getnameinfo", "(v)", parts)) return FAILURE;
    SCOPED_ADDRESSES *found =
        look_up(bytes_text(name).data, NULL, (struct addrinfo){.ai_flags = AI_NUMERICHOST});
    if (!found) return FAILURE;
    if (found->ai_family == AF_INET && tuple_length(parts) != 2)
        return raise_error(OSError, "IPv4 sockaddr must be 2 tuple");
    Address address;
    if (!address_read(&address, found->ai_family, parts, "getnameinfo")) return FAILURE;
    char host[NI_MAXHOST], service[NI_MAXSERV];
    int code = UNLOCKED(getnameinfo(&address.any, address.length, host, sizeof host, service,
                                    sizeof service, INT(1)));
    return code ? raise_lookup_error(code) : value_build("Vs", str_from_c_path(host), service);
}

static Value get_host_name(Value module, const Arg *args) {
    char name[HOST_NAME_MAX + 1] = {0};
    if (!audit("socket.gethostname", "()")) return FAILURE;
    return gethostname(name, sizeof name) == -1 ? raise_os_error(NULL, NULL)
                                                : str_from_c_path(name);
}

static Value set_host_name(Value module, const Arg *args) {
    if (!audit("socket.sethostname", "(s)", args[0].text)) return FAILURE;
    return none_or_os_error(sethostname(args[0].text, strlen(args[0].text)));
}

/* These three read local files into static storage, so they keep the interpreter lock. */
static Value service_by_name(Value module, const Arg *args) {
    if (!audit("socket.getservbyname", "ss", args[0].text, args[1].text) || !system_has_room())
        return FAILURE;
    const struct servent *service = getservbyname(args[0].text, args[1].text);
    return service ? small_int(ntohs((uint16_t)service->s_port))
                   : raise_error(OSError, "service/proto not found");
}

static Value service_by_port(Value module, const Arg *args) {
    if (INT(0) < 0 || INT(0) > UINT16_MAX)
        return raise_error(OverflowError, "getservbyport: port must be 0-65535.");
    if (!audit("socket.getservbyport", "is", INT(0), args[1].text) || !system_has_room())
        return FAILURE;
    const struct servent *service = getservbyport(htons((uint16_t)INT(0)), args[1].text);
    return service ? str_from_c_path(service->s_name)
                   : raise_error(OSError, "port/proto not found");
}

static Value protocol_by_name(Value module, const Arg *args) {
    if (!system_has_room()) return FAILURE;
    const struct protoent *protocol = getprotobyname(args[0].text);
    return protocol ? small_int(protocol->p_proto) : raise_error(OSError, "protocol not found");
}

static Value list_interfaces(Value module, const Arg *args) {
    struct if_nameindex *all = if_nameindex();
    if (!all) return raise_os_error(NULL, NULL);
    OWNED Value interfaces = list_new(0);
    for (const struct if_nameindex *each = all; interfaces && each->if_index; each++)
        if (!list_append_steal(interfaces, tuple_pair_steal(small_int(each->if_index),
                                                            str_from_c_path(each->if_name))))
            release(take(&interfaces));
    if_freenameindex(all);
    return take(&interfaces);
}

static Value interface_index(Value module, const Arg *args) {
    unsigned index = if_nametoindex(args[0].text);
    return index ? small_int(index) : raise_error(OSError, "no interface with this name");
}

static Value interface_name(Value module, const Arg *args) {
    uint64_t index;
    if (!value_to_uint64(args[0].value, &index)) return FAILURE;
    if (index > UINT_MAX) return raise_error(OverflowError, "index is too large");
    char name[IF_NAMESIZE];
    return if_indextoname((unsigned)index, name) ? str_from_c_path(name)
                                                 : raise_os_error(NULL, NULL);
}

const NativeDef socket_name_functions[] = {
    {"getaddrinfo(host, port, family: int32 = 0, type: int32 = 0, proto: int32 = 0, "
     "flags: int32 = 0)",
     address_info,
     "Return the ways to reach a service on a host, each with its family, type and address."},
    {"getnameinfo(sockaddr: tuple, flags: int32, /)", name_info,
     "Return the host and the service of an address."},
    {"gethostbyname(host, /)", host_by_name, "Return a host's IPv4 address."},
    {"gethostbyname_ex(host, /)", host_record_by_name,
     "Return a host's name, aliases and IPv4 addresses."},
    {"gethostbyaddr(host, /)", host_record_by_address,
     "Return the name, aliases and addresses behind an address."},
    {"gethostname()", get_host_name, "Return this machine's name."},
    {"sethostname(name: path, /)", set_host_name, "Set this machine's name."},
    {"getservbyname(servicename: text, protocolname: text = ?, /)", service_by_name,
     "Return a service's port."},
    {"getservbyport(port: int32, protocolname: text = ?, /)", service_by_port,
     "Return the name of a port's service."},
    {"getprotobyname(name: text, /)", protocol_by_name, "Return a protocol's number."},
    {"if_nameindex()", list_interfaces, "Return the index and name of each network interface."},
    {"if_nametoindex(oname: path, /)", interface_index, "Return a network interface's index."},
    {"if_indextoname(if_index, /)", interface_name, "Return a network interface's name."},
    {0},
};
