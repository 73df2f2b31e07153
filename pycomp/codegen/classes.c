/* Class definitions, and the names that a class body sets besides its own. */
#include "pycomp/codegen/generator.h"

static void generate_class_opening(Generator *generator, AstSpan span, bool is_generic) {
    const Unit *unit = generator->unit;
    emit_name(generator, span, TEXT("__name__"), AST_LOAD);
    emit_name(generator, span, TEXT("__module__"), AST_STORE);
    emit_text(generator, span, unit->draft.code->qualified_name);
    emit_name(generator, span, TEXT("__qualname__"), AST_STORE);
    emit_integer(generator, span, span.line);
    emit_name(generator, span, TEXT("__firstlineno__"), AST_STORE);
    if (is_generic) {
        emit_name(generator, span, TEXT(".type_params"), AST_LOAD);
        emit_name(generator, span, TEXT("__type_params__"), AST_STORE);
    }
    if (unit->scope->needs_namespace_cell) {
        emit(generator, span, OP_LOAD_LOCALS);
        emit_cell(generator, span, OP_STORE_DEREF, ATOM(generator->compiler, "__classdict__"),
                  false);
    }
}

/* Leaves the cell for __class__ on the stack, or None. */
static void generate_class_closing(Generator *generator) {
    const Unit *unit = generator->unit;
    size_t count = (size_t)unit->self_attributes.count;
    Atom *names = ARENA_ARRAY(generator->arena, Atom, count);
    for (size_t i = 0; i < count; i++)
        names[i] = unit->self_attributes.entries[i].key;
    atoms_sort(names, count);
    emit_constant(generator, NOWHERE, constant_tuple(generator->arena, names, count));
    emit_name(generator, NOWHERE, TEXT("__static_attributes__"), AST_STORE);
    if (unit->scope->needs_namespace_cell) {
        emit_cell(generator, NOWHERE, OP_LOAD_CLOSURE, ATOM(generator->compiler, "__classdict__"),
                  false);
        emit_name(generator, NOWHERE, TEXT("__classdictcell__"), AST_STORE);
    }
    if (!unit->scope->needs_class_cell) {
        emit_none(generator, NOWHERE);
        return;
    }
    emit_cell(generator, NOWHERE, OP_LOAD_CLOSURE, ATOM(generator->compiler, "__class__"), false);
    emit_with(generator, NOWHERE, OP_COPY, 1);
    emit_name(generator, NOWHERE, TEXT("__classcell__"), AST_STORE);
}

static CodeUnit *generate_class_body(Generator *generator, const AstNode *node, int first_line) {
    AstSpan span = {first_line, 0, first_line, 0};
    Unit unit;
    unit_open(generator, &unit, UNIT_CLASS, node->class_def.name, node, first_line);
    generate_class_opening(generator, span, node->class_def.type_params.count);
    generate_namespace_body(generator, span, node->class_def.body);
    generate_class_closing(generator);
    return unit_close(generator);
}

/* Works out `Generic[T, ...]`, and returns the class's bases with that after them. */
static AstList add_generic_base(Generator *generator, const AstNode *node) {
    emit_name(generator, node->span, TEXT(".type_params"), AST_LOAD);
    emit_with(generator, node->span, OP_CALL_INTRINSIC_1, INTRINSIC_SUBSCRIPT_GENERIC);
    emit_name(generator, node->span, TEXT(".generic_base"), AST_STORE);
    VECTOR(AstNode *) bases = {0};
    AST_EACH (base, node->class_def.bases)
        VECTOR_PUSH(generator->arena, &bases, base);
    VECTOR_PUSH(generator->arena, &bases,
                ast_name(generator->arena, node->span, TEXT(".generic_base"), AST_LOAD));
    return (AstList){bases.items, bases.count};
}

void generate_class(Generator *generator, const AstNode *node) {
    const AstClassDefFields *class = &node->class_def;
    bool is_generic = class->type_params.count;
    int first_line = generate_decorators(generator, node, class->decorator_list);
    Unit generic;
    if (is_generic) {
        open_generic(generator, &generic, class->name, &class->type_params, first_line);
        generate_type_parameters(generator, class->type_params);
        emit_name(generator, node->span, TEXT(".type_params"), AST_STORE);
    }
    emit(generator, node->span, OP_LOAD_BUILD_CLASS);
    emit(generator, node->span, OP_PUSH_NULL);
    emit_function(generator, node->span, generate_class_body(generator, node, first_line), 0);
    emit_text(generator, node->span, class->name);
    generate_arguments(generator, node->span, 2,
                       is_generic ? add_generic_base(generator, node) : class->bases,
                       class->keywords);
    if (is_generic) close_generic(generator, node->span, 0);
    decorate_and_store(generator, node->span, class->decorator_list, class->name);
}
