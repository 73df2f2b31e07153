/* list, as Python code sees it. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/containers/sequence.h"

static void list_traverse(Value self, Visit visit, void *context) {
    for (ssize_t index = 0; index < list_length(self); index++)
        visit(list_peek(self, index), context);
}

static void list_destroy(Object *self) {
    List *list = (List *)self;
    items_release_backwards(list->items, list->length);
    memory_free(list->items);
    collector_free(self);
}

static Value list_show(Value self) {
    return sequence_repr(self, "[", "]");
}

static Value list_repr(Value self) {
    return container_repr(self, "[...]", list_show);
}

static Value list_compare(Value self, Value other, Relation relation) {
    return is_list(other) ? sequence_compare(self, other, relation) : NOT_IMPLEMENTED;
}

static Value list_iter(Value self) {
    return sequence_iterator_new(&list_iterator_type, self);
}

/* Counts a negative index from the end, and says whether it is then within the list. */
static bool resolve_index(Value self, ssize_t *index) {
    if (*index < 0) *index += list_length(self);
    return (size_t)*index < (size_t)list_length(self);
}

static Value list_get_item(Value self, Value key) {
    if (is_slice(key)) {
        SliceRange range;
        return slice_unpack(key, &range) ? list_get_slice(self, &range) : FAILURE;
    }
    ssize_t index;
    if (!sequence_subscript(key, "list", &index)) return FAILURE;
    if (!resolve_index(self, &index)) return raise_error(IndexError, "list index out of range");
    return retain(list_peek(self, index));
}

static bool list_set_item(Value self, Value key, Value value) {
    if (is_slice(key)) {
        SliceRange range;
        return slice_unpack(key, &range) && list_set_slice(self, &range, value);
    }
    ssize_t index;
    if (!sequence_subscript(key, "list", &index)) return false;
    if (!resolve_index(self, &index))
        return raise_error(IndexError, "list assignment index out of range");
    if (value)
        replace(&as_list(self)->items[index], value);
    else
        release(list_pop(self, index));
    return true;
}

static Value list_concat(Value self, Value other) {
    if (!is_list(other))
        return raise_error(TypeError, "can only concatenate list (not \"%T\") to list", other);
    ssize_t left = list_length(self), right = list_length(other);
    Value result = list_new(left + right);
    if (!result || left + right == 0) return result;
    items_copy(as_list(result)->items, as_list(self)->items, left);
    items_copy(as_list(result)->items + left, as_list(other)->items, right);
    as_list(result)->length = left + right;
    return result;
}

static Value list_concat_in_place(Value self, Value other) {
    return list_extend(self, other) ? retain(self) : FAILURE;
}

static Value list_repeat(Value self, ssize_t times) {
    ssize_t total = sequence_repeated_length(list_length(self), times);
    Value result = total < 0 ? FAILURE : list_new(total);
    if (!result) return FAILURE;
    sequence_copy_repeated(as_list(result)->items, as_list(self)->items, list_length(self), times);
    as_list(result)->length = total;
    return result;
}

static Value list_repeat_in_place(Value self, ssize_t times) {
    List *list = as_list(self);
    ssize_t length = list->length, total = sequence_repeated_length(length, times);
    if (total == 0) {
        list_clear(self);
        return retain(self);
    }
    if (total < 0 || !list_reserve(self, total - length)) return FAILURE;
    sequence_copy_repeated(list->items + length, list->items, length, times - 1);
    list->length = total;
    return retain(self);
}

static Value list_construct(const Call *call) {
    if (call->keywords || call->count > 1) return NOT_IMPLEMENTED;
    return call->count ? list_from_iterable(call->items[0]) : list_new(0);
}

static Value list_initialize(Value self, const Arg *args) {
    list_clear(self);
    return none_or_failure(list_extend(self, args[0].value));
}

static Value list_append_method(Value self, const Arg *args) {
    return none_or_failure(list_append(self, args[0].value));
}

static Value list_extend_method(Value self, const Arg *args) {
    return none_or_failure(list_extend(self, args[0].value));
}

static Value list_insert_method(Value self, const Arg *args) {
    return none_or_failure(list_insert(self, args[0].integer, args[1].value));
}

static Value list_pop_method(Value self, const Arg *args) {
    ssize_t index = args[0].integer;
    if (resolve_index(self, &index)) return list_pop(self, index);
    return raise_error(IndexError,
                       list_length(self) ? "pop index out of range" : "pop from empty list");
}

static Value list_remove_method(Value self, const Arg *args) {
    ssize_t index = sequence_find(self, args[0].value, 0, SSIZE_MAX);
    if (index == SEQUENCE_FAILED) return FAILURE;
    if (index == SEQUENCE_ABSENT) return raise_error(ValueError, "list.remove(x): x not in list");
    if (index < list_length(self)) release(list_pop(self, index));
    return NONE;
}

static Value list_index_method(Value self, const Arg *args) {
    ssize_t index = sequence_find(self, args[0].value, args[1].integer, args[2].integer);
    if (index == SEQUENCE_ABSENT)
        return raise_error(ValueError, "%R is not in list", args[0].value);
    return int_or_failure(index);
}

static Value list_clear_method(Value self, const Arg *args) {
    list_clear(self);
    return NONE;
}

static Value list_copy_method(Value self, const Arg *args) {
    return list_slice(self, 0, list_length(self));
}

static Value list_reverse_method(Value self, const Arg *args) {
    list_reverse(self);
    return NONE;
}

static Value list_sort_method(Value self, const Arg *args) {
    Value key = args[0].value == NONE ? NULL : args[0].value;
    return none_or_failure(list_sort(self, key, args[1].truth));
}

static Value list_reversed_method(Value self, const Arg *args) {
    return reverse_iterator_new(&list_reverse_iterator_type, self, list_length(self));
}

static Value list_size_method(Value self, const Arg *args) {
    ssize_t capacity = as_list(self)->capacity > 0 ? as_list(self)->capacity : 0;
    return container_size(self, (size_t)capacity * sizeof(Value));
}

static const NativeDef list_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(iterable=(), /)", list_initialize},
    {"append(object, /)", list_append_method, "Add an object at the end."},
    {"extend(iterable, /)", list_extend_method, "Add an iterable's items at the end."},
    {"insert(index: index, object, /)", list_insert_method, "Add an object before an index."},
    {"pop(index: index = -1, /)", list_pop_method, "Remove the item at an index and return it."},
    {"remove(value, /)", list_remove_method, "Remove the first item that equals a value."},
    {"index(value, start: bound = 0, stop: bound = 9223372036854775807, /)", list_index_method,
     "Return the first index of a value, or raise ValueError."},
    {"count(value, /)", sequence_count_method, "Return how many items equal a value."},
    {"clear()", list_clear_method, "Remove every item."},
    {"copy()", list_copy_method, "Return a new list of the same items."},
    {"reverse()", list_reverse_method, "Turn the list around in place."},
    {"sort(*, key=None, reverse: bool = False)", list_sort_method,
     "Sort in place, keeping equal items in their order."},
    {"__reversed__()", list_reversed_method, "Iterate from the last item to the first."},
    {"__sizeof__()", list_size_method, "Return the bytes of memory in use."},
    CLASS_GETITEM_METHOD,
    {0},
};

DEFINE_TYPE(list_type) = {
    TYPE_HEADER("list"),
    .doc = "A mutable sequence.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_IS_LIST | TYPE_UNHASHABLE | TYPE_MATCH_SELF |
             TYPE_MATCH_SEQUENCE,
    .size = sizeof(List),
    .traverse = list_traverse,
    .clear = list_clear,
    .destroy = list_destroy,
    .repr = list_repr,
    .compare = list_compare,
    .iter = list_iter,
    .length = sequence_length_slot,
    .get_item = list_get_item,
    .set_item = list_set_item,
    .contains = sequence_contains,
    .concat = list_concat,
    .concat_in_place = list_concat_in_place,
    .repeat = list_repeat,
    .repeat_in_place = list_repeat_in_place,
    .construct = list_construct,
    .methods = list_methods,
};
