/* The hash table of a set. Comparing items can change the set, and then a search starts over. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/set/set_table.h"
#include "pyvm/objects/containers/walk.h"

/* These decide the order of iteration; see set_table.h. */
enum { NEIGHBOURS = 9, LARGE_SET_LENGTH = 50000 };

/* Visits a slot and its next nine neighbours if the table has them, then jumps. */
typedef struct SetProbe {
    SetSlot *slot, *last;
    size_t home, unused_bits;
} SetProbe;

static ALWAYS_INLINE void probe_land(SetProbe *probe, SetSlot *slots, size_t mask) {
    probe->home &= mask;
    probe->slot = &slots[probe->home];
    probe->last = probe->home + NEIGHBOURS <= mask ? probe->slot + NEIGHBOURS : probe->slot;
}

static ALWAYS_INLINE SetProbe set_probe_start(SetSlot *slots, size_t mask, int64_t hash) {
    SetProbe probe = {.home = (size_t)hash, .unused_bits = (size_t)hash};
    probe_land(&probe, slots, mask);
    return probe;
}

static ALWAYS_INLINE void set_probe_advance(SetProbe *probe, SetSlot *slots, size_t mask) {
    if (probe->slot++ < probe->last) return;
    probe->unused_bits >>= 5;
    probe->home = probe->home * 5 + 1 + probe->unused_bits;
    probe_land(probe, slots, mask);
}

static ALWAYS_INLINE bool is_unused(const SetSlot *slot) {
    return !slot->item && slot->hash == 0;
}

/* As `search`, which tried by identity. Sets `*disturbed` if a comparison changed the set. */
static SetSlot *search_once(Set *set, Value item, int64_t hash, bool *disturbed) {
    SetSlot *slots = set->slots, *vacated = NULL;
    size_t mask = set->mask;
    for (SetProbe probe = set_probe_start(slots, mask, hash);;
         set_probe_advance(&probe, slots, mask)) {
        SetSlot *slot = probe.slot;
        if (is_unused(slot)) {
            *disturbed = vacated && vacated->item;
            return vacated ? vacated : slot;
        }
        Value candidate = slot->item;
        if (!candidate) vacated = slot;
        if (slot->hash != hash) continue;
        int equal = item_equal(candidate, item);
        if (equal < 0) return NULL;
        *disturbed = set->slots != slots || set->mask != mask || slot->item != candidate;
        if (equal || *disturbed) return slot;
    }
}

static NOINLINE SetSlot *search_by_equality(Set *set, Value item, int64_t hash) {
    for (;;) {
        bool disturbed = false;
        SetSlot *slot = search_once(set, item, hash, &disturbed);
        if (!disturbed) return slot;
    }
}

/* The item's slot, or else the free one where it belongs; NULL on failure. */
static ALWAYS_INLINE SetSlot *search(Set *set, Value item, int64_t hash) {
    SetSlot *slots = set->slots, *vacated = NULL;
    size_t mask = set->mask;
    for (SetProbe probe = set_probe_start(slots, mask, hash);;
         set_probe_advance(&probe, slots, mask)) {
        SetSlot *slot = probe.slot;
        if (slot->item == item && slot->hash == hash) return slot;
        if (slot->item) {
            if (slot->hash == hash)
                return are_twins(slot->item, item) ? slot : search_by_equality(set, item, hash);
        } else if (slot->hash == 0) {
            return vacated ? vacated : slot;
        } else {
            vacated = slot;
        }
    }
}

/* For a table with no equal item and no vacated slot. */
static ALWAYS_INLINE void place_unique(SetSlot *slots, size_t mask, SetSlot placed) {
    SetProbe probe = set_probe_start(slots, mask, placed.hash);
    while (probe.slot->item)
        set_probe_advance(&probe, slots, mask);
    *probe.slot = placed;
}

/* Moves the items to the smallest table with more than `least` slots. */
static bool resize(Set *set, size_t least) {
    size_t count = least < SET_INLINE_SLOTS ? SET_INLINE_SLOTS : power_of_two_above(least);
    SetSlot saved[SET_INLINE_SLOTS], *old = set->slots, *slots = set->inline_slots;
    if (count > SET_INLINE_SLOTS) {
        slots = memory_allocate_zeroed(count * sizeof(SetSlot));
        if (!slots) return false;
    } else {
        if (old == slots && set->used == set->length) return true;
        if (old == slots) old = memcpy(saved, old, sizeof saved);
        memset(slots, 0, sizeof saved);
    }
    for (size_t start = 0; start <= set->mask; start += 8)
        for (uint32_t pending = slots_in_use(old + start); pending; pending &= pending - 1)
            place_unique(slots, count - 1, old[start + (size_t)__builtin_ctz(pending)]);
    if (set->slots != set->inline_slots) memory_free(set->slots);
    set->slots = slots;
    set->mask = count - 1;
    set->used = set->length;
    return true;
}

static NOINLINE bool resize_for_growth(Set *set) {
    return resize(set, (size_t)set->length * (set->length > LARGE_SET_LENGTH ? 2 : 4));
}

static ALWAYS_INLINE bool would_be_crowded(const Set *set, ssize_t extra) {
    return (size_t)(set->used + extra) * 5 >= set->mask * 3;
}

bool set_tidy(Set *set) {
    return (size_t)(set->used - set->length) <= set->mask / 4 || resize_for_growth(set);
}

static ALWAYS_INLINE bool occupy(Set *set, SetSlot *slot, Value item, int64_t hash) {
    bool was_unused = slot->hash == 0;
    /* Only after growth has failed can a table come this close to having no slot to stop at. */
    if (UNLIKELY(was_unused && (size_t)set->used >= set->mask)) return raise_memory_error();
    *slot = (SetSlot){retain(item), hash};
    if (is_object(item))
        set->holdings |=
            HOLDS_OBJECTS | (has_type_flag(item, TYPE_COLLECTED) ? HOLDS_COLLECTED : 0);
    set->length++;
    set->used += was_unused;
    return !was_unused || !would_be_crowded(set, 0) || resize_for_growth(set);
}

static NOINLINE bool add_by_search(Set *set, Value item, int64_t hash) {
    OWNED Value held = retain(item);
    SetSlot *slot = search(set, item, hash);
    return slot && (slot->item || occupy(set, slot, item, hash));
}

static ALWAYS_INLINE bool add(Set *set, Value item, int64_t hash) {
    SetSlot *home = &set->slots[(size_t)hash & set->mask];
    return is_unused(home) ? occupy(set, home, item, hash) : add_by_search(set, item, hash);
}

bool set_add_hashed(Set *set, Value item, int64_t hash) {
    return add(set, item, hash);
}

static NOINLINE bool hash_and_add(Set *set, Value item) {
    int64_t hash = item_hash(item);
    return hash != -1 && add(set, item, hash);
}

bool set_add(Value set, Value item) {
    int64_t hash = item_known_hash(item);
    return hash == -1 ? hash_and_add(as_set(set), item) : add(as_set(set), item, hash);
}

int set_contains_hashed(Set *set, Value item, int64_t hash) {
    OWNED Value held = retain(item);
    const SetSlot *slot = search(set, item, hash);
    return slot ? slot->item != NULL : -1;
}

static NOINLINE int contains_by_search(Value set, Value item) {
    int64_t hash = item_hash(item);
    const SetSlot *slot = hash == -1 ? NULL : search(as_set(set), item, hash);
    return slot ? slot->item != NULL : -1;
}

int set_contains(Value set, Value item) {
    int64_t hash = item_known_hash(item);
    int found = hash == -1 ? -1 : set_glance(as_set(set), item, hash);
    return found < 0 ? contains_by_search(set, item) : found;
}

static Value vacate(Set *set, SetSlot *slot) {
    Value item = slot->item;
    *slot = (SetSlot){NULL, -1};
    set->length--;
    return item;
}

int set_discard_hashed(Set *set, Value item, int64_t hash) {
    OWNED Value held = retain(item);
    SetSlot *slot = search(set, item, hash);
    if (!slot || !slot->item) return slot ? 0 : -1;
    release(vacate(set, slot));
    return 1;
}

int set_discard(Value set, Value item) {
    int64_t hash = item_hash(item);
    return hash == -1 ? -1 : set_discard_hashed(as_set(set), item, hash);
}

Value set_pop(Set *set) {
    size_t index = set->pop_position & set->mask;
    while (!set->slots[index].item)
        index = (index + 1) & set->mask;
    set->pop_position = index + 1;
    return vacate(set, &set->slots[index]);
}

ssize_t set_length(Value set) {
    return as_set(set)->length;
}

bool set_next(Value set, ssize_t *position, Value *item) {
    while ((size_t)*position <= as_set(set)->mask)
        if ((*item = as_set(set)->slots[(*position)++].item)) return true;
    return false;
}

static void make_empty(Set *set) {
    set->length = set->used = 0;
    set->holdings = 0;
    set->mask = SET_INLINE_SLOTS - 1;
    set->slots = set->inline_slots;
    for (size_t index = 0; index < SET_INLINE_SLOTS; index++)
        set->inline_slots[index] = (SetSlot){0};
}

static void move_table(Set *target, const Set *source) {
    target->length = source->length;
    target->used = source->used;
    target->holdings = source->holdings;
    target->mask = source->mask;
    target->slots = source->slots == source->inline_slots ? target->inline_slots : source->slots;
    memcpy(target->inline_slots, source->inline_slots, sizeof source->inline_slots);
}

void set_swap(Set *first, Set *second) {
    Set spare;
    move_table(&spare, first);
    move_table(first, second);
    move_table(second, &spare);
}

void set_free_table(Set *set) {
    if (set->holdings)
        FOR_EACH_SLOT (slot, set)
            release_present(slot.at->item);
    if (set->slots != set->inline_slots) memory_free(set->slots);
}

void set_copy_items(Value *target, const Set *set) {
    const SetSlot *slot = set->slots;
    for (Value *next = target, *end = target + set->length; next < end; slot++) {
        *next = slot->item;
        next += slot->item != NULL;
    }
    items_copy(target, target, set->length);
}

void set_clear(Value set) {
    Set old;
    move_table(&old, as_set(set));
    make_empty(as_set(set));
    set_free_table(&old);
}

static void copy_into_unused(Set *set, const Set *source) {
    bool keeps_places = set->mask == source->mask && source->used == source->length;
    set->length = set->used = source->length;
    set->holdings = source->holdings;
    if (keeps_places) memcpy(set->slots, source->slots, (source->mask + 1) * sizeof(SetSlot));
    if (keeps_places && !source->holdings) return;
    FOR_EACH_SLOT (slot, source) {
        retain(slot.at->item);
        if (!keeps_places) place_unique(set->slots, set->mask, *slot.at);
    }
}

/* From a set or a dict. */
static bool add_hashed_items(Set *set, Value source) {
    ssize_t count = is_dict(source) ? dict_length(source) : set_length(source);
    if (count == 0 || source == as_value(set)) return true;
    if (would_be_crowded(set, count) && !resize(set, (size_t)(set->length + count) * 2))
        return false;
    if (set->used == 0 && !is_dict(source)) {
        copy_into_unused(set, as_set(source));
        return true;
    }
    Value item;
    int64_t hash;
    for (HashedCursor cursor = {0}; hashed_items_next(source, &cursor, &item, &hash);)
        if (set_glance(set, item, hash) <= 0 && !set_add_hashed(set, item, hash)) return false;
    return true;
}

bool set_update(Value set, Value iterable) {
    if (is_any_set(iterable) || has_type(iterable, &dict_type))
        return add_hashed_items(as_set(set), iterable);
    FOR_EACH (each, iterable) {
        int64_t hash = item_hash(each.item);
        if (hash == -1 ||
            (set_glance(as_set(set), each.item, hash) <= 0 && !add(as_set(set), each.item, hash)))
            return false;
    }
    return !error_pending();
}

Value set_new_of_type(Type *type, Value iterable) {
    Set *set = object_allocate(type, sizeof(Set));
    if (!set) return FAILURE;
    set->header = (Object){1, type};
    set->pop_position = 0;
    make_empty(set);
    OWNED Value result = as_value(set);
    return !iterable || set_update(result, iterable) ? take(&result) : FAILURE;
}

Type *set_kind(Value set) {
    return has_type_flag(set, TYPE_IS_SET) ? &set_type : &frozenset_type;
}

Value set_new(Value iterable) {
    return set_new_of_type(&set_type, iterable);
}

Value frozenset_new(Value iterable) {
    return set_new_of_type(&frozenset_type, iterable);
}
