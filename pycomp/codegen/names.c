/* Loading, storing and deleting a name, wherever its scope says that it lives. */
#include "pycomp/codegen/generator.h"

static Opcode choose(AstKind context, Opcode load, Opcode store, Opcode delete) {
    return context == AST_LOAD ? load : context == AST_STORE ? store : delete;
}

void check_assignable(Generator *generator, AstSpan span, Text name) {
    if (text_equal(name, TEXT("__debug__")))
        generator_fail(generator, span, "cannot assign to __debug__");
}

void check_distinct(Generator *generator, AstNames names, AstList places, const char *complaint) {
    OrderedMap repeats = {0}; /* from each name to the place of its second use */
    for (size_t i = 0; i < names.count; i++) {
        if (!names.items[i].data) continue;
        check_assignable(generator, places.items[i]->span, names.items[i]);
        Atom name = intern_text(generator->compiler, names.items[i]);
        int known = ordered_map_find(&repeats, name);
        if (known < 0)
            ordered_map_append(generator->arena, &repeats, name, NULL);
        else if (!repeats.entries[known].value)
            repeats.entries[known].value = places.items[i];
    }
    for (int i = 0; i < repeats.count; i++) {
        const AstNode *place = repeats.entries[i].value;
        if (place)
            generator_fail(generator, place->span, "%s: %.*s", complaint,
                           TEXT_ARG(((Atom)repeats.entries[i].key)->text));
    }
}

void emit_variable(Generator *generator, AstSpan span, Opcode opcode, Atom name) {
    emit_with(generator, span, opcode,
              ordered_map_number(generator->arena, &generator->unit->draft.variables, name));
}

void emit_cell(Generator *generator, AstSpan span, Opcode opcode, Atom name, bool is_free) {
    const Draft *draft = &generator->unit->draft;
    int number = ordered_map_find(is_free ? &draft->frees : &draft->cells, name);
    if (number < 0)
        compiler_abandon(generator->compiler, DIAGNOSTIC_SYSTEM_ERROR,
                         "the compiler found no cell for a captured variable");
    emit_with(generator, span, opcode, number + (is_free ? draft->cells.count : 0));
}

static void emit_class_namespace(Generator *generator, AstSpan span) {
    emit_cell(generator, span, OP_LOAD_DEREF, ATOM(generator->compiler, "__classdict__"), true);
}

static void emit_shared(Generator *generator, AstSpan span, Atom name, AstKind context,
                        bool is_free) {
    const Unit *unit = generator->unit;
    Opcode opcode = choose(context, OP_LOAD_DEREF, OP_STORE_DEREF, OP_DELETE_DEREF);
    if (context == AST_LOAD && unit->kind == UNIT_CLASS && !unit->inlined_depth) {
        emit(generator, span, OP_LOAD_LOCALS);
        opcode = OP_LOAD_FROM_DICT_OR_DEREF;
    } else if (context == AST_LOAD && unit->scope->sees_class) {
        emit_class_namespace(generator, span);
        opcode = OP_LOAD_FROM_DICT_OR_DEREF;
    }
    emit_cell(generator, span, opcode, name, is_free);
}

/* How to reach a name that is an entry of a dictionary. */
static Opcode namespace_opcode(const Unit *unit, Binding binding, AstKind context) {
    bool is_global = binding == BINDING_GLOBAL && scope_is_function_like(unit->scope);
    if (is_global && context == AST_LOAD && unit->scope->sees_class)
        return OP_LOAD_FROM_DICT_OR_GLOBALS;
    if (is_global || binding == BINDING_DECLARED_GLOBAL)
        return choose(context, OP_LOAD_GLOBAL, OP_STORE_GLOBAL, OP_DELETE_GLOBAL);
    /* A comprehension does not see the names of the class that it is in. */
    bool skips_class = unit->kind == UNIT_CLASS && unit->inlined_depth;
    return choose(context, skips_class ? OP_LOAD_GLOBAL : OP_LOAD_NAME, OP_STORE_NAME,
                  OP_DELETE_NAME);
}

void emit_name(Generator *generator, AstSpan span, Text name, AstKind context) {
    Unit *unit = generator->unit;
    if (context == AST_STORE) check_assignable(generator, span, name);
    if (context == AST_DEL && text_is(name, "__debug__"))
        generator_fail(generator, span, "cannot delete __debug__");
    Atom mangled = scope_mangle(generator->compiler, unit->scope, name);
    Binding binding = scope_binding(unit->scope, mangled);
    if (binding == BINDING_LOCAL && (scope_is_function_like(unit->scope) ||
                                     ordered_map_get(&unit->inlined_variables, mangled))) {
        emit_variable(generator, span, choose(context, OP_LOAD_FAST, OP_STORE_FAST, OP_DELETE_FAST),
                      mangled);
    } else if (binding == BINDING_FREE || binding == BINDING_CELL) {
        emit_shared(generator, span, mangled, context, binding == BINDING_FREE);
    } else {
        Opcode opcode = namespace_opcode(unit, binding, context);
        if (opcode == OP_LOAD_FROM_DICT_OR_GLOBALS) emit_class_namespace(generator, span);
        int number = ordered_map_number(generator->arena, &unit->draft.names, mangled);
        emit_with(generator, span, opcode, number << opcode_name_shift(opcode));
    }
}

void emit_unbind(Generator *generator, AstSpan span, Text name) {
    emit_none(generator, span);
    emit_name(generator, span, name, AST_STORE);
    emit_name(generator, span, name, AST_DEL);
}
