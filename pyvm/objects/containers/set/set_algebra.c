/* Intersections, differences and inclusion of sets. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/set/set_table.h"
#include "pyvm/objects/containers/walk.h"

/* A walk over items and their hashes, which a set need not be asked for again. */
typedef struct HashedWalk {
    Walk walk;
    HashedCursor cursor;
    int64_t hash;
    bool knows_hashes;
} HashedWalk;

static ALWAYS_INLINE HashedWalk hashed_walk_start(Value iterable, bool knows_hashes) {
    if (knows_hashes) return (HashedWalk){{.source = retain(iterable)}, .knows_hashes = true};
    return (HashedWalk){walk_start(iterable)};
}

static ALWAYS_INLINE bool hashed_walk_next(HashedWalk *self) {
    Walk *walk = &self->walk;
    if (!self->knows_hashes) return walk_next(walk) && (self->hash = item_hash(walk->item)) != -1;
    release(take(&walk->item));
    Value item;
    if (!hashed_items_next(walk->source, &self->cursor, &item, &self->hash)) return false;
    walk->item = retain(item);
    return true;
}

static ALWAYS_INLINE void hashed_walk_end(const HashedWalk *self) {
    walk_end(&self->walk);
}

#define FOR_EACH_HASHED(each, iterable, knows_hashes)                                              \
    for (__attribute__((cleanup(hashed_walk_end)))                                                 \
         HashedWalk each = hashed_walk_start(iterable, knows_hashes);                              \
         hashed_walk_next(&(each));)

/* In a set or a dict. */
static ALWAYS_INLINE int is_in(Value container, const HashedWalk *each) {
    if (!is_dict(container)) {
        int found = set_glance(as_set(container), each->walk.item, each->hash);
        return found < 0 ? set_contains_hashed(as_set(container), each->walk.item, each->hash)
                         : found;
    }
    DictPlace place = dict_search(as_dict(container), each->walk.item, each->hash);
    return place_failed(place) ? -1 : place.entry != NULL;
}

/* A set of the items for which the container's answer is `wanted`. */
static Value select_items(Type *kind, Value items, Value container, bool wanted) {
    OWNED Value result = set_new_of_type(kind, NULL);
    if (!result) return FAILURE;
    FOR_EACH_HASHED (each, items, is_any_set(items)) {
        int found = is_in(container, &each);
        if (found < 0) return FAILURE;
        if (found != wanted) continue;
        if (!set_add_hashed(as_set(result), each.walk.item, each.hash)) return FAILURE;
        if (wanted && set_length(result) >= set_length(container)) break;
    }
    return error_pending() ? FAILURE : take(&result);
}

/* 1 if the set's answer for every item is `expected`, 0 if not, or -1 on failure. */
static int contains_each(Value set, Value items, bool knows_hashes, bool expected) {
    FOR_EACH_HASHED (each, items, knows_hashes) {
        int found = is_in(set, &each);
        if (found != expected) return found < 0 ? -1 : 0;
    }
    return error_pending() ? -1 : 1;
}

Value set_intersection(Value set, Value iterable) {
    if (set == iterable) return set_new_of_type(set_kind(set), set);
    if (is_any_set(iterable) && set_length(iterable) > set_length(set))
        return select_items(set_kind(set), set, iterable, true);
    return select_items(set_kind(set), iterable, set, true);
}

bool set_keep_only(Value set, Value iterable) {
    OWNED Value kept = set_intersection(set, iterable);
    if (kept) set_swap(as_set(set), as_set(kept));
    return kept != NULL;
}

bool set_remove_all(Value set, Value iterable) {
    if (set == iterable) {
        set_clear(set);
        return true;
    }
    bool is_vast = is_any_set(iterable) && set_length(iterable) / 8 > set_length(set);
    OWNED Value unwanted = is_vast ? set_intersection(set, iterable) : retain(iterable);
    if (!unwanted) return false;
    FOR_EACH_HASHED (each, unwanted, is_any_set(unwanted))
        if (set_discard_hashed(as_set(set), each.walk.item, each.hash) < 0) return false;
    return !error_pending() && set_tidy(as_set(set));
}

Value set_difference(Value set, Value iterable) {
    if (is_any_set(iterable) || has_type(iterable, &dict_type)) {
        ssize_t count = is_dict(iterable) ? dict_length(iterable) : set_length(iterable);
        if (set_length(set) / 4 <= count) return select_items(set_kind(set), set, iterable, false);
    }
    OWNED Value result = set_new_of_type(set_kind(set), set);
    return result && set_remove_all(result, iterable) ? take(&result) : FAILURE;
}

bool set_toggle_all(Value set, Value iterable) {
    if (set == iterable) {
        set_clear(set);
        return true;
    }
    bool is_distinct = is_any_set(iterable) || has_type(iterable, &dict_type);
    OWNED Value items = is_distinct ? retain(iterable) : set_new(iterable);
    if (!items) return false;
    FOR_EACH_HASHED (each, items, true) {
        int removed = set_discard_hashed(as_set(set), each.walk.item, each.hash);
        if (removed < 0) return false;
        if (!removed && !set_add_hashed(as_set(set), each.walk.item, each.hash)) return false;
    }
    return true;
}

Value set_symmetric_difference(Value set, Value iterable) {
    OWNED Value result = set_new_of_type(set_kind(set), iterable);
    return result && set_toggle_all(result, set) ? take(&result) : FAILURE;
}

int set_is_subset(Value set, Value iterable) {
    if (is_any_set(iterable))
        return set_length(set) > set_length(iterable) ? 0
                                                      : contains_each(iterable, set, true, true);
    OWNED Value shared = set_intersection(set, iterable);
    return shared ? set_length(shared) == set_length(set) : -1;
}

int set_is_superset(Value set, Value iterable) {
    if (is_any_set(iterable)) return set_is_subset(iterable, set);
    return contains_each(set, iterable, false, true);
}

int set_is_disjoint(Value set, Value iterable) {
    if (is_exact_set(iterable) && set_length(iterable) > set_length(set))
        return contains_each(iterable, set, true, false);
    return contains_each(set, iterable, is_exact_set(iterable), false);
}
