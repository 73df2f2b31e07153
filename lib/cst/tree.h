/* The concrete syntax tree. Its leaves are the tokens of its list, each once and in order, so it
 * loses nothing of the source. No node but the root has a single child: such a node is replaced by
 * its child. lib/cst/python.grammar says which children each rule has. */
#pragma once

#include "lib/tokens/list.h"

#define CST_RULES(X)                                                                               \
    X(FILE_INPUT, file_input)                                                                      \
    X(SINGLE_INPUT, single_input)                                                                  \
    X(EVAL_INPUT, eval_input)                                                                      \
    X(FUNC_TYPE_INPUT, func_type_input)                                                            \
    X(FUNC_TYPE, func_type)                                                                        \
    X(TYPELIST, typelist)                                                                          \
    X(STMT, stmt)                                                                                  \
    X(SIMPLE_STMT, simple_stmt)                                                                    \
    X(SMALL_STMT, small_stmt)                                                                      \
    X(EXPR_STMT, expr_stmt)                                                                        \
    X(ANNASSIGN, annassign)                                                                        \
    X(TESTLIST_STAR_EXPR, testlist_star_expr)                                                      \
    X(AUGASSIGN, augassign)                                                                        \
    X(DEL_STMT, del_stmt)                                                                          \
    X(PASS_STMT, pass_stmt)                                                                        \
    X(FLOW_STMT, flow_stmt)                                                                        \
    X(BREAK_STMT, break_stmt)                                                                      \
    X(CONTINUE_STMT, continue_stmt)                                                                \
    X(RETURN_STMT, return_stmt)                                                                    \
    X(YIELD_STMT, yield_stmt)                                                                      \
    X(RAISE_STMT, raise_stmt)                                                                      \
    X(IMPORT_STMT, import_stmt)                                                                    \
    X(IMPORT_NAME, import_name)                                                                    \
    X(IMPORT_FROM, import_from)                                                                    \
    X(IMPORT_AS_NAME, import_as_name)                                                              \
    X(DOTTED_AS_NAME, dotted_as_name)                                                              \
    X(IMPORT_AS_NAMES, import_as_names)                                                            \
    X(DOTTED_AS_NAMES, dotted_as_names)                                                            \
    X(DOTTED_NAME, dotted_name)                                                                    \
    X(GLOBAL_STMT, global_stmt)                                                                    \
    X(NONLOCAL_STMT, nonlocal_stmt)                                                                \
    X(ASSERT_STMT, assert_stmt)                                                                    \
    X(TYPE_STMT, type_stmt)                                                                        \
    X(COMPOUND_STMT, compound_stmt)                                                                \
    X(ASYNC_STMT, async_stmt)                                                                      \
    X(IF_STMT, if_stmt)                                                                            \
    X(WHILE_STMT, while_stmt)                                                                      \
    X(FOR_STMT, for_stmt)                                                                          \
    X(TRY_STMT, try_stmt)                                                                          \
    X(EXCEPT_CLAUSE, except_clause)                                                                \
    X(WITH_STMT, with_stmt)                                                                        \
    X(WITH_ITEM, with_item)                                                                        \
    X(SUITE, suite)                                                                                \
    X(DECORATOR, decorator)                                                                        \
    X(DECORATORS, decorators)                                                                      \
    X(DECORATED, decorated)                                                                        \
    X(ASYNC_FUNCDEF, async_funcdef)                                                                \
    X(FUNCDEF, funcdef)                                                                            \
    X(FUNC_BODY_SUITE, func_body_suite)                                                            \
    X(PARAMETERS, parameters)                                                                      \
    X(TYPEDARGSLIST, typedargslist)                                                                \
    X(TFPDEF, tfpdef)                                                                              \
    X(VARARGSLIST, varargslist)                                                                    \
    X(VFPDEF, vfpdef)                                                                              \
    X(CLASSDEF, classdef)                                                                          \
    X(TYPE_PARAMS, type_params)                                                                    \
    X(TYPE_PARAM, type_param)                                                                      \
    X(MATCH_STMT, match_stmt)                                                                      \
    X(SUBJECT_EXPR, subject_expr)                                                                  \
    X(CASE_BLOCK, case_block)                                                                      \
    X(GUARD, guard)                                                                                \
    X(PATTERNS, patterns)                                                                          \
    X(PATTERN, pattern)                                                                            \
    X(AS_PATTERN, as_pattern)                                                                      \
    X(OR_PATTERN, or_pattern)                                                                      \
    X(CLOSED_PATTERN, closed_pattern)                                                              \
    X(LITERAL_PATTERN, literal_pattern)                                                            \
    X(CAPTURE_PATTERN, capture_pattern)                                                            \
    X(VALUE_PATTERN, value_pattern)                                                                \
    X(GROUP_PATTERN, group_pattern)                                                                \
    X(SEQUENCE_PATTERN, sequence_pattern)                                                          \
    X(STAR_PATTERN, star_pattern)                                                                  \
    X(MAPPING_PATTERN, mapping_pattern)                                                            \
    X(KEY_VALUE_PATTERN, key_value_pattern)                                                        \
    X(DOUBLE_STAR_PATTERN, double_star_pattern)                                                    \
    X(CLASS_PATTERN, class_pattern)                                                                \
    X(KEYWORD_PATTERN, keyword_pattern)                                                            \
    X(NAMEDEXPR_TEST, namedexpr_test)                                                              \
    X(TEST, test)                                                                                  \
    X(LAMBDEF, lambdef)                                                                            \
    X(OR_TEST, or_test)                                                                            \
    X(AND_TEST, and_test)                                                                          \
    X(NOT_TEST, not_test)                                                                          \
    X(COMPARISON, comparison)                                                                      \
    X(COMP_OP, comp_op)                                                                            \
    X(STAR_EXPR, star_expr)                                                                        \
    X(EXPR, expr)                                                                                  \
    X(XOR_EXPR, xor_expr)                                                                          \
    X(AND_EXPR, and_expr)                                                                          \
    X(SHIFT_EXPR, shift_expr)                                                                      \
    X(ARITH_EXPR, arith_expr)                                                                      \
    X(TERM, term)                                                                                  \
    X(FACTOR, factor)                                                                              \
    X(POWER, power)                                                                                \
    X(ATOM_EXPR, atom_expr)                                                                        \
    X(ATOM, atom)                                                                                  \
    X(TESTLIST_COMP, testlist_comp)                                                                \
    X(TRAILER, trailer)                                                                            \
    X(SUBSCRIPTLIST, subscriptlist)                                                                \
    X(SUBSCRIPT, subscript)                                                                        \
    X(SLICEOP, sliceop)                                                                            \
    X(EXPRLIST, exprlist)                                                                          \
    X(TESTLIST, testlist)                                                                          \
    X(DICTORSETMAKER, dictorsetmaker)                                                              \
    X(ARGLIST, arglist)                                                                            \
    X(ARGUMENT, argument)                                                                          \
    X(COMP_ITER, comp_iter)                                                                        \
    X(SYNC_COMP_FOR, sync_comp_for)                                                                \
    X(COMP_FOR, comp_for)                                                                          \
    X(COMP_IF, comp_if)                                                                            \
    X(YIELD_EXPR, yield_expr)                                                                      \
    X(YIELD_ARG, yield_arg)                                                                        \
    X(FSTRING, fstring)                                                                            \
    X(FSTRING_FIELD, fstring_field)                                                                \
    X(FSTRING_CONVERSION, fstring_conversion)                                                      \
    X(FSTRING_FORMAT_SPEC, fstring_format_spec)                                                    \
    X(ERROR, error)

enum {
    RULE_BEFORE_FIRST = TOKEN_SYMBOL_COUNT - 1,
#define X(constant, name) RULE_##constant,
    CST_RULES(X)
#undef X
        SYMBOL_COUNT
};

_Static_assert(SYMBOL_COUNT <= 256, "a symbol fits in a byte");

/* A leaf is a Token, which also begins with its symbol, and has no other member of this struct. */
typedef struct CstNode {
    Symbol symbol;
    uint32_t count;
    const struct CstNode *children[];
} CstNode;

typedef struct Cst {
    const TokenList *tokens;
    const CstNode *root;
    bool has_errors; /* there are `error` nodes, which may have a single child */
} Cst;

static inline bool cst_is_leaf(const CstNode *node) {
    return node->symbol < TOKEN_SYMBOL_COUNT;
}

static inline const Token *cst_token(const CstNode *leaf) {
    return (const Token *)leaf;
}

static inline const CstNode *cst_leaf(const Token *token) {
    return (const CstNode *)token;
}

static inline const CstNode *cst_last_child(const CstNode *node) {
    return node->children[node->count - 1];
}

static inline const Token *cst_first_token(const CstNode *node) {
    while (!cst_is_leaf(node))
        node = node->children[0];
    return cst_token(node);
}

static inline const Token *cst_last_token(const CstNode *node) {
    while (!cst_is_leaf(node))
        node = cst_last_child(node);
    return cst_token(node);
}

static inline bool cst_is_comprehension(const CstNode *node) {
    return node->symbol == RULE_SYNC_COMP_FOR || node->symbol == RULE_COMP_FOR;
}

/* Whether an atom in braces is a dict, and not a set. */
static inline bool cst_is_dict(const CstNode *atom) {
    if (atom->count == 2) return true;
    const CstNode *inside = atom->children[1];
    return inside->symbol == RULE_DICTORSETMAKER &&
           (inside->children[0]->symbol == TOKEN_DOUBLESTAR ||
            inside->children[1]->symbol == TOKEN_COLON);
}

/* The caller fills in the children. */
static inline CstNode *cst_allocate_node(Arena *arena, Symbol rule, size_t count) {
    CstNode *node = arena_allocate(arena, sizeof *node + count * sizeof(CstNode *));
    node->symbol = rule;
    node->count = (uint32_t)count;
    return node;
}

/* The name of a rule or token type. */
const char *cst_symbol_name(Symbol symbol);

/* Returns false if no rule has that name. */
bool cst_rule_from_name(Text name, Symbol *rule);
