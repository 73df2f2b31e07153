/* The `match` statement and its patterns. */
#include "lib/base/stack.h"
#include "pyast/converter.h"

static AstNode *convert_pattern(Converter *converter, const CstNode *node);

/* The wildcard binds no name. */
static Text convert_capture(Converter *converter, const CstNode *leaf) {
    return text_is(text_of(converter, leaf), "_") ? (Text){0} : convert_name(converter, leaf);
}

/* NAME ('.' NAME)+ */
static AstNode *convert_attributes(Converter *converter, const CstNode *node) {
    AstNode *value = convert_expression(converter, node->children[0]);
    for (size_t i = 2; i < node->count; i += 2)
        value = ast_attribute(converter->arena, span_between(converter, node, node->children[i]),
                              value, convert_name(converter, node->children[i]), AST_LOAD);
    return value;
}

/* What a literal, a dotted name or a class's name stands for. */
static AstNode *convert_value(Converter *converter, const CstNode *node) {
    if (node->symbol == RULE_VALUE_PATTERN || node->symbol == RULE_DOTTED_NAME)
        return convert_attributes(converter, node);
    if (node->symbol == RULE_LITERAL_PATTERN) return convert_strings(converter, node);
    return convert_expression(converter, node);
}

static AstList convert_alternate(Converter *converter, Children items) {
    AstList patterns = list_with_room(converter, (items.count + 1) / 2);
    for (size_t i = 0; i < items.count; i += 2)
        list_add(&patterns, convert_pattern(converter, items.items[i]));
    return patterns;
}

static AstNode *convert_sequence(Converter *converter, const CstNode *node, AstSpan span) {
    Children items = children_of(&node->children[1], RULE_PATTERNS);
    if (node->count == 2) items.count = 0;
    return ast_match_sequence(converter->arena, span, convert_alternate(converter, items));
}

static AstNode *convert_mapping(Converter *converter, const CstNode *node, AstSpan span) {
    AstList keys = list_with_room(converter, node->count / 2),
            patterns = list_with_room(converter, node->count / 2);
    Text rest = {0};
    for (size_t i = 1; i + 1 < node->count; i += 2) {
        const CstNode *item = node->children[i];
        if (item->symbol == RULE_DOUBLE_STAR_PATTERN) {
            rest = convert_name(converter, item->children[1]);
        } else {
            list_add(&keys, convert_value(converter, item->children[0]));
            list_add(&patterns, convert_pattern(converter, item->children[2]));
        }
    }
    return ast_match_mapping(converter->arena, span, keys, patterns, rest);
}

static AstNode *convert_class_pattern(Converter *converter, const CstNode *node, AstSpan span) {
    AstNode *class = convert_value(converter, node->children[0]);
    size_t most = node->count / 2;
    AstList positional = list_with_room(converter, most), named = list_with_room(converter, most);
    AstNames names = {arena_allocate(converter->arena, most * sizeof(Text)), 0};
    for (size_t i = 2; i + 1 < node->count; i += 2) {
        const CstNode *item = node->children[i];
        if (item->symbol == RULE_KEYWORD_PATTERN) {
            names.items[names.count++] = convert_name(converter, item->children[0]);
            list_add(&named, convert_pattern(converter, item->children[2]));
        } else {
            list_add(&positional, convert_pattern(converter, item));
        }
    }
    return ast_match_class(converter->arena, span, class, positional, names, named);
}

static AstNode *convert_pattern(Converter *converter, const CstNode *node) {
    if (stack_is_low()) return refuse_depth(converter);
    Arena *arena = converter->arena;
    AstSpan span = span_of_node(converter, node);
    switch (node->symbol) {
    case TOKEN_NAME: return ast_match_as(arena, span, NULL, convert_capture(converter, node));
    case KEYWORD_NONE:
    case KEYWORD_TRUE:
    case KEYWORD_FALSE:
        return ast_match_singleton(arena, span,
                                   convert_expression(converter, node)->constant.value);
    case RULE_GROUP_PATTERN: return convert_pattern(converter, node->children[1]);
    case RULE_STAR_PATTERN:
        return ast_match_star(arena, span, convert_capture(converter, node->children[1]));
    case RULE_AS_PATTERN:
        return ast_match_as(arena, span, convert_pattern(converter, node->children[0]),
                            convert_name(converter, node->children[2]));
    case RULE_OR_PATTERN:
        return ast_match_or(arena, span,
                            convert_alternate(converter, children_of(&node, node->symbol)));
    case RULE_PATTERNS:
        return ast_match_sequence(arena, span,
                                  convert_alternate(converter, children_of(&node, node->symbol)));
    case RULE_SEQUENCE_PATTERN: return convert_sequence(converter, node, span);
    case RULE_MAPPING_PATTERN: return convert_mapping(converter, node, span);
    case RULE_CLASS_PATTERN: return convert_class_pattern(converter, node, span);
    default: return ast_match_value(arena, span, convert_value(converter, node));
    }
}

static AstNode *convert_case(Converter *converter, const CstNode *node) {
    AstNode *pattern = convert_pattern(converter, node->children[1]);
    const CstNode *guard = node->children[2];
    AstNode *test =
        convert_expression(converter, guard->symbol == RULE_GUARD ? guard->children[1] : NULL);
    return ast_match_case(converter->arena, pattern, test,
                          convert_block(converter, cst_last_child(node)));
}

AstNode *convert_match(Converter *converter, const CstNode *node) {
    require_version(converter, node, 10, "Pattern matching is");
    AstNode *subject = convert_expression(converter, node->children[1]);
    AstList cases = list_with_room(converter, node->count);
    for (size_t i = 0; i < node->count; i++)
        if (node->children[i]->symbol == RULE_CASE_BLOCK)
            list_add(&cases, convert_case(converter, node->children[i]));
    return ast_match(converter->arena, span_of_compound(converter, node, node), subject, cases);
}
