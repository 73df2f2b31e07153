/* Values and their ownership.
 *
 * A value is one word. Low bit 1: a 63-bit integer. Low bits 10: a float whose exponent is not
 * extreme. Low bits 00: a pointer to an object. An exact int or float that fits a word is never on
 * the heap, so equal small integers are equal words. NaN is always boxed, because containers rely
 * on its identity.
 *
 * Arguments are borrowed and results are owned. A function that departs from this says so in its
 * name: `_peek` lends its result, and `_steal` consumes an argument, even when it fails. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

#include "lib/base/attributes.h"

/* Never defined: the pointer type only keeps values apart from integers and from objects. */
typedef struct OpaqueValue *Value;
typedef struct Type Type;

typedef struct Object {
    int64_t count;
    Type *type;
} Object;

/* The result of a function that raised. As a field or an argument, NULL means "absent". */
#define FAILURE NULL

/* Static objects start with a count that no program can use up. */
#define IMMORTAL_COUNT ((int64_t)1 << 62)
#define STATIC_OBJECT(type_)                                                                       \
    { .count = IMMORTAL_COUNT, .type = (type_) }

#define SMALL_INT_MAX (((int64_t)1 << 62) - 1)
#define SMALL_INT_MIN (-((int64_t)1 << 62))
#define SMALL_FLOAT_BIAS ((uint64_t)640 << 52)

static ALWAYS_INLINE uint64_t value_bits(Value value) {
    return (uint64_t)value;
}

static ALWAYS_INLINE Value value_from_bits(uint64_t bits) {
    return (Value)bits;
}

static ALWAYS_INLINE Value as_value(const void *object) {
    return (Value)object;
}

static ALWAYS_INLINE Object *as_object(Value value) {
    return (Object *)value;
}

static ALWAYS_INLINE bool is_object(Value value) {
    return (value_bits(value) & 3) == 0;
}

static ALWAYS_INLINE bool is_small_int(Value value) {
    return value_bits(value) & 1;
}

static ALWAYS_INLINE bool fits_small_int(int64_t number) {
    return number >= SMALL_INT_MIN && number <= SMALL_INT_MAX;
}

/* The number must fit. */
static ALWAYS_INLINE Value small_int(int64_t number) {
    return value_from_bits(((uint64_t)number << 1) | 1);
}

static ALWAYS_INLINE int64_t small_int_value(Value value) {
    return (int64_t)value_bits(value) >> 1;
}

static ALWAYS_INLINE bool is_small_float(Value value) {
    return (value_bits(value) & 3) == 2;
}

/* The word that `number` would be. It is a value only if `is_small_float` and it is not NaN. */
static ALWAYS_INLINE Value small_float_candidate(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    bits += SMALL_FLOAT_BIAS;
    return value_from_bits(bits << 4 | bits >> 60);
}

static ALWAYS_INLINE double small_float_value(Value value) {
    uint64_t bits = (value_bits(value) >> 4 | value_bits(value) << 60) - SMALL_FLOAT_BIAS;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static ALWAYS_INLINE bool is_immortal(const Object *object) {
    return object->count > IMMORTAL_COUNT / 2;
}

/* Finalizes and frees an object whose count has reached zero. Keeps any pending exception. */
void object_destroy(Object *object);

/* Takes a reference to a value, which must not be NULL. */
static ALWAYS_INLINE Value retain(Value value) {
    if (is_object(value)) as_object(value)->count++;
    return value;
}

static ALWAYS_INLINE Value retain_optional(Value value) {
    return value ? retain(value) : NULL;
}

/* Gives up a reference to a value, which must not be NULL. Python code may run. */
static ALWAYS_INLINE void release_present(Value value) {
    if (is_object(value) && --as_object(value)->count == 0) object_destroy(as_object(value));
}

/* Gives up a reference, or does nothing for NULL. Python code may run. */
static ALWAYS_INLINE void release(Value value) {
    if (value) release_present(value);
}

/* For a call whose result is not wanted: releases it, and says whether the call succeeded. */
MUST_USE static inline bool discard_steal(Value result) {
    release(result);
    return result != FAILURE;
}

/* `retain` and `release` for a pointer to an object's own struct. Both accept NULL. */
static ALWAYS_INLINE void *retain_object(void *object) {
    if (object) ((Object *)object)->count++;
    return object;
}

static ALWAYS_INLINE void release_object(void *object) {
    if (object && --((Object *)object)->count == 0) object_destroy(object);
}

/* Stores first and releases afterwards, so that a finalizer never sees the old value. */
static ALWAYS_INLINE void replace_steal(Value *slot, Value value) {
    Value old = *slot;
    *slot = value;
    release(old);
}

static ALWAYS_INLINE void replace(Value *slot, Value value) {
    replace_steal(slot, retain_optional(value));
}

/* Moves a reference out of a field or an OWNED variable, leaving NULL. */
#define take(slot)                                                                                 \
    ({                                                                                             \
        __auto_type taken_slot = (slot);                                                           \
        __auto_type taken = *taken_slot;                                                           \
        *taken_slot = NULL;                                                                        \
        taken;                                                                                     \
    })

static ALWAYS_INLINE void release_variable(const void *variable) {
    release(*(const Value *)variable);
}

/* Releases a Value or an object pointer when its scope ends. Initialise it where it is declared. */
#define OWNED __attribute__((cleanup(release_variable), unused))
