/* A ring buffer of values, for a queue inside another object. A zeroed one is empty. */
#pragma once

#include "pyvm/memory/collector.h"

typedef struct Ring {
    ssize_t length;
    Value *items;
    size_t head;     /* where item 0 is, before masking */
    size_t capacity; /* zero or a power of two */
} Ring;

static ALWAYS_INLINE Value *ring_slot(const Ring *ring, ssize_t index) {
    return &ring->items[(ring->head + (size_t)index) & (ring->capacity - 1)];
}

/* Makes room for `extra` more items. */
MUST_USE bool ring_reserve(Ring *ring, ssize_t extra);
void ring_shrink(Ring *ring);

/* At the back, or else at the front. */
MUST_USE static ALWAYS_INLINE bool ring_push(Ring *ring, Value item, bool back) {
    if (UNLIKELY((size_t)ring->length == ring->capacity) && !ring_reserve(ring, 1)) return false;
    ring->head -= !back;
    *ring_slot(ring, back ? ring->length : 0) = retain(item);
    ring->length++;
    return true;
}

/* The ring must not be empty. */
static ALWAYS_INLINE Value ring_pop(Ring *ring, bool back) {
    ring->length--;
    Value item = *ring_slot(ring, back ? ring->length : 0);
    ring->head += !back;
    if (UNLIKELY(ring->capacity > 1024 && (size_t)ring->length < ring->capacity / 8))
        ring_shrink(ring);
    return item;
}

/* These move the items on whichever side has fewer. */
MUST_USE bool ring_insert(Ring *ring, ssize_t index, Value item);
Value ring_remove(Ring *ring, ssize_t index);
/* Moves `count` items from the back to the front; a negative count goes the other way. */
void ring_rotate(Ring *ring, ssize_t count);
void ring_reverse(Ring *ring);

void ring_traverse(const Ring *ring, Visit visit, void *context);
void ring_clear(Ring *ring);
