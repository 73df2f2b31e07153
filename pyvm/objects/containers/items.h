/* What containers do with their items: hash, compare, copy and release them. The common kinds of
 * item are handled in line. The slow paths hold their operands, so callers may pass borrowed items
 * of a container that Python code can change. */
#pragma once

#include "lib/number/hash.h"
#include "pyvm/objects/containers/tuple/tuple.h"
#include "pyvm/objects/core/protocols.h"
#include "pyvm/objects/core/singletons.h"
#include "pyvm/objects/text/builder.h"
#include "pyvm/objects/text/str.h"

static ALWAYS_INLINE bool are_small_ints(Value left, Value right) {
    return value_bits(left) & value_bits(right) & 1;
}

int64_t tuple_hash(Value tuple);

/* Rotated, because the low bits of an address are zero. */
static ALWAYS_INLINE int64_t hash_address(Value object) {
    return (int64_t)(value_bits(object) >> 4 | value_bits(object) << 60);
}

static ALWAYS_INLINE int64_t item_hash(Value item) {
    if (is_small_int(item)) return hash_integer(small_int_value(item));
    if (is_exact_str(item)) return str_hash(item);
    return has_type(item, &tuple_type) ? tuple_hash(item) : value_hash(item);
}

/* The hash of a str that has one, of a small int that is its own, or of an object that is hashed
 * by its address; otherwise -1. */
static ALWAYS_INLINE int64_t item_known_hash(Value item) {
    if (is_small_int(item))
        return (uint64_t)small_int_value(item) < HASH_MODULUS ? small_int_value(item) : -1;
    if (LIKELY(is_exact_str(item))) return as_str(item)->hash;
    return is_object(item) && as_object(item)->type->hash == object_hash ? hash_address(item) : -1;
}

static ALWAYS_INLINE int item_truth(Value item) {
    if (is_bool(item)) return item == TRUE;
    return is_small_int(item) ? item != small_int(0) : value_truth(item);
}

/* Whether two keys are plainly equal: strs with one text, or tuples of the very same items. */
static ALWAYS_INLINE bool are_twins(Value left, Value right) {
    if (is_exact_str(left)) return is_exact_str(right) && str_equal(left, right);
    if (!has_type(left, &tuple_type) || !has_type(right, &tuple_type)) return false;
    ssize_t index = tuple_length(left);
    if (index != tuple_length(right)) return false;
    while (--index >= 0 && tuple_items(left)[index] == tuple_items(right)[index])
        continue;
    return index < 0;
}

/* Sets the order of two tuples, unless that takes more than comparing numbers and strs. */
bool tuples_have_plain_order(Value left, Value right, int *order);
/* The same for two such tuples, two numbers or two strs. */
bool items_have_plain_order(Value left, Value right, int *order);
int item_compare_slow(Value left, Value right, Relation relation);
int item_equal_slow(Value left, Value right);

/* As `value_equal`. */
static ALWAYS_INLINE int item_equal(Value left, Value right) {
    if (left == right) return 1;
    if (are_small_ints(left, right)) return 0;
    if (is_exact_str(left) && is_exact_str(right)) return str_equal(left, right);
    return item_equal_slow(left, right);
}

/* As `value_compare_truth`. */
static ALWAYS_INLINE int item_compare(Value left, Value right, Relation relation) {
    if (!are_small_ints(left, right)) return item_compare_slow(left, right, relation);
    int64_t first = (int64_t)value_bits(left), second = (int64_t)value_bits(right);
    if (relation == RELATION_LESS) return first < second;
    if (relation == RELATION_GREATER) return first > second;
    return relation_holds(relation, (first > second) - (first < second));
}

static ALWAYS_INLINE int item_less(Value left, Value right) {
    return item_compare(left, right, RELATION_LESS);
}

/* Calls repr() and appends the result. */
MUST_USE bool item_append_repr(Builder *out, Value item);

/* Appends `1, 2, name=3` for a tuple and a dict, which may be NULL, as they stand in a call. */
MUST_USE bool arguments_append_repr(Builder *out, Value positional, Value keywords);

/* The least power of two above a number that is not zero, for the size of a hash table. */
static ALWAYS_INLINE size_t power_of_two_above(size_t number) {
    return (size_t)2 << (63 - __builtin_clzll(number));
}

static ALWAYS_INLINE void items_copy(Value *target, const Value *source, ssize_t count) {
    for (ssize_t index = 0; index < count; index++)
        target[index] = retain(source[index]);
}

static ALWAYS_INLINE void items_release(const Value *items, ssize_t count) {
    for (ssize_t index = 0; index < count; index++)
        release(items[index]);
}

/* The order in which the items of a tuple or a list die, as their finalizers can see. */
static ALWAYS_INLINE void items_release_backwards(const Value *items, ssize_t count) {
    while (count--)
        release(items[count]);
}

static inline void items_reverse(Value *items, ssize_t count) {
    for (ssize_t low = 0, high = count - 1; low < high; low++, high--) {
        Value item = items[low];
        items[low] = items[high];
        items[high] = item;
    }
}

/* Shows a container by `show`, or as `placeholder` where it is found inside itself. That may have
 * a %T for the name of its type. */
Value container_repr(Value container, const char *placeholder, UnarySlot show);

/* A built-in function or class by name, for __reduce__. Python code may run. */
Value builtin_named(Value name);

/* The result of __sizeof__, for a container with `extra` bytes outside its struct. */
Value container_size(Value container, size_t extra);
