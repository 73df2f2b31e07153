/* list. */
#pragma once

#include "pyvm/objects/core/type.h"

typedef struct List {
    Object header;
    ssize_t length;
    Value *items;
    ssize_t capacity;
} List;

extern Type list_type;

static inline bool is_list(Value value) {
    return has_type_flag(value, TYPE_IS_LIST);
}

static ALWAYS_INLINE List *as_list(Value value) {
    return (List *)value;
}

static ALWAYS_INLINE ssize_t list_length(Value list) {
    return as_list(list)->length;
}

/* Stale once Python code has run. */
static ALWAYS_INLINE Value list_peek(Value list, ssize_t index) {
    assert(index >= 0 && index < list_length(list));
    return as_list(list)->items[index];
}

/* An empty list with room for `capacity` items. */
Value list_new(ssize_t capacity);
Value list_from_array(const Value *items, ssize_t length);
Value list_from_array_steal(const Value *items, ssize_t length);
Value list_from_iterable(Value iterable);

MUST_USE bool list_grow_and_append_steal(Value list, Value item);

/* A NULL item means that making it failed. */
MUST_USE static ALWAYS_INLINE bool list_append_steal(Value list, Value item) {
    List *self = as_list(list);
    if (UNLIKELY(!item)) return false;
    if (UNLIKELY(self->length >= self->capacity)) return list_grow_and_append_steal(list, item);
    self->items[self->length++] = item;
    return true;
}

MUST_USE static inline bool list_append(Value list, Value item) {
    return list_append_steal(list, retain(item));
}

MUST_USE bool list_extend(Value list, Value iterable);
MUST_USE bool list_insert(Value list, ssize_t index, Value item);
/* Makes room for `extra` more items. */
MUST_USE bool list_reserve(Value list, ssize_t extra);
/* Removes an item, which must be there, and returns it. */
Value list_pop(Value list, ssize_t index);
void list_clear(Value list);
/* `list[start:end]`, for bounds within the list. */
Value list_slice(Value list, ssize_t start, ssize_t end);
/* `list[start:end] = iterable`, or `del` for NULL. */
MUST_USE bool list_replace_range(Value list, ssize_t start, ssize_t end, Value iterable);
/* `key` may be NULL. */
MUST_USE bool list_sort(Value list, Value key, bool reverse);
void list_reverse(Value list);
