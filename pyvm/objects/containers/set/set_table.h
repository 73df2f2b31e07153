/* The inside of a set, for the code that implements sets and their close kin.
 *
 * Items lie in the slots of an open-addressed table, and iterate in the order of the slots. To
 * give the order that programs know from CPython, the sequence of probes, the moments and sizes of
 * growth, and which operand each operation walks over are all fixed. */
#pragma once

#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/containers/set/set.h"

/* Without an item, the hash is 0 if the slot was never used and -1 if it was vacated. */
typedef struct SetSlot {
    Value item;
    int64_t hash;
} SetSlot;

enum { SET_INLINE_SLOTS = 8 };

/* Releasing can pass over a set without the first kind, and the collector one without the second.
 */
enum { HOLDS_OBJECTS = 1 << 0, HOLDS_COLLECTED = 1 << 1 };

typedef struct Set {
    Object header;
    ssize_t length;
    ssize_t used; /* slots with an item or vacated */
    size_t mask;
    SetSlot *slots;
    union {
        size_t pop_position; /* of a set: where pop() looks first */
        int64_t hash;        /* of a frozenset: 0 until asked for */
    };
    uint8_t holdings; /* the kinds of item that it has ever had */
    SetSlot inline_slots[SET_INLINE_SLOTS];
} Set;

static ALWAYS_INLINE Set *as_set(Value value) {
    return (Set *)value;
}

static ALWAYS_INLINE bool is_exact_set(Value value) {
    return has_type(value, &set_type) || has_type(value, &frozenset_type);
}

/* Whether a value is exactly a dict, or a set, which know the hashes of what they iterate over. */
static inline bool has_hashed_items(Value value) {
    return has_type(value, &dict_type) || is_exact_set(value);
}

/* A place in a walk over a set or a dict, which starts zeroed. Which slots of a set have an item
 * cannot be predicted, so that is read for a stretch at a time, without branching. */
typedef struct HashedCursor {
    ssize_t position; /* in a set, of the end of the stretch */
    uint32_t pending; /* a bit for each slot of the stretch that is yet to be visited */
} HashedCursor;

/* A bit for each of eight slots that has an item. */
static ALWAYS_INLINE uint32_t slots_in_use(const SetSlot *slots) {
    uint32_t bits = 0;
#pragma GCC unroll 8
    for (int index = 7; index >= 0; index--)
        bits += bits + (slots[index].item != NULL);
    return bits;
}

/* The next slot with an item, or NULL. Safe if the set has changed. */
static ALWAYS_INLINE const SetSlot *set_next_slot(const Set *set, HashedCursor *cursor) {
    for (;;) {
        for (; !cursor->pending; cursor->position += 32) {
            size_t start = (size_t)cursor->position;
            if (start > set->mask) return NULL;
            for (size_t offset = 0; offset < 32 && offset < set->mask; offset += 8)
                cursor->pending |= slots_in_use(set->slots + start + offset) << offset;
        }
        size_t index = (size_t)(cursor->position - 32 + __builtin_ctz(cursor->pending));
        cursor->pending &= cursor->pending - 1;
        if (LIKELY(index <= set->mask && set->slots[index].item)) return &set->slots[index];
    }
}

/* Lends the next item of a set, or key of a dict. */
static ALWAYS_INLINE bool hashed_items_next(Value source, HashedCursor *cursor, Value *item,
                                            int64_t *hash) {
    if (is_dict(source)) {
        DictEntry entry;
        if (!dict_next(source, &cursor->position, &entry)) return false;
        *item = entry.key;
        *hash = table_hash_at(as_dict(source)->table, cursor->position - 1);
        return true;
    }
    const SetSlot *slot = set_next_slot(as_set(source), cursor);
    if (!slot) return false;
    *item = slot->item;
    *hash = slot->hash;
    return true;
}

#define FOR_EACH_SLOT(slot, set)                                                                   \
    for (struct {                                                                                  \
             HashedCursor cursor;                                                                  \
             const SetSlot *at;                                                                    \
         } slot = {0};                                                                             \
         ((slot).at = set_next_slot(set, &(slot).cursor));)

/* `type` is set, frozenset or a subclass. The iterable may be NULL. */
Value set_new_of_type(Type *type, Value iterable);
/* set or frozenset, whichever the value derives from. */
Type *set_kind(Value set);
void set_clear(Value set);
/* Releases the items and the table of a set that is going away. */
void set_free_table(Set *set);
/* Stores a reference to each item, in order. */
void set_copy_items(Value *target, const Set *set);
/* Gives each set the other's items. */
void set_swap(Set *first, Set *second);
/* Rebuilds the table if many of its slots are vacated. */
MUST_USE bool set_tidy(Set *set);
/* Of a set that is not empty. */
Value set_pop(Set *set);

/* 1 or 0 if the first slot of a search says whether an item is there, as it mostly does; or -1. */
static ALWAYS_INLINE int set_glance(const Set *set, Value item, int64_t hash) {
    const SetSlot *slot = &set->slots[(size_t)hash & set->mask];
    if (slot->item == item) return 1;
    return !slot->item && slot->hash == 0 ? 0 : -1;
}

/* For an item whose hash is known. They hold the item while they compare it. */
MUST_USE bool set_add_hashed(Set *set, Value item, int64_t hash);
int set_contains_hashed(Set *set, Value item, int64_t hash);
int set_discard_hashed(Set *set, Value item, int64_t hash);

/* The algebra of a set and any iterable. */
Value set_intersection(Value set, Value iterable);
Value set_difference(Value set, Value iterable);
Value set_symmetric_difference(Value set, Value iterable);
MUST_USE bool set_keep_only(Value set, Value iterable);
MUST_USE bool set_remove_all(Value set, Value iterable);
MUST_USE bool set_toggle_all(Value set, Value iterable);
/* 1, 0, or -1 on failure. */
int set_is_subset(Value set, Value iterable);
int set_is_superset(Value set, Value iterable);
int set_is_disjoint(Value set, Value iterable);

Value set_iterator_new(Value set);
