/* Simple statements, `if` and the loops. */
#include <stdlib.h>

#include "pycomp/codegen/generator.h"

static void generate_if(Generator *generator, const AstNode *node) {
    Label otherwise = label_new(generator), end = label_new(generator);
    generate_jump_if(generator, node->if_.test, false, otherwise);
    generate_statements(generator, node->if_.body);
    if (node->if_.orelse.count) emit_glue_jump(generator, end);
    label_place(generator, otherwise);
    generate_statements(generator, node->if_.orelse);
    label_place(generator, end);
}

/* The test stands both before the body and after it, so that a round takes one jump. */
static void generate_while(Generator *generator, const AstNode *node) {
    Region loop = {REGION_WHILE, node->span, label_new(generator), label_new(generator)};
    Label body = label_new(generator), otherwise = label_new(generator);
    label_place(generator, loop.on_continue);
    region_enter(generator, &loop);
    generate_jump_if(generator, node->while_.test, false, otherwise);
    label_place(generator, body);
    generate_statements(generator, node->while_.body);
    generator->repeating++;
    generate_jump_if(generator, node->while_.test, true, body);
    generator->repeating--;
    region_leave(generator);
    label_place(generator, otherwise);
    generate_statements(generator, node->while_.orelse);
    label_place(generator, loop.on_break);
}

/* For and AsyncFor */
static void generate_for(Generator *generator, const AstNode *node) {
    const AstForFields *fields = &node->for_;
    bool is_async = node->kind == AST_ASYNC_FOR;
    if (is_async) require_async(generator, node, "async for");
    Region loop = {REGION_FOR, node->span, label_new(generator), label_new(generator)};
    Label exhausted = label_new(generator);
    region_enter(generator, &loop);
    generate_expression(generator, fields->iter);
    emit(generator, fields->iter->span, is_async ? OP_GET_AITER : OP_GET_ITER);
    label_place(generator, loop.on_continue);
    if (is_async) {
        emit_async_next(generator, node->span, exhausted);
    } else {
        emit_with(generator, fields->iter->span, OP_FOR_ITER, exhausted);
        emit(generator, fields->target->span, OP_NOP);
    }
    generate_expression(generator, fields->target);
    generate_statements(generator, fields->body);
    emit_with(generator, NOWHERE, OP_JUMP, loop.on_continue);
    region_leave(generator);
    label_place(generator, exhausted);
    if (is_async) {
        emit(generator, fields->iter->span, OP_END_ASYNC_FOR);
    } else {
        emit(generator, NOWHERE, OP_END_FOR);
        emit(generator, NOWHERE, OP_POP_TOP);
    }
    generate_statements(generator, fields->orelse);
    label_place(generator, loop.on_break);
}

static void generate_assignment(Generator *generator, const AstNode *node) {
    AstList targets = node->assign.targets;
    generate_expression(generator, node->assign.value);
    for (size_t i = 0; i < targets.count; i++) {
        if (i + 1 < targets.count) emit_with(generator, node->span, OP_COPY, 1);
        generate_expression(generator, targets.items[i]);
    }
}

/* Evaluates an expression, or the parts of an index, only for its effects. */
static void generate_and_drop(Generator *generator, const AstNode *node, bool is_index) {
    if (!node) return;
    compiler_check_depth(generator->compiler);
    if (is_index && node->kind == AST_SLICE) {
        generate_and_drop(generator, node->slice.lower, false);
        generate_and_drop(generator, node->slice.upper, false);
        generate_and_drop(generator, node->slice.step, false);
    } else if (is_index && node->kind == AST_TUPLE) {
        AST_EACH (item, node->tuple.elts)
            generate_and_drop(generator, item, true);
    } else {
        generate_expression(generator, node);
        emit(generator, node->span, OP_POP_TOP);
    }
}

static void generate_annotated_target(Generator *generator, const AstNode *node) {
    const AstNode *target = node->ann_assign.target;
    if (node->ann_assign.value) {
        generate_expression(generator, node->ann_assign.value);
        generate_expression(generator, target);
    } else if (target->kind == AST_NAME) {
        check_assignable(generator, node->span, target->name.id);
    } else if (target->kind == AST_ATTRIBUTE) {
        check_assignable(generator, node->span, target->attribute.attr);
        generate_and_drop(generator, target->attribute.value, false);
    } else if (target->kind == AST_SUBSCRIPT) {
        generate_and_drop(generator, target->subscript.value, false);
        generate_and_drop(generator, target->subscript.slice, true);
    }
}

/* Only modules and classes evaluate annotations, and they keep only those of plain names. */
static void generate_annotated_assignment(Generator *generator, const AstNode *node) {
    const AstAnnAssignFields *assignment = &node->ann_assign;
    const Scope *scope = generator->unit->scope;
    generate_annotated_target(generator, node);
    if (scope_is_function_like(scope)) return;
    bool is_deferred = compiler_defers_annotations(generator->compiler);
    if (!assignment->simple) {
        if (!is_deferred) generate_and_drop(generator, assignment->annotation, false);
        return;
    }
    if (is_deferred)
        generate_annotation(generator, node->span, assignment->annotation);
    else
        generate_expression(generator, assignment->annotation);
    emit_named(generator, node->span, OP_LOAD_NAME, TEXT("__annotations__"), 0);
    emit_constant(generator, node->span,
                  scope_mangle(generator->compiler, scope, assignment->target->name.id));
    emit(generator, node->span, OP_STORE_SUBSCR);
}

static void generate_raise(Generator *generator, const AstNode *node) {
    const AstRaiseFields *raise = &node->raise;
    if (raise->exc) generate_expression(generator, raise->exc);
    if (raise->cause) generate_expression(generator, raise->cause);
    emit_with(generator, node->span, OP_RAISE_VARARGS, !!raise->exc + !!raise->cause);
}

static void generate_assert(Generator *generator, const AstNode *node) {
    warn_about_assertion(generator, node);
    if (generator->compiler->options->optimize) return;
    Label end = label_new(generator);
    generate_jump_if(generator, node->assert_.test, true, end);
    emit(generator, node->span, OP_LOAD_ASSERTION_ERROR);
    if (node->assert_.msg) {
        generate_expression(generator, node->assert_.msg);
        emit(generator, node->span, OP_CALL);
    }
    emit_with(generator, node->assert_.test->span, OP_RAISE_VARARGS, 1);
    label_place(generator, end);
}

static void generate_import(Generator *generator, AstSpan span, const AstAliasFields *alias) {
    emit_integer(generator, span, 0);
    emit_none(generator, span);
    emit_named(generator, span, OP_IMPORT_NAME, alias->name, 0);
    Text rest = alias->name, package = text_split(&rest, '.');
    bool descends = alias->asname.data && rest.length;
    while (descends && rest.length) {
        emit_named(generator, span, OP_IMPORT_FROM, text_split(&rest, '.'), 0);
        if (!rest.length) break;
        emit_with(generator, span, OP_SWAP, 2);
        emit(generator, span, OP_POP_TOP);
    }
    emit_name(generator, span, alias->asname.data ? alias->asname : package, AST_STORE);
    if (descends) emit(generator, span, OP_POP_TOP);
}

static void generate_import_from(Generator *generator, const AstNode *node) {
    const AstImportFromFields *import = &node->import_from;
    AstSpan span = node->span;
    Text *names = ARENA_ARRAY(generator->arena, Text, import->names.count);
    for (size_t i = 0; i < import->names.count; i++)
        names[i] = import->names.items[i]->alias.name;
    emit_integer(generator, span, import->level == AST_NO_INT ? 0 : import->level);
    emit_texts(generator, span, names, import->names.count);
    emit_named(generator, span, OP_IMPORT_NAME, import->module.data ? import->module : TEXT(""), 0);
    if (text_is(names[0], "*")) {
        emit_with(generator, span, OP_CALL_INTRINSIC_1, INTRINSIC_IMPORT_STAR);
        emit(generator, NOWHERE, OP_POP_TOP);
        return;
    }
    AST_EACH (alias, import->names) {
        Text name = alias->alias.name, asname = alias->alias.asname;
        emit_named(generator, span, OP_IMPORT_FROM, name, 0);
        emit_name(generator, span, asname.data ? asname : name, AST_STORE);
    }
    emit(generator, span, OP_POP_TOP);
}

static void generate_expression_statement(Generator *generator, const AstNode *node) {
    bool prints = generator->is_interactive && generator->unit->kind == UNIT_MODULE;
    if (!prints && node->expr.value->kind == AST_CONSTANT) {
        emit(generator, node->span, OP_NOP);
        return;
    }
    generate_expression(generator, node->expr.value);
    if (prints) emit_with(generator, node->span, OP_CALL_INTRINSIC_1, INTRINSIC_PRINT);
    emit(generator, NOWHERE, OP_POP_TOP);
}

static void generate_statement(Generator *generator, const AstNode *node) {
    switch (node->kind) {
    case AST_EXPR: generate_expression_statement(generator, node); break;
    case AST_ASSIGN: generate_assignment(generator, node); break;
    case AST_AUG_ASSIGN: generate_augmented_assignment(generator, node); break;
    case AST_ANN_ASSIGN: generate_annotated_assignment(generator, node); break;
    case AST_DELETE: generate_expressions(generator, node->delete.targets); break;
    case AST_FUNCTION_DEF:
    case AST_ASYNC_FUNCTION_DEF: generate_function(generator, node); break;
    case AST_CLASS_DEF: generate_class(generator, node); break;
    case AST_TYPE_ALIAS: generate_type_alias(generator, node); break;
    case AST_IF: generate_if(generator, node); break;
    case AST_WHILE: generate_while(generator, node); break;
    case AST_FOR:
    case AST_ASYNC_FOR: generate_for(generator, node); break;
    case AST_RETURN: generate_return(generator, node); break;
    case AST_BREAK:
    case AST_CONTINUE: generate_loop_jump(generator, node); break;
    case AST_WITH:
    case AST_ASYNC_WITH: generate_with(generator, node, 0); break;
    case AST_TRY:
    case AST_TRY_STAR: generate_try(generator, node); break;
    case AST_MATCH: generate_match(generator, node); break;
    case AST_RAISE: generate_raise(generator, node); break;
    case AST_ASSERT: generate_assert(generator, node); break;
    case AST_IMPORT:
        AST_EACH (alias, node->import.names)
            generate_import(generator, node->span, &alias->alias);
        break;
    case AST_IMPORT_FROM: generate_import_from(generator, node); break;
    case AST_PASS: emit(generator, node->span, OP_NOP); break;
    case AST_GLOBAL:
    case AST_NONLOCAL: break; /* they have done their work in the scopes */
    case AST_OUTSIDE_STMT: abort();
    }
}

void generate_statements(Generator *generator, AstList statements) {
    compiler_check_depth(generator->compiler);
    AST_EACH (node, statements)
        generate_statement(generator, node);
}
