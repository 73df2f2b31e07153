/* Targets are parsed as expressions, and then checked here. */
#include "pyparse/errors.h"

static bool opens_with(const CstNode *node, Symbol bracket) {
    return node->symbol == RULE_ATOM && node->children[0]->symbol == bracket;
}

const CstNode *without_parentheses(const CstNode *node) {
    while (opens_with(node, TOKEN_LPAR) && node->count == 3 &&
           node->children[1]->symbol != RULE_TESTLIST_COMP)
        node = node->children[1];
    return node;
}

static bool is_comprehension(const CstNode *atom) {
    if (atom->count != 3) return false;
    const CstNode *inside = atom->children[1];
    if (inside->symbol != RULE_TESTLIST_COMP && inside->symbol != RULE_DICTORSETMAKER) return false;
    return cst_is_comprehension(cst_last_child(inside));
}

static const char *atom_name(const CstNode *atom) {
    bool loops = is_comprehension(atom);
    if (opens_with(atom, TOKEN_LPAR)) return loops ? "generator expression" : "tuple";
    if (opens_with(atom, TOKEN_LSQB)) return loops ? "list comprehension" : "list";
    if (opens_with(atom, TOKEN_LBRACE)) {
        if (cst_is_dict(atom)) return loops ? "dict comprehension" : "dict literal";
        return loops ? "set comprehension" : "set display";
    }
    for (size_t i = 0; i < atom->count; i++)
        if (atom->children[i]->symbol == RULE_FSTRING) return "f-string expression";
    return "literal";
}

static const char *atom_expr_name(const CstNode *node) {
    if (node->children[0]->symbol == KEYWORD_AWAIT) return "await expression";
    Symbol opening = cst_last_child(node)->children[0]->symbol;
    if (opening == TOKEN_LPAR) return "function call";
    return opening == TOKEN_DOT ? "attribute" : "subscript";
}

const char *expression_name(const CstNode *node) {
    node = without_parentheses(node);
    switch (node->symbol) {
    case TOKEN_NAME: return "name";
    case TOKEN_NUMBER:
    case TOKEN_STRING: return "literal";
    case TOKEN_ELLIPSIS: return "ellipsis";
    case KEYWORD_NONE:
    case KEYWORD_TRUE:
    case KEYWORD_FALSE: return token_spelling(node->symbol);
    case KEYWORD_YIELD:
    case RULE_YIELD_EXPR: return "yield expression";
    case RULE_ATOM: return atom_name(node);
    case RULE_ATOM_EXPR: return atom_expr_name(node);
    case RULE_FSTRING: return "f-string expression";
    case RULE_STAR_EXPR: return "starred";
    case RULE_TESTLIST_STAR_EXPR: return "tuple";
    case RULE_LAMBDEF: return "lambda";
    case RULE_COMPARISON: return "comparison";
    case RULE_TEST: return "conditional expression";
    case RULE_NAMEDEXPR_TEST: return "named expression";
    default: return "expression";
    }
}

bool is_single_target(const CstNode *node) {
    node = without_parentheses(node);
    if (node->symbol != RULE_ATOM_EXPR) return node->symbol == TOKEN_NAME;
    return node->children[0]->symbol != KEYWORD_AWAIT &&
           cst_last_child(node)->children[0]->symbol != TOKEN_LPAR;
}

/* The first part of `node` that cannot be a target, or NULL. In a loop header that has been read as
 * an expression, the target is the left side of `in`. */
static const CstNode *find_bad_part(const CstNode *node, TargetUse use) {
    node = without_parentheses(node);
    switch (node->symbol) {
    case RULE_TESTLIST_STAR_EXPR:
    case RULE_TESTLIST_COMP:
    case RULE_EXPRLIST:
        for (size_t i = 0; i < node->count; i += 2) {
            const CstNode *bad = find_bad_part(node->children[i], use);
            if (bad) return bad;
        }
        return NULL;
    case RULE_ATOM:
        if (!(opens_with(node, TOKEN_LPAR) || opens_with(node, TOKEN_LSQB)) ||
            is_comprehension(node))
            return node;
        return node->count == 2 ? NULL : find_bad_part(node->children[1], use);
    case RULE_STAR_EXPR: return use == TARGET_DELETE ? node : find_bad_part(node->children[1], use);
    case RULE_COMPARISON:
        if (use != TARGET_LOOP) return node;
        return node->children[1]->symbol == KEYWORD_IN ? find_bad_part(node->children[0], use)
                                                       : NULL;
    default: return is_single_target(node) ? NULL : node;
    }
}

bool is_target(const CstNode *node, TargetUse use) {
    return node->symbol == TOKEN_NAME || !find_bad_part(node, use);
}

bool explain_target(Parser *parser, const CstNode *node, TargetUse use) {
    const CstNode *bad = find_bad_part(node, use);
    return bad && EXPLAIN(parser, span_of(parser, bad), "cannot %s %s",
                          use == TARGET_DELETE ? "delete" : "assign to", expression_name(bad));
}

static bool parse_target(Parser *parser, TargetUse use) {
    Mark start = mark(parser);
    if (at(parser, KEYWORD_AWAIT)) return false;
    return (parse_atom_expr(parser) && is_target(last_node(parser), use)) ||
           step_back(parser, start);
}

bool parse_star_target(Parser *parser) {
    Mark start = mark(parser);
    take_if(parser, TOKEN_STAR);
    return finish(parser, start, RULE_STAR_EXPR, parse_target(parser, TARGET_ASSIGN));
}

bool parse_star_targets(Parser *parser) {
    return parse_items(parser, RULE_EXPRLIST, parse_star_target);
}

static bool parse_delete_target(Parser *parser) {
    return parse_target(parser, TARGET_DELETE);
}

bool parse_delete_targets(Parser *parser) {
    return parse_items(parser, RULE_EXPRLIST, parse_delete_target);
}
