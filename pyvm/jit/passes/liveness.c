/* Which values are still needed at the start of each block. */
#include "pyvm/jit/passes/passes.h"

static void number(Graph *graph, Node *node, bool (*is_wanted)(const Node *)) {
    node->number = is_wanted(node) ? (int)graph->numbered.count : -1;
    if (node->number >= 0) VECTOR_PUSH(graph->arena, &graph->numbered, node);
}

void liveness_step_back(NodeSet live, const Node *node, const State **latest) {
    nodes_remove(live, node);
    for (int index = 0; index < node->input_count; index++)
        nodes_add(live, node->inputs[index]);
    for (int index = 0; index < node->held_count; index++)
        nodes_add(live, node->held[index]);
    if (!node->state || node->state == *latest) return;
    *latest = node->state;
    for (int index = 0; index < node->state->binding_count; index++)
        nodes_add(live, node->state->bindings[index].value);
}

NodeSet liveness_after(const Graph *graph, const Block *block) {
    NodeSet live = ARENA_ARRAY(graph->arena, uint64_t, set_words(graph));
    for (int index = 0; index < 2 && block->successors[index]; index++)
        for (size_t word = 0; word < set_words(graph); word++)
            live[word] |= block->successors[index]->live_in[word];
    return live;
}

/* Adds what comes through the block from its successors, and says whether that was news. */
static bool propagate(const Graph *graph, Block *block, const uint64_t *made) {
    bool changed = false;
    for (int index = 0; index < 2 && block->successors[index]; index++) {
        for (size_t word = 0; word < set_words(graph); word++) {
            uint64_t passing = block->successors[index]->live_in[word] & ~made[word];
            changed |= (passing & ~block->live_in[word]) != 0;
            block->live_in[word] |= passing;
        }
    }
    return changed;
}

/* Sets `live_in` to the block's own needs, and returns what it makes. */
static NodeSet summarise(const Graph *graph, Block *block) {
    NodeSet made = ARENA_ARRAY(graph->arena, uint64_t, set_words(graph));
    const State *latest = NULL;
    block->live_in = nodes_copy(graph, made);
    for (size_t index = block->nodes.count; index--;) {
        liveness_step_back(block->live_in, block->nodes.items[index], &latest);
        nodes_add(made, block->nodes.items[index]);
    }
    EACH(parameter, block->parameters) {
        nodes_remove(block->live_in, parameter);
        nodes_add(made, parameter);
    }
    return made;
}

void liveness_compute(Graph *graph, bool (*is_wanted)(const Node *)) {
    graph->numbered.count = 0;
    EACH(block, graph->blocks) {
        EACH(parameter, block->parameters) number(graph, parameter, is_wanted);
        EACH(node, block->nodes) number(graph, node, is_wanted);
    }
    NodeSet *made = ARENA_ARRAY(graph->arena, NodeSet, graph->blocks.count);
    EACH(block, graph->blocks) made[block_index] = summarise(graph, block);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t index = graph->blocks.count; index--;)
            changed |= propagate(graph, graph->blocks.items[index], made[index]);
    }
}
