/* Scopes: the names that each module, class and function mentions, and where each one lives.
 * The numbers in these enums are the ones that Python's `symtable` module expects. */
#pragma once

#include "pycomp/context.h"
#include "pycomp/ordered_map.h"

/* What a scope does with a name: X(constant, bit, its name in JSON). */
#define SYMBOL_FLAGS(X)                                                                            \
    X(GLOBAL, 1, "global")                                                                         \
    X(ASSIGNED, 2, "assigned")                                                                     \
    X(PARAMETER, 4, "parameter")                                                                   \
    X(NONLOCAL, 8, "nonlocal")                                                                     \
    X(USED, 16, "used")                                                                            \
    X(PASSED_THROUGH, 64, "passed_through") /* a class's own, but also free in its methods */      \
    X(IMPORTED, 128, "imported")                                                                   \
    X(ANNOTATED, 256, "annotated")                                                                 \
    X(LOOP_TARGET, 512, "comprehension_target")                                                    \
    X(TYPE_PARAMETER, 1024, "type_parameter")                                                      \
    X(INLINED_CELL, 2048, "comprehension_cell")

enum {
#define X(constant, bit, name) SYMBOL_##constant = (bit),
    SYMBOL_FLAGS(X)
#undef X
        SYMBOL_BOUND = SYMBOL_ASSIGNED | SYMBOL_PARAMETER | SYMBOL_IMPORTED,
};

typedef enum Binding {
    BINDING_NONE,
    BINDING_LOCAL,
    BINDING_DECLARED_GLOBAL,
    BINDING_GLOBAL,
    BINDING_FREE,
    BINDING_CELL,
} Binding;

typedef struct ScopeSymbol {
    uint16_t flags;
    uint8_t binding;
    const AstSpan *declaration; /* the first `global` or `nonlocal` that names it */
} ScopeSymbol;

typedef enum ScopeKind {
    SCOPE_FUNCTION, /* also a lambda or comprehension */
    SCOPE_CLASS,
    SCOPE_MODULE,
    SCOPE_ANNOTATION, /* one that is kept as a string, and so never runs */
    SCOPE_TYPE_ALIAS,
    SCOPE_TYPE_PARAMETERS,
    SCOPE_TYPE_VARIABLE, /* a bound, constraints or a default */
} ScopeKind;

typedef struct Scope Scope;
struct Scope {
    ScopeKind kind;
    Text name;
    int line;
    Scope *parent;
    VECTOR(Scope *) children; /* in place of an inlined comprehension, its own children */
    OrderedMap symbols;       /* Atom to ScopeSymbol */
    VECTOR(Atom) parameters;

    Text class_name;          /* what private names are mangled with; no data if they are not */
    OrderedMap *mangled_only; /* if set, no other name is mangled */

    const AstNode *comprehension; /* if it is one */
    const char *role;             /* of a type variable scope, for messages */
    bool is_nested;               /* within a function */
    bool is_generator, is_coroutine;
    bool is_inlined;       /* a comprehension that runs in its parent's frame */
    bool sees_class;       /* looks in the enclosing class's namespace first */
    bool needs_class_cell; /* a class whose methods use __class__ */
    bool needs_namespace_cell;
};

typedef struct Scopes {
    Scope *module;
    /* The key is a node, or the address of the field of type parameters, a bound or a default. */
    OrderedMap by_key;
} Scopes;

Scopes *scopes_build(Compiler *compiler, AstNode *tree);

/* Gives every symbol under `module` its binding. */
void scopes_resolve(Compiler *compiler, Scope *module);

/* Whether its variables are slots of a frame, rather than entries of a namespace. */
static inline bool scope_is_function_like(const Scope *scope) {
    return scope->kind == SCOPE_FUNCTION || scope->kind >= SCOPE_TYPE_ALIAS;
}

static inline ScopeSymbol *scope_symbol(const Scope *scope, Atom name) {
    return ordered_map_get(&scope->symbols, name);
}

static inline unsigned scope_flags(const Scope *scope, Atom name) {
    const ScopeSymbol *symbol = scope_symbol(scope, name);
    return symbol ? symbol->flags : 0;
}

static inline Binding scope_binding(const Scope *scope, Atom name) {
    const ScopeSymbol *symbol = scope_symbol(scope, name);
    return symbol ? symbol->binding : BINDING_NONE;
}

/* Whether it is one of the cells that a class makes for the functions inside it. */
static inline bool is_class_cell(Atom name) {
    return text_is(name->text, "__class__") || text_is(name->text, "__classdict__");
}

/* Finds the symbol, or adds one without flags or binding. */
ScopeSymbol *scope_ensure_symbol(Arena *arena, Scope *scope, Atom name);

/* What `name` stands for in this scope: `__x` in class C is `_C__x`. */
Atom scope_mangle(Compiler *compiler, const Scope *scope, Text name);
