/* The rules for trees that the ASDL file cannot state. The parser's trees keep them; those that
 * come from JSON or from Python objects must be checked before anything else walks them. */
#pragma once

#include "lib/ast/ast.h"
#include "lib/base/diagnostic.h"

/* Every field that is not optional or a list must already be present. The error is Python's; with
 * `show_path` it starts with the place in the tree, as jq would write it. */
MUST_USE bool ast_validate(const AstNode *tree, Diagnostics *diagnostics, bool show_path);
