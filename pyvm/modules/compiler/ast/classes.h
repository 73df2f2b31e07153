/* The classes of `ast`: one for each group and kind of lib/ast. They are made at first use and kept
 * for good, so that trees stay valid when the module is imported afresh. */
#pragma once

#include "lib/ast/schema.h"
#include "pyvm/objects/api.h"

typedef struct AstClasses {
    Value root;
    Value groups[AST_GROUP_COUNT];
    Value kinds[AST_KIND_COUNT];
    Value instances[AST_KIND_COUNT];   /* the shared operators and contexts */
    Value field_names[AST_KIND_COUNT]; /* tuples */
    Value position_names;
} AstClasses;

extern AstClasses ast_classes;

MUST_USE bool ast_classes_prepare(void);

static inline Value ast_field_name_peek(AstKind kind, const AstField *field) {
    return tuple_peek(ast_classes.field_names[kind], field - ast_kinds[kind].fields);
}

/* node.c: ast.AST, whose methods serve every class. */
extern Type ast_node_type;

/* to_objects.c */
Value ast_to_object(const AstNode *node);

/* from_objects.c: NULL after raising. The tree is whole, but has not been validated. */
AstNode *ast_from_object(Arena *arena, Value tree);
