/* Functions, lambdas, classes and type aliases. One with type parameters is made inside a hidden
 * function, which binds the parameters and is called at once. */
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

static void generate_type_parameters(Generator *generator, AstList parameters) {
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

static void open_generic(Generator *generator, Unit *unit, Text name, const AstList *parameters,
                         int line) {
    unit_open(generator, unit, UNIT_TYPES,
              text_format(generator->arena, "<generic parameters of %.*s>", TEXT_ARG(name)),
              parameters, line);
}

/* Calls the hidden function, with `arguments` values from the stack. */
static void close_generic(Generator *generator, AstSpan span, int arguments) {
    generator->unit->draft.code->argument_count = arguments;
    emit_function(generator, span, unit_close(generator), 0);
    if (arguments)
        emit_with(generator, span, OP_SWAP, arguments + 1);
    else
        emit(generator, span, OP_PUSH_NULL);
    emit_with(generator, span, OP_CALL, arguments ? arguments - 1 : 0);
}

/* The groups of parameters in the order of __annotations__. */
enum { PARAMETER_GROUPS = 5 };

static AstList parameter_group(const AstArgumentsFields *arguments, int index) {
    AstList groups[PARAMETER_GROUPS] = {
        arguments->args,
        arguments->posonlyargs,
        {(AstNode **)&arguments->vararg, arguments->vararg != NULL},
        arguments->kwonlyargs,
        {(AstNode **)&arguments->kwarg, arguments->kwarg != NULL},
    };
    return groups[index];
}

static void check_parameters(Generator *generator, const AstArgumentsFields *arguments) {
    for (int i = 0; i < PARAMETER_GROUPS; i++) {
        AstList group = parameter_group(arguments, i);
        AST_EACH (arg, group)
            check_assignable(generator, arg->span, arg->arg.arg);
    }
}

static Text mangled(Generator *generator, Text name) {
    return scope_mangle(generator->compiler, generator->unit->scope, name)->text;
}

/* These three return the FUNCTION_ bits for what they push. */
static int generate_keyword_defaults(Generator *generator, AstSpan span,
                                     const AstArgumentsFields *arguments) {
    VECTOR(Text) names = {0};
    for (size_t i = 0; i < arguments->kwonlyargs.count; i++) {
        if (!arguments->kw_defaults.items[i]) continue;
        VECTOR_PUSH(generator->arena, &names,
                    mangled(generator, arguments->kwonlyargs.items[i]->arg.arg));
        generate_expression(generator, arguments->kw_defaults.items[i]);
    }
    if (!names.count) return 0;
    emit_texts(generator, span, names.items, names.count);
    emit_with(generator, span, OP_BUILD_CONST_KEY_MAP, (int)names.count);
    return FUNCTION_KEYWORD_DEFAULTS;
}

static int generate_defaults(Generator *generator, AstSpan span,
                             const AstArgumentsFields *arguments) {
    generate_expressions(generator, arguments->defaults);
    if (arguments->defaults.count)
        emit_with(generator, span, OP_BUILD_TUPLE, (int)arguments->defaults.count);
    return (arguments->defaults.count ? FUNCTION_DEFAULTS : 0) |
           generate_keyword_defaults(generator, span, arguments);
}

static int generate_annotations(Generator *generator, const AstNode *node) {
    int count = 0;
    for (int i = 0; i < PARAMETER_GROUPS; i++) {
        AstList group = parameter_group(&node->function_def.args->arguments, i);
        AST_EACH (arg, group) {
            if (!arg->arg.annotation) continue;
            emit_text(generator, node->span, mangled(generator, arg->arg.arg));
            generate_annotation(generator, node->span, arg->arg.annotation);
            count++;
        }
    }
    if (node->function_def.returns) {
        emit_text(generator, node->span, TEXT("return"));
        generate_annotation(generator, node->span, node->function_def.returns);
        count++;
    }
    if (count) emit_with(generator, node->span, OP_BUILD_TUPLE, 2 * count);
    return count ? FUNCTION_ANNOTATIONS : 0;
}

/* The first constant of a function is its docstring, or None. */
static void begin_function(Generator *generator, const AstArgumentsFields *arguments,
                           const Constant *docstring) {
    Draft *draft = &generator->unit->draft;
    draft_add_constant(generator->compiler, draft, docstring ? docstring : constant_none());
    CodeUnit *code = draft->code;
    code->argument_count = (int)(arguments->posonlyargs.count + arguments->args.count);
    code->positional_only_count = (int)arguments->posonlyargs.count;
    code->keyword_only_count = (int)arguments->kwonlyargs.count;
    code->flags = (arguments->vararg ? CO_VARARGS : 0) | (arguments->kwarg ? CO_VARKEYWORDS : 0);
}

static CodeUnit *generate_function_body(Generator *generator, const AstNode *node, int first_line) {
    const AstFunctionDefFields *function = &node->function_def;
    Unit unit;
    unit_open(generator, &unit,
              node->kind == AST_FUNCTION_DEF ? UNIT_FUNCTION : UNIT_ASYNC_FUNCTION, function->name,
              node, first_line);
    begin_function(generator, &function->args->arguments, docstring_of(generator, function->body));
    Region region = {REGION_PLAIN, NOWHERE};
    if (unit.on_stop_iteration >= 0) region_enter(generator, &region);
    generate_statements(generator,
                        ast_list_from(function->body, ast_docstring(function->body) != NULL));
    emit_none(generator, NOWHERE);
    return unit_close(generator);
}

/* Returns the line on which the definition starts. */
static int generate_decorators(Generator *generator, const AstNode *node, AstList decorators) {
    generate_expressions(generator, decorators);
    return (decorators.count ? decorators.items[0] : node)->span.line;
}

static void decorate_and_store(Generator *generator, AstSpan span, AstList decorators, Text name) {
    for (size_t i = decorators.count; i-- > 0;)
        emit(generator, decorators.items[i]->span, OP_CALL);
    emit_name(generator, span, name, AST_STORE);
}

void generate_function(Generator *generator, const AstNode *node) {
    const AstFunctionDefFields *function = &node->function_def;
    check_parameters(generator, &function->args->arguments);
    int first_line = generate_decorators(generator, node, function->decorator_list);
    int attributes = generate_defaults(generator, node->span, &function->args->arguments);
    int passed = __builtin_popcount((unsigned)attributes);
    Unit generic;
    if (function->type_params.count) {
        if (passed == 2) emit_with(generator, node->span, OP_SWAP, 2);
        open_generic(generator, &generic, function->name, &function->type_params, first_line);
        generate_type_parameters(generator, function->type_params);
        for (int i = 0; i < passed; i++)
            emit_with(generator, node->span, OP_LOAD_FAST, i);
    }
    attributes |= generate_annotations(generator, node);
    emit_function(generator, node->span, generate_function_body(generator, node, first_line),
                  attributes);
    if (function->type_params.count) {
        emit_with(generator, node->span, OP_SWAP, 2);
        emit_with(generator, node->span, OP_CALL_INTRINSIC_2, INTRINSIC_SET_FUNCTION_TYPE_PARAMS);
        close_generic(generator, node->span, passed);
    }
    decorate_and_store(generator, node->span, function->decorator_list, function->name);
}

void generate_lambda(Generator *generator, const AstNode *node) {
    const AstArgumentsFields *arguments = &node->lambda.args->arguments;
    check_parameters(generator, arguments);
    int attributes = generate_defaults(generator, node->span, arguments);
    Unit unit;
    unit_open(generator, &unit, UNIT_LAMBDA, TEXT("<lambda>"), node, node->span.line);
    begin_function(generator, arguments, NULL);
    generate_expression(generator, node->lambda.body);
    if (!unit.scope->is_generator) emit(generator, node->lambda.body->span, OP_RETURN_VALUE);
    emit_function(generator, node->span, unit_close(generator), attributes);
}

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

void generate_type_alias(Generator *generator, const AstNode *node) {
    const AstTypeAliasFields *alias = &node->type_alias;
    Text name = alias->name->name.id;
    bool is_generic = alias->type_params.count;
    Unit generic, value;
    if (is_generic) open_generic(generator, &generic, name, &alias->type_params, node->span.line);
    emit_text(generator, node->span, name);
    if (is_generic)
        generate_type_parameters(generator, alias->type_params);
    else
        emit_none(generator, node->span);

    unit_open(generator, &value, UNIT_FUNCTION, name, node, node->span.line);
    begin_function(generator, &(AstArgumentsFields){0}, NULL);
    generate_expression(generator, alias->value);
    emit(generator, node->span, OP_RETURN_VALUE);
    emit_function(generator, node->span, unit_close(generator), 0);

    emit_with(generator, node->span, OP_BUILD_TUPLE, 3);
    emit_with(generator, node->span, OP_CALL_INTRINSIC_1, INTRINSIC_TYPEALIAS);
    if (is_generic) close_generic(generator, node->span, 0);
    emit_name(generator, node->span, name, AST_STORE);
}
