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

static size_t smallest(size_t first, size_t second, size_t third) {
    size_t least = first < second ? first : second;
    return least < third ? least : third;
}

/* Copies `count` items to other indexes, a stretch that does not wrap at a time. It starts with the
 * last if they go to a lower index, which lies after them once the ring is nearly full. */
static void move_items(const Ring *ring, ssize_t from, ssize_t to, ssize_t count) {
    while (count > 0) {
        ssize_t lead = to < from ? count - 1 : 0;
        size_t source = (size_t)(ring_slot(ring, from + lead) - ring->items);
        size_t target = (size_t)(ring_slot(ring, to + lead) - ring->items);
        size_t size =
            to < from ? smallest((size_t)count, source + 1, target + 1)
                      : smallest((size_t)count, ring->capacity - source, ring->capacity - target);
        size_t back = to < from ? size - 1 : 0;
        if (size == 1)
            ring->items[target] = ring->items[source];
        else
            memmove(ring->items + target - back, ring->items + source - back, size * sizeof(Value));
        count -= (ssize_t)size;
        if (to < from) continue;
        from += (ssize_t)size;
        to += (ssize_t)size;
    }
}

void ring_rotate(Ring *ring, ssize_t count) {
    ssize_t length = ring->length;
    if (length < 2) return;
    if (count >= length || count <= -length) count %= length;
    if (count > length / 2) count -= length;
    if (count < -(length / 2)) count += length;
    if (count > 0) move_items(ring, length - count, -count, count);
    if (count < 0) move_items(ring, 0, length, -count);
    ring->head -= (size_t)count;
}

void ring_reverse(Ring *ring) {
    const Ring fixed = *ring;
    for (ssize_t low = 0, high = fixed.length - 1; low < high;) {
        Value *front = ring_slot(&fixed, low), *back = ring_slot(&fixed, high);
        ssize_t size = (ssize_t)smallest((size_t)(high - low + 1) / 2,
                                         (size_t)(fixed.items + fixed.capacity - front),
                                         (size_t)(back - fixed.items + 1));
        for (ssize_t index = 0; index < size; index++) {
            Value item = front[index];
            front[index] = back[-index];
            back[-index] = item;
        }
        low += size;
        high -= size;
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
