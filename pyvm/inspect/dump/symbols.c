/* Reads the symbol table of the running executable. The file stays mapped once it has been used. */
#include "pyvm/inspect/dump/symbols.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pyvm/memory/address_table.h"

static const char *map_executable(void) {
    int descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return NULL;
    struct stat status;
    void *image = fstat(descriptor, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    close(descriptor);
    return image == MAP_FAILED ? NULL : image;
}

static bool is_named_thing(const ElfW(Sym) * symbol) {
    int type = ELF64_ST_TYPE(symbol->st_info);
    return symbol->st_value && (type == STT_FUNC || type == STT_OBJECT);
}

static void read_symbols(AddressTable *names, const char *image) {
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Shdr) *sections = (const void *)(image + header->e_shoff);
    uintptr_t base = getauxval(AT_ENTRY) - header->e_entry;
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB) continue;
        const ElfW(Sym) *symbols = (const void *)(image + table->sh_offset);
        const char *strings = image + sections[table->sh_link].sh_offset;
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
            if (is_named_thing(&symbols[i]) &&
                !address_table_set(names, (void *)(base + symbols[i].st_value),
                                   (void *)(strings + symbols[i].st_name)))
                return;
    }
}

const char *symbol_at(const void *address) {
    static AddressTable names;
    static const char *image;
    if (!image && (image = map_executable())) read_symbols(&names, image);
    return address_table_get(&names, address);
}
