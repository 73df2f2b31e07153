/* A list's storage. Items that a change removes are released last, once the list is whole again,
 * because releasing can run code that looks at it. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_iterator.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/containers/set/set_table.h"
#include "pyvm/objects/containers/walk.h"

Value list_new(ssize_t capacity) {
    Value *items = NULL;
    if (capacity > 0) {
        items = capacity <= INT32_MAX ? memory_allocate((size_t)capacity * sizeof(Value))
                                      : memory_allocate_array((size_t)capacity, sizeof(Value));
        if (UNLIKELY(!items)) return FAILURE;
    }
    List *list = collector_allocate(sizeof(List));
    if (UNLIKELY(!list)) {
        memory_free(items);
        return FAILURE;
    }
    *list = (List){{1, &list_type}, .items = items, .capacity = capacity};
    return as_value(list);
}

Value list_from_array(const Value *items, ssize_t length) {
    Value list = list_new(length);
    if (!list) return FAILURE;
    items_copy(as_list(list)->items, items, length);
    as_list(list)->length = length;
    return list;
}

Value list_from_array_steal(const Value *items, ssize_t length) {
    Value list = list_new(length);
    if (UNLIKELY(!list)) {
        items_release(items, length);
        return FAILURE;
    }
    for (ssize_t index = 0; index < length; index++)
        as_list(list)->items[index] = items[index];
    as_list(list)->length = length;
    return list;
}

Value list_from_iterable(Value iterable) {
    if (is_exact_sequence(iterable))
        return list_from_array(sequence_items(iterable), sequence_length(iterable));
    OWNED Value list = list_new(0);
    return list && list_extend(list, iterable) ? take(&list) : FAILURE;
}

Value list_slice(Value list, ssize_t start, ssize_t end) {
    return end > start ? list_from_array(as_list(list)->items + start, end - start) : list_new(0);
}

static bool set_capacity(List *list, ssize_t capacity) {
    Value *items = memory_resize_array(list->items, (size_t)capacity, sizeof(Value));
    if (!items) return false;
    list->items = items;
    list->capacity = capacity;
    return true;
}

/* Short lists double, since moving them costs more than their slack. The system moves a long one
 * without copying it, so there the slack matters more. */
static ssize_t grown_capacity(ssize_t length) {
    if (length < 4) return 4;
    if (length < 32) return 2 * length;
    return length + (length < 32768 ? length / 2 : length / 8);
}

bool list_reserve(Value list, ssize_t extra) {
    List *self = as_list(list);
    if (extra <= self->capacity - self->length || extra == 0) return true;
    ssize_t needed, grown = grown_capacity(self->length);
    if (__builtin_add_overflow(self->length, extra, &needed)) return raise_memory_error();
    return set_capacity(self, self->length == 0 || needed > grown ? needed : grown);
}

static ALWAYS_INLINE void give_back_slack(List *list) {
    if (LIKELY(list->length >= list->capacity / 4 || list->capacity <= 32)) return;
    if (!set_capacity(list, grown_capacity(list->length))) error_clear();
}

/* Most lists stay short, and then the items always move to another pool. */
static ALWAYS_INLINE bool grow_full(List *list) {
    ssize_t capacity = grown_capacity(list->length);
    if (capacity > POOL_SMALL_LIMIT / (ssize_t)sizeof(Value)) return set_capacity(list, capacity);
    Value *items = memory_allocate((size_t)capacity * sizeof(Value));
    if (UNLIKELY(!items)) return false;
    if (list->length) memcpy(items, list->items, (size_t)list->length * sizeof(Value));
    memory_free(list->items);
    list->items = items;
    list->capacity = capacity;
    return true;
}

bool list_grow_and_append_steal(Value list, Value item) {
    List *self = as_list(list);
    if (UNLIKELY(!grow_full(self))) {
        release(item);
        return false;
    }
    self->items[self->length++] = item;
    return true;
}

/* Moves the items from `start` on so that they begin at `target`. There must be room. */
static void move_tail(List *list, ssize_t start, ssize_t target) {
    ssize_t count = list->length - start;
    if (count > 0 && start != target)
        memmove(list->items + target, list->items + start, (size_t)count * sizeof(Value));
    list->length = target + count;
}

bool list_insert(Value list, ssize_t index, Value item) {
    List *self = as_list(list);
    if (index < 0) index = index + self->length < 0 ? 0 : index + self->length;
    if (index >= self->length) return list_append(list, item);
    if (!list_reserve(list, 1)) return false;
    move_tail(self, index, index + 1);
    self->items[index] = retain(item);
    return true;
}

Value list_pop(Value list, ssize_t index) {
    List *self = as_list(list);
    Value item = self->items[index];
    move_tail(self, index + 1, index);
    give_back_slack(self);
    return item;
}

void list_clear(Value list) {
    List *self = as_list(list);
    if (!self->items) return;
    Value *items = take(&self->items);
    ssize_t length = self->length;
    self->length = self->capacity = 0;
    items_release_backwards(items, length);
    memory_free(items);
}

void list_reverse(Value list) {
    items_reverse(as_list(list)->items, list_length(list));
}

static bool extend_by_sequence(List *list, Value sequence) {
    ssize_t count = sequence_length(sequence);
    if (count == 0) return true;
    if (!list_reserve(as_value(list), count)) return false;
    items_copy(list->items + list->length, sequence_items(sequence), count);
    list->length += count;
    return true;
}

static bool extend_by_range(List *list, RangeIterator *range) {
    int64_t count = range->remaining, number = range->next, step = range->step;
    if (!list_reserve(as_value(list), count)) return false;
    Value *items = list->items;
    for (ssize_t index = list->length, end = index + count; index < end; index++, number += step)
        items[index] = small_int(number);
    list->length += count;
    range->next = number;
    range->remaining = 0;
    return true;
}

static bool extend_by_set(List *list, Value set) {
    if (!list_reserve(as_value(list), set_length(set))) return false;
    if (set_length(set) > 0) set_copy_items(list->items + list->length, as_set(set));
    list->length += set_length(set);
    return true;
}

static ALWAYS_INLINE bool extend_by_span(List *list, Span span) {
    if (!list_reserve(as_value(list), span.length)) return false;
    Value *items = list->items;
    ssize_t length = list->length, end = length + span.length;
    for (ssize_t index = 0; length < end; index++, length++) {
        uint32_t unit = span_at(span, index);
        if (!(items[length] =
                  span.family == FAMILY_STR ? str_from_character(unit) : small_int(unit)))
            break;
    }
    list->length = length;
    return length == end;
}

static bool extend_by_iterator(List *list, Value iterator, Value iterable) {
    if (has_type(iterable, &range_type) && has_type(iterator, &range_iterator_type))
        return extend_by_range(list, (RangeIterator *)iterator);
    ssize_t hint = value_length_hint(iterable, 8);
    if (hint < 0) return false;
    /* A hint too large to add to the length is taken for a wrong one. */
    if (hint <= SSIZE_MAX - list->length && !list_reserve(as_value(list), hint)) return false;
    for (Value item; (item = iterator_step(iterator));)
        if (!list_append_steal(as_value(list), item)) return false;
    if (!iterator_has_ended()) return false;
    give_back_slack(list);
    return true;
}

bool list_extend(Value list, Value iterable) {
    List *self = as_list(list);
    if (is_exact_sequence(iterable) || iterable == list) return extend_by_sequence(self, iterable);
    if (has_type(iterable, &set_type) || has_type(iterable, &frozenset_type))
        return extend_by_set(self, iterable);
    if (is_exact_str(iterable)) return extend_by_span(self, str_span(iterable));
    if (has_type(iterable, &bytes_type)) return extend_by_span(self, span_of(iterable));
    DictPart part;
    Value dict = dict_source_peek(iterable, &part);
    if (dict) return dict_append_parts(dict, part, list);
    OWNED Value iterator = value_iter(iterable);
    return iterator && extend_by_iterator(self, iterator, iterable);
}

Value list_get_slice(Value list, SliceRange *range) {
    slice_fit(range, list_length(list));
    Value result = list_new(range->length);
    if (!result) return FAILURE;
    sequence_copy_slice(as_list(result)->items, list, range);
    as_list(result)->length = range->length;
    return result;
}

/* Items taken out of a list, released when the scope ends. */
typedef struct Removed {
    Value *items;
    ssize_t count;
    Value storage[16];
} Removed;

static void removed_release(Removed *removed) {
    items_release_backwards(removed->items, removed->count);
    if (removed->items != removed->storage) memory_free(removed->items);
}

static bool removed_take(Removed *removed, const List *list, const SliceRange *range) {
    removed->count = 0;
    removed->items = removed->storage;
    if (range->length > (ssize_t)COUNT_OF(removed->storage))
        removed->items = memory_allocate_array((size_t)range->length, sizeof(Value));
    if (!removed->items) return false;
    for (ssize_t index = 0; index < range->length; index++)
        removed->items[index] = list->items[range->start + index * range->step];
    removed->count = range->length;
    return true;
}

/* Copies the source over items that need no releasing; false, with nothing done, if one does. */
static bool overwrite_words(List *list, ssize_t start, Value source) {
    ssize_t count = sequence_length(source);
    for (ssize_t index = start; index < start + count; index++)
        if (is_object(list->items[index])) return false;
    if (count > 0) items_copy(list->items + start, sequence_items(source), count);
    return true;
}

static bool splice(List *list, const SliceRange *range, Value source) {
    ssize_t count = sequence_length(source);
    if (count == range->length && overwrite_words(list, range->start, source)) return true;
    if (count > range->length && !list_reserve(as_value(list), count - range->length)) return false;
    __attribute__((cleanup(removed_release))) Removed removed;
    if (!removed_take(&removed, list, range)) return false;
    move_tail(list, range->start + range->length, range->start + count);
    if (count > 0) items_copy(list->items + range->start, sequence_items(source), count);
    give_back_slack(list);
    return true;
}

static bool delete_stepped(List *list, SliceRange *range) {
    if (range->length == 0) return true;
    if (range->step < 0) {
        range->start += (range->length - 1) * range->step;
        range->step = -range->step;
    }
    __attribute__((cleanup(removed_release))) Removed removed;
    if (!removed_take(&removed, list, range)) return false;
    ssize_t source = range->start + 1, target = range->start;
    for (ssize_t gap = 1; gap < range->length; gap++, source++)
        for (ssize_t kept = 1; kept < range->step; kept++)
            list->items[target++] = list->items[source++];
    move_tail(list, source, target);
    give_back_slack(list);
    return true;
}

static bool assign_stepped(List *list, const SliceRange *range, Value source) {
    if (sequence_length(source) != range->length)
        return raise_error(ValueError,
                           "attempt to assign sequence of size %zd to extended slice of size %zd",
                           sequence_length(source), range->length);
    __attribute__((cleanup(removed_release))) Removed removed;
    if (!removed_take(&removed, list, range)) return false;
    const Value *items = sequence_items(source);
    for (ssize_t index = 0; index < range->length; index++)
        list->items[range->start + index * range->step] = retain(items[index]);
    return true;
}

/* The items to assign, in a sequence that does not share the list's storage. */
static Value assigned_items(Value list, Value iterable) {
    if (!iterable) return EMPTY_TUPLE;
    if (iterable == list) return list_slice(list, 0, list_length(list));
    return sequence_from_iterable(iterable, "must assign iterable to extended slice");
}

bool list_set_slice(Value list, SliceRange *range, Value iterable) {
    OWNED Value source = assigned_items(list, iterable);
    if (!source) return false;
    slice_fit(range, list_length(list));
    if (range->step == 1) return splice(as_list(list), range, source);
    if (!iterable) return delete_stepped(as_list(list), range);
    return assign_stepped(as_list(list), range, source);
}

bool list_replace_range(Value list, ssize_t start, ssize_t end, Value iterable) {
    return list_set_slice(list, &(SliceRange){start, end, 1}, iterable);
}
