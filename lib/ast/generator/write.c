/* Writes the C for a schema: a header of kinds, structs and constructors, and the field tables. */
#include <ctype.h>
#include <string.h>

#include "lib/ast/generator/schema.h"

typedef struct {
    const char *name, *tag, *single, *list;
} Storage;

static const Storage built_in_types[] = {
    {"identifier", "IDENTIFIER", "Text ", "AstNames "},
    {"string", "STRING", "Text ", NULL},
    {"int", "INT", "int ", NULL},
    {"constant", "CONSTANT", "const Constant *", NULL},
};
static const Storage node_type = {"", "NODE", "AstNode *", "AstList "};
static const Storage plain_type = {"", "PLAIN", "AstKind ", "AstKinds "};

static const Group *find_group(const Schema *schema, const Word *name) {
    for (int i = 0; i < schema->group_count; i++)
        if (strcmp(schema->groups[i].name.text, name->text) == 0) return &schema->groups[i];
    return NULL;
}

static const Storage *storage_of(const Schema *schema, const Field *field) {
    const Group *group = find_group(schema, &field->type);
    if (group) return group->is_plain ? &plain_type : &node_type;
    for (size_t i = 0; i < sizeof built_in_types / sizeof *built_in_types; i++)
        if (strcmp(built_in_types[i].name, field->type.text) == 0) return &built_in_types[i];
    schema_fail("unknown type", field->type.text);
}

static const char *c_type_of(const Schema *schema, const Field *field) {
    const Storage *storage = storage_of(schema, field);
    const char *type = field->is_list ? storage->list : storage->single;
    if (!type) schema_fail("no list of this type", field->type.text);
    return type;
}

/* FunctionDef becomes function_def, and LShift lshift: one letter is not a word. */
static Word respell(const Word *name, int (*change_case)(int)) {
    Word result = {0};
    const char *text = name->text;
    for (int i = 0, length = 0; text[i]; i++) {
        if (length >= MAX_WORD - 3) schema_fail("name too long", text);
        if (i > 1 && isupper((unsigned char)text[i]) && text[i + 1]) result.text[length++] = '_';
        result.text[length++] = (char)change_case((unsigned char)text[i]);
    }
    return result;
}

static Word upper(const Word *name) {
    return respell(name, toupper);
}

/* match_case becomes MatchCase. */
static Word camel(const Word *name) {
    Word result = {0};
    const char *text = name->text;
    for (int i = 0, length = 0; text[i]; i++) {
        bool starts_word = i == 0 || text[i - 1] == '_';
        if (text[i] != '_')
            result.text[length++] = starts_word ? (char)toupper((unsigned char)text[i]) : text[i];
    }
    return result;
}

static Word member_of(const Kind *kind) {
    static const char *const reserved[] = {"if", "for", "while", "return", "assert"};
    Word member = respell(&kind->name, tolower);
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        if (strcmp(member.text, reserved[i]) == 0) member.text[strlen(member.text)] = '_';
    return member;
}

/* For `case AST_OUTSIDE_STMT:` in place of `default`, so that the compiler names a kind that a
 * switch has left out. */
static void write_outsiders(const Schema *schema) {
    for (int group = 0; group < schema->group_count; group++) {
        printf("#define AST_OUTSIDE_%s", upper(&schema->groups[group].name).text);
        for (int i = 0, count = 0; i < schema->kind_count; i++)
            if (schema->kinds[i].group != group)
                printf("%s AST_%s", count++ ? ": case" : "", upper(&schema->kinds[i].name).text);
        printf("\n");
    }
}

static void write_enums(const Schema *schema) {
    printf("typedef enum {\n");
    for (int i = 0; i < schema->kind_count; i++)
        printf("    AST_%s,\n", upper(&schema->kinds[i].name).text);
    printf("} AstKind;\nenum { AST_KIND_COUNT = %d };\n\ntypedef enum {\n", schema->kind_count);
    for (int i = 0; i < schema->group_count; i++)
        printf("    AST_GROUP_%s,\n", upper(&schema->groups[i].name).text);
    printf("} AstGroup;\nenum { AST_GROUP_COUNT = %d };\n\n", schema->group_count);
    printf("typedef struct {\n    AstKind *items;\n    size_t count;\n} AstKinds;\n\n");
}

static void write_structs(const Schema *schema) {
    for (const Kind *kind = schema->kinds; kind < schema->kinds + schema->kind_count; kind++) {
        if (!kind->field_count) continue;
        printf("typedef struct {\n");
        for (const Field *field = kind->fields; field < kind->fields + kind->field_count; field++)
            printf("    %s%s;\n", c_type_of(schema, field), field->name.text);
        printf("} Ast%sFields;\n\n", camel(&kind->name).text);
    }
    printf("struct AstNode {\n    AstKind kind;\n    AstSpan span;\n    union {\n");
    for (const Kind *kind = schema->kinds; kind < schema->kinds + schema->kind_count; kind++) {
        if (!kind->field_count) continue;
        printf("        Ast%sFields %s;\n", camel(&kind->name).text, member_of(kind).text);
    }
    printf("    };\n};\n\n");
}

static void write_size(const Kind *kind) {
    if (kind->field_count)
        printf("AST_SIZE(%s)", member_of(kind).text);
    else
        printf("offsetof(AstNode, module)");
}

static void write_constructor(const Schema *schema, const Kind *kind) {
    bool is_located = schema->groups[kind->group].is_located;
    printf("static inline AstNode *ast_%s(Arena *arena%s", respell(&kind->name, tolower).text,
           is_located ? ", AstSpan span" : "");
    for (const Field *field = kind->fields; field < kind->fields + kind->field_count; field++)
        printf(", %s%s", c_type_of(schema, field), field->name.text);
    printf(") {\n    AstNode *node = arena_allocate(arena, ");
    write_size(kind);
    printf(");\n    node->kind = AST_%s;\n", upper(&kind->name).text);
    printf("    node->span = %s;\n", is_located ? "span" : "(AstSpan){0}");
    for (const Field *field = kind->fields; field < kind->fields + kind->field_count; field++)
        printf("    node->%s.%s = %s;\n", member_of(kind).text, field->name.text, field->name.text);
    printf("    return node;\n}\n\n");
}

void schema_write_header(const Schema *schema) {
    printf("/* Generated from lib/ast/python.asdl. Include lib/ast/ast.h instead. */\n");
    printf("#pragma once\n\n");
    write_enums(schema);
    write_outsiders(schema);
    write_structs(schema);
    for (const Kind *kind = schema->kinds; kind < schema->kinds + schema->kind_count; kind++)
        if (!schema->groups[kind->group].is_plain) write_constructor(schema, kind);
}

static void write_field_table(const Schema *schema, const Kind *kind) {
    printf("static const AstField %s_fields[] = {\n", member_of(kind).text);
    for (const Field *field = kind->fields; field < kind->fields + kind->field_count; field++) {
        printf("    {\"%s\", offsetof(AstNode, %s.%s), AST_FIELD_%s, %d, %d", field->name.text,
               member_of(kind).text, field->name.text, storage_of(schema, field)->tag,
               field->is_optional, field->is_list);
        if (find_group(schema, &field->type)) printf(", AST_GROUP_%s", upper(&field->type).text);
        printf("},\n");
    }
    printf("};\n");
}

void schema_write_tables(const Schema *schema) {
    printf("/* Generated from lib/ast/python.asdl. */\n#include \"lib/ast/schema.h\"\n\n");
    for (const Kind *kind = schema->kinds; kind < schema->kinds + schema->kind_count; kind++)
        if (kind->field_count) write_field_table(schema, kind);
    printf("\nconst AstKindInfo ast_kinds[AST_KIND_COUNT] = {\n");
    for (const Kind *kind = schema->kinds; kind < schema->kinds + schema->kind_count; kind++) {
        printf("    {\"%s\", AST_GROUP_%s, ", kind->name.text,
               upper(&schema->groups[kind->group].name).text);
        write_size(kind);
        if (kind->field_count) printf(", %d, %s_fields", kind->field_count, member_of(kind).text);
        printf("},\n");
    }
    printf("};\n\nconst AstGroupInfo ast_groups[AST_GROUP_COUNT] = {\n");
    for (const Group *group = schema->groups; group < schema->groups + schema->group_count; group++)
        printf("    {\"%s\", AST_%s, %d, %d, %d, %d, %d},\n", group->name.text,
               upper(&schema->kinds[group->first_kind].name).text, group->kind_count,
               group->is_product, group->is_plain, group->is_located, group->end_is_optional);
    printf("};\n");
}
