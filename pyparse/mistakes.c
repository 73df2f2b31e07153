/* Searches for well-known mistakes in expressions and assignments. Each starts where the construct
 * would, raises an error if it finds one, and may leave the position anywhere. */
#include "pyparse/errors.h"

bool explain_equals_sign(Parser *parser, const CstNode *first, const CstNode *last) {
    return RAISE(parser, span_of_range(parser, first, last),
                 "invalid syntax. Maybe you meant '==' or ':=' instead of '='?");
}

static bool is_old_statement(const Parser *parser, const CstNode *node) {
    const Token *token = cst_token(without_parentheses(node));
    return token->symbol == TOKEN_NAME &&
           (is_word(parser, token, "print") || is_word(parser, token, "exec"));
}

static bool at_soft_keyword(const Parser *parser) {
    return at_word(parser, "_") || at_word(parser, "case") || at_word(parser, "match") ||
           at_word(parser, "type");
}

static bool find_missing_comma(Parser *parser) {
    Mark start = mark(parser);
    if (at_pair(parser, TOKEN_NAME, TOKEN_STRING) || at_soft_keyword(parser)) return false;
    return parse_or_test(parser) && quietly(parser, parse_conditional) &&
           !is_old_statement(parser, *start.top) && parser->token[-1].depth > 0 &&
           RAISE(parser, span_of_range(parser, *start.top, last_node(parser)),
                 "invalid syntax. Perhaps you forgot a comma?");
}

static bool find_missing_else(Parser *parser) {
    Mark start = mark(parser);
    return parse_or_test(parser) && take_if(parser, KEYWORD_IF) && parse_or_test(parser) &&
           !at(parser, KEYWORD_ELSE) && !at(parser, TOKEN_COLON) &&
           RAISE(parser, span_of_range(parser, *start.top, last_node(parser)),
                 "expected 'else' after 'if' expression");
}

static bool find_lambda_in_field(Parser *parser) {
    Mark start = mark(parser);
    return parse_lambda_head(parser) && at(parser, TOKEN_FSTRING_MIDDLE) &&
           RAISE(parser, span_of_range(parser, *start.top, last_node(parser)),
                 "f-string: lambda expressions are not allowed without parentheses");
}

static bool find_old_statement(Parser *parser) {
    Mark start = mark(parser);
    Text name = token_text(parser->source, parser->token);
    return take_if(parser, TOKEN_NAME) && !at(parser, TOKEN_LPAR) &&
           parse_testlist_star_expr(parser) && is_old_statement(parser, *start.top) &&
           RAISE(parser, span_of_range(parser, *start.top, last_node(parser)),
                 "Missing parentheses in call to '%.*s'. Did you mean %.*s(...)?", TEXT_ARG(name),
                 TEXT_ARG(name));
}

bool find_expression_mistake(Parser *parser) {
    return look_for(parser, find_missing_comma) || look_for(parser, find_missing_else) ||
           look_for(parser, find_lambda_in_field) || look_for(parser, find_old_statement);
}

static bool find_bad_walrus_target(Parser *parser) {
    Mark start = mark(parser);
    return parse_test(parser) && take_if(parser, TOKEN_COLONEQUAL) && parse_test(parser) &&
           RAISE(parser, span_of(parser, *start.top), "cannot use assignment expressions with %s",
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

static bool find_equals_for_comparison(Parser *parser) {
    Mark start = mark(parser);
    if (!parse_expr(parser) || starts_unlike_comparison(last_node(parser))) return false;
    const CstNode *left = *start.top;
    if (!(take_if(parser, TOKEN_EQUAL) && parse_expr(parser)) || at(parser, TOKEN_EQUAL) ||
        at(parser, TOKEN_COLONEQUAL))
        return false;
    if (left->symbol == TOKEN_NAME) return explain_equals_sign(parser, left, last_node(parser));
    return RAISE(parser, span_of(parser, left),
                 "cannot assign to %s here. Maybe you meant '==' instead of '='?",
                 expression_name(left));
}

bool find_named_expression_mistake(Parser *parser) {
    return look_for(parser, find_bad_walrus_target) || look_for(parser, find_equals_for_comparison);
}

static bool find_misplaced_star(Parser *parser, Symbol opening) {
    Mark start = mark(parser);
    if (!parse_unpacking(parser)) return false;
    Span span = span_of_range(parser, *start.top, last_node(parser));
    if (opening == TOKEN_LPAR && at(parser, TOKEN_RPAR))
        return RAISE(parser, span, "cannot use starred expression here");
    if (parse_comp_for(parser))
        return RAISE(parser, span, "iterable unpacking cannot be used in comprehension");
    return step_back(parser, start);
}

static bool find_misplaced_double_star(Parser *parser) {
    Symbol opening = parser->token->symbol;
    Span span = span_of_token(parser, parser->token + 1);
    take_pair(parser);
    if (opening == TOKEN_LPAR)
        return parse_test(parser) && at(parser, TOKEN_RPAR) &&
               RAISE(parser, span, "cannot use double starred expression here");
    return opening == TOKEN_LBRACE && parse_expr(parser) && parse_comp_for(parser) &&
           at(parser, TOKEN_RBRACE) &&
           RAISE(parser, span, "dict unpacking cannot be used in dict comprehension");
}

static bool find_bare_tuple_in_comprehension(Parser *parser) {
    Mark start = mark(parser);
    if (!(parse_star_or_named(parser) && at(parser, TOKEN_COMMA) &&
          more_items(parser, parse_star_or_named)))
        return false;
    bool ends_in_spare_comma =
        last_node(parser)->symbol == TOKEN_COMMA && parser->top - start.top > 2;
    const CstNode *last = parser->top[ends_in_spare_comma ? -2 : -1];
    return parse_comp_for(parser) &&
           RAISE(parser, span_of_range(parser, *start.top, last),
                 "did you forget parentheses around the comprehension target?");
}

bool find_comprehension_mistake(Parser *parser) {
    Symbol opening = parser->token->symbol;
    take(parser);
    find_misplaced_star(parser, opening);
    return opening != TOKEN_LPAR && find_bare_tuple_in_comprehension(parser);
}

bool find_bracket_mistake(Parser *parser) {
    if (parser->token[1].symbol == TOKEN_DOUBLESTAR) return find_misplaced_double_star(parser);
    return find_comprehension_mistake(parser);
}

bool find_loop_target_mistake(Parser *parser) {
    return take_if(parser, KEYWORD_FOR) && parse_testlist_star_expr(parser) &&
           explain_target(parser, last_node(parser), TARGET_LOOP);
}

bool find_missing_in(Parser *parser) {
    return take_if(parser, KEYWORD_FOR) && parse_items(parser, RULE_EXPRLIST, parse_expr) &&
           !at(parser, KEYWORD_IN) &&
           RAISE(parser, span_of_furthest(parser), "'in' expected after for-loop variables");
}

static bool parse_annotation(Parser *parser) {
    return take_if(parser, TOKEN_COLON) && parse_test(parser);
}

static bool find_annotated_tuple(Parser *parser) {
    Mark start = mark(parser);
    if (!(parse_star_or_named(parser) && take_if(parser, TOKEN_COMMA))) return false;
    while (parse_star_or_named(parser) && more_items(parser, parse_star_or_named))
        continue;
    return parse_annotation(parser) && RAISE(parser, span_of(parser, *start.top),
                                             "only single target (not tuple) can be annotated");
}

static bool find_bad_annotation_target(Parser *parser) {
    Mark start = mark(parser);
    if (!(parse_test(parser) && parse_annotation(parser))) return false;
    const CstNode *target = *start.top;
    if (!is_list_or_tuple(target))
        return RAISE(parser, span_of(parser, target), "illegal target for annotation");
    return RAISE(parser, span_of(parser, target), "only single target (not %s) can be annotated",
                 expression_name(target));
}

static bool find_bad_assignment_target(Parser *parser) {
    while (parse_yield_or_testlist(parser) && at(parser, TOKEN_EQUAL)) {
        const CstNode *target = last_node(parser);
        if (cst_first_token(target)->symbol == KEYWORD_YIELD)
            return RAISE(parser, span_of(parser, target),
                         "assignment to yield expression not possible");
        if (!is_target(target, TARGET_ASSIGN)) return explain_target(parser, target, TARGET_ASSIGN);
        take(parser);
    }
    return false;
}

static bool find_bad_augmented_target(Parser *parser) {
    Mark start = mark(parser);
    return parse_testlist_star_expr(parser) && at_augmented_operator(parser) && take(parser) &&
           parse_yield_or_testlist(parser) &&
           RAISE(parser, span_of(parser, *start.top),
                 "'%s' is an illegal expression for augmented assignment",
                 expression_name(*start.top));
}

bool find_assignment_mistake(Parser *parser) {
    return look_for(parser, find_annotated_tuple) || look_for(parser, find_bad_annotation_target) ||
           look_for(parser, find_bad_assignment_target) ||
           look_for(parser, find_bad_augmented_target);
}
