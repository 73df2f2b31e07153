/* The first half of scope analysis: a walk that opens the scopes and notes what each one does with
 * each name. The order of the walk shows in the order of a comprehension's variables. */
#include "lib/ast/query.h"
#include "lib/ast/schema.h"
#include "pycomp/scopes/scope.h"

typedef struct {
    Compiler *compiler;
    Scopes *scopes;
    Scope *scope;
    int iterable_depth;        /* how many comprehension iterables enclose this point */
    const Scope *binding_loop; /* the comprehension whose target is being visited */
} Collector;

static void visit(Collector *collector, const AstNode *node);

static void visit_all(Collector *collector, AstList nodes) {
    AST_EACH (node, nodes)
        visit(collector, node);
}

static Scope *open_scope(Collector *collector, ScopeKind kind, Text name, const void *key,
                         int line) {
    Arena *arena = collector->compiler->arena;
    Scope *parent = collector->scope, *scope = ARENA_NEW(arena, Scope);
    *scope = (Scope){kind, name, line, parent};
    if (parent) {
        scope->is_nested = parent->is_nested || scope_is_function_like(parent);
        scope->class_name = kind == SCOPE_CLASS ? name : parent->class_name;
        scope->mangled_only = kind == SCOPE_CLASS ? NULL : parent->mangled_only;
        if (kind != SCOPE_ANNOTATION) VECTOR_PUSH(arena, &parent->children, scope);
    }
    if (key) ordered_map_append(arena, &collector->scopes->by_key, key, scope);
    return collector->scope = scope;
}

static void close_scope(Collector *collector) {
    collector->scope = collector->scope->parent;
}

static unsigned flags_in(Collector *collector, const Scope *scope, Text name) {
    return scope_flags(scope, scope_mangle(collector->compiler, scope, name));
}

static ScopeSymbol *note_in(Collector *collector, Scope *scope, Text name, unsigned flags,
                            AstSpan span) {
    Compiler *compiler = collector->compiler;
    Atom atom = scope_mangle(compiler, collector->scope, name);
    ScopeSymbol *symbol = scope_ensure_symbol(compiler->arena, scope, atom);
    if (symbol->flags & flags & SYMBOL_PARAMETER)
        compiler_fail(compiler, span, "duplicate argument '%.*s' in function definition",
                      TEXT_ARG(name));
    if (symbol->flags & flags & SYMBOL_TYPE_PARAMETER)
        compiler_fail(compiler, span, "duplicate type parameter '%.*s'", TEXT_ARG(name));
    symbol->flags |= flags;
    if (scope == collector->binding_loop) {
        if (symbol->flags & (SYMBOL_GLOBAL | SYMBOL_NONLOCAL))
            compiler_fail(compiler, span,
                          "comprehension inner loop cannot rebind assignment expression "
                          "target '%.*s'",
                          TEXT_ARG(name));
        symbol->flags |= SYMBOL_LOOP_TARGET;
    }
    if (flags & SYMBOL_PARAMETER) VECTOR_PUSH(compiler->arena, &scope->parameters, atom);
    if (flags & SYMBOL_GLOBAL)
        scope_ensure_symbol(compiler->arena, collector->scopes->module, atom)->flags |= flags;
    return symbol;
}

static ScopeSymbol *note(Collector *collector, Text name, unsigned flags, const AstNode *node) {
    return note_in(collector, collector->scope, name, flags, node->span);
}

static void note_optional_target(Collector *collector, Text name, const AstNode *node) {
    if (name.data) note(collector, name, SYMBOL_ASSIGNED, node);
}

static void declare(Collector *collector, Text name, unsigned flag, const AstNode *node) {
    ScopeSymbol *symbol = note(collector, name, flag, node);
    if (!symbol->declaration) symbol->declaration = &node->span;
}

/* Why a name with these flags cannot be declared, as a format for the name and the keyword. */
static const char *declaration_problem(unsigned flags) {
    if (flags & SYMBOL_PARAMETER) return "name '%.*s' is parameter and %s";
    if (flags & SYMBOL_USED) return "name '%.*s' is used prior to %s declaration";
    if (flags & SYMBOL_ANNOTATED) return "annotated name '%.*s' can't be %s";
    if (flags & SYMBOL_ASSIGNED) return "name '%.*s' is assigned to before %s declaration";
    return NULL;
}

/* Global and Nonlocal */
static void visit_declaration(Collector *collector, const AstNode *node) {
    const char *word = node->kind == AST_GLOBAL ? "global" : "nonlocal";
    for (size_t i = 0; i < node->global.names.count; i++) {
        Text name = node->global.names.items[i];
        unsigned flags = flags_in(collector, collector->scope, name);
        const char *problem = declaration_problem(flags);
        if (problem) compiler_fail(collector->compiler, node->span, problem, TEXT_ARG(name), word);
        declare(collector, name, node->kind == AST_GLOBAL ? SYMBOL_GLOBAL : SYMBOL_NONLOCAL, node);
    }
}

static void visit_annotation(Collector *collector, const AstNode *annotation) {
    if (!annotation) return;
    bool is_deferred = compiler_defers_annotations(collector->compiler);
    if (is_deferred)
        open_scope(collector, SCOPE_ANNOTATION, TEXT("_annotation"), NULL, annotation->span.line);
    visit(collector, annotation);
    if (is_deferred) close_scope(collector);
}

static void visit_annotations(Collector *collector, const AstArgumentsFields *arguments) {
    AST_EACH (arg, arguments->posonlyargs)
        visit_annotation(collector, arg->arg.annotation);
    AST_EACH (arg, arguments->args)
        visit_annotation(collector, arg->arg.annotation);
    if (arguments->vararg) visit_annotation(collector, arguments->vararg->arg.annotation);
    if (arguments->kwarg) visit_annotation(collector, arguments->kwarg->arg.annotation);
    AST_EACH (arg, arguments->kwonlyargs)
        visit_annotation(collector, arg->arg.annotation);
}

static void note_parameter(Collector *collector, const AstNode *arg) {
    if (arg) note(collector, arg->arg.arg, SYMBOL_PARAMETER, arg);
}

static void note_parameters(Collector *collector, const AstArgumentsFields *arguments) {
    AST_EACH (arg, arguments->posonlyargs)
        note_parameter(collector, arg);
    AST_EACH (arg, arguments->args)
        note_parameter(collector, arg);
    AST_EACH (arg, arguments->kwonlyargs)
        note_parameter(collector, arg);
    note_parameter(collector, arguments->vararg);
    note_parameter(collector, arguments->kwarg);
}

/* Opens a scope that evaluates types. Directly within a class, it sees the class's names. */
static Scope *open_type_scope(Collector *collector, ScopeKind kind, Text name, const void *key,
                              const AstNode *node) {
    bool sees_class = collector->scope->kind == SCOPE_CLASS || collector->scope->sees_class;
    Scope *scope = open_scope(collector, kind, name, key, node->span.line);
    scope->sees_class = sees_class;
    if (sees_class) note(collector, TEXT("__classdict__"), SYMBOL_USED, node);
    return scope;
}

static void visit_lazy_type(Collector *collector, Text name, AstNode *const *field,
                            const char *role) {
    if (!*field) return;
    open_type_scope(collector, SCOPE_TYPE_VARIABLE, name, (const void *)field, *field)->role = role;
    visit(collector, *field);
    close_scope(collector);
}

static void visit_type_parameter(Collector *collector, const AstNode *node) {
    Compiler *compiler = collector->compiler;
    Text name = node->type_var.name;
    if (collector->scope->mangled_only)
        ordered_map_number(compiler->arena, collector->scope->mangled_only,
                           intern_text(compiler, name));
    note(collector, name, SYMBOL_TYPE_PARAMETER | SYMBOL_ASSIGNED, node);
    if (text_is(name, "__classdict__"))
        compiler_fail(compiler, node->span,
                      "reserved name '__classdict__' cannot be used for type parameter");
    if (node->kind == AST_TYPE_VAR) {
        const AstNode *bound = node->type_var.bound;
        bool is_tuple = bound && bound->kind == AST_TUPLE;
        visit_lazy_type(collector, name, &node->type_var.bound,
                        is_tuple ? "a TypeVar constraint" : "a TypeVar bound");
        visit_lazy_type(collector, name, &node->type_var.default_value, "a TypeVar default");
    } else {
        visit_lazy_type(collector, name, &node->param_spec.default_value,
                        node->kind == AST_PARAM_SPEC ? "a ParamSpec default"
                                                     : "a TypeVarTuple default");
    }
}

static bool has_any(AstList nodes) {
    AST_EACH (node, nodes)
        if (node) return true;
    return false;
}

static void visit_function(Collector *collector, const AstNode *node) {
    const AstFunctionDefFields *function = &node->function_def;
    const AstArgumentsFields *arguments = &function->args->arguments;
    Scope *outer = collector->scope;
    note(collector, function->name, SYMBOL_ASSIGNED, node);
    visit_all(collector, arguments->defaults);
    visit_all(collector, arguments->kw_defaults);
    visit_all(collector, function->decorator_list);
    if (function->type_params.count) {
        open_type_scope(collector, SCOPE_TYPE_PARAMETERS, function->name, &function->type_params,
                        node);
        note(collector, TEXT(".defaults"), SYMBOL_PARAMETER, node);
        if (has_any(arguments->kw_defaults))
            note(collector, TEXT(".kwdefaults"), SYMBOL_PARAMETER, node);
        visit_all(collector, function->type_params);
    }
    visit_annotations(collector, arguments);
    visit_annotation(collector, function->returns);
    Scope *scope = open_scope(collector, SCOPE_FUNCTION, function->name, node, node->span.line);
    scope->is_coroutine = node->kind == AST_ASYNC_FUNCTION_DEF;
    note_parameters(collector, arguments);
    visit_all(collector, function->body);
    collector->scope = outer;
}

static void visit_lambda(Collector *collector, const AstNode *node) {
    const AstArgumentsFields *arguments = &node->lambda.args->arguments;
    visit_all(collector, arguments->defaults);
    visit_all(collector, arguments->kw_defaults);
    open_scope(collector, SCOPE_FUNCTION, TEXT("lambda"), node, node->span.line);
    note_parameters(collector, arguments);
    visit(collector, node->lambda.body);
    close_scope(collector);
}

static void visit_class(Collector *collector, const AstNode *node) {
    const AstClassDefFields *class = &node->class_def;
    Scope *outer = collector->scope;
    note(collector, class->name, SYMBOL_ASSIGNED, node);
    visit_all(collector, class->decorator_list);
    if (class->type_params.count) {
        Scope *scope = open_type_scope(collector, SCOPE_TYPE_PARAMETERS, class->name,
                                       &class->type_params, node);
        note(collector, TEXT(".type_params"), SYMBOL_ASSIGNED | SYMBOL_USED, node);
        note(collector, TEXT(".generic_base"), SYMBOL_ASSIGNED | SYMBOL_USED, node);
        scope->class_name = class->name;
        scope->mangled_only = ARENA_NEW(collector->compiler->arena, OrderedMap);
        visit_all(collector, class->type_params);
    }
    visit_all(collector, class->bases);
    visit_all(collector, class->keywords);
    open_scope(collector, SCOPE_CLASS, class->name, node, node->span.line);
    if (class->type_params.count) {
        note(collector, TEXT("__type_params__"), SYMBOL_ASSIGNED, node);
        note(collector, TEXT(".type_params"), SYMBOL_USED, node);
    }
    visit_all(collector, class->body);
    collector->scope = outer;
}

static void visit_type_alias(Collector *collector, const AstNode *node) {
    const AstTypeAliasFields *alias = &node->type_alias;
    Text name = alias->name->name.id;
    Scope *outer = collector->scope;
    visit(collector, alias->name);
    if (alias->type_params.count) {
        open_type_scope(collector, SCOPE_TYPE_PARAMETERS, name, &alias->type_params, node);
        visit_all(collector, alias->type_params);
    }
    open_type_scope(collector, SCOPE_TYPE_ALIAS, name, node, node);
    visit(collector, alias->value);
    collector->scope = outer;
}

static void visit_annotated_assignment(Collector *collector, const AstNode *node) {
    const AstAnnAssignFields *assignment = &node->ann_assign;
    const AstNode *target = assignment->target;
    if (target->kind != AST_NAME) {
        visit(collector, target);
    } else if (assignment->simple) {
        unsigned flags = flags_in(collector, collector->scope, target->name.id);
        if (flags & (SYMBOL_GLOBAL | SYMBOL_NONLOCAL) && collector->scope->kind != SCOPE_MODULE)
            compiler_fail(collector->compiler, node->span, "annotated name '%.*s' can't be %s",
                          TEXT_ARG(target->name.id), flags & SYMBOL_GLOBAL ? "global" : "nonlocal");
        note(collector, target->name.id, SYMBOL_ANNOTATED | SYMBOL_ASSIGNED, target);
    } else if (assignment->value) {
        note(collector, target->name.id, SYMBOL_ASSIGNED, target);
    }
    visit_annotation(collector, assignment->annotation);
    visit(collector, assignment->value);
}

static void visit_alias(Collector *collector, const AstNode *node) {
    Text dotted = node->alias.asname.data ? node->alias.asname : node->alias.name;
    Text name = text_split(&dotted, '.');
    if (!text_is(name, "*"))
        note(collector, name, SYMBOL_IMPORTED, node);
    else if (collector->scope->kind != SCOPE_MODULE)
        compiler_fail(collector->compiler, node->span, "import * only allowed at module level");
}

static void check_future_is_leading(Compiler *compiler, const AstNode *node) {
    AstSpan last = compiler->last_future, span = node->span;
    if (is_future_import(node) &&
        (span.line > last.line || (span.line == last.end_line && span.column > last.end_column)))
        compiler_fail(compiler, span,
                      "from __future__ imports must occur at the beginning of the file");
}

static void refuse_in_type_scope(Collector *collector, const AstNode *node, const char *what) {
    const char *place;
    switch (collector->scope->kind) {
    case SCOPE_ANNOTATION: place = "an annotation"; break;
    case SCOPE_TYPE_VARIABLE: place = collector->scope->role; break;
    case SCOPE_TYPE_ALIAS: place = "a type alias"; break;
    case SCOPE_TYPE_PARAMETERS: place = "the definition of a generic"; break;
    default: return;
    }
    compiler_fail(collector->compiler, node->span, "%s cannot be used within %s", what, place);
}

/* `name := value` in a comprehension binds the name outside it. */
static void bind_outside_comprehension(Collector *collector, const AstNode *target) {
    Text name = target->name.id;
    Scope *owner = collector->scope;
    for (; owner->comprehension || owner->kind == SCOPE_ANNOTATION; owner = owner->parent) {
        unsigned flags = flags_in(collector, owner, name);
        if (flags & SYMBOL_LOOP_TARGET && flags & SYMBOL_ASSIGNED)
            compiler_fail(collector->compiler, target->span,
                          "assignment expression cannot rebind comprehension iteration "
                          "variable '%.*s'",
                          TEXT_ARG(name));
    }
    static const char *const forbidden[] = {
        [SCOPE_CLASS] = "in a class body",
        [SCOPE_TYPE_PARAMETERS] = "within the definition of a generic",
        [SCOPE_TYPE_ALIAS] = "in a type alias",
        [SCOPE_TYPE_VARIABLE] = "in a TypeVar bound",
    };
    if (forbidden[owner->kind])
        compiler_fail(collector->compiler, target->span,
                      "assignment expression within a comprehension cannot be used %s",
                      forbidden[owner->kind]);
    bool is_global =
        owner->kind == SCOPE_MODULE || flags_in(collector, owner, name) & SYMBOL_GLOBAL;
    declare(collector, name, is_global ? SYMBOL_GLOBAL : SYMBOL_NONLOCAL, target);
    if (owner->kind != SCOPE_MODULE) note_in(collector, owner, name, SYMBOL_ASSIGNED, target->span);
}

static void visit_named_expression(Collector *collector, const AstNode *node) {
    refuse_in_type_scope(collector, node, "named expression");
    if (collector->iterable_depth)
        compiler_fail(collector->compiler, node->span,
                      "assignment expression cannot be used in a comprehension iterable "
                      "expression");
    if (collector->scope->comprehension)
        bind_outside_comprehension(collector, node->named_expr.target);
    visit(collector, node->named_expr.value);
    visit(collector, node->named_expr.target);
}

static const struct {
    const char *name, *description;
} comprehension_kinds[] = {
    {"listcomp", "list comprehension"},
    {"setcomp", "set comprehension"},
    {"dictcomp", "dict comprehension"},
    {"genexpr", "generator expression"},
};

/* Yield and YieldFrom */
static void visit_yield(Collector *collector, const AstNode *node) {
    refuse_in_type_scope(collector, node, "yield expression");
    visit(collector, node->yield.value);
    collector->scope->is_generator = true;
    const AstNode *comprehension = collector->scope->comprehension;
    if (comprehension)
        compiler_fail(collector->compiler, node->span, "'yield' inside %s",
                      comprehension_kinds[comprehension->kind - AST_LIST_COMP].description);
}

static void visit_await(Collector *collector, const AstNode *node) {
    refuse_in_type_scope(collector, node, "await expression");
    visit(collector, node->await.value);
    collector->scope->is_coroutine = true;
}

static void visit_handler(Collector *collector, const AstNode *node) {
    visit(collector, node->except_handler.type);
    note_optional_target(collector, node->except_handler.name, node);
    visit_all(collector, node->except_handler.body);
}

static void visit_iterable(Collector *collector, const AstNode *clause) {
    collector->iterable_depth++;
    visit(collector, clause->comprehension.iter);
    collector->iterable_depth--;
}

static void visit_comprehension(Collector *collector, const AstNode *node) {
    bool is_dict = node->kind == AST_DICT_COMP;
    AstList clauses = ast_generators(node);
    visit_iterable(collector, clauses.items[0]);
    Text name = text_from_string(comprehension_kinds[node->kind - AST_LIST_COMP].name);
    Scope *scope = open_scope(collector, SCOPE_FUNCTION, name, node, node->span.line);
    scope->comprehension = node;
    scope->is_generator = node->kind == AST_GENERATOR_EXP;
    note(collector, TEXT(".0"), SYMBOL_PARAMETER, node);
    const Scope *outer_loop = collector->binding_loop;
    AST_EACH (clause, clauses) {
        collector->binding_loop = scope;
        visit(collector, clause->comprehension.target);
        collector->binding_loop = outer_loop;
        if (clause != clauses.items[0]) visit_iterable(collector, clause);
        visit_all(collector, clause->comprehension.ifs);
        if (clause->comprehension.is_async) scope->is_coroutine = true;
    }
    if (is_dict) visit(collector, node->dict_comp.value);
    visit(collector, is_dict ? node->dict_comp.key : node->list_comp.elt);
    close_scope(collector);
    if (scope->is_coroutine && !scope->is_generator) collector->scope->is_coroutine = true;
}

static void visit_name(Collector *collector, const AstNode *node) {
    bool is_load = node->name.ctx == AST_LOAD;
    note(collector, node->name.id, is_load ? SYMBOL_USED : SYMBOL_ASSIGNED, node);
    if (is_load && ast_is_name(node, TEXT("super")) && scope_is_function_like(collector->scope))
        note(collector, TEXT("__class__"), SYMBOL_USED, node);
}

static void visit_children(Collector *collector, const AstNode *node) {
    AST_EACH_FIELD (field, node)
        if (field->type == AST_FIELD_NODE) visit_all(collector, ast_field_nodes(node, field));
}

static void visit_compound(Collector *collector, const AstNode *node) {
    compiler_check_depth(collector->compiler);
    switch (node->kind) {
    case AST_FUNCTION_DEF:
    case AST_ASYNC_FUNCTION_DEF: visit_function(collector, node); break;
    case AST_LAMBDA: visit_lambda(collector, node); break;
    case AST_CLASS_DEF: visit_class(collector, node); break;
    case AST_TYPE_ALIAS: visit_type_alias(collector, node); break;
    case AST_TYPE_VAR:
    case AST_PARAM_SPEC:
    case AST_TYPE_VAR_TUPLE: visit_type_parameter(collector, node); break;
    case AST_ANN_ASSIGN: visit_annotated_assignment(collector, node); break;
    case AST_GLOBAL:
    case AST_NONLOCAL: visit_declaration(collector, node); break;
    case AST_ALIAS: visit_alias(collector, node); break;
    case AST_NAMED_EXPR: visit_named_expression(collector, node); break;
    case AST_YIELD:
    case AST_YIELD_FROM: visit_yield(collector, node); break;
    case AST_LIST_COMP:
    case AST_SET_COMP:
    case AST_DICT_COMP:
    case AST_GENERATOR_EXP: visit_comprehension(collector, node); break;
    case AST_AWAIT: visit_await(collector, node); break;
    case AST_IMPORT_FROM:
        visit_children(collector, node);
        check_future_is_leading(collector->compiler, node);
        break;
    case AST_EXCEPT_HANDLER: visit_handler(collector, node); break;
    case AST_MATCH_STAR: note_optional_target(collector, node->match_star.name, node); break;
    case AST_MATCH_AS:
        visit_children(collector, node);
        note_optional_target(collector, node->match_as.name, node);
        break;
    case AST_MATCH_MAPPING:
        visit_children(collector, node);
        note_optional_target(collector, node->match_mapping.rest, node);
        break;
    default: visit_children(collector, node);
    }
}

static void visit(Collector *collector, const AstNode *node) {
    if (!node || node->kind == AST_CONSTANT) return;
    if (node->kind == AST_NAME)
        visit_name(collector, node);
    else
        visit_compound(collector, node);
}

Scopes *scopes_build(Compiler *compiler, AstNode *tree) {
    Collector collector = {compiler, ARENA_NEW(compiler->arena, Scopes)};
    collector.scopes->module = open_scope(&collector, SCOPE_MODULE, TEXT("top"), tree, 0);
    visit(&collector, tree);
    scopes_resolve(compiler, collector.scopes->module);
    return collector.scopes;
}
