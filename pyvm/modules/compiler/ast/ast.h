/* Syntax trees as Python objects, for compile(). */
#pragma once

#include "pyvm/runtime/compile.h"

/* 1, 0, or -1 on failure. */
int is_syntax_tree(Value value);

/* compile() of a tree, or of the request's source if `tree` is NULL. Gives a tree or a code object,
 * as the request's flags say. */
Value compile_with_trees(const CompileRequest *request, Value tree);
