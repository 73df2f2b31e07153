/* The dispatchers: what a Python class has in its slots, to reach its special methods. */
#pragma once

#include "pyvm/objects/core/buffer.h"

/* Slots whose dispatcher only calls the method. */
#define PLAIN_UNARY_SLOTS(X)                                                                       \
    X(repr, __repr__)                                                                              \
    X(str, __str__)                                                                                \
    X(await, __await__)                                                                            \
    X(async_iter, __aiter__)                                                                       \
    X(async_next, __anext__)                                                                       \
    X(negative, __neg__)                                                                           \
    X(positive, __pos__)                                                                           \
    X(absolute, __abs__)                                                                           \
    X(invert, __invert__)                                                                          \
    X(to_index, __index__)                                                                         \
    X(to_int, __int__)                                                                             \
    X(to_float, __float__)

#define X(slot, method) Value dispatch_##slot(Value self);
PLAIN_UNARY_SLOTS(X)
#undef X

#define X(constant, method, symbol)                                                                \
    Value dispatch_binary_##method(Value left, Value right);                                       \
    Value dispatch_in_place_##method(Value left, Value right);
OPERATORS(X)
#undef X

Value dispatch_iter(Value self);
Value dispatch_next(Value self);
int64_t dispatch_hash(Value self);
int dispatch_truth(Value self);
ssize_t dispatch_length(Value self);
void dispatch_finalize(Value self);
/* `__lt__` and so on. */
Value relation_method_name(Relation relation);
Value dispatch_compare(Value self, Value other, Relation relation);
Value dispatch_call(Value self, const Call *call);
/* Only the right operand's reflected method. */
Value dispatch_reflected(Operator operation, Value left, Value right);
/* What an operator or a comparison goes on to, once a method has returned NotImplemented: the left
 * operand's, or for `on_sequences` those of both. */
Value value_binary_on_sequences(Operator operation, Value left, Value right, bool in_place);
Value value_compare_declined(Value left, Value right, Relation relation);
Value dispatch_modular_power(Value base, Value exponent, Value modulus);
Value dispatch_get_attribute(Value self, Value name);
bool dispatch_set_attribute(Value self, Value name, Value value);
Value dispatch_descriptor_get(Value self, Value instance, Value owner);
bool dispatch_descriptor_set(Value self, Value instance, Value value);
Value dispatch_get_item(Value self, Value key);
bool dispatch_set_item(Value self, Value key, Value value);
int dispatch_contains(Value self, Value item);
bool dispatch_get_buffer(Value self, BufferView *view, int flags);
void dispatch_release_buffer(Value self, BufferView *view);
