/* set and frozenset. They iterate in CPython's order, which programs print and come to expect. */
#pragma once

#include "pyvm/objects/core/type.h"

extern Type set_type, frozenset_type;

static inline bool is_any_set(Value value) {
    return has_type_flag(value, TYPE_IS_SET | TYPE_IS_FROZENSET);
}

/* The iterable may be NULL. */
Value set_new(Value iterable);
Value frozenset_new(Value iterable);

ssize_t set_length(Value set);
/* Also fills a frozenset that nothing else holds yet. */
MUST_USE bool set_add(Value set, Value item);
MUST_USE bool set_update(Value set, Value iterable);
/* 1, 0, or -1 on failure. */
int set_contains(Value set, Value item);
int set_discard(Value set, Value item);
/* Lends the item at or after `*position`, which starts at 0. */
bool set_next(Value set, ssize_t *position, Value *item);
