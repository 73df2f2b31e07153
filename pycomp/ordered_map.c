/* Growing an OrderedMap. Its capacity is a power of two, and its index is at most half full. */
#include "pycomp/ordered_map.h"

enum { FIRST_CAPACITY = 4, LARGEST_SCANNED = 8 };

static void index_entry(OrderedMap *map, int number) {
    uint32_t mask = 2 * (uint32_t)map->capacity - 1;
    uint32_t at = ordered_map_first_slot(map, map->entries[number].key);
    while (map->slots[at])
        at = (at + 1) & mask;
    map->slots[at] = (uint32_t)number + 1;
}

static void grow(Arena *arena, OrderedMap *map) {
    if (map->capacity > INT32_MAX / 4) arena_exhausted(arena);
    size_t used = (size_t)map->count * sizeof(MapEntry);
    map->capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY;
    size_t size = (size_t)map->capacity * sizeof(MapEntry);
    map->entries = used ? arena_grow(arena, map->entries, used, size) : arena_allocate(arena, size);
    if (map->capacity <= LARGEST_SCANNED) return;
    map->slots = ARENA_ARRAY(arena, uint32_t, 2 * (size_t)map->capacity);
    for (int number = 0; number < map->count; number++)
        index_entry(map, number);
}

int ordered_map_append(Arena *arena, OrderedMap *map, const void *key, void *value) {
    if (map->count == map->capacity) grow(arena, map);
    map->entries[map->count] = (MapEntry){key, value};
    if (map->slots) index_entry(map, map->count);
    return map->count++;
}
