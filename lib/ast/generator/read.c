/* Parses the ASDL file. */
#include <ctype.h>
#include <string.h>

#include "lib/ast/generator/schema.h"

typedef struct {
    FILE *input;
    Word token; /* a word or one mark; empty at the end */
} Reader;

static int next_significant(FILE *input) {
    int c = getc(input);
    while (c == '-' || isspace(c)) {
        bool in_comment = c == '-';
        do
            c = getc(input);
        while (in_comment && c != '\n' && c != EOF);
    }
    return c;
}

static void advance(Reader *reader) {
    reader->token = (Word){0};
    int c = next_significant(reader->input);
    if (c == EOF) return;
    reader->token.text[0] = (char)c;
    if (!isalpha(c)) return;
    for (int length = 1; isalpha(c = getc(reader->input)) || c == '_'; length++) {
        if (length == MAX_WORD - 1) schema_fail("name too long", reader->token.text);
        reader->token.text[length] = (char)c;
    }
    (void)ungetc(c, reader->input);
}

static bool accept(Reader *reader, const char *text) {
    if (strcmp(reader->token.text, text) != 0) return false;
    advance(reader);
    return true;
}

static void expect(Reader *reader, const char *text) {
    if (!accept(reader, text)) schema_fail("unexpected token", reader->token.text);
}

static Word read_word(Reader *reader) {
    Word word = reader->token;
    if (!isalpha((unsigned char)word.text[0])) schema_fail("expected a name", word.text);
    advance(reader);
    return word;
}

/* fields: '(' type ['?'] ['*'] name (',' ...)* ')' */
static void read_fields(Reader *reader, Kind *kind) {
    if (!accept(reader, "(")) return;
    do {
        if (kind->field_count == MAX_FIELDS) schema_fail("too many fields", kind->name.text);
        Field *field = &kind->fields[kind->field_count++];
        field->type = read_word(reader);
        field->is_optional = accept(reader, "?");
        field->is_list = accept(reader, "*");
        field->name = read_word(reader);
    } while (accept(reader, ","));
    expect(reader, ")");
}

/* group: name ['located' ['?']] '=' (fields | name [fields] ('|' name [fields])*) */
static void read_group(Reader *reader, Schema *schema) {
    if (schema->group_count == MAX_GROUPS) schema_fail("too many groups", reader->token.text);
    Group *group = &schema->groups[schema->group_count++];
    group->name = read_word(reader);
    group->is_located = accept(reader, "located");
    group->end_is_optional = accept(reader, "?");
    expect(reader, "=");
    group->first_kind = schema->kind_count;
    group->is_product = reader->token.text[0] == '(';
    group->is_plain = true;
    do {
        if (schema->kind_count == MAX_KINDS) schema_fail("too many kinds", group->name.text);
        Kind *kind = &schema->kinds[schema->kind_count++];
        kind->name = group->is_product ? group->name : read_word(reader);
        kind->group = schema->group_count - 1;
        read_fields(reader, kind);
        group->kind_count++;
        if (kind->field_count) group->is_plain = false;
    } while (accept(reader, "|"));
}

void schema_read(Schema *schema, FILE *input) {
    Reader reader = {.input = input};
    advance(&reader);
    while (reader.token.text[0])
        read_group(&reader, schema);
}
