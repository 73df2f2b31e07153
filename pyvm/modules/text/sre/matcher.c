/* The matcher: backtracking with an explicit stack, compiled once for each width of text.
 *
 * The stack holds both the choices left to try and the old values of slots, so unwinding to a
 * choice puts everything back as it was. Each handler returns the next instruction, or NULL to
 * backtrack.
 */
#include "pyvm/modules/text/sre/matcher.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/search.h"

enum { FIRST_STACK_SIZE = 128, BACKTRACKS_BETWEEN_SIGNAL_CHECKS = 1 << 14 };

typedef enum {
    RESUME,       /* at `step` and position `first` */
    SHORTEN_RUN,  /* the run of `step` ends at `first`, and may end as early as `second` */
    LENGTHEN_RUN, /* the same, and as late as `second` */
    UNDO_MARK,    /* `second` is the old last group */
    UNDO_LOOP,
} EntryKind;

typedef struct Entry {
    EntryKind kind;
    int32_t step; /* its offset in bytes */
    ssize_t first, second;
} Entry;

typedef struct Stack {
    Entry *base, *limit;
    bool failed;
    Entry storage[FIRST_STACK_SIZE];
} Stack;

/* What the compiler is to keep in registers: its address is given only to inline functions. */
typedef struct Machine {
    const uint8_t *data;
    ssize_t end, at;
    int width;
    const Step *steps;
    ssize_t *slots;
    ssize_t last_group;
    Entry *top;
    Stack *stack;
    unsigned backtracks;
} Machine;

static void stack_free(const Stack *stack) {
    if (stack->base != stack->storage) memory_free(stack->base);
}

/* Returns the new top. On failure the stack is left full, and nothing more may be pushed. */
static NOINLINE Entry *stack_grow(Stack *stack) {
    size_t size = (size_t)(stack->limit - stack->base);
    bool in_storage = stack->base == stack->storage;
    Entry *base = memory_resize_array(in_storage ? NULL : stack->base, 2 * size, sizeof *base);
    if (!base) {
        stack->failed = true;
        return stack->limit;
    }
    if (in_storage) memcpy(base, stack->storage, sizeof stack->storage);
    stack->base = base;
    stack->limit = base + 2 * size;
    return base + size;
}

/* Returns `next`, or NULL if memory ran out. There is always room for one entry. */
static ALWAYS_INLINE const Step *push(Machine *machine, EntryKind kind, const Step *step,
                                      ssize_t first, ssize_t second, const Step *next) {
    *machine->top++ =
        (Entry){kind, (int32_t)((const char *)step - (const char *)machine->steps), first, second};
    if (LIKELY(machine->top < machine->stack->limit)) return next;
    machine->top = stack_grow(machine->stack);
    return machine->stack->failed ? NULL : next;
}

static ALWAYS_INLINE uint32_t character_at(const Machine *machine, ssize_t index) {
    return unit_read(machine->data, machine->width, index);
}

static ALWAYS_INLINE uint32_t symbol_at(const Machine *machine, ssize_t index) {
    if (UNLIKELY(index >= machine->end)) return SYMBOL_END;
    uint32_t character = character_at(machine, index);
    return character < NARROW_COUNT ? character : SYMBOL_WIDE;
}

static ALWAYS_INLINE bool is_viable(const Machine *machine, const Step *step, ssize_t index) {
    return symbols_have(&step->viable, symbol_at(machine, index));
}

static ALWAYS_INLINE bool is_member(const Machine *machine, const CharSet *set, ssize_t index) {
    return index < machine->end && charset_has(set, character_at(machine, index));
}

static ALWAYS_INLINE const Step *proceed_if(bool condition, const Step *step) {
    return condition ? step + 1 : NULL;
}

static ALWAYS_INLINE const Step *match_string(Machine *machine, const Step *step) {
    if (step->least > machine->end - machine->at) return NULL;
    for (uint32_t index = 0; index < step->least; index++) {
        if (character_at(machine, machine->at + index) != step->characters[index]) return NULL;
    }
    machine->at += step->least;
    return step + 1;
}

/* The first position from `at` to `limit` whose character is not in the set. */
static ALWAYS_INLINE ssize_t run_end(const Machine *machine, const CharSet *set, ssize_t at,
                                     ssize_t limit) {
    const int width = machine->width;
    if (set->has_stops && (width == 1 || set->wide == WIDE_ALL)) {
        for (; at + LANES_SIZE / width <= limit; at += LANES_SIZE / width) {
            Lanes lanes = lanes_load(machine->data + at * width);
            unsigned mask = lanes_mask(width, lanes_equal(width, lanes, set->stops[0]) |
                                                  lanes_equal(width, lanes, set->stops[1]) |
                                                  lanes_equal(width, lanes, set->stops[2]));
            if (mask) return at + __builtin_ctz(mask) / width;
        }
    }
    while (at < limit && charset_has(set, character_at(machine, at)))
        at++;
    return at;
}

static ALWAYS_INLINE ssize_t run_limit(const Machine *machine, const Step *step) {
    return step->most != SRE_UNBOUNDED && step->most < machine->end - machine->at
               ? machine->at + step->most
               : machine->end;
}

/* Ends a run at the last position from `at` down to `earliest` where the rest can start. */
static ALWAYS_INLINE const Step *end_greedy_run(Machine *machine, const Step *step, ssize_t at,
                                                ssize_t earliest) {
    while (at >= earliest && !is_viable(machine, step + 1, at))
        at--;
    if (at < earliest) return NULL;
    machine->at = at;
    return at == earliest ? step + 1 : push(machine, SHORTEN_RUN, step, at, earliest, step + 1);
}

static ALWAYS_INLINE const Step *match_greedy_run(Machine *machine, const Step *step) {
    ssize_t earliest = machine->at + step->least;
    return end_greedy_run(machine, step,
                          run_end(machine, step->set, machine->at, run_limit(machine, step)),
                          earliest);
}

static ALWAYS_INLINE const Step *match_possessive_run(Machine *machine, const Step *step) {
    ssize_t earliest = machine->at + step->least;
    machine->at = run_end(machine, step->set, machine->at, run_limit(machine, step));
    return proceed_if(machine->at >= earliest, step);
}

/* Ends a run at the first position from `at` up to `latest` where the rest can start. */
static ALWAYS_INLINE const Step *end_lazy_run(Machine *machine, const Step *step, ssize_t at,
                                              ssize_t latest) {
    for (;; at++) {
        bool can_lengthen = at < latest && charset_has(step->set, character_at(machine, at));
        if (is_viable(machine, step + 1, at)) {
            machine->at = at;
            return can_lengthen ? push(machine, LENGTHEN_RUN, step, at, latest, step + 1)
                                : step + 1;
        }
        if (!can_lengthen) return NULL;
    }
}

static ALWAYS_INLINE const Step *match_lazy_run(Machine *machine, const Step *step) {
    ssize_t earliest = machine->at + step->least;
    if (earliest > machine->end || run_end(machine, step->set, machine->at, earliest) < earliest)
        return NULL;
    return end_lazy_run(machine, step, earliest, run_limit(machine, step));
}

static ALWAYS_INLINE bool is_at_boundary(const Machine *machine, const Step *step) {
    return (machine->at > 0 && is_member(machine, step->set, machine->at - 1)) !=
           is_member(machine, step->set, machine->at);
}

static ALWAYS_INLINE bool is_at_line_end(const Machine *machine) {
    return machine->at == machine->end || character_at(machine, machine->at) == '\n';
}

static ALWAYS_INLINE const Step *choose(Machine *machine, const Step *preferred,
                                        const Step *other) {
    uint32_t symbol = symbol_at(machine, machine->at);
    if (!symbols_have(&preferred->viable, symbol)) return other;
    if (!symbols_have(&other->viable, symbol)) return preferred;
    return push(machine, RESUME, other, machine->at, 0, preferred);
}

static ALWAYS_INLINE const Step *set_mark(Machine *machine, const Step *step) {
    ssize_t old = machine->slots[step->slot], old_last_group = machine->last_group;
    machine->slots[step->slot] = machine->at;
    if (step->slot & 1) machine->last_group = step->slot / 2 + 1;
    return push(machine, UNDO_MARK, step, old, old_last_group, step + 1);
}

static ALWAYS_INLINE bool group_has_matched(const Machine *machine, const Step *step) {
    return machine->slots[step->slot] >= 0 &&
           machine->slots[step->slot + 1] >= machine->slots[step->slot];
}

static ALWAYS_INLINE const Step *match_backreference(Machine *machine, const Step *step) {
    ssize_t start = machine->slots[step->slot], end = machine->slots[step->slot + 1];
    if (!group_has_matched(machine, step) || end - start > machine->end - machine->at) return NULL;
    for (; start < end; start++, machine->at++) {
        uint32_t wanted = character_at(machine, start), found = character_at(machine, machine->at);
        if (wanted != found &&
            fold_to_lower(step->least, wanted) != fold_to_lower(step->least, found))
            return NULL;
    }
    return step + 1;
}

static ALWAYS_INLINE const Step *set_loop(Machine *machine, const Step *step, ssize_t count,
                                          ssize_t began, const Step *next) {
    ssize_t *loop = machine->slots + step->slot;
    ssize_t old_count = loop[0], old_began = loop[1];
    loop[0] = count;
    loop[1] = began;
    return push(machine, UNDO_LOOP, step, old_count, old_began, next);
}

static ALWAYS_INLINE const Step *start_round(Machine *machine, const Step *step) {
    ssize_t count = machine->slots[step->slot];
    return set_loop(machine, step, count + 1, count < step->least ? -1 : machine->at, step + 1);
}

/* An optional round that matched nothing is the last. */
static ALWAYS_INLINE const Step *test_loop(Machine *machine, const Step *step, bool is_greedy) {
    const ssize_t *loop = machine->slots + step->slot;
    const Step *again = step + step->target, *after = step + 1;
    if (loop[0] < step->least) return again;
    if ((loop[0] >= step->most && step->most != SRE_UNBOUNDED) || loop[1] == machine->at)
        return after;
    return is_greedy ? choose(machine, again, after) : choose(machine, after, again);
}

static ALWAYS_INLINE const Step *enter(Machine *machine, const Step *step) {
    machine->slots[step->slot] = machine->top - machine->stack->base;
    machine->slots[step->slot + 1] = machine->at;
    return step + 1;
}

/* Marks made within the part must still be undone later; its loops are over for good. */
static ALWAYS_INLINE const Step *leave(Machine *machine, const Step *step) {
    Entry *kept = machine->stack->base + machine->slots[step->slot];
    for (const Entry *entry = kept; entry < machine->top; entry++) {
        if (entry->kind == UNDO_MARK) *kept++ = *entry;
    }
    machine->top = kept;
    return step + 1;
}

/* For every instruction but STEP_SUCCEED. */
static ALWAYS_INLINE const Step *execute(Machine *machine, const Step *step) {
    switch (step->kind) {
    case STEP_CHARACTER:
        return proceed_if(machine->at < machine->end &&
                              character_at(machine, machine->at++) == step->least,
                          step);
    case STEP_STRING: return match_string(machine, step);
    case STEP_SET: return proceed_if(is_member(machine, step->set, machine->at++), step);
    case STEP_GREEDY_RUN: return match_greedy_run(machine, step);
    case STEP_POSSESSIVE_RUN: return match_possessive_run(machine, step);
    case STEP_LAZY_RUN: return match_lazy_run(machine, step);
    case STEP_AT_START: return proceed_if(machine->at == 0, step);
    case STEP_AT_LINE_START:
        return proceed_if(machine->at == 0 || character_at(machine, machine->at - 1) == '\n', step);
    case STEP_AT_END: return proceed_if(machine->at == machine->end, step);
    case STEP_AT_LAST_LINE_END:
        return proceed_if(machine->at + 1 >= machine->end && is_at_line_end(machine), step);
    case STEP_AT_LINE_END: return proceed_if(is_at_line_end(machine), step);
    case STEP_AT_BOUNDARY: return proceed_if(is_at_boundary(machine, step), step);
    case STEP_AT_NON_BOUNDARY:
        return proceed_if(machine->end > 0 && !is_at_boundary(machine, step), step);
    case STEP_JUMP: return step + step->target;
    case STEP_TRY_NEXT: return choose(machine, step + 1, step + step->target);
    case STEP_TRY_TARGET: return choose(machine, step + step->target, step + 1);
    case STEP_DISPATCH: return step + step->jumps[symbol_at(machine, machine->at)];
    case STEP_MARK: return set_mark(machine, step);
    case STEP_BACKREFERENCE: return match_backreference(machine, step);
    case STEP_IF_GROUP: return group_has_matched(machine, step) ? step + 1 : step + step->target;
    case STEP_LOOP_START: return set_loop(machine, step, 0, -1, step + step->target);
    case STEP_LOOP_ROUND: return start_round(machine, step);
    case STEP_GREEDY_LOOP: return test_loop(machine, step, true);
    case STEP_LAZY_LOOP: return test_loop(machine, step, false);
    case STEP_ENTER: return enter(machine, step);
    case STEP_LEAVE: return leave(machine, step);
    case STEP_LEAVE_AND_REWIND:
        machine->at = machine->slots[step->slot + 1];
        return leave(machine, step);
    case STEP_BACK: machine->at -= step->least; return proceed_if(machine->at >= 0, step);
    case STEP_FAIL: return NULL;
    default: __builtin_unreachable();
    }
}

/* Pops one entry, and returns where it says to go on, if anywhere. */
static ALWAYS_INLINE const Step *unwind(Machine *machine) {
    Entry entry = *--machine->top;
    const Step *step = (const Step *)((const char *)machine->steps + entry.step);
    if (entry.kind == UNDO_MARK) {
        machine->slots[step->slot] = entry.first;
        machine->last_group = entry.second;
    } else if (entry.kind == RESUME) {
        machine->at = entry.first;
        return step;
    } else if (entry.kind == SHORTEN_RUN) {
        return end_greedy_run(machine, step, entry.first - 1, entry.second);
    } else if (entry.kind == LENGTHEN_RUN) {
        return end_lazy_run(machine, step, entry.first + 1, entry.second);
    } else {
        machine->slots[step->slot] = entry.first;
        machine->slots[step->slot + 1] = entry.second;
    }
    return NULL;
}

/* Matches at `machine->at`. A match must end at `least_end` or later. 1, 0, or -1 on failure. */
static ALWAYS_INLINE int match_here(Machine *machine, ssize_t least_end) {
    for (const Step *step = machine->steps;;) {
        if (step->kind != STEP_SUCCEED) {
            step = execute(machine, step);
            if (LIKELY(step)) continue;
        } else if (machine->at >= least_end) {
            return 1;
        }
        if (UNLIKELY(++machine->backtracks % BACKTRACKS_BETWEEN_SIGNAL_CHECKS == 0) &&
            !machine->stack->failed && !signals_check())
            return -1;
        for (step = NULL; !step; step = unwind(machine)) {
            if (UNLIKELY(machine->stack->failed)) return -1;
            if (machine->top == machine->stack->base) return 0;
        }
    }
}

/* The first position from `start` on where a match may begin, or -1. */
static ALWAYS_INLINE ssize_t find_candidate(const Machine *machine, const Attempt *attempt,
                                            ssize_t start) {
    const Program *program = attempt->program;
    const Step *leading = program->leading;
    if (leading->kind == STEP_STRING) {
        Span prefix = {(const uint8_t *)leading->characters, leading->least, sizeof(uint32_t)};
        return span_find_from(attempt->text, prefix, start);
    }
    if (leading->kind == STEP_AT_START) return start == 0 ? 0 : -1;
    if (program->only_start >= 0 || (leading->kind == STEP_AT_LINE_START && start > 0)) {
        bool after_line = program->only_start < 0;
        ssize_t found =
            span_find_character(span_slice(attempt->text, start - after_line, machine->end),
                                after_line ? '\n' : (uint32_t)program->only_start);
        return found < 0 ? -1 : start + found;
    }
    while (start < machine->end && !program->can_start[symbol_at(machine, start)])
        start++;
    return start;
}

/* When a match that begins with an unbounded run fails, one that begins later in the same run has
 * no other places to end it, and fails too. */
static ALWAYS_INLINE ssize_t next_start(const Machine *machine, const Program *program,
                                        ssize_t start) {
    const Step *leading = program->leading;
    bool is_run = leading->kind >= STEP_GREEDY_RUN && leading->kind <= STEP_LAZY_RUN;
    if (!is_run || leading->most != SRE_UNBOUNDED || program->uses_groups) return start + 1;
    return run_end(machine, leading->set, start, machine->end) + 1;
}

static ALWAYS_INLINE int run(int width, Attempt *attempt, Anchoring anchoring, Stack *stack) {
    const Program *program = attempt->program;
    Machine machine = {attempt->text.data,      attempt->text.length,    .width = width,
                       .steps = program->steps, .slots = attempt->slots, .last_group = -1,
                       .top = stack->base,      .stack = stack};
    ssize_t least_end = attempt->from + attempt->must_advance;
    if (anchoring == ANCHOR_AT_BOTH_ENDS) least_end = machine.end;
    for (ssize_t start = attempt->from; start + program->shortest <= machine.end;) {
        if (anchoring == ANCHOR_NOWHERE && (start = find_candidate(&machine, attempt, start)) < 0)
            break;
        machine.at = start;
        int outcome = match_here(&machine, least_end);
        if (outcome != 0 || anchoring != ANCHOR_NOWHERE) {
            attempt->start = start;
            attempt->end = machine.at;
            attempt->last_group = machine.last_group;
            return outcome;
        }
        start = next_start(&machine, program, start);
    }
    return 0;
}

int attempt_run(Attempt *attempt, Anchoring anchoring) {
    for (uint32_t slot = 0; slot < attempt->program->slot_count; slot++)
        attempt->slots[slot] = -1;
    __attribute__((cleanup(stack_free))) Stack stack;
    stack.base = stack.storage;
    stack.limit = stack.storage + FIRST_STACK_SIZE;
    stack.failed = false;
    return BY_WIDTH(attempt->text.width, run, attempt, anchoring, &stack);
}
