/* Functions and classes, with their parameters and decorators. */
#include "pyast/converter.h"

/* The items of a parameter list that are still to be read. */
typedef struct ParameterReader {
    const CstNode *const *next, *const *end;
} ParameterReader;

static const CstNode *read_if(ParameterReader *reader, Symbol symbol) {
    return reader->next < reader->end && (*reader->next)->symbol == symbol ? *reader->next++ : NULL;
}

/* Reads a name with all that belongs to it, up to the next parameter. NULL if there is no name. */
static AstNode *read_parameter(Converter *converter, ParameterReader *reader,
                               AstNode **default_value) {
    const CstNode *name = read_if(reader, TOKEN_NAME);
    const CstNode *whole = name ? name : read_if(reader, RULE_TFPDEF);
    AstNode *annotation = whole && !name ? convert_expression(converter, whole->children[2]) : NULL;
    *default_value =
        read_if(reader, TOKEN_EQUAL) ? convert_expression(converter, *reader->next++) : NULL;
    read_if(reader, TOKEN_COMMA);
    const CstNode *comment = read_if(reader, TOKEN_TYPE_COMMENT);
    if (!whole) return NULL;
    return ast_arg(converter->arena, span_of_node(converter, whole),
                   convert_name(converter, name ? name : whole->children[0]), annotation,
                   convert_type_comment(converter, comment));
}

static void read_positional(Converter *converter, ParameterReader *reader,
                            AstArgumentsFields *result) {
    for (AstNode *parameter, *default_value;;) {
        const CstNode *slash = read_if(reader, TOKEN_SLASH);
        if (slash) {
            require_version(converter, slash, 8, "Positional-only parameters are");
            read_if(reader, TOKEN_COMMA);
            result->posonlyargs = result->args;
            result->args = (AstList){result->args.items + result->args.count, 0};
        }
        if (!(parameter = read_parameter(converter, reader, &default_value))) return;
        list_add(&result->args, parameter);
        if (default_value) list_add(&result->defaults, default_value);
    }
}

AstNode *convert_parameters(Converter *converter, const CstNode *list) {
    Children items = {&list, 0};
    if (list)
        items = children_of(&list, list->symbol == RULE_VARARGSLIST ? RULE_VARARGSLIST
                                                                    : RULE_TYPEDARGSLIST);
    ParameterReader reader = {items.items, items.items + items.count};
    size_t most = (items.count + 1) / 2;
    AstArgumentsFields all = {.args = list_with_room(converter, most),
                              .defaults = list_with_room(converter, most)};
    read_positional(converter, &reader, &all);
    AstNode *parameter, *default_value;
    if (read_if(&reader, TOKEN_STAR)) {
        all.vararg = read_parameter(converter, &reader, &default_value);
        all.kwonlyargs = list_with_room(converter, most);
        all.kw_defaults = list_with_room(converter, most);
        while ((parameter = read_parameter(converter, &reader, &default_value))) {
            list_add(&all.kwonlyargs, parameter);
            list_add(&all.kw_defaults, default_value);
        }
    }
    if (read_if(&reader, TOKEN_DOUBLESTAR))
        all.kwarg = read_parameter(converter, &reader, &default_value);
    return ast_arguments(converter->arena, all.posonlyargs, all.args, all.vararg, all.kwonlyargs,
                         all.kw_defaults, all.kwarg, all.defaults);
}

static AstNode *convert_type_param(Converter *converter, const CstNode *node) {
    AstSpan span = span_of_node(converter, node);
    if (cst_is_leaf(node))
        return ast_type_var(converter->arena, span, convert_name(converter, node), NULL, NULL);
    Text name = convert_name(converter, *find_child(node, TOKEN_NAME));
    AstNode *bound = convert_expression(converter, child_after(node, TOKEN_COLON));
    AstNode *default_value = convert_expression(converter, child_after(node, TOKEN_EQUAL));
    if (default_value) require_version(converter, node, 13, "Type parameter defaults are");
    switch (node->children[0]->symbol) {
    case TOKEN_STAR: return ast_type_var_tuple(converter->arena, span, name, default_value);
    case TOKEN_DOUBLESTAR: return ast_param_spec(converter->arena, span, name, default_value);
    default: return ast_type_var(converter->arena, span, name, bound, default_value);
    }
}

AstList convert_type_params(Converter *converter, const CstNode *definition) {
    const CstNode *node = definition->children[2];
    if (node->symbol != RULE_TYPE_PARAMS) return (AstList){0};
    AstList parameters = list_with_room(converter, node->count / 2);
    for (size_t i = 1; i + 1 < node->count; i += 2)
        list_add(&parameters, convert_type_param(converter, node->children[i]));
    require_version(converter, node, 12, "Type parameter lists are");
    return parameters;
}

static Text function_type_comment(Converter *converter, const CstNode *node) {
    const CstNode *suite = cst_last_child(node), *comment = node->children[node->count - 2];
    if (comment->symbol != TOKEN_TYPE_COMMENT && suite->symbol == RULE_FUNC_BODY_SUITE)
        comment = suite->children[1];
    return convert_type_comment(converter, comment);
}

AstNode *convert_function(Converter *converter, const CstNode *node, const CstNode *whole) {
    Text name = convert_name(converter, node->children[1]);
    AstList type_params = convert_type_params(converter, node);
    const CstNode *enclosed = *find_child(node, RULE_PARAMETERS);
    AstNode *parameters =
        convert_parameters(converter, enclosed->count > 2 ? enclosed->children[1] : NULL);
    AstNode *returns = convert_expression(converter, child_after(node, TOKEN_RARROW));
    AstList body = convert_block(converter, cst_last_child(node));
    if (whole != node) require_version(converter, whole, 5, "Async functions are");
    return (whole == node ? ast_function_def : ast_async_function_def)(
        converter->arena, span_of_compound(converter, whole, whole), name, parameters, body,
        (AstList){0}, returns, function_type_comment(converter, node), type_params);
}

AstNode *convert_class(Converter *converter, const CstNode *node) {
    Text name = convert_name(converter, node->children[1]);
    AstList type_params = convert_type_params(converter, node);
    AstList bases = {0}, keywords = {0};
    const CstNode *const *opening = find_child(node, TOKEN_LPAR);
    if (opening) convert_arguments(converter, opening, &bases, &keywords);
    return ast_class_def(converter->arena, span_of_compound(converter, node, node), name, bases,
                         keywords, convert_block(converter, cst_last_child(node)), (AstList){0},
                         type_params);
}

AstNode *convert_decorated(Converter *converter, const CstNode *node) {
    Children lines = children_of(&node->children[0], RULE_DECORATORS);
    AstList decorators = list_with_room(converter, lines.count);
    for (size_t i = 0; i < lines.count; i++)
        list_add(&decorators, convert_expression(converter, lines.items[i]->children[1]));
    const CstNode *definition = node->children[1];
    AstNode *result;
    if (definition->symbol == RULE_CLASSDEF) {
        result = convert_class(converter, definition);
        result->class_def.decorator_list = decorators;
    } else if (definition->symbol == RULE_FUNCDEF) {
        result = convert_function(converter, definition, definition);
        result->function_def.decorator_list = decorators;
    } else {
        result = convert_function(converter, definition->children[1], definition);
        result->async_function_def.decorator_list = decorators;
    }
    return result;
}
