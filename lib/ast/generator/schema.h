/* An ASDL file in memory. The generator runs once a build, so it uses fixed arrays and exits on
 * the first mistake. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum { MAX_WORD = 32, MAX_FIELDS = 8, MAX_KINDS = 160, MAX_GROUPS = 32 };

typedef struct {
    char text[MAX_WORD];
} Word;

typedef struct {
    Word type, name;
    bool is_optional, is_list;
} Field;

typedef struct {
    Word name;
    int group;
    int field_count;
    Field fields[MAX_FIELDS];
} Kind;

typedef struct {
    Word name;
    int first_kind, kind_count;
    bool is_product, is_plain, is_located, end_is_optional;
} Group;

typedef struct {
    int kind_count, group_count;
    Kind kinds[MAX_KINDS];
    Group groups[MAX_GROUPS];
} Schema;

void schema_read(Schema *schema, FILE *input);

/* Both write to standard output. */
void schema_write_header(const Schema *schema);
void schema_write_tables(const Schema *schema);

_Noreturn void schema_fail(const char *problem, const char *word);
