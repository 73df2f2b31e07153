/* From the finished graph to bytecode, line table and exception table. */
#include "lib/code/exception_table.h"
#include "lib/code/instruction.h"
#include "lib/code/line_table.h"
#include "pycomp/flow/graph.h"

static int step_size(const Step *step) {
    return instruction_size(step->opcode, (uint32_t)step->argument);
}

/* Returns whether the jump at the end of the block changed its size. */
static bool aim_jump(FlowBlock *block, int end) {
    Step *jump = block_last(block);
    int size = step_size(jump), distance = jump->target->offset - end;
    jump->argument = distance < 0 ? -distance : distance;
    return step_size(jump) != size;
}

/* A jump can be stable both with a prefix and without, so the first guess shows in the result.
 * Python's is the number of steps before the target. */
static void guess_jumps(FlowGraph *graph) {
    int steps = 0;
    EACH_BLOCK (block, graph) {
        block->offset = steps;
        steps += block->count;
    }
    EACH_BLOCK (block, graph)
        if (block_jump_target(block))
            block_last(block)->argument = block_jump_target(block)->offset;
}

/* Places the blocks. A jump that gains or loses a prefix changes the length of others, so this
 * repeats until none does. Returns the number of words. */
static int place_blocks(FlowGraph *graph) {
    guess_jumps(graph);
    for (;;) {
        int offset = 0;
        EACH_BLOCK (block, graph) {
            block->offset = offset;
            EACH_STEP (step, block)
                offset += step_size(step);
        }
        bool changed = false;
        EACH_BLOCK (block, graph)
            if (block_jump_target(block))
                changed |= aim_jump(block, block->next ? block->next->offset : offset);
        if (!changed) return offset;
    }
}

typedef struct {
    Buffer bytecode, line_table, exception_table;
    LineWriter lines;
    AstSpan span; /* of the words since `span_start` */
    int span_start;
    const FlowBlock *handler; /* of the words since `handler_start` */
    int handler_start;
} Assembler;

static int next_word(const Assembler *assembler) {
    return (int)(assembler->bytecode.length / 2);
}

static void change_span(Assembler *assembler, AstSpan next) {
    AstSpan span = assembler->span;
    int words = next_word(assembler) - assembler->span_start;
    CodePosition position = {span.line, span.end_line, span.column, span.end_column};
    if (words) line_writer_add(&assembler->lines, position, words);
    assembler->span = next;
    assembler->span_start = next_word(assembler);
}

static void change_handler(Assembler *assembler, const FlowBlock *next) {
    const FlowBlock *handler = assembler->handler;
    if (handler) {
        int pushed = 1 + handler->wants_offset;
        exception_table_append(&assembler->exception_table,
                               (ExceptionEntry){assembler->handler_start, next_word(assembler),
                                                handler->offset, handler->depth - pushed,
                                                handler->wants_offset});
    }
    assembler->handler = next;
    assembler->handler_start = next_word(assembler);
}

static Text keep(Arena *arena, const Buffer *buffer) {
    return text_copy(arena, buffer_text(buffer));
}

static void keep_names(Arena *arena, const Draft *draft) {
    Text *names = ARENA_ARRAY(arena, Text, (size_t)draft->names.count);
    for (int i = 0; i < draft->names.count; i++)
        names[i] = ((Atom)draft->names.entries[i].key)->text;
    draft->code->names = names;
    draft->code->name_count = (size_t)draft->names.count;
}

void graph_assemble(FlowGraph *graph) {
    Arena *arena = graph->compiler->arena;
    CodeUnit *code = graph->draft->code;
    Assembler assembler = {{.arena = arena}, {.arena = graph->arena}, {.arena = graph->arena}};
    assembler.lines = (LineWriter){&assembler.line_table, code->first_line};
    size_t words = (size_t)place_blocks(graph);
    assembler.bytecode.data = arena_allocate(arena, 2 * words);
    assembler.bytecode.capacity = 2 * words;
    buffer_reserve(&assembler.line_table, 2 * words);
    EACH_BLOCK (block, graph) {
        EACH_STEP (step, block) {
            if (memcmp(&step->span, &assembler.span, sizeof(AstSpan)) != 0)
                change_span(&assembler, step->span);
            if (step->handler != assembler.handler) change_handler(&assembler, step->handler);
            instruction_append(&assembler.bytecode, step->opcode, (uint32_t)step->argument);
        }
    }
    change_span(&assembler, NOWHERE);
    change_handler(&assembler, NULL);
    code->bytecode = buffer_text(&assembler.bytecode);
    code->line_table = keep(arena, &assembler.line_table);
    code->exception_table = keep(arena, &assembler.exception_table);
    keep_names(arena, graph->draft);
}
