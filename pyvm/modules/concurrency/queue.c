/* _queue: SimpleQueue. put() never blocks and runs no Python code, so a finalizer may call it. */
#include "pyvm/modules/concurrency/thread/latch.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/ring.h"

typedef struct SimpleQueue {
    Object header;
    Ring items;
    Latch arrival; /* getters wait to take it; it is let go whenever there is an item for one */
} SimpleQueue;

static Type *empty_error;

static SimpleQueue *as_queue(Value value) {
    return (SimpleQueue *)value;
}

static Value queue_put(Value self, const Arg *args) {
    if (!ring_push(&as_queue(self)->items, args[0].value, true)) return FAILURE;
    if (as_queue(self)->arrival.is_held) latch_release(&as_queue(self)->arrival);
    return NONE;
}

static bool wait_for_item(SimpleQueue *queue, int64_t timeout) {
    int64_t deadline = timeout > 0 ? deadline_after(timeout) : 0;
    for (int64_t left = timeout; queue->items.length == 0;) {
        int outcome = latch_acquire(&queue->arrival, left, true);
        if (outcome < 0) return false;
        if (outcome == 0 && queue->items.length == 0) return raise_with(empty_error, NULL);
        if (timeout > 0) left = deadline_remaining(deadline);
    }
    return true;
}

static Value take_item(SimpleQueue *queue, int64_t timeout) {
    if (queue->items.length == 0 && !wait_for_item(queue, timeout)) return FAILURE;
    Value item = ring_pop(&queue->items, false);
    if (queue->items.length > 0 && queue->arrival.is_held) latch_release(&queue->arrival);
    return item;
}

static Value queue_get(Value self, const Arg *args) {
    int64_t timeout = args[0].truth ? WAIT_FOREVER : 0;
    if (args[0].truth && args[1].value != NONE) {
        if (!timeout_from_seconds(args[1].value, &timeout)) return FAILURE;
        if (timeout < 0) return raise_error(ValueError, "'timeout' must be a non-negative number");
    }
    return take_item(as_queue(self), timeout);
}

static Value queue_get_now(Value self, const Arg *args) {
    return take_item(as_queue(self), 0);
}

static Value queue_is_empty(Value self, const Arg *args) {
    return bool_from(as_queue(self)->items.length == 0);
}

static Value queue_size(Value self, const Arg *args) {
    return small_int(as_queue(self)->items.length);
}

static Value queue_create(Value type, const Arg *args) {
    const Call *call = args[0].rest;
    bool has_own_init = type_overrides(as_type(type), &object_type, NAME(__init__));
    if (has_own_init || (call->count == 0 && !call->keywords)) return object_new(as_type(type));
    return raise_error(TypeError, "SimpleQueue() takes no %s arguments",
                       call->count ? "positional" : "keyword");
}

static void queue_traverse(Value self, Visit visit, void *context) {
    ring_traverse(&as_queue(self)->items, visit, context);
}

static void queue_clear(Value self) {
    ring_clear(&as_queue(self)->items);
}

static const NativeDef queue_methods[] = {
    {"__new__(...)", queue_create},
    {"put(item, block=True, timeout=None)", queue_put, "Add an item, which never has to wait."},
    {"put_nowait(item)", queue_put, "Add an item."},
    {"get(block: bool = True, timeout=None)", queue_get,
     "Remove and return the oldest item, or raise Empty if none comes in time."},
    {"get_nowait()", queue_get_now, "Remove and return the oldest item, or raise Empty."},
    {"empty()", queue_is_empty, "Say whether there is no item just now."},
    {"qsize()", queue_size, "Return how many items there are just now."},
    CLASS_GETITEM_METHOD,
    {0},
};

DEFINE_TYPE(simple_queue_type) = {
    TYPE_HEADER("_queue.SimpleQueue"),
    .doc = "An unbounded first-in, first-out queue between threads.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(SimpleQueue),
    .traverse = queue_traverse,
    .clear = queue_clear,
    .methods = queue_methods,
};

static bool initialize(Value module) {
    return module_add_exception(module, &empty_error, "_queue.Empty", Exception,
                                "A queue had no item to give.");
}

static Type *const types[] = {&simple_queue_type, NULL};

DEFINE_MODULE(queue) = {
    .name = "_queue",
    .doc = "The native part of the queue module.",
    .types = types,
    .initialize = initialize,
};
