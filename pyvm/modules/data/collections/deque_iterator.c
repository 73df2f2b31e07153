/* The iterators over a deque, forwards and backwards. */
#include "pyvm/modules/data/collections/deque.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/iterators/iterators.h"

typedef struct DequeIterator {
    Object header;
    Value deque;
    ssize_t remaining;
    size_t changes;
} DequeIterator;

Value deque_iterator_new(Type *type, Value deque) {
    DequeIterator *iterator = collector_allocate(sizeof(DequeIterator));
    if (!iterator) return FAILURE;
    const Deque *source = as_deque(deque);
    *iterator = (DequeIterator){{1, type}, retain(deque), source->ring.length, source->changes};
    return as_value(iterator);
}

static ALWAYS_INLINE Value step(Value self, bool reversed) {
    DequeIterator *iterator = (DequeIterator *)self;
    const Deque *deque = as_deque(iterator->deque);
    if (!deque || (reversed && iterator->remaining == 0)) return NULL;
    if (deque->changes != iterator->changes) {
        iterator->remaining = 0;
        return raise_error(RuntimeError, "deque mutated during iteration");
    }
    if (iterator->remaining == 0) return NULL;
    ssize_t later = --iterator->remaining;
    return retain(*ring_slot(&deque->ring, reversed ? later : deque->ring.length - 1 - later));
}

static Value forward_next(Value self) {
    return step(self, false);
}

static Value reverse_next(Value self) {
    return step(self, true);
}

static Value iterator_create(Value type, const Arg *args) {
    if (!is_instance(args[0].value, &deque_type))
        return raise_error(TypeError, "argument 1 must be collections.deque, not %T",
                           args[0].value);
    DequeIterator *iterator = (DequeIterator *)deque_iterator_new(as_type(type), args[0].value);
    ssize_t skipped = args[1].integer;
    if (iterator && skipped > 0)
        iterator->remaining = skipped < iterator->remaining ? iterator->remaining - skipped : 0;
    return as_value(iterator);
}

static Value iterator_hint(Value self, const Arg *args) {
    return small_int(((DequeIterator *)self)->remaining);
}

static Value iterator_reduce(Value self, const Arg *args) {
    const DequeIterator *iterator = (DequeIterator *)self;
    ssize_t passed = as_deque(iterator->deque)->ring.length - iterator->remaining;
    return value_build("v(vn)", type_of(self), iterator->deque, passed);
}

static const NativeDef iterator_methods[] = {
    {"__new__(deque, index: index = 0, /)", iterator_create},
    {"__length_hint__()", iterator_hint},
    {"__reduce__()", iterator_reduce},
    {0},
};

DEFINE_TYPE(deque_iterator_type) = {
    TYPE_HEADER("collections._deque_iterator"),
    ITERATOR_LAYOUT(DequeIterator, deque, deque),
    .flags = TYPE_COLLECTED,
    .next = forward_next,
    .methods = iterator_methods,
};

DEFINE_TYPE(deque_reverse_iterator_type) = {
    TYPE_HEADER("collections._deque_reverse_iterator"),
    ITERATOR_LAYOUT(DequeIterator, deque, deque),
    .flags = TYPE_COLLECTED,
    .next = reverse_next,
    .methods = iterator_methods,
};
