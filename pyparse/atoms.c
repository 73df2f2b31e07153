/* Atoms and trailers: literals, everything in brackets, and comprehensions. */
#include "pyparse/errors.h"

bool at_comp_for(const Parser *p) {
    return at(p, KEYWORD_FOR) || at(p, KEYWORD_ASYNC);
}

static bool parse_comp_iter(Parser *p);

/* [comp_iter] */
static bool more_clauses(Parser *p) {
    if (!at_comp_for(p) && !at(p, KEYWORD_IF)) return true;
    return nested(p, parse_comp_iter) || settle_for(p, mark(p));
}

/* comp_iter: comp_for | comp_if
 * comp_if: 'if' or_test [comp_iter] */
static bool parse_comp_iter(Parser *p) {
    Mark start = mark(p);
    if (!take_if(p, KEYWORD_IF)) return parse_comp_for(p);
    return finish(p, start, RULE_COMP_IF, parse_or_test(p) && more_clauses(p));
}

/* sync_comp_for: 'for' exprlist 'in' or_test [comp_iter] */
static bool parse_sync_comp_for(Parser *p) {
    Mark start = mark(p);
    if (!(take_if(p, KEYWORD_FOR) && parse_star_targets(p) && take_if(p, KEYWORD_IN))) {
        step_back(p, start);
        return look_for(p, find_comprehension_target_mistake);
    }
    return finish(p, start, RULE_SYNC_COMP_FOR, parse_or_test(p) && more_clauses(p));
}

/* comp_for: ['async'] sync_comp_for */
bool parse_comp_for(Parser *p) {
    Mark start = mark(p);
    take_if(p, KEYWORD_ASYNC);
    return finish(p, start, RULE_COMP_FOR, parse_sync_comp_for(p));
}

/* '*' test, as in a call or a subscript. The two nodes are left without a parent. */
bool parse_unpacking(Parser *p) {
    Mark start = mark(p);
    if (!take_if(p, TOKEN_STAR)) return false;
    if (!parse_test(p))
        return EXPLAIN(p, span_of_furthest(p), "Invalid star expression") || step_back(p, start);
    Mark end = mark(p);
    if (is_explaining(p) && take_if(p, TOKEN_EQUAL) && parse_test(p))
        RAISE(p, span_of_range(p, *start.top, last_node(p)),
              "cannot assign to iterable argument unpacking");
    step_back(p, end);
    return true;
}

/* What follows the first item of a list, tuple or set. */
static bool parse_rest_of_display(Parser *p) {
    if (at_comp_for(p)) return last_node(p)->symbol != RULE_STAR_EXPR && parse_comp_for(p);
    return more_items(p, parse_star_or_named);
}

/* testlist_comp: (namedexpr_test | star_expr) (comp_for | (',' (namedexpr_test | star_expr))*
 * [','])
 */
static bool parse_testlist_comp(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_TESTLIST_COMP, parse_star_or_named(p) && parse_rest_of_display(p));
}

static bool parse_in_parentheses(Parser *p) {
    return parse_yield_expr(p) ||
           (parse_testlist_comp(p) && last_node(p)->symbol != RULE_STAR_EXPR);
}

static bool find_value_mistake(Parser *p) {
    if (at(p, TOKEN_RBRACE) || at(p, TOKEN_COMMA))
        return EXPLAIN(p, span_of(p, last_node(p)),
                       "expression expected after dictionary key and ':'");
    const CstNode *star = cst_leaf(p->token);
    return parse_star_expr(p) && EXPLAIN(p, span_to_furthest(p, star),
                                         "cannot use a starred expression in a dictionary value");
}

static bool explain_missing_colon(Parser *p) {
    Span span = span_of(p, last_node(p));
    Span end = {span.line, span.end_column - 1, span.end_line, 0};
    return RAISE(p, end, "':' expected after dictionary key");
}

/* ':' test */
static bool parse_dict_value(Parser *p) {
    if (!take_if(p, TOKEN_COLON)) return is_explaining(p) && explain_missing_colon(p);
    return parse_test(p) || look_for(p, find_value_mistake);
}

/* Python blames a missing colon before it looks for mistakes inside the key. */
static bool parse_dict_key(Parser *p) {
    if (!is_explaining(p)) return parse_test(p);
    if (quietly(p, parse_test)) return true;
    forget_ahead(p);
    return parse_test(p);
}

/* test ':' test | '**' expr, left without a parent */
static bool parse_dict_entry(Parser *p) {
    Mark start = mark(p);
    bool matched =
        take_if(p, TOKEN_DOUBLESTAR) ? parse_expr(p) : parse_dict_key(p) && parse_dict_value(p);
    return matched || step_back(p, start);
}

static bool parse_dict_or_set_items(Parser *p) {
    if (at(p, TOKEN_DOUBLESTAR)) return parse_dict_entry(p) && more_items(p, parse_dict_entry);
    if (!parse_star_or_named(p)) return false;
    Symbol first = last_node(p)->symbol;
    if (!at(p, TOKEN_COLON) || first == RULE_STAR_EXPR || first == RULE_NAMEDEXPR_TEST)
        return parse_rest_of_display(p);
    if (!parse_dict_value(p)) return false;
    return at_comp_for(p) ? parse_comp_for(p) : more_items(p, parse_dict_entry);
}

static bool parse_dictorsetmaker(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_DICTORSETMAKER, parse_dict_or_set_items(p));
}

static inline bool parse_enclosed(Parser *p, Rule *contents, Symbol closing) {
    Mark start = mark(p);
    bool matched = take(p) && (at(p, closing) || nested(p, contents)) && take_if(p, closing);
    return finish(p, start, RULE_ATOM, matched) || look_for(p, find_bracket_mistake);
}

static bool parse_compound_atom(Parser *p) {
    switch (p->token->symbol) {
    case TOKEN_LPAR: return parse_enclosed(p, parse_in_parentheses, TOKEN_RPAR);
    case TOKEN_LSQB: return parse_enclosed(p, parse_testlist_comp, TOKEN_RSQB);
    case TOKEN_LBRACE: return parse_enclosed(p, parse_dictorsetmaker, TOKEN_RBRACE);
    default: return parse_strings(p, RULE_ATOM);
    }
}

bool parse_atom(Parser *p) {
    switch (p->token->symbol) {
    case TOKEN_NAME:
    case TOKEN_NUMBER:
    case TOKEN_ELLIPSIS:
    case KEYWORD_NONE:
    case KEYWORD_TRUE:
    case KEYWORD_FALSE: return take(p);
    case TOKEN_LPAR:
    case TOKEN_LSQB:
    case TOKEN_LBRACE:
    case TOKEN_STRING:
    case TOKEN_FSTRING_START:
        if (LIKELY(p->pass == PASS_FAST)) return parse_compound_atom(p);
        return remembered(p, MEMO_ATOM, parse_compound_atom);
    default: return false;
    }
}

/* sliceop: ':' [test] */
static void parse_slice_step(Parser *p) {
    Mark start = mark(p);
    if (!take_if(p, TOKEN_COLON)) return;
    parse_test(p);
    finish(p, start, RULE_SLICEOP, true);
}

/* subscript: namedexpr_test | '*' test | [test] ':' [test] [sliceop] */
static bool parse_subscript(Parser *p) {
    Mark start = mark(p);
    if (at(p, TOKEN_STAR)) return finish(p, start, RULE_SUBSCRIPT, parse_unpacking(p));
    if (!at(p, TOKEN_COLON)) {
        if (!parse_namedexpr_test(p)) return false;
        if (last_node(p)->symbol == RULE_NAMEDEXPR_TEST) return true;
    }
    if (take_if(p, TOKEN_COLON)) {
        parse_test(p);
        parse_slice_step(p);
    }
    return finish(p, start, RULE_SUBSCRIPT, true);
}

static bool parse_subscriptlist(Parser *p) {
    return parse_items(p, RULE_SUBSCRIPTLIST, parse_subscript);
}

/* trailer: '(' [arglist] ')' | '[' subscriptlist ']' | '.' NAME */
bool parse_trailer(Parser *p) {
    Mark start = mark(p);
    bool matched;
    if (take_if(p, TOKEN_DOT)) {
        matched = take_if(p, TOKEN_NAME);
    } else if (take_if(p, TOKEN_LPAR)) {
        matched = nested(p, parse_call_arguments) && take_if(p, TOKEN_RPAR);
    } else {
        matched = take(p) && nested(p, parse_subscriptlist) && take_if(p, TOKEN_RSQB);
    }
    return finish(p, start, RULE_TRAILER, matched);
}
