/* What lists and tuples have in common. A "sequence" here is an instance of either. */
#pragma once

#include <limits.h>

#include "pyvm/objects/containers/list/list.h"
#include "pyvm/objects/containers/slice.h"
#include "pyvm/objects/containers/tuple/tuple.h"
#include "pyvm/objects/exceptions/error.h"

static ALWAYS_INLINE bool is_exact_sequence(Value value) {
    return has_type(value, &list_type) || has_type(value, &tuple_type);
}

/* Both structs keep it in the same place. */
static ALWAYS_INLINE ssize_t sequence_length(Value sequence) {
    _Static_assert(offsetof(List, length) == offsetof(Tuple, length), "lengths line up");
    return as_tuple(sequence)->length;
}

/* Stale once Python code has run. */
static ALWAYS_INLINE Value *sequence_items(Value sequence) {
    bool is_inline = as_object(sequence)->type->flags & TYPE_IS_TUPLE;
    return is_inline ? tuple_items(sequence) : as_list(sequence)->items;
}

/* An exact tuple that is any longer has one more word, for its hash; that is 0 until it is known.
 */
enum { LONGEST_PLAIN_TUPLE = 32 };

static ALWAYS_INLINE size_t tuple_size(ssize_t length) {
    return sizeof(Tuple) + (size_t)length * sizeof(Value);
}

/* A tuple whose items must all be set before any Python code runs. */
static ALWAYS_INLINE Value tuple_allocate(ssize_t length) {
    if (UNLIKELY(length == 0)) return EMPTY_TUPLE;
    if (UNLIKELY((size_t)length > SSIZE_MAX / sizeof(Value) - 4)) return raise_memory_error();
    bool keeps_hash = length > LONGEST_PLAIN_TUPLE;
    Tuple *tuple = collector_allocate(tuple_size(length + keeps_hash));
    if (UNLIKELY(!tuple)) return FAILURE;
    if (keeps_hash) tuple->items[length] = NULL;
    tuple->header = (Object){1, &tuple_type};
    tuple->length = length;
    return as_value(tuple);
}

/* The iterable itself if it is exactly a list or a tuple, or else a list of its items. If it is not
 * iterable, `message` (which may be NULL) replaces the text of the TypeError. */
Value sequence_from_iterable(Value iterable, const char *message);

enum { SEQUENCE_ABSENT = -1, SEQUENCE_FAILED = -2 };

/* The first index of an item, as `index(item, start, stop)` finds it, or one of the above. */
ssize_t sequence_find(Value sequence, Value item, ssize_t start, ssize_t stop);
Value sequence_compare(Value left, Value right, Relation relation);
/* The same for two tuples: 1, 0, or -1 on failure. */
int tuple_compare_truth(Value left, Value right, Relation relation);
/* The items between two brackets. */
Value sequence_repr(Value sequence, const char *opening, const char *closing);

/* Converts a subscript that is not a slice; `kind` names the container in the error. */
MUST_USE bool sequence_subscript(Value key, const char *kind, ssize_t *index);
/* Copies the items that a fitted slice selects. */
void sequence_copy_slice(Value *target, Value sequence, const SliceRange *range);
/* `length * times`, or -1 with MemoryError raised. */
ssize_t sequence_repeated_length(ssize_t length, ssize_t times);
/* Fills `target` with `times` copies of the items. */
void sequence_copy_repeated(Value *target, const Value *items, ssize_t length, ssize_t times);

/* Slots and methods of both types. */
ssize_t sequence_length_slot(Value sequence);
int sequence_contains(Value sequence, Value item);
Value sequence_count_method(Value sequence, const Arg *args);

/* An instance of a Python subclass of tuple. */
Value tuple_subclass_new(Type *type, const Value *items, ssize_t length);
/* `list[slice]` and `list[slice] = iterable` (`del` for NULL), for bounds not yet fitted. */
Value list_get_slice(Value list, SliceRange *range);
MUST_USE bool list_set_slice(Value list, SliceRange *range, Value iterable);
