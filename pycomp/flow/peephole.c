/* Rewrites of neighbouring steps. A step that is no longer needed becomes a NOP, which keeps its
 * line until lines.c finds that another step has it. */
#include "pycomp/flow/graph.h"

static const Constant *constant_of(const FlowGraph *graph, const Step *load) {
    return graph->draft->constants.entries[load->argument].key;
}

static void load_instead(FlowGraph *graph, Step *step, const Constant *value) {
    step_change(step, OP_LOAD_CONST, draft_add_constant(graph->compiler, graph->draft, value));
}

static bool is_truth_jump(const Step *step) {
    return step->opcode == OP_POP_JUMP_IF_FALSE || step->opcode == OP_POP_JUMP_IF_TRUE;
}

/* LOAD_CONST None, IS_OP, and a jump on the result */
static void fuse_none_test(Step *load, const Step *end) {
    Step *jump = load + 2;
    if (jump < end && jump->opcode == OP_TO_BOOL) step_erase(jump++);
    if (jump >= end || !is_truth_jump(jump)) return;
    bool jumps_on_none = (jump->opcode == OP_POP_JUMP_IF_TRUE) != load[1].argument;
    jump->opcode = jumps_on_none ? OP_POP_JUMP_IF_NONE : OP_POP_JUMP_IF_NOT_NONE;
    step_erase(load);
    step_erase(load + 1);
}

/* `step` pushes constant number `number`, and is not the last before `end`. */
static void use_known_value(FlowGraph *graph, Step *step, int number, const Step *end) {
    const Constant *value = graph->draft->constants.entries[number].key;
    Step *next = step + 1;
    switch (next->opcode) {
    case OP_POP_JUMP_IF_FALSE:
    case OP_POP_JUMP_IF_TRUE:
        if (constant_is_true(value) == (next->opcode == OP_POP_JUMP_IF_TRUE))
            next->opcode = OP_JUMP;
        else
            step_erase(next);
        break;
    case OP_RETURN_VALUE: step_change(next, OP_RETURN_CONST, number); break;
    case OP_TO_BOOL: load_instead(graph, next, constant_bool(constant_is_true(value))); break;
    case OP_IS_OP:
        if (value->kind == CONSTANT_NONE) fuse_none_test(step, end);
        return;
    default: return;
    }
    step_erase(step);
}

static void use_known_values(FlowGraph *graph, FlowBlock *block) {
    const Step *end = block->steps + block->count;
    int on_top = -1;
    EACH_STEP (step, block) {
        if (step->opcode == OP_LOAD_CONST)
            on_top = step->argument;
        else if (step->opcode != OP_COPY || step->argument != 1)
            on_top = -1;
        if (on_top >= 0 && step + 1 < end) use_known_value(graph, step, on_top, end);
    }
}

static void simplify_tuple(FlowGraph *graph, const FlowBlock *block, Step *build, Step *next) {
    int count = build->argument;
    if (next && next->opcode == OP_UNPACK_SEQUENCE && next->argument == count && count >= 1 &&
        count <= 3) {
        step_erase(build);
        next->opcode = OP_SWAP;
        return;
    }
    if (build - block->steps < count) return;
    for (int i = 1; i <= count; i++)
        if (build[-i].opcode != OP_LOAD_CONST) return;
    Arena *arena = graph->compiler->arena;
    const Constant **items = ARENA_ARRAY(arena, const Constant *, (size_t)count);
    for (int i = 0; i < count; i++) {
        items[i] = constant_of(graph, &build[i - count]);
        step_erase(&build[i - count]);
    }
    load_instead(graph, build, constant_tuple(arena, items, (size_t)count));
}

/* A jump to a jump goes straight to where that one does, and takes its position. */
static void thread_jump(FlowGraph *graph, FlowBlock *block, Step *jump) {
    if (!jump->target->count) return;
    Step second = jump->target->steps[0];
    if (!step_always_jumps(&second) || second.target == jump->target) return;
    if (!step_always_jumps(jump) && second.opcode != OP_JUMP) return;
    Opcode opcode = jump->opcode == OP_JUMP_NO_INTERRUPT ? second.opcode : jump->opcode;
    step_erase(jump);
    block_append_jump(graph, block, opcode, second.target, second.span);
}

/* `step` leaves a bool, or can be told to, so it takes the place of the TO_BOOL after it. */
static void absorb_to_bool(Step *step) {
    int flag = step->opcode == OP_COMPARE_OP ? CMP_TO_BOOL : 0;
    step_change(step + 1, step->opcode, step->argument | flag);
    step_erase(step);
}

static void simplify_step(FlowGraph *graph, FlowBlock *block, Step *step) {
    Step *next = step < block_last(block) ? step + 1 : NULL;
    Opcode next_opcode = next ? next->opcode : OP_NOP;
    switch (step->opcode) {
    case OP_BUILD_TUPLE: simplify_tuple(graph, block, step, next); break;
    case OP_POP_JUMP_IF_FALSE:
    case OP_POP_JUMP_IF_TRUE:
    case OP_POP_JUMP_IF_NONE:
    case OP_POP_JUMP_IF_NOT_NONE:
    case OP_JUMP:
    case OP_JUMP_NO_INTERRUPT: thread_jump(graph, block, step); break;
    case OP_STORE_FAST:
        if (next_opcode == OP_STORE_FAST && next->argument == step->argument &&
            next->span.line == step->span.line)
            step_change(step, OP_POP_TOP, 0);
        break;
    case OP_SWAP:
        if (step->argument == 1) step_erase(step);
        break;
    case OP_LOAD_GLOBAL:
        if (next_opcode != OP_PUSH_NULL || step->argument & 1) break;
        step->argument |= 1;
        step_erase(next);
        break;
    case OP_UNARY_NOT:
        if (next_opcode == OP_TO_BOOL) {
            absorb_to_bool(step);
        } else if (next_opcode == OP_UNARY_NOT) {
            step_erase(step);
            step_erase(next);
        }
        break;
    case OP_COMPARE_OP:
    case OP_IS_OP:
    case OP_CONTAINS_OP:
    case OP_TO_BOOL:
        if (next_opcode == OP_TO_BOOL) absorb_to_bool(step);
        break;

    default: break;
    }
}

/* Removes each push that the next step pops. Returns whether there was one. */
static bool remove_unused_pushes(FlowGraph *graph) {
    bool changed = false;
    Step *previous = NULL;
    EACH_BLOCK (block, graph) {
        block_remove_nops(block);
        if (block->is_target) previous = NULL;
        EACH_STEP (step, block) {
            if (step->opcode == OP_POP_TOP && previous &&
                (previous->opcode == OP_LOAD_CONST ||
                 (previous->opcode == OP_COPY && previous->argument == 1))) {
                step_erase(previous);
                step_erase(step);
                changed = true;
            }
            previous = step;
        }
    }
    return changed;
}

void graph_simplify(FlowGraph *graph) {
    EACH_BLOCK (block, graph)
        use_known_values(graph, block);
    EACH_BLOCK (block, graph) {
        bool has_swap = false;
        for (int at = 0; at < block->count; at++) { /* threading a jump appends to the block */
            has_swap |= block->steps[at].opcode == OP_SWAP;
            simplify_step(graph, block, &block->steps[at]);
        }
        if (has_swap) block_simplify_swaps(graph, block);
    }
    while (remove_unused_pushes(graph))
        continue;
}

static bool uses_constant(const Step *step) {
    return step->opcode == OP_LOAD_CONST || step->opcode == OP_RETURN_CONST;
}

/* The first constant stays, since it may be the docstring. */
void graph_remove_unused_constants(FlowGraph *graph) {
    const OrderedMap *all = &graph->draft->constants;
    int *numbers = ARENA_ARRAY(graph->arena, int, (size_t)all->count);
    EACH_BLOCK (block, graph) {
        EACH_STEP (step, block)
            if (uses_constant(step)) numbers[step->argument] = 1;
    }
    const Constant **kept =
        ARENA_ARRAY(graph->compiler->arena, const Constant *, (size_t)all->count);
    int count = 0;
    for (int i = 0; i < all->count; i++) {
        if (i > 0 && !numbers[i]) continue;
        numbers[i] = count;
        kept[count++] = all->entries[i].key;
    }
    graph->draft->code->constants = kept;
    graph->draft->code->constant_count = (size_t)count;
    if (count == all->count) return;
    EACH_BLOCK (block, graph) {
        EACH_STEP (step, block)
            if (uses_constant(step)) step->argument = numbers[step->argument];
    }
}

static Opcode paired_opcode(Opcode first, Opcode second) {
    if (first == OP_LOAD_FAST && second == OP_LOAD_FAST) return OP_LOAD_FAST_LOAD_FAST;
    if (first == OP_STORE_FAST && second == OP_LOAD_FAST) return OP_STORE_FAST_LOAD_FAST;
    if (first == OP_STORE_FAST && second == OP_STORE_FAST) return OP_STORE_FAST_STORE_FAST;
    return OP_NOP;
}

/* Joins two accesses to variables, on one line, into one step. */
void graph_pair_variables(FlowGraph *graph) {
    EACH_BLOCK (block, graph) {
        for (int at = 1; at < block->count; at++) {
            Step *first = &block->steps[at - 1], *second = first + 1;
            Opcode pair = paired_opcode(first->opcode, second->opcode);
            if (pair == OP_NOP || first->argument >= PAIR_SLOT_LIMIT ||
                second->argument >= PAIR_SLOT_LIMIT)
                continue;
            int line = first->span.line, next_line = second->span.line;
            if (line >= 0 && next_line >= 0 && line != next_line) continue;
            step_change(first, pair, first->argument * PAIR_SLOT_LIMIT + second->argument);
            step_erase(second);
        }
    }
    graph_remove_nops(graph);
}
