/* ast/1: a syntax tree as JSON. */
#pragma once

#include "lib/ast/ast.h"
#include "lib/json/reader.h"
#include "lib/output/output.h"

#define AST_FORMAT "ast/1"

/* Refuses a tree that is too deep to be read back. */
MUST_USE bool ast_write_json(Output *output, const AstNode *tree, const char *file,
                             Diagnostics *diagnostics);

/* Returns a valid tree, or NULL after an error. */
AstNode *ast_read_json(Diagnostics *diagnostics, const json_t *root);
