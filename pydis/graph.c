/* A block ends at a label or after a jump, so it lies wholly inside or outside each handler's
 * range. Nodes are named by their code object's number and their first word. */
#include "pydis/graph.h"

#include "lib/code/describe.h"
#include "lib/code/exception_table.h"
#include "lib/code/line_table.h"
#include "lib/output/dot.h"
#include "lib/unicode/utf8.h"

enum { LONGEST_MEANING = 40 };

typedef struct Graph {
    Buffer *out;
    Buffer text;
    int number; /* of the code object */
    const CodeUnit *code;
    Labels labels;
    LineCursor lines;
    ExceptionCursor handlers;
    ExceptionEntry handler; /* the first that does not end before the current block */
} Graph;

static void describe_instruction(Graph *graph, Instruction instruction) {
    Buffer *text = &graph->text;
    buffer_append_string(text, OPCODE_INFO[instruction.opcode].name);
    buffer_append_byte(text, ' ');
    size_t start = text->length;
    instruction_describe(text, graph->code, &graph->labels, instruction);
    size_t cut =
        start + utf8_offset(text_slice(buffer_text(text), start, text->length), LONGEST_MEANING);
    if (cut < text->length) {
        text->length = cut;
        buffer_append_string(text, "...");
    }
    if (text->length == start && opcode_has_argument(instruction.opcode))
        buffer_append_integer(text, instruction.argument);
    buffer_append_byte(text, '\n');
}

static void write_edge(Graph *graph, int from, int64_t to, const char *attributes) {
    if (to < 0 || to >= graph->labels.word_count) return;
    buffer_format(graph->out, "    c%d_%d -> c%d_%d [%s];\n", graph->number, from, graph->number,
                  (int)to, attributes);
}

/* The attributes of the edge that a branch takes, or of the one that it does not. */
static const char *branch_attributes(Opcode opcode, bool taken) {
    switch (opcode) {
    case OP_POP_JUMP_IF_TRUE:
    case OP_POP_JUMP_IF_FALSE:
        return taken == (opcode == OP_POP_JUMP_IF_TRUE) ? "label=\" true\"" : "label=\" false\"";
    case OP_POP_JUMP_IF_NONE:
    case OP_POP_JUMP_IF_NOT_NONE:
        return taken == (opcode == OP_POP_JUMP_IF_NONE) ? "label=\" None\"" : "label=\" not None\"";
    case OP_FOR_ITER:
    case OP_SEND: return taken ? "label=\" done\"" : "label=\" next\"";
    default: return taken && OPCODE_INFO[opcode].operand == OPERAND_BACKWARD ? "color=blue" : "";
    }
}

static void write_edges(Graph *graph, int start, Instruction last) {
    if (opcode_falls_through(last.opcode))
        write_edge(graph, start, last.end, branch_attributes(last.opcode, false));
    if (opcode_is_jump(last.opcode))
        write_edge(graph, start, instruction_target(last), branch_attributes(last.opcode, true));
    while (graph->handler.end <= start)
        if (!exception_cursor_next(&graph->handlers, &graph->handler)) return;
    if (graph->handler.start <= start)
        write_edge(graph, start, graph->handler.target, "style=dashed, color=firebrick");
}

/* Returns where the next block starts. */
static int write_block(Graph *graph, int start) {
    const Labels *labels = &graph->labels;
    int line = line_cursor_seek(&graph->lines, start).line;
    graph->text.length = 0;
    if (labels->of_word[start]) buffer_format(&graph->text, "L%d: ", labels->of_word[start]);
    if (line > 0) buffer_format(&graph->text, "line %d", line);
    if (graph->text.length) buffer_append_byte(&graph->text, '\n');
    Instruction last = {.end = start};
    do {
        last = instruction_at(graph->code->bytecode, last.end);
        buffer_append_string(&graph->text, "  ");
        describe_instruction(graph, last);
    } while (last.end < labels->word_count && !labels->of_word[last.end] &&
             opcode_falls_through(last.opcode) && !opcode_is_jump(last.opcode));
    buffer_format(graph->out, "    c%d_%d [label=\"", graph->number, start);
    dot_append_escaped(graph->out, buffer_text(&graph->text));
    buffer_append_string(graph->out, "\"];\n");
    write_edges(graph, start, last);
    return last.end;
}

static void write_code(Output *output, Arena *arena, const CodeUnit *code, int *count) {
    Graph graph = {&output->buffer,
                   {.arena = arena},
                   ++*count,
                   code,
                   code_labels(arena, code),
                   line_cursor(code->line_table, code->first_line),
                   exception_cursor(code->exception_table)};
    buffer_format(graph.out, "  subgraph cluster_%d {\n    label=\"", graph.number);
    dot_append_escaped(graph.out, code->qualified_name);
    buffer_append_string(graph.out, "\";\n");
    for (int word = 0; word < graph.labels.word_count;)
        word = write_block(&graph, word);
    buffer_append_string(graph.out, "  }\n");
    output_flush_if_large(output);
    for (size_t index = 0; index < code->constant_count; index++)
        if (code->constants[index]->kind == CONSTANT_CODE)
            write_code(output, arena, code->constants[index]->code, count);
}

void graph_write(Output *output, Arena *arena, const CodeUnit *code) {
    buffer_append_string(&output->buffer,
                         "digraph code {\n"
                         "  graph [fontname=\"monospace\", color=gray60, labeljust=l];\n"
                         "  node [shape=box, fontname=\"monospace\", fontsize=10];\n"
                         "  edge [fontname=\"monospace\", fontsize=10];\n");
    int count = 0;
    write_code(output, arena, code, &count);
    buffer_append_string(&output->buffer, "}\n");
}
