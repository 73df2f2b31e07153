/* Building the flow graph, and the walks that follow its edges. */
#include "pycomp/flow/graph.h"

static bool has_label(const Step *step) {
    return step_is_jump(step) || step_sets_handler(step);
}

/* The blocks are slices of the draft's steps until one has to grow. */
void graph_build(FlowGraph *graph) {
    const Draft *draft = graph->draft;
    FlowBlock **starts = ARENA_ARRAY(graph->arena, FlowBlock *, draft->step_count);
    for (Step *step = draft->steps; step < draft->steps + draft->step_count; step++) {
        if (!has_label(step)) continue;
        FlowBlock **target = &starts[draft->labels[step->argument]];
        if (!*target) *target = ARENA_NEW(graph->arena, FlowBlock);
        (*target)->is_target = true;
        step->target = *target;
    }
    FlowBlock **link = &graph->entry;
    for (size_t start = 0, end; start < draft->step_count; start = end) {
        for (end = start + 1; end < draft->step_count && !starts[end]; end++) {
            const Step *last = &draft->steps[end - 1];
            if (step_is_jump(last) || !opcode_falls_through(last->opcode)) break;
        }
        FlowBlock *block = starts[start] ? starts[start] : ARENA_NEW(graph->arena, FlowBlock);
        block->steps = &draft->steps[start];
        block->count = block->capacity = (int)(end - start);
        *link = block;
        link = &block->next;
    }
}

void graph_forget_visits(FlowGraph *graph) {
    EACH_BLOCK (block, graph)
        block->is_seen = false;
}

FlowBlock *block_insert_after(FlowGraph *graph, FlowBlock *block) {
    FlowBlock *added = ARENA_NEW(graph->arena, FlowBlock);
    added->next = block->next;
    added->predecessors = 1;
    return block->next = added;
}

void block_append(FlowGraph *graph, FlowBlock *block, const Step *steps, int count) {
    if (block->count + count > block->capacity) {
        block->capacity = block->count + block->count / 2 + count;
        Step *moved = arena_allocate(graph->arena, (size_t)block->capacity * sizeof(Step));
        if (block->count) memcpy(moved, block->steps, (size_t)block->count * sizeof(Step));
        block->steps = moved;
    }
    memcpy(block->steps + block->count, steps, (size_t)count * sizeof(Step));
    block->count += count;
}

void block_append_jump(FlowGraph *graph, FlowBlock *block, Opcode opcode, FlowBlock *target,
                       AstSpan span) {
    block_append(graph, block, &(Step){opcode, 0, span, target}, 1);
    target->is_target = true;
}

/* The handlers in force, innermost first. */
typedef struct HandlerChain {
    FlowBlock *handler;
    const struct HandlerChain *outer;
} HandlerChain;

static void reach_with_handlers(WorkList *work, FlowBlock *block, const HandlerChain *chain) {
    if (work_push_once(work, block)) block->handlers = chain;
}

static void assign_in_block(FlowGraph *graph, WorkList *work, FlowBlock *block) {
    const HandlerChain *chain = block->handlers;
    bool yield_is_outside_try = false;
    EACH_STEP (step, block) {
        if (step->target) reach_with_handlers(work, step->target, chain);
        if (step_sets_handler(step)) {
            step->target->is_handler = true;
            step->target->wants_offset = step->opcode != OP_SETUP_FINALLY;
            chain = arena_copy(graph->arena, &(HandlerChain){step->target, chain}, sizeof *chain);
        } else if (step->opcode == OP_POP_BLOCK) {
            chain = chain ? chain->outer : NULL;
            step_erase(step);
        } else {
            step->handler = chain ? chain->handler : NULL;
            if (step->opcode == OP_YIELD_VALUE) yield_is_outside_try = chain && !chain->outer;
            if (step->opcode == OP_RESUME && yield_is_outside_try)
                step->argument |= RESUME_OUTSIDE_TRY;
        }
    }
    if (block_falls_through(block)) reach_with_handlers(work, block->next, chain);
}

void graph_assign_handlers(FlowGraph *graph) {
    WorkList work = {0};
    reach_with_handlers(&work, graph->entry, NULL);
    for (FlowBlock *block; (block = work_pop(&work));)
        assign_in_block(graph, &work, block);
}

static void count_edge(WorkList *work, FlowBlock *block) {
    if (block->predecessors++ == 0) work_push(work, block);
}

void graph_remove_unreachable(FlowGraph *graph) {
    WorkList work = {0};
    EACH_BLOCK (block, graph)
        block->predecessors = 0;
    count_edge(&work, graph->entry);
    for (FlowBlock *block; (block = work_pop(&work));) {
        if (block->next && block_falls_through(block)) count_edge(&work, block->next);
        EACH_STEP (step, block)
            if (step->target) count_edge(&work, step->target);
    }
    /* One empty block stays for each run of dead ones: no line is handed on across it. */
    EACH_BLOCK (block, graph) {
        if (block->predecessors) continue;
        block->count = 0;
        block->is_handler = false;
        for (; block->next && !block->next->predecessors; block->next = block->next->next)
            block->is_target |= block->next->is_target;
    }
}

static void reach_at_depth(WorkList *work, FlowBlock *block, int depth) {
    if (work_push_once(work, block)) block->depth = depth;
}

int graph_measure_stack(FlowGraph *graph) {
    WorkList work = {0};
    int deepest = 1; /* Python gives no frame less */
    graph_forget_visits(graph);
    reach_at_depth(&work, graph->entry, 0);
    for (FlowBlock *block; (block = work_pop(&work));) {
        int depth = block->depth;
        if (depth > deepest) deepest = depth;
        EACH_STEP (step, block) {
            uint32_t argument = (uint32_t)step->argument;
            if (step->target)
                reach_at_depth(&work, step->target,
                               depth + (int)opcode_stack_effect(step->opcode, argument, true));
            depth += (int)opcode_stack_effect(step->opcode, argument, false);
            if (depth > deepest) deepest = depth;
        }
        if (block->next && block_falls_through(block)) reach_at_depth(&work, block->next, depth);
    }
    return deepest;
}
