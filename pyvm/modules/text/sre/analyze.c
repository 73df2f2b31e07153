/* Works out on which symbols each instruction can succeed, and simplifies the program by that.
 *
 * The end of an atomic part accepts every symbol: what follows it must not influence the choices
 * within it. */
#include "pyvm/memory/allocator.h"
#include "pyvm/modules/text/sre/program.h"

static const Symbols NO_SYMBOLS;

static Symbols all_symbols(void) {
    Symbols symbols;
    memset(&symbols, 0xFF, sizeof symbols);
    return symbols;
}

static Symbols with_symbol(Symbols symbols, uint32_t symbol) {
    symbols.words[symbol / 64] |= (uint64_t)1 << symbol % 64;
    return symbols;
}

static Symbols either(Symbols left, Symbols right) {
    for (size_t index = 0; index < COUNT_OF(left.words); index++)
        left.words[index] |= right.words[index];
    return left;
}

static Symbols both(Symbols left, Symbols right) {
    for (size_t index = 0; index < COUNT_OF(left.words); index++)
        left.words[index] &= right.words[index];
    return left;
}

static bool same(Symbols left, Symbols right) {
    return memcmp(&left, &right, sizeof left) == 0;
}

static Symbols character_symbols(uint32_t character) {
    return with_symbol(NO_SYMBOLS, character < NARROW_COUNT ? character : SYMBOL_WIDE);
}

static Symbols set_symbols(const CharSet *set) {
    Symbols symbols = set->wide == WIDE_NONE ? NO_SYMBOLS : with_symbol(NO_SYMBOLS, SYMBOL_WIDE);
    for (uint32_t character = 0; character < NARROW_COUNT; character++)
        symbols.words[character / 64] |= (uint64_t)set->has[character] << character % 64;
    return symbols;
}

/* What an instruction accepts whatever follows it. */
static Symbols own_symbols(const Step *step) {
    switch (step->kind) {
    case STEP_CHARACTER: return character_symbols(step->least);
    case STEP_STRING: return character_symbols(step->characters[0]);
    case STEP_SET:
    case STEP_GREEDY_RUN:
    case STEP_POSSESSIVE_RUN:
    case STEP_LAZY_RUN: return set_symbols(step->set);
    case STEP_SUCCEED:
    case STEP_BACKREFERENCE:
    case STEP_LEAVE:
    case STEP_LEAVE_AND_REWIND:
    case STEP_BACK: return all_symbols();
    default: return NO_SYMBOLS;
    }
}

/* What it accepts by going on without consuming. */
static Symbols inherited_symbols(const Step *step) {
    switch (step->kind) {
    case STEP_GREEDY_RUN:
    case STEP_POSSESSIVE_RUN:
    case STEP_LAZY_RUN: return step->least == 0 ? step[1].viable : NO_SYMBOLS;
    case STEP_AT_END: return both(step[1].viable, with_symbol(NO_SYMBOLS, SYMBOL_END));
    case STEP_AT_LAST_LINE_END:
    case STEP_AT_LINE_END:
        return both(step[1].viable, with_symbol(character_symbols('\n'), SYMBOL_END));
    case STEP_AT_START:
    case STEP_AT_LINE_START:
    case STEP_AT_BOUNDARY:
    case STEP_AT_NON_BOUNDARY:
    case STEP_DISPATCH:
    case STEP_MARK:
    case STEP_LOOP_ROUND: return step[1].viable;
    case STEP_JUMP:
    case STEP_LOOP_START: return step[step->target].viable;
    case STEP_TRY_NEXT:
    case STEP_TRY_TARGET:
    case STEP_IF_GROUP:
    case STEP_GREEDY_LOOP:
    case STEP_LAZY_LOOP: return either(step[1].viable, step[step->target].viable);
    case STEP_ENTER:
        return step->target ? both(step[1].viable, step[step->target].viable) : step[1].viable;
    default: return NO_SYMBOLS;
    }
}

static void find_viable_symbols(Program *program) {
    for (uint32_t index = 0; index < program->step_count; index++)
        program->steps[index].viable = own_symbols(&program->steps[index]);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t index = program->step_count; index-- > 0;) {
            Step *step = &program->steps[index];
            Symbols viable = either(step->viable, inherited_symbols(step));
            changed |= !same(viable, step->viable);
            step->viable = viable;
        }
    }
}

/* A run needs no backtracking if what follows cannot start within it. */
static void settle_run(Step *step) {
    if (same(both(set_symbols(step->set), step[1].viable), NO_SYMBOLS))
        step->kind = STEP_POSSESSIVE_RUN;
}

static bool fill_jumps(Step *step) {
    step->jumps = memory_allocate_array(SYMBOL_COUNT, sizeof *step->jumps);
    if (!step->jumps) return false;
    for (uint32_t symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        const Step *choice = step + 1;
        for (uint32_t left = step->least; left > 1 && !symbols_have(&choice[1].viable, symbol);
             left--)
            choice += choice->target;
        step->jumps[symbol] = (int32_t)(choice - step);
    }
    return true;
}

static void plan_search(Program *program) {
    for (program->leading = program->steps; program->leading->kind == STEP_MARK;)
        program->leading++;
    int count = 0;
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        program->can_start[symbol] = symbols_have(&program->steps->viable, (uint32_t)symbol);
        if (program->can_start[symbol] && count++ == 0) program->only_start = symbol;
    }
    if (count != 1 || program->only_start >= NARROW_COUNT) program->only_start = -1;
}

bool program_analyze(Program *program) {
    find_viable_symbols(program);
    for (Step *step = program->steps; step < program->steps + program->step_count; step++) {
        if (step->kind == STEP_GREEDY_RUN || step->kind == STEP_LAZY_RUN) settle_run(step);
        if (step->kind == STEP_DISPATCH && !fill_jumps(step)) return false;
        while (step->kind == STEP_JUMP && step[step->target].kind == STEP_JUMP)
            step->target += step[step->target].target;
    }
    plan_search(program);
    return true;
}
