/* Writes scopes as JSON. They nest no deeper than their analysis has already recursed. */
#include "pycomp/scopes/json.h"

static const char *const kind_names[] = {
    [SCOPE_FUNCTION] = "function",
    [SCOPE_CLASS] = "class",
    [SCOPE_MODULE] = "module",
    [SCOPE_ANNOTATION] = "annotation",
    [SCOPE_TYPE_ALIAS] = "type alias",
    [SCOPE_TYPE_PARAMETERS] = "type parameters",
    [SCOPE_TYPE_VARIABLE] = "type variable",
};

static const char *const binding_names[] = {
    [BINDING_LOCAL] = "local",   [BINDING_DECLARED_GLOBAL] = "global",
    [BINDING_GLOBAL] = "global", [BINDING_FREE] = "free",
    [BINDING_CELL] = "cell",
};

static void write_symbol(JsonWriter *writer, Atom name, const ScopeSymbol *symbol) {
    json_open(writer, '{');
    json_write_key(writer, "name");
    json_write_text(writer, name->text);
    json_write_key(writer, "binding");
    json_write_string(writer, binding_names[symbol->binding]);
    json_write_key(writer, "flags");
    json_open(writer, '[');
#define X(constant, bit, word)                                                                     \
    if (symbol->flags & (bit)) json_write_string(writer, word);
    SYMBOL_FLAGS(X)
#undef X
    json_close(writer, ']');
    json_close(writer, '}');
}

static void write_members(JsonWriter *writer, const Scope *scope) {
    json_write_key(writer, "type");
    json_write_string(writer, kind_names[scope->kind]);
    json_write_key(writer, "name");
    json_write_text(writer, scope->name);
    json_write_key(writer, "line");
    json_write_integer(writer, scope->line);
    json_write_key(writer, "symbols");
    json_open(writer, '[');
    for (int i = 0; i < scope->symbols.count; i++)
        write_symbol(writer, scope->symbols.entries[i].key, scope->symbols.entries[i].value);
    json_close(writer, ']');
    json_write_key(writer, "children");
    json_open(writer, '[');
    for (size_t i = 0; i < scope->children.count; i++) {
        json_open(writer, '{');
        write_members(writer, scope->children.items[i]);
        json_close(writer, '}');
    }
    json_close(writer, ']');
}

void scopes_write_json(JsonWriter *writer, const char *file, const Scope *module) {
    json_open(writer, '{');
    json_write_key(writer, "format");
    json_write_string(writer, "scopes/1");
    json_write_key(writer, "file");
    json_write_string(writer, file);
    write_members(writer, module);
    json_close(writer, '}');
}
