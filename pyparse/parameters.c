/* The parameters of functions and lambdas, and type parameters. */
#include "pyparse/errors.h"

/* What the parameters so far allow next. */
typedef struct Parameters {
    bool is_lambda;
    bool has_name, has_default, has_slash, has_star, has_double_star;
} Parameters;

static bool at_list_end(const Parser *p, const Parameters *list) {
    return at(p, list->is_lambda ? TOKEN_COLON : TOKEN_RPAR);
}

static bool explain_here(Parser *p, const char *message) {
    return EXPLAIN(p, span_of_token(p, p->token), "%s", message);
}

/* tfpdef: NAME [':' annotation]
 * vfpdef: NAME */
static bool parse_name(Parser *p, const Parameters *list, Rule *annotation) {
    Mark start = mark(p);
    return finish(p, start, RULE_TFPDEF,
                  take_if(p, TOKEN_NAME) &&
                      (list->is_lambda || optional_after(p, TOKEN_COLON, annotation)));
}

/* ',' [TYPE_COMMENT] | [TYPE_COMMENT] before the end */
static bool parse_separator(Parser *p, const Parameters *list) {
    bool has_comma = take_if(p, TOKEN_COMMA);
    if (!list->is_lambda) take_if(p, TOKEN_TYPE_COMMENT);
    return has_comma || at_list_end(p, list);
}

static bool parse_default(Parser *p) {
    take(p);
    if (at(p, TOKEN_RPAR) || at(p, TOKEN_COMMA))
        return EXPLAIN(p, span_of(p, last_node(p)), "expected default value expression");
    return parse_test(p);
}

static bool parse_named(Parser *p, Parameters *list) {
    if (!parse_name(p, list, parse_test)) return false;
    const CstNode *name = last_node(p);
    list->has_name = true;
    if (at(p, TOKEN_EQUAL)) {
        list->has_default = true;
        return parse_default(p) && parse_separator(p, list);
    }
    if (!list->has_default || list->has_star) return parse_separator(p, list);
    return is_explaining(p) && parse_separator(p, list) &&
           RAISE(p, span_of(p, name),
                 "parameter without a default follows parameter with a default");
}

static bool parse_slash(Parser *p, Parameters *list) {
    if (list->has_star) return explain_here(p, "/ must be ahead of *");
    if (list->has_slash) return explain_here(p, "/ may appear only once");
    if (!list->has_name)
        return at_pair(p, TOKEN_SLASH, TOKEN_COMMA) &&
               explain_here(p, "at least one argument must precede /");
    list->has_slash = take(p);
    if (at(p, TOKEN_STAR)) return explain_here(p, "expected comma between / and *");
    return take_if(p, TOKEN_COMMA) || at_list_end(p, list);
}

static bool parse_after_bare_star(Parser *p, const Parameters *list) {
    const Token *star = p->token - 1;
    bool has_comma = take_if(p, TOKEN_COMMA);
    if (at_list_end(p, list) || (has_comma && at(p, TOKEN_DOUBLESTAR)))
        return EXPLAIN(p, list->is_lambda ? span_of_furthest(p) : span_of_token(p, star),
                       "named arguments must follow bare *");
    if (has_comma && at(p, TOKEN_TYPE_COMMENT))
        return explain_here(p, "bare * has associated type comment");
    return has_comma;
}

static bool parse_star(Parser *p, Parameters *list) {
    const Token *star = p->token;
    if (list->has_star)
        return is_explaining(p) && take(p) &&
               (at(p, TOKEN_COMMA) ||
                (parse_name(p, list, parse_test) && parse_separator(p, list))) &&
               RAISE(p, span_of_token(p, star), "* argument may appear only once");
    list->has_star = take(p);
    if (!parse_name(p, list, parse_star_or_test)) return parse_after_bare_star(p, list);
    const CstNode *name = last_node(p);
    bool unpacks = name->symbol == RULE_TFPDEF && cst_last_child(name)->symbol == RULE_STAR_EXPR;
    if (at(p, TOKEN_EQUAL) && !unpacks)
        return explain_here(p, "var-positional argument cannot have default value");
    return parse_separator(p, list);
}

static bool parse_double_star(Parser *p, Parameters *list) {
    list->has_double_star = take(p);
    if (!parse_name(p, list, parse_test)) return false;
    if (at(p, TOKEN_EQUAL))
        return explain_here(p, "var-keyword argument cannot have default value");
    return parse_separator(p, list);
}

static bool explain_after_double_star(Parser *p, const Parameters *list) {
    return is_explaining(p) &&
           (parse_name(p, list, parse_test) || take_if(p, TOKEN_STAR) ||
            take_if(p, TOKEN_DOUBLESTAR) || take_if(p, TOKEN_SLASH)) &&
           RAISE(p, span_of(p, last_node(p)), "arguments cannot follow var-keyword argument");
}

static bool explain_parenthesized(Parser *p, const Parameters *list) {
    if (!is_explaining(p) || list->has_default || list->has_slash || list->has_star) return false;
    Mark start = mark(p);
    if (!(take(p) && parse_name(p, list, parse_test))) return false;
    while (take_if(p, TOKEN_COMMA) && parse_name(p, list, parse_test))
        continue;
    return take_if(p, TOKEN_RPAR) && RAISE(p, span_of_range(p, *start.top, last_node(p)),
                                           "%s parameters cannot be parenthesized",
                                           list->is_lambda ? "Lambda expression" : "Function");
}

static bool parse_parameter(Parser *p, Parameters *list) {
    if (list->has_double_star) return explain_after_double_star(p, list);
    switch (p->token->symbol) {
    case TOKEN_SLASH: return parse_slash(p, list);
    case TOKEN_STAR: return parse_star(p, list);
    case TOKEN_DOUBLESTAR: return parse_double_star(p, list);
    case TOKEN_LPAR: return explain_parenthesized(p, list);
    default: return parse_named(p, list);
    }
}

static bool parse_parameter_list(Parser *p, Symbol rule) {
    Mark start = mark(p);
    Parameters list = {.is_lambda = rule == RULE_VARARGSLIST};
    bool matched = true;
    while (matched && !at_list_end(p, &list))
        matched = parse_parameter(p, &list);
    return finish(p, start, rule, matched);
}

bool parse_typedargslist(Parser *p) {
    return parse_parameter_list(p, RULE_TYPEDARGSLIST);
}

bool parse_varargslist(Parser *p) {
    return parse_parameter_list(p, RULE_VARARGSLIST);
}

static bool explain_bound(Parser *p, const char *kind) {
    const CstNode *colon = cst_leaf(p->token);
    if (!(is_explaining(p) && take(p) && parse_test(p))) return false;
    bool is_tuple = strcmp(expression_name(last_node(p)), "tuple") == 0;
    return RAISE(p, span_to_furthest(p, colon), "cannot use %s with %s",
                 is_tuple ? "constraints" : "bound", kind);
}

/* type_param: NAME [':' test] ['=' test] | '*' NAME ['=' (test | star_expr)] | '**' NAME ['=' test]
 */
static bool parse_type_param(Parser *p) {
    Mark start = mark(p);
    bool is_tuple = take_if(p, TOKEN_STAR);
    bool has_stars = is_tuple || take_if(p, TOKEN_DOUBLESTAR);
    bool matched = take_if(p, TOKEN_NAME);
    if (matched && has_stars && at(p, TOKEN_COLON))
        matched = explain_bound(p, is_tuple ? "TypeVarTuple" : "ParamSpec");
    return finish(p, start, RULE_TYPE_PARAM,
                  matched && optional_after(p, TOKEN_COLON, parse_test) &&
                      optional_after(p, TOKEN_EQUAL, is_tuple ? parse_star_or_test : parse_test));
}

/* [type_params]
 * type_params: '[' type_param (',' type_param)* [','] ']' */
bool parse_type_params(Parser *p) {
    Mark start = mark(p);
    if (!take_if(p, TOKEN_LSQB)) return true;
    if (is_explaining(p) && at(p, TOKEN_RSQB))
        RAISE(p, span_to_furthest(p, cst_leaf(p->token)), "Type parameter list cannot be empty");
    bool matched = parse_type_param(p) && more_items(p, parse_type_param) && take_if(p, TOKEN_RSQB);
    return finish(p, start, RULE_TYPE_PARAMS, matched) || settle_for(p, start);
}
