/* Blocks and compound statements. */
#include <stdlib.h>

#include "pyast/converter.h"

static bool is_layout(Symbol symbol) {
    return symbol == TOKEN_NEWLINE || symbol == TOKEN_INDENT || symbol == TOKEN_DEDENT;
}

AstSpan span_of_compound(const Converter *converter, const CstNode *first, const CstNode *last) {
    const Token *end = cst_last_token(last);
    while (is_layout(end->symbol))
        end--;
    return span_of_tokens(converter, cst_first_token(first), end);
}

/* The block of the clause `KEYWORD ':' suite`, if there is one. */
static AstList convert_clause(Converter *converter, const CstNode *node, Symbol keyword) {
    const CstNode *const *clause = find_child(node, keyword);
    return convert_block(converter, clause ? clause[2] : NULL);
}

/* Each `elif` is the whole `else` of the branch before it. A loop, as chains can be long. */
static AstNode *convert_if(Converter *converter, const CstNode *node) {
    AstList result, *rest = &result;
    for (size_t i = 0; i + 4 <= node->count; i += 4) {
        AstNode *test = convert_expression(converter, node->children[i + 1]);
        AstNode *branch =
            ast_if(converter->arena, span_of_compound(converter, node->children[i], node), test,
                   convert_block(converter, node->children[i + 3]), (AstList){0});
        *rest = list_with_room(converter, 1);
        list_add(rest, branch);
        rest = &branch->if_.orelse;
    }
    *rest = convert_clause(converter, node, KEYWORD_ELSE);
    return result.items[0];
}

static AstNode *convert_while(Converter *converter, const CstNode *node) {
    AstNode *test = convert_expression(converter, node->children[1]);
    AstList body = convert_block(converter, node->children[3]);
    return ast_while(converter->arena, span_of_compound(converter, node, node), test, body,
                     convert_clause(converter, node, KEYWORD_ELSE));
}

static AstNode *convert_for(Converter *converter, const CstNode *node, const CstNode *whole) {
    AstNode *target = convert_target(converter, node->children[1], AST_STORE);
    AstNode *iterable = convert_expression(converter, node->children[3]);
    Text comment = convert_type_comment(converter, node->children[5]);
    AstList body = convert_block(converter, node->children[comment.data ? 6 : 5]);
    if (whole != node) require_version(converter, whole, 5, "Async for loops are");
    return (whole == node ? ast_for : ast_async_for)(
        converter->arena, span_of_compound(converter, whole, whole), target, iterable, body,
        convert_clause(converter, node, KEYWORD_ELSE), comment);
}

static AstNode *convert_with_item(Converter *converter, const CstNode *node) {
    if (node->symbol != RULE_WITH_ITEM)
        return ast_withitem(converter->arena, convert_expression(converter, node), NULL);
    AstNode *manager = convert_expression(converter, node->children[0]);
    return ast_withitem(converter->arena, manager,
                        convert_target(converter, node->children[2], AST_STORE));
}

static AstNode *convert_with(Converter *converter, const CstNode *node, const CstNode *whole) {
    AstList items = list_with_room(converter, node->count / 2);
    for (const CstNode *const *next = &node->children[1]; (*next)->symbol != TOKEN_COLON; next++) {
        Symbol symbol = (*next)->symbol;
        if (symbol != TOKEN_COMMA && symbol != TOKEN_LPAR && symbol != TOKEN_RPAR)
            list_add(&items, convert_with_item(converter, *next));
    }
    if (whole != node) require_version(converter, whole, 5, "Async with statements are");
    return (whole == node ? ast_with : ast_async_with)(
        converter->arena, span_of_compound(converter, whole, whole), items,
        convert_block(converter, cst_last_child(node)),
        convert_type_comment(converter, node->children[node->count - 2]));
}

static bool is_group_handler(const CstNode *header) {
    return header->symbol == RULE_EXCEPT_CLAUSE && header->children[1]->symbol == TOKEN_STAR;
}

static AstNode *convert_handler(Converter *converter, const CstNode *header, const CstNode *suite) {
    AstNode *type = NULL;
    Text name = {0};
    if (header->symbol == RULE_EXCEPT_CLAUSE) {
        type = convert_expression(converter, header->children[1 + is_group_handler(header)]);
        name = convert_name(converter, child_after(header, KEYWORD_AS));
    }
    return ast_except_handler(converter->arena, span_of_compound(converter, header, suite), type,
                              name, convert_block(converter, suite));
}

static AstNode *convert_try(Converter *converter, const CstNode *node) {
    AstList body = convert_block(converter, node->children[2]);
    AstList handlers = list_with_room(converter, node->count / 3);
    for (size_t i = 3; i < node->count; i += 3)
        if (cst_first_token(node->children[i])->symbol == KEYWORD_EXCEPT)
            list_add(&handlers,
                     convert_handler(converter, node->children[i], node->children[i + 2]));
    AstList orelse = convert_clause(converter, node, KEYWORD_ELSE);
    bool has_groups = is_group_handler(node->children[3]);
    if (has_groups) require_version(converter, node->children[3], 11, "Except* expressions are");
    return (has_groups ? ast_try_star : ast_try)(
        converter->arena, span_of_compound(converter, node, node), body, handlers, orelse,
        convert_clause(converter, node, KEYWORD_FINALLY));
}

static AstNode *convert_compound(Converter *converter, const CstNode *whole) {
    const CstNode *node = whole->symbol == RULE_ASYNC_STMT ? whole->children[1] : whole;
    switch (node->symbol) {
    case RULE_IF_STMT: return convert_if(converter, node);
    case RULE_WHILE_STMT: return convert_while(converter, node);
    case RULE_FOR_STMT: return convert_for(converter, node, whole);
    case RULE_WITH_STMT: return convert_with(converter, node, whole);
    case RULE_TRY_STMT: return convert_try(converter, node);
    case RULE_FUNCDEF: return convert_function(converter, node, whole);
    case RULE_CLASSDEF: return convert_class(converter, node);
    case RULE_DECORATED: return convert_decorated(converter, node);
    case RULE_MATCH_STMT: return convert_match(converter, node);
    default: abort();
    }
}

static size_t count_statements(const CstNode *line) {
    return line->symbol == RULE_SIMPLE_STMT ? line->count / 2 : !cst_is_leaf(line);
}

AstList convert_block(Converter *converter, const CstNode *node) {
    if (!node) return (AstList){0};
    Children lines = {node->children, node->count};
    if (node->symbol == RULE_SIMPLE_STMT) lines = (Children){&node, 1};
    size_t count = 0;
    for (size_t i = 0; i < lines.count; i++)
        count += count_statements(lines.items[i]);
    AstList statements = list_with_room(converter, count);
    for (size_t i = 0; i < lines.count; i++) {
        const CstNode *line = lines.items[i];
        if (line->symbol == RULE_SIMPLE_STMT) {
            for (size_t j = 0; j + 1 < line->count; j += 2)
                list_add(&statements, convert_small_statement(converter, line->children[j]));
        } else if (!cst_is_leaf(line)) {
            list_add(&statements, convert_compound(converter, line));
        }
    }
    return statements;
}
