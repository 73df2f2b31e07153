/* Source text from a valid tree. `out` is a buffer in an arena. Both functions return false if the
 * tree is too deep. */
#pragma once

#include "lib/ast/ast.h"

/* As ast.unparse(), with no newline at the end. */
MUST_USE bool ast_unparse(Buffer *out, const AstNode *tree);

/* As `from __future__ import annotations` stores an expression. */
MUST_USE bool ast_unparse_annotation(Buffer *out, const AstNode *expression);
