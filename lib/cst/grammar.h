/* The rules of python.grammar, for checking a tree and for restoring its single-child levels. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/cst/tree.h"

/* A set of the places in a rule where a symbol is named. */
typedef uint64_t Places;

/* Where a rule is before its first child. */
#define GRAMMAR_START ((Places)1)

/* The places that the next child can take. Empty if it does not fit. `text` is a leaf's string. */
Places grammar_step(Symbol rule, Places before, Symbol child, Text text);

/* Those of `places` after which the rule may end. */
Places grammar_endings(Symbol rule, Places places);

/* Those of `places` that can come just before the first of `following`. */
Places grammar_leading_to(Symbol rule, Places places, Places following);

/* The symbol that the rule names at the first of `places`. */
Symbol grammar_symbol_at(Symbol rule, Places places);

/* The only child that `rule` has on the way down to `descendant`, which must be in its reach. */
Symbol grammar_only_child(Symbol rule, Symbol descendant);

/* Appends what may follow `places`, as in "'+' or '-' or no more children". */
void grammar_describe_next(Buffer *out, Symbol rule, Places places);

/* Appends a symbol as the grammar writes it. */
void grammar_describe_symbol(Buffer *out, Symbol symbol);
