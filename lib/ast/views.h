/* Trees for people to read. Each fails only if the tree is too deep. */
#pragma once

#include "lib/ast/ast.h"
#include "lib/base/diagnostic.h"
#include "lib/output/output.h"

/* As `python -m ast`. */
MUST_USE bool ast_write_dump(Output *output, const AstNode *tree, bool shows_positions,
                             Diagnostics *diagnostics);

/* As ast.unparse(), and a newline. */
MUST_USE bool ast_write_source(Output *output, const AstNode *tree, Diagnostics *diagnostics);

/* For Graphviz. */
MUST_USE bool ast_write_dot(Output *output, const AstNode *tree, Diagnostics *diagnostics);
