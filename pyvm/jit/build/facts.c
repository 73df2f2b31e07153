/* What is known on a path. Lists share their tails, and are never changed. */
#include "pyvm/jit/build/builder.h"

void *fact_find(const Fact *facts, FactKind kind, const Node *subject, int32_t offset) {
    for (; facts; facts = facts->next)
        if (facts->subject == subject && facts->kind == kind && facts->offset == offset)
            return facts->known;
    return NULL;
}

void fact_add(Builder *builder, const Fact **facts, FactKind kind, const Node *subject,
              int32_t offset, void *known) {
    Fact *fact = arena_allocate(arena_of(builder), sizeof(Fact));
    *fact = (Fact){*facts, *facts ? (*facts)->length + 1 : 1, subject, kind, offset, known};
    *facts = fact;
}

const Fact *facts_shared_tail(const Fact *first, const Fact *second) {
    while (first && second && first != second)
        if (first->length > second->length)
            first = first->next;
        else
            second = second->next;
    return first == second ? first : NULL;
}

bool facts_include(const Fact *facts, const Fact *fact) {
    return fact_find(facts, fact->kind, fact->subject, fact->offset) == fact->known;
}

/* Any object may be the one that is stored to. Only the newest facts are kept, to bound the work.
 */
void forget_offset(Builder *builder, int32_t offset) {
    enum { MOST_KEPT = 32 };
    const Fact *kept[MOST_KEPT];
    int count = 0;
    for (const Fact *fact = builder->path->fleeting; fact && count < MOST_KEPT; fact = fact->next)
        if (fact->kind == FACT_FIELD && fact->offset != offset) kept[count++] = fact;
    builder->path->fleeting = NULL;
    while (count--)
        fact_add(builder, &builder->path->fleeting, FACT_FIELD, kept[count]->subject,
                 kept[count]->offset, kept[count]->known);
}
