/* Concrete syntax trees as JSON. */
#pragma once

#include "lib/cst/tree.h"
#include "lib/tokens/json.h"

#define CST_FORMAT "cst/1"

void cst_write_json(Output *output, Arena *arena, const Cst *tree, const char *file, bool full);

/* Takes a tree with or without its single-child levels, and checks each node against its rule.
 * Returns NULL after an error. */
const Cst *cst_read_json(Diagnostics *diagnostics, TokenCheck *check, const json_t *root);
