/* Checks a tree. Each rule gives its complaint as a string, or NULL if it has none. */
#include "lib/ast/validate.h"

#include "lib/ast/query.h"
#include "lib/ast/schema.h"
#include "lib/base/stack.h"
#include "lib/json/reader.h"

typedef struct {
    Diagnostics *diagnostics;
    bool show_path;
    DiagnosticType error_type; /* a rule may change this from ValueError */
} Validator;

#define COMPLAINT(validator, ...) text_format((validator)->diagnostics->arena, __VA_ARGS__).data

static const char *check_span(Validator *validator, const AstNode *node) {
    AstSpan span = node->span;
    if (node->kind == AST_KEYWORD || node->kind == AST_ALIAS) return NULL;
    if (span.line > span.end_line)
        return COMPLAINT(validator, "AST node line range (%d, %d) is not valid", span.line,
                         span.end_line);
    if ((span.line < 0 && span.end_line != span.line) ||
        (span.column < 0 && span.column != span.end_column))
        return COMPLAINT(validator,
                         "AST node column range (%d, %d) for line range (%d, %d) is not valid",
                         span.column, span.end_column, span.line, span.end_line);
    if (span.line == span.end_line && span.column > span.end_column)
        return COMPLAINT(validator, "line %d, column %d-%d is not a valid range", span.line,
                         span.column, span.end_column);
    return NULL;
}

#define NO_CONTEXT ((AstKind)AST_KIND_COUNT)

static AstKind context_of(const AstNode *node) {
    AST_EACH_FIELD (field, node)
        if (field->type == AST_FIELD_PLAIN && field->group == AST_GROUP_EXPR_CONTEXT)
            return ast_field_get(node, field, 0).plain;
    return NO_CONTEXT;
}

static AstKind wanted_context(const AstNode *parent, const AstField *field) {
    bool is_first = field == ast_kinds[parent->kind].fields;
    switch (parent->kind) {
    case AST_LIST:
    case AST_TUPLE:
    case AST_STARRED: return context_of(parent);
    case AST_DELETE: return AST_DEL;
    case AST_ASSIGN:
    case AST_AUG_ASSIGN:
    case AST_ANN_ASSIGN:
    case AST_TYPE_ALIAS:
    case AST_FOR:
    case AST_ASYNC_FOR:
    case AST_NAMED_EXPR:
    case AST_COMPREHENSION: return is_first ? AST_STORE : AST_LOAD;
    case AST_WITHITEM: return is_first ? AST_LOAD : AST_STORE;
    default: return AST_LOAD;
    }
}

static const char *check_context(Validator *validator, const AstNode *node, AstKind wanted) {
    AstKind actual = context_of(node);
    if (actual == wanted || (actual == NO_CONTEXT && wanted == AST_LOAD)) return NULL;
    if (actual == NO_CONTEXT)
        return COMPLAINT(validator, "expression which can't be assigned to in %s context",
                         ast_kinds[wanted].name);
    return COMPLAINT(validator, "expression must have %s context but has %s instead",
                     ast_kinds[wanted].name, ast_kinds[actual].name);
}

static const char *check_name(Validator *validator, Text name) {
    if (!text_is(name, "None") && !text_is(name, "True") && !text_is(name, "False")) return NULL;
    return COMPLAINT(validator, "identifier field can't represent '%.*s' constant", TEXT_ARG(name));
}

static const char *check_capture(Validator *validator, Text name) {
    return text_is(name, "_") ? "can't capture name '_' in patterns" : check_name(validator, name);
}

static const char *require_name(Validator *validator, const AstNode *node, const char *complaint) {
    if (node->kind == AST_NAME) return NULL;
    validator->error_type = DIAGNOSTIC_TYPE_ERROR;
    return complaint;
}

static const char *check_single_target(const AstNode *target) {
    bool is_several =
        target->kind == AST_LIST || target->kind == AST_TUPLE || target->kind == AST_STARRED;
    return is_several ? "the target must be a Name, Attribute or Subscript" : NULL;
}

static bool is_real(const AstNode *node) {
    return ast_is_constant(node, CONSTANT_INT) || ast_is_constant(node, CONSTANT_BIG_INT) ||
           ast_is_constant(node, CONSTANT_FLOAT);
}

static const AstNode *without_minus(const AstNode *node) {
    return node->kind == AST_UNARY_OP && node->unary_op.op == AST_USUB ? node->unary_op.operand
                                                                       : node;
}

static bool is_number_literal(const AstNode *node) {
    if (node->kind == AST_BIN_OP)
        return (node->bin_op.op == AST_ADD || node->bin_op.op == AST_SUB) &&
               is_real(without_minus(node->bin_op.left)) &&
               ast_is_constant(node->bin_op.right, CONSTANT_COMPLEX);
    return is_real(without_minus(node)) || ast_is_constant(without_minus(node), CONSTANT_COMPLEX);
}

static const char *check_literal(const AstNode *node) {
    if (is_number_literal(node) || node->kind == AST_ATTRIBUTE || node->kind == AST_JOINED_STR ||
        ast_is_constant(node, CONSTANT_STR) || ast_is_constant(node, CONSTANT_BYTES))
        return NULL;
    return node->kind == AST_CONSTANT ? "unexpected constant inside of a literal pattern"
                                      : "patterns may only match literals and attribute lookups";
}

static bool is_singleton(const Constant *value) {
    return value->kind == CONSTANT_NONE || value->kind == CONSTANT_BOOL;
}

static const char *check_mapping_pattern(Validator *validator,
                                         const AstMatchMappingFields *mapping) {
    if (mapping->keys.count != mapping->patterns.count)
        return "MatchMapping doesn't have the same number of keys as patterns";
    AST_EACH (key, mapping->keys) {
        if (key->kind == AST_CONSTANT && is_singleton(key->constant.value)) continue;
        if (check_literal(key)) return check_literal(key);
    }
    return check_capture(validator, mapping->rest);
}

static const char *check_class_pattern(Validator *validator, const AstMatchClassFields *class) {
    if (class->kwd_attrs.count != class->kwd_patterns.count)
        return "MatchClass doesn't have the same number of keyword attributes as patterns";
    const AstNode *name = class->cls;
    while (name->kind == AST_ATTRIBUTE)
        name = name->attribute.value;
    if (name->kind != AST_NAME)
        return "MatchClass cls field can only contain Name or Attribute nodes.";
    const char *complaint = NULL;
    for (size_t i = 0; !complaint && i < class->kwd_attrs.count; i++)
        complaint = check_name(validator, class->kwd_attrs.items[i]);
    return complaint;
}

static const char *check_pattern(Validator *validator, const AstNode *node) {
    switch (node->kind) {
    case AST_MATCH_VALUE: return check_literal(node->match_value.value);
    case AST_MATCH_SINGLETON:
        if (is_singleton(node->match_singleton.value)) return NULL;
        return "MatchSingleton can only contain None, True and False";
    case AST_MATCH_MAPPING: return check_mapping_pattern(validator, &node->match_mapping);
    case AST_MATCH_CLASS: return check_class_pattern(validator, &node->match_class);
    case AST_MATCH_STAR: return check_capture(validator, node->match_star.name);
    case AST_MATCH_AS:
        if (node->match_as.pattern && !node->match_as.name.data)
            return "MatchAs must specify a target name if a pattern is given";
        return check_capture(validator, node->match_as.name);
    case AST_MATCH_OR:
        return node->match_or.patterns.count < 2 ? "MatchOr requires at least 2 patterns" : NULL;
    default: return NULL;
    }
}

static const char *check_expression(Validator *validator, const AstNode *node) {
    switch (node->kind) {
    case AST_NAME: return check_name(validator, node->name.id);
    case AST_BOOL_OP:
        return node->bool_op.values.count < 2 ? "BoolOp with less than 2 values" : NULL;
    case AST_DICT:
        if (node->dict.keys.count == node->dict.values.count) return NULL;
        return "Dict doesn't have the same number of keys as values";
    case AST_LIST_COMP:
    case AST_SET_COMP:
    case AST_GENERATOR_EXP:
    case AST_DICT_COMP:
        return ast_generators(node).count ? NULL : "comprehension with no generators";
    case AST_COMPARE:
        if (!node->compare.comparators.count) return "Compare with no comparators";
        if (node->compare.comparators.count == node->compare.ops.count) return NULL;
        return "Compare has a different number of comparators and operands";
    case AST_NAMED_EXPR:
        return require_name(validator, node->named_expr.target, "NamedExpr target must be a Name");
    case AST_FORMATTED_VALUE: {
        int conversion = node->formatted_value.conversion;
        if (conversion == AST_NO_CONVERSION || conversion == 's' || conversion == 'r' ||
            conversion == 'a')
            return NULL;
        return COMPLAINT(validator, "Unrecognized conversion character %d", conversion);
    }
    default: return NULL;
    }
}

static const char *check_statement(Validator *validator, const AstNode *node) {
    const char *name = ast_kinds[node->kind].name;
    switch (node->kind) {
    case AST_AUG_ASSIGN: return check_single_target(node->aug_assign.target);
    case AST_ANN_ASSIGN:
        if (!node->ann_assign.simple) return check_single_target(node->ann_assign.target);
        return require_name(validator, node->ann_assign.target,
                            "AnnAssign with simple non-Name target");
    case AST_TYPE_ALIAS:
        return require_name(validator, node->type_alias.name, "TypeAlias with non-Name name");
    case AST_RAISE:
        return node->raise.cause && !node->raise.exc ? "Raise with cause but no exception" : NULL;
    case AST_TRY:
    case AST_TRY_STAR:
        if (node->try.handlers.count) return NULL;
        if (!node->try.finalbody.count)
            return COMPLAINT(validator, "%s has neither except handlers nor finalbody", name);
        if (!node->try.orelse.count) return NULL;
        return COMPLAINT(validator, "%s has orelse but no except handlers", name);
    case AST_IMPORT_FROM:
        if (node->import_from.level >= 0 || node->import_from.level == AST_NO_INT) return NULL;
        return "Negative ImportFrom level";
    default: return NULL;
    }
}

static const char *check_arguments(const AstArgumentsFields *arguments) {
    if (arguments->defaults.count > arguments->posonlyargs.count + arguments->args.count)
        return "more positional defaults than args on arguments";
    if (arguments->kw_defaults.count == arguments->kwonlyargs.count) return NULL;
    return "length of kwonlyargs is not the same as kw_defaults on arguments";
}

static bool needs_an_item(const AstNode *node, const AstField *field) {
    static const char *const names[] = {"body", "targets", "items", "cases", "names"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(field->name, names[i]) == 0) return ast_kinds[node->kind].group != AST_GROUP_MOD;
    return false;
}

static const char *check_list(Validator *validator, const AstNode *node, const AstField *field) {
    size_t length = ast_field_length(node, field);
    if (!length && needs_an_item(node, field))
        return COMPLAINT(validator, "empty %s on %s", field->name, ast_kinds[node->kind].name);
    for (size_t i = 0; i < length && !field->is_optional; i++) {
        if (!ast_item_is_absent(field, ast_field_get(node, field, i))) continue;
        return COMPLAINT(validator, "None disallowed in %s list",
                         field->type != AST_FIELD_NODE    ? "identifier"
                         : field->group == AST_GROUP_STMT ? "statement"
                         : field->group == AST_GROUP_EXPR ? "expression"
                                                          : ast_groups[field->group].name);
    }
    return NULL;
}

/* The rules that concern only the node and its immediate children. */
static const char *check_node(Validator *validator, const AstNode *node) {
    const char *complaint = check_span(validator, node);
    AST_EACH_FIELD (field, node)
        if (!complaint && field->is_list) complaint = check_list(validator, node, field);
    if (complaint) return complaint;
    switch (ast_kinds[node->kind].group) {
    case AST_GROUP_STMT: return check_statement(validator, node);
    case AST_GROUP_EXPR: return check_expression(validator, node);
    case AST_GROUP_PATTERN: return check_pattern(validator, node);

    case AST_GROUP_TYPE_PARAM: return check_name(validator, node->type_var.name);
    default: return NULL;
    }
}

static const char *check_placement(Validator *validator, const AstNode *parent,
                                   const AstField *field, const AstNode *child) {
    if (field->group == AST_GROUP_EXPR)
        return check_context(validator, child, wanted_context(parent, field));
    if (child->kind == AST_MATCH_STAR && parent->kind != AST_MATCH_SEQUENCE)
        return "can't use MatchStar here";
    return NULL;
}

static bool accept(const Validator *validator, const JsonPath *path, const char *complaint) {
    if (!complaint) return true;
    if (validator->show_path) return json_path_error(validator->diagnostics, path, "%s", complaint);
    return diagnostics_error(validator->diagnostics, validator->error_type, NO_SPAN, "%s",
                             complaint);
}

static bool validate_node(Validator *validator, const AstNode *node, const JsonPath *path);

static bool validate_field(Validator *validator, const AstNode *node, const AstField *field,
                           const JsonPath *key) {
    AstList children = ast_field_nodes(node, field);
    for (size_t i = 0; i < children.count; i++) {
        const AstNode *child = children.items[i];
        const JsonPath *place = field->is_list ? JSON_INDEX(key, i) : key;
        if (child && !(accept(validator, place, check_placement(validator, node, field, child)) &&
                       validate_node(validator, child, place)))
            return false;
    }
    return true;
}

/* Of several faults Python reports the first in this order: a comprehension's clauses before its
 * element, and parameters before their defaults are counted. */
static bool validate_node(Validator *validator, const AstNode *node, const JsonPath *path) {
    if (stack_is_low())
        return diagnostics_error(validator->diagnostics, DIAGNOSTIC_RECURSION_ERROR, NO_SPAN,
                                 "maximum recursion depth exceeded during compilation");
    if (!accept(validator, path, check_node(validator, node))) return false;
    const AstKindInfo *kind = &ast_kinds[node->kind];
    bool is_comprehension = node->kind >= AST_LIST_COMP && node->kind <= AST_GENERATOR_EXP;
    for (int i = 0; i < kind->field_count; i++) {
        const AstField *field = &kind->fields[is_comprehension ? kind->field_count - 1 - i : i];
        if (field->type == AST_FIELD_NODE &&
            !validate_field(validator, node, field, JSON_KEY(path, field->name)))
            return false;
    }
    return node->kind != AST_ARGUMENTS ||
           accept(validator, path, check_arguments(&node->arguments));
}

bool ast_validate(const AstNode *tree, Diagnostics *diagnostics, bool show_path) {
    return validate_node(&(Validator){diagnostics, show_path, DIAGNOSTIC_VALUE_ERROR}, tree, NULL);
}
