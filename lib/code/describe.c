/* Labels, and the meanings of arguments. */
#include "lib/code/describe.h"

#include "lib/code/exception_table.h"

static void mark(Labels *labels, int64_t word) {
    if (word >= 0 && word <= labels->word_count) labels->of_word[word] = 1;
}

Labels code_labels(Arena *arena, const CodeUnit *code) {
    Labels labels = {.word_count = (int)(code->bytecode.length / 2)};
    labels.of_word = ARENA_ARRAY(arena, int, (size_t)labels.word_count + 1);
    for (int word = 0; word < labels.word_count;) {
        Instruction instruction = instruction_at(code->bytecode, word);
        if (opcode_is_jump(instruction.opcode)) mark(&labels, instruction_target(instruction));
        word = instruction.end;
    }
    ExceptionCursor cursor = exception_cursor(code->exception_table);
    for (ExceptionEntry entry; exception_cursor_next(&cursor, &entry);) {
        mark(&labels, entry.start);
        mark(&labels, entry.end);
        mark(&labels, entry.target);
    }
    for (int word = 0; word <= labels.word_count; word++)
        if (labels.of_word[word]) labels.of_word[word] = ++labels.count;
    return labels;
}

#define APPEND_CHOICE(out, names, index)                                                           \
    buffer_append_string(out, (index) < COUNT_OF(names) ? (names)[index] : "")

static void describe_function_attributes(Buffer *out, uint32_t argument) {
    static const char names[][12] = {"defaults", "kwdefaults", "annotations", "closure"};
    for (unsigned bit = 0; bit < COUNT_OF(names); bit++)
        if (argument >> bit & 1)
            buffer_format(out, "%s%s", argument & ((1U << bit) - 1) ? ", " : "", names[bit]);
}

static void describe_number(Buffer *out, Opcode opcode, uint32_t argument) {
#define SYMBOL(name, symbol, ...) symbol,
#define IN_PLACE(name, symbol) symbol "=",
#define INTRINSIC(name) "INTRINSIC_" #name,
    static const char operators[][4] = {BINARY_OPERATORS(SYMBOL) BINARY_OPERATORS(IN_PLACE)};
    static const char comparisons[][4] = {COMPARISONS(SYMBOL)};
    static const char unary[][36] = {UNARY_INTRINSICS(INTRINSIC)};
    static const char binary[][36] = {BINARY_INTRINSICS(INTRINSIC)};
    static const char conversions[][6] = {"", "str", "repr", "ascii"};
    switch (opcode) {
    case OP_BINARY_OP: APPEND_CHOICE(out, operators, argument); break;
    case OP_CALL_INTRINSIC_1: APPEND_CHOICE(out, unary, argument); break;
    case OP_CALL_INTRINSIC_2: APPEND_CHOICE(out, binary, argument); break;
    case OP_CONVERT_VALUE: APPEND_CHOICE(out, conversions, argument); break;
    case OP_SET_FUNCTION_ATTRIBUTE: describe_function_attributes(out, argument); break;
    case OP_COMPARE_OP:
        if (argument & CMP_TO_BOOL) buffer_append_string(out, "bool(");
        APPEND_CHOICE(out, comparisons, argument >> CMP_SHIFT);
        if (argument & CMP_TO_BOOL) buffer_append_byte(out, ')');
        break;
    default: break;
    }
}

static void describe_name(Buffer *out, const CodeUnit *code, Opcode opcode, uint32_t argument) {
    uint32_t index = argument >> opcode_name_shift(opcode);
    if (index >= code->name_count) return;
    buffer_append_text(out, code->names[index]);
    if (opcode_name_shift(opcode) && argument & 1)
        buffer_append_string(out, opcode == OP_LOAD_GLOBAL ? " + NULL" : " + NULL|self");
}

static void describe_local(Buffer *out, const CodeUnit *code, uint32_t slot) {
    if (slot < code->local_count) buffer_append_text(out, code->local_names[slot]);
}

void instruction_describe(Buffer *out, const CodeUnit *code, const Labels *labels,
                          Instruction instruction) {
    uint32_t argument = instruction.argument;
    switch (OPCODE_INFO[instruction.opcode].operand) {
    case OPERAND_NUMBER: describe_number(out, instruction.opcode, argument); break;
    case OPERAND_CONSTANT:
        if (argument < code->constant_count) constant_repr(out, code->constants[argument]);
        break;
    case OPERAND_NAME: describe_name(out, code, instruction.opcode, argument); break;
    case OPERAND_LOCAL:
    case OPERAND_CELL: describe_local(out, code, argument); break;
    case OPERAND_LOCAL_PAIR:
        describe_local(out, code, pair_first_slot(argument));
        buffer_append_string(out, ", ");
        describe_local(out, code, pair_second_slot(argument));
        break;
    case OPERAND_FORWARD:
    case OPERAND_BACKWARD: {
        int label = label_at(labels, instruction_target(instruction));
        buffer_append_string(out, label ? "to L" : "out of the code");
        if (label) buffer_append_integer(out, label);
        break;
    }
    default: break;
    }
}
