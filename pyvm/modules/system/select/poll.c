/* The object that select.poll() returns. */
#include <limits.h>
#include <poll.h>

#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/modules/system/select/waiting.h"

typedef struct Poller {
    Object header;
    Value masks; /* a dict from descriptors to the events they are watched for */
    bool is_waiting;
} Poller;

static Poller *as_poller(Value value) {
    return (Poller *)value;
}

Value poll_new(void) {
    OWNED Poller *self = object_new(&poll_type);
    return self && (self->masks = dict_new()) ? as_value(take(&self)) : FAILURE;
}

static Value poller_register(Value self, const Arg *args) {
    if (args[1].integer < 0) return raise_error(ValueError, "value must be positive");
    if (args[1].integer > USHRT_MAX)
        return raise_error(OverflowError, "Python int too large for C unsigned short");
    return none_or_failure(dict_set(as_poller(self)->masks, small_int(INT(0)), small_int(INT(1))));
}

static Value poller_modify(Value self, const Arg *args) {
    if (dict_peek(as_poller(self)->masks, small_int(INT(0)))) return poller_register(self, args);
    errno = ENOENT;
    return raise_os_error(NULL, NULL);
}

static Value poller_unregister(Value self, const Arg *args) {
    return none_or_failure(dict_delete(as_poller(self)->masks, small_int(INT(0))));
}

typedef struct Requests {
    struct pollfd *items;
    nfds_t count;
} Requests;

static int attempt_poll(void *context, int64_t nanoseconds) {
    const Requests *requests = context;
    return poll(requests->items, requests->count, milliseconds_of(nanoseconds));
}

static Value poller_poll(Value value, const Arg *args) {
    Poller *self = as_poller(value);
    int64_t timeout;
    if (!read_poll_timeout(args[0].value, NANOSECONDS_PER_MILLISECOND, &timeout)) return FAILURE;
    if (self->is_waiting) return raise_error(RuntimeError, "concurrent poll() invocation");
    FREED struct pollfd *items =
        memory_allocate_array((size_t)dict_length(self->masks), sizeof *items);
    if (!items) return FAILURE;
    Requests requests = {items};
    DictEntry entry;
    for (ssize_t position = 0; dict_next(self->masks, &position, &entry);)
        items[requests.count++] =
            (struct pollfd){(int)small_int_value(entry.key), (short)small_int_value(entry.value)};
    self->is_waiting = true;
    int count = wait_for_descriptors(attempt_poll, &requests, timeout);
    self->is_waiting = false;
    OWNED Value events = count == -1 ? FAILURE : list_new(count);
    for (nfds_t i = 0; events && i < requests.count; i++)
        if (items[i].revents &&
            !list_append_steal(events, tuple_pair_steal(small_int(items[i].fd),
                                                        small_int((uint16_t)items[i].revents))))
            return FAILURE;
    return take(&events);
}

_Static_assert((POLLIN | POLLPRI | POLLOUT) == 7, "the signature states this default");

static const NativeDef poller_methods[] = {
    {"register(fd: fd, eventmask: index = 7, /)", poller_register,
     "Watch a file for events, by default for input, urgent input and output."},
    {"modify(fd: fd, eventmask: index, /)", poller_modify,
     "Watch a registered file for other events."},
    {"unregister(fd: fd, /)", poller_unregister, "Stop watching a file."},
    {"poll(timeout=None, /)", poller_poll,
     "Wait for at most so many milliseconds, and list pairs of a descriptor and its events."},
    {0},
};

DEFINE_TYPE(poll_type) = {
    TYPE_HEADER("select.poll"),
    .size = sizeof(Poller),
    .references = FIELDS(Poller, masks, masks),
    .methods = poller_methods,
};
