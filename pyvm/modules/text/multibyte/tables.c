/* The caches are indexed by any 16-bit sequence or character. Their pages are untouched, and so
 * cost nothing, until they are used. */
#include "pyvm/modules/text/multibyte/tables.h"

#include "pyvm/objects/text/codecs/recovery.h"

enum { CACHE_SIZE = 1 << 16, MAX_PAIRS = 32 };

/* A letter and a mark that have one sequence between them. */
typedef struct Pair {
    CodePoints code_points;
    uint32_t sequence;
    uint32_t letter_sequence; /* that of the letter alone */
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
        if (found >> 32)
            table->pairs[table->pair_count++] =
                (Pair){found, sequence, mapper_encode(table->mapper, (uint32_t)found)};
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

static ALWAYS_INLINE bool is_known(uint32_t entry) {
    return entry != 0 && entry != NO_MAPPING;
}

/* A byte that leads a longer sequence is never in the cache by itself. */
int table_decode_known(TableName name, Text text, Builder *out) {
    const uint32_t *decoded = tables[name]->decoded;
    const uint8_t *bytes = (const uint8_t *)text.data;
    uint32_t batch[BATCH_LENGTH];
    int at = 0, count = 0;
    for (ssize_t limit = batch_limit((ssize_t)text.length - 1); at < limit; count++) {
        uint32_t single = decoded[bytes[at]];
        batch[count] =
            single || bytes[at] <= CEILING_ASCII ? single : decoded[bytes[at] << 8 | bytes[at + 1]];
        if (!is_known(batch[count])) break;
        at += single ? 1 : 2;
    }
    builder_append_batch(out, batch, count);
    return at;
}

int table_encode_known(TableName name, Span text, Builder *out) {
    const uint32_t *encoded = tables[name]->encoded;
    ssize_t limit = batch_limit(text.length);
    if (text.width == 4 || !builder_reserve(out, 2 * limit, 0)) return 0;
    uint8_t *target = builder_end(out);
    int count = 0;
    for (; count < limit; count++) {
        uint32_t sequence = encoded[span_at(text, count)];
        if (sequence == 0 || sequence >= CACHE_SIZE) break;
        if (sequence > UINT8_MAX) *target++ = (uint8_t)(sequence >> 8);
        *target++ = (uint8_t)sequence;
    }
    out->length = target - out->data;
    return count;
}

/* A letter that starts a pair is never in the cache, since what follows it matters. */
Encoded table_encode(TableName name, Span text, bool is_final) {
    Table *table = tables[name];
    uint32_t character = span_at(text, 0);
    bool is_cached = character < CACHE_SIZE;
    if (is_cached && table->encoded[character]) return (Encoded){table->encoded[character], 1};
    const Pair *starter = NULL;
    for (const Pair *pair = table->pairs; pair < table->pairs + table->pair_count; pair++) {
        if ((uint32_t)pair->code_points != character) continue;
        if (text.length == 1 && !is_final) return (Encoded){NO_MAPPING, 0};
        if (text.length > 1 && span_at(text, 1) == pair->code_points >> 32)
            return (Encoded){pair->sequence, 2};
        starter = pair;
    }
    if (starter) return (Encoded){starter->letter_sequence, 1};
    uint32_t sequence = mapper_encode(table->mapper, character);
    if (is_cached) table->encoded[character] = sequence;
    return (Encoded){sequence, 1};
}

const uint32_t *table_encoding_cache(TableName name) {
    return tables[name]->encoded;
}
