/* Expressions with brackets: displays, comprehensions, calls and subscripts. */
#include "pyast/converter.h"

AstList convert_items(Converter *converter, Children items) {
    AstList list = list_with_room(converter, (items.count + 1) / 2);
    for (size_t i = 0; i < items.count; i += 2)
        list_add(&list, convert_expression(converter, items.items[i]));
    return list;
}

static const CstNode *without_async(const CstNode *clause) {
    return clause->symbol == RULE_COMP_FOR ? clause->children[1] : clause;
}

static const CstNode *next_clause(const CstNode *clause) {
    clause = without_async(clause);
    size_t own_children = clause->symbol == RULE_COMP_IF ? 2 : 4;
    return clause->count > own_children ? cst_last_child(clause) : NULL;
}

/* Converts one `for` with its conditions, and moves `*clause` past them. */
static AstNode *convert_loop(Converter *converter, const CstNode **clause) {
    bool is_async = (*clause)->symbol == RULE_COMP_FOR;
    if (is_async) require_version(converter, *clause, 6, "Async comprehensions are");
    const CstNode *loop = without_async(*clause);
    AstNode *target = convert_target(converter, loop->children[1], AST_STORE);
    AstNode *iterable = convert_expression(converter, loop->children[3]);
    VECTOR(AstNode *) conditions = {0};
    while ((*clause = next_clause(*clause)) && (*clause)->symbol == RULE_COMP_IF)
        VECTOR_PUSH(converter->arena, &conditions,
                    convert_expression(converter, (*clause)->children[1]));
    return ast_comprehension(converter->arena, target, iterable,
                             (AstList){conditions.items, conditions.count}, is_async);
}

static AstList convert_loops(Converter *converter, const CstNode *clause) {
    VECTOR(AstNode *) loops = {0};
    while (clause)
        VECTOR_PUSH(converter->arena, &loops, convert_loop(converter, &clause));
    return (AstList){loops.items, loops.count};
}

static AstNode *convert_dict(Converter *converter, AstSpan span, Children items) {
    if (items.count == 4 && cst_is_comprehension(items.items[3])) {
        AstList pair = convert_items(converter, items);
        return ast_dict_comp(converter->arena, span, pair.items[0], pair.items[1],
                             convert_loops(converter, items.items[3]));
    }
    AstList keys = list_with_room(converter, (items.count + 1) / 3);
    AstList values = list_with_room(converter, (items.count + 1) / 3);
    for (size_t i = 0; i < items.count; i += 2) {
        bool unpacks = items.items[i]->symbol == TOKEN_DOUBLESTAR;
        list_add(&keys, unpacks ? NULL : convert_expression(converter, items.items[i++]));
        list_add(&values, convert_expression(converter, items.items[++i]));
    }
    return ast_dict(converter->arena, span, keys, values);
}

static AstNode *convert_comprehension(Converter *converter, AstSpan span, Symbol opening,
                                      Children items) {
    AstNode *element = convert_expression(converter, items.items[0]);
    AstList loops = convert_loops(converter, items.items[1]);
    if (opening == TOKEN_LSQB) return ast_list_comp(converter->arena, span, element, loops);
    if (opening == TOKEN_LBRACE) return ast_set_comp(converter->arena, span, element, loops);
    return ast_generator_exp(converter->arena, span, element, loops);
}

AstNode *convert_atom(Converter *converter, const CstNode *node) {
    Symbol opening = node->children[0]->symbol;
    if (!symbol_opens_bracket(opening)) return convert_strings(converter, node);
    Children items = children_of(&node->children[1], opening == TOKEN_LBRACE ? RULE_DICTORSETMAKER
                                                                             : RULE_TESTLIST_COMP);
    if (node->count == 2) items.count = 0;
    if (opening == TOKEN_LPAR && items.count == 1)
        return convert_expression(converter, items.items[0]);
    AstSpan span = span_of_node(converter, node);
    if (opening == TOKEN_LBRACE && cst_is_dict(node)) return convert_dict(converter, span, items);
    if (items.count == 2 && cst_is_comprehension(items.items[1]))
        return convert_comprehension(converter, span, opening, items);
    AstList elements = convert_items(converter, items);
    if (opening == TOKEN_LBRACE) return ast_set(converter->arena, span, elements);
    if (opening == TOKEN_LSQB) return ast_list(converter->arena, span, elements, AST_LOAD);
    return ast_tuple(converter->arena, span, elements, AST_LOAD);
}

static AstNode *convert_positional(Converter *converter, const CstNode *node, AstSpan parentheses) {
    if (node->symbol != RULE_ARGUMENT) return convert_expression(converter, node);
    if (node->children[0]->symbol == TOKEN_STAR) return convert_starred(converter, node);
    AstNode *value = node->children[1]->symbol == TOKEN_COLONEQUAL
                         ? convert_walrus(converter, node)
                         : convert_expression(converter, node->children[0]);
    if (!cst_is_comprehension(cst_last_child(node))) return value;
    return ast_generator_exp(converter->arena, parentheses, value,
                             convert_loops(converter, cst_last_child(node)));
}

static bool is_keyword_argument(const CstNode *node) {
    return node->symbol == RULE_ARGUMENT && (node->children[0]->symbol == TOKEN_DOUBLESTAR ||
                                             node->children[1]->symbol == TOKEN_EQUAL);
}

static AstNode *convert_keyword(Converter *converter, const CstNode *node) {
    Text name = convert_name(converter, node->count == 3 ? node->children[0] : NULL);
    return ast_keyword(converter->arena, span_of_node(converter, node), name,
                       convert_expression(converter, cst_last_child(node)));
}

void convert_arguments(Converter *converter, const CstNode *const *opening, AstList *positional,
                       AstList *keywords) {
    *positional = *keywords = (AstList){0};
    if (opening[1]->symbol == TOKEN_RPAR) return;
    Children items = children_of(&opening[1], RULE_ARGLIST);
    AstSpan parentheses = span_between(converter, opening[0], opening[2]);
    for (size_t i = 0; i < items.count; i += 2) {
        const CstNode *item = items.items[i];
        AstList *list = is_keyword_argument(item) ? keywords : positional;
        if (!list->items) *list = list_with_room(converter, (items.count - i + 1) / 2);
        list_add(list, list == keywords ? convert_keyword(converter, item)
                                        : convert_positional(converter, item, parentheses));
    }
}

static AstNode *convert_subscript(Converter *converter, const CstNode *node) {
    if (node->symbol != RULE_SUBSCRIPT && node->symbol != TOKEN_COLON)
        return convert_expression(converter, node);
    Children items = children_of(&node, RULE_SUBSCRIPT);
    if (items.items[0]->symbol == TOKEN_STAR) return convert_starred(converter, node);
    AstNode *bounds[3] = {0};
    for (size_t i = 0, colons = 0; i < items.count; i++) {
        const CstNode *item = items.items[i];
        if (item->symbol == TOKEN_COLON)
            colons++;
        else if (item->symbol == RULE_SLICEOP)
            bounds[2] = convert_expression(converter, item->children[1]);
        else
            bounds[colons] = convert_expression(converter, item);
    }
    return ast_slice(converter->arena, span_of_node(converter, node), bounds[0], bounds[1],
                     bounds[2]);
}

/* A lone starred index is a tuple too. */
static AstNode *convert_index(Converter *converter, const CstNode *node) {
    Children items = children_of(&node, RULE_SUBSCRIPTLIST);
    AstNode *first = convert_subscript(converter, items.items[0]);
    if (items.count == 1 && first->kind != AST_STARRED) return first;
    AstList elements = list_with_room(converter, (items.count + 1) / 2);
    list_add(&elements, first);
    for (size_t i = 2; i < items.count; i += 2)
        list_add(&elements, convert_subscript(converter, items.items[i]));
    return ast_tuple(converter->arena, span_of_node(converter, node), elements, AST_LOAD);
}

static AstNode *apply_trailer(Converter *converter, AstNode *value, const CstNode *trailer,
                              AstSpan span) {
    Symbol opening = trailer->children[0]->symbol;
    const CstNode *inside = trailer->children[1];
    if (opening == TOKEN_DOT)
        return ast_attribute(converter->arena, span, value, convert_name(converter, inside),
                             AST_LOAD);
    if (opening == TOKEN_LSQB)
        return ast_subscript(converter->arena, span, value, convert_index(converter, inside),
                             AST_LOAD);
    AstList positional, keywords;
    convert_arguments(converter, trailer->children, &positional, &keywords);
    return ast_call(converter->arena, span, value, positional, keywords);
}

AstNode *convert_atom_expr(Converter *converter, const CstNode *node) {
    bool awaits = node->children[0]->symbol == KEYWORD_AWAIT;
    const Token *first = cst_first_token(node->children[awaits]);
    AstNode *value = convert_expression(converter, node->children[awaits]);
    for (size_t i = awaits + 1; i < node->count; i++) {
        const CstNode *trailer = node->children[i];
        value = apply_trailer(converter, value, trailer,
                              span_of_tokens(converter, first, cst_last_token(trailer)));
    }
    if (!awaits) return value;
    require_version(converter, node, 5, "Await expressions are");
    return ast_await(converter->arena, span_of_node(converter, node), value);
}
