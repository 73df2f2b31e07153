/* Functions and lambdas, and type aliases, whose values are functions too. */
#include "pycomp/codegen/generator.h"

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
    if (unit.on_stop_iteration != NO_LABEL) region_enter(generator, &region);
    generate_statements(generator,
                        ast_list_from(function->body, ast_docstring(function->body) != NULL));
    emit_none(generator, NOWHERE);
    return unit_close(generator);
}

int generate_decorators(Generator *generator, const AstNode *node, AstList decorators) {
    generate_expressions(generator, decorators);
    return (decorators.count ? decorators.items[0] : node)->span.line;
}

void decorate_and_store(Generator *generator, AstSpan span, AstList decorators, Text name) {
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
