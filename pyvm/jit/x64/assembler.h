/* Encodes the few x86-64 instructions that the back end uses. */
#pragma once

#include "lib/base/buffer.h"

/* Floating-point registers follow the general ones. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, XMM0, XMM1 };
enum { NO_REGISTER = -1 };

/* The r/m operand: a register, or memory at base + index * scale + offset. */
typedef struct Operand {
    bool is_memory;
    int8_t base, index;
    uint8_t scale;
    int32_t offset;
} Operand;

static inline Operand direct(int number) {
    return (Operand){false, (int8_t)number, NO_REGISTER};
}

static inline Operand memory(int base, int64_t offset) {
    return (Operand){true, (int8_t)base, NO_REGISTER, 1, (int32_t)offset};
}

/* An opcode's bytes, with its prefix and whether it is 64 bits wide. */
enum { WIDE = 1 << 24, PREFIX_66 = 0x66 << 16, PREFIX_F2 = 0xF2 << 16, BYTE_REGISTER = 1 << 25 };

typedef enum {
    X64_ADD = WIDE | 0x03,
    X64_OR = WIDE | 0x0B,
    X64_AND = WIDE | 0x23,
    X64_SUB = WIDE | 0x2B,
    X64_XOR = WIDE | 0x33,
    X64_CMP = WIDE | 0x3B,
    X64_TEST = WIDE | 0x85,
    X64_IMUL = WIDE | 0x0FAF,
    X64_LEA = WIDE | 0x8D,
    X64_LOAD = WIDE | 0x8B,
    X64_LOAD_32 = 0x8B,
    X64_LOAD_SIGNED_32 = WIDE | 0x63,
    X64_LOAD_8 = BYTE_REGISTER | 0x0FB6,
    X64_STORE = WIDE | 0x89,
    X64_STORE_8 = BYTE_REGISTER | 0x88,
    X64_CMOV = WIDE | 0x0F40, /* plus a Flags */
    X64_MOVSD_LOAD = PREFIX_F2 | 0x0F10,
    X64_MOVSD_STORE = PREFIX_F2 | 0x0F11,
    X64_MOVAPS = 0x0F28,
    X64_XORPS = 0x0F57,
    X64_ANDPS = 0x0F54,
    X64_MOVQ_TO_XMM = WIDE | PREFIX_66 | 0x0F6E,
    X64_MOVQ_FROM_XMM = WIDE | PREFIX_66 | 0x0F7E,
    X64_UCOMISD = PREFIX_66 | 0x0F2E,
    X64_SQRTSD = PREFIX_F2 | 0x0F51,
    X64_ADDSD = PREFIX_F2 | 0x0F58,
    X64_MULSD = PREFIX_F2 | 0x0F59,
    X64_SUBSD = PREFIX_F2 | 0x0F5C,
    X64_MINSD = PREFIX_F2 | 0x0F5D,
    X64_MAXSD = PREFIX_F2 | 0x0F5F,
    X64_DIVSD = PREFIX_F2 | 0x0F5E,
    X64_CVTSI2SD = WIDE | PREFIX_F2 | 0x0F2A,
    X64_CVTTSD2SI = WIDE | PREFIX_F2 | 0x0F2C,
    X64_SET = 0x0F90, /* plus a Flags */
    /* Groups, where the register field picks the operation. */
    X64_UNARY = WIDE | 0xF7,
    X64_SHIFT_BY_CL = WIDE | 0xD3,
    X64_INDIRECT = 0xFF,
} X64Opcode;

enum { UNARY_MUL = 4, UNARY_DIV = 6, UNARY_IDIV = 7 };
enum { SHIFT_ROL = 0, SHIFT_ROR = 1, SHIFT_SHL = 4, SHIFT_SHR = 5, SHIFT_SAR = 7 };
enum { INDIRECT_CALL = 2, INDIRECT_JUMP = 4 };

/* Condition codes; flipping the low bit gives the opposite. */
typedef enum {
    FLAGS_OVERFLOW = 0,
    FLAGS_BELOW = 2,
    FLAGS_NOT_BELOW,
    FLAGS_EQUAL,
    FLAGS_NOT_EQUAL,
    FLAGS_NOT_ABOVE,
    FLAGS_ABOVE,
    FLAGS_SIGN,
    FLAGS_NO_SIGN,
    FLAGS_PARITY,
    FLAGS_NO_PARITY,
    FLAGS_LESS,
    FLAGS_GREATER_EQUAL,
    FLAGS_LESS_EQUAL,
    FLAGS_GREATER,
    FLAGS_ALWAYS,
} Flags;

typedef struct Label {
    int32_t position; /* -1 until bound */
    int32_t last_use; /* the end of the newest jump that waits for it; they form a chain */
} Label;

#define NEW_LABEL ((Label){-1, 0})

static inline bool fits_32(int64_t number) {
    return number == (int32_t)number;
}

void x64_op(Buffer *code, unsigned opcode, int number, Operand operand);
/* One of the six operations from X64_ADD to X64_CMP, with a constant. Without WIDE it is 32-bit. */
void x64_immediate(Buffer *code, unsigned opcode, Operand operand, int32_t immediate);
void x64_test_immediate(Buffer *code, Operand operand, int32_t immediate);
void x64_store_immediate(Buffer *code, Operand operand, int32_t immediate);
void x64_multiply_immediate(Buffer *code, int number, Operand operand, int32_t immediate);
void x64_shift(Buffer *code, int operation, int number, int count);
/* These two leave the flags alone. */
void x64_constant(Buffer *code, int number, uint64_t bits);
void x64_move(Buffer *code, int to, int from);
void x64_load(Buffer *code, int number, Operand source);
void x64_store(Buffer *code, Operand target, int number);
void x64_push(Buffer *code, int number);
void x64_pop(Buffer *code, int number);
void x64_return(Buffer *code);
void x64_sign_extend_rax(Buffer *code);

void x64_jump(Buffer *code, Flags flags, Label *label);
void x64_bind(Buffer *code, Label *label);
/* Calls or jumps to an address, by way of RAX. */
void x64_go(Buffer *code, int indirect, const void *address);
/* The memory at a fixed address, by way of a scratch register if need be. */
Operand x64_absolute(Buffer *code, const void *address, int scratch);
