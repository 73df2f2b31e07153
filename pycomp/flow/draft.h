/* A draft: one code unit as the code generator leaves it, before the flow graph is optimized. */
#pragma once

#include "lib/code/opcodes.h"
#include "pycomp/context.h"
#include "pycomp/ordered_map.h"

/* An instruction. It may be a pseudo-instruction, and has neither prefixes nor caches. */
typedef struct Step {
    Opcode opcode;
    int argument; /* of a jump or SETUP: at first its label */
    AstSpan span; /* a negative line means none, and later takes its neighbour's */
    struct FlowBlock *target;
    struct FlowBlock *handler;
} Step;

typedef struct Draft {
    CodeUnit *code; /* has its names, flags, argument counts and first line so far */
    OrderedMap constants, names;
    /* A variable's argument is its number here. A cell's is its number among the cells, and then
     * the free variables. A variable whose value is set belongs to an inlined comprehension. */
    OrderedMap variables, cells, frees;
    int parameter_count;
    Step *steps;
    size_t step_count;
    const size_t *labels; /* the step at which each one stands */
} Draft;

/* Optimizes and assembles the steps, which it changes, and fills in the rest of draft->code. */
void draft_finish(Compiler *compiler, Draft *draft);

static inline int draft_add_constant(Compiler *compiler, Draft *draft, const Constant *value) {
    return ordered_map_number(compiler->arena, &draft->constants, intern_constant(compiler, value));
}
