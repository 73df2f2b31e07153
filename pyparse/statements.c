/* Simple statements. */
#include "pyparse/errors.h"

bool at_augmented_operator(const Parser *parser) {
    Symbol symbol = parser->token->symbol;
    return (symbol >= TOKEN_PLUSEQUAL && symbol <= TOKEN_DOUBLESTAREQUAL) ||
           symbol == TOKEN_DOUBLESLASHEQUAL || symbol == TOKEN_ATEQUAL;
}

/* annassign: ':' test ['=' (yield_expr | testlist_star_expr)] */
static bool parse_annassign(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_ANNASSIGN,
                  take(parser) && parse_test(parser) &&
                      optional_after(parser, TOKEN_EQUAL, parse_yield_or_testlist));
}

/* ('=' (yield_expr | testlist_star_expr))+ [TYPE_COMMENT] */
static bool parse_assigned_values(Parser *parser) {
    while (at(parser, TOKEN_EQUAL))
        if (!(is_target(last_node(parser), TARGET_ASSIGN) && take(parser) &&
              parse_yield_or_testlist(parser)))
            return false;
    take_if(parser, TOKEN_TYPE_COMMENT);
    return true;
}

static bool at_assignment(const Parser *parser) {
    return at(parser, TOKEN_EQUAL) || at(parser, TOKEN_COLON) || at_augmented_operator(parser);
}

/* What follows the first target. */
static bool parse_assignment(Parser *parser) {
    if (at(parser, TOKEN_EQUAL)) return parse_assigned_values(parser);
    if (!is_single_target(last_node(parser))) return false;
    if (at(parser, TOKEN_COLON)) return parse_annassign(parser);
    return take(parser) &&
           (parse_yield_expr(parser) || parse_items(parser, RULE_TESTLIST, parse_star_or_test));
}

/* expr_stmt, or yield_stmt */
static bool parse_expr_stmt(Parser *parser) {
    Mark start = mark(parser);
    if (parse_yield_or_testlist(parser)) {
        if (!at_assignment(parser) && parser->pass == PASS_FAST) return true;
        if (at_assignment(parser) && parse_assignment(parser))
            return finish(parser, start, RULE_EXPR_STMT, true);
    }
    step_back(parser, start);
    if (parser->pass == PASS_FAST) return false;
    look_for(parser, find_assignment_mistake);
    return parse_yield_or_testlist(parser);
}

static bool at_end_of_statement(const Parser *parser) {
    return at(parser, TOKEN_NEWLINE) || at(parser, TOKEN_SEMI);
}

static bool find_delete_mistake(Parser *parser) {
    return take(parser) && parse_testlist_star_expr(parser) &&
           explain_target(parser, last_node(parser), TARGET_DELETE);
}

/* del_stmt: 'del' exprlist */
static bool parse_del_stmt(Parser *parser) {
    Mark start = mark(parser);
    bool matched = take(parser) && parse_delete_targets(parser) && at_end_of_statement(parser);
    return finish(parser, start, RULE_DEL_STMT, matched) || look_for(parser, find_delete_mistake);
}

static bool parse_name(Parser *parser) {
    return take_if(parser, TOKEN_NAME);
}

/* dotted_name: NAME ('.' NAME)* */
bool parse_dotted_name(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_DOTTED_NAME,
                  parse_name(parser) && repeat_after(parser, TOKEN_DOT, parse_name));
}

/* dotted_as_name: dotted_name ['as' NAME] */
static bool parse_dotted_as_name(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_DOTTED_AS_NAME,
                  parse_dotted_name(parser) && optional_after(parser, KEYWORD_AS, parse_name));
}

/* import_as_name: NAME ['as' NAME] */
static bool parse_import_as_name(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_IMPORT_AS_NAME,
                  parse_name(parser) && optional_after(parser, KEYWORD_AS, parse_name));
}

static bool explain_missing_names(Parser *parser) {
    return at(parser, TOKEN_NEWLINE) &&
           EXPLAIN(parser, span_to_furthest(parser, cst_leaf(parser->token)),
                   "Expected one or more names after 'import'");
}

static bool find_reversed_import(Parser *parser) {
    Mark start = mark(parser);
    return take(parser) && parse_dotted_name(parser) &&
           repeat_after(parser, TOKEN_COMMA, parse_dotted_name) && take_if(parser, KEYWORD_FROM) &&
           parse_dotted_name(parser) &&
           RAISE(parser, span_to_furthest(parser, *start.top),
                 "Did you mean to use 'from ... import ...' instead?");
}

/* import_name: 'import' dotted_as_names */
static bool parse_import_name(Parser *parser) {
    look_for(parser, find_reversed_import);
    Mark start = mark(parser);
    take(parser);
    Mark names = mark(parser);
    bool matched = finish(parser, names, RULE_DOTTED_AS_NAMES,
                          parse_dotted_as_name(parser) &&
                              repeat_after(parser, TOKEN_COMMA, parse_dotted_as_name));
    return finish(parser, start, RULE_IMPORT_NAME, matched || explain_missing_names(parser));
}

/* '*' | '(' import_as_names ')' | import_as_names */
static bool parse_imported_names(Parser *parser) {
    if (take_if(parser, TOKEN_STAR)) return true;
    bool is_enclosed = take_if(parser, TOKEN_LPAR);
    if (!parse_items(parser, RULE_IMPORT_AS_NAMES, parse_import_as_name))
        return explain_missing_names(parser);
    if (is_enclosed) return take_if(parser, TOKEN_RPAR);
    if (parser->token[-1].symbol != TOKEN_COMMA) return true;
    return at(parser, TOKEN_NEWLINE) &&
           EXPLAIN(parser, span_of_furthest(parser),
                   "trailing comma not allowed without surrounding parentheses");
}

/* Unlike the other future features, this one changes the grammar. */
static void notice_barry(Parser *parser, const Token *from) {
    if (!is_word(parser, from + 1, "__future__") || from[2].symbol != KEYWORD_IMPORT) return;
    for (const Token *token = from + 3; token < parser->token; token++)
        if (is_word(parser, token, "barry_as_FLUFL") && token[-1].symbol != KEYWORD_AS)
            parser->options.barry_as_flufl = true;
}

/* import_from: 'from' (('.' | '...')* dotted_name | ('.' | '...')+) 'import' ... */
static bool parse_import_from(Parser *parser) {
    Mark start = mark(parser);
    take(parser);
    bool is_relative = false;
    while (take_if(parser, TOKEN_DOT) || take_if(parser, TOKEN_ELLIPSIS))
        is_relative = true;
    bool matched = (parse_dotted_name(parser) || is_relative) && take_if(parser, KEYWORD_IMPORT) &&
                   parse_imported_names(parser);
    if (matched) notice_barry(parser, start.token);
    return finish(parser, start, RULE_IMPORT_FROM, matched);
}

/* type_stmt: 'type' NAME [type_params] '=' test */
static bool parse_type_stmt(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_TYPE_STMT,
                  take_pair(parser) && parse_type_params(parser) && take_if(parser, TOKEN_EQUAL) &&
                      parse_test(parser));
}

/* 'raise' [test ['from' test]] */
static bool parse_raised(Parser *parser) {
    return !parse_test(parser) || optional_after(parser, KEYWORD_FROM, parse_test);
}

/* ('global' | 'nonlocal') NAME (',' NAME)* */
static bool parse_declaration(Parser *parser) {
    return take(parser) && parse_name(parser) && repeat_after(parser, TOKEN_COMMA, parse_name);
}

static bool parse_small_stmt(Parser *parser) {
    Mark start = mark(parser);
    switch (parser->token->symbol) {
    case KEYWORD_PASS:
    case KEYWORD_BREAK:
    case KEYWORD_CONTINUE: return take(parser);
    case KEYWORD_DEL: return parse_del_stmt(parser);
    case KEYWORD_IMPORT: return parse_import_name(parser);
    case KEYWORD_FROM: return parse_import_from(parser);
    case KEYWORD_RAISE:
        return finish(parser, start, RULE_RAISE_STMT, take(parser) && parse_raised(parser));
    case KEYWORD_RETURN:
        take(parser);
        parse_testlist_star_expr(parser);
        return finish(parser, start, RULE_RETURN_STMT, true);
    case KEYWORD_ASSERT:
        return finish(parser, start, RULE_ASSERT_STMT,
                      take(parser) && parse_test(parser) &&
                          optional_after(parser, TOKEN_COMMA, parse_test));
    case KEYWORD_GLOBAL: return finish(parser, start, RULE_GLOBAL_STMT, parse_declaration(parser));
    case KEYWORD_NONLOCAL:
        return finish(parser, start, RULE_NONLOCAL_STMT, parse_declaration(parser));
    default:
        if (at_pair(parser, TOKEN_NAME, TOKEN_NAME) && at_word(parser, "type") &&
            parse_type_stmt(parser))
            return true;
        return parse_expr_stmt(parser);
    }
}

/* simple_stmt: small_stmt (';' small_stmt)* [';'] NEWLINE */
bool parse_simple_stmt(Parser *parser) {
    Mark start = mark(parser);
    bool matched = parse_small_stmt(parser);
    while (matched && take_if(parser, TOKEN_SEMI) && !at(parser, TOKEN_NEWLINE))
        matched = parse_small_stmt(parser);
    return finish(parser, start, RULE_SIMPLE_STMT, matched && take_if(parser, TOKEN_NEWLINE));
}
