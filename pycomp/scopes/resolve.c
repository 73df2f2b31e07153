/* The second half of scope analysis. Going down, each name is looked up in the enclosing scopes.
 * Coming up, comprehensions merge into their parents, and captured variables become cells. */
#include "pycomp/scopes/scope.h"

/* Atoms whose value is non-null. A map cannot lose a key, so removal clears the value. */
typedef OrderedMap NameSet;

static void name_set_add(Arena *arena, NameSet *set, Atom name) {
    ordered_map_set(arena, set, name, set);
}

/* Returns whether it was there. */
static bool name_set_remove(NameSet *set, Atom name) {
    int number = ordered_map_find(set, name);
    if (number < 0 || !set->entries[number].value) return false;
    set->entries[number].value = NULL;
    return true;
}

/* Whether a closure that is made in `scope` can capture `name`. */
static bool is_capturable(const Scope *scope, Atom name) {
    for (; scope && scope->kind != SCOPE_MODULE; scope = scope->parent) {
        if (scope->kind == SCOPE_CLASS) {
            if (is_class_cell(name)) return true;
            continue;
        }
        unsigned flags = scope_flags(scope, name);
        if (flags & (SYMBOL_GLOBAL | SYMBOL_BOUND)) return !(flags & SYMBOL_GLOBAL);
    }
    return false;
}

static bool is_type_parameter(const Scope *scope, Atom name) {
    for (; scope; scope = scope->parent)
        if (scope_binding(scope, name) == BINDING_LOCAL)
            return scope_flags(scope, name) & SYMBOL_TYPE_PARAMETER;
    return false;
}

static void check_nonlocal(Compiler *compiler, const Scope *scope, Atom name,
                           const ScopeSymbol *symbol) {
    AstSpan span = *symbol->declaration;
    if (symbol->flags & SYMBOL_GLOBAL)
        compiler_fail(compiler, span, "name '%.*s' is nonlocal and global", TEXT_ARG(name->text));
    if (scope->kind == SCOPE_MODULE)
        compiler_fail(compiler, span, "nonlocal declaration not allowed at module level");
    if (!is_capturable(scope->parent, name))
        compiler_fail(compiler, span, "no binding for nonlocal '%.*s' found", TEXT_ARG(name->text));
    if (is_type_parameter(scope->parent, name))
        compiler_fail(compiler, span, "nonlocal binding not allowed for type parameter '%.*s'",
                      TEXT_ARG(name->text));
}

static Binding find_binding(Compiler *compiler, const Scope *scope, Atom name,
                            const ScopeSymbol *symbol) {
    if (symbol->flags & SYMBOL_NONLOCAL) {
        check_nonlocal(compiler, scope, name, symbol);
        return BINDING_FREE;
    }
    if (symbol->flags & SYMBOL_GLOBAL) return BINDING_DECLARED_GLOBAL;
    if (symbol->flags & SYMBOL_BOUND) return BINDING_LOCAL;
    if (scope->sees_class) {
        const Scope *class = scope;
        while (class->kind != SCOPE_CLASS)
            class = class->parent;
        unsigned flags = scope_flags(class, name);
        if (flags & SYMBOL_GLOBAL) return BINDING_DECLARED_GLOBAL;
        if (flags & SYMBOL_BOUND && !(flags & SYMBOL_NONLOCAL)) return BINDING_GLOBAL;
    }
    return is_capturable(scope->parent, name) ? BINDING_FREE : BINDING_GLOBAL;
}

static void bind_names(Compiler *compiler, Scope *scope) {
    compiler_check_depth(compiler);
    for (int i = 0; i < scope->symbols.count; i++) {
        MapEntry entry = scope->symbols.entries[i];
        ScopeSymbol *symbol = entry.value;
        symbol->binding = find_binding(compiler, scope, entry.key, symbol);
    }
    for (size_t i = 0; i < scope->children.count; i++)
        bind_names(compiler, scope->children.items[i]);
}

static bool is_free_in_a_child(const Scope *scope, Atom name) {
    for (size_t i = 0; i < scope->children.count; i++)
        if (scope_binding(scope->children.items[i], name) == BINDING_FREE) return true;
    return false;
}

/* Gives `scope` the names of a comprehension, which then needs fewer of them in `free`. */
static void inline_comprehension(Arena *arena, Scope *scope, Scope *comprehension, NameSet *free) {
    comprehension->is_inlined = true;
    for (int i = 0; i < comprehension->symbols.count; i++) {
        Atom name = comprehension->symbols.entries[i].key;
        ScopeSymbol *inner = comprehension->symbols.entries[i].value;
        if (!inner->binding || inner->flags & SYMBOL_PARAMETER) continue;
        ScopeSymbol merged = *inner;
        if (scope->kind == SCOPE_CLASS && inner->binding == BINDING_FREE && is_class_cell(name)) {
            merged.binding = BINDING_GLOBAL;
            if (!is_free_in_a_child(comprehension, name)) name_set_remove(free, name);
            inner->binding = BINDING_NONE;
        }
        ScopeSymbol *outer = scope_ensure_symbol(arena, scope, name);
        if (!outer->binding)
            *outer = merged;
        else if (outer->flags & SYMBOL_BOUND && scope->kind != SCOPE_CLASS &&
                 !is_free_in_a_child(comprehension, name))
            name_set_remove(free, name);
        if (merged.binding == BINDING_CELL || merged.flags & SYMBOL_INLINED_CELL)
            outer->flags |= SYMBOL_INLINED_CELL;
    }
}

static void adopt_grandchildren(Arena *arena, Scope *scope) {
    typeof(scope->children) children = {0};
    for (size_t i = 0; i < scope->children.count; i++) {
        Scope *child = scope->children.items[i];
        if (!child->is_inlined) VECTOR_PUSH(arena, &children, child);
        for (size_t j = 0; child->is_inlined && j < child->children.count; j++)
            VECTOR_PUSH(arena, &children, child->children.items[j]);
    }
    scope->children = children;
}

static void make_cells(Scope *function, NameSet *captured) {
    for (int i = 0; i < function->symbols.count; i++) {
        MapEntry entry = function->symbols.entries[i];
        ScopeSymbol *symbol = entry.value;
        if (symbol->binding != BINDING_LOCAL) continue;
        if (name_set_remove(captured, entry.key) || symbol->flags & SYMBOL_INLINED_CELL)
            symbol->binding = BINDING_CELL;
    }
}

/* What children capture from further out, this scope must capture for them. */
static void pass_through(Arena *arena, Scope *scope, const NameSet *captured) {
    for (int i = 0; i < captured->count; i++) {
        Atom name = captured->entries[i].key;
        if (!captured->entries[i].value) continue;
        ScopeSymbol *symbol = scope_ensure_symbol(arena, scope, name);
        if (!symbol->binding)
            symbol->binding = BINDING_FREE;
        else if (scope->kind == SCOPE_CLASS || scope->sees_class)
            symbol->flags |= SYMBOL_PASSED_THROUGH;
    }
}

static void name_set_add_all(Arena *arena, NameSet *set, const NameSet *more) {
    for (int i = 0; i < more->count; i++)
        if (more->entries[i].value) name_set_add(arena, set, more->entries[i].key);
}

/* Adds to `free` the names that `scope` captures from the scopes around it. */
static void capture_names(Compiler *compiler, Scope *scope, NameSet *free) {
    Arena *arena = compiler->arena;
    compiler_check_depth(compiler);
    for (int i = 0; i < scope->symbols.count; i++) {
        MapEntry entry = scope->symbols.entries[i];
        if (((ScopeSymbol *)entry.value)->binding == BINDING_FREE)
            name_set_add(arena, free, entry.key);
    }
    NameSet captured = {0};
    bool has_inlined = false;
    for (size_t i = 0; i < scope->children.count; i++) {
        Scope *child = scope->children.items[i];
        NameSet child_free = {0};
        capture_names(compiler, child, &child_free);
        if (child->comprehension && !child->is_generator && !scope->sees_class) {
            inline_comprehension(arena, scope, child, &child_free);
            has_inlined = true;
        }
        name_set_add_all(arena, &captured, &child_free);
    }
    if (has_inlined) adopt_grandchildren(arena, scope);
    if (scope_is_function_like(scope)) make_cells(scope, &captured);
    if (scope->kind == SCOPE_CLASS) {
        scope->needs_class_cell = name_set_remove(&captured, ATOM(compiler, "__class__"));
        scope->needs_namespace_cell = name_set_remove(&captured, ATOM(compiler, "__classdict__"));
    }
    pass_through(arena, scope, &captured);
    name_set_add_all(arena, free, &captured);
}

void scopes_resolve(Compiler *compiler, Scope *module) {
    bind_names(compiler, module);
    capture_names(compiler, module, &(NameSet){0});
}
