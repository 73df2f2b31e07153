/* The order of the passes over the flow graph. */
#include "pycomp/flow/graph.h"

static void lower_pseudo_instructions(FlowGraph *graph) {
    EACH_BLOCK (block, graph) {
        EACH_STEP (step, block) {
            if (step_sets_handler(step))
                step_erase(step);
            else if (step->opcode == OP_LOAD_CLOSURE)
                step->opcode = OP_LOAD_FAST;
            else if (step->opcode == OP_STORE_FAST_MAYBE_NULL)
                step->opcode = OP_STORE_FAST;
        }
    }
    graph_remove_nops_and_jumps(graph);
}

void draft_finish(Compiler *compiler, Draft *draft) {
    FlowGraph graph = {compiler, &compiler->scratch, draft};
    graph_build(&graph);
    graph_assign_handlers(&graph);

    graph_inline_short_targets(&graph);
    graph_remove_unreachable(&graph);
    graph_spread_lines(&graph);
    graph_simplify(&graph);
    graph_remove_unreachable(&graph);
    graph_remove_nops_and_jumps(&graph);
    graph_remove_unused_constants(&graph);
    graph_check_unbound_variables(&graph);
    graph_pair_variables(&graph);
    graph_move_handlers_last(&graph);
    graph_spread_lines(&graph);

    draft->code->stack_size = graph_measure_stack(&graph);
    graph_lay_out_variables(&graph);
    lower_pseudo_instructions(&graph);
    graph_direct_jumps(&graph);
    graph_assemble(&graph);
    arena_reset(graph.arena);
}
