/* Reaching the fields of any node through the tables. */
#include "lib/ast/schema.h"

const char *const ast_position_names[] = {"lineno", "col_offset", "end_lineno", "end_col_offset"};

/* AstList, AstNames and AstKinds all have this shape. */
typedef struct {
    char *items;
    size_t count;
} AnyList;

static size_t item_size(const AstField *field) {
    switch (field->type) {
    case AST_FIELD_PLAIN: return sizeof(AstKind);
    case AST_FIELD_INT: return sizeof(int);
    case AST_FIELD_IDENTIFIER:
    case AST_FIELD_STRING: return sizeof(Text);
    default: return sizeof(void *);
    }
}

static void *item_address(const AstNode *node, const AstField *field, size_t index) {
    void *address = ast_field_address(node, field);
    return field->is_list ? ((AnyList *)address)->items + index * item_size(field) : address;
}

size_t ast_field_length(const AstNode *node, const AstField *field) {
    return field->is_list ? ((AnyList *)ast_field_address(node, field))->count : 1;
}

AstItem ast_field_get(const AstNode *node, const AstField *field, size_t index) {
    const void *address = item_address(node, field, index);
    switch (field->type) {
    case AST_FIELD_NODE: return (AstItem){.node = *(AstNode *const *)address};
    case AST_FIELD_PLAIN: return (AstItem){.plain = *(const AstKind *)address};
    case AST_FIELD_INT: return (AstItem){.integer = *(const int *)address};
    case AST_FIELD_CONSTANT: return (AstItem){.constant = *(const Constant *const *)address};
    default: return (AstItem){.text = *(const Text *)address};
    }
}

void ast_field_set(AstNode *node, const AstField *field, size_t index, AstItem item) {
    memcpy(item_address(node, field, index), &item, item_size(field));
}

void ast_field_reserve(Arena *arena, AstNode *node, const AstField *field, size_t length) {
    *(AnyList *)ast_field_address(node, field) =
        (AnyList){arena_zeroed(arena, length, item_size(field)), length};
}

bool ast_item_is_absent(const AstField *field, AstItem item) {
    switch (field->type) {
    case AST_FIELD_NODE: return !item.node;
    case AST_FIELD_IDENTIFIER:
    case AST_FIELD_STRING: return !item.text.data;
    case AST_FIELD_INT: return field->is_optional && item.integer == AST_NO_INT;
    default: return false;
    }
}

AstNode *ast_blank(Arena *arena, AstKind kind) {
    AstNode *node = arena_zeroed(arena, 1, ast_kinds[kind].size);
    node->kind = kind;
    AST_EACH_FIELD (field, node)
        if (field->type == AST_FIELD_INT) *(int *)ast_field_address(node, field) = AST_NO_INT;
    return node;
}

int ast_kind_named(AstGroup group, Text name) {
    int first = ast_groups[group].first_kind;
    for (int kind = first; name.length && kind < first + ast_groups[group].kind_count; kind++)
        if (ast_kinds[kind].name[0] == name.data[0] && text_is(name, ast_kinds[kind].name))
            return kind;
    return -1;
}
