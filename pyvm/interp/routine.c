/* Looking things up in a routine's tables. */
#include "pyvm/interp/routine.h"

#include "pyvm/interp/interpreter.h"
#include "pyvm/interp/tiers.h"
#include "pyvm/interp/tracing/events.h"
#include "pyvm/objects/api.h"

static bool site_covers(const Routine *routine, int32_t index, int32_t position) {
    return index < routine->site_count && routine->sites[index].position <= position &&
           (index + 1 == routine->site_count || routine->sites[index + 1].position > position);
}

/* Exceptions pass the same few steps again and again, so the last answers are tried first. */
const Site *routine_site(const Routine *routine, const Step *step) {
    static int32_t guesses[256];
    int32_t position = routine_position(routine, step);
    int32_t *guess = &guesses[(uintptr_t)step / sizeof(Value) % COUNT_OF(guesses)], index = *guess;
    if (site_covers(routine, index, position)) return &routine->sites[index];
    const Site *site = routine->sites;
    for (int32_t count = routine->site_count; count > 1; count -= count / 2)
        if (site[count / 2].position <= position) site += count / 2;
    *guess = (int32_t)(site - routine->sites);
    return site;
}

const Catch *routine_catch(const Routine *routine, const Site *site) {
    int32_t low = 0, high = routine->catch_count;
    while (low < high) {
        int32_t middle = (low + high) / 2;
        const Catch *entry = &routine->catches[middle];
        if (site->offset < entry->start)
            high = middle;
        else if (site->offset >= entry->end)
            low = middle + 1;
        else
            return entry;
    }
    return NULL;
}

int site_height(const Routine *routine, const Site *site) {
    int height = 0;
    for (int32_t slot = site->stack; slot >= 0; slot = routine->slots[slot].below)
        height++;
    return height;
}

bool site_suits_catch(const Routine *routine, const Site *site, const Catch *catch) {
    int height = site_height(routine, site);
    if (height < catch->depth) return false;
    for (int32_t slot = site->stack; slot >= 0; slot = routine->slots[slot].below) {
        Source home = register_place(routine->local_count + --height) | SOURCE_OWNED;
        if (height < catch->depth && routine->slots[slot].source != home) return false;
    }
    return true;
}

static void routine_free(Routine *routine) {
    if (routine->profile) jit_forget(routine);
    memory_free(routine);
}

void interpreter_forget_code(Value code) {
    monitor_forget_code(as_code(code));
    Routine *routine = take(&as_code(code)->routine);
    if (routine) routine_free(routine);
}

bool interpreter_verify(Value code) {
    if (!stack_has_room(" while verifying bytecode") || !code_routine(as_code(code))) return false;
    Value constants = as_code(code)->constants;
    for (ssize_t index = 0; index < tuple_length(constants); index++) {
        Value constant = tuple_peek(constants, index);
        if (is_code(constant) && !as_code(constant)->routine && !interpreter_verify(constant))
            return false;
    }
    return true;
}
