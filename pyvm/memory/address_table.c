/* Address tables use linear probing, and close the gap on removal, so there are no tombstones.
 * Their storage is the system's, and does not count as a block that a program has leaked. */
#include "pyvm/memory/address_table.h"

#include <stdlib.h>

#include "lib/base/spread.h"
#include "pyvm/memory/pool.h"

enum { MINIMUM_CAPACITY = 64, SMALLEST_TO_SHRINK = 1 << 16 };

static size_t home_of(const AddressTable *table, const void *key) {
    return hash_spread((uintptr_t)key) & (table->capacity - 1);
}

/* The key's entry, or the empty one where it would go. */
static AddressEntry *probe(const AddressTable *table, const void *key) {
    size_t index = home_of(table, key);
    while (table->entries[index].key && table->entries[index].key != key)
        index = (index + 1) & (table->capacity - 1);
    return &table->entries[index];
}

static bool resize(AddressTable *table, size_t capacity) {
    AddressTable resized = {calloc(capacity, sizeof(AddressEntry)), capacity, table->count};
    if (!resized.entries) return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].key) *probe(&resized, table->entries[i].key) = table->entries[i];
    free(table->entries);
    *table = resized;
    return true;
}

static bool grow(AddressTable *table) {
    return resize(table, table->capacity ? 2 * table->capacity : MINIMUM_CAPACITY) ||
           raise_memory_error();
}

void *address_table_get(const AddressTable *table, const void *key) {
    return table->count ? probe(table, key)->value : NULL;
}

bool address_table_set(AddressTable *table, const void *key, void *value) {
    bool is_crowded = table->count >= table->capacity / 3 * 2;
    if (is_crowded && !address_table_get(table, key) && !grow(table)) return false;
    AddressEntry *entry = probe(table, key);
    table->count += !entry->key;
    *entry = (AddressEntry){key, value};
    return true;
}

void *address_table_remove(AddressTable *table, const void *key) {
    if (!table->count) return NULL;
    AddressEntry *entries = table->entries;
    size_t mask = table->capacity - 1;
    size_t gap = (size_t)(probe(table, key) - entries);
    void *value = entries[gap].value;
    if (!value) return NULL;
    for (size_t next = (gap + 1) & mask; entries[next].key; next = (next + 1) & mask) {
        size_t displacement = (next - home_of(table, entries[next].key)) & mask;
        if (displacement < ((next - gap) & mask)) continue;
        entries[gap] = entries[next];
        gap = next;
    }
    entries[gap] = (AddressEntry){0};
    if (--table->count == mask / 16 && table->capacity >= SMALLEST_TO_SHRINK)
        resize(table, table->capacity / 4);
    return value;
}

void address_table_free(AddressTable *table) {
    free(table->entries);
    *table = (AddressTable){0};
}
