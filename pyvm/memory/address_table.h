/* A table beside the heap, for what few objects have and so none should keep a field for.
 * It maps addresses to pointers, neither of them NULL. A zeroed table is empty. */
#pragma once

#include "pyvm/memory/value.h"

typedef struct AddressEntry {
    const void *key;
    void *value;
} AddressEntry;

typedef struct AddressTable {
    AddressEntry *entries;
    size_t capacity, count;
} AddressTable;

/* NULL if absent. */
void *address_table_get(const AddressTable *table, const void *key);
/* Raises MemoryError, but never when the key is already there. */
MUST_USE bool address_table_set(AddressTable *table, const void *key, void *value);
/* Returns the value, or NULL if absent. */
void *address_table_remove(AddressTable *table, const void *key);
/* Leaves it empty. What the entries point to is the caller's to free first. */
void address_table_free(AddressTable *table);

/* The body must not add or remove entries. */
#define FOR_EACH_ADDRESS(entry, table)                                                             \
    for (AddressEntry *entry = (table)->entries;                                                   \
         entry && entry < (table)->entries + (table)->capacity; entry++)                           \
        if (entry->key)
