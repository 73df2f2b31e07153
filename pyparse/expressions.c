/* Expressions, by precedence climbing. Operators of one level that follow each other become the
 * children of one node. */
#include "pyparse/errors.h"

typedef enum Level {
    LEVEL_NONE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARISON,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
} Level;

static const uint8_t operator_levels[TOKEN_SYMBOL_COUNT] = {
    [KEYWORD_OR] = LEVEL_OR,
    [KEYWORD_AND] = LEVEL_AND,
    [TOKEN_LESS] = LEVEL_COMPARISON,
    [TOKEN_GREATER] = LEVEL_COMPARISON,
    [TOKEN_EQEQUAL] = LEVEL_COMPARISON,
    [TOKEN_NOTEQUAL] = LEVEL_COMPARISON,
    [TOKEN_LESSEQUAL] = LEVEL_COMPARISON,
    [TOKEN_GREATEREQUAL] = LEVEL_COMPARISON,
    [KEYWORD_IN] = LEVEL_COMPARISON,
    [KEYWORD_NOT] = LEVEL_COMPARISON,
    [KEYWORD_IS] = LEVEL_COMPARISON,
    [TOKEN_VBAR] = LEVEL_BIT_OR,
    [TOKEN_CIRCUMFLEX] = LEVEL_BIT_XOR,
    [TOKEN_AMPER] = LEVEL_BIT_AND,
    [TOKEN_LEFTSHIFT] = LEVEL_SHIFT,
    [TOKEN_RIGHTSHIFT] = LEVEL_SHIFT,
    [TOKEN_PLUS] = LEVEL_SUM,
    [TOKEN_MINUS] = LEVEL_SUM,
    [TOKEN_STAR] = LEVEL_PRODUCT,
    [TOKEN_SLASH] = LEVEL_PRODUCT,
    [TOKEN_DOUBLESLASH] = LEVEL_PRODUCT,
    [TOKEN_PERCENT] = LEVEL_PRODUCT,
    [TOKEN_AT] = LEVEL_PRODUCT,
};

static const Symbol level_rules[] = {
    [LEVEL_OR] = RULE_OR_TEST,
    [LEVEL_AND] = RULE_AND_TEST,
    [LEVEL_COMPARISON] = RULE_COMPARISON,
    [LEVEL_BIT_OR] = RULE_EXPR,
    [LEVEL_BIT_XOR] = RULE_XOR_EXPR,
    [LEVEL_BIT_AND] = RULE_AND_EXPR,
    [LEVEL_SHIFT] = RULE_SHIFT_EXPR,
    [LEVEL_SUM] = RULE_ARITH_EXPR,
    [LEVEL_PRODUCT] = RULE_TERM,
};

static inline bool at_trailer(const Parser *p) {
    return at(p, TOKEN_DOT) || at(p, TOKEN_LPAR) || at(p, TOKEN_LSQB);
}

/* atom_expr: ['await'] atom trailer* */
bool parse_atom_expr(Parser *p) {
    Mark start = mark(p);
    take_if(p, KEYWORD_AWAIT);
    bool matched = take_if(p, TOKEN_NAME) || parse_atom(p);
    while (matched && at_trailer(p) && parse_trailer(p))
        continue;
    if (matched && is_explaining(p) && (at(p, TOKEN_LSQB) || at(p, TOKEN_LBRACE)))
        look_for(p, find_comprehension_mistake);
    if (matched && at_trailer(p)) matched = settle_for(p, mark(p));
    return finish(p, start, RULE_ATOM_EXPR, matched);
}

static bool find_not_after_operator(Parser *p) {
    const CstNode *keyword = cst_leaf(p->token);
    return take_if(p, KEYWORD_NOT) && parse_not_test(p) &&
           EXPLAIN(p, span_of_range(p, keyword, last_node(p)),
                   "'not' after an operator must be parenthesized");
}

/* factor: ('+' | '-' | '~') factor | power
 * power: atom_expr ['**' factor] */
static bool parse_factor(Parser *p) {
    Mark start = mark(p);
    if (take_if(p, TOKEN_MINUS) || take_if(p, TOKEN_PLUS) || take_if(p, TOKEN_TILDE))
        return finish(p, start, RULE_FACTOR,
                      nested(p, parse_factor) || look_for(p, find_not_after_operator));
    if (!parse_atom_expr(p)) return false;
    if (!at(p, TOKEN_DOUBLESTAR)) return true;
    Mark end = mark(p);
    return finish(p, start, RULE_POWER, (take(p) && nested(p, parse_factor)) || settle_for(p, end));
}

static bool parse_diamond(Parser *p) {
    if (p->options.barry_as_flufl) return take(p);
    return EXPLAIN(p, span_of_range(p, last_node(p), cst_leaf(p->token)),
                   "invalid syntax.  Maybe you meant '!=' instead of '<>'?");
}

static bool parse_comp_op(Parser *p) {
    Mark start = mark(p);
    const Token *first = p->token;
    bool matched = take(p);
    if (first->symbol == KEYWORD_NOT) matched = take_if(p, KEYWORD_IN);
    if (first->symbol == KEYWORD_IS) take_if(p, KEYWORD_NOT);
    if (first->symbol == TOKEN_LESS && at(p, TOKEN_GREATER) && first->end == p->token->start)
        matched = parse_diamond(p);
    if (first->symbol == TOKEN_NOTEQUAL && p->options.barry_as_flufl)
        matched = RAISE(p, span_of_token(p, first), "with Barry as BDFL, use '<>' instead of '!='");
    return finish(p, start, RULE_COMP_OP, matched);
}

static bool parse_operations(Parser *p, Level lowest);

/* An operator of this level, and its right operand. */
static inline bool parse_operation(Parser *p, Level level) {
    Mark start = mark(p);
    if ((level == LEVEL_COMPARISON ? parse_comp_op(p) : take(p)) && parse_operations(p, level + 1))
        return true;
    if (level >= LEVEL_SUM) look_for(p, find_not_after_operator);
    return step_back(p, start);
}

static bool parse_operations(Parser *p, Level lowest) {
    Mark start = mark(p);
    if (at(p, KEYWORD_NOT) && lowest <= LEVEL_NOT) {
        if (!finish(p, start, RULE_NOT_TEST, take(p) && nested(p, parse_not_test))) return false;
    } else if (!parse_factor(p)) {
        return false;
    }
    for (Level level; (level = operator_levels[p->token->symbol]) >= lowest;) {
        do {
            if (!parse_operation(p, level))
                return finish(p, start, level_rules[level], settle_for(p, mark(p)));
        } while (operator_levels[p->token->symbol] == level);
        wrap(p, start, level_rules[level]);
    }
    return true;
}

bool parse_expr(Parser *p) {
    return parse_operations(p, LEVEL_BIT_OR);
}

bool parse_not_test(Parser *p) {
    return parse_operations(p, LEVEL_NOT);
}

static bool parse_all_operations(Parser *p) {
    return parse_operations(p, LEVEL_OR);
}

bool parse_or_test(Parser *p) {
    if (LIKELY(p->pass == PASS_FAST)) return parse_all_operations(p);
    return remembered(p, MEMO_OR_TEST, parse_all_operations);
}

/* 'lambda' [varargslist] ':' */
bool parse_lambda_head(Parser *p) {
    return take_if(p, KEYWORD_LAMBDA) && nested(p, parse_varargslist) && take_if(p, TOKEN_COLON);
}

/* test: or_test ['if' or_test 'else' test] | lambdef */
bool parse_conditional(Parser *p) {
    Mark start = mark(p);
    if (at(p, KEYWORD_LAMBDA))
        return finish(p, start, RULE_LAMBDEF, parse_lambda_head(p) && nested(p, parse_test));
    if (!parse_or_test(p)) return false;
    if (!at(p, KEYWORD_IF)) return true;
    Mark end = mark(p);
    bool matched = take(p) && parse_or_test(p) && take_if(p, KEYWORD_ELSE) && nested(p, parse_test);
    return finish(p, start, RULE_TEST, matched || settle_for(p, end));
}

static bool explain_or_parse_conditional(Parser *p) {
    look_for(p, find_expression_mistake);
    return parse_conditional(p);
}

bool parse_test(Parser *p) {
    if (LIKELY(p->pass == PASS_FAST)) return parse_conditional(p);
    return remembered(p, MEMO_TEST, explain_or_parse_conditional);
}

/* namedexpr_test: NAME ':=' test | test */
bool parse_namedexpr_test(Parser *p) {
    Mark start = mark(p);
    if (at_pair(p, TOKEN_NAME, TOKEN_COLONEQUAL))
        return finish(p, start, RULE_NAMEDEXPR_TEST, take_pair(p) && parse_test(p));
    look_for(p, find_named_expression_mistake);
    return (parse_test(p) && !at(p, TOKEN_COLONEQUAL)) || step_back(p, start);
}

/* star_expr: '*' expr */
bool parse_star_expr(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_STAR_EXPR, take_if(p, TOKEN_STAR) && parse_expr(p));
}

bool parse_star_or_test(Parser *p) {
    return at(p, TOKEN_STAR) ? parse_star_expr(p) : parse_test(p);
}

bool parse_star_or_named(Parser *p) {
    return at(p, TOKEN_STAR) ? parse_star_expr(p) : parse_namedexpr_test(p);
}

bool parse_testlist_star_expr(Parser *p) {
    return parse_items(p, RULE_TESTLIST_STAR_EXPR, parse_star_or_test);
}

/* yield_arg: 'from' test | testlist_star_expr */
static bool parse_yield_arg(Parser *p) {
    Mark start = mark(p);
    if (!take_if(p, KEYWORD_FROM)) return parse_testlist_star_expr(p);
    return finish(p, start, RULE_YIELD_ARG, parse_test(p));
}

/* yield_expr: 'yield' [yield_arg] */
bool parse_yield_expr(Parser *p) {
    Mark start = mark(p);
    if (!take_if(p, KEYWORD_YIELD)) return false;
    parse_yield_arg(p);
    return finish(p, start, RULE_YIELD_EXPR, true);
}

bool parse_yield_or_testlist(Parser *p) {
    return parse_yield_expr(p) || parse_testlist_star_expr(p);
}
