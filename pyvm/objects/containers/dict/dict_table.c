/* Making, growing and searching the tables of dicts. */
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/api.h"

EmptyDictTable empty_dict_table = {.table = {.only_str_keys = true}};

enum { FEWEST_SLOTS = 8 };

/* At most two thirds of the slots are ever used. */
static ALWAYS_INLINE size_t slots_for(size_t capacity) {
    size_t needed = (capacity * 3 + 1) / 2;
    return needed <= FEWEST_SLOTS ? FEWEST_SLOTS : power_of_two_above(needed - 1);
}

static ALWAYS_INLINE size_t block_size(size_t capacity, size_t slots, bool with_hashes) {
    size_t entry_size = sizeof(DictEntry) + (with_hashes ? sizeof(int64_t) : 0);
    return sizeof(DictTable) + capacity * entry_size + slots * sizeof(uint32_t);
}

size_t table_size(const DictTable *table) {
    return block_size(table->entry_capacity, (size_t)table->index_mask + 1, table->has_hashes);
}

static bool check_capacity(ssize_t capacity) {
    return capacity <= (ssize_t)(SLOT_IN_USE / 3 * 2) || raise_memory_error();
}

static ALWAYS_INLINE void clear_index(DictTable *table) {
    if (table->index_mask == FEWEST_SLOTS - 1)
        memset(table_index(table), 0, FEWEST_SLOTS * sizeof(uint32_t));
    else
        memset(table_index(table), 0, ((size_t)table->index_mask + 1) * sizeof(uint32_t));
}

static ALWAYS_INLINE DictTable *allocate_table(ssize_t capacity, bool with_hashes) {
    size_t slots = slots_for((size_t)capacity);
    DictTable *table = memory_allocate(block_size((size_t)capacity, slots, with_hashes));
    if (!table) return NULL;
    *table = (DictTable){.entry_capacity = (uint32_t)capacity,
                         .index_mask = (uint32_t)(slots - 1),
                         .room = (uint32_t)capacity,
                         .only_str_keys = true,
                         .has_hashes = with_hashes};
    clear_index(table);
    return table;
}

DictTable *table_new(ssize_t capacity, bool with_hashes) {
    if (LIKELY(capacity <= FIRST_CAPACITY && !with_hashes))
        return allocate_table(FIRST_CAPACITY, false);
    return check_capacity(capacity) ? allocate_table(capacity, with_hashes) : NULL;
}

DictTable *table_copy(const DictTable *table) {
    size_t size = table_size(table);
    DictTable *copy = memory_allocate(size);
    if (!copy) return NULL;
    memcpy(copy, table, size);
    const DictEntry *end = table->entries + table->entry_count;
    for (const DictEntry *entry = table->entries + table->first; entry < end; entry++) {
        if (!entry->key) continue;
        retain(entry->key);
        retain(entry->value);
    }
    return copy;
}

void table_free(DictTable *table) {
    if (table == &empty_dict_table.table) return;
    const DictEntry *end = table->entries + table->entry_count;
    for (const DictEntry *entry = table->entries + table->first; entry < end; entry++) {
        if (!entry->key) continue;
        release_present(entry->key);
        release_present(entry->value);
    }
    memory_free(table);
}

static void link_entries(DictTable *table) {
    enum { LOOKAHEAD = 8 };
    uint32_t count = table->entry_count;
    for (uint32_t position = table->first; position < count; position++) {
        if (position + LOOKAHEAD < count && table->only_str_keys)
            __builtin_prefetch(table->entries[position + LOOKAHEAD].key);
        table_link(table, position, table_hash_at(table, position));
    }
}

/* For a table without holes. The entries stay where they are, so a large one is not copied. */
static bool grow_in_place(Dict *dict, size_t capacity) {
    size_t slots = slots_for(capacity);
    size_t hashes_offset = (size_t)((char *)table_hashes(dict->table) - (char *)dict->table);
    DictTable *table =
        memory_resize(dict->table, block_size(capacity, slots, dict->table->has_hashes));
    if (!table) return false;
    table->entry_capacity = (uint32_t)capacity;
    table->index_mask = (uint32_t)(slots - 1);
    table->room = table->entry_capacity - table->entry_count;
    if (table->has_hashes)
        memmove(table_hashes(table), (char *)table + hashes_offset,
                table->entry_count * sizeof(int64_t));
    clear_index(table);
    link_entries(table);
    dict->table = table;
    return true;
}

bool dict_rebuild(Dict *dict, ssize_t capacity, ssize_t gap, bool with_hashes) {
    DictTable *old = dict->table;
    dict->version = 0;
    if (dict->length > 0 && old->entry_count == dict->length && gap == 0 &&
        capacity > old->entry_capacity && with_hashes == old->has_hashes)
        return check_capacity(capacity) && grow_in_place(dict, (size_t)capacity);
    DictTable *table = table_new(gap + capacity, with_hashes);
    if (!table) return false;
    if (gap) memset(table->entries, 0, (size_t)gap * sizeof(DictEntry));
    uint32_t count = table->first = (uint32_t)gap;
    for (uint32_t position = old->first; position < old->entry_count; position++) {
        if (!old->entries[position].key) continue;
        if (with_hashes) table_hashes(table)[count] = table_hash_at(old, position);
        table->entries[count++] = old->entries[position];
    }
    table->entry_count = count;
    table->room = table->entry_capacity - count;
    table->only_str_keys = old->only_str_keys;
    link_entries(table);
    dict->table = table;
    if (old != &empty_dict_table.table) memory_free(old);
    return true;
}

/* Compares an entry's key by Python code, and says whether the search can go on afterwards. */
static int compare_guarded(const Dict *dict, uint32_t position, Value key, bool *disturbed) {
    const DictTable *table = dict->table;
    uint32_t capacity = table->entry_capacity;
    Value candidate = table->entries[position].key;
    int equal = item_equal(candidate, key);
    *disturbed = dict->table != table || table->entry_capacity != capacity ||
                 position >= table->entry_count || table->entries[position].key != candidate;
    return equal;
}

static ALWAYS_INLINE DictPlace search_once(Dict *dict, Value key, int64_t hash, bool *disturbed) {
    DictTable *table = dict->table;
    for (Probe probe = probe_start(table, hash); *probe.slot; probe_advance(&probe, table)) {
        uint32_t slot = *probe.slot, position = slot ^ probe.tag;
        if (position > table->index_mask) continue;
        DictPlace place = {&table->entries[position], probe.slot};
        Value candidate = place.entry->key;
        if (candidate == key) return place;
        if (is_exact_str(key) && is_exact_str(candidate)) {
            if (str_equal(candidate, key)) return place;
            continue;
        }
        if (table_hash_at(table, position) != hash) continue;
        int equal = compare_guarded(dict, position, key, disturbed);
        *disturbed = equal >= 0 && (*disturbed || *probe.slot != slot);
        if (equal < 0) return PLACE_FAILED;
        if (equal || *disturbed) return place;
    }
    return (DictPlace){0};
}

DictPlace dict_search_by_equality(Dict *dict, Value key, int64_t hash) {
    for (;;) {
        bool disturbed = false;
        DictPlace place = search_once(dict, key, hash, &disturbed);
        if (!disturbed) return place;
    }
}
