/* Comprehensions and generator expressions. Most comprehensions run in the frame around them: the
 * values that their variables hide wait on the stack, and are put back however the loop ends. */
#include "pycomp/codegen/generator.h"

static void generate_clauses(Generator *generator, const AstNode *node, size_t index, int depth);

static void generate_iterator(Generator *generator, const AstComprehensionFields *clause) {
    generate_expression(generator, clause->iter);
    emit(generator, clause->iter->span, clause->is_async ? OP_GET_AITER : OP_GET_ITER);
}

static AstSpan element_span(const AstNode *node) {
    if (node->kind != AST_DICT_COMP) return node->list_comp.elt->span;
    AstSpan key = node->dict_comp.key->span, value = node->dict_comp.value->span;
    return (AstSpan){key.line, key.column, value.end_line, value.end_column};
}

/* The result lies under `depth` iterators. */
static void generate_element(Generator *generator, const AstNode *node, int depth) {
    AstSpan span = element_span(node);
    if (node->kind == AST_DICT_COMP) {
        generate_expression(generator, node->dict_comp.key);
        generate_expression(generator, node->dict_comp.value);
        emit_with(generator, span, OP_MAP_ADD, depth + 1);
        return;
    }
    generate_expression(generator, node->list_comp.elt);
    if (node->kind == AST_GENERATOR_EXP) {
        emit_yield(generator, span);
        emit(generator, span, OP_POP_TOP);
    } else {
        emit_with(generator, span, node->kind == AST_SET_COMP ? OP_SET_ADD : OP_LIST_APPEND,
                  depth + 1);
    }
}

/* What a clause does with the item on the stack. Returns the span for the jump back. */
static AstSpan generate_round(Generator *generator, const AstNode *node, size_t index, int depth) {
    AstList clauses = ast_generators(node);
    const AstComprehensionFields *clause = &clauses.items[index]->comprehension;
    Label skip = label_new(generator);
    generate_expression(generator, clause->target);
    AST_EACH (condition, clause->ifs)
        generate_jump_if(generator, condition, false, skip);
    bool is_last = index + 1 == clauses.count;
    if (is_last)
        generate_element(generator, node, depth);
    else
        generate_clauses(generator, node, index + 1, depth);
    label_place(generator, skip);
    return is_last || node->kind != AST_DICT_COMP ? element_span(node) : node->dict_comp.key->span;
}

/* `for y in [f(x)]` is the idiom for an assignment, and needs no loop. */
static const AstNode *only_item(const AstNode *iterable) {
    if (iterable->kind != AST_LIST && iterable->kind != AST_TUPLE) return NULL;
    AstList items = iterable->list.elts;
    return items.count == 1 && items.items[0]->kind != AST_STARRED ? items.items[0] : NULL;
}

/* The iterator of the first clause is already on the stack. */
static void generate_clauses(Generator *generator, const AstNode *node, size_t index, int depth) {
    compiler_check_depth(generator->compiler);
    const AstComprehensionFields *clause = &ast_generators(node).items[index]->comprehension;
    if (index && !clause->is_async && only_item(clause->iter)) {
        generate_expression(generator, only_item(clause->iter));
        generate_round(generator, node, index, depth);
        return;
    }
    if (index) generate_iterator(generator, clause);
    Label start = label_new(generator), end = label_new(generator);
    Region region = {REGION_PLAIN, node->span};
    if (clause->is_async) {
        label_place(generator, start);
        region_enter(generator, &region);
        emit_async_next(generator, node->span, end);
    } else {
        emit(generator, clause->iter->span, OP_GET_ITER);
        label_place(generator, start);
        emit_with(generator, clause->iter->span, OP_FOR_ITER, end);
    }
    emit_with(generator, generate_round(generator, node, index, depth + 1), OP_JUMP, start);
    label_place(generator, end);
    if (clause->is_async) {
        region_leave(generator);
        emit(generator, node->span, OP_END_ASYNC_FOR);
    } else {
        emit(generator, NOWHERE, OP_END_FOR);
        emit(generator, NOWHERE, OP_POP_TOP);
    }
}

static void emit_empty_result(Generator *generator, const AstNode *node) {
    emit(generator, node->span,
         node->kind == AST_LIST_COMP  ? OP_BUILD_LIST
         : node->kind == AST_SET_COMP ? OP_BUILD_SET
                                      : OP_BUILD_MAP);
}

/* How the enclosing scope saw a name before the comprehension took it over. */
typedef struct {
    Atom name;
    ScopeSymbol symbol;
    bool was_in_slot;
} Shadowed;

typedef struct {
    VECTOR(Shadowed) shadowed;
    VECTOR(Atom) saved; /* the variables whose values wait on the stack */
} Inlining;

static void save_variable(Generator *generator, AstSpan span, Inlining *inlining, Atom name) {
    Unit *unit = generator->unit;
    emit_variable(generator, span, OP_LOAD_FAST_AND_CLEAR, name);
    VECTOR_PUSH(generator->arena, &inlining->saved, name);
    if (scope_is_function_like(unit->scope)) return;
    ordered_map_set(generator->arena, &unit->inlined_variables, name, unit);
    ordered_map_set(generator->arena, &unit->draft.variables, name, unit);
}

static void take_over_names(Generator *generator, AstSpan span, const Scope *comprehension,
                            Inlining *inlining) {
    Unit *unit = generator->unit;
    bool leaves_class = unit->kind == UNIT_CLASS && !unit->inlined_depth;
    for (int i = 0; i < comprehension->symbols.count; i++) {
        Atom name = comprehension->symbols.entries[i].key;
        const ScopeSymbol *inner = comprehension->symbols.entries[i].value;
        if (!inner->binding) continue;
        ScopeSymbol *outer = scope_ensure_symbol(generator->arena, unit->scope, name);
        VECTOR_PUSH(generator->arena, &inlining->shadowed,
                    (Shadowed){name, *outer, ordered_map_get(&unit->inlined_variables, name)});
        bool was_free = outer->binding == BINDING_FREE;
        bool keeps_binding =
            inner->binding == BINDING_FREE || (inner->binding == BINDING_CELL && was_free);
        if (leaves_class || !keeps_binding) *outer = *inner;
        if (leaves_class || (inner->flags & SYMBOL_ASSIGNED && !(inner->flags & SYMBOL_NONLOCAL))) {
            save_variable(generator, span, inlining, name);
            if (inner->binding == BINDING_CELL)
                emit_cell(generator, span, OP_MAKE_CELL, name, was_free);
        }
    }
    unit->inlined_depth++;
}

static void give_back_names(Generator *generator, const Inlining *inlining) {
    Unit *unit = generator->unit;
    for (size_t i = 0; i < inlining->shadowed.count; i++) {
        const Shadowed *shadowed = &inlining->shadowed.items[i];
        *scope_symbol(unit->scope, shadowed->name) = shadowed->symbol;
        if (!shadowed->was_in_slot && ordered_map_has(&unit->inlined_variables, shadowed->name))
            ordered_map_set(generator->arena, &unit->inlined_variables, shadowed->name, NULL);
    }
    unit->inlined_depth--;
}

/* The result, or the exception, lies above the saved values and stays. */
static void restore_variables(Generator *generator, AstSpan span, const Inlining *inlining) {
    emit_with(generator, span, OP_SWAP, (int)inlining->saved.count + 1);
    for (size_t i = inlining->saved.count; i-- > 0;)
        emit_variable(generator, span, OP_STORE_FAST_MAYBE_NULL, inlining->saved.items[i]);
}

/* The first iterator is on the stack. */
static void generate_inlined(Generator *generator, const AstNode *node, const Scope *scope) {
    Inlining inlining = {0};
    Region region = {REGION_PLAIN, node->span};
    Label on_error = label_new(generator), end = label_new(generator);
    take_over_names(generator, node->span, scope, &inlining);
    if (inlining.saved.count) {
        emit_with(generator, node->span, OP_SWAP, (int)inlining.saved.count + 1);
        emit_with(generator, node->span, OP_SETUP_FINALLY, on_error);
        region_enter(generator, &region);
    }
    emit_empty_result(generator, node);
    emit_with(generator, node->span, OP_SWAP, 2);
    generate_clauses(generator, node, 0, 0);
    give_back_names(generator, &inlining);
    if (!inlining.saved.count) return;
    region_leave(generator);
    emit(generator, NOWHERE, OP_POP_BLOCK);
    emit_glue_jump(generator, end);
    label_place(generator, on_error);
    emit_with(generator, NOWHERE, OP_SWAP, 2);
    emit(generator, NOWHERE, OP_POP_TOP);
    restore_variables(generator, node->span, &inlining);
    emit(generator, NOWHERE, OP_RERAISE);
    label_place(generator, end);
    restore_variables(generator, node->span, &inlining);
}

static void generate_as_function(Generator *generator, const AstNode *node, const Scope *scope) {
    Unit unit;
    unit_open(generator, &unit, UNIT_COMPREHENSION,
              text_format(generator->arena, "<%.*s>", TEXT_ARG(scope->name)), node,
              node->span.line);
    unit.draft.code->argument_count = 1;
    if (!scope->is_generator) emit_empty_result(generator, node);
    emit(generator, node->span, OP_LOAD_FAST);
    generate_clauses(generator, node, 0, 0);
    if (scope->is_generator)
        emit_none(generator, NOWHERE);
    else
        emit(generator, node->span, OP_RETURN_VALUE);
    emit_function(generator, node->span, unit_close(generator), 0);
    generate_iterator(generator, &ast_generators(node).items[0]->comprehension);
    emit(generator, node->span, OP_CALL);
    if (scope->is_coroutine && !scope->is_generator)
        emit_await(generator, node->span, AWAIT_EXPRESSION);
}

void generate_comprehension(Generator *generator, const AstNode *node) {
    const Scope *scope = generator_scope(generator, node);
    if (scope->is_inlined)
        generate_iterator(generator, &ast_generators(node).items[0]->comprehension);
    UnitKind outer = generator->unit->kind;
    if (scope->is_coroutine && !scope->is_generator && outer != UNIT_ASYNC_FUNCTION &&
        outer != UNIT_COMPREHENSION && !allows_top_level_await(generator))
        generator_fail(generator, node->span,
                       "asynchronous comprehension outside of an asynchronous function");
    if (scope->is_inlined)
        generate_inlined(generator, node, scope);
    else
        generate_as_function(generator, node, scope);
}
