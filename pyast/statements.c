/* Simple statements. */
#include "pyast/converter.h"

Text convert_type_comment(Converter *converter, const CstNode *node) {
    if (!node || node->symbol != TOKEN_TYPE_COMMENT) return (Text){0};
    return decode_literal(converter, text_of(converter, node), (StringPrefix){.is_raw = true},
                          cst_token(node));
}

static AstNode *convert_annotated(Converter *converter, const CstNode *node, AstSpan span) {
    const CstNode *name = node->children[0], *rest = node->children[1];
    require_version(converter, node, 6, "Variable annotation syntax is");
    AstNode *target = convert_target(converter, name, AST_STORE);
    AstNode *annotation = convert_expression(converter, rest->children[1]);
    return ast_ann_assign(converter->arena, span, target, annotation,
                          convert_expression(converter, child_after(rest, TOKEN_EQUAL)),
                          name->symbol == TOKEN_NAME);
}

static AstNode *convert_assignment(Converter *converter, const CstNode *node, AstSpan span) {
    const CstNode *sign = node->children[1];
    if (sign->symbol == RULE_ANNASSIGN) return convert_annotated(converter, node, span);
    size_t target_count = (node->count - 1) / 2;
    AstList targets = list_with_room(converter, target_count);
    for (size_t i = 0; i < target_count; i++)
        list_add(&targets, convert_target(converter, node->children[2 * i], AST_STORE));
    AstNode *value = convert_expression(converter, node->children[2 * target_count]);
    if (sign->symbol != TOKEN_EQUAL)
        return ast_aug_assign(converter->arena, span, targets.items[0],
                              convert_operator(converter, sign), value);
    return ast_assign(converter->arena, span, targets, value,
                      convert_type_comment(converter, cst_last_child(node)));
}

static AstNode *convert_delete(Converter *converter, const CstNode *node, AstSpan span) {
    Children items = children_of(&node->children[1], RULE_EXPRLIST);
    AstList targets = list_with_room(converter, (items.count + 1) / 2);
    for (size_t i = 0; i < items.count; i += 2)
        list_add(&targets, convert_target(converter, items.items[i], AST_DEL));
    return ast_delete(converter->arena, span, targets);
}

static Text convert_dotted_name(Converter *converter, const CstNode *node) {
    if (cst_is_leaf(node)) return convert_name(converter, node);
    Buffer name = {.arena = converter->arena};
    for (size_t i = 0; i < node->count; i++)
        buffer_append_text(&name, convert_name(converter, node->children[i]));
    return buffer_text(&name);
}

static AstList convert_aliases(Converter *converter, Children items) {
    AstList aliases = list_with_room(converter, (items.count + 1) / 2);
    for (size_t i = 0; i < items.count; i += 2) {
        const CstNode *item = items.items[i];
        bool renames = item->symbol == RULE_DOTTED_AS_NAME || item->symbol == RULE_IMPORT_AS_NAME;
        list_add(&aliases,
                 ast_alias(converter->arena, span_of_node(converter, item),
                           convert_dotted_name(converter, renames ? item->children[0] : item),
                           convert_name(converter, renames ? item->children[2] : NULL)));
    }
    return aliases;
}

static AstNode *convert_import_from(Converter *converter, const CstNode *node, AstSpan span) {
    const CstNode *const *next = &node->children[1];
    int level = 0;
    for (; (*next)->symbol == TOKEN_DOT || (*next)->symbol == TOKEN_ELLIPSIS; next++)
        level += (int)text_of(converter, *next).length;
    Text module =
        (*next)->symbol == KEYWORD_IMPORT ? (Text){0} : convert_dotted_name(converter, *next++);
    next += next[1]->symbol == TOKEN_LPAR ? 2 : 1;
    return ast_import_from(converter->arena, span, module,
                           convert_aliases(converter, children_of(next, RULE_IMPORT_AS_NAMES)),
                           level);
}

static AstNames convert_declared_names(Converter *converter, const CstNode *node) {
    AstNames names = {arena_allocate(converter->arena, node->count / 2 * sizeof(Text)),
                      node->count / 2};
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = convert_name(converter, node->children[2 * i + 1]);
    return names;
}

static AstNode *convert_type_alias(Converter *converter, const CstNode *node, AstSpan span) {
    AstList parameters = convert_type_params(converter, node);
    require_version(converter, node, 12, "Type statement is");
    return ast_type_alias(converter->arena, span,
                          convert_target(converter, node->children[1], AST_STORE), parameters,
                          convert_expression(converter, cst_last_child(node)));
}

/* KEYWORD first [SEPARATOR second] */
static AstNode *convert_raise_or_assert(Converter *converter, const CstNode *node, AstSpan span) {
    AstNode *first = convert_expression(converter, node->children[1]);
    AstNode *second = convert_expression(converter, node->count > 2 ? node->children[3] : NULL);
    return (node->symbol == RULE_RAISE_STMT ? ast_raise : ast_assert)(converter->arena, span, first,
                                                                      second);
}

AstNode *convert_small_statement(Converter *converter, const CstNode *node) {
    Arena *arena = converter->arena;
    AstSpan span = span_of_node(converter, node);
    switch (node->symbol) {
    case KEYWORD_PASS: return ast_pass(arena, span);
    case KEYWORD_BREAK: return ast_break(arena, span);
    case KEYWORD_CONTINUE: return ast_continue(arena, span);
    case KEYWORD_RETURN: return ast_return(arena, span, NULL);
    case KEYWORD_RAISE: return ast_raise(arena, span, NULL, NULL);
    case RULE_EXPR_STMT: return convert_assignment(converter, node, span);
    case RULE_RETURN_STMT:
        return ast_return(arena, span, convert_expression(converter, node->children[1]));
    case RULE_RAISE_STMT:
    case RULE_ASSERT_STMT: return convert_raise_or_assert(converter, node, span);
    case RULE_DEL_STMT: return convert_delete(converter, node, span);
    case RULE_IMPORT_FROM: return convert_import_from(converter, node, span);
    case RULE_IMPORT_NAME:
        return ast_import(
            arena, span,
            convert_aliases(converter, children_of(&node->children[1], RULE_DOTTED_AS_NAMES)));
    case RULE_GLOBAL_STMT: return ast_global(arena, span, convert_declared_names(converter, node));
    case RULE_NONLOCAL_STMT:
        return ast_nonlocal(arena, span, convert_declared_names(converter, node));
    case RULE_TYPE_STMT: return convert_type_alias(converter, node, span);
    default: return ast_expr(arena, span, convert_expression(converter, node));
    }
}
