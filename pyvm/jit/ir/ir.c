/* Making nodes. */
#include "pyvm/jit/ir/ir.h"

const uint8_t NODE_FLAGS[] = {
#define X(name, flags) flags,
    NODE_OPS(X)
#undef X
};

Node *node_new(Graph *graph, NodeOp op, Kind kind, int input_count, Node *const *inputs) {
    Node *node = arena_allocate(graph->arena, sizeof(Node) + (size_t)input_count * sizeof(Node *));
    *node = (Node){.op = op,
                   .kind = kind,
                   .id = graph->node_count++,
                   .input_count = input_count,
                   .inputs = (Node **)(node + 1),
                   .number = -1,
                   .slot = -1};
    for (int index = 0; index < input_count; index++)
        node->inputs[index] = inputs[index];
    return node;
}
