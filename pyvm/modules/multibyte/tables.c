/* The caches are indexed by any 16-bit sequence or character. Their pages are untouched, and so
 * cost nothing, until they are used. */
#include "pyvm/modules/multibyte/tables.h"

#include "pyvm/objects/api.h"

enum { CACHE_SIZE = 1 << 16, MAX_PAIRS = 32 };

/* A letter and a mark that have one sequence between them. */
typedef struct Pair {
    CodePoints code_points;
    uint32_t sequence;
} Pair;

typedef struct Table {
    Mapper *mapper;
    int pair_count;
    Pair pairs[MAX_PAIRS];
    uint32_t decoded[CACHE_SIZE], encoded[CACHE_SIZE]; /* 0 until asked for */
} Table;

static Table *tables[TABLE_COUNT];

static void find_pairs(Table *table, uint32_t first, uint32_t last) {
    for (uint32_t sequence = first; sequence <= last && table->pair_count < MAX_PAIRS; sequence++) {
        CodePoints found = mapper_decode(table->mapper, sequence);
        if (found >> 32) table->pairs[table->pair_count++] = (Pair){found, sequence};
    }
}

bool table_open(TableName name) {
#define X(name) #name,
    static const char *const names[] = {TABLES(X)};
#undef X
    if (tables[name]) return true;
    FREED Table *table = memory_allocate_zeroed(sizeof *table);
    if (!table) return false;
    table->mapper = mapper_open(encoding_find(text_from_string(names[name])));
    if (!table->mapper)
        return raise_error(LookupError, "this system's iconv lacks %s", names[name]);
    if (name == TABLE_euc_jis_2004 || name == TABLE_euc_jisx0213) find_pairs(table, 0xA400, 0xABFF);
    if (name == TABLE_shift_jis_2004 || name == TABLE_shift_jisx0213)
        find_pairs(table, 0x8200, 0x86FF);
    if (name == TABLE_big5hkscs) find_pairs(table, 0x8800, 0x88FF);
    tables[name] = take(&table);
    return true;
}

const Encoding *table_encoding(TableName name) {
    return tables[name]->mapper->encoding;
}

bool table_decode(TableName name, uint32_t sequence, Builder *out) {
    Table *table = tables[name];
    CodePoints found = sequence < CACHE_SIZE ? table->decoded[sequence] : 0;
    if (UNLIKELY(found == 0)) {
        found = mapper_decode(table->mapper, sequence);
        if (sequence < CACHE_SIZE && !(found >> 32)) table->decoded[sequence] = (uint32_t)found;
    }
    if (found == NO_MAPPING) return false;
    builder_append_character(out, (uint32_t)found);
    if (UNLIKELY(found >> 32)) builder_append_character(out, (uint32_t)(found >> 32));
    return true;
}

Encoded table_encode(TableName name, Span text, bool is_final) {
    Table *table = tables[name];
    uint32_t character = span_at(text, 0);
    for (const Pair *pair = table->pairs; pair < table->pairs + table->pair_count; pair++) {
        if ((uint32_t)pair->code_points != character) continue;
        if (text.length == 1 && !is_final) return (Encoded){NO_MAPPING, 0};
        if (text.length > 1 && span_at(text, 1) == pair->code_points >> 32)
            return (Encoded){pair->sequence, 2};
    }
    if (character >= CACHE_SIZE) return (Encoded){mapper_encode(table->mapper, character), 1};
    if (UNLIKELY(table->encoded[character] == 0))
        table->encoded[character] = mapper_encode(table->mapper, character);
    return (Encoded){table->encoded[character], 1};
}
