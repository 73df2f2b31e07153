/* The Unicode Character Database in memory, as the table generator needs it. */
#pragma once

#include "lib/base/arena.h"
#include "lib/unicode/tables.h"
#include "lib/unicode/utf8.h"

typedef struct Name {
    const char *text;
    uint32_t value;
} Name;

typedef struct Database {
    Arena arena;
    UnicodeRecord *records; /* one for each code point */
    VECTOR(const char *) words;
    VECTOR(double) numbers;
    VECTOR(uint32_t) sequences;
    VECTOR(UnicodeDecomposition) decompositions;
    VECTOR(UnicodeComposition) compositions;
    VECTOR(Name) names;
    const char *jamo_names[256];
} Database;

/* Reads the files in `folder`, each followed by its lines in `supplement`. Exits on failure. */
void database_read(Database *database, const char *folder, const char *supplement);
