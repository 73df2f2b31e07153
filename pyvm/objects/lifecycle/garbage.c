/* The search for garbage.
 *
 * The first pass tallies, for each candidate, the references to it from other candidates. An object
 * with more references than that is held from outside, and is a root. The second pass marks all
 * that the roots reach. The tally lives in the high bits of the count itself, and marking wipes it,
 * so a tally also means "not reached yet" and the search needs no memory for each object. */
#include "pyvm/objects/lifecycle/garbage.h"

#include <stdlib.h>

#include "pyvm/objects/containers/set/set_table.h"
#include "pyvm/objects/lifecycle/traverse.h"

/* Counting this high would take half a terabyte of references. */
#define TALLY_UNIT ((int64_t)1 << 36)
/* A tally stops here, short of making the object look immortal; it is then taken for a root. */
#define TALLY_LIMIT (IMMORTAL_COUNT / 2 - TALLY_UNIT)

typedef struct Search {
    Generation oldest, target;
    size_t unreached;
    Object **stack; /* from malloc */
    size_t depth, capacity;
    bool overflowed; /* some reached objects are on no stack, and must be found again as roots */
} Search;

static ALWAYS_INLINE bool is_collected_object(Value value) {
    return is_object(value) && value && (as_object(value)->type->flags & TYPE_COLLECTED);
}

static ALWAYS_INLINE bool can_be_tallied(Value value) {
    return is_collected_object(value) && as_object(value)->count < TALLY_LIMIT;
}

static ALWAYS_INLINE void wipe_tally(Object *object) {
    object->count &= TALLY_UNIT - 1;
}

static ALWAYS_INLINE bool is_held_from_outside(const Object *object) {
    int64_t tally = (int64_t)((uint64_t)object->count / TALLY_UNIT);
    int64_t count = object->count & (TALLY_UNIT - 1);
    assert(tally <= count && "an object reports a reference that it does not hold");
    return count > tally;
}

typedef struct Tallying {
    unsigned oldest;
    size_t references; /* to candidates, so far */
} Tallying;

static ALWAYS_INLINE void tally_candidate(Value referent, void *context) {
    Tallying *tallying = context;
    if (!can_be_tallied(referent) || (*collector_state(referent) & STATE_AGE) > tallying->oldest)
        return;
    as_object(referent)->count += TALLY_UNIT;
    tallying->references++;
}

/* A tuple that is still being filled in is not one. */
static ALWAYS_INLINE bool is_tuple_of_atoms(Value object) {
    if (as_object(object)->type != &tuple_type) return false;
    for (ssize_t i = 0; i < tuple_length(object); i++) {
        Value item = tuple_peek(object, i);
        if (!item) return false;
        if (!is_collected_object(item) || is_immortal(as_object(item))) continue;
        if (as_object(item)->type != &tuple_type || collector_is_tracked(as_object(item)))
            return false;
    }
    return true;
}

static ALWAYS_INLINE bool is_set_of_atoms(Value object) {
    return is_exact_set(object) && !(as_set(object)->holdings & HOLDS_COLLECTED);
}

static void tally_pool(Search *search, Pool *pool) {
    uint8_t *states = pool_states(pool);
    size_t candidates = 0;
    pool->scanned = false;
    FOR_EACH_STATE (each, pool, states_up_to, search->oldest) {
        size_t i = each.index;
        Object *object = pool_block(pool, i);
        if (!block_is_mortal(object)) continue;
        if (is_tuple_of_atoms(as_value(object))) {
            wipe_tally(object);
            states[i] |= STATE_UNTRACKED;
            continue;
        }
        Tallying tallying = {search->oldest};
        if (!is_set_of_atoms(as_value(object)))
            visit_contents(as_value(object), tally_candidate, &tallying);
        states[i] |= tallying.references ? STATE_UNREACHED : STATE_UNREACHED | STATE_LEAF;
        visit_class(as_value(object), tally_candidate, &tallying);
        candidates++;
    }
    search->unreached += candidates;
}

static NOINLINE bool grow_stack(Search *search) {
    size_t capacity = 2 * search->capacity + 256;
    Object **stack = realloc(search->stack, capacity * sizeof(Object *));
    search->overflowed |= !stack;
    if (!stack) return false;
    search->stack = stack;
    search->capacity = capacity;
    return true;
}

/* Without its tally an object counts as a root, so one in a pool that the scan has yet to come to
 * is left for it: going through memory in order is quicker than following pointers. */
static ALWAYS_INLINE void reach(Value referent, void *context) {
    Search *search = context;
    if (!is_object(referent) || !referent) return;
    Object *object = as_object(referent);
    if ((uint64_t)(object->count - TALLY_UNIT) >= (uint64_t)TALLY_LIMIT) return;
    wipe_tally(object);
    if (!pool_of(object)->scanned) return;
    if (search->depth == search->capacity && !grow_stack(search)) return;
    search->stack[search->depth++] = object;
}

static ALWAYS_INLINE void settle_state(uint8_t *state, Generation target) {
    *state = (*state & ~(STATE_UNREACHED | STATE_LEAF | STATE_GENERATION)) | target;
}

static void mark_from(Search *search, Object *object) {
    wipe_tally(object);
    for (;;) {
        uint8_t *state = collector_state(object);
        if (!(*state & STATE_LEAF)) visit_contents(as_value(object), reach, search);
        visit_class(as_value(object), reach, search);
        settle_state(state, search->target);
        search->unreached--;
        if (search->depth == 0) return;
        object = search->stack[--search->depth];
    }
}

static void mark_pool(Search *search, Pool *pool) {
    pool->scanned = true;
    FOR_EACH_STATE (each, pool, states_with, STATE_UNREACHED) {
        Object *object = pool_block(pool, each.index);
        if ((each.states[each.index] & STATE_UNREACHED) && is_held_from_outside(object))
            mark_from(search, object);
    }
}

static void link_garbage_pool(Garbage *garbage, Pool *pool, size_t count) {
    if (count == 0) return;
    pool->next_with_garbage = garbage->pools;
    *garbage = (Garbage){pool, garbage->count + count};
}

static void gather_pool(Pool *pool, Generation target, Garbage *garbage) {
    uint8_t *states = pool_states(pool);
    size_t count = 0;
    FOR_EACH_STATE (each, pool, states_with, STATE_UNREACHED) {
        size_t i = each.index;
        wipe_tally(pool_block(pool, i));
        pool_block(pool, i)->count++;
        settle_state(&states[i], target);
        states[i] |= STATE_GARBAGE;
        count++;
    }
    link_garbage_pool(garbage, pool, count);
}

size_t garbage_find(Generation oldest, Generation target, Garbage *garbage) {
    Search search = {oldest, target};
    Pool *first = generations_first_pool(oldest);
    for (Pool *pool = first; pool; pool = generations_next_pool(pool, oldest))
        tally_pool(&search, pool);
    size_t candidates = search.unreached;
    do {
        search.overflowed = false;
        for (Pool *pool = first; pool; pool = generations_next_pool(pool, oldest))
            mark_pool(&search, pool);
    } while (search.overflowed);
    free(search.stack);
    for (Pool *pool = first; garbage->count < search.unreached;
         pool = generations_next_pool(pool, oldest))
        gather_pool(pool, target, garbage);
    generations_promote_pools(oldest, target);
    return candidates - search.unreached;
}

static void tally_garbage(Value referent, void *context) {
    if (can_be_tallied(referent) && (*collector_state(referent) & STATE_GARBAGE))
        as_object(referent)->count += TALLY_UNIT;
}

/* Their pools are still marked as scanned, so `reach` follows every pointer. */
static void mark_resurrected(const Garbage *garbage) {
    Search search = {.target = GENERATION_OLD};
    do {
        search.overflowed = false;
        for (Pool *pool = garbage->pools; pool; pool = pool->next_with_garbage)
            mark_pool(&search, pool);
    } while (search.overflowed);
    free(search.stack);
}

/* Returns how many of the pool's objects are still garbage. */
static size_t sift_pool(Pool *pool) {
    uint8_t *states = pool_states(pool);
    size_t count = 0;
    for (size_t i = 0; i < pool->carved; i++) {
        if (states[i] & STATE_UNREACHED) {
            wipe_tally(pool_block(pool, i));
            states[i] &= ~STATE_UNREACHED;
            count++;
        } else if (states[i] & STATE_GARBAGE) {
            pool_block(pool, i)->count--;
            states[i] &= ~STATE_GARBAGE;
        }
    }
    return count;
}

void garbage_drop_resurrected(Garbage *garbage) {
    FOR_EACH_GARBAGE (each, garbage) {
        if (is_immortal(each.object)) continue;
        *collector_state(each.object) |= STATE_UNREACHED;
        each.object->count += TALLY_UNIT; /* for the collection's own reference */
        visit_references(as_value(each.object), tally_garbage, NULL);
    }
    mark_resurrected(garbage);
    Pool *pool = garbage->pools;
    *garbage = (Garbage){0};
    for (Pool *next; pool; pool = next) {
        next = pool->next_with_garbage;
        link_garbage_pool(garbage, pool, sift_pool(pool));
    }
}
