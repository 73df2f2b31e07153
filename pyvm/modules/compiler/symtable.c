/* _symtable: the compiler's scopes, for the symtable module. */
#include "pycomp/scopes/scope.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/compile.h"

/* A symbol is an int: its flags, and above them its binding. */
enum { BINDING_SHIFT = 12, BINDING_MASK = 15, UNUSED_FREE_FLAG = 32 };

typedef struct ScopeEntry {
    Object header;
    Value name, id, symbols, parameters, children;
    int kind, line, is_nested;
} ScopeEntry;

static Value entry_repr(Value self) {
    const ScopeEntry *entry = (ScopeEntry *)self;
    return str_printf("<symtable entry %U(%R), line %d>", entry->name, entry->id, entry->line);
}

static const MemberDef entry_members[] = {
    {"name", offsetof(ScopeEntry, name), MEMBER_VALUE},
    {"id", offsetof(ScopeEntry, id), MEMBER_VALUE},
    {"symbols", offsetof(ScopeEntry, symbols), MEMBER_VALUE},
    {"varnames", offsetof(ScopeEntry, parameters), MEMBER_VALUE},
    {"children", offsetof(ScopeEntry, children), MEMBER_VALUE},
    {"type", offsetof(ScopeEntry, kind), MEMBER_INT},
    {"lineno", offsetof(ScopeEntry, line), MEMBER_INT},
    {"nested", offsetof(ScopeEntry, is_nested), MEMBER_INT},
    {0},
};

DEFINE_TYPE(scope_entry_type) = {
    TYPE_HEADER("symtable entry"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(ScopeEntry),
    .references = FIELDS(ScopeEntry, name, children),
    .repr = entry_repr,
    .members = entry_members,
};

static Value symbols_of(const Scope *scope) {
    OWNED Value symbols = dict_new();
    for (int i = 0; symbols && i < scope->symbols.count; i++) {
        const ScopeSymbol *symbol = scope->symbols.entries[i].value;
        OWNED Value name = str_intern_text(((Atom)scope->symbols.entries[i].key)->text);
        if (!name ||
            !dict_set(symbols, name, small_int(symbol->flags | symbol->binding << BINDING_SHIFT)))
            return FAILURE;
    }
    return take(&symbols);
}

static Value entry_from_scope(const Scope *scope) {
    OWNED ScopeEntry *entry =
        stack_has_room(" during compilation") ? object_new(&scope_entry_type) : NULL;
    if (!entry) return FAILURE;
    entry->kind = scope->kind;
    entry->line = scope->line;
    entry->is_nested = scope->is_nested;
    if (!(entry->name = str_from_text(scope->name)) || !(entry->id = int_from((intptr_t)entry)) ||
        !(entry->symbols = symbols_of(scope)) || !(entry->parameters = list_new(0)) ||
        !(entry->children = list_new(0)))
        return FAILURE;
    for (size_t i = 0; i < scope->parameters.count; i++)
        if (!list_append_steal(entry->parameters,
                               str_intern_text(scope->parameters.items[i]->text)))
            return FAILURE;
    for (size_t i = 0; i < scope->children.count; i++)
        if (!list_append_steal(entry->children, entry_from_scope(scope->children.items[i])))
            return FAILURE;
    return as_value(take(&entry));
}

static Value analyse(Compilation *compilation) {
    AstNode *tree = compilation_parse(compilation);
    const Scope *module =
        tree ? compile_scopes_only(tree, &(CompileOptions){0}, &compilation->diagnostics) : NULL;
    return module ? entry_from_scope(module) : FAILURE;
}

static Value symtable_symtable(Value module, const Arg *args) {
    OWNED Value filename = str_from_path(args[1].text, strlen(args[1].text));
    CompileRequest request = {filename};
    const char *complaint = "symtable() arg 1 must be a string or bytes object";
    OWNED Value holder =
        filename ? compile_request_source(&request, args[0].value, complaint) : NULL;
    if (!holder) return FAILURE;
    if (strcmp(args[2].text, "eval") == 0)
        request.mode = PARSE_EVAL;
    else if (strcmp(args[2].text, "single") == 0)
        request.mode = PARSE_SINGLE;
    else if (strcmp(args[2].text, "exec") != 0)
        return raise_error(ValueError, "symtable() arg 3 must be 'exec' or 'eval' or 'single'");
    return compilation_run(&request, analyse, NULL);
}

static const IntConstant constants[] = {
    {"USE", SYMBOL_USED},
    {"DEF_GLOBAL", SYMBOL_GLOBAL},
    {"DEF_NONLOCAL", SYMBOL_NONLOCAL},
    {"DEF_LOCAL", SYMBOL_ASSIGNED},
    {"DEF_PARAM", SYMBOL_PARAMETER},
    {"DEF_FREE", UNUSED_FREE_FLAG},
    {"DEF_FREE_CLASS", SYMBOL_PASSED_THROUGH},
    {"DEF_IMPORT", SYMBOL_IMPORTED},
    {"DEF_BOUND", SYMBOL_BOUND},
    {"DEF_ANNOT", SYMBOL_ANNOTATED},
    {"TYPE_FUNCTION", SCOPE_FUNCTION},
    {"TYPE_CLASS", SCOPE_CLASS},
    {"TYPE_MODULE", SCOPE_MODULE},
    {"TYPE_ANNOTATION", SCOPE_ANNOTATION},
    {"TYPE_TYPE_ALIAS", SCOPE_TYPE_ALIAS},
    {"TYPE_TYPE_PARAMETERS", SCOPE_TYPE_PARAMETERS},
    {"TYPE_TYPE_VARIABLE", SCOPE_TYPE_VARIABLE},
    {"LOCAL", BINDING_LOCAL},
    {"GLOBAL_EXPLICIT", BINDING_DECLARED_GLOBAL},
    {"GLOBAL_IMPLICIT", BINDING_GLOBAL},
    {"FREE", BINDING_FREE},
    {"CELL", BINDING_CELL},
    {"SCOPE_OFF", BINDING_SHIFT},
    {"SCOPE_MASK", BINDING_MASK},
    {0},
};

static const NativeDef functions[] = {
    {"symtable(source, filename: path, startstr: text, /)", symtable_symtable,
     "Return the outermost scope of some source."},
    {0},
};

DEFINE_MODULE(_symtable) = {
    .name = "_symtable",
    .doc = "The scope analysis behind the symtable module.",
    .functions = functions,
    .constants = constants,
};
