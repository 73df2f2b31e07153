/* Concrete syntax trees for people. With `full`, they have their single-child levels too. */
#pragma once

#include "lib/cst/tree.h"
#include "lib/output/output.h"

/* A node on each line, indented by its depth. */
void cst_write_text(Output *output, Arena *arena, const Cst *tree, bool full);

/* A graph for Graphviz, with the leaves in source order. */
void cst_write_dot(Output *output, Arena *arena, const Cst *tree, bool full);
