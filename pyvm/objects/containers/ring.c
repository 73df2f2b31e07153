/* Ring buffers. */
#include "pyvm/objects/containers/ring.h"
#include "pyvm/objects/api.h"

static bool set_capacity(Ring *ring, size_t capacity) {
    Value *items = memory_allocate_array(capacity, sizeof(Value));
    if (!items) return false;
    for (ssize_t index = 0; index < ring->length; index++)
        items[index] = *ring_slot(ring, index);
    memory_free(ring->items);
    *ring = (Ring){ring->length, items, 0, capacity};
    return true;
}

bool ring_reserve(Ring *ring, ssize_t extra) {
    size_t needed = (size_t)ring->length + (size_t)extra, capacity = 8;
    if (needed <= ring->capacity) return true;
    if (needed > (size_t)1 << 62) return raise_memory_error();
    while (capacity < needed)
        capacity *= 2;
    return set_capacity(ring, capacity);
}

void ring_shrink(Ring *ring) {
    if (!set_capacity(ring, ring->capacity / 4)) error_clear();
}

/* Moves one item to another index, and those between them one place towards where it was. */
static void carry(Ring *ring, ssize_t from, ssize_t to) {
    Value item = *ring_slot(ring, from);
    for (ssize_t step = from < to ? 1 : -1; from != to; from += step)
        *ring_slot(ring, from) = *ring_slot(ring, from + step);
    *ring_slot(ring, to) = item;
}

bool ring_insert(Ring *ring, ssize_t index, Value item) {
    bool back = index > ring->length / 2;
    if (!ring_push(ring, item, back)) return false;
    carry(ring, back ? ring->length - 1 : 0, index);
    return true;
}

Value ring_remove(Ring *ring, ssize_t index) {
    bool back = index > ring->length / 2;
    carry(ring, index, back ? ring->length - 1 : 0);
    return ring_pop(ring, back);
}

void ring_rotate(Ring *ring, ssize_t count) {
    ssize_t length = ring->length;
    if (length < 2) return;
    if (count >= length || count <= -length) count %= length;
    if (count > length / 2) count -= length;
    if (count < -(length / 2)) count += length;
    for (; count > 0; count--, ring->head--)
        *ring_slot(ring, -1) = *ring_slot(ring, length - 1);
    for (; count < 0; count++, ring->head++)
        *ring_slot(ring, length) = *ring_slot(ring, 0);
}

void ring_reverse(Ring *ring) {
    for (ssize_t low = 0, high = ring->length - 1; low < high; low++, high--) {
        Value item = *ring_slot(ring, low);
        *ring_slot(ring, low) = *ring_slot(ring, high);
        *ring_slot(ring, high) = item;
    }
}

void ring_traverse(const Ring *ring, Visit visit, void *context) {
    for (ssize_t index = 0; index < ring->length; index++)
        visit(*ring_slot(ring, index), context);
}

void ring_clear(Ring *ring) {
    Ring old = *ring;
    *ring = (Ring){0};
    for (ssize_t index = 0; index < old.length; index++)
        release(*ring_slot(&old, index));
    memory_free(old.items);
}
