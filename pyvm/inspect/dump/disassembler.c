/* Capstone is loaded at the first instruction, so that only --dump pays for its size. */
#include "pyvm/inspect/dump/disassembler.h"

#if __has_include(<capstone/capstone.h>)
#include <capstone/capstone.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "pyvm/inspect/dump/symbols.h"

static struct {
    bool was_sought;
    csh handle;
    cs_insn *instruction;
    typeof(cs_disasm_iter) *decode;
} capstone;

#define LOOK_UP(library, name) ((typeof(name) *)dlsym(library, #name))

static void load_capstone(void) {
    char name[32];
    snprintf(name, sizeof name, "libcapstone.so.%d", CS_API_MAJOR);
    capstone.was_sought = true;
    void *library = dlopen(name, RTLD_NOW);
    if (!library || LOOK_UP(library, cs_open)(CS_ARCH_X86, CS_MODE_64, &capstone.handle)) return;
    capstone.decode = LOOK_UP(library, cs_disasm_iter);
    capstone.instruction = LOOK_UP(library, cs_malloc)(capstone.handle);
}

static void add_symbol(Buffer *out, const char *operands) {
    const char *number = strstr(operands, "0x");
    const char *name = number ? symbol_at((const void *)strtoull(number, NULL, 16)) : NULL;
    if (name) buffer_format(out, "  ; %s", name);
}

static size_t decode(Buffer *out, Text code, uint64_t offset) {
    if (!capstone.was_sought) load_capstone();
    cs_insn *instruction = capstone.instruction;
    const uint8_t *bytes = (const uint8_t *)code.data;
    if (!instruction ||
        !capstone.decode(capstone.handle, &bytes, &code.length, &offset, instruction))
        return 0;
    buffer_append_string(out, instruction->mnemonic);
    if (*instruction->op_str) buffer_format(out, " %s", instruction->op_str);
    add_symbol(out, instruction->op_str);
    return instruction->size;
}
#else
static size_t decode(Buffer *out, Text code, uint64_t offset) {
    return 0;
}
#endif

size_t disassemble_next(Buffer *out, Text code, size_t offset) {
    enum { MOST_BYTES = 16 };
    size_t length = decode(out, code, offset);
    if (length) return length;
    buffer_append_string(out, "bytes");
    for (; length < code.length && length < MOST_BYTES; length++)
        buffer_format(out, " %02x", (uint8_t)code.data[length]);
    return length;
}
