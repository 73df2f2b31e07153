/* The select module, and select() itself. */
#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/modules/system/select/waiting.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/core/native/convert.h"

int wait_for_descriptors(Attempt attempt, void *context, int64_t nanoseconds) {
    int64_t deadline = nanoseconds > 0 ? deadline_after(nanoseconds) : 0;
    int count;
    while ((count = UNLOCKED(attempt(context, nanoseconds))) == -1 && errno == EINTR) {
        if (!signals_check()) return -1;
        if (nanoseconds > 0) nanoseconds = deadline_remaining(deadline);
    }
    if (count == -1) raise_os_error(NULL, NULL);
    return count;
}

static bool read_timeout(Value timeout, int64_t unit, int64_t *nanoseconds) {
    *nanoseconds = -1;
    if (timeout == NONE) return true;
    if (!is_float(timeout) && !value_has_index(timeout))
        return raise_error(TypeError, "timeout must be a real number or None, not %T", timeout);
    return value_to_nanoseconds(timeout, unit, ROUND_OUTWARD, nanoseconds);
}

bool read_poll_timeout(Value timeout, int64_t unit, int64_t *nanoseconds) {
    if (!read_timeout(timeout, unit, nanoseconds)) return false;
    return (*nanoseconds <= (int64_t)INT_MAX * NANOSECONDS_PER_MILLISECOND &&
            *nanoseconds >= (int64_t)INT_MIN * NANOSECONDS_PER_MILLISECOND) ||
           raise_error(OverflowError, "timeout is too large");
}

int milliseconds_of(int64_t nanoseconds) {
    if (nanoseconds < 0) return -1;
    return (int)((nanoseconds + NANOSECONDS_PER_MILLISECOND - 1) / NANOSECONDS_PER_MILLISECOND);
}

enum { SET_COUNT = 3 };

typedef struct Selection {
    fd_set sets[SET_COUNT];
    int end;
} Selection;

/* Returns a list in which each object is followed by its descriptor. */
static Value fill_set(Selection *selection, fd_set *set, Value objects) {
    OWNED Value watched = list_new(0);
    if (!watched) return FAILURE;
    FOR_EACH (each, objects) {
        int descriptor = value_to_descriptor(each.item);
        if (descriptor < 0) return FAILURE;
        if (descriptor >= FD_SETSIZE)
            return raise_error(ValueError, "filedescriptor out of range in select()");
        if (each.index >= FD_SETSIZE)
            return raise_error(ValueError, "too many file descriptors in select()");
        if (!list_append(watched, each.item) || !list_append(watched, small_int(descriptor)))
            return FAILURE;
        FD_SET(descriptor, set);
        if (descriptor >= selection->end) selection->end = descriptor + 1;
    }
    return error_pending() ? FAILURE : take(&watched);
}

static Value list_ready(const fd_set *set, Value watched) {
    OWNED Value ready = list_new(0);
    for (ssize_t i = 0; ready && i < list_length(watched); i += 2)
        if (FD_ISSET(small_int_value(list_peek(watched, i + 1)), set) &&
            !list_append(ready, list_peek(watched, i)))
            return FAILURE;
    return take(&ready);
}

static int attempt_select(void *context, int64_t nanoseconds) {
    Selection *selection = context;
    struct timespec timeout = timespec_from_nanoseconds(nanoseconds);
    return pselect(selection->end, &selection->sets[0], &selection->sets[1], &selection->sets[2],
                   nanoseconds < 0 ? NULL : &timeout, NULL);
}

static Value select_select(Value module, const Arg *args) {
    int64_t timeout;
    if (!read_timeout(args[3].value, NANOSECONDS_PER_SECOND, &timeout)) return FAILURE;
    if (timeout < 0 && args[3].value != NONE)
        return raise_error(ValueError, "timeout must be non-negative");
    Selection selection = {0};
    OWNED Value lists = tuple_new(SET_COUNT);
    if (!lists) return FAILURE;
    Value *items = tuple_items(lists);
    for (int i = 0; i < SET_COUNT; i++)
        if (!(items[i] = fill_set(&selection, &selection.sets[i], args[i].value))) return FAILURE;
    if (wait_for_descriptors(attempt_select, &selection, timeout) == -1) return FAILURE;
    return value_build("VVV", list_ready(&selection.sets[0], items[0]),
                       list_ready(&selection.sets[1], items[1]),
                       list_ready(&selection.sets[2], items[2]));
}

static Value select_poll(Value module, const Arg *args) {
    return poll_new();
}

static const NativeDef functions[] = {
    {"select(rlist, wlist, xlist, timeout=None, /)", select_select,
     "Wait until files can be read, can be written or have urgent data, and list each kind."},
    {"poll()", select_poll, "Return an object that waits for events on registered files."},
    {0},
};

static const IntConstant constants[] = {
    INT_CONSTANT(EPOLLERR),
    INT_CONSTANT(EPOLLET),
    INT_CONSTANT(EPOLLEXCLUSIVE),
    INT_CONSTANT(EPOLLHUP),
    INT_CONSTANT(EPOLLIN),
    INT_CONSTANT(EPOLLMSG),
    INT_CONSTANT(EPOLLONESHOT),
    INT_CONSTANT(EPOLLOUT),
    INT_CONSTANT(EPOLLPRI),
    INT_CONSTANT(EPOLLRDBAND),
    INT_CONSTANT(EPOLLRDHUP),
    INT_CONSTANT(EPOLLRDNORM),
    INT_CONSTANT(EPOLLWRBAND),
    INT_CONSTANT(EPOLLWRNORM),
    INT_CONSTANT(EPOLL_CLOEXEC),
    INT_CONSTANT(PIPE_BUF),
    INT_CONSTANT(POLLERR),
    INT_CONSTANT(POLLHUP),
    INT_CONSTANT(POLLIN),
    INT_CONSTANT(POLLMSG),
    INT_CONSTANT(POLLNVAL),
    INT_CONSTANT(POLLOUT),
    INT_CONSTANT(POLLPRI),
    INT_CONSTANT(POLLRDBAND),
    INT_CONSTANT(POLLRDHUP),
    INT_CONSTANT(POLLRDNORM),
    INT_CONSTANT(POLLWRBAND),
    INT_CONSTANT(POLLWRNORM),
    {0},
};

static bool initialize(Value module) {
    return module_add_steal(module, "error", as_value(OSError));
}

DEFINE_MODULE(select) = {
    .name = "select",
    .doc = "Wait until files are ready for input or output.",
    .functions = functions,
    .types = (Type *const[]){&epoll_type, NULL},
    .constants = constants,
    .initialize = initialize,
};
