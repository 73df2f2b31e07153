/* The order of the compiler's passes. */
#include "pycomp/codegen/generate.h"
#include "pycomp/fold/fold.h"

static void *run_all_passes(Compilation *compilation, AstNode *tree) {
    if (tree->kind == AST_FUNCTION_TYPE)
        compilation_abandon(compilation, DIAGNOSTIC_VALUE_ERROR,
                            "a FunctionType tree cannot be compiled to code");
    fold_tree(compilation, tree);
    return generate_code(compilation, scopes_build(compilation, tree), tree);
}

static void *run_folding(Compilation *compilation, AstNode *tree) {
    fold_tree(compilation, tree);
    return tree;
}

static void *run_scopes(Compilation *compilation, AstNode *tree) {
    return scopes_build(compilation, tree)->module;
}

const CodeUnit *compile_tree(AstNode *tree, const CompileOptions *options,
                             Diagnostics *diagnostics) {
    return compilation_run(tree, options, diagnostics, run_all_passes);
}

bool compile_fold_only(AstNode *tree, const CompileOptions *options, Diagnostics *diagnostics) {
    return compilation_run(tree, options, diagnostics, run_folding);
}

const Scope *compile_scopes_only(AstNode *tree, const CompileOptions *options,
                                 Diagnostics *diagnostics) {
    return compilation_run(tree, options, diagnostics, run_scopes);
}
