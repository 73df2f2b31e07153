/* Atoms and trailers: literals, everything in brackets, and comprehensions. */
#include "pyparse/errors.h"

bool at_comp_for(const Parser *parser) {
    return at(parser, KEYWORD_FOR) || at(parser, KEYWORD_ASYNC);
}

static bool parse_comp_iter(Parser *parser);

/* [comp_iter] */
static bool more_clauses(Parser *parser) {
    if (!at_comp_for(parser) && !at(parser, KEYWORD_IF)) return true;
    return nested(parser, parse_comp_iter) || settle_for(parser, mark(parser));
}

/* comp_iter: comp_for | comp_if
 * comp_if: 'if' or_test [comp_iter] */
static bool parse_comp_iter(Parser *parser) {
    Mark start = mark(parser);
    if (!take_if(parser, KEYWORD_IF)) return parse_comp_for(parser);
    return finish(parser, start, RULE_COMP_IF, parse_or_test(parser) && more_clauses(parser));
}

/* sync_comp_for: 'for' exprlist 'in' or_test [comp_iter] */
static bool parse_sync_comp_for(Parser *parser) {
    Mark start = mark(parser);
    if (!(take_if(parser, KEYWORD_FOR) && parse_star_targets(parser) &&
          take_if(parser, KEYWORD_IN))) {
        step_back(parser, start);
        if (parser->pass != PASS_FAST) find_missing_in(parser);
        step_back(parser, start);
        return look_for(parser, find_loop_target_mistake);
    }
    return finish(parser, start, RULE_SYNC_COMP_FOR, parse_or_test(parser) && more_clauses(parser));
}

/* comp_for: ['async'] sync_comp_for */
bool parse_comp_for(Parser *parser) {
    Mark start = mark(parser);
    take_if(parser, KEYWORD_ASYNC);
    return finish(parser, start, RULE_COMP_FOR, parse_sync_comp_for(parser));
}

/* '*' test, as in a call or a subscript. The two nodes are left without a parent. */
bool parse_unpacking(Parser *parser) {
    Mark start = mark(parser);
    if (!take_if(parser, TOKEN_STAR)) return false;
    if (!parse_test(parser))
        return (parser->pass != PASS_FAST &&
                RAISE(parser, span_of_furthest(parser), "Invalid star expression")) ||
               step_back(parser, start);
    Mark end = mark(parser);
    if (is_explaining(parser) && take_if(parser, TOKEN_EQUAL) && parse_test(parser))
        RAISE(parser, span_of_range(parser, *start.top, last_node(parser)),
              "cannot assign to iterable argument unpacking");
    step_back(parser, end);
    return true;
}

/* What follows the first item of a list, tuple or set. */
static bool parse_rest_of_display(Parser *parser) {
    if (at_comp_for(parser))
        return last_node(parser)->symbol != RULE_STAR_EXPR && parse_comp_for(parser);
    return more_items(parser, parse_star_or_named);
}

/* testlist_comp: (namedexpr_test | star_expr)
 *     (comp_for | (',' (namedexpr_test | star_expr))* [',']) */
static bool parse_testlist_comp(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_TESTLIST_COMP,
                  parse_star_or_named(parser) && parse_rest_of_display(parser));
}

static bool parse_in_parentheses(Parser *parser) {
    return parse_yield_expr(parser) ||
           (parse_testlist_comp(parser) && last_node(parser)->symbol != RULE_STAR_EXPR);
}

static bool find_value_mistake(Parser *parser) {
    if (at(parser, TOKEN_RBRACE) || at(parser, TOKEN_COMMA))
        return EXPLAIN(parser, span_of(parser, last_node(parser)),
                       "expression expected after dictionary key and ':'");
    const CstNode *star = cst_leaf(parser->token);
    return parse_star_expr(parser) &&
           EXPLAIN(parser, span_to_furthest(parser, star),
                   "cannot use a starred expression in a dictionary value");
}

static bool explain_missing_colon(Parser *parser) {
    Span span = span_of(parser, last_node(parser));
    Span end = {span.line, span.end_column - 1, span.end_line, 0};
    return RAISE(parser, end, "':' expected after dictionary key");
}

/* ':' test */
static bool parse_dict_value(Parser *parser) {
    if (!take_if(parser, TOKEN_COLON))
        return is_explaining(parser) && explain_missing_colon(parser);
    return parse_test(parser) || look_for(parser, find_value_mistake);
}

/* Python blames a missing colon before it looks for mistakes inside the key. */
static bool parse_dict_key(Parser *parser) {
    if (!is_explaining(parser)) return parse_test(parser);
    if (quietly(parser, parse_test)) return true;
    forget_ahead(parser);
    return parse_test(parser);
}

/* test ':' test | '**' expr, left without a parent */
static bool parse_dict_entry(Parser *parser) {
    Mark start = mark(parser);
    bool matched = take_if(parser, TOKEN_DOUBLESTAR)
                       ? parse_expr(parser)
                       : parse_dict_key(parser) && parse_dict_value(parser);
    return matched || step_back(parser, start);
}

static bool parse_dict_or_set_items(Parser *parser) {
    if (at(parser, TOKEN_DOUBLESTAR))
        return parse_dict_entry(parser) && more_items(parser, parse_dict_entry);
    if (!parse_star_or_named(parser)) return false;
    Symbol first = last_node(parser)->symbol;
    if (!at(parser, TOKEN_COLON) || first == RULE_STAR_EXPR || first == RULE_NAMEDEXPR_TEST)
        return parse_rest_of_display(parser);
    if (!parse_dict_value(parser)) return false;
    return at_comp_for(parser) ? parse_comp_for(parser) : more_items(parser, parse_dict_entry);
}

static bool parse_dictorsetmaker(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_DICTORSETMAKER, parse_dict_or_set_items(parser));
}

static inline bool parse_enclosed(Parser *parser, Rule *contents, Symbol closing) {
    Mark start = mark(parser);
    bool matched = take(parser) && (at(parser, closing) || nested(parser, contents)) &&
                   take_if(parser, closing);
    return finish(parser, start, RULE_ATOM, matched) || look_for(parser, find_bracket_mistake);
}

static bool parse_compound_atom(Parser *parser) {
    switch (parser->token->symbol) {
    case TOKEN_LPAR: return parse_enclosed(parser, parse_in_parentheses, TOKEN_RPAR);
    case TOKEN_LSQB: return parse_enclosed(parser, parse_testlist_comp, TOKEN_RSQB);
    case TOKEN_LBRACE: return parse_enclosed(parser, parse_dictorsetmaker, TOKEN_RBRACE);
    default: return parse_strings(parser, RULE_ATOM);
    }
}

bool parse_atom(Parser *parser) {
    switch (parser->token->symbol) {
    case TOKEN_NAME:
    case TOKEN_NUMBER:
    case TOKEN_ELLIPSIS:
    case KEYWORD_NONE:
    case KEYWORD_TRUE:
    case KEYWORD_FALSE: return take(parser);
    case TOKEN_LPAR:
    case TOKEN_LSQB:
    case TOKEN_LBRACE:
    case TOKEN_STRING:
    case TOKEN_FSTRING_START:
        if (LIKELY(parser->pass == PASS_FAST)) return parse_compound_atom(parser);
        return remembered(parser, MEMO_ATOM, parse_compound_atom);
    default: return false;
    }
}

/* sliceop: ':' [test] */
static void parse_slice_step(Parser *parser) {
    Mark start = mark(parser);
    if (!take_if(parser, TOKEN_COLON)) return;
    parse_test(parser);
    finish(parser, start, RULE_SLICEOP, true);
}

/* subscript: namedexpr_test | '*' test | [test] ':' [test] [sliceop] */
static bool parse_subscript(Parser *parser) {
    Mark start = mark(parser);
    if (at(parser, TOKEN_STAR))
        return finish(parser, start, RULE_SUBSCRIPT, parse_unpacking(parser));
    if (!at(parser, TOKEN_COLON)) {
        if (!parse_namedexpr_test(parser)) return false;
        if (last_node(parser)->symbol == RULE_NAMEDEXPR_TEST) return true;
    }
    if (take_if(parser, TOKEN_COLON)) {
        parse_test(parser);
        parse_slice_step(parser);
    }
    return finish(parser, start, RULE_SUBSCRIPT, true);
}

static bool parse_subscriptlist(Parser *parser) {
    return parse_items(parser, RULE_SUBSCRIPTLIST, parse_subscript);
}

/* trailer: '(' [arglist] ')' | '[' subscriptlist ']' | '.' NAME */
static inline bool parse_any_trailer(Parser *parser) {
    Mark start = mark(parser);
    bool matched;
    if (take_if(parser, TOKEN_DOT))
        matched = take_if(parser, TOKEN_NAME);
    else if (take_if(parser, TOKEN_LPAR))
        matched = nested(parser, parse_call_arguments) && take_if(parser, TOKEN_RPAR);
    else
        matched =
            take(parser) && nested(parser, parse_subscriptlist) && take_if(parser, TOKEN_RSQB);
    return finish(parser, start, RULE_TRAILER, matched);
}

bool parse_trailer(Parser *parser) {
    if (LIKELY(parser->pass == PASS_FAST)) return parse_any_trailer(parser);
    return remembered(parser, MEMO_TRAILER, parse_any_trailer);
}
