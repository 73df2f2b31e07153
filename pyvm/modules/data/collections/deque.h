/* The inside of a deque. */
#pragma once

#include "pyvm/modules/data/collections/collections.h"
#include "pyvm/objects/containers/ring.h"

typedef struct Deque {
    Object header;
    Ring ring;
    size_t limit;   /* maxlen, or SIZE_MAX */
    size_t changes; /* counts those that move items, for iterators to notice */
} Deque;

static inline Deque *as_deque(Value value) {
    return (Deque *)value;
}

/* `type` is one of the two iterator types. */
Value deque_iterator_new(Type *type, Value deque);
