/* The flow graph of one code unit. Blocks are linked in the order that they will be laid out, and
 * only the last step of a block can jump or leave.
 *
 * Programs can see the result through co_code and line tracing, so which rewrites apply, and in
 * what order, is fixed by what Python 3.13 produces. A line that runs keeps at least one step. */
#pragma once

#include "pycomp/flow/draft.h"

typedef struct FlowBlock FlowBlock;
struct FlowBlock {
    Step *steps;
    int count, capacity;
    FlowBlock *next;
    FlowBlock *next_pending; /* see WorkList */
    union {
        uint64_t maybe_unbound;              /* while checking variables */
        const struct HandlerChain *handlers; /* while assigning handlers */
    };
    int predecessors;
    int depth;  /* of the stack on entry */
    int offset; /* in words */
    bool is_target, is_handler, wants_offset, is_seen, is_pending, is_cold;
};

typedef struct FlowGraph {
    Compiler *compiler;
    Arena *arena; /* emptied when this unit is done */
    Draft *draft;
    FlowBlock *entry;
} FlowGraph;

#define EACH_BLOCK(block, graph) for (FlowBlock *block = (graph)->entry; block; block = block->next)
#define EACH_STEP(step, block)                                                                     \
    for (Step *step = (block)->steps; step < (block)->steps + (block)->count; step++)

static inline bool step_is_jump(const Step *step) {
    return opcode_is_jump(step->opcode);
}

static inline bool step_always_jumps(const Step *step) {
    return OPCODE_INFO[step->opcode].flags & OPCODE_ALWAYS_JUMPS;
}

static inline bool step_sets_handler(const Step *step) {
    return OPCODE_INFO[step->opcode].operand == OPERAND_HANDLER;
}

/* Keeps its position and handler. */
static inline void step_change(Step *step, Opcode opcode, int argument) {
    step->opcode = opcode;
    step->argument = argument;
    step->target = NULL;
}

static inline void step_erase(Step *step) {
    step_change(step, OP_NOP, 0);
}

static inline Step *block_last(const FlowBlock *block) {
    return block->count ? &block->steps[block->count - 1] : NULL;
}

static inline bool block_falls_through(const FlowBlock *block) {
    return !block->count || opcode_falls_through(block_last(block)->opcode);
}

static inline bool block_exits(const FlowBlock *block) {
    return block->count && OPCODE_INFO[block_last(block)->opcode].flags & OPCODE_EXITS;
}

/* Where its last step jumps, or NULL. */
static inline FlowBlock *block_jump_target(const FlowBlock *block) {
    return block->count && step_is_jump(block_last(block)) ? block_last(block)->target : NULL;
}

static inline FlowBlock *block_skip_empty(FlowBlock *block) {
    while (block && !block->count)
        block = block->next;
    return block;
}

/* Blocks that wait for a visit, last in first out. A block is in it at most once at a time. */
typedef struct WorkList {
    FlowBlock *top;
} WorkList;

static inline void work_push(WorkList *work, FlowBlock *block) {
    if (block->is_pending) return;
    block->is_pending = true;
    block->next_pending = work->top;
    work->top = block;
}

/* Returns whether this is the first time since graph_forget_visits(). */
static inline bool work_push_once(WorkList *work, FlowBlock *block) {
    if (block->is_seen) return false;
    block->is_seen = true;
    work_push(work, block);
    return true;
}

static inline FlowBlock *work_pop(WorkList *work) {
    FlowBlock *block = work->top;
    if (!block) return NULL;
    block->is_pending = false;
    work->top = block->next_pending;
    return block;
}

/* graph.c */
void graph_build(FlowGraph *graph);
void graph_forget_visits(FlowGraph *graph);
FlowBlock *block_insert_after(FlowGraph *graph, FlowBlock *block);
void block_append(FlowGraph *graph, FlowBlock *block, const Step *steps, int count);
void block_append_jump(FlowGraph *graph, FlowBlock *block, Opcode opcode, FlowBlock *target,
                       AstSpan span);
void graph_assign_handlers(FlowGraph *graph);
void graph_remove_unreachable(FlowGraph *graph); /* also counts predecessors */
int graph_measure_stack(FlowGraph *graph);

/* lines.c */
bool block_has_no_line(const FlowBlock *block);
void graph_spread_lines(FlowGraph *graph);
bool block_remove_nops(FlowBlock *block);
bool graph_remove_nops(FlowGraph *graph);

/* layout.c */
void graph_inline_short_targets(FlowGraph *graph);
void graph_remove_nops_and_jumps(FlowGraph *graph);
void graph_move_handlers_last(FlowGraph *graph);
void graph_direct_jumps(FlowGraph *graph);

/* peephole.c */
void graph_simplify(FlowGraph *graph);
void graph_remove_unused_constants(FlowGraph *graph);
void graph_pair_variables(FlowGraph *graph);

/* swaps.c */
void block_simplify_swaps(FlowGraph *graph, FlowBlock *block);

/* variables.c */
void graph_check_unbound_variables(FlowGraph *graph);
void graph_lay_out_variables(FlowGraph *graph);

/* assemble.c */
void graph_assemble(FlowGraph *graph);
