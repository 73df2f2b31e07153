/* The reserve is address space that nothing touches until malloc fails. */
#include "lib/base/reserve.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ALIGNMENT = _Alignof(max_align_t), RESERVE_SIZE = 1 << 20 };

static _Alignas(ALIGNMENT) char reserve[RESERVE_SIZE];
static size_t used, block_count;

void *reserve_allocate(size_t size) {
    void *block = malloc(size);
    if (block || size >= sizeof reserve - used) return block;
    block = reserve + used;
    used += (size + ALIGNMENT) & -(size_t)ALIGNMENT;
    block_count++;
    return block;
}

void reserve_free(void *block) {
    if ((uintptr_t)block - (uintptr_t)reserve >= sizeof reserve)
        free(block);
    else if (--block_count == 0)
        used = 0;
}

void die_for_lack_of_memory(void) {
    fputs("MemoryError: out of memory\n", stderr);
    _exit(EXIT_FAILURE);
}
