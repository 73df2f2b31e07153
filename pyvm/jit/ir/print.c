/* Puts nodes into words, one a line. */
#include "pyvm/jit/ir/print.h"

#include <inttypes.h>

#include "pyvm/objects/api.h"

static const char *const op_names[] = {
#define X(name, flags) #name,
    NODE_OPS(X)
#undef X
};
static const char *const kind_names[] = {"",    "word", "float", "unsigned",
                                         "int", "atom", "value", "virtual"};
static const char *const condition_names[] = {"==", "!=",    "<",         ">=",      ">",
                                              "<=", "below", "not below", "no bits", "any bits"};

const char *node_op_name(const Node *node) {
    return op_names[node->op];
}

static void add_word(Buffer *out, const void *word, ConstantNames names) {
    const char *name = names.of_address ? names.of_address(word) : NULL;
    if (name)
        buffer_append_string(out, name);
    else
        buffer_format(out, "%#" PRIxPTR, (uintptr_t)word);
}

static void add_operand(Buffer *out, const Node *node, ConstantNames names) {
    buffer_append_byte(out, ' ');
    if (!is_constant(node))
        buffer_format(out, "v%d", node->id);
    else if (node->kind == KIND_FLOAT)
        buffer_format(out, "%g", node->real);
    else if (node->kind == KIND_INT)
        buffer_format(out, "int(%" PRId64 ")", small_int_value(node->value));
    else if (node->kind < KIND_ATOM)
        add_word(out, node->value, names);
    else if (node->type && names.of_value)
        names.of_value(out, node->value);
    else
        buffer_format(out, "<%s>", node->type ? node->type->name : "unbound");
}

void node_describe(Buffer *out, const Node *node, const Block *block, ConstantNames names) {
    if (node->kind != KIND_NONE)
        buffer_format(out, "v%d: %s%s = ", node->id, node->is_owned ? "owned " : "",
                      kind_names[node->kind]);
    buffer_append_string(out, node_op_name(node));
    if (node->op == IR_GUARD || node->op == IR_BRANCH || node->op == IR_SELECT)
        buffer_format(out, " %s", condition_names[node->condition]);
    if (node->op == IR_CALL) {
        buffer_append_byte(out, ' ');
        add_word(out, node->call->function, names);
    }
    for (int index = 0; index < node->input_count; index++)
        add_operand(out, node->inputs[index], names);
    if (node->op == IR_LOAD || node->op == IR_STORE || node->op == IR_ENTRY ||
        node->op == IR_ALLOCATE)
        buffer_format(out, " %+" PRId64, node->immediate);
    for (int index = 0; NODE_FLAGS[node->op] & ENDS_BLOCK && index < 2; index++)
        if (block->successors[index])
            buffer_format(out, " -> block %d", block->successors[index]->index);
}

static void print_node(const Node *node, const Block *block, FILE *out) {
    SCOPED_BUFFER line = {0};
    node_describe(&line, node, block, (ConstantNames){0});
    if (node->state) {
        const Holder *frame = &node->state->holders[node->state->frame_count - 1];
        buffer_format(&line, "  ; %s on line %d", STEP_INFO[frame->step->kind].name,
                      line_of_step(frame->routine, frame->step));
    }
    fprintf(out, "    %s\n", buffer_string(&line));
}

void graph_print(const Graph *graph, FILE *out) {
    EACH(block, graph->blocks) {
        fprintf(out, "  block %d%s:\n", block->index, block->loop_end ? " (loop)" : "");
        EACH(parameter, block->parameters) print_node(parameter, block, out);
        EACH(node, block->nodes) print_node(node, block, out);
    }
}
