/* Getting rid of SWAPs: a run of them becomes the shortest run with the same effect, and a SWAP
 * before plain stores and pops is done by reordering those. */
#include "pycomp/flow/graph.h"

enum { PLACED = -1 };

/* Rewrites the SWAPs and NOPs from `first` to `last`, by following each cycle of the permutation
 * that they make. The SWAPs that are left stand at the end. */
static void shorten_run(FlowGraph *graph, Step *first, Step *last) {
    int depth = 0;
    for (const Step *step = first; step <= last; step++)
        if (step->argument > depth) depth = step->argument;
    int *source = ARENA_ARRAY(graph->arena, int, (size_t)depth);
    for (int i = 0; i < depth; i++)
        source[i] = i;
    for (Step *step = first; step <= last; step++) {
        if (step->opcode != OP_SWAP) continue;
        int top = source[0];
        source[0] = source[step->argument - 1];
        source[step->argument - 1] = top;
        step_erase(step);
    }
    for (int start = 0; start < depth; start++) {
        if (source[start] == PLACED || source[start] == start) continue;
        for (int at = start; at != PLACED;) {
            if (at) step_change(last--, OP_SWAP, at + 1);
            int next = source[at];
            source[at] = PLACED;
            at = next;
        }
    }
}

/* The variable that a step stores to, or -1. */
static int stored_variable(const Step *step) {
    bool stores = step->opcode == OP_STORE_FAST || step->opcode == OP_STORE_FAST_MAYBE_NULL;
    return stores ? step->argument : -1;
}

static bool is_movable(const Step *step) {
    return stored_variable(step) >= 0 || step->opcode == OP_POP_TOP;
}

/* The next step but for NOPs, if it is movable and all up to it are on `line` (if there is one). */
static Step *next_movable(const FlowBlock *block, Step *step, int line) {
    while (++step < block->steps + block->count) {
        if (line >= 0 && step->span.line != line) return NULL;
        if (step->opcode != OP_NOP) return is_movable(step) ? step : NULL;
    }
    return NULL;
}

static bool stores_conflict(const Step *first, const Step *last) {
    for (const Step *step = first; step <= last; step++) {
        int variable = stored_variable(step);
        if (variable < 0) continue;
        if (step != first && variable == stored_variable(first)) return true;
        if (step != last && variable == stored_variable(last)) return true;
    }
    return false;
}

static bool swap_consumers(const FlowBlock *block, Step *swap) {
    Step *first = next_movable(block, swap, -1), *last = first;
    for (int i = 1; last && i < swap->argument; i++)
        last = next_movable(block, last, first->span.line);
    if (!last || stores_conflict(first, last)) return false;
    Step moved = *first;
    *first = *last;
    *last = moved;
    step_erase(swap);
    return true;
}

void block_simplify_swaps(FlowGraph *graph, FlowBlock *block) {
    const Step *end = block->steps + block->count;
    for (Step *step = block->steps; step < end; step++) {
        if (step->opcode != OP_SWAP) continue;
        Step *last = step;
        int swaps = 1;
        while (last + 1 < end && (last[1].opcode == OP_SWAP || last[1].opcode == OP_NOP))
            swaps += (++last)->opcode == OP_SWAP;
        if (swaps > 1) {
            shorten_run(graph, step, last);
            step = last;
        }
        for (ptrdiff_t at = step - block->steps; at >= 0; at--) {
            Step *earlier = &block->steps[at];
            if (earlier->opcode == OP_NOP || is_movable(earlier)) continue;
            if (earlier->opcode != OP_SWAP || !swap_consumers(block, earlier)) break;
        }
    }
}
