/* What merging shares with the heads of loops. */
#pragma once

#include "pyvm/jit/build/builder.h"

#pragma GCC visibility push(hidden)

/* Brings a value into the form of a parameter; NULL if it cannot be. */
Node *convert(Builder *builder, Node *value, Kind kind);
bool is_real(const Node *value);
bool could_be_unsigned(const Node *value);
void jump_with(Builder *builder, Block *target, const int *variables, size_t count);
Node *add_parameter(Builder *builder, Block *block, Kind kind);
/* The virtual object that a variable is a field of must be real after all. */
void escape_holder(Builder *builder, int variable);
bool is_shape(const Builder *builder, int variable);

#pragma GCC visibility pop
