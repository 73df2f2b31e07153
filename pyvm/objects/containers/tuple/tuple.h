/* tuple. */
#pragma once

#include "pyvm/objects/core/type.h"

typedef struct Tuple {
    Object header;
    ssize_t length;
    Value items[];
} Tuple;

extern Type tuple_type;
extern Tuple empty_tuple;

#define EMPTY_TUPLE ((Value)&empty_tuple)

static inline bool is_tuple(Value value) {
    return has_type_flag(value, TYPE_IS_TUPLE);
}

static ALWAYS_INLINE Tuple *as_tuple(Value value) {
    return (Tuple *)value;
}

static ALWAYS_INLINE ssize_t tuple_length(Value tuple) {
    return as_tuple(tuple)->length;
}

static ALWAYS_INLINE Value *tuple_items(Value tuple) {
    return as_tuple(tuple)->items;
}

static ALWAYS_INLINE Value tuple_peek(Value tuple, ssize_t index) {
    assert(index >= 0 && index < tuple_length(tuple));
    return as_tuple(tuple)->items[index];
}

/* Its items are NULL, for the caller to fill in. */
Value tuple_new(ssize_t length);
Value tuple_from_array(const Value *items, ssize_t length);
Value tuple_from_array_steal(const Value *items, ssize_t length);
Value tuple_from_iterable(Value iterable);

/* `tuple[start:end]`, for bounds within the tuple. */
Value tuple_slice(Value tuple, ssize_t start, ssize_t end);
/* Either may be NULL, which means that making it failed. */
Value tuple_pair_steal(Value first, Value second);

/* `TUPLE(a, b)` */
#define TUPLE(...)                                                                                 \
    tuple_from_array((const Value[]){__VA_ARGS__},                                                 \
                     sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value))
