/* A graph in words. */
#pragma once

#include <stdio.h>

#include "lib/base/buffer.h"
#include "pyvm/jit/ir/ir.h"

/* Better names for constants than the JIT has itself. Either may be NULL. */
typedef struct ConstantNames {
    const char *(*of_address)(const void *address);
    void (*of_value)(Buffer *out, Value value);
} ConstantNames;

const char *node_op_name(const Node *node);
/* As in `v7: int = ADD v3 v5`. */
void node_describe(Buffer *out, const Node *node, const Block *block, ConstantNames names);
void graph_print(const Graph *graph, FILE *out);
