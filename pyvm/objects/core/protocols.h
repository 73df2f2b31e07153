/* What can be asked of any value: the abstract operations behind statements and built-ins.
 *
 * On failure a function raises and returns NULL, false or -1, as its result type allows. */
#pragma once

#include "pyvm/objects/core/type.h"

Value value_repr(Value value);
Value value_ascii(Value value);
Value value_str(Value value);
/* format(); `spec` is a str, or NULL for an empty one. */
Value value_format(Value value, Value spec);
int64_t value_hash(Value value);
int value_truth(Value value);
/* The same for the result of a call, which may be FAILURE. */
int value_truth_steal(Value result);
int value_is_instance(Value value, Value classes);
int value_is_subclass(Value derived, Value classes);

/* Guards a container's repr against itself: 1 if it is already being shown, 0 if entered. */
int repr_enter(Value container);
void repr_leave(Value container);

/* Attributes. Names are str. */
Value value_get_attribute(Value value, Value name);
/* 1 and the attribute in `*result`, or 0 and NULL where an AttributeError would be raised. */
int value_find_attribute(Value value, Value name, Value *result);
/* 1 if the attribute is there and true, 0 if not, or -1 on failure. */
int value_attribute_is_true(Value value, Value name);
/* A NULL attribute deletes. */
MUST_USE bool value_set_attribute(Value value, Value name, Value attribute);
MUST_USE bool value_delete_attribute(Value value, Value name);
/* Looks in the type only, and binds. NULL with nothing raised if the type lacks it. */
Value value_find_special(Value value, Value name);
/* Like value_get_attribute, but may leave a method unbound, and then sets `*needs_self`. */
Value value_get_method(Value value, Value name, bool *needs_self);

/* object.__getattribute__, object.__setattr__ and object.__hash__, as slots. */
Value object_get_attribute(Value self, Value name);
bool object_set_attribute(Value self, Value name, Value value);
int64_t object_hash(Value self);
/* Binds what `type_lookup_peek` found to an instance, by __get__ if it has that. */
Value descriptor_bind(Value descriptor, Value instance);
/* dir(value): a sorted list. */
Value value_dir(Value value);
/* value.__getstate__(). */
Value value_get_state(Value value);

/* Containers. */
ssize_t value_length(Value value);
ssize_t value_length_hint(Value value, ssize_t fallback);
Value value_get_item(Value container, Value key);
/* 1 and the item in `*result`, or 0 and NULL where a KeyError would be raised. */
int value_find_item(Value mapping, Value key, Value *result);
MUST_USE bool value_set_item(Value container, Value key, Value item);
MUST_USE bool value_delete_item(Value container, Value key);
int value_contains(Value container, Value item);
bool value_is_sequence(Value value);
bool value_is_mapping(Value value);

/* Iteration. */
Value value_iter(Value iterable);
bool value_is_iterator(Value value);
bool value_is_iterable(Value value);
/* NULL with nothing raised at the end. */
Value iterator_next(Value iterator);
/* The `iter` slot of every iterator. */
Value iterator_self(Value self);

/* Releases the previous item and fetches the next; false at the end or on failure.
 *
 *     OWNED Value item = NULL;
 *     while (iterator_advance(iterator, &item)) ...
 *     if (error_pending()) return FAILURE; */
static inline bool iterator_advance(Value iterator, Value *item) {
    release(take(item));
    *item = iterator_next(iterator);
    return *item != NULL;
}
