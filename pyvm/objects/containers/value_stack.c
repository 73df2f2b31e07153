#include "pyvm/objects/containers/value_stack.h"

#include "pyvm/memory/allocator.h"

enum { FIRST_CAPACITY = 32 };

bool value_stack_grow(ValueStack *stack) {
    ssize_t capacity = stack->capacity ? 2 * stack->capacity : FIRST_CAPACITY;
    Value *items = memory_resize_array(stack->items, (size_t)capacity, sizeof(Value));
    if (!items) return false;
    stack->items = items;
    stack->capacity = capacity;
    return true;
}

void value_stack_free(ValueStack *stack) {
    value_stack_drop(stack, stack->count);
    memory_free(stack->items);
}
