/* GMP keeps no state between calls, so a jump out of one loses only its blocks. They are on a list,
 * newest first, on which an attempt marks where it began. A signal never jumps out of malloc or
 * out of a change to that list: it is noted, and acted on afterwards. */
#include "lib/number/workspace.h"

#include <gmp.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <string.h>

#include "lib/base/reserve.h"

typedef struct Block {
    struct Block *older, *newer;
} Block;

typedef struct Attempt {
    Block mark;
    sigjmp_buf escape;
    volatile bool is_allocating, is_interrupted;
} Attempt;

static Block blocks = {&blocks, &blocks};
static _Thread_local Attempt *volatile attempt;

static void link_block(Block *block) {
    *block = (Block){blocks.older, &blocks};
    block->older->newer = blocks.older = block;
}

static void unlink_block(const Block *block) {
    block->older->newer = block->newer;
    block->newer->older = block->older;
}

static _Noreturn void give_up(WorkOutcome outcome) {
    Attempt *failed = attempt;
    attempt = NULL;
    siglongjmp(failed->escape, outcome);
}

static void set_allocating(bool is_allocating) {
    if (LIKELY(!attempt)) return;
    atomic_signal_fence(memory_order_seq_cst);
    attempt->is_allocating = is_allocating;
    atomic_signal_fence(memory_order_seq_cst);
    if (!is_allocating && attempt->is_interrupted) give_up(WORK_INTERRUPTED);
}

void *workspace_allocate(size_t size) {
    set_allocating(true);
    Block *block = reserve_allocate(sizeof(Block) + size);
    if (!block && attempt) give_up(WORK_LACKED_MEMORY);
    if (!block) die_for_lack_of_memory();
    link_block(block);
    set_allocating(false);
    return block + 1;
}

void workspace_free(void *memory) {
    Block *block = (Block *)memory - 1;
    set_allocating(true);
    unlink_block(block);
    reserve_free(block);
    set_allocating(false);
}

static void *resize(void *memory, size_t old_size, size_t size) {
    void *moved = memcpy(workspace_allocate(size), memory, old_size < size ? old_size : size);
    workspace_free(memory);
    return moved;
}

static void free_sized(void *memory, size_t size) {
    workspace_free(memory);
}

__attribute__((constructor)) static void serve_gmp(void) {
    mp_set_memory_functions(workspace_allocate, resize, free_sized);
}

static WorkOutcome run(Attempt *current, void (*work)(void *context), void *context) {
    switch (sigsetjmp(current->escape, true)) {
    case WORK_LACKED_MEMORY: return WORK_LACKED_MEMORY;
    case WORK_INTERRUPTED: return WORK_INTERRUPTED;
    default: break;
    }
    attempt = current;
    work(context);
    attempt = NULL;
    return WORK_DONE;
}

WorkOutcome workspace_attempt(void (*work)(void *context), void *context) {
    static Attempt current;
    current.is_allocating = current.is_interrupted = false;
    link_block(&current.mark);
    WorkOutcome outcome = run(&current, work, context);
    while (outcome != WORK_DONE && blocks.older != &current.mark)
        workspace_free(blocks.older + 1);
    unlink_block(&current.mark);
    return outcome;
}

void workspace_interrupt(void) {
    if (!attempt) return;
    attempt->is_interrupted = true;
    if (!attempt->is_allocating) give_up(WORK_INTERRUPTED);
}
