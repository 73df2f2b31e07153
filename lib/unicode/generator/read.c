/* Reading the Unicode Character Database. Each file is lines of fields between semicolons, and most
 * lines start with a code point or a range. Characters newer than Unicode 15.1 are passed over. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/unicode/generator/database.h"

enum { MAX_FIELDS = 16, MAX_SEQUENCE = 18, NEWEST_AGE = 151, IDNA_AGE = 32 };

typedef struct Sequence {
    uint32_t length, items[MAX_SEQUENCE];
} Sequence;

typedef struct Reader {
    Database *database;
    const char *folder, *supplement;
    char *fields[MAX_FIELDS];
    uint32_t range_start; /* from a "<..., First>" line of UnicodeData.txt */
    bool *too_new, *never_composed;
} Reader;

typedef void LineHandler(Reader *reader, uint32_t c);

static bool is(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static char *trimmed(char *field) {
    char *end = field + strlen(field);
    while (end > field && end[-1] == ' ')
        *--end = '\0';
    return field + strspn(field, " ");
}

static void handle_line(Reader *reader, char *line, LineHandler *handle) {
    line[strcspn(line, "#\r\n")] = '\0';
    if (!strchr(line, ';')) return;
    for (int index = 0; index < MAX_FIELDS; index++)
        reader->fields[index] = line ? trimmed(strsep(&line, ";")) : "";
    char *rest;
    uint32_t first = (uint32_t)strtoul(reader->fields[0], &rest, 16), last = first;
    if (*rest == '.')
        last = (uint32_t)strtoul(rest + 2, NULL, 16);
    else if (strstr(reader->fields[1], ", First>"))
        reader->range_start = first;
    else if (strstr(reader->fields[1], ", Last>"))
        first = reader->range_start;
    else if (*rest)
        first = last = 0; /* the line starts with a name */
    for (uint32_t c = first; c <= last && c < UNICODE_LIMIT; c++)
        if (!reader->too_new[c]) handle(reader, c);
}

static void read_lines(Reader *reader, const char *path, Text prefix, LineHandler *handle) {
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    for (char line[1024]; fgets(line, sizeof line, file);)
        if (text_starts_with(text_from_string(line), prefix))
            handle_line(reader, line + prefix.length, handle);
    fclose(file);
}

static void read_file(Reader *reader, const char *name, LineHandler *handle) {
    Arena *arena = &reader->database->arena;
    read_lines(reader, text_format(arena, "%s/%s.txt", reader->folder, name).data, TEXT(""),
               handle);
    read_lines(reader, reader->supplement, text_format(arena, "%s:", name), handle);
}

static const char *kept(Database *database, const char *text) {
    return text_copy(&database->arena, text_from_string(text)).data;
}

static uint8_t word_index(Database *database, const char *word) {
    for (size_t index = 0; index < database->words.count; index++)
        if (is(database->words.items[index], word)) return (uint8_t)index;
    VECTOR_PUSH(&database->arena, &database->words, kept(database, word));
    return (uint8_t)(database->words.count - 1);
}

static Sequence parse_sequence(char *field) {
    Sequence sequence = {0};
    while (*field && sequence.length < MAX_SEQUENCE)
        sequence.items[sequence.length++] = (uint32_t)strtoul(field, &field, 16);
    return sequence;
}

static uint16_t add_sequence(Database *database, Sequence sequence) {
    size_t start = database->sequences.count;
    VECTOR_PUSH(&database->arena, &database->sequences, sequence.length);
    for (uint32_t at = 0; at < sequence.length; at++)
        VECTOR_PUSH(&database->arena, &database->sequences, sequence.items[at]);
    return (uint16_t)start;
}

static void add_name(Database *database, const char *text, uint32_t value) {
    VECTOR_PUSH(&database->arena, &database->names, (Name){kept(database, text), value});
}

static void set_case(Database *database, uint32_t c, UnicodeCase which, char *field) {
    Sequence mapping = parse_sequence(field);
    UnicodeRecord *record = &database->records[c];
    if (mapping.length == 0) return;
    if (mapping.length > 1 && !(record->flags & UNICODE_SPECIAL_CASE)) {
        record->flags |= UNICODE_SPECIAL_CASE;
        for (int other = 0; other < UNICODE_CASE_COUNT; other++)
            record->cases[other] =
                add_sequence(database, (Sequence){1, {c + (uint32_t)record->cases[other]}});
    }
    record->cases[which] = record->flags & UNICODE_SPECIAL_CASE ? add_sequence(database, mapping)
                                                                : (int32_t)(mapping.items[0] - c);
}

static void add_decomposition(Reader *reader, uint32_t c, char *field) {
    Database *database = reader->database;
    uint16_t tag = *field == '<' ? word_index(database, strsep(&field, " ")) : 0;
    Sequence parts = parse_sequence(field);
    VECTOR_PUSH(&database->arena, &database->decompositions,
                (UnicodeDecomposition){c, add_sequence(database, parts), tag});
    database->records[c].flags |= UNICODE_DECOMPOSES;
    if (tag || reader->never_composed[c]) return;
    VECTOR_PUSH(&database->arena, &database->compositions,
                (UnicodeComposition){parts.items[0], parts.items[1], c});
    database->records[parts.items[1]].flags |= UNICODE_COMPOSES;
}

static uint32_t basic_flags(char **fields, uint32_t c) {
    const char *category = fields[2], *direction = fields[4];
    bool space =
        is(category, "Zs") || is(direction, "WS") || is(direction, "B") || is(direction, "S");
    return (category[0] == 'L' ? UNICODE_ALPHA : 0) | (is(category, "Lt") ? UNICODE_TITLECASE : 0) |
           (c == ' ' || !strchr("CZ", category[0]) ? UNICODE_PRINTABLE : 0) |
           (space ? UNICODE_SPACE : 0) | (is(direction, "B") ? UNICODE_LINE_BREAK : 0) |
           (*fields[6] ? UNICODE_DECIMAL : 0) | (*fields[7] ? UNICODE_DIGIT : 0) |
           (is(fields[9], "Y") ? UNICODE_MIRRORED : 0) |
           (strstr(fields[1], "<CJK Ideograph") ? UNICODE_UNIFIED_IDEOGRAPH : 0);
}

static void on_character(Reader *reader, uint32_t c) {
    Database *database = reader->database;
    char **fields = reader->fields;
    UnicodeRecord *record = &database->records[c];
    if (*fields[1] != '<' && is(database->words.items[record->category], "Cn"))
        add_name(database, fields[1], c);
    record->flags |= basic_flags(fields, c);
    record->category = word_index(database, fields[2]);
    record->combining_class = (uint8_t)strtoul(fields[3], NULL, 10);
    record->direction = word_index(database, fields[4]);
    record->digit = (uint8_t)strtoul(fields[7], NULL, 10);
    if (*fields[5]) add_decomposition(reader, c, fields[5]);
    set_case(database, c, UNICODE_TO_UPPER, fields[12]);
    set_case(database, c, UNICODE_TO_LOWER, fields[13]);
    set_case(database, c, UNICODE_TO_TITLE, *fields[14] ? fields[14] : fields[12]);
}

static void on_age(Reader *reader, uint32_t c) {
    int age = (int)(strtod(reader->fields[1], NULL) * 10 + 0.5);
    reader->too_new[c] = age > NEWEST_AGE;
    if (age <= IDNA_AGE) reader->database->records[c].flags |= UNICODE_IN_3_2;
}

static void on_normalization_property(Reader *reader, uint32_t c) {
    if (is(reader->fields[1], "Full_Composition_Exclusion")) reader->never_composed[c] = true;
}

static void on_core_property(Reader *reader, uint32_t c) {
    static const struct {
        const char *name;
        UnicodeFlag flag;
    } properties[] = {
        {"Lowercase", UNICODE_LOWERCASE}, {"Uppercase", UNICODE_UPPERCASE},
        {"Cased", UNICODE_CASED},         {"Case_Ignorable", UNICODE_CASE_IGNORABLE},
        {"XID_Start", UNICODE_XID_START}, {"XID_Continue", UNICODE_XID_CONTINUE},
    };
    for (size_t index = 0; index < COUNT_OF(properties); index++)
        if (is(reader->fields[1], properties[index].name))
            reader->database->records[c].flags |= properties[index].flag;
}

static void on_line_break(Reader *reader, uint32_t c) {
    if (is(reader->fields[1], "BK")) reader->database->records[c].flags |= UNICODE_LINE_BREAK;
}

static void on_width(Reader *reader, uint32_t c) {
    reader->database->records[c].width = word_index(reader->database, reader->fields[1]);
}

static void on_number(Reader *reader, uint32_t c) {
    Database *database = reader->database;
    char *rest;
    double value = strtod(reader->fields[3], &rest);
    if (*rest == '/') value /= strtod(rest + 1, NULL);
    size_t index = 0;
    while (index < database->numbers.count && database->numbers.items[index] != value)
        index++;
    if (index == database->numbers.count) VECTOR_PUSH(&database->arena, &database->numbers, value);
    database->records[c].numeric = (uint8_t)index;
    database->records[c].flags |= UNICODE_NUMERIC;
}

static void on_special_casing(Reader *reader, uint32_t c) {
    if (*reader->fields[4]) return; /* only in some contexts or languages */
    set_case(reader->database, c, UNICODE_TO_LOWER, reader->fields[1]);
    set_case(reader->database, c, UNICODE_TO_TITLE, reader->fields[2]);
    set_case(reader->database, c, UNICODE_TO_UPPER, reader->fields[3]);
}

static void on_case_folding(Reader *reader, uint32_t c) {
    if (is(reader->fields[1], "C") || is(reader->fields[1], "F"))
        set_case(reader->database, c, UNICODE_TO_FOLDED, reader->fields[2]);
}

static void on_alias(Reader *reader, uint32_t c) {
    add_name(reader->database, reader->fields[1], c | UNICODE_NAMES_ALIAS);
}

static void on_named_sequence(Reader *reader, uint32_t unused) {
    uint32_t sequence = add_sequence(reader->database, parse_sequence(reader->fields[1]));
    add_name(reader->database, reader->fields[0], sequence | UNICODE_NAMES_SEQUENCE);
}

static void on_jamo(Reader *reader, uint32_t c) {
    reader->database->jamo_names[c - HANGUL_FIRST_LEAD] = kept(reader->database, reader->fields[1]);
}

void database_read(Database *database, const char *folder, const char *supplement) {
    Arena *arena = &database->arena;
    word_index(database, "");
    UnicodeRecord unassigned = {.category = word_index(database, "Cn")};
    unassigned.width = word_index(database, "N");
    database->records = ARENA_ARRAY(arena, UnicodeRecord, UNICODE_LIMIT);
    for (uint32_t c = 0; c < UNICODE_LIMIT; c++)
        database->records[c] = unassigned;

    Reader reader = {database, folder, supplement};
    reader.too_new = ARENA_ARRAY(arena, bool, UNICODE_LIMIT);
    reader.never_composed = ARENA_ARRAY(arena, bool, UNICODE_LIMIT);
    read_file(&reader, "DerivedAge", on_age);
    read_file(&reader, "DerivedNormalizationProps", on_normalization_property);
    read_file(&reader, "UnicodeData", on_character);
    read_file(&reader, "DerivedCoreProperties", on_core_property);
    read_file(&reader, "LineBreak", on_line_break);
    read_file(&reader, "EastAsianWidth", on_width);
    read_file(&reader, "extracted/DerivedNumericValues", on_number);
    read_file(&reader, "SpecialCasing", on_special_casing);
    read_file(&reader, "CaseFolding", on_case_folding);
    read_file(&reader, "NameAliases", on_alias);
    read_file(&reader, "NamedSequences", on_named_sequence);
    read_file(&reader, "Jamo", on_jamo);
}
