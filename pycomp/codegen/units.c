/* Opening and closing code units, and the outermost one. */
#include "lib/ast/schema.h"
#include "pycomp/codegen/generator.h"

enum {
    INHERITED_FLAGS = CO_FUTURE_DIVISION | CO_FUTURE_ABSOLUTE_IMPORT | CO_FUTURE_WITH_STATEMENT |
                      CO_FUTURE_PRINT_FUNCTION | CO_FUTURE_UNICODE_LITERALS |
                      CO_FUTURE_BARRY_AS_BDFL | CO_FUTURE_GENERATOR_STOP | CO_FUTURE_ANNOTATIONS
};

Scope *generator_scope(const Generator *generator, const void *key) {
    return ordered_map_get(&generator->scopes->by_key, key);
}

bool allows_top_level_await(const Generator *generator) {
    return generator->compiler->options->allow_top_level_await &&
           generator->unit->kind == UNIT_MODULE;
}

void require_async(Generator *generator, const AstNode *statement, const char *keywords) {
    if (allows_top_level_await(generator))
        generator->unit->scope->is_coroutine = true;
    else if (generator->unit->kind != UNIT_ASYNC_FUNCTION)
        generator_fail(generator, statement->span, "'%s' outside async function", keywords);
}

static bool is_function(UnitKind kind) {
    return kind == UNIT_FUNCTION || kind == UNIT_ASYNC_FUNCTION;
}

static Text qualify(Generator *generator, const Unit *unit, Text name) {
    const Unit *parent = unit->parent;
    if (parent && parent->kind == UNIT_TYPES) parent = parent->parent;
    if (!parent || parent->kind == UNIT_MODULE) return name;
    if (is_function(unit->kind) || unit->kind == UNIT_CLASS) {
        Atom mangled = scope_mangle(generator->compiler, parent->scope, name);
        if (scope_binding(parent->scope, mangled) == BINDING_DECLARED_GLOBAL) return name;
    }
    bool is_local = is_function(parent->kind) || parent->kind == UNIT_LAMBDA;
    Buffer qualified = {.arena = generator->arena};
    buffer_append_text(&qualified, parent->draft.code->qualified_name);
    buffer_append_string(&qualified, is_local ? ".<locals>." : ".");
    buffer_append_text(&qualified, name);
    return buffer_text(&qualified);
}

/* Adds, in sorted order, the scope's names that have this binding or this flag. */
static void gather_names(Arena *arena, OrderedMap *map, const Scope *scope, Binding binding,
                         unsigned flag) {
    VECTOR(Atom) names = {0};
    for (int i = 0; i < scope->symbols.count; i++) {
        const ScopeSymbol *symbol = scope->symbols.entries[i].value;
        if (symbol->binding == binding || symbol->flags & flag)
            VECTOR_PUSH(arena, &names, scope->symbols.entries[i].key);
    }
    atoms_sort(names.items, names.count);
    for (size_t i = 0; i < names.count; i++)
        ordered_map_append(arena, map, names.items[i], NULL);
}

static void declare_variables(Generator *generator, Draft *draft, const Scope *scope) {
    Arena *arena = generator->arena;
    for (size_t i = 0; i < scope->parameters.count; i++)
        ordered_map_append(arena, &draft->variables, scope->parameters.items[i], NULL);
    draft->parameter_count = draft->variables.count;
    gather_names(arena, &draft->cells, scope, BINDING_CELL, SYMBOL_INLINED_CELL);
    if (scope->needs_class_cell)
        ordered_map_number(arena, &draft->cells, ATOM(generator->compiler, "__class__"));
    if (scope->needs_namespace_cell)
        ordered_map_number(arena, &draft->cells, ATOM(generator->compiler, "__classdict__"));
    gather_names(arena, &draft->frees, scope, BINDING_FREE, SYMBOL_PASSED_THROUGH);
}

/* Whether a StopIteration that would leave the unit becomes a RuntimeError. */
static bool guards_stop_iteration(UnitKind kind, const Scope *scope) {
    if (is_function(kind)) return scope->is_generator || scope->is_coroutine;
    return kind == UNIT_COMPREHENSION && scope->is_generator;
}

void unit_open(Generator *generator, Unit *unit, UnitKind kind, Text name, const void *key,
               int first_line) {
    Scope *scope = generator_scope(generator, key);
    *unit = (Unit){kind,
                   scope,
                   generator->unit,
                   .first_step = generator->steps.count,
                   .first_label = generator->labels.count,
                   .on_stop_iteration = NO_LABEL};
    generator->unit = unit;
    CodeUnit *code = unit->draft.code = ARENA_NEW(generator->arena, CodeUnit);
    code->filename = generator->compiler->options->file_name;
    code->name = name;
    code->qualified_name = qualify(generator, unit, name);
    code->first_line = first_line;
    declare_variables(generator, &unit->draft, scope);
    if (guards_stop_iteration(kind, scope)) {
        unit->on_stop_iteration = label_new(generator);
        emit_with(generator, NOWHERE, OP_SETUP_CLEANUP, unit->on_stop_iteration);
    }
    emit_with(generator, (AstSpan){kind == UNIT_MODULE ? 0 : first_line, 0, first_line, 0},
              OP_RESUME, RESUME_AT_START);
}

static int flags_of(const Generator *generator, const Scope *scope) {
    int flags = (int)generator->compiler->future_flags & INHERITED_FLAGS;
    if (!scope_is_function_like(scope))
        return flags |
               (scope->is_coroutine && allows_top_level_await(generator) ? CO_COROUTINE : 0);
    flags |= CO_OPTIMIZED | CO_NEWLOCALS | (scope->is_nested ? CO_NESTED : 0);
    if (scope->is_generator)
        return flags | (scope->is_coroutine ? CO_ASYNC_GENERATOR : CO_GENERATOR);
    return flags | (scope->is_coroutine ? CO_COROUTINE : 0);
}

/* If the unit has not returned by now, it returns the value on the stack. */
CodeUnit *unit_close(Generator *generator) {
    Unit *unit = generator->unit;
    Draft *draft = &unit->draft;
    emit(generator, NOWHERE, OP_RETURN_VALUE);
    if (unit->on_stop_iteration != NO_LABEL) {
        label_place(generator, unit->on_stop_iteration);
        emit_with(generator, NOWHERE, OP_CALL_INTRINSIC_1, INTRINSIC_STOPITERATION_ERROR);
        emit_with(generator, NOWHERE, OP_RERAISE, 1);
    }
    draft->code->flags |= flags_of(generator, unit->scope);
    draft->steps = generator->steps.items + unit->first_step;
    draft->step_count = generator->steps.count - unit->first_step;
    draft->labels = generator->labels.count ? generator->labels.items + unit->first_label : NULL;
    draft_finish(generator->compiler, draft);
    generator->steps.count = unit->first_step;
    generator->labels.count = unit->first_label;
    generator->unit = unit->parent;
    return draft->code;
}

/* Pushes a tuple of the cells that `code` captures, if there are any. */
static bool emit_closure(Generator *generator, AstSpan span, const CodeUnit *code) {
    const Unit *unit = generator->unit;
    int count = 0;
    for (size_t slot = 0; slot < code->local_count; slot++) {
        if (code->local_kinds[slot] != LOCAL_FREE) continue;
        Atom name = intern_text(generator->compiler, code->local_names[slot]);
        bool is_own = scope_binding(unit->scope, name) == BINDING_CELL ||
                      (unit->kind == UNIT_CLASS && is_class_cell(name));
        emit_cell(generator, span, OP_LOAD_CLOSURE, name, !is_own);
        count++;
    }
    if (count) emit_with(generator, span, OP_BUILD_TUPLE, count);
    return count;
}

void emit_function(Generator *generator, AstSpan span, const CodeUnit *code, int attributes) {
    if (emit_closure(generator, span, code)) attributes |= FUNCTION_CLOSURE;
    emit_constant(generator, span, constant_code(generator->arena, code));
    emit(generator, span, OP_MAKE_FUNCTION);
    for (int bit = FUNCTION_CLOSURE; bit; bit >>= 1)
        if (attributes & bit) emit_with(generator, span, OP_SET_FUNCTION_ATTRIBUTE, bit);
}

/* Whether an annotated assignment is among these statements, outside any nested scope. */
static bool has_annotation(Generator *generator, AstList statements) {
    compiler_check_depth(generator->compiler);
    AST_EACH (node, statements) {
        if (node->kind == AST_ANN_ASSIGN) return true;
        if (node->kind == AST_FUNCTION_DEF || node->kind == AST_ASYNC_FUNCTION_DEF ||
            node->kind == AST_CLASS_DEF)
            continue;
        AST_EACH_FIELD (field, node) {
            bool holds_statements =
                field->type == AST_FIELD_NODE &&
                (field->group == AST_GROUP_STMT || field->group == AST_GROUP_EXCEPTHANDLER ||
                 field->group == AST_GROUP_MATCH_CASE);
            if (holds_statements && has_annotation(generator, ast_field_nodes(node, field)))
                return true;
        }
    }
    return false;
}

void generate_namespace_body(Generator *generator, AstSpan span, AstList body) {
    if (has_annotation(generator, body)) emit(generator, span, OP_SETUP_ANNOTATIONS);
    const Constant *docstring = docstring_of(generator, body);
    if (docstring) {
        emit_constant(generator, ast_docstring(body)->span, docstring);
        emit_name(generator, NOWHERE, TEXT("__doc__"), AST_STORE);
    }
    generate_statements(generator, ast_list_from(body, ast_docstring(body) != NULL));
}

CodeUnit *generate_code(Compiler *compiler, const Scopes *scopes, const AstNode *tree) {
    Generator generator = {compiler, compiler->arena, scopes};
    Unit unit;
    unit_open(&generator, &unit, UNIT_MODULE, TEXT("<module>"), tree, 1);
    if (tree->kind == AST_EXPRESSION) {
        generate_expression(&generator, tree->expression.body);
        return unit_close(&generator);
    }
    AstList body = tree->module.body;
    if (tree->kind == AST_INTERACTIVE) {
        generator.is_interactive = true;
        if (has_annotation(&generator, body))
            emit(&generator, (AstSpan){1, 0, 1, 0}, OP_SETUP_ANNOTATIONS);
        generate_statements(&generator, body);
    } else if (body.count) {
        generate_namespace_body(&generator, body.items[0]->span, body);
    }
    emit_none(&generator, NOWHERE);
    return unit_close(&generator);
}
