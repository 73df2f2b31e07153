/* The described stack. Several slots may name one temporary, which owns a single reference: the
 * last of them to be popped takes it along. */
#include "pyvm/interp/translate/translator.h"

static Source home(const Translator *translator, int slot) {
    return register_place(translator->code->local_count + slot);
}

static bool is_temporary(const Translator *translator, Source source) {
    return !(source & SOURCE_CONSTANT) && source >= home(translator, 0);
}

static int32_t *users_of(const Translator *translator, Source source) {
    return &translator->users[place_register(source)];
}

static void add_user(Translator *translator, Source source) {
    if (source & SOURCE_CONSTANT) return;
    ++*users_of(translator, source);
}

/* Returns the source, as owned if this was its last user. */
static Source remove_user(Translator *translator, Source source) {
    if (source & SOURCE_CONSTANT) return source;
    bool last = --*users_of(translator, source) == 0;
    return last && is_temporary(translator, source) ? source | SOURCE_OWNED : source;
}

static void note_change(Translator *translator, int slot) {
    if (slot < translator->settled) translator->settled = slot;
    if (slot < translator->recorded) translator->recorded = slot;
}

static Source rename_slot(Translator *translator, int slot, Source source) {
    Source old = remove_user(translator, translator->stack[slot]);
    add_user(translator, source);
    translator->stack[slot] = source;
    note_change(translator, slot);
    return old;
}

/* There is one temporary more than there are slots, so one is always free. */
static Source free_temporary(const Translator *translator, int preferred) {
    if (!*users_of(translator, home(translator, preferred))) return home(translator, preferred);
    int slot = translator->settled;
    while (*users_of(translator, home(translator, slot)))
        slot++;
    return home(translator, slot);
}

void stack_push(Translator *translator, Source source) {
    if (translator->depth >= translator->code->stack_size)
        refuse(translator, "the stack outgrows co_stacksize");
    add_user(translator, source);
    translator->stack[translator->depth++] = source;
}

Source stack_pop(Translator *translator) {
    note_change(translator, --translator->depth);
    return remove_user(translator, translator->stack[translator->depth]);
}

Source stack_peek(const Translator *translator, int distance) {
    return translator->stack[translator->depth - distance];
}

void stack_swap(Translator *translator, int distance) {
    Source *top = &translator->stack[translator->depth - 1];
    Source *other = &translator->stack[translator->depth - distance];
    Source source = *top;
    *top = *other;
    *other = source;
    note_change(translator, translator->depth - distance);
}

Target stack_push_temporary(Translator *translator) {
    Source source = free_temporary(translator, translator->depth);
    stack_push(translator, source);
    return source;
}

void stack_start_block(Translator *translator, int depth) {
    while (translator->depth > depth || translator->depth > translator->settled)
        stack_pop(translator);
    while (translator->depth < depth)
        stack_push(translator, home(translator, translator->depth));
    translator->settled = depth;
}

/* Moves a temporary's value elsewhere, for all the slots from `first` that name it. */
static void evict(Translator *translator, Source source, int first) {
    Source spare = free_temporary(translator, translator->depth);
    for (int slot = first; slot < translator->depth; slot++)
        if (translator->stack[slot] == source) rename_slot(translator, slot, spare);
    emit_move(translator, spare, source | SOURCE_OWNED);
}

void stack_settle(Translator *translator, int keep) {
    for (int slot = translator->settled; slot < translator->depth - keep; slot++) {
        Source place = home(translator, slot);
        if (translator->stack[slot] != place) {
            if (*users_of(translator, place)) evict(translator, place, slot);
            emit_move(translator, place, rename_slot(translator, slot, place));
        }
        translator->settled = slot + 1;
    }
}

void stack_detach(Translator *translator, int variable) {
    Source source = register_place(variable);
    for (int slot = translator->depth - 1; translator->users[variable]; slot--) {
        if (translator->stack[slot] != source) continue;
        Source copy = free_temporary(translator, slot);
        emit_move(translator, copy, rename_slot(translator, slot, copy));
    }
}

static bool owns(const Translator *translator, int slot) {
    Source source = translator->stack[slot];
    if (!is_temporary(translator, source)) return false;
    if (*users_of(translator, source) == 1) return true;
    while (--slot >= 0)
        if (translator->stack[slot] == source) return false;
    return true;
}

int32_t stack_record(Translator *translator) {
    /* Changes at the bottom of a very deep stack would make the table quadratic. */
    enum { SLOTS_ALLOWED = 1 << 22, MORE_SLOTS_FOR_INSTRUCTION = 4 };
    if (translator->slots.count >
        SLOTS_ALLOWED + MORE_SLOTS_FOR_INSTRUCTION * (size_t)translator->count)
        refuse(translator, "it is too complex");
    for (int slot = translator->recorded; slot < translator->depth; slot++) {
        Source source = translator->stack[slot] | (owns(translator, slot) ? SOURCE_OWNED : 0);
        translator->recorded_slots[slot] = (int32_t)translator->slots.count;
        VECTOR_PUSH(translator->arena, &translator->slots,
                    (StackSlot){source, slot ? translator->recorded_slots[slot - 1] : -1});
    }
    translator->recorded = translator->depth;
    return translator->depth ? translator->recorded_slots[translator->depth - 1] : -1;
}
