/* The inside of a dict's table, for the code that implements dicts and their close kin.
 *
 * The entries are followed by the index and then, if `has_hashes`, by each entry's hash. A slot of
 * the index is 32 bits. One in use has its top bit set, the entry's position in the bits of the
 * mask, and further bits of the key's hash in between, so a collision seldom touches an entry. */
#pragma once

#include "pyvm/objects/containers/dict/dict.h"
#include "pyvm/objects/containers/items.h"

enum { SLOT_EMPTY = 0, SLOT_VACATED = 1 };
enum { FIRST_CAPACITY = 5 };
#define SLOT_IN_USE 0x80000000U

typedef union EmptyDictTable {
    DictTable table;
    char with_index[sizeof(DictTable) + sizeof(uint64_t)];
} EmptyDictTable;

extern EmptyDictTable empty_dict_table;

static ALWAYS_INLINE uint32_t *table_index(const DictTable *table) {
    return (uint32_t *)(table->entries + table->entry_capacity);
}

static ALWAYS_INLINE int64_t *table_hashes(const DictTable *table) {
    return (int64_t *)(table_index(table) + table->index_mask + 1);
}

static ALWAYS_INLINE int64_t table_hash_at(const DictTable *table, size_t position) {
    if (table->has_hashes) return table_hashes(table)[position];
    Value key = table->entries[position].key;
    return is_small_int(key) ? hash_integer(small_int_value(key)) : as_str(key)->hash;
}

/* Forgets the removed entries at the end, so that working backwards passes each only once. */
static inline void table_trim(DictTable *table) {
    while (table->entry_count > table->first && !table->entries[table->entry_count - 1].key)
        table->entry_count--;
}

/* Visits four neighbouring slots, and then jumps to four others by way of the hash's higher bits.
 */
typedef struct Probe {
    uint32_t *slot;
    uint32_t tag; /* a slot for this hash is the tag plus a position */
    uint32_t step;
    uint64_t home, unused_bits;
} Probe;

/* Keys such as addresses end in zero bits, which would leave most slots nobody's home. A run of
 * integers still has no collisions. */
static ALWAYS_INLINE uint64_t probe_home(int64_t hash) {
    return (uint64_t)hash ^ (uint64_t)hash >> 4;
}

static ALWAYS_INLINE Probe probe_start(const DictTable *table, int64_t hash) {
    uint64_t bits = (uint64_t)hash, home = probe_home(hash);
    uint32_t tag = ((uint32_t)(bits ^ bits >> 32) | SLOT_IN_USE) & ~table->index_mask;
    return (Probe){table_index(table) + (home & table->index_mask), tag, 0, home, bits};
}

static ALWAYS_INLINE void probe_advance(Probe *probe, const DictTable *table) {
    probe->step = (probe->step + 1) & 3;
    if (probe->step == 0) {
        probe->unused_bits >>= 5;
        probe->home = (probe->home / 4 * 5 + 1 + 2 * probe->unused_bits) * 4;
    }
    probe->slot = table_index(table) + ((probe->home ^ probe->step) & table->index_mask);
}

static ALWAYS_INLINE void table_link(DictTable *table, uint32_t position, int64_t hash) {
    Probe probe = probe_start(table, hash);
    while (*probe.slot & SLOT_IN_USE)
        probe_advance(&probe, table);
    *probe.slot = probe.tag | position;
}

/* Where a search ended. Both are NULL for an absent key. Stale once Python code has run. */
typedef struct DictPlace {
    DictEntry *entry;
    uint32_t *slot;
} DictPlace;

/* The result of a search that raised. */
#define PLACE_FAILED ((DictPlace){NULL, table_index(&empty_dict_table.table)})

static ALWAYS_INLINE bool place_failed(DictPlace place) {
    return !place.entry && place.slot;
}

/* The whole search, for a key that may have to be compared by Python code. */
DictPlace dict_search_by_equality(Dict *dict, Value key, int64_t hash);

/* Most searches end at an empty slot or at a key that is plainly the same, and call nothing. */
static ALWAYS_INLINE DictPlace dict_search(Dict *dict, Value key, int64_t hash) {
    DictTable *table = dict->table;
    for (Probe probe = probe_start(table, hash);; probe_advance(&probe, table)) {
        uint32_t position = *probe.slot ^ probe.tag;
        if (position <= table->index_mask) {
            DictEntry *entry = &table->entries[position];
            if (entry->key == key || LIKELY(are_twins(entry->key, key)))
                return (DictPlace){entry, probe.slot};
            return dict_search_by_equality(dict, key, hash);
        }
        if (*probe.slot == SLOT_EMPTY) return (DictPlace){0};
    }
}

/* A search that needs no call and few registers, and mostly settles the matter for a str or a small
 * int. If it does, `*entry` is the key's entry, or NULL for an absent key. */
static ALWAYS_INLINE bool dict_glance(Value dict, Value key, DictEntry **entry) {
    int64_t hash = item_known_hash(key);
    if (hash == -1) return false;
    DictTable *table = as_dict(dict)->table;
    uint32_t mask = table->index_mask, tag = probe_start(table, hash).tag;
    for (uint32_t step = 0; step < 4; step++) {
        uint32_t slot = table_index(table)[(probe_home(hash) ^ step) & mask];
        *entry = NULL;
        if ((slot ^ tag) <= mask) return (*entry = &table->entries[slot ^ tag])->key == key;
        if (slot == SLOT_EMPTY) return true;
    }
    return false;
}

static ALWAYS_INLINE DictPlace dict_locate(Value dict, Value key) {
    int64_t hash = item_hash(key);
    return UNLIKELY(hash == -1) ? PLACE_FAILED : dict_search(as_dict(dict), key, hash);
}

/* A key's value, or else the fallback; without one, what `dict[key]` does for a missing key. */
Value dict_get_by_search(Value dict, Value key, Value fallback);

/* Replaces the table by one with room for `capacity` keys, after `gap` unused entries. */
MUST_USE bool dict_rebuild(Dict *dict, ssize_t capacity, ssize_t gap, bool with_hashes);
/* An empty table with room for at least `capacity` keys. */
DictTable *table_new(ssize_t capacity, bool with_hashes);
/* The same keys and values, in the same places. */
DictTable *table_copy(const DictTable *table);
size_t table_size(const DictTable *table);
/* Releases the keys and values too. */
void table_free(DictTable *table);

/* For a key whose hash is known. `dict_add` takes a key that a search has just not found. */
MUST_USE bool dict_add_steal(Dict *dict, Value key, int64_t hash, Value value);
MUST_USE bool dict_store_steal(Dict *dict, Value key, int64_t hash, Value value);
/* Takes out the last or the first entry of a dict that is not empty, for the caller to own. */
DictEntry dict_remove_end(Dict *dict, bool last);
/* Makes an entry that a search has just found the last or the first. */
MUST_USE bool dict_move_to_end(Dict *dict, DictPlace place, bool last);

/* Makes room for the entries of a dict that is not empty; if that copies them, sets `*is_done`. */
MUST_USE bool dict_prepare_merge(Dict *dict, const Dict *source, bool *is_done);

/* Whether a value is a dict that iterates as dicts do, so that its table can be read directly. */
static inline bool is_transparent_dict(Value value) {
    return is_dict(value) && type_of(value)->iter == dict_type.iter;
}

/* From the arguments of dict() or update(); `name` is for the error. */
MUST_USE bool dict_update_from_call(Value dict, const Call *call, const char *name);
/* 1, 0, or -1 on failure. */
int dict_equal(Value left, Value right);
/* `{key: value}`, whatever the class. */
Value dict_repr(Value dict);
/* `type.fromkeys(keys, value)`, as a class method. */
Value dict_from_keys_method(Value type, const Arg *args);
