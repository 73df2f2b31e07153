/* Making code objects from their parts, for marshal and for the constructor. */
#pragma once

#include "pyvm/objects/functions/code.h"

/* `parts` lends its fields, up to `first_line`, and they have the right types. Raises ValueError
 * if they do not fit together. */
Value code_new(const Code *parts);
/* The same from the names and numbers alone: the caller sets `image`. */
Code *code_new_unloaded(const Code *parts);
MUST_USE bool code_set_body(Code *code, const Code *parts);
/* Sets `doc`, which otherwise waits for the body. */
MUST_USE bool code_decode_doc(Code *code);

/* Why a body of these sizes does not suit the numbers of `parts`, or NULL if it does. */
const char *code_body_problem(const Code *parts, size_t bytecode_size, size_t name_count,
                              Text local_kinds);

/* The constructor and `replace`. */
Value code_create(Value type, const Arg *args);
Value code_replace(Value self, const Arg *args);

/* For -X no_debug_ranges. */
extern bool code_drops_columns;
/* The line table that new code with this one gets. */
Value code_accept_line_table(const Code *code, Value table);

/* The views of the line table. */
Value code_lines(Value self, const Arg *args);
Value code_positions(Value self, const Arg *args);
Value code_line_deltas(Value self);
