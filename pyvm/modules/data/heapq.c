/* _heapq: binary heaps in lists. Items end up in the same places as with the library's Python
 * version, since programs print their heaps. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"

typedef enum { MIN_HEAP, MAX_HEAP } HeapKind;

/* Whether the item at `first` belongs above the one at `second`: 1, 0, or -1 on failure. */
static ALWAYS_INLINE int outranks(List *heap, ssize_t first, ssize_t second, HeapKind kind) {
    Value low = heap->items[kind == MIN_HEAP ? first : second];
    Value high = heap->items[kind == MIN_HEAP ? second : first];
    if (are_small_ints(low, high)) return item_less(low, high);
    ssize_t length = heap->length;
    int less = item_compare_slow(low, high, RELATION_LESS);
    if (LIKELY(less < 0 || heap->length == length)) return less;
    raise_error(RuntimeError, "list changed size during iteration");
    return -1;
}

static ALWAYS_INLINE void swap(List *heap, ssize_t first, ssize_t second) {
    Value item = heap->items[first];
    heap->items[first] = heap->items[second];
    heap->items[second] = item;
}

/* Lifts an item towards `top` for as long as it outranks its parent. */
static ALWAYS_INLINE bool lift(List *heap, ssize_t top, ssize_t index, HeapKind kind) {
    while (index > top) {
        ssize_t parent = (index - 1) >> 1;
        int rises = outranks(heap, index, parent, kind);
        if (rises <= 0) return rises == 0;
        swap(heap, index, parent);
        index = parent;
    }
    return true;
}

/* Drops an item to a leaf and lifts it back, which takes fewer comparisons than stopping early. */
static ALWAYS_INLINE bool settle_in(List *heap, ssize_t top, HeapKind kind) {
    ssize_t index = top, length = heap->length;
    for (ssize_t child; (child = 2 * index + 1) < length; index = child) {
        if (LIKELY(child + 1 < length)) {
            int keeps_left = outranks(heap, child, child + 1, kind);
            if (UNLIKELY(keeps_left < 0)) return false;
            child += 1 - keeps_left;
        }
        swap(heap, index, child);
    }
    return lift(heap, top, index, kind);
}

static bool settle(Value heap, ssize_t top, HeapKind kind) {
    return kind == MIN_HEAP ? settle_in(as_list(heap), top, MIN_HEAP)
                            : settle_in(as_list(heap), top, MAX_HEAP);
}

static Value raise_empty(void) {
    return raise_error(IndexError, "index out of range");
}

static Value replace_top(Value heap, Value item, HeapKind kind) {
    if (list_length(heap) == 0) return raise_empty();
    OWNED Value top = list_peek(heap, 0);
    as_list(heap)->items[0] = retain(item);
    return settle(heap, 0, kind) ? take(&top) : FAILURE;
}

static Value pop_top(Value heap, HeapKind kind) {
    if (list_length(heap) == 0) return raise_empty();
    OWNED Value last = list_pop(heap, list_length(heap) - 1);
    return list_length(heap) ? replace_top(heap, last, kind) : take(&last);
}

static Value arrange(Value heap, HeapKind kind) {
    for (ssize_t index = list_length(heap) / 2 - 1; index >= 0; index--)
        if (!settle(heap, index, kind)) return FAILURE;
    return NONE;
}

static Value heap_push(Value module, const Arg *args) {
    Value heap = args[0].value;
    return none_or_failure(list_append(heap, args[1].value) &&
                           lift(as_list(heap), 0, list_length(heap) - 1, MIN_HEAP));
}

static Value heap_push_pop(Value module, const Arg *args) {
    Value heap = args[0].value, item = args[1].value;
    int displaces = list_length(heap) ? item_less(list_peek(heap, 0), item) : 0;
    if (displaces < 0) return FAILURE;
    return displaces ? replace_top(heap, item, MIN_HEAP) : retain(item);
}

#define DEFINE_HEAP_FUNCTIONS(prefix, kind)                                                        \
    static Value prefix##_pop(Value module, const Arg *args) {                                     \
        return pop_top(args[0].value, kind);                                                       \
    }                                                                                              \
    static Value prefix##_replace(Value module, const Arg *args) {                                 \
        return replace_top(args[0].value, args[1].value, kind);                                    \
    }                                                                                              \
    static Value prefix##_arrange(Value module, const Arg *args) {                                 \
        return arrange(args[0].value, kind);                                                       \
    }

DEFINE_HEAP_FUNCTIONS(heap, MIN_HEAP)
DEFINE_HEAP_FUNCTIONS(max_heap, MAX_HEAP)

static const NativeDef functions[] = {
    {"heappush(heap: list, item, /)", heap_push, "Add an item to a heap."},
    {"heappop(heap: list, /)", heap_pop, "Remove a heap's least item and return it."},
    {"heapreplace(heap: list, item, /)", heap_replace, "Pop the least item, and then push one."},
    {"heappushpop(heap: list, item, /)", heap_push_pop, "Push an item, and then pop the least."},
    {"heapify(heap: list, /)", heap_arrange, "Arrange a list as a heap, in linear time."},
    {"_heappop_max(heap: list, /)", max_heap_pop, "As heappop, with the greatest item on top."},
    {"_heapreplace_max(heap: list, item, /)", max_heap_replace,
     "As heapreplace, with the greatest item on top."},
    {"_heapify_max(heap: list, /)", max_heap_arrange, "As heapify, with the greatest item on top."},
    {0},
};

DEFINE_MODULE(heapq) = {
    .name = "_heapq",
    .doc = "Priority queues kept in lists, with the least item at index 0.",
    .functions = functions,
};
