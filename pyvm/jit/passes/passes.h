/* The passes over a built graph, in the order in which they run. */
#pragma once

#include "pyvm/jit/ir/ir.h"

/* Decides which values are owned, adds RETAIN and RELEASE, and removes the checkpoints. */
void assign_ownership(Graph *graph);
/* Removes pure nodes and parameters that nothing needs. */
void remove_dead_nodes(Graph *graph);

/* What the register allocator knows of a processor. Sets of registers are bit masks. */
typedef struct RegisterFile {
    uint32_t general, floating;
    uint32_t preserved; /* by calls */
    const uint8_t *general_arguments, *floating_arguments;
} RegisterFile;

enum { MOST_MACHINE_REGISTERS = 32 };

/* Gives every use a location, and every node the moves that bring that about. */
void allocate_registers(Graph *graph, const RegisterFile *file);

/* Numbers the nodes that pass the filter, and finds which of them are live into each block. */
void liveness_compute(Graph *graph, bool (*is_wanted)(const Node *));
/* A new set of what is live after a block. */
NodeSet liveness_after(const Graph *graph, const Block *block);
/* Turns what is live after a node into what is live before it. `latest` starts out NULL in each
 * block, and saves going through a state that neighbours share. */
void liveness_step_back(NodeSet live, const Node *node, const State **latest);

static inline size_t set_words(const Graph *graph) {
    return graph->numbered.count / 64 + 1;
}

static inline NodeSet nodes_copy(const Graph *graph, const uint64_t *set) {
    return arena_copy(graph->arena, set, set_words(graph) * sizeof(uint64_t));
}

static inline bool nodes_contain(const uint64_t *set, const Node *node) {
    return node->number >= 0 && set[node->number / 64] >> node->number % 64 & 1;
}

static inline void nodes_add(NodeSet set, const Node *node) {
    if (node->number >= 0) set[node->number / 64] |= 1ULL << node->number % 64;
}

static inline void nodes_remove(NodeSet set, const Node *node) {
    if (node->number >= 0) set[node->number / 64] &= ~(1ULL << node->number % 64);
}

/* The first number in the set from `number` on, or -1. */
static inline int nodes_next(const Graph *graph, const uint64_t *set, int number) {
    for (size_t word = (size_t)number / 64; word < set_words(graph); word++, number = 0) {
        uint64_t bits = set[word] & ~0ULL << number % 64;
        if (bits) return (int)word * 64 + __builtin_ctzll(bits);
    }
    return -1;
}

#define EACH_IN_SET(item, graph, set)                                                              \
    for (int item##_number = -1;                                                                   \
         (item##_number = nodes_next(graph, set, item##_number + 1)) >= 0;)                        \
        for (Node *item = (graph)->numbered.items[item##_number]; item; item = NULL)
