/* Expressions as source, with only the parentheses that Python's own unparser writes. */
#include <stdlib.h>

#include "lib/ast/unparse/unparser.h"

static const struct {
    const char *symbol;
    Precedence precedence;
} operators[AST_KIND_COUNT] = {
    [AST_OR] = {"or", BINDS_OR},
    [AST_AND] = {"and", BINDS_AND},
    [AST_NOT] = {"not ", BINDS_NOT},
    [AST_BIT_OR] = {"|", BINDS_BIT_OR},
    [AST_BIT_XOR] = {"^", BINDS_BIT_XOR},
    [AST_BIT_AND] = {"&", BINDS_BIT_AND},
    [AST_LSHIFT] = {"<<", BINDS_SHIFT},
    [AST_RSHIFT] = {">>", BINDS_SHIFT},
    [AST_ADD] = {"+", BINDS_SUM},
    [AST_SUB] = {"-", BINDS_SUM},
    [AST_MULT] = {"*", BINDS_PRODUCT},
    [AST_MAT_MULT] = {"@", BINDS_PRODUCT},
    [AST_DIV] = {"/", BINDS_PRODUCT},
    [AST_MOD] = {"%", BINDS_PRODUCT},
    [AST_FLOOR_DIV] = {"//", BINDS_PRODUCT},
    [AST_INVERT] = {"~", BINDS_SIGN},
    [AST_UADD] = {"+", BINDS_SIGN},
    [AST_USUB] = {"-", BINDS_SIGN},
    [AST_POW] = {"**", BINDS_POWER},
    [AST_EQ] = {"=="},
    [AST_NOT_EQ] = {"!="},
    [AST_LT] = {"<"},
    [AST_LTE] = {"<="},
    [AST_GT] = {">"},
    [AST_GTE] = {">="},
    [AST_IS] = {"is"},
    [AST_IS_NOT] = {"is not"},
    [AST_IN] = {"in"},
    [AST_NOT_IN] = {"not in"},
};

const char *operator_symbol(AstKind op) {
    return operators[op].symbol;
}

static void put_infix(Unparser *unparser, AstKind op) {
    put(unparser, " ");
    put(unparser, operators[op].symbol);
    put(unparser, " ");
}

static void put_after(Unparser *unparser, const char *lead, const AstNode *node, Precedence place) {
    if (!node) return;
    put(unparser, lead);
    put_expression(unparser, node, place);
}

void put_optional(Unparser *unparser, const char *lead, const AstNode *node) {
    put_after(unparser, lead, node, BINDS_TEST);
}

void put_expressions(Unparser *unparser, AstList nodes) {
    for (size_t i = 0; i < nodes.count; i++)
        put_optional(unparser, i ? ", " : "", nodes.items[i]);
}

void put_call_arguments(Unparser *unparser, AstList arguments, AstList keywords) {
    size_t count = arguments.count;
    put(unparser, "(");
    put_expressions(unparser, arguments);
    AST_EACH (keyword, keywords) {
        put_comma(unparser, &count);
        put_text(unparser, keyword->keyword.arg);
        put_optional(unparser, keyword->keyword.arg.data ? "=" : "**", keyword->keyword.value);
    }
    put(unparser, ")");
}

static void put_parameter(Unparser *unparser, size_t *count, const char *stars, const AstNode *arg,
                          const AstNode *fallback) {
    put_comma(unparser, count);
    put(unparser, stars);
    if (!arg) return;
    put_text(unparser, arg->arg.arg);
    put_optional(unparser, ": ", arg->arg.annotation);
    put_optional(unparser, "=", fallback);
}

void put_parameters(Unparser *unparser, const AstArgumentsFields *arguments) {
    size_t only = arguments->posonlyargs.count, positional = only + arguments->args.count;
    size_t required = positional - arguments->defaults.count, count = 0;
    for (size_t i = 0; i < positional; i++) {
        put_parameter(unparser, &count, "",
                      i < only ? arguments->posonlyargs.items[i] : arguments->args.items[i - only],
                      i < required ? NULL : arguments->defaults.items[i - required]);
        if (i + 1 == only) put(unparser, ", /");
    }
    if (arguments->vararg || arguments->kwonlyargs.count)
        put_parameter(unparser, &count, "*", arguments->vararg, NULL);
    for (size_t i = 0; i < arguments->kwonlyargs.count; i++)
        put_parameter(unparser, &count, "", arguments->kwonlyargs.items[i],
                      arguments->kw_defaults.items[i]);
    if (arguments->kwarg) put_parameter(unparser, &count, "**", arguments->kwarg, NULL);
}

static void put_lambda(Unparser *unparser, const AstLambdaFields *lambda) {
    const AstArgumentsFields *arguments = &lambda->args->arguments;
    bool has_positional = arguments->posonlyargs.count || arguments->args.count;
    bool has_others = arguments->vararg || arguments->kwonlyargs.count || arguments->kwarg;
    put(unparser,
        has_positional || (has_others && !unparser->is_annotation) ? "lambda " : "lambda");
    put_parameters(unparser, arguments);
    put_optional(unparser, ": ", lambda->body);
}

static void put_bool_op(Unparser *unparser, const AstBoolOpFields *chain) {
    Precedence place = operators[chain->op].precedence + 1;
    for (size_t i = 0; i < chain->values.count; i++) {
        if (i) put_infix(unparser, chain->op);
        put_expression(unparser, chain->values.items[i], place);
        /* ast.unparse() asks more of each operand than of the one before. */
        if (!unparser->is_annotation && place < BINDS_ATOM) place++;
    }
}

static void put_bin_op(Unparser *unparser, const AstBinOpFields *operation) {
    Precedence own = operators[operation->op].precedence;
    bool groups_right = operation->op == AST_POW;
    put_expression(unparser, operation->left, own + groups_right);
    put_infix(unparser, operation->op);
    put_expression(unparser, operation->right, own + !groups_right);
}

static void put_comparison(Unparser *unparser, const AstCompareFields *compare) {
    put_expression(unparser, compare->left, BINDS_BIT_OR);
    for (size_t i = 0; i < compare->ops.count; i++) {
        put_infix(unparser, compare->ops.items[i]);
        put_expression(unparser, compare->comparators.items[i], BINDS_BIT_OR);
    }
}

static void put_dict(Unparser *unparser, const AstDictFields *dict) {
    put(unparser, "{");
    for (size_t i = 0, count = 0; i < dict->keys.count; i++) {
        const AstNode *key = dict->keys.items[i];
        put_comma(unparser, &count);
        put_optional(unparser, "", key);
        put_after(unparser, key ? ": " : "**", dict->values.items[i],
                  key ? BINDS_TEST : BINDS_BIT_OR);
    }
    put(unparser, "}");
}

static void put_comprehension(Unparser *unparser, const AstNode *node, const char *brackets) {
    buffer_append_byte(unparser->out, brackets[0]);
    put_optional(unparser, "", node->list_comp.elt);
    if (node->kind == AST_DICT_COMP) put_optional(unparser, ": ", node->dict_comp.value);
    AstList clauses = ast_generators(node);
    AST_EACH (clause, clauses) {
        const AstComprehensionFields *fields = &clause->comprehension;
        put_after(unparser, fields->is_async ? " async for " : " for ", fields->target,
                  BINDS_TUPLE);
        put_after(unparser, " in ", fields->iter, BINDS_OR);
        AST_EACH (condition, fields->ifs)
            put_after(unparser, " if ", condition, BINDS_OR);
    }
    buffer_append_byte(unparser->out, brackets[1]);
}

static void put_call(Unparser *unparser, const AstCallFields *call) {
    put_expression(unparser, call->func, BINDS_ATOM);
    if (unparser->is_annotation && call->args.count == 1 && !call->keywords.count &&
        call->args.items[0]->kind == AST_GENERATOR_EXP)
        put_expression(unparser, call->args.items[0], BINDS_TEST);
    else
        put_call_arguments(unparser, call->args, call->keywords);
}

static void put_attribute(Unparser *unparser, const AstAttributeFields *attribute) {
    const AstNode *owner = attribute->value;
    bool is_integer = ast_is_constant(owner, CONSTANT_INT) ||
                      ast_is_constant(owner, CONSTANT_BIG_INT) ||
                      (ast_is_constant(owner, CONSTANT_BOOL) && !unparser->is_annotation);
    put_expression(unparser, owner, BINDS_ATOM);
    put(unparser, is_integer ? " ." : ".");
    put_text(unparser, attribute->attr);
}

static void put_subscript(Unparser *unparser, const AstSubscriptFields *subscript) {
    put_expression(unparser, subscript->value, BINDS_ATOM);
    bool is_bare = subscript->slice->kind == AST_TUPLE || unparser->is_annotation;
    put_after(unparser, "[", subscript->slice, is_bare ? BINDS_TUPLE : BINDS_TEST);
    put(unparser, "]");
}

static void put_display(Unparser *unparser, const char *open, AstList items, const char *close) {
    put(unparser, open);
    put_expressions(unparser, items);
    put(unparser, close);
}

/* What needs no parentheses anywhere. */
static void put_atom(Unparser *unparser, const AstNode *node) {
    switch (node->kind) {
    case AST_NAME: put_text(unparser, node->name.id); break;
    case AST_CONSTANT:
        if (text_is(node->constant.kind, "u")) put(unparser, "u");
        put_constant(unparser, node->constant.value);
        break;
    case AST_ATTRIBUTE: put_attribute(unparser, &node->attribute); break;
    case AST_SUBSCRIPT: put_subscript(unparser, &node->subscript); break;
    case AST_CALL: put_call(unparser, &node->call); break;
    case AST_LIST: put_display(unparser, "[", node->list.elts, "]"); break;
    case AST_SET:
        put_display(unparser, "{", node->set.elts, node->set.elts.count ? "}" : "*()}");
        break;
    case AST_DICT: put_dict(unparser, &node->dict); break;
    case AST_LIST_COMP: put_comprehension(unparser, node, "[]"); break;
    case AST_GENERATOR_EXP: put_comprehension(unparser, node, "()"); break;
    case AST_SET_COMP:
    case AST_DICT_COMP: put_comprehension(unparser, node, "{}"); break;
    case AST_JOINED_STR: put_joined_string(unparser, node->joined_str.values); break;
    case AST_FORMATTED_VALUE: put_replacement_field(unparser, node); break;
    case AST_STARRED: put_after(unparser, "*", node->starred.value, BINDS_BIT_OR); break;
    case AST_SLICE:
        put_optional(unparser, "", node->slice.lower);
        put(unparser, ":");
        put_optional(unparser, "", node->slice.upper);
        put_optional(unparser, ":", node->slice.step);
        break;
    default: abort();
    }
}

static void put_bare(Unparser *unparser, const AstNode *node) {
    Precedence yielded = unparser->is_annotation ? BINDS_TEST : BINDS_ATOM;
    switch (node->kind) {
    case AST_BOOL_OP: put_bool_op(unparser, &node->bool_op); break;
    case AST_BIN_OP: put_bin_op(unparser, &node->bin_op); break;
    case AST_COMPARE: put_comparison(unparser, &node->compare); break;
    case AST_LAMBDA: put_lambda(unparser, &node->lambda); break;
    case AST_UNARY_OP:
        put_after(unparser, operators[node->unary_op.op].symbol, node->unary_op.operand,
                  operators[node->unary_op.op].precedence);
        break;
    case AST_NAMED_EXPR:
        put_expression(unparser, node->named_expr.target, BINDS_ATOM);
        put_after(unparser, " := ", node->named_expr.value, BINDS_ATOM);
        break;
    case AST_IF_EXP:
        put_expression(unparser, node->if_exp.body, BINDS_OR);
        put_after(unparser, " if ", node->if_exp.test, BINDS_OR);
        put_optional(unparser, " else ", node->if_exp.orelse);
        break;
    case AST_AWAIT: put_after(unparser, "await ", node->await.value, BINDS_ATOM); break;
    case AST_YIELD:
        put(unparser, "yield");
        put_after(unparser, " ", node->yield.value, yielded);
        break;
    case AST_YIELD_FROM: put_after(unparser, "yield from ", node->yield_from.value, yielded); break;
    case AST_TUPLE:
        put_display(unparser, "", node->tuple.elts, node->tuple.elts.count == 1 ? "," : "");
        break;
    default: put_atom(unparser, node);
    }
}

static Precedence precedence_of(const Unparser *unparser, const AstNode *node) {
    switch (node->kind) {
    case AST_NAMED_EXPR: return unparser->is_annotation ? BINDS_TUPLE : BINDS_NAMED;
    case AST_TUPLE: return node->tuple.elts.count ? BINDS_TUPLE : BINDS_NAMED;
    case AST_YIELD:
    case AST_YIELD_FROM: return unparser->is_annotation ? BINDS_NAMED : BINDS_YIELD;
    case AST_LAMBDA:
    case AST_IF_EXP: return BINDS_TEST;
    case AST_BOOL_OP: return operators[node->bool_op.op].precedence;
    case AST_BIN_OP: return operators[node->bin_op.op].precedence;
    case AST_UNARY_OP: return operators[node->unary_op.op].precedence;
    case AST_COMPARE: return BINDS_COMPARISON;
    case AST_AWAIT: return BINDS_AWAIT;
    default: return BINDS_ATOM;
    }
}

void put_expression(Unparser *unparser, const AstNode *node, Precedence place) {
    if (unparser_must_stop(unparser)) return;
    bool needs_parentheses = precedence_of(unparser, node) < place;
    if (needs_parentheses) put(unparser, "(");
    put_bare(unparser, node);
    if (needs_parentheses) put(unparser, ")");
}

bool ast_unparse_annotation(Buffer *out, const AstNode *expression) {
    Unparser unparser = {out, .is_annotation = true};
    put_expression(&unparser, expression, BINDS_TEST);
    return !unparser.is_too_deep;
}
