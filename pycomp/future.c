/* The `from __future__ import` statements that open a module. */
#include "lib/ast/query.h"
#include "pycomp/context.h"

/* Features without a flag have been the rule since before Python 3.7. */
static const struct {
    const char *name;
    uint32_t flag;
} features[] = {
    {"nested_scopes"},    {"generators"},
    {"division"},         {"absolute_import"},
    {"with_statement"},   {"print_function"},
    {"unicode_literals"}, {"barry_as_FLUFL", CO_FUTURE_BARRY_AS_BDFL},
    {"generator_stop"},   {"annotations", CO_FUTURE_ANNOTATIONS},
};

static uint32_t flag_of(Compiler *compiler, const AstNode *alias) {
    Text name = alias->alias.name;
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (text_is(name, features[i].name)) return features[i].flag;
    if (text_is(name, "braces")) compiler_fail(compiler, alias->span, "not a chance");
    compiler_fail(compiler, alias->span, "future feature %.*s is not defined", TEXT_ARG(name));
}

bool is_future_import(const AstNode *statement) {
    return statement->kind == AST_IMPORT_FROM && statement->import_from.level <= 0 &&
           text_is(statement->import_from.module, "__future__");
}

void read_future_imports(Compiler *compiler, const AstNode *tree) {
    compiler->future_flags = compiler->options->future_flags;
    compiler->last_future = NOWHERE;
    if (tree->kind != AST_MODULE && tree->kind != AST_INTERACTIVE) return;
    AstList body = tree->kind == AST_MODULE ? tree->module.body : tree->interactive.body;
    body = ast_list_from(body, ast_docstring(body) != NULL);
    AST_EACH (statement, body) {
        if (!is_future_import(statement)) return;
        AST_EACH (alias, statement->import_from.names)
            compiler->future_flags |= flag_of(compiler, alias);
        compiler->last_future = statement->span;
    }
}
