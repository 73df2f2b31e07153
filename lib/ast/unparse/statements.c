/* Statements as source. Each one starts its own line, so the text ends without a newline. */
#include <stdlib.h>

#include "lib/ast/unparse/unparser.h"

enum { INDENT = 4 };

static void put_statements(Unparser *unparser, AstList statements);

static void end_line(Unparser *unparser) {
    if (unparser->out->length) put(unparser, "\n");
}

static void start_line(Unparser *unparser, const char *text) {
    end_line(unparser);
    buffer_append_repeated(unparser->out, ' ', INDENT * unparser->indent);
    put(unparser, text);
}

static void put_type_comment(Unparser *unparser, const AstNode *node, Text comment) {
    AST_EACH (ignore, unparser->type_ignores) {
        if (ignore->type_ignore.lineno != node->span.line) continue;
        put(unparser, " # type: ignore");
        put_text(unparser, ignore->type_ignore.tag);
        return;
    }
    if (comment.length) put(unparser, " # type: ");
    put_text(unparser, comment);
}

static void put_documented(Unparser *unparser, AstList body) {
    const AstNode *docstring = ast_docstring(body);
    if (docstring) {
        start_line(unparser, text_is(docstring->constant.kind, "u") ? "u" : "");
        put_docstring(unparser, docstring->constant.value->text);
    }
    put_statements(unparser, ast_list_from(body, docstring != NULL));
}

static void put_indented(Unparser *unparser, AstList body, bool is_documented) {
    unparser->indent++;
    if (is_documented)
        put_documented(unparser, body);
    else
        put_statements(unparser, body);
    unparser->indent--;
}

static void put_block(Unparser *unparser, AstList body) {
    put(unparser, ":");
    put_indented(unparser, body, false);
}

static void put_clause(Unparser *unparser, const char *keyword, AstList body) {
    if (!body.count) return;
    start_line(unparser, keyword);
    put_block(unparser, body);
}

static void put_type_parameters(Unparser *unparser, AstList parameters) {
    for (size_t i = 0; i < parameters.count; i++) {
        const AstNode *node = parameters.items[i];
        put(unparser, i ? ", " : "[");
        put(unparser, node->kind == AST_TYPE_VAR ? "" : node->kind == AST_PARAM_SPEC ? "**" : "*");
        put_text(unparser, node->type_var.name);
        if (node->kind == AST_TYPE_VAR) put_optional(unparser, ": ", node->type_var.bound);
        put_optional(unparser, " = ",
                     node->kind == AST_TYPE_VAR ? node->type_var.default_value
                                                : node->param_spec.default_value);
    }
    if (parameters.count) put(unparser, "]");
}

static void start_definition(Unparser *unparser, AstList decorators, const char *keyword, Text name,
                             AstList type_parameters) {
    end_line(unparser);
    AST_EACH (decorator, decorators) {
        start_line(unparser, "@");
        put_optional(unparser, "", decorator);
    }
    start_line(unparser, keyword);
    put_text(unparser, name);
    put_type_parameters(unparser, type_parameters);
}

static void put_function(Unparser *unparser, const AstNode *node) {
    const AstFunctionDefFields *function = &node->function_def;
    start_definition(unparser, function->decorator_list,
                     node->kind == AST_FUNCTION_DEF ? "def " : "async def ", function->name,
                     function->type_params);
    put(unparser, "(");
    put_parameters(unparser, &function->args->arguments);
    put(unparser, ")");
    put_optional(unparser, " -> ", function->returns);
    put(unparser, ":");
    put_type_comment(unparser, node, function->type_comment);
    put_indented(unparser, function->body, true);
}

static void put_class(Unparser *unparser, const AstClassDefFields *class) {
    start_definition(unparser, class->decorator_list, "class ", class->name, class->type_params);
    if (class->bases.count || class->keywords.count)
        put_call_arguments(unparser, class->bases, class->keywords);
    put(unparser, ":");
    put_indented(unparser, class->body, true);
}

static void put_if(Unparser *unparser, const AstNode *node) {
    for (const char *keyword = "if ";; keyword = "elif ") {
        AstList orelse = node->if_.orelse;
        start_line(unparser, keyword);
        put_optional(unparser, "", node->if_.test);
        put_block(unparser, node->if_.body);
        if (orelse.count != 1 || orelse.items[0]->kind != AST_IF) break;
        node = orelse.items[0];
    }
    put_clause(unparser, "else", node->if_.orelse);
}

static void put_for(Unparser *unparser, const AstNode *node) {
    start_line(unparser, node->kind == AST_FOR ? "for " : "async for ");
    put_expression(unparser, node->for_.target, BINDS_TUPLE);
    put_optional(unparser, " in ", node->for_.iter);
    put(unparser, ":");
    put_type_comment(unparser, node, node->for_.type_comment);
    put_indented(unparser, node->for_.body, false);
    put_clause(unparser, "else", node->for_.orelse);
}

static void put_with(Unparser *unparser, const AstNode *node) {
    size_t count = 0;
    start_line(unparser, node->kind == AST_WITH ? "with " : "async with ");
    AST_EACH (item, node->with.items) {
        put_comma(unparser, &count);
        put_optional(unparser, "", item->withitem.context_expr);
        put_optional(unparser, " as ", item->withitem.optional_vars);
    }
    put(unparser, ":");
    put_type_comment(unparser, node, node->with.type_comment);
    put_indented(unparser, node->with.body, false);
}

static void put_as(Unparser *unparser, Text name) {
    if (name.length) put(unparser, " as ");
    put_text(unparser, name);
}

static void put_try(Unparser *unparser, const AstNode *node) {
    put_clause(unparser, "try", node->try.body);
    AST_EACH (handler, node->try.handlers) {
        start_line(unparser, node->kind == AST_TRY ? "except" : "except*");
        put_optional(unparser, " ", handler->except_handler.type);
        put_as(unparser, handler->except_handler.name);
        put_block(unparser, handler->except_handler.body);
    }
    put_clause(unparser, "else", node->try.orelse);
    put_clause(unparser, "finally", node->try.finalbody);
}

static void put_match(Unparser *unparser, const AstMatchFields *match) {
    start_line(unparser, "match ");
    put_optional(unparser, "", match->subject);
    put(unparser, ":");
    unparser->indent++;
    AST_EACH (branch, match->cases) {
        start_line(unparser, "case ");
        put_pattern(unparser, branch->match_case.pattern, BINDS_TEST);
        put_optional(unparser, " if ", branch->match_case.guard);
        put_block(unparser, branch->match_case.body);
    }
    unparser->indent--;
}

static void put_import(Unparser *unparser, AstList aliases) {
    size_t count = 0;
    put(unparser, "import ");
    AST_EACH (alias, aliases) {
        put_comma(unparser, &count);
        put_text(unparser, alias->alias.name);
        put_as(unparser, alias->alias.asname);
    }
}

static void put_import_from(Unparser *unparser, const AstImportFromFields *import) {
    put(unparser, "from ");
    buffer_append_repeated(unparser->out, '.', import->level > 0 ? (size_t)import->level : 0);
    put_text(unparser, import->module);
    put(unparser, " ");
    put_import(unparser, import->names);
}

static void put_declaration(Unparser *unparser, const char *keyword, AstNames names) {
    for (size_t i = 0; i < names.count; i++) {
        put(unparser, i ? ", " : keyword);
        put_text(unparser, names.items[i]);
    }
}

static void put_assignment(Unparser *unparser, const AstNode *node) {
    AST_EACH (target, node->assign.targets) {
        put_expression(unparser, target, BINDS_TUPLE);
        put(unparser, " = ");
    }
    put_optional(unparser, "", node->assign.value);
    put_type_comment(unparser, node, node->assign.type_comment);
}

static void put_annotated(Unparser *unparser, const AstAnnAssignFields *assignment) {
    bool is_wrapped = !assignment->simple && assignment->target->kind == AST_NAME;
    put_optional(unparser, is_wrapped ? "(" : "", assignment->target);
    put_optional(unparser, is_wrapped ? "): " : ": ", assignment->annotation);
    put_optional(unparser, " = ", assignment->value);
}

static void put_simple(Unparser *unparser, const AstNode *node) {
    start_line(unparser, "");
    switch (node->kind) {
    case AST_EXPR: put_expression(unparser, node->expr.value, BINDS_YIELD); break;
    case AST_ASSIGN: put_assignment(unparser, node); break;
    case AST_ANN_ASSIGN: put_annotated(unparser, &node->ann_assign); break;
    case AST_AUG_ASSIGN:
        put_optional(unparser, "", node->aug_assign.target);
        buffer_format(unparser->out, " %s= ", operator_symbol(node->aug_assign.op));
        put_optional(unparser, "", node->aug_assign.value);
        break;
    case AST_TYPE_ALIAS:
        put_optional(unparser, "type ", node->type_alias.name);
        put_type_parameters(unparser, node->type_alias.type_params);
        put_optional(unparser, " = ", node->type_alias.value);
        break;
    case AST_RETURN:
        put(unparser, "return");
        put_optional(unparser, " ", node->return_.value);
        break;
    case AST_RAISE:
        put(unparser, "raise");
        put_optional(unparser, " ", node->raise.exc);
        put_optional(unparser, " from ", node->raise.cause);
        break;
    case AST_ASSERT:
        put_optional(unparser, "assert ", node->assert_.test);
        put_optional(unparser, ", ", node->assert_.msg);
        break;
    case AST_DELETE:
        put(unparser, "del ");
        put_expressions(unparser, node->delete.targets);
        break;
    case AST_IMPORT: put_import(unparser, node->import.names); break;
    case AST_IMPORT_FROM: put_import_from(unparser, &node->import_from); break;
    case AST_GLOBAL: put_declaration(unparser, "global ", node->global.names); break;
    case AST_NONLOCAL: put_declaration(unparser, "nonlocal ", node->nonlocal.names); break;
    case AST_BREAK: put(unparser, "break"); break;
    case AST_CONTINUE: put(unparser, "continue"); break;
    case AST_PASS: put(unparser, "pass"); break;
    default: abort();
    }
}

static void put_statement(Unparser *unparser, const AstNode *node) {
    switch (node->kind) {
    case AST_FUNCTION_DEF:
    case AST_ASYNC_FUNCTION_DEF: put_function(unparser, node); break;
    case AST_CLASS_DEF: put_class(unparser, &node->class_def); break;
    case AST_IF: put_if(unparser, node); break;
    case AST_FOR:
    case AST_ASYNC_FOR: put_for(unparser, node); break;
    case AST_WHILE:
        start_line(unparser, "while ");
        put_optional(unparser, "", node->while_.test);
        put_block(unparser, node->while_.body);
        put_clause(unparser, "else", node->while_.orelse);
        break;
    case AST_WITH:
    case AST_ASYNC_WITH: put_with(unparser, node); break;
    case AST_TRY:
    case AST_TRY_STAR: put_try(unparser, node); break;
    case AST_MATCH: put_match(unparser, &node->match); break;
    default: put_simple(unparser, node);
    }
}

static void put_statements(Unparser *unparser, AstList statements) {
    if (unparser_must_stop(unparser)) return;
    AST_EACH (node, statements)
        put_statement(unparser, node);
}

bool ast_unparse(Buffer *out, const AstNode *tree) {
    Unparser unparser = {out};
    switch (tree->kind) {
    case AST_MODULE:
        unparser.type_ignores = tree->module.type_ignores;
        put_documented(&unparser, tree->module.body);
        break;
    case AST_INTERACTIVE: put_statements(&unparser, tree->interactive.body); break;
    case AST_EXPRESSION: put_optional(&unparser, "", tree->expression.body); break;
    default:
        put(&unparser, "(");
        put_expressions(&unparser, tree->function_type.argtypes);
        put_optional(&unparser, ") -> ", tree->function_type.returns);
    }
    return !unparser.is_too_deep;
}
