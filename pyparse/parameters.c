/* The parameters of functions and lambdas, and type parameters. */
#include "pyparse/errors.h"

/* What the parameters so far allow next. */
typedef struct Parameters {
    bool is_lambda;
    bool has_name, has_default, has_slash, has_star, has_double_star;
} Parameters;

static bool at_list_end(const Parser *parser, const Parameters *list) {
    return at(parser, list->is_lambda ? TOKEN_COLON : TOKEN_RPAR);
}

static bool explain_here(Parser *parser, const char *message) {
    return EXPLAIN(parser, span_of_token(parser, parser->token), "%s", message);
}

/* tfpdef: NAME [':' annotation]
 * vfpdef: NAME */
static bool parse_name(Parser *parser, const Parameters *list, Rule *annotation) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_TFPDEF,
                  take_if(parser, TOKEN_NAME) &&
                      (list->is_lambda || optional_after(parser, TOKEN_COLON, annotation)));
}

/* ',' [TYPE_COMMENT] | [TYPE_COMMENT] before the end */
static bool parse_separator(Parser *parser, const Parameters *list) {
    bool has_comma = take_if(parser, TOKEN_COMMA);
    if (!list->is_lambda) take_if(parser, TOKEN_TYPE_COMMENT);
    return has_comma || at_list_end(parser, list);
}

static bool parse_default(Parser *parser) {
    take(parser);
    if (at(parser, TOKEN_RPAR) || at(parser, TOKEN_COMMA))
        return EXPLAIN(parser, span_of(parser, last_node(parser)),
                       "expected default value expression");
    return parse_test(parser);
}

static bool parse_named(Parser *parser, Parameters *list) {
    if (!parse_name(parser, list, parse_test)) return false;
    const CstNode *name = last_node(parser);
    list->has_name = true;
    if (at(parser, TOKEN_EQUAL)) {
        list->has_default = true;
        return parse_default(parser) && parse_separator(parser, list);
    }
    if (!list->has_default || list->has_star) return parse_separator(parser, list);
    return is_explaining(parser) && parse_separator(parser, list) &&
           RAISE(parser, span_of(parser, name),
                 "parameter without a default follows parameter with a default");
}

static bool parse_slash(Parser *parser, Parameters *list) {
    if (list->has_star) return explain_here(parser, "/ must be ahead of *");
    if (list->has_slash) return explain_here(parser, "/ may appear only once");
    if (!list->has_name)
        return at_pair(parser, TOKEN_SLASH, TOKEN_COMMA) &&
               explain_here(parser, "at least one argument must precede /");
    list->has_slash = take(parser);
    if (at(parser, TOKEN_STAR)) return explain_here(parser, "expected comma between / and *");
    return take_if(parser, TOKEN_COMMA) || at_list_end(parser, list);
}

static bool parse_after_bare_star(Parser *parser, const Parameters *list) {
    const Token *star = parser->token - 1;
    bool has_comma = take_if(parser, TOKEN_COMMA);
    if (at_list_end(parser, list) || (has_comma && at(parser, TOKEN_DOUBLESTAR)))
        return EXPLAIN(parser,
                       list->is_lambda ? span_of_furthest(parser) : span_of_token(parser, star),
                       "named arguments must follow bare *");
    if (has_comma && at(parser, TOKEN_TYPE_COMMENT))
        return explain_here(parser, "bare * has associated type comment");
    return has_comma;
}

static bool parse_star(Parser *parser, Parameters *list) {
    const Token *star = parser->token;
    if (list->has_star)
        return is_explaining(parser) && take(parser) &&
               (at(parser, TOKEN_COMMA) ||
                (parse_name(parser, list, parse_test) && parse_separator(parser, list))) &&
               RAISE(parser, span_of_token(parser, star), "* argument may appear only once");
    list->has_star = take(parser);
    if (!parse_name(parser, list, parse_star_or_test)) return parse_after_bare_star(parser, list);
    const CstNode *name = last_node(parser);
    bool unpacks = name->symbol == RULE_TFPDEF && cst_last_child(name)->symbol == RULE_STAR_EXPR;
    if (at(parser, TOKEN_EQUAL) && !unpacks)
        return explain_here(parser, "var-positional argument cannot have default value");
    return parse_separator(parser, list);
}

static bool parse_double_star(Parser *parser, Parameters *list) {
    list->has_double_star = take(parser);
    if (!parse_name(parser, list, parse_test)) return false;
    if (at(parser, TOKEN_EQUAL))
        return explain_here(parser, "var-keyword argument cannot have default value");
    return parse_separator(parser, list);
}

static bool explain_after_double_star(Parser *parser, const Parameters *list) {
    return is_explaining(parser) &&
           (parse_name(parser, list, parse_test) || take_if(parser, TOKEN_STAR) ||
            take_if(parser, TOKEN_DOUBLESTAR) || take_if(parser, TOKEN_SLASH)) &&
           RAISE(parser, span_of(parser, last_node(parser)),
                 "arguments cannot follow var-keyword argument");
}

static bool explain_parenthesized(Parser *parser, const Parameters *list) {
    if (!is_explaining(parser) || list->has_default || list->has_slash || list->has_star)
        return false;
    Mark start = mark(parser);
    if (!(take(parser) && parse_name(parser, list, parse_test))) return false;
    while (take_if(parser, TOKEN_COMMA) && parse_name(parser, list, parse_test))
        continue;
    return take_if(parser, TOKEN_RPAR) &&
           RAISE(parser, span_of_range(parser, *start.top, last_node(parser)),
                 "%s parameters cannot be parenthesized",
                 list->is_lambda ? "Lambda expression" : "Function");
}

static bool parse_parameter(Parser *parser, Parameters *list) {
    if (list->has_double_star) return explain_after_double_star(parser, list);
    switch (parser->token->symbol) {
    case TOKEN_SLASH: return parse_slash(parser, list);
    case TOKEN_STAR: return parse_star(parser, list);
    case TOKEN_DOUBLESTAR: return parse_double_star(parser, list);
    case TOKEN_LPAR: return explain_parenthesized(parser, list);
    default: return parse_named(parser, list);
    }
}

static bool parse_parameter_list(Parser *parser, Symbol rule) {
    Mark start = mark(parser);
    Parameters list = {.is_lambda = rule == RULE_VARARGSLIST};
    bool matched = true;
    while (matched && !at_list_end(parser, &list))
        matched = parse_parameter(parser, &list);
    return finish(parser, start, rule, matched);
}

bool parse_typedargslist(Parser *parser) {
    return parse_parameter_list(parser, RULE_TYPEDARGSLIST);
}

bool parse_varargslist(Parser *parser) {
    return parse_parameter_list(parser, RULE_VARARGSLIST);
}

static bool explain_bound(Parser *parser, const char *kind) {
    const CstNode *colon = cst_leaf(parser->token);
    if (!(is_explaining(parser) && take(parser) && parse_test(parser))) return false;
    bool is_tuple = strcmp(expression_name(last_node(parser)), "tuple") == 0;
    return RAISE(parser, span_to_furthest(parser, colon), "cannot use %s with %s",
                 is_tuple ? "constraints" : "bound", kind);
}

/* type_param: NAME [':' test] ['=' test] | '*' NAME ['=' (test | star_expr)]
 *     | '**' NAME ['=' test] */
static bool parse_type_param(Parser *parser) {
    Mark start = mark(parser);
    bool is_tuple = take_if(parser, TOKEN_STAR);
    bool has_stars = is_tuple || take_if(parser, TOKEN_DOUBLESTAR);
    bool matched = take_if(parser, TOKEN_NAME);
    if (matched && has_stars && at(parser, TOKEN_COLON))
        matched = explain_bound(parser, is_tuple ? "TypeVarTuple" : "ParamSpec");
    return finish(
        parser, start, RULE_TYPE_PARAM,
        matched && optional_after(parser, TOKEN_COLON, parse_test) &&
            optional_after(parser, TOKEN_EQUAL, is_tuple ? parse_star_or_test : parse_test));
}

/* [type_params]
 * type_params: '[' type_param (',' type_param)* [','] ']' */
bool parse_type_params(Parser *parser) {
    Mark start = mark(parser);
    if (!take_if(parser, TOKEN_LSQB)) return true;
    if (is_explaining(parser) && at(parser, TOKEN_RSQB))
        RAISE(parser, span_to_furthest(parser, cst_leaf(parser->token)),
              "Type parameter list cannot be empty");
    bool matched = parse_type_param(parser) && more_items(parser, parse_type_param) &&
                   take_if(parser, TOKEN_RSQB);
    return finish(parser, start, RULE_TYPE_PARAMS, matched) || settle_for(parser, start);
}
