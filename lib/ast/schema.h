/* Tables that describe every kind of node, for code that treats all kinds alike. */
#pragma once

#include <stdbool.h>

#include "lib/ast/ast.h"

typedef enum {
    AST_FIELD_NODE,       /* AstNode *, or an AstList */
    AST_FIELD_PLAIN,      /* AstKind, or AstKinds */
    AST_FIELD_IDENTIFIER, /* Text, or AstNames */
    AST_FIELD_STRING,     /* Text */
    AST_FIELD_INT,        /* int */
    AST_FIELD_CONSTANT,   /* const Constant * */
} AstFieldType;

typedef struct {
    const char *name;
    size_t offset;
    AstFieldType type;
    bool is_optional; /* of a list: its items are */
    bool is_list;
    AstGroup group; /* of a node or plain field */
} AstField;

typedef struct {
    const char *name;
    AstGroup group;
    size_t size;
    int field_count;
    const AstField *fields;
} AstKindInfo;

typedef struct {
    const char *name;
    AstKind first_kind;
    int kind_count;
    bool is_product; /* its one kind has the group's name */
    bool is_plain;   /* operators and contexts, which have no nodes */
    bool is_located;
    bool end_is_optional;
} AstGroupInfo;

extern const AstKindInfo ast_kinds[AST_KIND_COUNT];
extern const AstGroupInfo ast_groups[AST_GROUP_COUNT];

static inline const AstGroupInfo *ast_group_of(AstKind kind) {
    return &ast_groups[ast_kinds[kind].group];
}

static inline void *ast_field_address(const AstNode *node, const AstField *field) {
    return (char *)node + field->offset;
}

/* The nodes of an AST_FIELD_NODE field, in place. A single node, even an absent one, is a list of
 * one. */
static inline AstList ast_field_nodes(const AstNode *node, const AstField *field) {
    void *address = ast_field_address(node, field);
    return field->is_list ? *(AstList *)address : (AstList){address, 1};
}

/* One value of a field, whether that is a list or not. */
typedef union {
    AstNode *node;
    AstKind plain;
    Text text;
    int integer;
    const Constant *constant;
} AstItem;

/* How many items the field has: one, unless it is a list. */
size_t ast_field_length(const AstNode *node, const AstField *field);
AstItem ast_field_get(const AstNode *node, const AstField *field, size_t index);
void ast_field_set(AstNode *node, const AstField *field, size_t index, AstItem item);

/* Makes a list field `length` items long. */
void ast_field_reserve(Arena *arena, AstNode *node, const AstField *field, size_t length);

/* Whether the item stands for Python's None, as opposed to a Constant's value of None. */
bool ast_item_is_absent(const AstField *field, AstItem item);

/* A node whose lists are empty and whose other fields are absent. */
AstNode *ast_blank(Arena *arena, AstKind kind);

/* The kind of this name in the group, or -1. */
int ast_kind_named(AstGroup group, Text name);

/* A node's position as Python names it, in the order of AstSpan. */
enum { AST_POSITION_COUNT = 4 };
extern const char *const ast_position_names[AST_POSITION_COUNT];

static inline int *ast_position(const AstNode *node, int index) {
    return (int *)((char *)&node->span + (size_t)index * sizeof(int));
}

#define AST_EACH_FIELD(field, node)                                                                \
    for (const AstField *field = ast_kinds[(node)->kind].fields,                                   \
                        *field##_end = field ? field + ast_kinds[(node)->kind].field_count : NULL; \
         field != field##_end; field++)
