/* Source lines. Steps that the generator gave no position take that of the step that runs before
 * them, and a NOP stays only where it is all that is left of its line. */
#include "pycomp/flow/graph.h"

bool block_has_no_line(const FlowBlock *block) {
    EACH_STEP (step, block)
        if (step->span.line >= 0) return false;
    return true;
}

/* Whether a tracer, a signal handler or a caller can look at the frame after this step. */
static bool is_observable(const Step *step) {
    switch (step->opcode) {
    case OP_CALL:
    case OP_CALL_KW:
    case OP_CALL_FUNCTION_EX:
    case OP_RESUME:
    case OP_JUMP: return true;
    default: return OPCODE_INFO[step->opcode].flags & OPCODE_EXITS;
    }
}

static bool lacks_needed_line(const FlowBlock *block) {
    if (!block_has_no_line(block)) return false;
    EACH_STEP (step, block)
        if (is_observable(step)) return true;
    return false;
}

/* A block that is reached from several lines cannot inherit one, so each jump gets its own copy. */
static void copy_shared_blocks(FlowGraph *graph) {
    EACH_BLOCK (block, graph) {
        FlowBlock *target = block_skip_empty(block_jump_target(block));
        if (!target || target->predecessors <= 1 || !lacks_needed_line(target)) continue;
        Step *jump = block_last(block);
        FlowBlock *copy = block_insert_after(graph, target);
        block_append(graph, copy, target->steps, target->count);
        copy->steps[0].span = jump->span;
        copy->is_target = true;
        jump->target = copy;
        target->predecessors--;
    }
    EACH_BLOCK (block, graph) {
        if (block->count && block->next && block_falls_through(block) &&
            lacks_needed_line(block->next))
            block->next->steps[0].span = block_last(block)->span;
    }
}

static void hand_on_line(FlowBlock *successor, AstSpan span) {
    if (successor && successor->predecessors == 1 && successor->count &&
        successor->steps[0].span.line < 0)
        successor->steps[0].span = span;
}

void graph_spread_lines(FlowGraph *graph) {
    copy_shared_blocks(graph);
    EACH_BLOCK (block, graph) {
        if (!block->count) continue;
        const AstSpan *span = &NOWHERE;
        EACH_STEP (step, block) {
            if (step->span.line < 0) step->span = *span;
            span = &step->span;
        }
        if (block_falls_through(block)) hand_on_line(block->next, *span);
        hand_on_line(block_jump_target(block), *span);
    }
}

static int first_line_after(const FlowBlock *block) {
    const FlowBlock *next = block_skip_empty(block->next);
    if (!next) return -1;
    EACH_STEP (step, next)
        if (step->opcode != OP_NOP || step->span.line != -1) return step->span.line;
    return -1;
}

/* Returns whether the NOP can go, perhaps after giving its position to the next step. */
static bool release_nop(const FlowBlock *block, Step *nop, int previous_line) {
    int line = nop->span.line;
    if (line < 0 || line == previous_line) return true;
    if (nop == block_last(block)) return first_line_after(block) == line;
    if (nop[1].span.line < 0) nop[1].span = nop->span;
    return nop[1].span.line == line;
}

bool block_remove_nops(FlowBlock *block) {
    int kept = 0, count = block->count;
    while (kept < count && block->steps[kept].opcode != OP_NOP)
        kept++;
    for (int at = kept; at < count; at++) {
        Step *step = &block->steps[at];
        int previous_line = kept ? block->steps[kept - 1].span.line : -1;
        if (step->opcode != OP_NOP || !release_nop(block, step, previous_line))
            block->steps[kept++] = *step;
    }
    block->count = kept;
    return kept < count;
}

bool graph_remove_nops(FlowGraph *graph) {
    bool changed = false;
    EACH_BLOCK (block, graph)
        changed |= block_remove_nops(block);
    return changed;
}
