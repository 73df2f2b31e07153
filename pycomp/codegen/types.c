/* Annotations and type parameters. A definition that has type parameters is made inside a hidden
 * function, which binds them and is called at once. */
#include "lib/ast/unparse/unparse.h"
#include "pycomp/codegen/generator.h"

/* An annotation or default, in which `*Ts` stands for its one item. */
static void generate_type(Generator *generator, AstSpan span, const AstNode *node) {
    if (node->kind != AST_STARRED) {
        generate_expression(generator, node);
        return;
    }
    generate_expression(generator, node->starred.value);
    emit_with(generator, span, OP_UNPACK_SEQUENCE, 1);
}

void generate_annotation(Generator *generator, AstSpan span, const AstNode *annotation) {
    if (!compiler_defers_annotations(generator->compiler)) {
        generate_type(generator, span, annotation);
        return;
    }
    Buffer source = {.arena = generator->arena};
    if (!ast_unparse_annotation(&source, annotation)) compiler_too_deep(generator->compiler);
    emit_text(generator, annotation->span, buffer_text(&source));
}

/* Pushes a function that evaluates the bound or default in `field`. */
static void generate_lazy_type(Generator *generator, Text name, AstNode *const *field,
                               bool allows_star) {
    const AstNode *node = *field;
    Unit unit;
    unit_open(generator, &unit, UNIT_TYPES, name, (const void *)field, node->span.line);
    if (allows_star)
        generate_type(generator, node->span, node);
    else
        generate_expression(generator, node);
    emit(generator, node->span, OP_RETURN_VALUE);
    emit_none(generator, NOWHERE);
    emit_function(generator, node->span, unit_close(generator), 0);
}

/* Returns whether it has a default. */
static bool generate_type_parameter(Generator *generator, const AstNode *node) {
    Text name = node->type_var.name;
    bool is_plain = node->kind == AST_TYPE_VAR;
    emit_text(generator, node->span, name);
    if (is_plain && node->type_var.bound) {
        generate_lazy_type(generator, name, &node->type_var.bound, false);
        emit_with(generator, node->span, OP_CALL_INTRINSIC_2,
                  node->type_var.bound->kind == AST_TUPLE ? INTRINSIC_TYPEVAR_WITH_CONSTRAINTS
                                                          : INTRINSIC_TYPEVAR_WITH_BOUND);
    } else {
        emit_with(generator, node->span, OP_CALL_INTRINSIC_1,
                  is_plain                       ? INTRINSIC_TYPEVAR
                  : node->kind == AST_PARAM_SPEC ? INTRINSIC_PARAMSPEC
                                                 : INTRINSIC_TYPEVARTUPLE);
    }
    AstNode *const *fallback =
        is_plain ? &node->type_var.default_value : &node->param_spec.default_value;
    if (*fallback) {
        generate_lazy_type(generator, name, fallback, node->kind == AST_TYPE_VAR_TUPLE);
        emit_with(generator, node->span, OP_CALL_INTRINSIC_2, INTRINSIC_SET_TYPEPARAM_DEFAULT);
    }
    emit_with(generator, node->span, OP_COPY, 1);
    emit_name(generator, node->span, name, AST_STORE);
    return *fallback;
}

void generate_type_parameters(Generator *generator, AstList parameters) {
    bool seen_default = false;
    AST_EACH (node, parameters) {
        bool has_default = generate_type_parameter(generator, node);
        if (seen_default && !has_default)
            generator_fail(generator, node->span,
                           "non-default type parameter '%.*s' follows default type parameter",
                           TEXT_ARG(node->type_var.name));
        seen_default = has_default;
    }
    emit_with(generator, parameters.items[0]->span, OP_BUILD_TUPLE, (int)parameters.count);
}

void open_generic(Generator *generator, Unit *unit, Text name, const AstList *parameters,
                  int line) {
    unit_open(generator, unit, UNIT_TYPES,
              text_format(generator->arena, "<generic parameters of %.*s>", TEXT_ARG(name)),
              parameters, line);
}

void close_generic(Generator *generator, AstSpan span, int arguments) {
    generator->unit->draft.code->argument_count = arguments;
    emit_function(generator, span, unit_close(generator), 0);
    if (arguments)
        emit_with(generator, span, OP_SWAP, arguments + 1);
    else
        emit(generator, span, OP_PUSH_NULL);
    emit_with(generator, span, OP_CALL, arguments ? arguments - 1 : 0);
}
