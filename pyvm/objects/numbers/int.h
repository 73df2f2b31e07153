/* int. One that fits 63 bits is a word; any other, and any instance of a subclass (bool too), is a
 * BigInt, whose limbs GMP works on in place. */
#pragma once

#include "pyvm/objects/core/type.h"

typedef struct BigInt {
    Object header;
    ssize_t size; /* the number of limbs, negated for a negative number; 0 for zero */
    uint64_t limbs[];
} BigInt;

static inline bool is_int(Value value) {
    return has_type_flag(value, TYPE_IS_INT);
}

static inline bool is_exact_int(Value value) {
    return type_of(value) == &int_type;
}

/* The most decimal digits that int() reads and str() writes, or 0 for no limit. */
extern int int_digit_limit;

Value int_from_int128(__int128 number);

static ALWAYS_INLINE Value int_from(int64_t number) {
    return LIKELY(fits_small_int(number)) ? small_int(number) : int_from_int128(number);
}

static inline Value int_from_unsigned(uint64_t number) {
    return number <= SMALL_INT_MAX ? small_int((int64_t)number) : int_from_int128(number);
}

/* For a count, or -1 after a failure. */
static inline Value int_or_failure(int64_t number) {
    return number < 0 ? FAILURE : int_from(number);
}

Value int_from_double(double number);
Value int_from_bytes(const uint8_t *bytes, size_t length, bool little_endian, bool is_signed);
/* int(text, base), for a str. */
Value int_from_str(Value text, int base);

/* These take an int or an instance of a subclass. */
int int_sign(Value number);
/* False, with nothing raised, if it does not fit. */
bool int_fits_int64(Value number, int64_t *result);
/* The low 64 bits, in two's complement. */
uint64_t int_low_bits(Value number);
size_t int_bit_length(Value number);
MUST_USE bool int_to_double(Value number, double *result);
MUST_USE bool int_to_bytes(Value number, uint8_t *bytes, size_t length, bool little_endian,
                           bool is_signed);
/* As str() for base 10, and as bin(), oct() and hex() for the others. */
Value int_to_str(Value number, int base);

static inline bool value_has_index(Value value) {
    return type_of(value)->to_index != NULL;
}

/* operator.index() and int(), each giving an exact int. */
Value value_to_index(Value value);
Value value_to_int(Value value);
/* By __index__. A number out of range raises `overflow`, or is clipped if that is NULL. */
MUST_USE bool value_to_ssize(Value value, Type *overflow, ssize_t *result);
/* By __index__. A number out of range raises OverflowError. */
MUST_USE bool value_to_int64(Value value, int64_t *result);
MUST_USE bool value_to_uint64(Value value, uint64_t *result);
MUST_USE bool value_to_int32(Value value, int *result);
