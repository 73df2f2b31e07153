/* Writes the tables of lib/unicode as C:  generator UCD_FOLDER SUPPLEMENT > tables.c */
#include <stdio.h>
#include <stdlib.h>

#include "lib/unicode/generator/database.h"

enum { PAGE_COUNT = UNICODE_LIMIT / UNICODE_PAGE_SIZE, SLOT_COUNT = 1 << 15 };

/* Numbers blocks of bytes of one size, so that equal blocks get the same number. */
typedef struct Pool {
    size_t block_size;
    VECTOR(const void *) blocks;
    uint32_t slots[SLOT_COUNT]; /* a block's number plus one */
} Pool;

static uint32_t pool_add(Arena *arena, Pool *pool, const void *block) {
    size_t slot = text_hash((Text){block, pool->block_size}) % SLOT_COUNT;
    for (; pool->slots[slot]; slot = (slot + 1) % SLOT_COUNT)
        if (memcmp(pool->blocks.items[pool->slots[slot] - 1], block, pool->block_size) == 0)
            return pool->slots[slot] - 1;
    VECTOR_PUSH(arena, &pool->blocks, block);
    pool->slots[slot] = (uint32_t)pool->blocks.count;
    return pool->slots[slot] - 1;
}

static void print_numbers(const uint32_t *numbers, size_t count) {
    for (size_t at = 0; at < count; at++)
        printf("%u,%s", numbers[at], at % 16 == 15 ? "\n" : "");
}

static void print_array(const char *declaration, const uint32_t *numbers, size_t count) {
    printf("const %s[] = {\n", declaration);
    print_numbers(numbers, count);
    puts("};");
}

static void print_records(Database *database) {
    Arena *arena = &database->arena;
    static Pool records = {sizeof(UnicodeRecord)}, pages = {sizeof(uint32_t[UNICODE_PAGE_SIZE])};
    static uint32_t record_of[UNICODE_LIMIT], page_of[PAGE_COUNT];
    for (uint32_t c = 0; c < UNICODE_LIMIT; c++)
        record_of[c] = pool_add(arena, &records, &database->records[c]);
    for (size_t page = 0; page < PAGE_COUNT; page++)
        page_of[page] = pool_add(arena, &pages, &record_of[page * UNICODE_PAGE_SIZE]);

    print_array("uint16_t UNICODE_RECORD_PAGES", page_of, PAGE_COUNT);
    puts("const uint16_t UNICODE_RECORD_INDEX[] = {");
    for (size_t page = 0; page < pages.blocks.count; page++)
        print_numbers(pages.blocks.items[page], UNICODE_PAGE_SIZE);
    puts("};\nconst UnicodeRecord UNICODE_RECORDS[] = {");
    for (size_t index = 0; index < records.blocks.count; index++) {
        const UnicodeRecord *r = records.blocks.items[index];
        printf("{%u,{%d,%d,%d,%d},%u,%u,%u,%u,%u,%u},\n", r->flags, r->cases[0], r->cases[1],
               r->cases[2], r->cases[3], r->category, r->direction, r->width, r->combining_class,
               r->digit, r->numeric);
    }
    puts("};");
}

static void print_values(const Database *database) {
    puts("const char UNICODE_WORDS[][UNICODE_WORD_SIZE] = {");
    for (size_t at = 0; at < database->words.count; at++)
        printf("\"%s\",\n", database->words.items[at]);
    puts("};\nconst double UNICODE_NUMBERS[] = {");
    for (size_t at = 0; at < database->numbers.count; at++)
        printf("%a,\n", database->numbers.items[at]);
    puts("};\nconst char UNICODE_JAMO_NAMES[256][4] = {");
    for (size_t at = 0; at < COUNT_OF(database->jamo_names); at++)
        printf("\"%s\",\n", database->jamo_names[at] ? database->jamo_names[at] : "");
    puts("};");
    print_array("uint32_t UNICODE_SEQUENCES", database->sequences.items, database->sequences.count);
}

static void print_normalization(Database *database) {
    puts("const UnicodeDecomposition UNICODE_DECOMPOSITIONS[] = {");
    for (size_t at = 0; at < database->decompositions.count; at++) {
        UnicodeDecomposition entry = database->decompositions.items[at];
        printf("{%u,%u,%u},\n", entry.code_point, entry.sequence, entry.tag);
    }
    printf("};\nconst size_t UNICODE_DECOMPOSITION_COUNT = %zu;\n", database->decompositions.count);

    qsort(database->compositions.items, database->compositions.count, sizeof(UnicodeComposition),
          unicode_compare_compositions);
    puts("const UnicodeComposition UNICODE_COMPOSITIONS[] = {");
    for (size_t at = 0; at < database->compositions.count; at++) {
        UnicodeComposition entry = database->compositions.items[at];
        printf("{%u,%u,%u},\n", entry.first, entry.second, entry.composed);
    }
    printf("};\nconst size_t UNICODE_COMPOSITION_COUNT = %zu;\n", database->compositions.count);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Name *)a)->text, ((const Name *)b)->text);
}

static int compare_ranks(const void *a, const void *b, void *values) {
    const uint32_t *value_of = values;
    return (int)value_of[*(const uint32_t *)a] - (int)value_of[*(const uint32_t *)b];
}

static void print_names(Database *database) {
    Name *names = database->names.items;
    size_t count = database->names.count, offset = 0;
    qsort(names, count, sizeof *names, compare_names);
    uint32_t *blocks = ARENA_ARRAY(&database->arena, uint32_t, count);
    uint32_t *values = ARENA_ARRAY(&database->arena, uint32_t, count);
    uint32_t *ranks = ARENA_ARRAY(&database->arena, uint32_t, count);
    puts("const char UNICODE_NAMES[] =");
    for (size_t rank = 0; rank < count; rank++) {
        const char *text = names[rank].text;
        unsigned shared = 0;
        if (rank % UNICODE_NAMES_PER_BLOCK == 0)
            blocks[rank / UNICODE_NAMES_PER_BLOCK] = (uint32_t)offset;
        else
            while (text[shared] && text[shared] == names[rank - 1].text[shared])
                shared++;
        printf("\"\\%03o%s\\0\"\n", shared, text + shared);
        offset += strlen(text + shared) + 2;
        values[rank] = names[rank].value;
        ranks[rank] = (uint32_t)rank;
    }
    printf(";\nconst size_t UNICODE_NAME_COUNT = %zu;\n", count);
    qsort_r(ranks, count, sizeof *ranks, compare_ranks, values);
    print_array("uint32_t UNICODE_NAME_BLOCKS", blocks, (count - 1) / UNICODE_NAMES_PER_BLOCK + 1);
    print_array("uint32_t UNICODE_NAME_VALUES", values, count);
    print_array("uint16_t UNICODE_NAMES_BY_VALUE", ranks, count);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s UCD_FOLDER SUPPLEMENT\n", argv[0]);
        return 2;
    }
    static Database database;
    database_read(&database, argv[1], argv[2]);
    puts("/* Generated from the Unicode Character Database. */");
    puts("#include \"lib/unicode/tables.h\"");
    print_records(&database);
    print_values(&database);
    print_normalization(&database);
    print_names(&database);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
