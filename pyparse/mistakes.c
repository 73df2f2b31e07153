/* Searches for well-known mistakes in expressions and assignments. Each starts where the construct
 * would, raises an error if it finds one, and may leave the position anywhere. */
#include "pyparse/errors.h"

bool explain_equals_sign(Parser *p, const CstNode *first, const CstNode *last) {
    return RAISE(p, span_of_range(p, first, last),
                 "invalid syntax. Maybe you meant '==' or ':=' instead of '='?");
}

static bool is_old_statement(const Parser *p, const CstNode *node) {
    const Token *token = cst_token(without_parentheses(node));
    return token->symbol == TOKEN_NAME && (is_word(p, token, "print") || is_word(p, token, "exec"));
}

static bool at_soft_keyword(const Parser *p) {
    return at_word(p, "_") || at_word(p, "case") || at_word(p, "match") || at_word(p, "type");
}

static bool find_missing_comma(Parser *p) {
    Mark start = mark(p);
    if (at_pair(p, TOKEN_NAME, TOKEN_STRING) || at_soft_keyword(p)) return false;
    return parse_or_test(p) && quietly(p, parse_conditional) && !is_old_statement(p, *start.top) &&
           p->token[-1].depth > 0 &&
           RAISE(p, span_of_range(p, *start.top, last_node(p)),
                 "invalid syntax. Perhaps you forgot a comma?");
}

static bool find_missing_else(Parser *p) {
    Mark start = mark(p);
    return parse_or_test(p) && take_if(p, KEYWORD_IF) && parse_or_test(p) && !at(p, KEYWORD_ELSE) &&
           !at(p, TOKEN_COLON) &&
           RAISE(p, span_of_range(p, *start.top, last_node(p)),
                 "expected 'else' after 'if' expression");
}

static bool find_lambda_in_field(Parser *p) {
    Mark start = mark(p);
    return parse_lambda_head(p) && at(p, TOKEN_FSTRING_MIDDLE) &&
           RAISE(p, span_of_range(p, *start.top, last_node(p)),
                 "f-string: lambda expressions are not allowed without parentheses");
}

static bool find_old_statement(Parser *p) {
    Mark start = mark(p);
    Text name = token_text(p->source, p->token);
    return take_if(p, TOKEN_NAME) && !at(p, TOKEN_LPAR) && parse_testlist_star_expr(p) &&
           is_old_statement(p, *start.top) &&
           RAISE(p, span_of_range(p, *start.top, last_node(p)),
                 "Missing parentheses in call to '%.*s'. Did you mean %.*s(...)?", TEXT_ARG(name),
                 TEXT_ARG(name));
}

bool find_expression_mistake(Parser *p) {
    return look_for(p, find_missing_comma) || look_for(p, find_missing_else) ||
           look_for(p, find_lambda_in_field) || look_for(p, find_old_statement);
}

static bool find_bad_walrus_target(Parser *p) {
    Mark start = mark(p);
    return parse_test(p) && take_if(p, TOKEN_COLONEQUAL) && parse_test(p) &&
           RAISE(p, span_of(p, *start.top), "cannot use assignment expressions with %s",
                 expression_name(*start.top));
}

static bool is_named(const CstNode *node, const char *name) {
    return strcmp(expression_name(node), name) == 0;
}

static bool is_list_or_tuple(const CstNode *node) {
    return is_named(node, "list") || is_named(node, "tuple");
}

/* `(a, b) = c` and `None = c` are no slips for `==`. */
static bool starts_unlike_comparison(const CstNode *node) {
    while (!cst_is_leaf(node) && node->symbol != RULE_ATOM)
        node = node->children[0];
    if (node->symbol != RULE_ATOM)
        return node->symbol == KEYWORD_TRUE || node->symbol == KEYWORD_FALSE ||
               node->symbol == KEYWORD_NONE;
    return without_parentheses(node) == node &&
           (is_list_or_tuple(node) || is_named(node, "generator expression"));
}

static bool find_equals_for_comparison(Parser *p) {
    Mark start = mark(p);
    if (!parse_expr(p) || starts_unlike_comparison(last_node(p))) return false;
    const CstNode *left = *start.top;
    if (!(take_if(p, TOKEN_EQUAL) && parse_expr(p)) || at(p, TOKEN_EQUAL) ||
        at(p, TOKEN_COLONEQUAL))
        return false;
    if (left->symbol == TOKEN_NAME) return explain_equals_sign(p, left, last_node(p));
    return RAISE(p, span_of(p, left),
                 "cannot assign to %s here. Maybe you meant '==' instead of '='?",
                 expression_name(left));
}

bool find_named_expression_mistake(Parser *p) {
    return look_for(p, find_bad_walrus_target) || look_for(p, find_equals_for_comparison);
}

static bool find_misplaced_star(Parser *p, Symbol opening) {
    Mark start = mark(p);
    if (!parse_unpacking(p)) return false;
    Span span = span_of_range(p, *start.top, last_node(p));
    if (opening == TOKEN_LPAR && at(p, TOKEN_RPAR))
        return RAISE(p, span, "cannot use starred expression here");
    if (parse_comp_for(p))
        return RAISE(p, span, "iterable unpacking cannot be used in comprehension");
    return step_back(p, start);
}

static bool find_misplaced_double_star(Parser *p) {
    Symbol opening = p->token->symbol;
    Span span = span_of_token(p, p->token + 1);
    take_pair(p);
    if (opening == TOKEN_LPAR)
        return parse_test(p) && at(p, TOKEN_RPAR) &&
               RAISE(p, span, "cannot use double starred expression here");
    return opening == TOKEN_LBRACE && parse_expr(p) && parse_comp_for(p) && at(p, TOKEN_RBRACE) &&
           RAISE(p, span, "dict unpacking cannot be used in dict comprehension");
}

static bool find_bare_tuple_in_comprehension(Parser *p) {
    Mark start = mark(p);
    if (!(parse_star_or_named(p) && at(p, TOKEN_COMMA) && more_items(p, parse_star_or_named)))
        return false;
    bool ends_in_spare_comma = last_node(p)->symbol == TOKEN_COMMA && p->top - start.top > 2;
    const CstNode *last = p->top[ends_in_spare_comma ? -2 : -1];
    return parse_comp_for(p) &&
           RAISE(p, span_of_range(p, *start.top, last),
                 "did you forget parentheses around the comprehension target?");
}

bool find_comprehension_mistake(Parser *p) {
    Symbol opening = p->token->symbol;
    take(p);
    find_misplaced_star(p, opening);
    return opening != TOKEN_LPAR && find_bare_tuple_in_comprehension(p);
}

bool find_bracket_mistake(Parser *p) {
    if (p->token[1].symbol == TOKEN_DOUBLESTAR) return find_misplaced_double_star(p);
    return find_comprehension_mistake(p);
}

bool find_loop_target_mistake(Parser *p) {
    return take_if(p, KEYWORD_FOR) && parse_testlist_star_expr(p) &&
           explain_target(p, last_node(p), TARGET_LOOP);
}

static bool find_missing_in(Parser *p) {
    return take_if(p, KEYWORD_FOR) && parse_items(p, RULE_EXPRLIST, parse_expr) &&
           !at(p, KEYWORD_IN) &&
           RAISE(p, span_of_furthest(p), "'in' expected after for-loop variables");
}

bool find_comprehension_target_mistake(Parser *p) {
    return look_for(p, find_missing_in) || look_for(p, find_loop_target_mistake);
}

static bool parse_annotation(Parser *p) {
    return take_if(p, TOKEN_COLON) && parse_test(p);
}

static bool find_annotated_tuple(Parser *p) {
    Mark start = mark(p);
    if (!(parse_star_or_named(p) && take_if(p, TOKEN_COMMA))) return false;
    while (parse_star_or_named(p) && more_items(p, parse_star_or_named))
        continue;
    return parse_annotation(p) &&
           RAISE(p, span_of(p, *start.top), "only single target (not tuple) can be annotated");
}

static bool find_bad_annotation_target(Parser *p) {
    Mark start = mark(p);
    if (!(parse_test(p) && parse_annotation(p))) return false;
    const CstNode *target = *start.top;
    if (!is_list_or_tuple(target))
        return RAISE(p, span_of(p, target), "illegal target for annotation");
    return RAISE(p, span_of(p, target), "only single target (not %s) can be annotated",
                 expression_name(target));
}

static bool find_bad_assignment_target(Parser *p) {
    while (parse_yield_or_testlist(p) && at(p, TOKEN_EQUAL)) {
        const CstNode *target = last_node(p);
        if (cst_first_token(target)->symbol == KEYWORD_YIELD)
            return RAISE(p, span_of(p, target), "assignment to yield expression not possible");
        if (!is_target(target, TARGET_ASSIGN)) return explain_target(p, target, TARGET_ASSIGN);
        take(p);
    }
    return false;
}

static bool find_bad_augmented_target(Parser *p) {
    Mark start = mark(p);
    return parse_testlist_star_expr(p) && at_augmented_operator(p) && take(p) &&
           parse_yield_or_testlist(p) &&
           RAISE(p, span_of(p, *start.top),
                 "'%s' is an illegal expression for augmented assignment",
                 expression_name(*start.top));
}

bool find_assignment_mistake(Parser *p) {
    return look_for(p, find_annotated_tuple) || look_for(p, find_bad_annotation_target) ||
           look_for(p, find_bad_assignment_target) || look_for(p, find_bad_augmented_target);
}
