/* The instructions of Python 3.13. The compiler, the disassembler and the VM all read this table.
 *
 * An instruction is a two-byte word, opcode then argument, followed by its cache words. Each
 * EXTENDED_ARG before it adds eight high bits to the argument. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/text.h"
#include "lib/code/operands.h"

/* What an instruction's argument means. */
typedef enum OperandKind {
    OPERAND_NONE,
    OPERAND_NUMBER,     /* a count, a stack depth, flags or a member of an enum in operands.h */
    OPERAND_CONSTANT,   /* an index into the constants */
    OPERAND_NAME,       /* an index into the names, shifted left by opcode_name_shift() */
    OPERAND_LOCAL,      /* a local slot */
    OPERAND_LOCAL_PAIR, /* two local slots: the first in the high four bits */
    OPERAND_CELL,       /* a local slot that holds a cell */
    OPERAND_FORWARD,    /* a distance in words, from the end of the instruction's caches */
    OPERAND_BACKWARD,
    OPERAND_HANDLER, /* the block that handles exceptions from here on */
} OperandKind;

enum {
    OPCODE_EXITS = 1,        /* returns or raises */
    OPCODE_ALWAYS_JUMPS = 2, /* never reaches the next instruction */
    OPCODE_RESERVED = 4,     /* has a number, but is never valid in a code object */
    OPCODE_PSEUDO = 8,       /* exists only inside the compiler */
};

/* X(name, number, operand, cache words, pops, pushes, flags), where `n` is the argument. An item
 * that is read and left in place counts as both popped and pushed. */
/* clang-format off */
#define OPCODES(X) \
    X(CACHE,                        0, NONE,       0, 0,     0,     OPCODE_RESERVED) \
    X(BEFORE_ASYNC_WITH,            1, NONE,       0, 1,     2,     0) \
    X(BEFORE_WITH,                  2, NONE,       0, 1,     2,     0) \
    X(BINARY_SLICE,                 4, NONE,       0, 3,     1,     0) \
    X(BINARY_SUBSCR,                5, NONE,       1, 2,     1,     0) \
    X(CHECK_EG_MATCH,               6, NONE,       0, 2,     2,     0) \
    X(CHECK_EXC_MATCH,              7, NONE,       0, 2,     2,     0) \
    X(CLEANUP_THROW,                8, NONE,       0, 3,     2,     0) \
    X(DELETE_SUBSCR,                9, NONE,       0, 2,     0,     0) \
    X(END_ASYNC_FOR,               10, NONE,       0, 2,     0,     0) \
    X(END_FOR,                     11, NONE,       0, 1,     0,     0) \
    X(END_SEND,                    12, NONE,       0, 2,     1,     0) \
    X(EXIT_INIT_CHECK,             13, NONE,       0, 1,     0,     OPCODE_RESERVED) \
    X(FORMAT_SIMPLE,               14, NONE,       0, 1,     1,     0) \
    X(FORMAT_WITH_SPEC,            15, NONE,       0, 2,     1,     0) \
    X(GET_AITER,                   16, NONE,       0, 1,     1,     0) \
    X(RESERVED,                    17, NONE,       0, 0,     0,     OPCODE_RESERVED) \
    X(GET_ANEXT,                   18, NONE,       0, 1,     2,     0) \
    X(GET_ITER,                    19, NONE,       0, 1,     1,     0) \
    X(GET_LEN,                     20, NONE,       0, 1,     2,     0) \
    X(GET_YIELD_FROM_ITER,         21, NONE,       0, 1,     1,     0) \
    X(INTERPRETER_EXIT,            22, NONE,       0, 1,     0,     OPCODE_RESERVED) \
    X(LOAD_ASSERTION_ERROR,        23, NONE,       0, 0,     1,     0) \
    X(LOAD_BUILD_CLASS,            24, NONE,       0, 0,     1,     0) \
    X(LOAD_LOCALS,                 25, NONE,       0, 0,     1,     0) \
    X(MAKE_FUNCTION,               26, NONE,       0, 1,     1,     0) \
    X(MATCH_KEYS,                  27, NONE,       0, 2,     3,     0) \
    X(MATCH_MAPPING,               28, NONE,       0, 1,     2,     0) \
    X(MATCH_SEQUENCE,              29, NONE,       0, 1,     2,     0) \
    X(NOP,                         30, NONE,       0, 0,     0,     0) \
    X(POP_EXCEPT,                  31, NONE,       0, 1,     0,     0) \
    X(POP_TOP,                     32, NONE,       0, 1,     0,     0) \
    X(PUSH_EXC_INFO,               33, NONE,       0, 1,     2,     0) \
    X(PUSH_NULL,                   34, NONE,       0, 0,     1,     0) \
    X(RETURN_GENERATOR,            35, NONE,       0, 0,     1,     0) \
    X(RETURN_VALUE,                36, NONE,       0, 1,     0,     OPCODE_EXITS) \
    X(SETUP_ANNOTATIONS,           37, NONE,       0, 0,     0,     0) \
    X(STORE_SLICE,                 38, NONE,       0, 4,     0,     0) \
    X(STORE_SUBSCR,                39, NONE,       1, 3,     0,     0) \
    X(TO_BOOL,                     40, NONE,       3, 1,     1,     0) \
    X(UNARY_INVERT,                41, NONE,       0, 1,     1,     0) \
    X(UNARY_NEGATIVE,              42, NONE,       0, 1,     1,     0) \
    X(UNARY_NOT,                   43, NONE,       0, 1,     1,     0) \
    X(WITH_EXCEPT_START,           44, NONE,       0, 4,     5,     0) \
    X(BINARY_OP,                   45, NUMBER,     1, 2,     1,     0) \
    X(BUILD_CONST_KEY_MAP,         46, NUMBER,     0, n + 1, 1,     0) \
    X(BUILD_LIST,                  47, NUMBER,     0, n,     1,     0) \
    X(BUILD_MAP,                   48, NUMBER,     0, 2 * n, 1,     0) \
    X(BUILD_SET,                   49, NUMBER,     0, n,     1,     0) \
    X(BUILD_SLICE,                 50, NUMBER,     0, 2 + (n == 3), 1,     0) \
    X(BUILD_STRING,                51, NUMBER,     0, n,     1,     0) \
    X(BUILD_TUPLE,                 52, NUMBER,     0, n,     1,     0) \
    X(CALL,                        53, NUMBER,     3, n + 2, 1,     0) \
    X(CALL_FUNCTION_EX,            54, NUMBER,     0, 3 + (n & 1), 1,     0) \
    X(CALL_INTRINSIC_1,            55, NUMBER,     0, 1,     1,     0) \
    X(CALL_INTRINSIC_2,            56, NUMBER,     0, 2,     1,     0) \
    X(CALL_KW,                     57, NUMBER,     0, n + 3, 1,     0) \
    X(COMPARE_OP,                  58, NUMBER,     1, 2,     1,     0) \
    X(CONTAINS_OP,                 59, NUMBER,     1, 2,     1,     0) \
    X(CONVERT_VALUE,               60, NUMBER,     0, 1,     1,     0) \
    X(COPY,                        61, NUMBER,     0, n,     n + 1, 0) \
    X(COPY_FREE_VARS,              62, NUMBER,     0, 0,     0,     0) \
    X(DELETE_ATTR,                 63, NAME,       0, 1,     0,     0) \
    X(DELETE_DEREF,                64, CELL,       0, 0,     0,     0) \
    X(DELETE_FAST,                 65, LOCAL,      0, 0,     0,     0) \
    X(DELETE_GLOBAL,               66, NAME,       0, 0,     0,     0) \
    X(DELETE_NAME,                 67, NAME,       0, 0,     0,     0) \
    X(DICT_MERGE,                  68, NUMBER,     0, n + 4, n + 3, 0) \
    X(DICT_UPDATE,                 69, NUMBER,     0, n + 1, n,     0) \
    X(ENTER_EXECUTOR,              70, NUMBER,     0, 0,     0,     OPCODE_RESERVED) \
    X(EXTENDED_ARG,                71, NUMBER,     0, 0,     0,     0) \
    X(FOR_ITER,                    72, FORWARD,    1, 1,     2,     0) \
    X(GET_AWAITABLE,               73, NUMBER,     0, 1,     1,     0) \
    X(IMPORT_FROM,                 74, NAME,       0, 1,     2,     0) \
    X(IMPORT_NAME,                 75, NAME,       0, 2,     1,     0) \
    X(IS_OP,                       76, NUMBER,     0, 2,     1,     0) \
    X(JUMP_BACKWARD,               77, BACKWARD,   1, 0,     0,     OPCODE_ALWAYS_JUMPS) \
    X(JUMP_BACKWARD_NO_INTERRUPT,  78, BACKWARD,   0, 0,     0,     OPCODE_ALWAYS_JUMPS) \
    X(JUMP_FORWARD,                79, FORWARD,    0, 0,     0,     OPCODE_ALWAYS_JUMPS) \
    X(LIST_APPEND,                 80, NUMBER,     0, n + 1, n,     0) \
    X(LIST_EXTEND,                 81, NUMBER,     0, n + 1, n,     0) \
    X(LOAD_ATTR,                   82, NAME,       9, 1,     1 + (n & 1), 0) \
    X(LOAD_CONST,                  83, CONSTANT,   0, 0,     1,     0) \
    X(LOAD_DEREF,                  84, CELL,       0, 0,     1,     0) \
    X(LOAD_FAST,                   85, LOCAL,      0, 0,     1,     0) \
    X(LOAD_FAST_AND_CLEAR,         86, LOCAL,      0, 0,     1,     0) \
    X(LOAD_FAST_CHECK,             87, LOCAL,      0, 0,     1,     0) \
    X(LOAD_FAST_LOAD_FAST,         88, LOCAL_PAIR, 0, 0,     2,     0) \
    X(LOAD_FROM_DICT_OR_DEREF,     89, CELL,       0, 1,     1,     0) \
    X(LOAD_FROM_DICT_OR_GLOBALS,   90, NAME,       0, 1,     1,     0) \
    X(LOAD_GLOBAL,                 91, NAME,       4, 0,     1 + (n & 1), 0) \
    X(LOAD_NAME,                   92, NAME,       0, 0,     1,     0) \
    X(LOAD_SUPER_ATTR,             93, NAME,       1, 3,     1 + (n & 1), 0) \
    X(MAKE_CELL,                   94, CELL,       0, 0,     0,     0) \
    X(MAP_ADD,                     95, NUMBER,     0, n + 2, n,     0) \
    X(MATCH_CLASS,                 96, NUMBER,     0, 3,     1,     0) \
    X(POP_JUMP_IF_FALSE,           97, FORWARD,    1, 1,     0,     0) \
    X(POP_JUMP_IF_NONE,            98, FORWARD,    1, 1,     0,     0) \
    X(POP_JUMP_IF_NOT_NONE,        99, FORWARD,    1, 1,     0,     0) \
    X(POP_JUMP_IF_TRUE,           100, FORWARD,    1, 1,     0,     0) \
    X(RAISE_VARARGS,              101, NUMBER,     0, n,     0,     OPCODE_EXITS) \
    X(RERAISE,                    102, NUMBER,     0, n + 1, n,     OPCODE_EXITS) \
    X(RETURN_CONST,               103, CONSTANT,   0, 0,     0,     OPCODE_EXITS) \
    X(SEND,                       104, FORWARD,    1, 2,     2,     0) \
    X(SET_ADD,                    105, NUMBER,     0, n + 1, n,     0) \
    X(SET_FUNCTION_ATTRIBUTE,     106, NUMBER,     0, 2,     1,     0) \
    X(SET_UPDATE,                 107, NUMBER,     0, n + 1, n,     0) \
    X(STORE_ATTR,                 108, NAME,       4, 2,     0,     0) \
    X(STORE_DEREF,                109, CELL,       0, 1,     0,     0) \
    X(STORE_FAST,                 110, LOCAL,      0, 1,     0,     0) \
    X(STORE_FAST_LOAD_FAST,       111, LOCAL_PAIR, 0, 1,     1,     0) \
    X(STORE_FAST_STORE_FAST,      112, LOCAL_PAIR, 0, 2,     0,     0) \
    X(STORE_GLOBAL,               113, NAME,       0, 1,     0,     0) \
    X(STORE_NAME,                 114, NAME,       0, 1,     0,     0) \
    X(SWAP,                       115, NUMBER,     0, n,     n,     0) \
    X(UNPACK_EX,                  116, NUMBER,     0, 1,     1 + (n & 255) + (n >> 8), 0) \
    X(UNPACK_SEQUENCE,            117, NUMBER,     1, 1,     n,     0) \
    X(YIELD_VALUE,                118, NUMBER,     0, 1,     1,     0) \
    X(RESUME,                     149, NUMBER,     0, 0,     0,     0) \
    X(JUMP,                       256, FORWARD,    0, 0,     0,     OPCODE_ALWAYS_JUMPS | OPCODE_PSEUDO) \
    X(JUMP_NO_INTERRUPT,          257, FORWARD,    0, 0,     0,     OPCODE_ALWAYS_JUMPS | OPCODE_PSEUDO) \
    X(LOAD_CLOSURE,               258, LOCAL,      0, 0,     1,     OPCODE_PSEUDO) \
    X(LOAD_METHOD,                259, NAME,       0, 1,     2,     OPCODE_PSEUDO) \
    X(LOAD_SUPER_METHOD,          260, NAME,       0, 3,     2,     OPCODE_PSEUDO) \
    X(LOAD_ZERO_SUPER_ATTR,       261, NAME,       0, 3,     2,     OPCODE_PSEUDO) \
    X(LOAD_ZERO_SUPER_METHOD,     262, NAME,       0, 3,     2,     OPCODE_PSEUDO) \
    X(POP_BLOCK,                  263, NONE,       0, 0,     0,     OPCODE_PSEUDO) \
    X(SETUP_CLEANUP,              264, HANDLER,    0, 0,     0,     OPCODE_PSEUDO) \
    X(SETUP_FINALLY,              265, HANDLER,    0, 0,     0,     OPCODE_PSEUDO) \
    X(SETUP_WITH,                 266, HANDLER,    0, 0,     0,     OPCODE_PSEUDO) \
    X(STORE_FAST_MAYBE_NULL,      267, LOCAL,      0, 1,     0,     OPCODE_PSEUDO)
/* clang-format on */

typedef enum Opcode {
#define X(name, number, ...) OP_##name = (number),
    OPCODES(X)
#undef X
        OPCODE_LIMIT
} Opcode;

typedef struct OpcodeInfo {
    char name[29];   /* empty if no instruction has this number */
    uint8_t operand; /* an OperandKind */
    uint8_t cache_words;
    uint8_t flags;
} OpcodeInfo;

extern const OpcodeInfo OPCODE_INFO[OPCODE_LIMIT];

/* Whether a code object may hold this opcode. */
static inline bool opcode_is_valid(unsigned opcode) {
    return opcode < OPCODE_LIMIT && OPCODE_INFO[opcode].name[0] &&
           !(OPCODE_INFO[opcode].flags & (OPCODE_RESERVED | OPCODE_PSEUDO));
}

static inline bool opcode_has_argument(Opcode opcode) {
    return OPCODE_INFO[opcode].operand != OPERAND_NONE;
}

static inline bool opcode_is_jump(Opcode opcode) {
    OperandKind operand = OPCODE_INFO[opcode].operand;
    return operand == OPERAND_FORWARD || operand == OPERAND_BACKWARD;
}

static inline bool opcode_falls_through(Opcode opcode) {
    return !(OPCODE_INFO[opcode].flags & (OPCODE_EXITS | OPCODE_ALWAYS_JUMPS));
}

/* How many low bits of a NAME argument are flags. */
static inline int opcode_name_shift(Opcode opcode) {
    return opcode == OP_LOAD_SUPER_ATTR ? 2 : opcode == OP_LOAD_ATTR || opcode == OP_LOAD_GLOBAL;
}

int64_t opcode_pops(Opcode opcode, uint32_t argument);
int64_t opcode_pushes(Opcode opcode, uint32_t argument);

/* The change in stack depth. `jump` matters only to the SETUP pseudo-instructions, for which it
 * means the depth at the handler. */
int64_t opcode_stack_effect(Opcode opcode, uint32_t argument, bool jump);

/* Returns -1 if no instruction has this name. */
int opcode_from_name(Text name);
