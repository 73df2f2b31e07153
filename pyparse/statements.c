/* Simple statements. */
#include "pyparse/errors.h"

bool at_augmented_operator(const Parser *p) {
    Symbol symbol = p->token->symbol;
    return (symbol >= TOKEN_PLUSEQUAL && symbol <= TOKEN_DOUBLESTAREQUAL) ||
           symbol == TOKEN_DOUBLESLASHEQUAL || symbol == TOKEN_ATEQUAL;
}

/* annassign: ':' test ['=' (yield_expr | testlist_star_expr)] */
static bool parse_annassign(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_ANNASSIGN,
                  take(p) && parse_test(p) &&
                      optional_after(p, TOKEN_EQUAL, parse_yield_or_testlist));
}

/* ('=' (yield_expr | testlist_star_expr))+ [TYPE_COMMENT] */
static bool parse_assigned_values(Parser *p) {
    while (at(p, TOKEN_EQUAL))
        if (!(is_target(last_node(p), TARGET_ASSIGN) && take(p) && parse_yield_or_testlist(p)))
            return false;
    take_if(p, TOKEN_TYPE_COMMENT);
    return true;
}

static bool at_assignment(const Parser *p) {
    return at(p, TOKEN_EQUAL) || at(p, TOKEN_COLON) || at_augmented_operator(p);
}

/* What follows the first target. */
static bool parse_assignment(Parser *p) {
    if (at(p, TOKEN_EQUAL)) return parse_assigned_values(p);
    if (!is_single_target(last_node(p))) return false;
    if (at(p, TOKEN_COLON)) return parse_annassign(p);
    return take(p) && (parse_yield_expr(p) || parse_items(p, RULE_TESTLIST, parse_star_or_test));
}

/* expr_stmt, or yield_stmt */
static bool parse_expr_stmt(Parser *p) {
    Mark start = mark(p);
    if (parse_yield_or_testlist(p)) {
        if (!at_assignment(p) && p->pass == PASS_FAST) return true;
        if (at_assignment(p) && parse_assignment(p)) return finish(p, start, RULE_EXPR_STMT, true);
    }
    step_back(p, start);
    if (p->pass == PASS_FAST) return false;
    look_for(p, find_assignment_mistake);
    return parse_yield_or_testlist(p);
}

static bool at_end_of_statement(const Parser *p) {
    return at(p, TOKEN_NEWLINE) || at(p, TOKEN_SEMI);
}

static bool find_delete_mistake(Parser *p) {
    return take(p) && parse_testlist_star_expr(p) && explain_target(p, last_node(p), TARGET_DELETE);
}

/* del_stmt: 'del' exprlist */
static bool parse_del_stmt(Parser *p) {
    Mark start = mark(p);
    bool matched = take(p) && parse_delete_targets(p) && at_end_of_statement(p);
    return finish(p, start, RULE_DEL_STMT, matched) || look_for(p, find_delete_mistake);
}

static bool parse_name(Parser *p) {
    return take_if(p, TOKEN_NAME);
}

/* dotted_name: NAME ('.' NAME)* */
bool parse_dotted_name(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_DOTTED_NAME,
                  parse_name(p) && repeat_after(p, TOKEN_DOT, parse_name));
}

/* dotted_as_name: dotted_name ['as' NAME] */
static bool parse_dotted_as_name(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_DOTTED_AS_NAME,
                  parse_dotted_name(p) && optional_after(p, KEYWORD_AS, parse_name));
}

/* import_as_name: NAME ['as' NAME] */
static bool parse_import_as_name(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_IMPORT_AS_NAME,
                  parse_name(p) && optional_after(p, KEYWORD_AS, parse_name));
}

static bool explain_missing_names(Parser *p) {
    return at(p, TOKEN_NEWLINE) && EXPLAIN(p, span_to_furthest(p, cst_leaf(p->token)),
                                           "Expected one or more names after 'import'");
}

static bool find_reversed_import(Parser *p) {
    Mark start = mark(p);
    return take(p) && parse_dotted_name(p) && repeat_after(p, TOKEN_COMMA, parse_dotted_name) &&
           take_if(p, KEYWORD_FROM) && parse_dotted_name(p) &&
           RAISE(p, span_to_furthest(p, *start.top),
                 "Did you mean to use 'from ... import ...' instead?");
}

/* import_name: 'import' dotted_as_names */
static bool parse_import_name(Parser *p) {
    look_for(p, find_reversed_import);
    Mark start = mark(p);
    take(p);
    Mark names = mark(p);
    bool matched =
        finish(p, names, RULE_DOTTED_AS_NAMES,
               parse_dotted_as_name(p) && repeat_after(p, TOKEN_COMMA, parse_dotted_as_name));
    return finish(p, start, RULE_IMPORT_NAME, matched || explain_missing_names(p));
}

/* '*' | '(' import_as_names ')' | import_as_names */
static bool parse_imported_names(Parser *p) {
    if (take_if(p, TOKEN_STAR)) return true;
    bool is_enclosed = take_if(p, TOKEN_LPAR);
    if (!parse_items(p, RULE_IMPORT_AS_NAMES, parse_import_as_name))
        return explain_missing_names(p);
    if (is_enclosed) return take_if(p, TOKEN_RPAR);
    if (p->token[-1].symbol != TOKEN_COMMA) return true;
    return at(p, TOKEN_NEWLINE) &&
           EXPLAIN(p, span_of_furthest(p),
                   "trailing comma not allowed without surrounding parentheses");
}

/* Unlike the other future features, this one changes the grammar. */
static void notice_barry(Parser *p, const Token *from) {
    if (!is_word(p, from + 1, "__future__") || from[2].symbol != KEYWORD_IMPORT) return;
    for (const Token *token = from + 3; token < p->token; token++)
        if (is_word(p, token, "barry_as_FLUFL") && token[-1].symbol != KEYWORD_AS)
            p->options.barry_as_flufl = true;
}

/* import_from: 'from' (('.' | '...')* dotted_name | ('.' | '...')+) 'import' ... */
static bool parse_import_from(Parser *p) {
    Mark start = mark(p);
    take(p);
    bool is_relative = false;
    while (take_if(p, TOKEN_DOT) || take_if(p, TOKEN_ELLIPSIS))
        is_relative = true;
    bool matched = (parse_dotted_name(p) || is_relative) && take_if(p, KEYWORD_IMPORT) &&
                   parse_imported_names(p);
    if (matched) notice_barry(p, start.token);
    return finish(p, start, RULE_IMPORT_FROM, matched);
}

/* type_stmt: 'type' NAME [type_params] '=' test */
static bool parse_type_stmt(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_TYPE_STMT,
                  take_pair(p) && parse_type_params(p) && take_if(p, TOKEN_EQUAL) && parse_test(p));
}

/* 'raise' [test ['from' test]] */
static bool parse_raised(Parser *p) {
    return !parse_test(p) || optional_after(p, KEYWORD_FROM, parse_test);
}

/* ('global' | 'nonlocal') NAME (',' NAME)* */
static bool parse_declaration(Parser *p) {
    return take(p) && parse_name(p) && repeat_after(p, TOKEN_COMMA, parse_name);
}

static bool parse_small_stmt(Parser *p) {
    Mark start = mark(p);
    switch (p->token->symbol) {
    case KEYWORD_PASS:
    case KEYWORD_BREAK:
    case KEYWORD_CONTINUE: return take(p);
    case KEYWORD_DEL: return parse_del_stmt(p);
    case KEYWORD_IMPORT: return parse_import_name(p);
    case KEYWORD_FROM: return parse_import_from(p);
    case KEYWORD_RAISE: return finish(p, start, RULE_RAISE_STMT, take(p) && parse_raised(p));
    case KEYWORD_RETURN:
        take(p);
        parse_testlist_star_expr(p);
        return finish(p, start, RULE_RETURN_STMT, true);
    case KEYWORD_ASSERT:
        return finish(p, start, RULE_ASSERT_STMT,
                      take(p) && parse_test(p) && optional_after(p, TOKEN_COMMA, parse_test));
    case KEYWORD_GLOBAL: return finish(p, start, RULE_GLOBAL_STMT, parse_declaration(p));
    case KEYWORD_NONLOCAL: return finish(p, start, RULE_NONLOCAL_STMT, parse_declaration(p));
    default:
        if (at_pair(p, TOKEN_NAME, TOKEN_NAME) && at_word(p, "type") && parse_type_stmt(p))
            return true;
        return parse_expr_stmt(p);
    }
}

/* simple_stmt: small_stmt (';' small_stmt)* [';'] NEWLINE */
bool parse_simple_stmt(Parser *p) {
    Mark start = mark(p);
    bool matched = parse_small_stmt(p);
    while (matched && take_if(p, TOKEN_SEMI) && !at(p, TOKEN_NEWLINE))
        matched = parse_small_stmt(p);
    return finish(p, start, RULE_SIMPLE_STMT, matched && take_if(p, TOKEN_NEWLINE));
}
