/* Prints a graph, one node a line. */
#include <inttypes.h>

#include "pyvm/jit/ir/ir.h"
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

static void print_operand(const Node *node, FILE *out) {
    if (!is_constant(node))
        fprintf(out, " v%d", node->id);
    else if (node->kind == KIND_FLOAT)
        fprintf(out, " %g", node->real);
    else if (node->kind == KIND_INT)
        fprintf(out, " int(%" PRId64 ")", small_int_value(node->value));
    else if (node->kind >= KIND_ATOM)
        fprintf(out, " <%s>", node->type ? node->type->name : "unbound");
    else
        fprintf(out, " %#" PRIx64, (uint64_t)node->immediate);
}

static void print_state(const State *state, FILE *out) {
    const Holder *frame = &state->holders[state->frame_count - 1];
    int offset = 2 * routine_site(frame->routine, frame->step)->offset;
    const Str *name = as_str(frame->routine->code->name);
    fprintf(out, "  ; %s:%d %s", name->is_ascii ? (const char *)name->data : "?",
            code_line_at(frame->routine->code, offset), STEP_INFO[frame->step->kind].name);
}

static void print_node(const Node *node, const Block *block, FILE *out) {
    fputs("    ", out);
    if (node->kind != KIND_NONE)
        fprintf(out, "v%d: %s%s = ", node->id, node->is_owned ? "owned " : "",
                kind_names[node->kind]);
    fputs(op_names[node->op], out);
    if (node->op == IR_GUARD || node->op == IR_BRANCH || node->op == IR_SELECT)
        fprintf(out, " %s", condition_names[node->condition]);
    if (node->op == IR_CALL) fprintf(out, " %p", node->call->function);
    for (int index = 0; index < node->input_count; index++)
        print_operand(node->inputs[index], out);
    if (node->op == IR_LOAD || node->op == IR_STORE || node->op == IR_ENTRY ||
        node->op == IR_ALLOCATE)
        fprintf(out, " %+" PRId64, node->immediate);
    for (int index = 0; NODE_FLAGS[node->op] & ENDS_BLOCK && index < 2; index++)
        if (block->successors[index]) fprintf(out, " -> block %d", block->successors[index]->index);
    if (node->state) print_state(node->state, out);
    fputc('\n', out);
}

void graph_print(const Graph *graph, FILE *out) {
    EACH(block, graph->blocks) {
        fprintf(out, "  block %d%s:\n", block->index, block->loop_end ? " (loop)" : "");
        EACH(parameter, block->parameters) print_node(parameter, block, out);
        EACH(node, block->nodes) print_node(node, block, out);
    }
}
