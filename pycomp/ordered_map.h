/* A map from addresses, in an arena, that numbers its keys in the order they were added. Most maps
 * are tiny and are simply scanned; a hash index appears when one grows. */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/spread.h"

typedef struct MapEntry {
    const void *key;
    void *value;
} MapEntry;

/* All zero is empty. */
typedef struct OrderedMap {
    MapEntry *entries;
    uint32_t *slots; /* entry number plus one; twice as many as `capacity` */
    int count, capacity;
} OrderedMap;

static inline uint32_t ordered_map_first_slot(const OrderedMap *map, const void *key) {
    return hash_spread((uintptr_t)key) & (2 * (uint32_t)map->capacity - 1);
}

/* The key's number, or -1. */
static inline int ordered_map_find(const OrderedMap *map, const void *key) {
    if (!map->slots) {
        for (int i = 0; i < map->count; i++)
            if (map->entries[i].key == key) return i;
        return -1;
    }
    uint32_t mask = 2 * (uint32_t)map->capacity - 1;
    for (uint32_t at = ordered_map_first_slot(map, key); map->slots[at]; at = (at + 1) & mask)
        if (map->entries[map->slots[at] - 1].key == key) return (int)map->slots[at] - 1;
    return -1;
}

/* The key's value, or NULL. */
static inline void *ordered_map_get(const OrderedMap *map, const void *key) {
    int number = ordered_map_find(map, key);
    return number < 0 ? NULL : map->entries[number].value;
}

static inline bool ordered_map_has(const OrderedMap *map, const void *key) {
    return ordered_map_find(map, key) >= 0;
}

/* Adds a key that is not yet there, and returns its number. */
int ordered_map_append(Arena *arena, OrderedMap *map, const void *key, void *value);

/* The key's number, after adding it with no value if it is new. */
static inline int ordered_map_number(Arena *arena, OrderedMap *map, const void *key) {
    int number = ordered_map_find(map, key);
    return number >= 0 ? number : ordered_map_append(arena, map, key, NULL);
}

static inline void ordered_map_set(Arena *arena, OrderedMap *map, const void *key, void *value) {
    int number = ordered_map_number(arena, map, key);
    map->entries[number].value = value;
}
