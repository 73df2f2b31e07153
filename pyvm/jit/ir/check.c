/* Checks what the passes rely on. Debug builds run this after each of them. */
#include "pyvm/jit/passes/passes.h"

static bool fits(Kind parameter, Kind argument) {
    return parameter == argument ||
           (parameter > argument && argument >= KIND_INT && parameter != KIND_VIRTUAL);
}

static const char *check_jump(const Block *block, const Node *jump) {
    const Block *target = block->successors[0];
    if ((size_t)jump->input_count != target->parameters.count)
        return "a jump has the wrong arguments";
    if (target->index <= block->index &&
        (!target->loop_end || target->loop_end->index < block->index))
        return "a jump goes backwards outside a loop";
    EACH(parameter, target->parameters)
    if (!fits(parameter->kind, jump->inputs[parameter_index]->kind))
        return "an argument is of the wrong kind";
    return NULL;
}

static const char *check_node(const Block *block, const Node *node) {
    if (!!(NODE_FLAGS[node->op] & ENDS_BLOCK) != (node == block_end(block)))
        return "a block ends wrongly";
    for (int index = 0; index < node->input_count; index++)
        if (node->inputs[index]->kind == KIND_VIRTUAL || node->inputs[index]->kind == KIND_NONE)
            return "an input has no value";
    bool leaves =
        node->op == IR_GUARD || node->op == IR_NARROW || node->op == IR_BOX || node->op == IR_EXIT;
    if (leaves && !node->state) return "a way out has no state";
    return node->op == IR_JUMP ? check_jump(block, node) : NULL;
}

const char *graph_check(Graph *graph) {
    EACH(block, graph->blocks) {
        if (!block->nodes.count) return "a block is empty";
        EACH(node, block->nodes) {
            const char *problem = check_node(block, node);
            if (problem) return problem;
        }
    }
    liveness_compute(graph, is_stored);
    return nodes_next(graph, graph->blocks.items[0]->live_in, 0) < 0
               ? NULL
               : "a value is used before it is made";
}
