/* Attributes and calls, with their shortcuts for methods and for super(). */
#include "lib/unicode/utf8.h"
#include "pycomp/codegen/generator.h"

AstSpan span_from_attribute(AstSpan span, const AstNode *attribute) {
    if (span.line == attribute->span.end_line) return span;
    int length = (int)utf8_count(attribute->attribute.attr);
    span.line = attribute->span.end_line;
    if (length <= attribute->span.end_column)
        span.column = attribute->span.end_column - length;
    else
        span.column = span.end_column = -1;
    if (span.end_line < span.line) span.end_line = span.line;
    if (span.end_line == span.line && span.end_column < span.column) span.end_column = span.column;
    return span;
}

/* Whether this is an attribute of a call to what is surely the built-in super(). */
static bool is_super_attribute(Generator *generator, const AstNode *node) {
    const AstNode *call = node->attribute.value;
    if (call->kind != AST_CALL || !ast_is_name(call->call.func, TEXT("super")) ||
        call->call.keywords.count || text_is(node->attribute.attr, "__class__"))
        return false;
    const Unit *unit = generator->unit;
    Atom super = ATOM(generator->compiler, "super");
    if (scope_binding(unit->scope, super) != BINDING_GLOBAL ||
        scope_binding(generator->scopes->module, super) != BINDING_NONE)
        return false;
    if (call->call.args.count)
        return call->call.args.count == 2 && !ast_list_has(call->call.args, AST_STARRED);
    return unit->draft.code->argument_count &&
           scope_binding(unit->scope, ATOM(generator->compiler, "__class__")) == BINDING_FREE;
}

static void generate_super_attribute(Generator *generator, const AstNode *node, int flags) {
    const AstNode *call = node->attribute.value;
    generate_expression(generator, call->call.func);
    if (call->call.args.count) {
        generate_expressions(generator, call->call.args);
        flags |= SUPER_HAS_ARGUMENTS;
    } else {
        emit_name(generator, call->span, TEXT("__class__"), AST_LOAD);
        emit_name(generator, call->span, generator->unit->scope->parameters.items[0]->text,
                  AST_LOAD);
    }
    emit_named(generator, node->span, OP_LOAD_SUPER_ATTR, node->attribute.attr, flags);
    emit(generator, span_from_attribute(node->span, node), OP_NOP);
}

static void generate_attribute_load(Generator *generator, const AstNode *node, int flags) {
    if (is_super_attribute(generator, node)) {
        generate_super_attribute(generator, node, flags);
        return;
    }
    generate_expression(generator, node->attribute.value);
    emit_named(generator, span_from_attribute(node->span, node), OP_LOAD_ATTR, node->attribute.attr,
               flags);
}

/* For the class's __static_attributes__. */
static void note_self_attribute(Generator *generator, Text name) {
    Unit *class = generator->unit->parent;
    while (class && class->kind != UNIT_CLASS)
        class = class->parent;
    if (class)
        ordered_map_number(generator->arena, &class->self_attributes,
                           intern_text(generator->compiler, name));
}

void generate_attribute(Generator *generator, const AstNode *node) {
    const AstAttributeFields *attribute = &node->attribute;
    if (attribute->ctx == AST_LOAD) {
        generate_attribute_load(generator, node, 0);
        return;
    }
    bool stores = attribute->ctx == AST_STORE;
    AstSpan span = span_from_attribute(node->span, node);
    if (stores && ast_is_name(attribute->value, TEXT("self")))
        note_self_attribute(generator, attribute->attr);
    generate_expression(generator, attribute->value);
    if (stores) check_assignable(generator, span, attribute->attr);
    emit_named(generator, span, stores ? OP_STORE_ATTR : OP_DELETE_ATTR, attribute->attr, 0);
}

static void check_keywords(Generator *generator, AstList keywords) {
    if (!keywords.count) return;
    AstNames names = {ARENA_ARRAY(generator->arena, Text, keywords.count), keywords.count};
    for (size_t i = 0; i < keywords.count; i++)
        names.items[i] = keywords.items[i]->keyword.arg;
    check_distinct(generator, names, keywords, "keyword argument repeated");
}

static bool has_unpacking(AstList arguments, AstList keywords) {
    AST_EACH (keyword, keywords)
        if (!keyword->keyword.arg.data) return true;
    return ast_list_has(arguments, AST_STARRED);
}

static void generate_plain_call(Generator *generator, AstSpan span, AstSpan names_span, int pushed,
                                AstList arguments, AstList keywords) {
    generate_expressions(generator, arguments);
    if (keywords.count) {
        Text names[MOST_STACKED_ITEMS];
        for (size_t i = 0; i < keywords.count; i++) {
            names[i] = keywords.items[i]->keyword.arg;
            generate_expression(generator, keywords.items[i]->keyword.value);
        }
        emit_texts(generator, names_span, names, keywords.count);
    }
    emit_with(generator, span, keywords.count ? OP_CALL_KW : OP_CALL,
              pushed + (int)(arguments.count + keywords.count));
}

static void generate_checked_arguments(Generator *generator, AstSpan span, int pushed,
                                       AstList arguments, AstList keywords) {
    if (arguments.count + 2 * keywords.count <= MOST_STACKED_ITEMS &&
        !has_unpacking(arguments, keywords)) {
        generate_plain_call(generator, span, span, pushed, arguments, keywords);
        return;
    }
    if (!pushed && arguments.count == 1 && arguments.items[0]->kind == AST_STARRED)
        generate_expression(generator, arguments.items[0]->starred.value);
    else
        generate_sequence(generator, span, AST_TUPLE, arguments, pushed);
    if (keywords.count) generate_keyword_dict(generator, span, keywords);
    emit_with(generator, span, OP_CALL_FUNCTION_EX, keywords.count > 0);
}

void generate_arguments(Generator *generator, AstSpan span, int pushed, AstList arguments,
                        AstList keywords) {
    check_keywords(generator, keywords);
    generate_checked_arguments(generator, span, pushed, arguments, keywords);
}

/* A function of an imported module is no method, so looking for one would be wasted. */
static bool is_method_call(Generator *generator, const AstCallFields *call) {
    if (call->func->kind != AST_ATTRIBUTE) return false;
    const AstNode *owner = call->func->attribute.value;
    if (owner->kind == AST_NAME &&
        scope_flags(generator->scopes->module, intern_text(generator->compiler, owner->name.id)) &
            SYMBOL_IMPORTED)
        return false;
    size_t operands = call->args.count + call->keywords.count + (call->keywords.count != 0);
    return operands < MOST_STACKED_ITEMS && !has_unpacking(call->args, call->keywords);
}

void generate_call(Generator *generator, const AstNode *node) {
    const AstCallFields *call = &node->call;
    check_keywords(generator, call->keywords);
    if (is_method_call(generator, call)) {
        generate_attribute_load(generator, call->func, AS_METHOD);
        generate_plain_call(generator, span_from_attribute(node->span, call->func),
                            span_from_attribute(call->func->span, call->func), 0, call->args,
                            call->keywords);
        return;
    }
    warn_about_expression(generator, node);
    generate_expression(generator, call->func);
    emit(generator, call->func->span, OP_PUSH_NULL);
    generate_checked_arguments(generator, node->span, 0, call->args, call->keywords);
}
