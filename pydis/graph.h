/* Control flow as a Graphviz graph. */
#pragma once

#include "lib/code/unit.h"
#include "lib/output/output.h"

/* A box for each basic block, and a frame round each code object's. */
void graph_write(Output *output, Arena *arena, const CodeUnit *code);
