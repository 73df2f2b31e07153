/* The `match` statement and its patterns. */
#include "lib/base/stack.h"
#include "pyast/converter.h"

static AstNode *convert_pattern(Converter *c, const CstNode *node);

/* The wildcard binds no name. */
static Text convert_capture(Converter *c, const CstNode *leaf) {
    return text_is(text_of(c, leaf), "_") ? (Text){0} : convert_name(c, leaf);
}

/* NAME ('.' NAME)+ */
static AstNode *convert_attributes(Converter *c, const CstNode *node) {
    AstNode *value = convert_expression(c, node->children[0]);
    for (size_t i = 2; i < node->count; i += 2)
        value = ast_attribute(c->arena, span_between(c, node, node->children[i]), value,
                              convert_name(c, node->children[i]), AST_LOAD);
    return value;
}

/* What a literal, a dotted name or a class's name stands for. */
static AstNode *convert_value(Converter *c, const CstNode *node) {
    if (node->symbol == RULE_VALUE_PATTERN || node->symbol == RULE_DOTTED_NAME)
        return convert_attributes(c, node);
    if (node->symbol == RULE_LITERAL_PATTERN) return convert_strings(c, node);
    return convert_expression(c, node);
}

static AstList convert_alternate(Converter *c, Children items) {
    AstList patterns = list_with_room(c, (items.count + 1) / 2);
    for (size_t i = 0; i < items.count; i += 2)
        list_add(&patterns, convert_pattern(c, items.items[i]));
    return patterns;
}

static AstNode *convert_sequence(Converter *c, const CstNode *node, AstSpan span) {
    Children items = children_of(&node->children[1], RULE_PATTERNS);
    if (node->count == 2) items.count = 0;
    return ast_match_sequence(c->arena, span, convert_alternate(c, items));
}

static AstNode *convert_mapping(Converter *c, const CstNode *node, AstSpan span) {
    AstList keys = list_with_room(c, node->count / 2),
            patterns = list_with_room(c, node->count / 2);
    Text rest = {0};
    for (size_t i = 1; i + 1 < node->count; i += 2) {
        const CstNode *item = node->children[i];
        if (item->symbol == RULE_DOUBLE_STAR_PATTERN) {
            rest = convert_name(c, item->children[1]);
        } else {
            list_add(&keys, convert_value(c, item->children[0]));
            list_add(&patterns, convert_pattern(c, item->children[2]));
        }
    }
    return ast_match_mapping(c->arena, span, keys, patterns, rest);
}

static AstNode *convert_class_pattern(Converter *c, const CstNode *node, AstSpan span) {
    AstNode *class = convert_value(c, node->children[0]);
    size_t most = node->count / 2;
    AstList positional = list_with_room(c, most), named = list_with_room(c, most);
    AstNames names = {arena_allocate(c->arena, most * sizeof(Text)), 0};
    for (size_t i = 2; i + 1 < node->count; i += 2) {
        const CstNode *item = node->children[i];
        if (item->symbol == RULE_KEYWORD_PATTERN) {
            names.items[names.count++] = convert_name(c, item->children[0]);
            list_add(&named, convert_pattern(c, item->children[2]));
        } else {
            list_add(&positional, convert_pattern(c, item));
        }
    }
    return ast_match_class(c->arena, span, class, positional, names, named);
}

static AstNode *convert_pattern(Converter *c, const CstNode *node) {
    if (stack_is_low()) return refuse_depth(c);
    Arena *arena = c->arena;
    AstSpan span = span_of_node(c, node);
    switch (node->symbol) {
    case TOKEN_NAME: return ast_match_as(arena, span, NULL, convert_capture(c, node));
    case KEYWORD_NONE:
    case KEYWORD_TRUE:
    case KEYWORD_FALSE:
        return ast_match_singleton(arena, span, convert_expression(c, node)->constant.value);
    case RULE_GROUP_PATTERN: return convert_pattern(c, node->children[1]);
    case RULE_STAR_PATTERN:
        return ast_match_star(arena, span, convert_capture(c, node->children[1]));
    case RULE_AS_PATTERN:
        return ast_match_as(arena, span, convert_pattern(c, node->children[0]),
                            convert_name(c, node->children[2]));
    case RULE_OR_PATTERN:
        return ast_match_or(arena, span, convert_alternate(c, children_of(&node, node->symbol)));
    case RULE_PATTERNS:
        return ast_match_sequence(arena, span,
                                  convert_alternate(c, children_of(&node, node->symbol)));
    case RULE_SEQUENCE_PATTERN: return convert_sequence(c, node, span);
    case RULE_MAPPING_PATTERN: return convert_mapping(c, node, span);
    case RULE_CLASS_PATTERN: return convert_class_pattern(c, node, span);
    default: return ast_match_value(arena, span, convert_value(c, node));
    }
}

static AstNode *convert_case(Converter *c, const CstNode *node) {
    AstNode *pattern = convert_pattern(c, node->children[1]);
    const CstNode *guard = node->children[2];
    AstNode *test = convert_expression(c, guard->symbol == RULE_GUARD ? guard->children[1] : NULL);
    return ast_match_case(c->arena, pattern, test, convert_block(c, cst_last_child(node)));
}

AstNode *convert_match(Converter *c, const CstNode *node) {
    require_version(c, node, 10, "Pattern matching is");
    AstNode *subject = convert_expression(c, node->children[1]);
    AstList cases = list_with_room(c, node->count);
    for (size_t i = 0; i < node->count; i++)
        if (node->children[i]->symbol == RULE_CASE_BLOCK)
            list_add(&cases, convert_case(c, node->children[i]));
    return ast_match(c->arena, span_of_compound(c, node, node), subject, cases);
}
