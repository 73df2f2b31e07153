/* Generators, coroutines and asynchronous generators. */
#pragma once

#include "pyvm/objects/core/type.h"

extern Type generator_type, coroutine_type, async_generator_type;

/* Whether the interpreter can send into it directly. */
static inline bool is_generator_or_coroutine(Value value) {
    return has_type(value, &generator_type) || has_type(value, &coroutine_type);
}

typedef enum { SEND_FAILED, SEND_YIELDED, SEND_RETURNED } SendOutcome;

/* Sends a value into any iterator, as `yield from` does. A return makes no StopIteration. */
SendOutcome iterator_send(Value iterator, Value sent, Value *result);

/* The iterator that `await value` drives. */
Value value_awaitable(Value value);
