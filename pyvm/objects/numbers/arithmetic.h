/* The operators of int, for operands that are known to be ints or instances of a subclass. */
#pragma once

#include "pyvm/objects/numbers/int.h"

Value int_add(Value left, Value right);
Value int_subtract(Value left, Value right);
Value int_multiply(Value left, Value right);
Value int_true_divide(Value left, Value right);
Value int_floor_divide(Value left, Value right);
Value int_remainder(Value left, Value right);
/* A tuple. */
Value int_divmod(Value left, Value right);
/* A float if the exponent is negative. */
Value int_power(Value base, Value exponent);
Value int_modular_power(Value base, Value exponent, Value modulus);
Value int_and(Value left, Value right);
Value int_or(Value left, Value right);
Value int_xor(Value left, Value right);
Value int_shift_left(Value number, Value count);
Value int_shift_right(Value number, Value count);

Value int_negative(Value number);
Value int_absolute(Value number);
Value int_invert(Value number);
/* The number itself, or for an instance of a subclass a plain copy. */
Value int_exact(Value number);

/* Negative, zero or positive. */
int int_order(Value left, Value right);
int64_t int_hash(Value number);

/* The quotient rounded to nearest, ties to even. */
Value int_divide_nearest(Value left, Value right);

/* Compares a double with an int exactly, however large either is. */
bool real_relates_to_int(double number, Value integer, Relation relation);
