/* Memory for machine code. It is written, then made executable, and is never both. */
#include <sys/mman.h>
#include <unistd.h>

#include "pyvm/jit/tiers.h"

enum { MOST_CODE_BYTES = 128 << 20 };

static size_t installed_bytes;

static size_t whole_pages(size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (size + page - 1) / page * page;
}

uint8_t *code_install(Text code) {
    size_t size = whole_pages(code.length);
    if (installed_bytes + size > MOST_CODE_BYTES) return NULL;
    uint8_t *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    memcpy(memory, code.data, code.length);
    if (mprotect(memory, size, PROT_READ | PROT_EXEC) != 0) {
        munmap(memory, size);
        return NULL;
    }
    installed_bytes += size;
    return memory;
}

void code_discard(uint8_t *code, size_t size) {
    /* A perf map gives each address one name for the whole run, so then none is used twice. */
    if (jit_options.perf_map)
        (void)mmap(code, whole_pages(size), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                   0);
    else
        munmap(code, whole_pages(size));
    installed_bytes -= whole_pages(size);
}
