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

static inline bool at_trailer(const Parser *parser) {
    return at(parser, TOKEN_DOT) || at(parser, TOKEN_LPAR) || at(parser, TOKEN_LSQB);
}

/* atom_expr: ['await'] atom trailer* */
bool parse_atom_expr(Parser *parser) {
    Mark start = mark(parser);
    take_if(parser, KEYWORD_AWAIT);
    bool matched = take_if(parser, TOKEN_NAME) || parse_atom(parser);
    while (matched && at_trailer(parser) && parse_trailer(parser))
        continue;
    if (matched && is_explaining(parser) && (at(parser, TOKEN_LSQB) || at(parser, TOKEN_LBRACE)))
        look_for(parser, find_comprehension_mistake);
    if (matched && at_trailer(parser)) matched = settle_for(parser, mark(parser));
    return finish(parser, start, RULE_ATOM_EXPR, matched);
}

static bool find_not_after_operator(Parser *parser) {
    const CstNode *keyword = cst_leaf(parser->token);
    return take_if(parser, KEYWORD_NOT) && parse_not_test(parser) &&
           EXPLAIN(parser, span_of_range(parser, keyword, last_node(parser)),
                   "'not' after an operator must be parenthesized");
}

/* factor: ('+' | '-' | '~') factor | power
 * power: atom_expr ['**' factor] */
static bool parse_factor(Parser *parser) {
    Mark start = mark(parser);
    if (take_if(parser, TOKEN_MINUS) || take_if(parser, TOKEN_PLUS) || take_if(parser, TOKEN_TILDE))
        return finish(parser, start, RULE_FACTOR,
                      nested(parser, parse_factor) || look_for(parser, find_not_after_operator));
    if (!parse_atom_expr(parser)) return false;
    if (!at(parser, TOKEN_DOUBLESTAR)) return true;
    Mark end = mark(parser);
    return finish(parser, start, RULE_POWER,
                  (take(parser) && nested(parser, parse_factor)) || settle_for(parser, end));
}

static bool parse_diamond(Parser *parser) {
    if (parser->options.barry_as_flufl) return take(parser);
    return EXPLAIN(parser, span_of_range(parser, last_node(parser), cst_leaf(parser->token)),
                   "invalid syntax.  Maybe you meant '!=' instead of '<>'?");
}

static bool parse_comp_op(Parser *parser) {
    Mark start = mark(parser);
    const Token *first = parser->token;
    bool matched = take(parser);
    if (first->symbol == KEYWORD_NOT) matched = take_if(parser, KEYWORD_IN);
    if (first->symbol == KEYWORD_IS) take_if(parser, KEYWORD_NOT);
    if (first->symbol == TOKEN_LESS && at(parser, TOKEN_GREATER) &&
        first->end == parser->token->start)
        matched = parse_diamond(parser);
    if (first->symbol == TOKEN_NOTEQUAL && parser->options.barry_as_flufl)
        matched = RAISE(parser, span_of_token(parser, first),
                        "with Barry as BDFL, use '<>' instead of '!='");
    return finish(parser, start, RULE_COMP_OP, matched);
}

static bool parse_operations(Parser *parser, Level lowest);

/* An operator of this level, and its right operand. */
static inline bool parse_operation(Parser *parser, Level level) {
    Mark start = mark(parser);
    if ((level == LEVEL_COMPARISON ? parse_comp_op(parser) : take(parser)) &&
        parse_operations(parser, level + 1))
        return true;
    if (level >= LEVEL_SUM) look_for(parser, find_not_after_operator);
    return step_back(parser, start);
}

static bool parse_operations(Parser *parser, Level lowest) {
    Mark start = mark(parser);
    if (at(parser, KEYWORD_NOT) && lowest <= LEVEL_NOT) {
        if (!finish(parser, start, RULE_NOT_TEST, take(parser) && nested(parser, parse_not_test)))
            return false;
    } else if (!parse_factor(parser)) {
        return false;
    }
    for (Level level; (level = operator_levels[parser->token->symbol]) >= lowest;) {
        do {
            if (!parse_operation(parser, level))
                return finish(parser, start, level_rules[level], settle_for(parser, mark(parser)));
        } while (operator_levels[parser->token->symbol] == level);
        wrap(parser, start, level_rules[level]);
    }
    return true;
}

bool parse_expr(Parser *parser) {
    return parse_operations(parser, LEVEL_BIT_OR);
}

bool parse_not_test(Parser *parser) {
    return parse_operations(parser, LEVEL_NOT);
}

static bool parse_all_operations(Parser *parser) {
    return parse_operations(parser, LEVEL_OR);
}

bool parse_or_test(Parser *parser) {
    if (LIKELY(parser->pass == PASS_FAST)) return parse_all_operations(parser);
    return remembered(parser, MEMO_OR_TEST, parse_all_operations);
}

/* 'lambda' [varargslist] ':' */
bool parse_lambda_head(Parser *parser) {
    return take_if(parser, KEYWORD_LAMBDA) && nested(parser, parse_varargslist) &&
           take_if(parser, TOKEN_COLON);
}

/* test: or_test ['if' or_test 'else' test] | lambdef */
bool parse_conditional(Parser *parser) {
    Mark start = mark(parser);
    if (at(parser, KEYWORD_LAMBDA))
        return finish(parser, start, RULE_LAMBDEF,
                      parse_lambda_head(parser) && nested(parser, parse_test));
    if (!parse_or_test(parser)) return false;
    if (!at(parser, KEYWORD_IF)) return true;
    Mark end = mark(parser);
    bool matched = take(parser) && parse_or_test(parser) && take_if(parser, KEYWORD_ELSE) &&
                   nested(parser, parse_test);
    return finish(parser, start, RULE_TEST, matched || settle_for(parser, end));
}

static bool explain_or_parse_conditional(Parser *parser) {
    look_for(parser, find_expression_mistake);
    return parse_conditional(parser);
}

bool parse_test(Parser *parser) {
    if (LIKELY(parser->pass == PASS_FAST)) return parse_conditional(parser);
    return remembered(parser, MEMO_TEST, explain_or_parse_conditional);
}

/* namedexpr_test: NAME ':=' test | test */
bool parse_namedexpr_test(Parser *parser) {
    Mark start = mark(parser);
    if (at_pair(parser, TOKEN_NAME, TOKEN_COLONEQUAL))
        return finish(parser, start, RULE_NAMEDEXPR_TEST, take_pair(parser) && parse_test(parser));
    look_for(parser, find_named_expression_mistake);
    return (parse_test(parser) && !at(parser, TOKEN_COLONEQUAL)) || step_back(parser, start);
}

/* star_expr: '*' expr */
bool parse_star_expr(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_STAR_EXPR, take_if(parser, TOKEN_STAR) && parse_expr(parser));
}

bool parse_star_or_test(Parser *parser) {
    return at(parser, TOKEN_STAR) ? parse_star_expr(parser) : parse_test(parser);
}

bool parse_star_or_named(Parser *parser) {
    return at(parser, TOKEN_STAR) ? parse_star_expr(parser) : parse_namedexpr_test(parser);
}

bool parse_testlist_star_expr(Parser *parser) {
    return parse_items(parser, RULE_TESTLIST_STAR_EXPR, parse_star_or_test);
}

/* yield_arg: 'from' test | testlist_star_expr */
static bool parse_yield_arg(Parser *parser) {
    Mark start = mark(parser);
    if (!take_if(parser, KEYWORD_FROM)) return parse_testlist_star_expr(parser);
    return finish(parser, start, RULE_YIELD_ARG, parse_test(parser));
}

/* yield_expr: 'yield' [yield_arg] */
bool parse_yield_expr(Parser *parser) {
    Mark start = mark(parser);
    if (!take_if(parser, KEYWORD_YIELD)) return false;
    parse_yield_arg(parser);
    return finish(parser, start, RULE_YIELD_EXPR, true);
}

bool parse_yield_or_testlist(Parser *parser) {
    return parse_yield_expr(parser) || parse_testlist_star_expr(parser);
}
