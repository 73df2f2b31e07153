/* The order of the compiler's passes. */
#include "pycomp/codegen/generate.h"
#include "pycomp/fold/fold.h"

static void *run_all_passes(Compiler *compiler, AstNode *tree) {
    if (tree->kind == AST_FUNCTION_TYPE)
        compiler_abandon(compiler, DIAGNOSTIC_VALUE_ERROR,
                         "a FunctionType tree cannot be compiled to code");
    fold_tree(compiler, tree);
    return generate_code(compiler, scopes_build(compiler, tree), tree);
}

static void *run_folding(Compiler *compiler, AstNode *tree) {
    fold_tree(compiler, tree);
    return tree;
}

static void *run_scopes(Compiler *compiler, AstNode *tree) {
    return scopes_build(compiler, tree)->module;
}

const CodeUnit *compile_tree(AstNode *tree, const CompileOptions *options,
                             Diagnostics *diagnostics) {
    return compiler_run(tree, options, diagnostics, run_all_passes);
}

bool compile_fold_only(AstNode *tree, const CompileOptions *options, Diagnostics *diagnostics) {
    return compiler_run(tree, options, diagnostics, run_folding);
}

const Scope *compile_scopes_only(AstNode *tree, const CompileOptions *options,
                                 Diagnostics *diagnostics) {
    return compiler_run(tree, options, diagnostics, run_scopes);
}
