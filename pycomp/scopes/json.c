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
    json_member_text(writer, "name", name->text);
    json_member_string(writer, "binding", binding_names[symbol->binding]);
    json_member_array(writer, "flags");
#define X(constant, bit, word)                                                                     \
    if (symbol->flags & (bit)) json_write_string(writer, word);
    SYMBOL_FLAGS(X)
#undef X
    json_close(writer, ']');
    json_close(writer, '}');
}

static void write_members(JsonWriter *writer, const Scope *scope) {
    json_member_string(writer, "type", kind_names[scope->kind]);
    json_member_text(writer, "name", scope->name);
    json_member_integer(writer, "line", scope->line);
    json_member_array(writer, "symbols");
    for (int i = 0; i < scope->symbols.count; i++)
        write_symbol(writer, scope->symbols.entries[i].key, scope->symbols.entries[i].value);
    json_close(writer, ']');
    json_member_array(writer, "children");
    for (size_t i = 0; i < scope->children.count; i++) {
        json_open(writer, '{');
        write_members(writer, scope->children.items[i]);
        json_close(writer, '}');
    }
    json_close(writer, ']');
}

void scopes_write_json(JsonWriter *writer, const char *file, const Scope *module) {
    json_open_document(writer, "scopes/1", text_from_string(file));
    write_members(writer, module);
    json_close(writer, '}');
}
