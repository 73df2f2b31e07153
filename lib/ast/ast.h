/* The abstract syntax tree. Its kinds, structs and constructors are generated from python.asdl:
 *
 *     AstNode *sum = ast_bin_op(arena, span, left, AST_ADD, right);
 *     if (sum->kind == AST_BIN_OP) visit(sum->bin_op.left);
 *
 * A member that would be a C keyword ends in an underscore (`if_`). Operators and contexts are
 * kinds without a node. A node is only as large as its kind needs, so never copy one by value.
 * Everything lives in the arena that the tree was built in.
 *
 * Fields lie in the order of the ASDL file. So where kinds start with fields of the same types, as
 * For and AsyncFor or List and Tuple do, the members of one serve for the others. */
#pragma once

#include <limits.h>
#include <stddef.h>

#include "lib/base/arena.h"
#include "lib/base/text.h"
#include "lib/constant/constant.h"

typedef struct AstNode AstNode;

/* Lines count from 1, columns in UTF-8 bytes from 0. */
typedef struct {
    int line, column, end_line, end_column;
} AstSpan;

typedef struct {
    AstNode **items;
    size_t count;
} AstList;

typedef struct {
    Text *items;
    size_t count;
} AstNames;

/* An absent node is NULL, an absent name or string has no data, and an absent int is this. */
enum { AST_NO_INT = INT_MIN };

/* FormattedValue.conversion, when it is none of 's', 'r' and 'a'. */
enum { AST_NO_CONVERSION = -1 };

#define AST_SIZE(member) (offsetof(AstNode, member) + sizeof(((AstNode *)0)->member))

#include "lib/ast/nodes.h"
