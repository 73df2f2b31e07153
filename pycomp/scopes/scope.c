/* The names of one scope. */
#include "pycomp/scopes/scope.h"

#include "lib/base/scan.h"

ScopeSymbol *scope_ensure_symbol(Arena *arena, Scope *scope, Atom name) {
    ScopeSymbol *symbol = scope_symbol(scope, name);
    if (symbol) return symbol;
    symbol = ARENA_NEW(arena, ScopeSymbol);
    ordered_map_append(arena, &scope->symbols, name, symbol);
    return symbol;
}

static bool is_private(Text name) {
    return text_starts_with(name, TEXT("__")) && !text_ends_with(name, TEXT("__")) &&
           !memchr(name.data, '.', name.length);
}

Atom scope_mangle(Compiler *compiler, const Scope *scope, Text name) {
    Atom plain = intern_text(compiler, name);
    if (LIKELY(!is_private(name))) return plain;
    if (scope->mangled_only && !ordered_map_has(scope->mangled_only, plain)) return plain;
    Text owner = text_skip_any(scope->class_name, "_");
    if (!owner.length) return plain;
    return intern_text(compiler,
                       text_format(compiler->arena, "_%.*s%.*s", TEXT_ARG(owner), TEXT_ARG(name)));
}
