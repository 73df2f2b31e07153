/* Takes one code unit apart into instructions, edits it, and puts it together again. */
#include "tests/fuzz/mutate_code.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "lib/code/exception_table.h"
#include "lib/code/instruction.h"
#include "lib/code/line_table.h"
#include "lib/marshal/marshal.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

typedef struct Piece {
    Opcode opcode;
    uint32_t argument;
    int destination; /* of a jump, as an index */
    CodePosition position;
    int word;
} Piece;

typedef struct Editor {
    Arena arena;
    unsigned seed;
    VECTOR(const CodeUnit *) units;
    CodeUnit *code;
    VECTOR(Piece) pieces;
    VECTOR(ExceptionEntry) handlers; /* with indexes for words */
    int at;                          /* where the next instruction is put */
} Editor;

static int below(Editor *editor, size_t limit) {
    return limit ? (int)((size_t)rand_r(&editor->seed) % limit) : 0;
}

#define ANY_OF(editor, Type, ...)                                                                  \
    ((Type[]){__VA_ARGS__})[below(editor, COUNT_OF(((Type[]){__VA_ARGS__})))]

static int any_index(Editor *editor) {
    return below(editor, editor->pieces.count);
}

/* Taking apart and putting together */

static int index_at(const Editor *editor, int64_t word) {
    int index = 0;
    while (index < (int)editor->pieces.count && editor->pieces.items[index].word < word)
        index++;
    return index;
}

static void take_apart(Editor *editor) {
    const CodeUnit *code = editor->code;
    LineCursor lines = line_cursor(code->line_table, code->first_line);
    for (int word = 0; word < (int)(code->bytecode.length / 2);) {
        Instruction found = instruction_at(code->bytecode, word);
        VECTOR_PUSH(&editor->arena, &editor->pieces,
                    (Piece){found.opcode, found.argument, (int)instruction_target(found),
                            line_cursor_seek(&lines, word), word});
        word = found.end;
    }
    for (Piece *piece = editor->pieces.items; piece < editor->pieces.items + editor->pieces.count;
         piece++)
        piece->destination = index_at(editor, piece->destination);
    ExceptionCursor cursor = exception_cursor(code->exception_table);
    for (ExceptionEntry entry; exception_cursor_next(&cursor, &entry);)
        VECTOR_PUSH(&editor->arena, &editor->handlers,
                    (ExceptionEntry){index_at(editor, entry.start), index_at(editor, entry.end),
                                     index_at(editor, entry.target), entry.depth,
                                     entry.push_offset});
}

/* Returns the word of each index, and of the end. Arguments only grow, so the sizes settle. */
static const int *lay_out(Editor *editor) {
    Piece *pieces = editor->pieces.items;
    int count = (int)editor->pieces.count, *words = ARENA_ARRAY(&editor->arena, int, count + 1);
    for (int index = 0; index < count; index++)
        if (opcode_is_jump(pieces[index].opcode)) pieces[index].argument = 0;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int index = 0; index < count; index++)
            words[index + 1] =
                words[index] + instruction_size(pieces[index].opcode, pieces[index].argument);
        for (int index = 0; index < count; index++) {
            if (!opcode_is_jump(pieces[index].opcode)) continue;
            uint32_t distance = (uint32_t)abs(words[pieces[index].destination] - words[index + 1]);
            has_grown |= distance > pieces[index].argument;
            if (distance > pieces[index].argument) pieces[index].argument = distance;
        }
    }
    return words;
}

static void put_together(Editor *editor) {
    const int *words = lay_out(editor);
    Buffer bytecode = {.arena = &editor->arena}, lines = bytecode, handlers = bytecode;
    LineWriter writer = {&lines, editor->code->first_line};
    for (size_t index = 0; index < editor->pieces.count; index++) {
        const Piece *piece = &editor->pieces.items[index];
        instruction_append(&bytecode, piece->opcode, piece->argument);
        line_writer_add(&writer, piece->position, words[index + 1] - words[index]);
    }
    for (size_t index = 0; index < editor->handlers.count; index++) {
        ExceptionEntry entry = editor->handlers.items[index];
        exception_table_append(&handlers, (ExceptionEntry){words[entry.start], words[entry.end],
                                                           words[entry.target], entry.depth,
                                                           entry.push_offset});
    }
    editor->code->bytecode = buffer_text(&bytecode);
    editor->code->line_table = buffer_text(&lines);
    editor->code->exception_table = buffer_text(&handlers);
}

/* Edits of instructions */

static void renumber(Editor *editor, int after, int change) {
    for (size_t index = 0; index < editor->pieces.count; index++) {
        int *destination = &editor->pieces.items[index].destination;
        if (*destination > after) *destination += change;
    }
    for (size_t index = 0; index < editor->handlers.count; index++) {
        ExceptionEntry *entry = &editor->handlers.items[index];
        if (entry->start > after) entry->start += change;
        if (entry->end > after) entry->end += change;
        if (entry->target > after) entry->target += change;
    }
}

static Piece *put(Editor *editor, Opcode opcode, uint32_t argument) {
    renumber(editor, editor->at, 1);
    VECTOR_PUSH(&editor->arena, &editor->pieces, (Piece){0});
    Piece *piece = &editor->pieces.items[editor->at++];
    memmove(piece + 1, piece, (editor->pieces.count - (size_t)editor->at) * sizeof(Piece));
    *piece = (Piece){opcode, argument, .position = piece->position};
    return piece;
}

static uint32_t any_argument(Editor *editor, Opcode opcode) {
    const CodeUnit *code = editor->code;
    switch (OPCODE_INFO[opcode].operand) {
    case OPERAND_NONE: return 0;
    case OPERAND_CONSTANT: return below(editor, code->constant_count);
    case OPERAND_NAME: return below(editor, code->name_count << opcode_name_shift(opcode));
    case OPERAND_LOCAL:
    case OPERAND_CELL: return below(editor, code->local_count);
    case OPERAND_LOCAL_PAIR:
        return below(editor, code->local_count) << 4 | below(editor, code->local_count);
    default: return below(editor, ANY_OF(editor, int, 2, 3, 3, 5, 12, 26, 192, 600));
    }
}

static Piece any_straight_instruction(Editor *editor) {
    Opcode opcode;
    do
        opcode = below(editor, OP_RESUME + 1);
    while (!opcode_is_valid(opcode) || opcode_is_jump(opcode) || opcode == OP_EXTENDED_ARG);
    return (Piece){opcode, any_argument(editor, opcode)};
}

static void put_any_value(Editor *editor) {
    Opcode opcode = ANY_OF(editor, Opcode, OP_LOAD_CONST, OP_LOAD_CONST, OP_LOAD_FAST, OP_LOAD_FAST,
                           OP_LOAD_FAST, OP_LOAD_GLOBAL, OP_PUSH_NULL, OP_COPY);
    if (opcode == OP_LOAD_FAST && !editor->code->local_count) opcode = OP_PUSH_NULL;
    if (opcode == OP_LOAD_GLOBAL && !editor->code->name_count) opcode = OP_PUSH_NULL;
    uint32_t argument = opcode == OP_COPY ? 1U + below(editor, 2) : any_argument(editor, opcode);
    put(editor, opcode, opcode == OP_LOAD_GLOBAL ? argument & ~1U : argument);
}

/* The instruction takes some operands from the stack as it is, and leaves as many results. */
static void insert_balanced(Editor *editor, Piece piece, int64_t depth_change) {
    int64_t pops = opcode_pops(piece.opcode, piece.argument);
    int64_t pushes = opcode_pushes(piece.opcode, piece.argument), taken = below(editor, 3);
    if (pops > 8 || pushes > 8) return;
    if (taken > pops) taken = pops;
    for (int64_t count = taken; count < pops; count++)
        put_any_value(editor);
    put(editor, piece.opcode, piece.argument);
    for (int64_t count = pushes; count > taken + depth_change; count--)
        put(editor, OP_POP_TOP, 0);
    for (int64_t count = pushes; count < taken + depth_change; count++)
        put_any_value(editor);
}

static void insert_instruction(Editor *editor) {
    insert_balanced(editor, any_straight_instruction(editor), 0);
}

static void repeat_instruction(Editor *editor) {
    Piece model = editor->pieces.items[any_index(editor)];
    if (!opcode_is_jump(model.opcode)) insert_balanced(editor, model, 0);
}

static void remove_instruction(Editor *editor) {
    Piece *piece = &editor->pieces.items[editor->at];
    int64_t effect = opcode_stack_effect(piece->opcode, piece->argument, false);
    memmove(piece, piece + 1, (--editor->pieces.count - (size_t)editor->at) * sizeof(Piece));
    renumber(editor, editor->at, -1);
    if (llabs(effect) > 8) return;
    if (below(editor, 2)) return insert_balanced(editor, any_straight_instruction(editor), effect);
    for (; effect > 0; effect--)
        put_any_value(editor);
    for (; effect < 0; effect++)
        put(editor, OP_POP_TOP, 0);
}

static void replace_stack_slot(Editor *editor) {
    put_any_value(editor);
    put(editor, OP_SWAP, 2 + below(editor, 1 + below(editor, 4)));
    put(editor, OP_POP_TOP, 0);
}

static void swap_stack_slots(Editor *editor) {
    put(editor, OP_SWAP, 1 + below(editor, 4));
}

static void change_argument(Editor *editor) {
    Piece *piece = &editor->pieces.items[editor->at];
    piece->argument = below(editor, 20) ? any_argument(editor, piece->opcode)
                                        : ANY_OF(editor, uint32_t, 256, 70000, INT_MAX, UINT_MAX);
    piece->destination = any_index(editor);
}

static void insert_jump(Editor *editor) {
    bool is_conditional = below(editor, 4);
    if (is_conditional) {
        put_any_value(editor);
        int after = editor->at + 1;
        put(editor, OP_POP_JUMP_IF_FALSE + below(editor, 4), 0)->destination = after;
    }
    int test = editor->at - 1;
    Piece *jump = put(editor, OP_JUMP_FORWARD, 0);
    jump->destination = any_index(editor);
    if (jump->destination < editor->at)
        jump->opcode = ANY_OF(editor, Opcode, OP_JUMP_BACKWARD, OP_JUMP_BACKWARD_NO_INTERRUPT);
    if (is_conditional) editor->pieces.items[test].destination = editor->at;
}

static void change_line(Editor *editor) {
    int line = ANY_OF(editor, int, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, INT_MAX);
    for (int count = below(editor, 3); count >= 0 && editor->at < (int)editor->pieces.count;
         count--)
        editor->pieces.items[editor->at++].position = (CodePosition){line, line, -1, -1};
}

/* A handler's stack can be deeper than the one that raised, so a new one fits anywhere. */
static void change_handler(Editor *editor) {
    if (!editor->handlers.count) {
        ExceptionEntry entry = {0, any_index(editor), any_index(editor), below(editor, 3)};
        VECTOR_PUSH(&editor->arena, &editor->handlers, entry);
        return;
    }
    ExceptionEntry *entry = &editor->handlers.items[below(editor, editor->handlers.count)];
    switch (below(editor, 5)) {
    case 0: entry->start = below(editor, (size_t)entry->end); break;
    case 1: entry->end = editor->at < entry->start ? entry->start : editor->at; break;
    case 2: entry->target = editor->at; break;
    case 3: entry->depth = below(editor, 5); break;
    default:
        entry->depth += entry->push_offset ? 1 : -(entry->depth > 0);
        entry->push_offset = !entry->push_offset;
    }
}

/* Edits of the other fields */

static void change_number(Editor *editor) {
    CodeUnit *code = editor->code;
    int *number = ANY_OF(editor, int *, &code->argument_count, &code->positional_only_count,
                         &code->keyword_only_count, &code->stack_size, &code->first_line);
    *number = ANY_OF(editor, int, 0, 1, 2, 3, 4, 5, 70, 1100, 9000, -1, INT_MAX);
}

static void change_flag(Editor *editor) {
    editor->code->flags ^= 1 << below(editor, 10);
}

static void change_local_kind(Editor *editor) {
    CodeUnit *code = editor->code;
    if (!code->local_count) return;
    uint8_t *kinds = arena_copy(&editor->arena, code->local_kinds, code->local_count);
    kinds[below(editor, code->local_count)] ^= LOCAL_HIDDEN << below(editor, 4);
    code->local_kinds = kinds;
}

static const Constant *any_constant(Editor *editor) {
    Arena *arena = &editor->arena;
    const CodeUnit *other = editor->units.items[below(editor, editor->units.count)];
    switch (below(editor, 6)) {
    case 0:
        return constant_int(arena,
                            ANY_OF(editor, int64_t, -1, 0, 1, 2, 63, 64, INT64_MAX / 2, INT64_MIN));
    case 1: return constant_float(arena, ANY_OF(editor, double, -0.0, 0.5, 1e300, INFINITY, NAN));
    case 2: {
        const Constant *items[] = {any_constant(editor), any_constant(editor), constant_none()};
        return constant_tuple(arena, arena_copy(arena, items, sizeof items), below(editor, 4));
    }
    case 3:
        return constant_str(arena, other->local_count
                                       ? other->local_names[below(editor, other->local_count)]
                                       : other->name);
    default:
        return other->constant_count ? other->constants[below(editor, other->constant_count)]
                                     : constant_ellipsis();
    }
}

/* Replaces a constant, or adds one. */
static void change_constant(Editor *editor) {
    CodeUnit *code = editor->code;
    const Constant **constants =
        ARENA_ARRAY(&editor->arena, const Constant *, code->constant_count + 1);
    for (size_t index = 0; index < code->constant_count; index++)
        constants[index] = code->constants[index];
    size_t index = below(editor, code->constant_count + 1);
    constants[index] = any_constant(editor);
    code->constants = constants;
    code->constant_count += index == code->constant_count;
}

static void change_bytes(Editor *editor) {
    CodeUnit *code = editor->code;
    Text *text = ANY_OF(editor, Text *, &code->bytecode, &code->line_table, &code->exception_table);
    size_t capacity = text->length + 8;
    uint8_t *bytes = memcpy(arena_allocate(&editor->arena, capacity), text->data, text->length);
    *text = (Text){(const char *)bytes, LLVMFuzzerMutate(bytes, text->length, capacity) & ~1UL};
}

/* The whole */

typedef void (*Edit)(Editor *editor);

static void edit_unit(Editor *editor) {
    if (!below(editor, 6))
        return ANY_OF(editor, Edit, change_number, change_flag, change_flag, change_local_kind,
                      change_constant, change_constant, change_constant, change_bytes)(editor);
    take_apart(editor);
    if (!editor->pieces.count) return;
    editor->at = any_index(editor);
    ANY_OF(editor, Edit, insert_instruction, insert_instruction, insert_instruction,
           repeat_instruction, remove_instruction, remove_instruction, replace_stack_slot,
           replace_stack_slot, swap_stack_slots, change_argument, change_argument, insert_jump,
           insert_jump, change_line, change_handler)
    (editor);
    if (editor->code->stack_size < 16) editor->code->stack_size = 16;
    put_together(editor);
}

static void list_units(Editor *editor, const CodeUnit *code) {
    VECTOR_PUSH(&editor->arena, &editor->units, code);
    for (size_t index = 0; index < code->constant_count; index++)
        if (code->constants[index]->kind == CONSTANT_CODE)
            list_units(editor, code->constants[index]->code);
}

/* A copy of the tree in which one unit has been edited. A unit may gain an old one as a constant.
 */
static const Constant *with_edit(Editor *editor, const Constant *tree, const CodeUnit *chosen) {
    if (tree->kind != CONSTANT_CODE) return tree;
    CodeUnit *copy = arena_copy(&editor->arena, tree->code, sizeof(CodeUnit));
    if (tree->code == chosen && !editor->code) {
        editor->code = copy;
        edit_unit(editor);
        return constant_code(&editor->arena, copy);
    }
    const Constant **constants =
        ARENA_ARRAY(&editor->arena, const Constant *, copy->constant_count);
    for (size_t index = 0; index < copy->constant_count; index++)
        constants[index] = with_edit(editor, copy->constants[index], chosen);
    copy->constants = constants;
    return constant_code(&editor->arena, copy);
}

/* The module at the top mostly just defines functions, so it is chosen less often. */
static const CodeUnit *any_unit(Editor *editor) {
    int index = below(editor, editor->units.count);
    for (int tries = 0; index == 0 && tries < 2; tries++)
        index = below(editor, editor->units.count);
    return editor->units.items[index];
}

size_t mutate_code(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Editor editor = {.seed = seed};
    Diagnostics diagnostics = {&editor.arena};
    MarshalReader reader = marshal_reader((Text){(const char *)data, size});
    const Constant *tree = marshal_read_constant(&reader, &diagnostics);
    Buffer out = {.arena = &editor.arena};
    bool fits = tree && tree->kind == CONSTANT_CODE;
    if (fits) {
        list_units(&editor, tree->code);
        tree = with_edit(&editor, tree, any_unit(&editor));
        fits = marshal_write_constant(&out, tree, &diagnostics) && out.length <= capacity;
    }
    if (fits) memcpy(data, out.data, out.length);
    arena_free(&editor.arena);
    return fits ? out.length : 0;
}
