/* The slots of a frame: which loads must check for an unbound variable, and where cells go. */
#include "pycomp/flow/graph.h"

/* The first variables are followed through the graph in one word; the rest only within a block. */
enum { TRACKED_VARIABLES = 64 };

static bool may_unbind(const Step *step) {
    return step->opcode == OP_DELETE_FAST || step->opcode == OP_LOAD_FAST_AND_CLEAR ||
           step->opcode == OP_STORE_FAST_MAYBE_NULL;
}

static bool leaves_bound(const Step *step) {
    return step->opcode == OP_STORE_FAST || step->opcode == OP_LOAD_FAST ||
           step->opcode == OP_LOAD_FAST_CHECK;
}

static void check_untracked(FlowGraph *graph) {
    const FlowBlock **bound_in =
        ARENA_ARRAY(graph->arena, const FlowBlock *, (size_t)graph->draft->variables.count);
    EACH_BLOCK (block, graph) {
        EACH_STEP (step, block) {
            if (step->argument < TRACKED_VARIABLES) continue;
            if (may_unbind(step)) bound_in[step->argument] = NULL;
            if (!leaves_bound(step)) continue;
            if (step->opcode == OP_LOAD_FAST && bound_in[step->argument] != block)
                step->opcode = OP_LOAD_FAST_CHECK;
            bound_in[step->argument] = block;
        }
    }
}

static void reach_with_unbound(WorkList *work, FlowBlock *block, uint64_t unbound) {
    if (!block || !(unbound & ~block->maybe_unbound)) return;
    block->maybe_unbound |= unbound;
    work_push(work, block);
}

static void check_block(WorkList *work, FlowBlock *block) {
    uint64_t unbound = block->maybe_unbound;
    EACH_STEP (step, block) {
        reach_with_unbound(work, step->handler, unbound);
        if (OPCODE_INFO[step->opcode].operand != OPERAND_LOCAL) continue;
        if (step->argument >= TRACKED_VARIABLES) continue;
        uint64_t bit = UINT64_C(1) << step->argument;
        if (step->opcode == OP_LOAD_FAST && unbound & bit) step->opcode = OP_LOAD_FAST_CHECK;
        if (may_unbind(step)) unbound |= bit;
        if (leaves_bound(step)) unbound &= ~bit;
    }
    if (block_falls_through(block)) reach_with_unbound(work, block->next, unbound);
    reach_with_unbound(work, block_jump_target(block), unbound);
}

void graph_check_unbound_variables(FlowGraph *graph) {
    int count = graph->draft->variables.count;
    if (!count) return;
    if (count > TRACKED_VARIABLES) check_untracked(graph);
    EACH_BLOCK (block, graph)
        block->maybe_unbound = 0;
    for (int i = graph->draft->parameter_count; i < count && i < TRACKED_VARIABLES; i++)
        graph->entry->maybe_unbound |= UINT64_C(1) << i;
    /* Sweeps in layout order: only loops and jumps back from handlers need a second one. */
    WorkList work = {0};
    EACH_BLOCK (block, graph)
        block->is_pending = true;
    EACH_BLOCK (block, graph) {
        block->is_pending = false;
        check_block(&work, block);
    }
    for (FlowBlock *block; (block = work_pop(&work));)
        check_block(&work, block);
}

static Text name_at(const OrderedMap *map, int number) {
    return ((Atom)map->entries[number].key)->text;
}

/* Fills in the code's local names, and returns the slot of each cell and free variable. */
static const int *assign_slots(FlowGraph *graph) {
    const Draft *draft = graph->draft;
    const OrderedMap *variables = &draft->variables, *cells = &draft->cells, *frees = &draft->frees;
    size_t shared = (size_t)cells->count + (size_t)frees->count;
    Text *names = ARENA_ARRAY(graph->compiler->arena, Text, (size_t)variables->count + shared);
    uint8_t *kinds =
        ARENA_ARRAY(graph->compiler->arena, uint8_t, (size_t)variables->count + shared);
    int *slots = ARENA_ARRAY(graph->arena, int, shared), count = 0;
    for (; count < variables->count; count++) {
        names[count] = name_at(variables, count);
        kinds[count] = LOCAL_VARIABLE | (variables->entries[count].value ? LOCAL_HIDDEN : 0);
    }
    for (int i = 0; i < cells->count; i++) {
        int slot = ordered_map_find(variables, cells->entries[i].key);
        slots[i] = slot < 0 ? count++ : slot;
        names[slots[i]] = name_at(cells, i);
        kinds[slots[i]] |= LOCAL_CELL;
    }
    for (int i = 0; i < frees->count; i++) {
        names[count] = name_at(frees, i);
        kinds[count] = LOCAL_FREE;
        slots[cells->count + i] = count++;
    }
    draft->code->local_names = names;
    draft->code->local_kinds = kinds;
    draft->code->local_count = (size_t)count;
    return slots;
}

/* The steps that set up the frame. They come before RESUME, where no tracer can see it. */
static void add_prologue(FlowGraph *graph) {
    const CodeUnit *code = graph->draft->code;
    FlowBlock *prologue = ARENA_NEW(graph->arena, FlowBlock);
    if (graph->draft->frees.count)
        block_append(graph, prologue,
                     &(Step){OP_COPY_FREE_VARS, graph->draft->frees.count, NOWHERE}, 1);
    for (size_t slot = 0; slot < code->local_count; slot++)
        if (code->local_kinds[slot] & LOCAL_CELL)
            block_append(graph, prologue, &(Step){OP_MAKE_CELL, (int)slot, NOWHERE}, 1);
    if (code->flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)) {
        AstSpan span = {code->first_line, -1, code->first_line, -1};
        block_append(graph, prologue,
                     (Step[]){{OP_RETURN_GENERATOR, 0, span}, {OP_POP_TOP, 0, span}}, 2);
    }
    prologue->next = graph->entry;
    graph->entry = prologue;
}

void graph_lay_out_variables(FlowGraph *graph) {
    const int *slots = assign_slots(graph);
    if (graph->draft->cells.count || graph->draft->frees.count) {
        EACH_BLOCK (block, graph) {
            EACH_STEP (step, block)
                if (OPCODE_INFO[step->opcode].operand == OPERAND_CELL ||
                    step->opcode == OP_LOAD_CLOSURE)
                    step->argument = slots[step->argument];
        }
    }
    add_prologue(graph);
}
