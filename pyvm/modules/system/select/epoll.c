/* select.epoll. */
#include <sys/epoll.h>
#include <sys/select.h>

#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/modules/system/select/waiting.h"

typedef struct Epoll {
    Object header;
    int descriptor; /* -1 once closed */
} Epoll;

static int *descriptor_of(Value self) {
    return &((Epoll *)self)->descriptor;
}

static bool check_open(Value self) {
    return *descriptor_of(self) >= 0 ||
           raise_error(ValueError, "I/O operation on closed epoll object");
}

static Value epoll_from_descriptor(Value type, const Arg *args) {
    Value self = object_new(as_type(type));
    if (self) *descriptor_of(self) = INT(0);
    return self;
}

static Value epoll_new(Value type, const Arg *args) {
    if (INT(0) != -1 && INT(0) <= 0) return raise_error(ValueError, "negative sizehint");
    if (INT(1) && INT(1) != EPOLL_CLOEXEC) return raise_error(OSError, "invalid flags");
    OWNED Value self = object_new(as_type(type));
    if (!self || !none_or_os_error(*descriptor_of(self) = epoll_create1(EPOLL_CLOEXEC)))
        return FAILURE;
    return take(&self);
}

static void epoll_dispose(Value self) {
    if (*descriptor_of(self) >= 0) close(*descriptor_of(self));
    *descriptor_of(self) = -1;
}

static Value epoll_close(Value self, const Arg *args) {
    epoll_dispose(self);
    return NONE;
}

static Value epoll_fileno(Value self, const Arg *args) {
    return check_open(self) ? small_int(*descriptor_of(self)) : FAILURE;
}

static Value epoll_enter(Value self, const Arg *args) {
    return check_open(self) ? retain(self) : FAILURE;
}

static Value control(Value self, int operation, int descriptor, Value mask) {
    struct epoll_event event = {(uint32_t)int_low_bits(mask), {.fd = descriptor}};
    if (!check_open(self)) return FAILURE;
    return none_or_os_error(epoll_ctl(*descriptor_of(self), operation, descriptor, &event));
}

static Value epoll_register(Value self, const Arg *args) {
    return control(self, EPOLL_CTL_ADD, INT(0), args[1].value);
}

static Value epoll_modify(Value self, const Arg *args) {
    return control(self, EPOLL_CTL_MOD, INT(0), args[1].value);
}

static Value epoll_unregister(Value self, const Arg *args) {
    return control(self, EPOLL_CTL_DEL, INT(0), small_int(0));
}

typedef struct Harvest {
    int descriptor, room;
    struct epoll_event *events;
} Harvest;

static int attempt_epoll(void *context, int64_t nanoseconds) {
    const Harvest *harvest = context;
    return epoll_wait(harvest->descriptor, harvest->events, harvest->room,
                      milliseconds_of(nanoseconds));
}

static Value epoll_poll(Value self, const Arg *args) {
    int64_t timeout;
    int room = INT(1) == -1 ? FD_SETSIZE - 1 : INT(1);
    if (!read_poll_timeout(args[0].value, NANOSECONDS_PER_SECOND, &timeout) || !check_open(self))
        return FAILURE;
    if (room < 1) return raise_error(ValueError, "maxevents must be greater than 0, got %d", room);
    FREED struct epoll_event *events = memory_allocate_array((size_t)room, sizeof *events);
    if (!events) return FAILURE;
    int count = wait_for_descriptors(attempt_epoll, &(Harvest){*descriptor_of(self), room, events},
                                     timeout);
    OWNED Value ready = count == -1 ? FAILURE : list_new(count);
    for (int i = 0; ready && i < count; i++)
        if (!list_append_steal(
                ready, tuple_pair_steal(small_int(events[i].data.fd), small_int(events[i].events))))
            return FAILURE;
    return take(&ready);
}

static Value epoll_get_closed(Value self) {
    return bool_from(*descriptor_of(self) < 0);
}

_Static_assert((EPOLLIN | EPOLLPRI | EPOLLOUT) == 7, "the signature states this default");

static const NativeDef epoll_methods[] = {
    {"__new__(sizehint: int32 = -1, flags: int32 = 0)", epoll_new},
    {"fromfd(fd: int32, /)", epoll_from_descriptor, "Take over an epoll descriptor.",
     NATIVE_CLASS_METHOD},
    {"close()", epoll_close, "Close the epoll descriptor."},
    {"fileno()", epoll_fileno, "Return the epoll descriptor."},
    {"register(fd: fd, eventmask: int = 7)", epoll_register,
     "Watch a file for events, by default for input, urgent input and output."},
    {"modify(fd: fd, eventmask: int)", epoll_modify, "Watch a registered file for other events."},
    {"unregister(fd: fd)", epoll_unregister, "Stop watching a file."},
    {"poll(timeout=None, maxevents: int32 = -1)", epoll_poll,
     "Wait for at most so many seconds, and list pairs of a descriptor and its events."},
    {"__enter__()", epoll_enter},
    {"__exit__(exc_type=None, exc_value=None, exc_tb=None, /)", epoll_close},
    {0},
};

static const PropertyDef epoll_properties[] = {
    {"closed", epoll_get_closed, NULL, "Whether close() has been called."},
    {0},
};

DEFINE_TYPE(epoll_type) = {
    TYPE_HEADER("select.epoll"), .doc = "A set of files that the kernel watches for events.",
    .size = sizeof(Epoll),       .dispose = epoll_dispose,
    .methods = epoll_methods,    .properties = epoll_properties,
};
