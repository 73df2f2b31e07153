/* `try` and `with`. While a handler runs, the exception that was being handled before lies on the
 * stack, and a second handler puts it back if the first one raises. */
#include "pycomp/codegen/generator.h"

/* Starts a handler at `label`. Returns the label for emit_restoring_handler(). */
static Label begin_handling(Generator *generator, AstSpan span, Label label) {
    Label restore = label_new(generator);
    label_place(generator, label);
    emit_with(generator, span, OP_SETUP_CLEANUP, restore);
    emit(generator, span, OP_PUSH_EXC_INFO);
    return restore;
}

static void end_handling(Generator *generator) {
    emit(generator, NOWHERE, OP_POP_BLOCK);
    emit(generator, NOWHERE, OP_POP_EXCEPT);
}

static void emit_restoring_handler(Generator *generator, Label label) {
    label_place(generator, label);
    emit_with(generator, NOWHERE, OP_COPY, 3);
    emit(generator, NOWHERE, OP_POP_EXCEPT);
    emit_with(generator, NOWHERE, OP_RERAISE, 1);
}

static void generate_in_region(Generator *generator, Region region, AstList body) {
    region_enter(generator, &region);
    generate_statements(generator, body);
    region_leave(generator);
}

/* Returns the label that an exception goes to. */
static Label generate_guarded_body(Generator *generator, const AstNode *node) {
    Label on_error = label_new(generator);
    emit_with(generator, node->span, OP_SETUP_FINALLY, on_error);
    generate_in_region(generator, (Region){REGION_TRY_EXCEPT, node->span}, node->try.body);
    emit(generator, NOWHERE, OP_POP_BLOCK);
    return on_error;
}

/* Binds or drops the exception on the stack, and runs the clause's body. If there is an `on_error`,
 * it guards the body. */
static void generate_clause_body(Generator *generator, const AstNode *clause, Label on_error) {
    Text name = clause->except_handler.name;
    if (name.data)
        emit_name(generator, clause->span, name, AST_STORE);
    else
        emit(generator, clause->span, OP_POP_TOP);
    if (on_error != NO_LABEL) emit_with(generator, clause->span, OP_SETUP_CLEANUP, on_error);
    generate_in_region(generator, (Region){REGION_HANDLER, clause->span, .name = name},
                       clause->except_handler.body);
    if (on_error != NO_LABEL) emit(generator, NOWHERE, OP_POP_BLOCK);
}

static void unbind_exception(Generator *generator, const AstNode *clause) {
    if (clause->except_handler.name.data)
        emit_unbind(generator, NOWHERE, clause->except_handler.name);
}

static void generate_except_clause(Generator *generator, const AstNode *clause, Label end) {
    Label no_match = label_new(generator);
    Label on_error = clause->except_handler.name.data ? label_new(generator) : NO_LABEL;
    if (clause->except_handler.type) {
        generate_expression(generator, clause->except_handler.type);
        emit(generator, clause->span, OP_CHECK_EXC_MATCH);
        emit_with(generator, clause->span, OP_POP_JUMP_IF_FALSE, no_match);
    }
    generate_clause_body(generator, clause, on_error);
    end_handling(generator);
    unbind_exception(generator, clause);
    emit_glue_jump(generator, end);
    if (on_error != NO_LABEL) {
        label_place(generator, on_error);
        unbind_exception(generator, clause);
        emit_with(generator, NOWHERE, OP_RERAISE, 1);
    }
    label_place(generator, no_match);
}

static void generate_try_except(Generator *generator, const AstNode *node) {
    AstList clauses = node->try.handlers;
    Label end = label_new(generator), on_error = generate_guarded_body(generator, node);
    generate_statements(generator, node->try.orelse);
    emit_glue_jump(generator, end);
    Label restore = begin_handling(generator, NOWHERE, on_error);
    Region region = {REGION_PLAIN, node->span};
    region_enter(generator, &region);
    AST_EACH (clause, clauses) {
        if (!clause->except_handler.type && clause != clauses.items[clauses.count - 1])
            generator_fail(generator, clause->span, "default 'except:' must be last");
        generate_except_clause(generator, clause, end);
    }
    region_leave(generator);
    emit(generator, NOWHERE, OP_RERAISE);
    emit_restoring_handler(generator, restore);
    label_place(generator, end);
}

/* The stack holds the original exception, a list of what clauses have raised, and what is still
 * unmatched. */
static void generate_star_clause(Generator *generator, const AstNode *clause) {
    Label no_match = label_new(generator), on_error = label_new(generator);
    Label handled = label_new(generator), end = label_new(generator);
    generate_expression(generator, clause->except_handler.type);
    emit(generator, clause->span, OP_CHECK_EG_MATCH);
    emit_with(generator, clause->span, OP_COPY, 1);
    emit_with(generator, clause->span, OP_POP_JUMP_IF_NONE, no_match);
    generate_clause_body(generator, clause, on_error);
    unbind_exception(generator, clause);
    emit_glue_jump(generator, handled);

    label_place(generator, on_error);
    unbind_exception(generator, clause);
    emit_with(generator, NOWHERE, OP_LIST_APPEND, 3);
    emit(generator, NOWHERE, OP_POP_TOP);
    emit_glue_jump(generator, end);

    label_place(generator, handled);
    emit(generator, NOWHERE, OP_NOP);
    emit_glue_jump(generator, end);

    label_place(generator, no_match);
    emit(generator, clause->span, OP_POP_TOP);
    label_place(generator, end);
}

/* Raises what the clauses raised, together with what none of them matched, if there is any. */
static void raise_leftovers(Generator *generator, Label end) {
    Label combine = label_new(generator), raise = label_new(generator);
    emit_with(generator, NOWHERE, OP_LIST_APPEND, 1);
    emit_glue_jump(generator, combine);
    label_place(generator, combine);
    emit_with(generator, NOWHERE, OP_CALL_INTRINSIC_2, INTRINSIC_PREP_RERAISE_STAR);
    emit_with(generator, NOWHERE, OP_COPY, 1);
    emit_with(generator, NOWHERE, OP_POP_JUMP_IF_NOT_NONE, raise);
    emit(generator, NOWHERE, OP_POP_TOP);
    end_handling(generator);
    emit_glue_jump(generator, end);
    label_place(generator, raise);
    emit(generator, NOWHERE, OP_POP_BLOCK);
    emit_with(generator, NOWHERE, OP_SWAP, 2);
    emit(generator, NOWHERE, OP_POP_EXCEPT);
    emit(generator, NOWHERE, OP_RERAISE);
}

static void generate_try_except_star(Generator *generator, const AstNode *node) {
    AstList clauses = node->try.handlers;
    Label otherwise = label_new(generator), end = label_new(generator);
    Label on_error = generate_guarded_body(generator, node);
    emit_glue_jump(generator, otherwise);
    Label restore = begin_handling(generator, NOWHERE, on_error);
    Region region = {REGION_STAR_HANDLERS, node->span};
    region_enter(generator, &region);
    emit(generator, clauses.items[0]->span, OP_BUILD_LIST);
    emit_with(generator, clauses.items[0]->span, OP_COPY, 2);
    AST_EACH (clause, clauses) {
        if (!clause->except_handler.type)
            generator_fail(generator, clause->span, "expected one or more exception types");
        generate_star_clause(generator, clause);
    }
    region_leave(generator);
    raise_leftovers(generator, end);
    emit_restoring_handler(generator, restore);
    label_place(generator, otherwise);
    generate_statements(generator, node->try.orelse);
    label_place(generator, end);
}

static void generate_without_finally(Generator *generator, const AstNode *node) {
    if (!node->try.handlers.count)
        generate_statements(generator, node->try.body);
    else if (node->kind == AST_TRY)
        generate_try_except(generator, node);
    else
        generate_try_except_star(generator, node);
}

/* Try and TryStar */
void generate_try(Generator *generator, const AstNode *node) {
    AstList final_body = node->try.finalbody;
    if (!final_body.count) {
        generate_without_finally(generator, node);
        return;
    }
    Label on_error = label_new(generator), end = label_new(generator);
    Region region = {REGION_TRY_FINALLY, node->span, .final_body = final_body};
    emit_with(generator, node->span, OP_SETUP_FINALLY, on_error);
    region_enter(generator, &region);
    generate_without_finally(generator, node);
    region_leave(generator);
    emit(generator, NOWHERE, OP_POP_BLOCK);
    generate_statements(generator, final_body);
    emit_glue_jump(generator, end);

    Label restore = begin_handling(generator, NOWHERE, on_error);
    generator->repeating++;
    generate_in_region(generator, (Region){REGION_FINALLY, NOWHERE}, final_body);
    generator->repeating--;
    emit(generator, NOWHERE, OP_RERAISE);
    emit_restoring_handler(generator, restore);
    label_place(generator, end);
}

/* Calls __exit__ with the exception, which goes on unless the result is true. */
static void generate_exit_on_error(Generator *generator, AstSpan span, bool is_async,
                                   Label on_error, Label end) {
    Label suppress = label_new(generator), restore = begin_handling(generator, span, on_error);
    emit(generator, span, OP_WITH_EXCEPT_START);
    if (is_async) emit_await(generator, span, AWAIT_EXIT);
    emit(generator, NOWHERE, OP_TO_BOOL);
    emit_with(generator, NOWHERE, OP_POP_JUMP_IF_TRUE, suppress);
    emit_with(generator, NOWHERE, OP_RERAISE, 2);
    label_place(generator, suppress);
    emit(generator, NOWHERE, OP_POP_TOP);
    end_handling(generator);
    emit(generator, NOWHERE, OP_POP_TOP);
    emit(generator, NOWHERE, OP_POP_TOP);
    emit_glue_jump(generator, end);
    emit_restoring_handler(generator, restore);
}

/* With and AsyncWith, from item number `item` inwards. */
void generate_with(Generator *generator, const AstNode *node, size_t item) {
    const AstWithitemFields *manager = &node->with.items.items[item]->withitem;
    bool is_async = node->kind == AST_ASYNC_WITH;
    AstSpan span = manager->context_expr->span;
    Label on_error = label_new(generator), end = label_new(generator);
    if (is_async) require_async(generator, node, "async with");
    generate_expression(generator, manager->context_expr);
    emit(generator, span, is_async ? OP_BEFORE_ASYNC_WITH : OP_BEFORE_WITH);
    if (is_async) emit_await(generator, span, AWAIT_ENTER);
    emit_with(generator, span, OP_SETUP_WITH, on_error);

    Region region = {is_async ? REGION_ASYNC_WITH : REGION_WITH, span};
    region_enter(generator, &region);
    if (manager->optional_vars)
        generate_expression(generator, manager->optional_vars);
    else
        emit(generator, span, OP_POP_TOP);
    if (item + 1 < node->with.items.count)
        generate_with(generator, node, item + 1);
    else
        generate_statements(generator, node->with.body);
    region_leave(generator);

    emit(generator, is_async ? span : NOWHERE, OP_POP_BLOCK);
    emit_normal_exit(generator, span, is_async);
    emit_with(generator, span, OP_JUMP, end);
    generate_exit_on_error(generator, span, is_async, on_error, end);
    label_place(generator, end);
}
