/* The compiler: from a syntax tree to a code unit. */
#pragma once

#include "lib/ast/ast.h"
#include "lib/base/diagnostic.h"
#include "lib/code/unit.h"

typedef struct CompileOptions {
    Text file_name;
    int optimize;               /* 0, 1 for -O, 2 for -OO */
    uint32_t future_flags;      /* the co_flags bits of `from __future__` features already on */
    bool allow_top_level_await; /* `await` outside functions makes the code a coroutine */
} CompileOptions;

/* Compiles a Module, Interactive or Expression; the kind of the root is the mode. The tree must be
 * the parser's, or have passed ast_validate(). It is changed, as constants are folded. The code
 * lives in diagnostics->arena, and points into the tree. Returns NULL after recording an error.
 * The columns of errors and warnings count UTF-8 bytes, and they carry no source line. */
const CodeUnit *compile_tree(AstNode *tree, const CompileOptions *options,
                             Diagnostics *diagnostics);

/* Only folds the tree's constants, as ast.PyCF_OPTIMIZED_AST asks. */
MUST_USE bool compile_fold_only(AstNode *tree, const CompileOptions *options,
                                Diagnostics *diagnostics);

/* Only works out the scopes, and returns the outermost; see scopes/scope.h. */
const struct Scope *compile_scopes_only(AstNode *tree, const CompileOptions *options,
                                        Diagnostics *diagnostics);
