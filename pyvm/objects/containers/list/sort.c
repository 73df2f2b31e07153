/* Sorting lists.
 *
 * Each key is first summed up in a 64-bit rank, such that a lower rank means a lower key. The
 * merge sort compares ranks, which sit side by side in memory, and looks at the keys only to break
 * a tie. Numbers and dates rank exactly, strings by their first distinguishing characters, and
 * tuples by their first item. Keys of any other kind, or of mixed kinds, all rank the same. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/list/merge_sort.h"

typedef enum { RANK_NOTHING, RANK_INTS, RANK_REALS, RANK_STRS, RANK_BY_SLOT } RankKind;

typedef struct Ranking {
    RankKind kind;
    bool by_first_item;
    ssize_t shared_prefix; /* characters that all the strings begin with */
    Value model;           /* what the first key is ranked by */
} Ranking;

/* What a key is ranked by, or NULL if it does not fit the ranking. */
static ALWAYS_INLINE Value ranked_part(const Ranking *ranking, Value key) {
    if (!ranking->by_first_item) return key;
    return has_type(key, &tuple_type) && tuple_length(key) > 0 ? tuple_peek(key, 0) : NULL;
}

static ALWAYS_INLINE bool rank_real(Value part, int64_t *rank) {
    const int64_t exact_limit = INT64_C(1) << 53;
    double number;
    if (is_small_int(part)) {
        if (small_int_value(part) > exact_limit || small_int_value(part) < -exact_limit)
            return false;
        number = (double)small_int_value(part);
    } else if (is_exact_float(part) && !isnan(float_value(part))) {
        number = float_value(part);
    } else {
        return false;
    }
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    *rank = bits < 0 ? -(bits & INT64_MAX) : bits;
    return true;
}

/* Eight characters as bytes. One that needs more than a byte ends the rank. */
static int64_t rank_str(Value string, ssize_t start) {
    uint64_t rank = 0;
    ssize_t end = str_length(string) < start + 8 ? str_length(string) : start + 8;
    int shift = 56;
    for (ssize_t index = start; index < end; index++, shift -= 8) {
        uint32_t character = str_character(string, index);
        rank |= (uint64_t)(character < 0xFF ? character : 0xFF) << shift;
        if (character >= 0xFF) break;
    }
    return (int64_t)(rank ^ (UINT64_C(1) << 63));
}

/* Sets `shared_prefix`, and says whether every key is ranked by a str. */
static bool survey_strs(Ranking *ranking, const Value *keys, ssize_t count) {
    Value model = ranking->model;
    ssize_t shared = str_length(model);
    for (ssize_t index = 1; index < count; index++) {
        Value part = ranked_part(ranking, keys[index]);
        if (!part || !is_exact_str(part)) return false;
        ssize_t limit = shared < str_length(part) ? shared : str_length(part);
        for (shared = 0; shared < limit; shared++)
            if (str_character(part, shared) != str_character(model, shared)) break;
    }
    ranking->shared_prefix = shared;
    return true;
}

/* False if a key does not fit the ranking. */
static bool fill_records(SortRecord *records, const Value *keys, ssize_t count, Ranking ranking) {
    for (ssize_t index = 0; index < count; index++) {
        int64_t rank = 0;
        Value part = ranked_part(&ranking, keys[index]);
        if (!part) return false;
        if (ranking.kind == RANK_INTS) {
            if (!is_small_int(part)) return false;
            rank = small_int_value(part);
        } else if (ranking.kind == RANK_REALS) {
            if (!rank_real(part, &rank)) return false;
        } else if (ranking.kind == RANK_STRS) {
            rank = rank_str(part, ranking.shared_prefix);
        } else if (ranking.kind == RANK_BY_SLOT) {
            const Type *type = type_of(ranking.model);
            if (!has_type(part, type) || !type->rank(part, ranking.model, &rank)) return false;
        }
        records[index] = (SortRecord){rank, index};
    }
    return true;
}

/* Ranks the keys as finely as their kinds allow. True if equal ranks mean equal keys. */
static bool rank_keys(SortRecord *records, const Value *keys, ssize_t count) {
    Ranking ranking = {.by_first_item = has_type(keys[0], &tuple_type)};
    Value first = ranking.model = ranked_part(&ranking, keys[0]);
    if (first && is_exact_str(first)) {
        ranking.kind = RANK_STRS;
        if (survey_strs(&ranking, keys, count) && fill_records(records, keys, count, ranking))
            return false;
    } else if (first && type_of(first)->rank && !has_type_flag(first, TYPE_HEAP)) {
        ranking.kind = RANK_BY_SLOT;
        if (fill_records(records, keys, count, ranking)) return !ranking.by_first_item;
    } else {
        for (ranking.kind = RANK_INTS; ranking.kind <= RANK_REALS; ranking.kind++)
            if (fill_records(records, keys, count, ranking)) return !ranking.by_first_item;
    }
    fill_records(records, keys, count, (Ranking){RANK_NOTHING});
    return false;
}

/* Sorts small ints by insertion, and gives up at any other item or once that proves costly. What it
 * has moved by then is still in a stable order. */
static bool insert_small_ints(Value *items, ssize_t count) {
    ssize_t budget = 64;
    for (ssize_t sorted = 0; sorted < count; sorted++) {
        Value item = items[sorted];
        if (!is_small_int(item) || budget < 0) return false;
        ssize_t place = sorted;
        for (; place > 0 && small_int_value(item) < small_int_value(items[place - 1]); place--)
            items[place] = items[place - 1];
        items[place] = item;
        budget -= sorted - place;
    }
    return true;
}

static bool sort_by_keys(Value *items, const Value *keys, ssize_t count) {
    if (keys == items && insert_small_ints(items, count)) return true;
    SortRecord storage[2 * 64], *records = storage;
    FREED SortRecord *block = NULL;
    if (2 * count > (ssize_t)COUNT_OF(storage)) {
        records = block = memory_allocate_array(2 * (size_t)count, sizeof(SortRecord));
        if (!block) return false;
    }
    bool is_exact = rank_keys(records, keys, count);
    if (!merge_sort(records, records + count, count, is_exact ? NULL : keys)) return false;
    /* The ranks have served, so their places hold the items on the way back. */
    for (ssize_t index = 0; index < count; index++)
        records[index].rank = (int64_t)value_bits(items[records[index].origin]);
    for (ssize_t index = 0; index < count; index++)
        items[index] = value_from_bits((uint64_t)records[index].rank);
    return true;
}

/* Turning the items around before and after keeps equal ones in their order. */
static bool sort_in_direction(Value *items, Value *keys, ssize_t count, bool reverse) {
    if (count < 2) return true;
    if (reverse) items_reverse(items, count);
    if (reverse && keys != items) items_reverse(keys, count);
    bool sorted = sort_by_keys(items, keys, count);
    if (reverse) items_reverse(items, count);
    return sorted;
}

static bool sort_items(Value *items, ssize_t count, Value key, bool reverse) {
    if (!key || count == 0) return sort_in_direction(items, items, count, reverse);
    FREED Value *keys = memory_allocate_array((size_t)count, sizeof(Value));
    if (!keys) return false;
    ssize_t made = 0;
    while (made < count && (keys[made] = value_call(key, ARGUMENTS(items[made]))))
        made++;
    bool sorted = made == count && sort_in_direction(items, keys, count, reverse);
    items_release(keys, made);
    return sorted;
}

/* The list looks empty meanwhile. Any change to it replaces the capacity of -1. */
bool list_sort(Value list, Value key, bool reverse) {
    List *self = as_list(list);
    List saved = *self;
    *self = (List){self->header, .capacity = -1};
    bool sorted = sort_items(saved.items, saved.length, key, reverse);
    List intruded = *self;
    *self = (List){self->header, saved.length, saved.items, saved.capacity};
    if (intruded.capacity == -1) return sorted;
    items_release(intruded.items, intruded.length);
    memory_free(intruded.items);
    return sorted && raise_error(ValueError, "list modified during sort");
}
