/* Encodes x86-64 instructions. */
#include "pyvm/jit/x64/assembler.h"

static bool fits_8(int32_t number) {
    return number == (int8_t)number;
}

static void append_32(Buffer *code, int32_t number) {
    buffer_append(code, &number, sizeof number);
}

static void append_short_or_long(Buffer *code, int32_t number) {
    if (fits_8(number))
        buffer_append_byte(code, number);
    else
        append_32(code, number);
}

static void append_address(Buffer *code, int field, Operand operand) {
    enum { NEEDS_SIB = 4, NO_BASE = 5 };
    if (operand.base == NO_REGISTER) {
        buffer_append_byte(code, field | NEEDS_SIB);
        buffer_append_byte(code, NEEDS_SIB << 3 | NO_BASE);
        return append_32(code, operand.offset);
    }
    int base = operand.base & 7;
    int mode = !operand.offset && base != NO_BASE ? 0 : fits_8(operand.offset) ? 0x40 : 0x80;
    bool has_sib = operand.index != NO_REGISTER || base == NEEDS_SIB;
    buffer_append_byte(code, mode | field | (has_sib ? NEEDS_SIB : base));
    int index = operand.index == NO_REGISTER ? NEEDS_SIB : operand.index & 7;
    if (has_sib) buffer_append_byte(code, __builtin_ctz(operand.scale) << 6 | index << 3 | base);
    if (mode) append_short_or_long(code, operand.offset);
}

static int high_bit(int number) {
    return number != NO_REGISTER && number & 8;
}

void x64_op(Buffer *code, unsigned opcode, int number, Operand operand) {
    if (opcode >> 16 & 0xFF) buffer_append_byte(code, (int)(opcode >> 16 & 0xFF));
    int rex = (opcode & WIDE ? 8 : 0) | high_bit(number) << 2 | high_bit(operand.index) << 1 |
              high_bit(operand.base);
    if (rex || opcode & BYTE_REGISTER) buffer_append_byte(code, 0x40 | rex);
    if (opcode >> 8 & 0xFF) buffer_append_byte(code, (int)(opcode >> 8 & 0xFF));
    buffer_append_byte(code, (int)(opcode & 0xFF));
    if (operand.is_memory)
        append_address(code, (number & 7) << 3, operand);
    else
        buffer_append_byte(code, 0xC0 | (number & 7) << 3 | (operand.base & 7));
}

void x64_immediate(Buffer *code, unsigned opcode, Operand operand, int32_t immediate) {
    x64_op(code, (opcode & WIDE) | (fits_8(immediate) ? 0x83 : 0x81), (int)(opcode >> 3 & 7),
           operand);
    append_short_or_long(code, immediate);
}

void x64_test_immediate(Buffer *code, Operand operand, int32_t immediate) {
    if (immediate >= 0 && immediate <= UINT8_MAX) {
        x64_op(code, BYTE_REGISTER | 0xF6, 0, operand);
        return buffer_append_byte(code, immediate);
    }
    x64_op(code, X64_UNARY, 0, operand);
    append_32(code, immediate);
}

void x64_store_immediate(Buffer *code, Operand operand, int32_t immediate) {
    x64_op(code, WIDE | 0xC7, 0, operand);
    append_32(code, immediate);
}

void x64_multiply_immediate(Buffer *code, int number, Operand operand, int32_t immediate) {
    x64_op(code, WIDE | (fits_8(immediate) ? 0x6B : 0x69), number, operand);
    append_short_or_long(code, immediate);
}

void x64_shift(Buffer *code, int operation, int number, int count) {
    x64_op(code, WIDE | 0xC1, operation, direct(number));
    buffer_append_byte(code, count);
}

void x64_constant(Buffer *code, int number, uint64_t bits) {
    bool is_wide = bits > UINT32_MAX;
    if (is_wide && fits_32((int64_t)bits))
        return x64_store_immediate(code, direct(number), (int32_t)bits);
    if (is_wide || number >= R8) buffer_append_byte(code, 0x40 | is_wide << 3 | high_bit(number));
    buffer_append_byte(code, 0xB8 | (number & 7));
    buffer_append(code, &bits, is_wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

void x64_move(Buffer *code, int to, int from) {
    if (to == from) return;
    if (to >= XMM0)
        x64_op(code, from >= XMM0 ? X64_MOVAPS : X64_MOVQ_TO_XMM, to, direct(from));
    else if (from >= XMM0)
        x64_op(code, X64_MOVQ_FROM_XMM, from, direct(to));
    else
        x64_op(code, X64_LOAD, to, direct(from));
}

void x64_load(Buffer *code, int number, Operand source) {
    x64_op(code, number >= XMM0 ? X64_MOVSD_LOAD : X64_LOAD, number, source);
}

void x64_store(Buffer *code, Operand target, int number) {
    x64_op(code, number >= XMM0 ? X64_MOVSD_STORE : X64_STORE, number, target);
}

static void append_with_register(Buffer *code, int opcode, int number) {
    if (number >= R8) buffer_append_byte(code, 0x41);
    buffer_append_byte(code, opcode | (number & 7));
}

void x64_push(Buffer *code, int number) {
    append_with_register(code, 0x50, number);
}

void x64_pop(Buffer *code, int number) {
    append_with_register(code, 0x58, number);
}

void x64_return(Buffer *code) {
    buffer_append_byte(code, 0xC3);
}

void x64_sign_extend_rax(Buffer *code) {
    buffer_append(code, "\x48\x99", 2);
}

void x64_jump(Buffer *code, Flags flags, Label *label) {
    if (flags != FLAGS_ALWAYS) buffer_append_byte(code, 0x0F);
    buffer_append_byte(code, flags == FLAGS_ALWAYS ? 0xE9 : 0x80 | (int)flags);
    int32_t end = (int32_t)(code->length + sizeof(int32_t));
    append_32(code, label->position >= 0 ? label->position - end : label->last_use);
    if (label->position < 0) label->last_use = end;
}

void x64_bind(Buffer *code, Label *label) {
    label->position = (int32_t)code->length;
    while (label->last_use) {
        char *field = code->data + label->last_use - sizeof(int32_t);
        int32_t distance = label->position - label->last_use;
        memcpy(&label->last_use, field, sizeof(int32_t));
        memcpy(field, &distance, sizeof distance);
    }
}

void x64_go(Buffer *code, int indirect, const void *address) {
    x64_constant(code, RAX, (uintptr_t)address);
    x64_op(code, X64_INDIRECT, indirect, direct(RAX));
}

Operand x64_absolute(Buffer *code, const void *address, int scratch) {
    if (fits_32((intptr_t)address)) return memory(NO_REGISTER, (intptr_t)address);
    x64_constant(code, scratch, (uintptr_t)address);
    return memory(scratch, 0);
}
