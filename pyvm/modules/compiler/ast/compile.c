/* compile() when it is given a tree, or is asked for one. */
#include "pycomp/compile.h"
#include "lib/ast/validate.h"
#include "pyvm/modules/compiler/ast/ast.h"
#include "pyvm/modules/compiler/ast/classes.h"

int is_syntax_tree(Value value) {
    if (!ast_classes.root || is_exact_str(value)) return 0;
    return value_is_instance(value, ast_classes.root);
}

static AstNode *read_tree(Compilation *compilation, Value tree) {
    static const AstKind roots[] = {[PARSE_EXEC] = AST_MODULE,
                                    [PARSE_EVAL] = AST_EXPRESSION,
                                    [PARSE_SINGLE] = AST_INTERACTIVE,
                                    [PARSE_FUNC_TYPE] = AST_FUNCTION_TYPE};
    AstKind wanted = roots[compilation->request->mode];
    int fits = audit("compile", "vv", tree, NONE)
                   ? value_is_instance(tree, ast_classes.kinds[wanted])
                   : -1;
    if (fits < 0) return NULL;
    if (!fits)
        return raise_error(TypeError, "expected %s node, got %s", ast_kinds[wanted].name,
                           type_short_name(type_of(tree)));
    AstNode *root = ast_from_object(compilation->diagnostics.arena, tree);
    return root && ast_validate(root, &compilation->diagnostics, false) ? root : NULL;
}

static bool wants_folding(const CompileRequest *request) {
    return (request->flags & COMPILE_OPTIMIZED_AST) == COMPILE_OPTIMIZED_AST;
}

static Value convert(Compilation *compilation) {
    const CompileRequest *request = compilation->request;
    Value given = compilation->context;
    AstNode *tree = given ? read_tree(compilation, given) : compilation_parse(compilation);
    if (!tree) return FAILURE;
    if (!(request->flags & COMPILE_ONLY_AST)) return compilation_generate(compilation, tree);
    CompileOptions options = {.optimize = request->optimize,
                              .future_flags = request->flags & COMPILE_FUTURE_FLAGS};
    if (wants_folding(request) && !compile_fold_only(tree, &options, &compilation->diagnostics))
        return FAILURE;
    return ast_to_object(tree);
}

Value compile_with_trees(const CompileRequest *request, Value tree) {
    if (tree && request->flags & COMPILE_ONLY_AST && !wants_folding(request)) return retain(tree);
    return ast_classes_prepare() ? compilation_run(request, convert, tree) : FAILURE;
}
