/* The order of the blocks, and the jumps between them. */
#include "pycomp/flow/graph.h"

enum { LONGEST_COPIED_EXIT = 4 };

static bool inline_target(FlowGraph *graph, FlowBlock *block) {
    Step *jump = block_last(block);
    if (!jump || !step_always_jumps(jump) || jump->target == block) return false;
    const FlowBlock *target = jump->target;
    bool is_glue = !block_falls_through(target) && block_has_no_line(target);
    if (!is_glue && !(block_exits(target) && target->count <= LONGEST_COPIED_EXIT)) return false;
    bool polls_signals = jump->opcode == OP_JUMP;
    step_erase(jump);
    block_append(graph, block, target->steps, target->count);
    if (polls_signals && step_always_jumps(block_last(block))) block_last(block)->opcode = OP_JUMP;
    return true;
}

/* Replaces a jump with a copy of its target, if that is a short exit or has no line. */
void graph_inline_short_targets(FlowGraph *graph) {
    for (bool changed = true; changed;) {
        changed = false;
        EACH_BLOCK (block, graph)
            changed |= inline_target(graph, block);
    }
}

static bool remove_jumps_to_next(FlowGraph *graph) {
    bool changed = false;
    EACH_BLOCK (block, graph) {
        Step *jump = block_last(block);
        if (!jump || !step_always_jumps(jump)) continue;
        if (block_skip_empty(jump->target) != block_skip_empty(block->next)) continue;
        step_erase(jump);
        changed = true;
    }
    return changed;
}

void graph_remove_nops_and_jumps(FlowGraph *graph) {
    for (bool changed = true; changed;) {
        changed = graph_remove_nops(graph);
        changed |= remove_jumps_to_next(graph);
    }
}

/* Marks the unvisited blocks that the work list leads to without an exception. */
static void mark_reachable(WorkList *work, bool is_cold) {
    for (FlowBlock *block; (block = work_pop(work));) {
        block->is_cold = is_cold;
        if (block->next && block_falls_through(block)) work_push_once(work, block->next);
        if (block_jump_target(block)) work_push_once(work, block_jump_target(block));
    }
}

/* Returns whether any block runs only after an exception. */
static bool mark_cold_blocks(FlowGraph *graph) {
    WorkList work = {0};
    bool has_handler = false;
    EACH_BLOCK (block, graph)
        has_handler |= block->is_handler;
    if (!has_handler) return false;
    graph_forget_visits(graph);
    work_push_once(&work, graph->entry);
    mark_reachable(&work, false);
    EACH_BLOCK (block, graph)
        if (block->is_handler) work_push_once(&work, block);
    mark_reachable(&work, true);
    return true;
}

/* Keeps the normal path together, so that it need not jump over the handlers. */
void graph_move_handlers_last(FlowGraph *graph) {
    if (!mark_cold_blocks(graph)) return;
    EACH_BLOCK (block, graph) {
        FlowBlock *next = block->next;
        if (!block->is_cold || !block_falls_through(block) || !next || next->is_cold) continue;
        FlowBlock *bridge = block_insert_after(graph, block);
        block_append_jump(graph, bridge, OP_JUMP_NO_INTERRUPT, next, NOWHERE);
        bridge->is_cold = true;
    }
    FlowBlock *cold = NULL, **cold_link = &cold, **warm_link = &graph->entry;
    EACH_BLOCK (block, graph) {
        if (block->is_cold) {
            *cold_link = block;
            cold_link = &block->next;
        } else {
            *warm_link = block;
            warm_link = &block->next;
        }
    }
    *cold_link = NULL;
    *warm_link = cold;
    graph_remove_nops_and_jumps(graph);
}

static Opcode opposite_jump(Opcode opcode) {
    switch (opcode) {
    case OP_POP_JUMP_IF_FALSE: return OP_POP_JUMP_IF_TRUE;
    case OP_POP_JUMP_IF_TRUE: return OP_POP_JUMP_IF_FALSE;
    case OP_POP_JUMP_IF_NONE: return OP_POP_JUMP_IF_NOT_NONE;
    default: return OP_POP_JUMP_IF_NONE;
    }
}

/* Gives each jump its direction. A conditional jump can only go forward, so one that goes back
 * becomes its opposite, over a plain jump. */
void graph_direct_jumps(FlowGraph *graph) {
    graph_forget_visits(graph);
    EACH_BLOCK (block, graph) {
        block->is_seen = true;
        FlowBlock *target = block_jump_target(block);
        if (!target) continue;
        Step *jump = block_last(block);
        if (step_always_jumps(jump)) {
            jump->opcode = !target->is_seen          ? OP_JUMP_FORWARD
                           : jump->opcode == OP_JUMP ? OP_JUMP_BACKWARD
                                                     : OP_JUMP_BACKWARD_NO_INTERRUPT;
        } else if (target->is_seen) {
            jump->opcode = opposite_jump(jump->opcode);
            jump->target = block->next;
            block_append_jump(graph, block_insert_after(graph, block), OP_JUMP, target, jump->span);
        }
    }
}
