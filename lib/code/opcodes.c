/* Tables and stack effects, all derived from OPCODES. */
#include "lib/code/opcodes.h"

const OpcodeInfo OPCODE_INFO[OPCODE_LIMIT] = {
#define X(name, number, operand, cache_words, pops, pushes, flags)                                 \
    [number] = {#name, OPERAND_##operand, cache_words, flags},
    OPCODES(X)
#undef X
};

int64_t opcode_pops(Opcode opcode, uint32_t argument) {
    int64_t n = argument;
    switch (opcode) {
#define X(name, number, operand, cache_words, pops, pushes, flags)                                 \
    case number: return pops;
        OPCODES(X)
#undef X
    default: return 0;
    }
}

int64_t opcode_pushes(Opcode opcode, uint32_t argument) {
    int64_t n = argument;
    switch (opcode) {
#define X(name, number, operand, cache_words, pops, pushes, flags)                                 \
    case number: return pushes;
        OPCODES(X)
#undef X
    default: return 0;
    }
}

int64_t opcode_stack_effect(Opcode opcode, uint32_t argument, bool jump) {
    if (jump && OPCODE_INFO[opcode].operand == OPERAND_HANDLER)
        return opcode == OP_SETUP_CLEANUP ? 2 : 1;
    int64_t n = argument;
    switch (opcode) {
#define X(name, number, operand, cache_words, pops, pushes, flags)                                 \
    case number: return (pushes) - (pops);
        OPCODES(X)
#undef X
    default: return 0;
    }
}

int opcode_from_name(Text name) {
    if (name.length == 0) return -1;
    for (int opcode = 0; opcode < OPCODE_LIMIT; opcode++) {
        const char *known = OPCODE_INFO[opcode].name;
        if (known[0] == name.data[0] && text_is(name, known)) return opcode;
    }
    return -1;
}
