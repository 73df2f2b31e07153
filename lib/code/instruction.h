/* Reading and writing whole instructions: EXTENDED_ARG prefixes, the word itself, and caches. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/code/opcodes.h"

/* Offsets are in words. */
typedef struct Instruction {
    Opcode opcode;
    uint32_t argument;
    int start;  /* of its first prefix */
    int offset; /* of the opcode */
    int end;    /* after its caches; beyond the bytecode if that is cut short */
} Instruction;

/* Decodes the instruction that starts at `word`, which lies within the bytecode. The opcode may be
 * invalid; it is EXTENDED_ARG only at the very end, or after three other prefixes. */
static inline Instruction instruction_at(Text bytecode, int word) {
    const uint8_t(*words)[2] = (const uint8_t(*)[2])bytecode.data;
    int last = (int)(bytecode.length / 2) - 1, at = word;
    uint32_t argument = words[at][1];
    while (UNLIKELY(words[at][0] == OP_EXTENDED_ARG) && at < last && at - word < 3)
        argument = argument << 8 | words[++at][1];
    Opcode opcode = words[at][0];
    return (Instruction){opcode, argument, word, at, at + 1 + OPCODE_INFO[opcode].cache_words};
}

/* The word that a jump goes to. */
static inline int64_t instruction_target(Instruction jump) {
    int64_t distance = jump.argument;
    return jump.end + (OPCODE_INFO[jump.opcode].operand == OPERAND_BACKWARD ? -distance : distance);
}

static inline int instruction_prefix_count(uint32_t argument) {
    return (argument > 0xFF) + (argument > 0xFFFF) + (argument > 0xFFFFFF);
}

/* The words that an instruction takes. */
static inline int instruction_size(Opcode opcode, uint32_t argument) {
    return instruction_prefix_count(argument) + 1 + OPCODE_INFO[opcode].cache_words;
}

static inline void instruction_append(Buffer *bytecode, Opcode opcode, uint32_t argument) {
    for (int prefix = instruction_prefix_count(argument); prefix > 0; prefix--)
        buffer_append(bytecode, (uint8_t[]){OP_EXTENDED_ARG, (uint8_t)(argument >> 8 * prefix)}, 2);
    buffer_append(bytecode, (uint8_t[]){(uint8_t)opcode, (uint8_t)argument}, 2);
    buffer_append_repeated(bytecode, OP_CACHE, 2 * (size_t)OPCODE_INFO[opcode].cache_words);
}
