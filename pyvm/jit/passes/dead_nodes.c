/* Removes what nothing needs. A jump's input is needed only if its parameter is. */
#include "pyvm/jit/passes/passes.h"

static bool is_needed(const bool *needed, const Node *node) {
    return needed[node->id] || !(NODE_FLAGS[node->op] & PURE) || node->state;
}

static bool mark_uses(bool *needed, const Block *block, const Node *node) {
    bool changed = false;
    for (int index = 0, count = use_count(node); index < count; index++) {
        if (node->op == IR_JUMP && !needed[block->successors[0]->parameters.items[index]->id])
            continue;
        changed |= !needed[use_at(node, index)->id];
        needed[use_at(node, index)->id] = true;
    }
    return changed;
}

static void prune_jump(const bool *needed, Node *jump, const Block *target) {
    jump->input_count = 0;
    EACH(parameter, target->parameters)
    if (needed[parameter->id]) jump->inputs[jump->input_count++] = jump->inputs[parameter_index];
}

static size_t keep_needed(const bool *needed, Node **nodes, size_t count) {
    size_t kept = 0;
    for (size_t index = 0; index < count; index++)
        if (is_needed(needed, nodes[index])) nodes[kept++] = nodes[index];
    return kept;
}

void remove_dead_nodes(Graph *graph) {
    bool *needed = ARENA_ARRAY(graph->arena, bool, (size_t)graph->node_count);
    bool *visited = ARENA_ARRAY(graph->arena, bool, (size_t)graph->node_count);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t at = graph->blocks.count; at--;) {
            const Block *block = graph->blocks.items[at];
            for (size_t index = block->nodes.count; index--;) {
                const Node *node = block->nodes.items[index];
                if (visited[node->id] || !is_needed(needed, node)) continue;
                visited[node->id] = node->op != IR_JUMP;
                changed |= mark_uses(needed, block, node);
            }
        }
    }
    EACH(block, graph->blocks)
    if (block_end(block)->op == IR_JUMP) prune_jump(needed, block_end(block), block->successors[0]);
    EACH(block, graph->blocks) {
        block->parameters.count =
            keep_needed(needed, block->parameters.items, block->parameters.count);
        block->nodes.count = keep_needed(needed, block->nodes.items, block->nodes.count);
    }
}
