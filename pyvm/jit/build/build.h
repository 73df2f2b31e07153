/* Builds the graph of a unit from its routine's steps and what they have been seen to do. */
#pragma once

#include "pyvm/jit/unit.h"

/* Records the unit's dependencies as it goes. NULL if the routine does not lend itself to it. */
Graph *unit_graph(Unit *unit, Arena *arena);

/* The handler for a step's exceptions, if it is of the sort that is compiled; or NULL. */
Step *compiled_handler(const Routine *routine, const Step *step);
