/* collections.deque: a ring buffer, so both ends and every index are reached in constant time. */
#include "pyvm/modules/data/collections/deque.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/containers/walk.h"

static Ring *ring_of(Value self) {
    return &as_deque(self)->ring;
}

/* The ring, for a change that moves its items. */
static ALWAYS_INLINE Ring *ring_to_change(Value self) {
    as_deque(self)->changes++;
    return ring_of(self);
}

static bool is_deque(Value value) {
    return is_instance(value, &deque_type);
}

static ssize_t deque_length(Value self) {
    return ring_of(self)->length;
}

static ALWAYS_INLINE bool push(Value self, Value item, bool back) {
    Ring *ring = ring_to_change(self);
    if (!ring_push(ring, item, back)) return false;
    if ((size_t)ring->length > as_deque(self)->limit) release(ring_pop(ring, !back));
    return true;
}

static ALWAYS_INLINE Value pop(Value self, bool back) {
    if (deque_length(self) == 0) return raise_error(IndexError, "pop from an empty deque");
    return ring_pop(ring_to_change(self), back);
}

static bool extend(Value self, Value iterable, bool back) {
    OWNED Value source = iterable == self ? list_from_iterable(self) : retain(iterable);
    if (!source) return false;
    FOR_EACH (each, source)
        if (!push(self, each.item, back)) return false;
    return !error_pending();
}

static void deque_traverse(Value self, Visit visit, void *context) {
    ring_traverse(ring_of(self), visit, context);
}

static void deque_clear(Value self) {
    if (deque_length(self) > 0) as_deque(self)->changes++;
    ring_clear(ring_of(self));
}

static Value deque_create(Value type, const Arg *args) {
    Deque *deque = object_new(as_type(type));
    if (deque) deque->limit = SIZE_MAX;
    return as_value(deque);
}

static Value deque_initialize(Value self, const Arg *args) {
    ssize_t limit = -1;
    if (args[1].value != NONE) {
        if (!is_int(args[1].value)) return raise_error(TypeError, "an integer is required");
        if (!value_to_ssize(args[1].value, OverflowError, &limit)) return FAILURE;
        if (limit < 0) return raise_error(ValueError, "maxlen must be non-negative");
    }
    as_deque(self)->limit = (size_t)limit;
    deque_clear(self);
    return none_or_failure(extend(self, args[0].value, true));
}

static Value deque_construct(const Call *call) {
    if (call->keywords || call->count > 1) return NOT_IMPLEMENTED;
    OWNED Value deque = deque_create(as_value(&deque_type), NULL);
    return deque && (!call->count || extend(deque, call->items[0], true)) ? take(&deque) : FAILURE;
}

static bool is_bounded(Value self) {
    return as_deque(self)->limit != SIZE_MAX;
}

static Value deque_get_limit(Value self) {
    return is_bounded(self) ? int_from_unsigned(as_deque(self)->limit) : NONE;
}

static Value copy_exact(Value self) {
    const Ring source = as_deque(self)->ring;
    OWNED Deque *copy = object_new(&deque_type);
    if (!copy || !ring_reserve(&copy->ring, source.length)) return FAILURE;
    for (ssize_t index = 0; index < source.length; index++)
        copy->ring.items[index] = retain(*ring_slot(&source, index));
    copy->ring.length = source.length;
    copy->limit = as_deque(self)->limit;
    return as_value(take(&copy));
}

static Value deque_copy(Value self, const Arg *args) {
    if (has_type(self, &deque_type)) return copy_exact(self);
    OWNED Value limit = deque_get_limit(self);
    if (!limit) return FAILURE;
    const Call call = {(const Value[]){self, limit}, 1 + is_bounded(self)};
    OWNED Value copy = value_call(as_value(type_of(self)), &call);
    if (!copy || is_deque(copy)) return take(&copy);
    return raise_error(TypeError, "%T() must return a deque, not %T", self, copy);
}

static Value deque_iter(Value self) {
    return deque_iterator_new(&deque_iterator_type, self);
}

static Value deque_show(Value self) {
    OWNED Value items = list_from_iterable(self);
    if (!items) return FAILURE;
    const char *name = type_short_name(type_of(self));
    if (!is_bounded(self)) return str_printf("%s(%R)", name, items);
    return str_printf("%s(%R, maxlen=%zu)", name, items, as_deque(self)->limit);
}

static Value deque_repr(Value self) {
    return container_repr(self, "[...]", deque_show);
}

static Value deque_compare(Value self, Value other, Relation relation) {
    if (!is_deque(other)) return NOT_IMPLEMENTED;
    if (relation_is_equality(relation) && deque_length(self) != deque_length(other))
        return bool_from(relation == RELATION_NOT_EQUAL);
    OWNED Value left = list_from_iterable(self);
    OWNED Value right = left ? list_from_iterable(other) : FAILURE;
    return right ? sequence_compare(left, right, relation) : FAILURE;
}

/* As `sequence_find`, for bounds within the deque. A change meanwhile raises `complaint`. */
static ssize_t find(Value self, Value wanted, ssize_t start, ssize_t stop, Type *complaint) {
    size_t changes = as_deque(self)->changes;
    for (ssize_t index = start; index < stop; index++) {
        int equal = item_equal(*ring_slot(ring_of(self), index), wanted);
        if (equal >= 0 && as_deque(self)->changes != changes) {
            raise_error(complaint, "deque mutated during iteration");
            return SEQUENCE_FAILED;
        }
        if (equal) return equal < 0 ? SEQUENCE_FAILED : index;
    }
    return SEQUENCE_ABSENT;
}

static int deque_contains(Value self, Value item) {
    ssize_t index = find(self, item, 0, deque_length(self), RuntimeError);
    return index == SEQUENCE_FAILED ? -1 : index >= 0;
}

static Value deque_count(Value self, const Arg *args) {
    for (ssize_t count = 0, index = -1;; count++) {
        index = find(self, args[0].value, index + 1, deque_length(self), RuntimeError);
        if (index < 0) return index == SEQUENCE_FAILED ? FAILURE : small_int(count);
    }
}

static Value raise_absent(Value item) {
    return raise_error(ValueError, "%R is not in deque", item);
}

static Value deque_index(Value self, const Arg *args) {
    SliceRange range = {args[1].integer, args[2].integer, 1};
    slice_fit(&range, deque_length(self));
    ssize_t index = find(self, args[0].value, range.start, range.stop, RuntimeError);
    return index == SEQUENCE_ABSENT ? raise_absent(args[0].value) : int_or_failure(index);
}

static Value deque_remove(Value self, const Arg *args) {
    ssize_t index = find(self, args[0].value, 0, deque_length(self), IndexError);
    if (index < 0) return index == SEQUENCE_ABSENT ? raise_absent(args[0].value) : FAILURE;
    release(ring_remove(ring_to_change(self), index));
    return NONE;
}

/* The index that a subscript means, or -1 on failure. */
static ALWAYS_INLINE ssize_t resolve(Value self, Value key) {
    ssize_t index = small_int_value(key);
    if (!is_small_int(key)) {
        if (!value_has_index(key))
            raise_error(TypeError, "sequence index must be integer, not '%T'", key);
        if (error_pending() || !value_to_ssize(key, IndexError, &index)) return -1;
    }
    if (index < 0) index += deque_length(self);
    if ((size_t)index < (size_t)deque_length(self)) return index;
    raise_error(IndexError, "deque index out of range");
    return -1;
}

static Value deque_get_item(Value self, Value key) {
    ssize_t index = resolve(self, key);
    return index < 0 ? FAILURE : retain(*ring_slot(ring_of(self), index));
}

static bool deque_set_item(Value self, Value key, Value value) {
    ssize_t index = resolve(self, key);
    if (index < 0) return false;
    if (value)
        replace(ring_slot(ring_of(self), index), value);
    else
        release(ring_remove(ring_to_change(self), index));
    return true;
}

static Value deque_concat_in_place(Value self, Value other) {
    return extend(self, other, true) ? retain(self) : FAILURE;
}

static Value deque_concat(Value self, Value other) {
    if (!is_deque(other))
        return raise_error(TypeError, "can only concatenate deque (not \"%T\") to deque", other);
    OWNED Value copy = deque_copy(self, NULL);
    return copy ? deque_concat_in_place(copy, other) : FAILURE;
}

static Value deque_repeat_in_place(Value self, ssize_t times) {
    ssize_t length = deque_length(self);
    if (times <= 0) deque_clear(self);
    if (times <= 1 || length == 0) return retain(self);
    ssize_t total = sequence_repeated_length(length, times);
    if (total < 0) return FAILURE;
    if ((size_t)total > as_deque(self)->limit) total = (ssize_t)as_deque(self)->limit;
    Ring *ring = ring_to_change(self);
    if (total > length && !ring_reserve(ring, total - length)) return FAILURE;
    /* A bounded deque keeps the end of the repetition, so that is built backwards. */
    while (ring->length < total)
        if (!ring_push(ring, *ring_slot(ring, length - 1), false)) return FAILURE;
    return retain(self);
}

static Value deque_repeat(Value self, ssize_t times) {
    OWNED Value copy = deque_copy(self, NULL);
    return copy ? deque_repeat_in_place(copy, times) : FAILURE;
}

static Value deque_append(Value self, const Arg *args) {
    return none_or_failure(push(self, args[0].value, true));
}

static Value deque_append_left(Value self, const Arg *args) {
    return none_or_failure(push(self, args[0].value, false));
}

static Value deque_pop(Value self, const Arg *args) {
    return pop(self, true);
}

static Value deque_pop_left(Value self, const Arg *args) {
    return pop(self, false);
}

static Value deque_extend(Value self, const Arg *args) {
    return none_or_failure(extend(self, args[0].value, true));
}

static Value deque_extend_left(Value self, const Arg *args) {
    return none_or_failure(extend(self, args[0].value, false));
}

static Value deque_insert(Value self, const Arg *args) {
    if ((size_t)deque_length(self) >= as_deque(self)->limit)
        return raise_error(IndexError, "deque already at its maximum size");
    SliceRange range = {args[0].integer, .step = 1};
    slice_fit(&range, deque_length(self));
    return none_or_failure(ring_insert(ring_to_change(self), range.start, args[1].value));
}

static Value deque_rotate(Value self, const Arg *args) {
    if (deque_length(self) > 1) ring_rotate(ring_to_change(self), args[0].integer);
    return NONE;
}

static Value deque_reverse(Value self, const Arg *args) {
    ring_reverse(ring_to_change(self));
    return NONE;
}

static Value deque_clear_method(Value self, const Arg *args) {
    deque_clear(self);
    return NONE;
}

static Value deque_reversed(Value self, const Arg *args) {
    return deque_iterator_new(&deque_reverse_iterator_type, self);
}

static Value deque_reduce(Value self, const Arg *args) {
    OWNED Value state = value_get_state(self);
    OWNED Value iterator = state ? value_iter(self) : FAILURE;
    if (!iterator) return FAILURE;
    if (!is_bounded(self)) return value_build("vvvv", type_of(self), EMPTY_TUPLE, state, iterator);
    return value_build("v(vV)vv", type_of(self), EMPTY_TUPLE, deque_get_limit(self), state,
                       iterator);
}

static Value deque_size(Value self, const Arg *args) {
    return container_size(self, ring_of(self)->capacity * sizeof(Value));
}

static const NativeDef deque_methods[] = {
    {"__new__(...)", deque_create},
    {"__init__(iterable=(), maxlen=None)", deque_initialize},
    {"append(item, /)", deque_append, "Add an item on the right."},
    {"appendleft(item, /)", deque_append_left, "Add an item on the left."},
    {"pop()", deque_pop, "Remove the rightmost item and return it."},
    {"popleft()", deque_pop_left, "Remove the leftmost item and return it."},
    {"extend(iterable, /)", deque_extend, "Add each item on the right."},
    {"extendleft(iterable, /)", deque_extend_left, "Add each item on the left, in turn."},
    {"insert(index: index, value, /)", deque_insert, "Add a value before an index."},
    {"remove(value, /)", deque_remove, "Remove the first item that equals a value."},
    {"index(value, start: bound = 0, stop: bound = 9223372036854775807, /)", deque_index,
     "Return the first index of a value, or raise ValueError."},
    {"count(value, /)", deque_count, "Return how many items equal a value."},
    {"rotate(n: index = 1, /)", deque_rotate, "Move n items from the right end to the left."},
    {"reverse()", deque_reverse, "Turn the deque around in place."},
    {"clear()", deque_clear_method, "Remove every item."},
    {"copy()", deque_copy, "Return a new deque of the same items."},
    {"__copy__()", deque_copy},
    {"__reversed__()", deque_reversed, "Iterate from right to left."},
    {"__reduce__()", deque_reduce},
    {"__sizeof__()", deque_size, "Return the bytes of memory in use."},
    CLASS_GETITEM_METHOD,
    {0},
};

static const PropertyDef deque_properties[] = {
    {"maxlen", deque_get_limit, .doc = "The most items that are kept, or None."},
    {0},
};

DEFINE_TYPE(deque_type) = {
    TYPE_HEADER("collections.deque"),
    .doc = "A sequence that grows and shrinks quickly at both ends.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS | TYPE_UNHASHABLE | TYPE_MATCH_SEQUENCE,
    .size = sizeof(Deque),
    .traverse = deque_traverse,
    .clear = deque_clear,
    .repr = deque_repr,
    .compare = deque_compare,
    .iter = deque_iter,
    .length = deque_length,
    .get_item = deque_get_item,
    .set_item = deque_set_item,
    .contains = deque_contains,
    .concat = deque_concat,
    .concat_in_place = deque_concat_in_place,
    .repeat = deque_repeat,
    .repeat_in_place = deque_repeat_in_place,
    .construct = deque_construct,
    .methods = deque_methods,
    .properties = deque_properties,
};
