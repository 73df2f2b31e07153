/* Expressions made of operators, and the dispatch for all others. */
#include "lib/base/stack.h"
#include "pyast/converter.h"

/* An augmented assignment has the operator of its plain form. */
static const AstKind operators[TOKEN_SYMBOL_COUNT] = {
    [TOKEN_PLUS] = AST_ADD,
    [TOKEN_PLUSEQUAL] = AST_ADD,
    [TOKEN_MINUS] = AST_SUB,
    [TOKEN_MINEQUAL] = AST_SUB,
    [TOKEN_STAR] = AST_MULT,
    [TOKEN_STAREQUAL] = AST_MULT,
    [TOKEN_AT] = AST_MAT_MULT,
    [TOKEN_ATEQUAL] = AST_MAT_MULT,
    [TOKEN_SLASH] = AST_DIV,
    [TOKEN_SLASHEQUAL] = AST_DIV,
    [TOKEN_DOUBLESLASH] = AST_FLOOR_DIV,
    [TOKEN_DOUBLESLASHEQUAL] = AST_FLOOR_DIV,
    [TOKEN_PERCENT] = AST_MOD,
    [TOKEN_PERCENTEQUAL] = AST_MOD,
    [TOKEN_DOUBLESTAR] = AST_POW,
    [TOKEN_DOUBLESTAREQUAL] = AST_POW,
    [TOKEN_LEFTSHIFT] = AST_LSHIFT,
    [TOKEN_LEFTSHIFTEQUAL] = AST_LSHIFT,
    [TOKEN_RIGHTSHIFT] = AST_RSHIFT,
    [TOKEN_RIGHTSHIFTEQUAL] = AST_RSHIFT,
    [TOKEN_VBAR] = AST_BIT_OR,
    [TOKEN_VBAREQUAL] = AST_BIT_OR,
    [TOKEN_CIRCUMFLEX] = AST_BIT_XOR,
    [TOKEN_CIRCUMFLEXEQUAL] = AST_BIT_XOR,
    [TOKEN_AMPER] = AST_BIT_AND,
    [TOKEN_AMPEREQUAL] = AST_BIT_AND,
    [TOKEN_EQEQUAL] = AST_EQ,
    [TOKEN_NOTEQUAL] = AST_NOT_EQ,
    [TOKEN_LESS] = AST_LT,
    [TOKEN_LESSEQUAL] = AST_LTE,
    [TOKEN_GREATER] = AST_GT,
    [TOKEN_GREATEREQUAL] = AST_GTE,
    [KEYWORD_IN] = AST_IN,
    [KEYWORD_IS] = AST_IS,
    [KEYWORD_AND] = AST_AND,
    [KEYWORD_OR] = AST_OR,
};

AstKind convert_operator(Converter *converter, const CstNode *node) {
    if (node->symbol == RULE_COMP_OP) {
        Symbol first = node->children[0]->symbol;
        return first == KEYWORD_NOT ? AST_NOT_IN : first == KEYWORD_IS ? AST_IS_NOT : AST_NOT_EQ;
    }
    AstKind kind = operators[node->symbol];
    if (kind == AST_MAT_MULT) require_version(converter, node, 5, "The '@' operator is");
    return kind;
}

static AstNode *convert_binary(Converter *converter, const CstNode *node) {
    const Token *first = cst_first_token(node);
    AstNode *left = convert_expression(converter, node->children[0]);
    for (size_t i = 1; i < node->count; i += 2) {
        const CstNode *right = node->children[i + 1];
        left = ast_bin_op(converter->arena, span_of_tokens(converter, first, cst_last_token(right)),
                          left, convert_operator(converter, node->children[i]),
                          convert_expression(converter, right));
    }
    return left;
}

static AstNode *convert_unary(Converter *converter, const CstNode *node) {
    static const AstKind kinds[] = {[TOKEN_PLUS] = AST_UADD,
                                    [TOKEN_MINUS] = AST_USUB,
                                    [TOKEN_TILDE] = AST_INVERT,
                                    [KEYWORD_NOT] = AST_NOT};
    return ast_unary_op(converter->arena, span_of_node(converter, node),
                        kinds[node->children[0]->symbol],
                        convert_expression(converter, node->children[1]));
}

static AstNode *convert_comparison(Converter *converter, const CstNode *node) {
    AstList operands = convert_items(converter, children_of(&node, RULE_COMPARISON));
    AstKinds kinds = {arena_allocate(converter->arena, node->count / 2 * sizeof(AstKind)),
                      node->count / 2};
    for (size_t i = 0; i < kinds.count; i++)
        kinds.items[i] = convert_operator(converter, node->children[2 * i + 1]);
    return ast_compare(converter->arena, span_of_node(converter, node), operands.items[0], kinds,
                       (AstList){operands.items + 1, kinds.count});
}

static AstNode *convert_conditional(Converter *converter, const CstNode *node) {
    AstList parts = convert_items(converter, children_of(&node, RULE_TEST));
    return ast_if_exp(converter->arena, span_of_node(converter, node), parts.items[1],
                      parts.items[0], parts.items[2]);
}

static AstNode *convert_lambda(Converter *converter, const CstNode *node) {
    AstNode *parameters = convert_parameters(converter, node->count > 3 ? node->children[1] : NULL);
    return ast_lambda(converter->arena, span_of_node(converter, node), parameters,
                      convert_expression(converter, cst_last_child(node)));
}

static AstNode *convert_yield(Converter *converter, const CstNode *node) {
    const CstNode *value = node->children[1];
    AstSpan span = span_of_node(converter, node);
    if (value->symbol != RULE_YIELD_ARG)
        return ast_yield(converter->arena, span, convert_expression(converter, value));
    return ast_yield_from(converter->arena, span,
                          convert_expression(converter, value->children[1]));
}

/* The first three children are NAME ':=' test. */
AstNode *convert_walrus(Converter *converter, const CstNode *node) {
    require_version(converter, node, 8, "Assignment expressions are");
    return ast_named_expr(converter->arena, span_between(converter, node, node->children[2]),
                          convert_target(converter, node->children[0], AST_STORE),
                          convert_expression(converter, node->children[2]));
}

AstNode *convert_starred(Converter *converter, const CstNode *node) {
    return ast_starred(converter->arena, span_of_node(converter, node),
                       convert_expression(converter, node->children[1]), AST_LOAD);
}

static AstNode *convert_leaf(Converter *converter, const CstNode *leaf) {
    const Token *token = cst_token(leaf);
    if (token->symbol == TOKEN_STRING) return convert_strings(converter, leaf);
    AstSpan span = span_of_tokens(converter, token, token);
    const Constant *value;
    switch (token->symbol) {
    case TOKEN_NAME:
        return ast_name(converter->arena, span, convert_name(converter, leaf), AST_LOAD);
    case KEYWORD_YIELD: return ast_yield(converter->arena, span, NULL);
    case TOKEN_NUMBER: value = convert_number(converter, token); break;
    case TOKEN_ELLIPSIS: value = constant_ellipsis(); break;
    case KEYWORD_NONE: value = constant_none(); break;
    default: value = constant_bool(token->symbol == KEYWORD_TRUE);
    }
    return ast_constant(converter->arena, span, value, (Text){0});
}

static AstNode *convert_inner(Converter *converter, const CstNode *node) {
    Children children = {node->children, node->count};
    switch (node->symbol) {
    case RULE_ATOM_EXPR: return convert_atom_expr(converter, node);
    case RULE_ATOM: return convert_atom(converter, node);
    case RULE_FSTRING: return convert_strings(converter, node);
    case RULE_COMPARISON: return convert_comparison(converter, node);
    case RULE_FACTOR:
    case RULE_NOT_TEST: return convert_unary(converter, node);
    case RULE_TEST: return convert_conditional(converter, node);
    case RULE_LAMBDEF: return convert_lambda(converter, node);
    case RULE_YIELD_EXPR: return convert_yield(converter, node);
    case RULE_NAMEDEXPR_TEST: return convert_walrus(converter, node);
    case RULE_STAR_EXPR: return convert_starred(converter, node);
    case RULE_AND_TEST:
    case RULE_OR_TEST:
        return ast_bool_op(converter->arena, span_of_node(converter, node),
                           convert_operator(converter, node->children[1]),
                           convert_items(converter, children));
    case RULE_TESTLIST_STAR_EXPR:
    case RULE_TESTLIST:
    case RULE_EXPRLIST:
    case RULE_SUBJECT_EXPR:
        return ast_tuple(converter->arena, span_of_node(converter, node),
                         convert_items(converter, children), AST_LOAD);
    default: return convert_binary(converter, node);
    }
}

AstNode *convert_expression(Converter *converter, const CstNode *node) {
    if (!node) return NULL;
    if (cst_is_leaf(node)) return convert_leaf(converter, node);
    return stack_is_low() ? refuse_depth(converter) : convert_inner(converter, node);
}

static void set_context(AstNode *target, AstKind context) {
    AstList parts = {0};
    switch (target->kind) {
    case AST_NAME: target->name.ctx = context; break;
    case AST_ATTRIBUTE: target->attribute.ctx = context; break;
    case AST_SUBSCRIPT: target->subscript.ctx = context; break;
    case AST_STARRED:
        target->starred.ctx = context;
        parts = (AstList){&target->starred.value, 1};
        break;
    case AST_LIST:
        target->list.ctx = context;
        parts = target->list.elts;
        break;
    case AST_TUPLE:
        target->tuple.ctx = context;
        parts = target->tuple.elts;
        break;
    default: break;
    }
    for (size_t i = 0; i < parts.count; i++)
        set_context(parts.items[i], context);
}

AstNode *convert_target(Converter *converter, const CstNode *node, AstKind context) {
    AstNode *target = convert_expression(converter, node);
    set_context(target, context);
    return target;
}
