/* Reads bytecode and its exception table, checking every argument and jump. */
#include "lib/code/exception_table.h"
#include "lib/code/instruction.h"
#include "pyvm/interp/translate/translator.h"
#include "pyvm/objects/api.h"

/* One more than the greatest argument that the instruction may have. */
static uint64_t argument_limit(const Code *code, Opcode opcode) {
    switch (OPCODE_INFO[opcode].operand) {
    case OPERAND_CONSTANT: return (uint64_t)tuple_length(code->constants);
    case OPERAND_NAME: return (uint64_t)tuple_length(code->names) << opcode_name_shift(opcode);
    case OPERAND_LOCAL:
    case OPERAND_CELL: return (uint64_t)code->local_count;
    default: break;
    }
    switch (opcode) {
    case OP_BINARY_OP: return NB_LIMIT;
    case OP_COMPARE_OP: return CMP_LIMIT << CMP_SHIFT;
    case OP_CALL_INTRINSIC_1: return INTRINSIC_1_LIMIT;
    case OP_CALL_INTRINSIC_2: return INTRINSIC_2_LIMIT;
    case OP_COPY_FREE_VARS: return (uint64_t)code->local_count + 1;
    case OP_RAISE_VARARGS: return 3;
    default: return INT32_MAX;
    }
}

static ALWAYS_INLINE void add(Translator *translator, Opcode opcode, uint32_t argument,
                              int offset) {
    if (argument >= argument_limit(translator->code, opcode))
        refuse(translator, "%s has an argument out of range", OPCODE_INFO[opcode].name);
    translator->instructions[translator->count++] =
        (Decoded){opcode, false, argument, offset, -1, -1, -1};
}

static void add_pair(Translator *translator, Opcode first, Opcode second, Instruction pair) {
    add(translator, first, pair_first_slot(pair.argument), pair.offset);
    add(translator, second, pair_second_slot(pair.argument), pair.offset);
}

static void add_instruction(Translator *translator, Instruction instruction) {
    Opcode opcode = instruction.opcode;
    if (!opcode_is_valid(opcode) || opcode == OP_EXTENDED_ARG)
        refuse(translator, "unknown opcode %d", opcode);
    /* To a tool, each prefix is an instruction. */
    for (int prefix = instruction.start;
         translator->purpose == FOR_WATCHED_ROUTINE && prefix < instruction.offset; prefix++)
        add(translator, OP_NOP, 0, prefix);
    switch (opcode) {
    case OP_NOP:
        if (translator->purpose != FOR_WATCHED_ROUTINE) return;
        break;
    case OP_LOAD_FAST_LOAD_FAST:
        return add_pair(translator, OP_LOAD_FAST, OP_LOAD_FAST, instruction);
    case OP_STORE_FAST_LOAD_FAST:
        return add_pair(translator, OP_STORE_FAST, OP_LOAD_FAST, instruction);
    case OP_STORE_FAST_STORE_FAST:
        return add_pair(translator, OP_STORE_FAST, OP_STORE_FAST, instruction);
    default: break;
    }
    add(translator, opcode, instruction.argument, instruction.offset);
    if (!opcode_is_jump(opcode)) return;
    int64_t target = instruction_target(instruction);
    translator->instructions[translator->count - 1].destination =
        target < 0 || target > INT32_MAX ? INT32_MAX : (int32_t)target;
}

/* For each word of bytecode, one more than the index of the instruction that starts there. */
typedef struct Starts {
    int32_t *indexes;
    int words;
} Starts;

static int instruction_index(Translator *translator, Starts starts, int word) {
    if (word < 0 || word >= starts.words || !starts.indexes[word])
        refuse(translator, "a jump or handler does not lead to an instruction");
    return starts.indexes[word] - 1;
}

/* An exhausted FOR_ITER skips the END_FOR that it points to. */
static void resolve_jumps(Translator *translator, Starts starts) {
    for (int index = 0; index < translator->count; index++) {
        Decoded *jump = &translator->instructions[index];
        if (jump->destination < 0) continue;
        jump->destination = instruction_index(translator, starts, jump->destination);
        if (jump->opcode == OP_FOR_ITER &&
            translator->instructions[jump->destination++].opcode != OP_END_FOR)
            refuse(translator, "FOR_ITER does not lead to END_FOR");
        translator->instructions[jump->destination].starts_block = true;
    }
}

static void read_catches(Translator *translator, Starts starts) {
    ExceptionCursor cursor = exception_cursor(bytes_text(translator->code->exception_table));
    ExceptionEntry entry;
    for (int previous_end = 0; exception_cursor_next(&cursor, &entry); previous_end = entry.end) {
        if (entry.start < previous_end || entry.end < entry.start ||
            entry.depth > translator->code->stack_size)
            refuse(translator, "the exception table is inconsistent");
        int handler = instruction_index(translator, starts, entry.target);
        translator->instructions[handler].starts_block = true;
        VECTOR_PUSH(translator->arena, &translator->catches,
                    (Catch){entry.start, entry.end, handler, entry.depth, entry.push_offset});
    }
    if (cursor.malformed) refuse(translator, "the exception table is cut short");
}

void decode(Translator *translator) {
    Text bytecode = bytes_text(translator->code->bytecode);
    Starts starts = {.words = (int)(bytecode.length / 2)};
    starts.indexes = ARENA_ARRAY(translator->arena, int32_t, (size_t)starts.words);
    translator->instructions =
        arena_allocate(translator->arena, (bytecode.length + 1) * sizeof(Decoded));
    for (int word = 0; word < starts.words;) {
        Instruction instruction = instruction_at(bytecode, word);
        starts.indexes[word] = translator->count + 1;
        add_instruction(translator, instruction);
        word = instruction.end;
    }
    translator->instructions[translator->count] = (Decoded){OP_CACHE, true, 0, 0, -1, -1, -1};
    translator->instructions[0].starts_block = true;
    resolve_jumps(translator, starts);
    read_catches(translator, starts);
}
