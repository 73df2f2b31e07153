/* What one attempt at building a graph tells the next. */
#include "pyvm/jit/build/builder.h"

typedef struct TableEntry {
    uint64_t key;
    void *value;
} TableEntry;

uint64_t key_mix(uint64_t key, uint64_t more) {
    unsigned __int128 product =
        (unsigned __int128)(key ^ 0x2D358DCCAA6C78A5ULL) * (more ^ 0x8BB84B93962EACC9ULL);
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) | 1;
}

static TableEntry *probe(const Table *table, uint64_t key) {
    size_t index = key >> 1;
    while (table->entries[index &= table->capacity - 1].key && table->entries[index].key != key)
        index++;
    return &table->entries[index];
}

/* The key comes from `key_mix`. A new entry holds NULL. */
void **table_place(Arena *arena, Table *table, uint64_t key) {
    if (2 * table->count >= table->capacity) {
        Table old = *table;
        table->capacity = old.capacity ? 4 * old.capacity : 128;
        table->entries = ARENA_ARRAY(arena, TableEntry, table->capacity);
        for (size_t index = 0; index < old.capacity; index++)
            if (old.entries[index].key) *probe(table, old.entries[index].key) = old.entries[index];
    }
    TableEntry *entry = probe(table, key);
    table->count += !entry->key;
    entry->key = key;
    return &entry->value;
}

uint64_t site_key(const Builder *builder) {
    const Context *context = builder->context;
    uint64_t position = (uint64_t)routine_position(context->routine, context->step);
    return key_mix(context->key, position << 16 | (uint64_t)builder->case_number);
}

uintptr_t mark_of(Builder *builder, uint64_t key) {
    return builder->marks->count ? (uintptr_t)probe(builder->marks, key)->value : 0;
}

void set_mark(Builder *builder, uint64_t key, uintptr_t mark) {
    builder->must_restart = true;
    *table_place(builder->lasting_arena, builder->marks, key) = (void *)mark;
}
