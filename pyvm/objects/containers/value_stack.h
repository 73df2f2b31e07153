/* A growing stack that owns its values, and that Python code cannot reach. All zeros is empty. */
#pragma once

#include "pyvm/memory/value.h"

typedef struct ValueStack {
    Value *items;
    ssize_t count, capacity;
} ValueStack;

MUST_USE bool value_stack_grow(ValueStack *stack);
void value_stack_free(ValueStack *stack);

/* A NULL value means that making it failed. */
MUST_USE static ALWAYS_INLINE bool value_stack_push_steal(ValueStack *stack, Value value) {
    if (!value) return false;
    if (UNLIKELY(stack->count == stack->capacity) && !value_stack_grow(stack)) {
        release(value);
        return false;
    }
    stack->items[stack->count++] = value;
    return true;
}

static ALWAYS_INLINE void value_stack_drop(ValueStack *stack, ssize_t count) {
    while (count-- > 0)
        release_present(stack->items[--stack->count]);
}
