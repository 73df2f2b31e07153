/* SyntaxWarnings for code that is legal but almost surely a slip. */
#include "pycomp/codegen/generator.h"

/* The name of the type that an expression is sure to have, or NULL. */
static const char *known_type(const AstNode *node) {
    switch (node->kind) {
    case AST_CONSTANT: return constant_type_name(node->constant.value);
    case AST_TUPLE: return "tuple";
    case AST_LIST:
    case AST_LIST_COMP: return "list";
    case AST_DICT:
    case AST_DICT_COMP: return "dict";
    case AST_SET:
    case AST_SET_COMP: return "set";
    case AST_GENERATOR_EXP: return "generator";
    case AST_LAMBDA: return "function";
    case AST_JOINED_STR:
    case AST_FORMATTED_VALUE: return "str";
    default: return NULL;
    }
}

static bool is_among(const char *type, const char *const *types) {
    for (; *types; types++)
        if (strcmp(type, *types) == 0) return true;
    return false;
}

#define IS_AMONG(type, ...) is_among(type, (const char *const[]){__VA_ARGS__, NULL})

/* Whether it is a constant that may have several copies. */
static bool is_value_literal(const AstNode *node) {
    if (node->kind != AST_CONSTANT) return false;
    ConstantKind kind = node->constant.value->kind;
    return kind != CONSTANT_NONE && kind != CONSTANT_BOOL && kind != CONSTANT_ELLIPSIS;
}

static void check_identity(Compiler *compiler, const AstNode *node) {
    const AstNode *left = node->compare.left;
    for (size_t i = 0; i < node->compare.ops.count; i++) {
        AstKind op = node->compare.ops.items[i];
        const AstNode *right = node->compare.comparators.items[i];
        const AstNode *literal = is_value_literal(left) ? left : right;
        if ((op == AST_IS || op == AST_IS_NOT) && is_value_literal(literal)) {
            compiler_warn(compiler, node->span, "\"%s\" with '%s' literal. Did you mean \"%s\"?",
                          op == AST_IS ? "is" : "is not", known_type(literal),
                          op == AST_IS ? "==" : "!=");
            return;
        }
        left = right;
    }
}

static void check_callee(Compiler *compiler, const AstNode *callee) {
    const char *type = known_type(callee);
    if (type && callee->kind != AST_LAMBDA)
        compiler_warn(compiler, callee->span,
                      "'%s' object is not callable; perhaps you missed a comma?", type);
}

static void check_subscript(Compiler *compiler, const AstNode *node) {
    const AstNode *container = node->subscript.value;
    const char *type = known_type(container), *index = known_type(node->subscript.slice);
    if (!type || IS_AMONG(type, "dict")) return;
    if (!IS_AMONG(type, "str", "bytes", "tuple", "list"))
        compiler_warn(compiler, container->span,
                      "'%s' object is not subscriptable; perhaps you missed a comma?", type);
    else if (index && !IS_AMONG(index, "int", "bool"))
        compiler_warn(compiler, container->span,
                      "%s indices must be integers or slices, not %s; perhaps you missed a comma?",
                      type, index);
}

/* Compare, Call, and a Subscript that is loaded */
void warn_about_expression(Generator *generator, const AstNode *node) {
    if (generator->repeating) return;
    if (node->kind == AST_COMPARE)
        check_identity(generator->compiler, node);
    else if (node->kind == AST_CALL)
        check_callee(generator->compiler, node->call.func);
    else
        check_subscript(generator->compiler, node);
}

void warn_about_assertion(Generator *generator, const AstNode *node) {
    const AstNode *test = node->assert_.test;
    bool is_filled_tuple = (test->kind == AST_TUPLE && test->tuple.elts.count) ||
                           (ast_is_constant(test, CONSTANT_TUPLE) && test->constant.value->count);
    if (is_filled_tuple && !generator->repeating)
        compiler_warn(generator->compiler, node->span,
                      "assertion is always true, perhaps remove parentheses?");
}
