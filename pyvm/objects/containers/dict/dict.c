/* The operations on a dict. Every change is announced first, and what it displaces is released
 * last, once the dict is whole again. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/core/classes/hierarchy.h"

void (*dict_watcher)(Dict *dict, Value key);

static COLD void tell_watcher(Dict *dict, Value key) {
    if (dict->role != DICT_OF_CLASS) return dict_watcher(dict, key);
    /* It may be serving as globals, which are stored unannounced while their version holds. */
    dict->version = 0;
    types_modified_all();
}

static ALWAYS_INLINE void announce(Dict *dict, Value key) {
    if (UNLIKELY(dict->is_watched)) tell_watcher(dict, key);
}

/* For a change to which keys there are, or where. */
static ALWAYS_INLINE void announce_layout(Dict *dict, Value key) {
    announce(dict, key);
    dict->version = 0;
}

uint32_t dict_version(Value dict) {
    static uint32_t latest;
    if (as_dict(dict)->version == 0 && latest < UINT32_MAX) as_dict(dict)->version = ++latest;
    return as_dict(dict)->version;
}

void *raise_key_error(Value key) {
    return raise_with(KeyError, key);
}

/* A NULL table means that making it failed. */
static ALWAYS_INLINE Value dict_around(DictTable *table, ssize_t length) {
    if (UNLIKELY(!table)) return FAILURE;
    Dict *dict = collector_allocate(sizeof(Dict));
    if (UNLIKELY(!dict)) {
        table_free(table);
        return FAILURE;
    }
    *dict = (Dict){{1, &dict_type}, length, table};
    return as_value(dict);
}

Value dict_new(void) {
    return dict_around(&empty_dict_table.table, 0);
}

Value dict_new_sized(ssize_t capacity) {
    return capacity > 0 ? dict_around(table_new(capacity, false), 0) : dict_new();
}

/* The most that a table of some size can hold, for the least size with room to double. */
static ssize_t grown_capacity(ssize_t length) {
    if (2 * length <= FIRST_CAPACITY) return FIRST_CAPACITY;
    return (ssize_t)power_of_two_above((size_t)length * 3 - 1) * 2 / 3;
}

static ALWAYS_INLINE void append_entry(DictTable *table, Value key, int64_t hash, Value value) {
    uint32_t position = table->entry_count++;
    table->room--;
    table->entries[position] = (DictEntry){key, value};
    if (table->has_hashes) table_hashes(table)[position] = hash;
}

static NOINLINE bool make_room(Dict *dict, bool needs_hashes) {
    const DictTable *table = dict->table;
    if (table == &empty_dict_table.table) {
        DictTable *first = table_new(FIRST_CAPACITY, needs_hashes);
        if (first) dict->table = first;
        return first != NULL;
    }
    ssize_t capacity = table->room ? table->entry_capacity : grown_capacity(dict->length);
    return dict_rebuild(dict, capacity, 0, needs_hashes || table->has_hashes);
}

bool dict_add_steal(Dict *dict, Value key, int64_t hash, Value value) {
    announce_layout(dict, key);
    bool is_name = is_exact_str(key), needs_hashes = !is_name && !is_small_int(key);
    if (UNLIKELY(dict->table->room == 0 || needs_hashes > dict->table->has_hashes) &&
        !make_room(dict, needs_hashes)) {
        release(value);
        return false;
    }
    DictTable *table = dict->table;
    table->only_str_keys &= is_name;
    table_link(table, table->entry_count, hash);
    append_entry(table, retain(key), hash, value);
    dict->length++;
    return true;
}

/* Replaces the value of an entry that a search has just found. */
static void dict_replace_steal(Dict *dict, DictEntry *entry, Value value) {
    announce(dict, entry->key);
    Value old = entry->value;
    entry->value = value;
    release_present(old);
}

bool dict_store_steal(Dict *dict, Value key, int64_t hash, Value value) {
    DictPlace place = dict_search(dict, key, hash);
    if (!place.slot) return dict_add_steal(dict, key, hash, value);
    if (LIKELY(place.entry))
        dict_replace_steal(dict, place.entry, value);
    else
        release(value);
    return place.entry != NULL;
}

static NOINLINE bool set_by_search_steal(Value dict, Value key, Value value) {
    int64_t hash = value ? item_hash(key) : -1;
    if (LIKELY(hash != -1)) return dict_store_steal(as_dict(dict), key, hash, value);
    release(value);
    return false;
}

bool dict_set_steal(Value dict, Value key, Value value) {
    DictEntry *entry;
    if (!value || as_dict(dict)->is_watched || !dict_glance(dict, key, &entry))
        return set_by_search_steal(dict, key, value);
    if (!entry) return dict_add_steal(as_dict(dict), key, item_known_hash(key), value);
    replace_steal(&entry->value, value);
    return true;
}

bool dict_set(Value dict, Value key, Value value) {
    return dict_set_steal(dict, key, retain(value));
}

/* Adds a str key with a single probe, unless another key might equal it. */
static ALWAYS_INLINE bool append_unseen_name(DictTable *table, Value key, Value value) {
    int64_t hash = str_hash(key);
    Probe probe = probe_start(table, hash);
    for (; *probe.slot != SLOT_EMPTY; probe_advance(&probe, table))
        if ((*probe.slot ^ probe.tag) <= table->index_mask) return false;
    *probe.slot = probe.tag | table->entry_count;
    append_entry(table, retain(key), hash, retain(value));
    return true;
}

/* The stride is 2 where keys and values alternate, and 1 where they are apart. */
static ALWAYS_INLINE Value dict_from_strided(const Value *keys, const Value *values, ssize_t count,
                                             ssize_t stride) {
    if (count == 0) return dict_new();
    OWNED Value dict = dict_around(table_new(count, false), 0);
    if (!dict) return FAILURE;
    ssize_t index = 0;
    while (index < count && is_exact_str(keys[index * stride]) &&
           append_unseen_name(as_dict(dict)->table, keys[index * stride], values[index * stride]))
        index++;
    as_dict(dict)->length = index;
    for (; index < count; index++)
        if (!dict_set(dict, keys[index * stride], values[index * stride])) return FAILURE;
    return take(&dict);
}

Value dict_from_pairs(const Value *pairs, ssize_t count) {
    return dict_from_strided(pairs, pairs + 1, count, 2);
}

Value dict_from_arrays(const Value *keys, const Value *values, ssize_t count) {
    return dict_from_strided(keys, values, count, 1);
}

static NOINLINE Value peek_by_search(Value dict, Value key) {
    DictEntry *entry = dict_locate(dict, key).entry;
    return entry ? entry->value : NULL;
}

Value dict_peek(Value dict, Value key) {
    DictEntry *entry;
    if (!dict_glance(dict, key, &entry)) return peek_by_search(dict, key);
    return entry ? entry->value : NULL;
}

static NOINLINE DictEntry *find_by_text(Value dict, Value name) {
    DictTable *table = as_dict(dict)->table;
    for (Probe probe = probe_start(table, str_hash(name)); *probe.slot;
         probe_advance(&probe, table)) {
        uint32_t position = *probe.slot ^ probe.tag;
        if (position > table->index_mask) continue;
        DictEntry *entry = &table->entries[position];
        if (is_str(entry->key) && str_equal(entry->key, name)) return entry;
    }
    return NULL;
}

static ALWAYS_INLINE DictEntry *find_name(Value dict, Value name) {
    DictEntry *entry;
    return dict_glance(dict, name, &entry) ? entry : find_by_text(dict, name);
}

DictEntry *dict_find_name(Value dict, Value name) {
    return find_name(dict, name);
}

Value dict_peek_name(Value dict, Value name) {
    DictEntry *entry = find_name(dict, name);
    return entry ? entry->value : NULL;
}

static NOINLINE int contains_by_search(Value dict, Value key) {
    DictPlace place = dict_locate(dict, key);
    return place.entry ? 1 : -(place.slot != NULL);
}

int dict_contains(Value dict, Value key) {
    DictEntry *entry;
    return dict_glance(dict, key, &entry) ? entry != NULL : contains_by_search(dict, key);
}

static NOINLINE Value get_missing(Value dict, Value key) {
    if (has_type(dict, &dict_type)) return raise_key_error(key);
    OWNED Value method = retain_optional(type_lookup_peek(type_of(dict), NAME(__missing__)));
    return method ? descriptor_call(method, dict, ARGUMENTS(key)) : raise_key_error(key);
}

NOINLINE Value dict_get_by_search(Value dict, Value key, Value fallback) {
    DictPlace place = dict_locate(dict, key);
    if (LIKELY(place.entry)) return retain(place.entry->value);
    if (place_failed(place)) return FAILURE;
    return fallback ? retain(fallback) : get_missing(dict, key);
}

Value dict_get_item(Value dict, Value key) {
    DictEntry *entry;
    if (LIKELY(dict_glance(dict, key, &entry) && entry)) return retain(entry->value);
    return dict_get_by_search(dict, key, NULL);
}

Value dict_set_default(Value dict, Value key, Value fallback) {
    int64_t hash = item_hash(key);
    if (hash == -1) return FAILURE;
    DictPlace place = dict_search(as_dict(dict), key, hash);
    if (place.entry) return retain(place.entry->value);
    if (place_failed(place)) return FAILURE;
    return dict_add_steal(as_dict(dict), key, hash, retain(fallback)) ? retain(fallback) : FAILURE;
}

/* Empties an entry, and keeps `first` at one that is in use. */
static ALWAYS_INLINE DictEntry vacate(DictTable *table, DictEntry *entry) {
    DictEntry removed = *entry;
    *entry = (DictEntry){0};
    while (table->first < table->entry_count && !table->entries[table->first].key)
        table->first++;
    return removed;
}

/* Takes out an entry that a search has just found; the caller owns its key and value. */
static DictEntry dict_remove(Dict *dict, DictPlace place) {
    announce_layout(dict, place.entry->key);
    *place.slot = SLOT_VACATED;
    dict->length--;
    return vacate(dict->table, place.entry);
}

static DictPlace place_at(DictTable *table, uint32_t position) {
    Probe probe = probe_start(table, table_hash_at(table, position));
    while (*probe.slot != (probe.tag | position))
        probe_advance(&probe, table);
    return (DictPlace){&table->entries[position], probe.slot};
}

DictEntry dict_remove_end(Dict *dict, bool last) {
    DictTable *table = dict->table;
    if (last) table_trim(table);
    return dict_remove(dict, place_at(table, last ? table->entry_count - 1 : table->first));
}

/* Rebuilds with spare entries at both ends, and finds an entry again. */
static NOINLINE bool make_room_to_move(Dict *dict, DictPlace *place, bool last) {
    DictTable *table = dict->table;
    uint32_t rank = 0;
    for (const DictEntry *entry = table->entries + table->first; entry < place->entry; entry++)
        rank += entry->key != NULL;
    ssize_t gap = last && table->first == 0 ? 0 : dict->length / 4 + 2;
    if (!dict_rebuild(dict, 2 * dict->length + FIRST_CAPACITY, gap, table->has_hashes))
        return false;
    *place = place_at(dict->table, dict->table->first + rank);
    return true;
}

bool dict_move_to_end(Dict *dict, DictPlace place, bool last) {
    DictTable *table = dict->table;
    if (place.entry == &table->entries[last ? table->entry_count - 1 : table->first]) return true;
    announce_layout(dict, place.entry->key);
    if ((last ? table->room : table->first) == 0 && !make_room_to_move(dict, &place, last))
        return false;
    table = dict->table;
    uint32_t target = last ? table->entry_count++ : --table->first;
    table->room -= last;
    table->entries[target] = *place.entry;
    if (table->has_hashes)
        table_hashes(table)[target] = table_hashes(table)[place.entry - table->entries];
    *place.slot = (*place.slot & ~table->index_mask) | target;
    vacate(table, place.entry);
    return true;
}

int dict_pop(Value dict, Value key, Value *removed) {
    if (removed) *removed = NULL;
    DictPlace place = dict_locate(dict, key);
    if (!place.entry) return place_failed(place) ? -1 : 0;
    DictEntry entry = dict_remove(as_dict(dict), place);
    release_present(entry.key);
    if (removed)
        *removed = entry.value;
    else
        release_present(entry.value);
    return 1;
}

bool dict_delete(Value dict, Value key) {
    int found = dict_pop(dict, key, NULL);
    if (found == 0) raise_key_error(key);
    return found > 0;
}

void dict_clear(Value dict) {
    Dict *self = as_dict(dict);
    DictTable *table = self->table;
    announce_layout(self, NULL);
    self->table = &empty_dict_table.table;
    self->length = 0;
    if (table) table_free(table);
}

static bool is_worth_cloning(const Dict *source) {
    return source->length >= source->table->entry_count / 3 * 2 &&
           source->length + FIRST_CAPACITY >= source->table->entry_capacity / 3;
}

Value dict_copy(Value dict) {
    const Dict *source = as_dict(dict);
    if (source->length > 0 && is_transparent_dict(dict) && is_worth_cloning(source))
        return dict_around(table_copy(source->table), source->length);
    OWNED Value copy = dict_new();
    return copy && dict_merge(copy, dict, MERGE_OVERRIDE) ? take(&copy) : FAILURE;
}

bool dict_prepare_merge(Dict *dict, const Dict *source, bool *is_done) {
    *is_done = dict->length == 0 && is_worth_cloning(source);
    if (!*is_done) {
        if (source->length <= dict->table->room || source->length < dict->length / 2) return true;
        announce(dict, NULL);
        ssize_t capacity = dict->length + source->length;
        return dict_rebuild(dict, capacity < FIRST_CAPACITY ? FIRST_CAPACITY : capacity, 0,
                            dict->table->has_hashes || source->table->has_hashes);
    }
    DictTable *table = table_copy(source->table);
    if (!table) return false;
    announce_layout(dict, NULL);
    table_free(dict->table);
    dict->table = table;
    dict->length = source->length;
    return true;
}
