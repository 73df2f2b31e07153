/* Blocks and compound statements. */
#include "pyast/converter.h"

static bool is_layout(Symbol symbol) {
    return symbol == TOKEN_NEWLINE || symbol == TOKEN_INDENT || symbol == TOKEN_DEDENT;
}

AstSpan span_of_compound(const Converter *c, const CstNode *first, const CstNode *last) {
    const Token *end = cst_last_token(last);
    while (is_layout(end->symbol))
        end--;
    return span_of_tokens(c, cst_first_token(first), end);
}

/* The block of the clause `KEYWORD ':' suite`, if there is one. */
static AstList convert_clause(Converter *c, const CstNode *node, Symbol keyword) {
    const CstNode *const *clause = find_child(node, keyword);
    return convert_block(c, clause ? clause[2] : NULL);
}

/* Each `elif` is the whole `else` of the branch before it. A loop, as chains can be long. */
static AstNode *convert_if(Converter *c, const CstNode *node) {
    AstList result, *rest = &result;
    for (size_t i = 0; i + 4 <= node->count; i += 4) {
        AstNode *test = convert_expression(c, node->children[i + 1]);
        AstNode *branch = ast_if(c->arena, span_of_compound(c, node->children[i], node), test,
                                 convert_block(c, node->children[i + 3]), (AstList){0});
        *rest = list_with_room(c, 1);
        list_add(rest, branch);
        rest = &branch->if_.orelse;
    }
    *rest = convert_clause(c, node, KEYWORD_ELSE);
    return result.items[0];
}

static AstNode *convert_while(Converter *c, const CstNode *node) {
    AstNode *test = convert_expression(c, node->children[1]);
    AstList body = convert_block(c, node->children[3]);
    return ast_while(c->arena, span_of_compound(c, node, node), test, body,
                     convert_clause(c, node, KEYWORD_ELSE));
}

static AstNode *convert_for(Converter *c, const CstNode *node, const CstNode *whole) {
    AstNode *target = convert_target(c, node->children[1], AST_STORE);
    AstNode *iterable = convert_expression(c, node->children[3]);
    Text comment = convert_type_comment(c, node->children[5]);
    AstList body = convert_block(c, node->children[comment.data ? 6 : 5]);
    if (whole != node) require_version(c, whole, 5, "Async for loops are");
    return (whole == node ? ast_for : ast_async_for)(
        c->arena, span_of_compound(c, whole, whole), target, iterable, body,
        convert_clause(c, node, KEYWORD_ELSE), comment);
}

static AstNode *convert_with_item(Converter *c, const CstNode *node) {
    if (node->symbol != RULE_WITH_ITEM)
        return ast_withitem(c->arena, convert_expression(c, node), NULL);
    AstNode *manager = convert_expression(c, node->children[0]);
    return ast_withitem(c->arena, manager, convert_target(c, node->children[2], AST_STORE));
}

static AstNode *convert_with(Converter *c, const CstNode *node, const CstNode *whole) {
    AstList items = list_with_room(c, node->count / 2);
    for (const CstNode *const *next = &node->children[1]; (*next)->symbol != TOKEN_COLON; next++) {
        Symbol symbol = (*next)->symbol;
        if (symbol != TOKEN_COMMA && symbol != TOKEN_LPAR && symbol != TOKEN_RPAR)
            list_add(&items, convert_with_item(c, *next));
    }
    if (whole != node) require_version(c, whole, 5, "Async with statements are");
    return (whole == node ? ast_with : ast_async_with)(
        c->arena, span_of_compound(c, whole, whole), items, convert_block(c, cst_last_child(node)),
        convert_type_comment(c, node->children[node->count - 2]));
}

static bool is_group_handler(const CstNode *header) {
    return header->symbol == RULE_EXCEPT_CLAUSE && header->children[1]->symbol == TOKEN_STAR;
}

static AstNode *convert_handler(Converter *c, const CstNode *header, const CstNode *suite) {
    AstNode *type = NULL;
    Text name = {0};
    if (header->symbol == RULE_EXCEPT_CLAUSE) {
        type = convert_expression(c, header->children[1 + is_group_handler(header)]);
        name = convert_name(c, child_after(header, KEYWORD_AS));
    }
    return ast_except_handler(c->arena, span_of_compound(c, header, suite), type, name,
                              convert_block(c, suite));
}

static AstNode *convert_try(Converter *c, const CstNode *node) {
    AstList body = convert_block(c, node->children[2]);
    AstList handlers = list_with_room(c, node->count / 3);
    for (size_t i = 3; i < node->count; i += 3)
        if (cst_first_token(node->children[i])->symbol == KEYWORD_EXCEPT)
            list_add(&handlers, convert_handler(c, node->children[i], node->children[i + 2]));
    AstList orelse = convert_clause(c, node, KEYWORD_ELSE);
    bool has_groups = is_group_handler(node->children[3]);
    if (has_groups) require_version(c, node->children[3], 11, "Except* expressions are");
    return (has_groups ? ast_try_star : ast_try)(c->arena, span_of_compound(c, node, node), body,
                                                 handlers, orelse,
                                                 convert_clause(c, node, KEYWORD_FINALLY));
}

static AstNode *convert_compound(Converter *c, const CstNode *whole) {
    const CstNode *node = whole->symbol == RULE_ASYNC_STMT ? whole->children[1] : whole;
    switch (node->symbol) {
    case RULE_IF_STMT: return convert_if(c, node);
    case RULE_WHILE_STMT: return convert_while(c, node);
    case RULE_FOR_STMT: return convert_for(c, node, whole);
    case RULE_WITH_STMT: return convert_with(c, node, whole);
    case RULE_TRY_STMT: return convert_try(c, node);
    case RULE_FUNCDEF: return convert_function(c, node, whole);
    case RULE_CLASSDEF: return convert_class(c, node);
    case RULE_DECORATED: return convert_decorated(c, node);
    default: return convert_match(c, node);
    }
}

static size_t count_statements(const CstNode *line) {
    return line->symbol == RULE_SIMPLE_STMT ? line->count / 2 : !cst_is_leaf(line);
}

AstList convert_block(Converter *c, const CstNode *node) {
    if (!node) return (AstList){0};
    Children lines = {node->children, node->count};
    if (node->symbol == RULE_SIMPLE_STMT) lines = (Children){&node, 1};
    size_t count = 0;
    for (size_t i = 0; i < lines.count; i++)
        count += count_statements(lines.items[i]);
    AstList statements = list_with_room(c, count);
    for (size_t i = 0; i < lines.count; i++) {
        const CstNode *line = lines.items[i];
        if (line->symbol == RULE_SIMPLE_STMT) {
            for (size_t j = 0; j + 1 < line->count; j += 2)
                list_add(&statements, convert_small_statement(c, line->children[j]));
        } else if (!cst_is_leaf(line)) {
            list_add(&statements, convert_compound(c, line));
        }
    }
    return statements;
}
