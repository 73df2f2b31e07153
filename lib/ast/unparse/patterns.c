/* The patterns of `match` as source. */
#include <stdlib.h>

#include "lib/ast/unparse/unparser.h"

static void put_patterns(Unparser *unparser, AstList patterns, const char *separator,
                         Precedence place) {
    for (size_t i = 0; i < patterns.count; i++) {
        if (i) put(unparser, separator);
        put_pattern(unparser, patterns.items[i], place);
    }
}

static void put_capture(Unparser *unparser, Text name) {
    put_text(unparser, name.data ? name : TEXT("_"));
}

static void put_mapping(Unparser *unparser, const AstMatchMappingFields *mapping) {
    size_t count = 0;
    put(unparser, "{");
    for (size_t i = 0; i < mapping->keys.count; i++) {
        put_comma(unparser, &count);
        put_expression(unparser, mapping->keys.items[i], BINDS_TEST);
        put(unparser, ": ");
        put_pattern(unparser, mapping->patterns.items[i], BINDS_TEST);
    }
    if (mapping->rest.data) {
        put_comma(unparser, &count);
        put(unparser, "**");
        put_text(unparser, mapping->rest);
    }
    put(unparser, "}");
}

static void put_class(Unparser *unparser, const AstMatchClassFields *class) {
    size_t count = class->patterns.count;
    put_expression(unparser, class->cls, BINDS_ATOM);
    put(unparser, "(");
    put_patterns(unparser, class->patterns, ", ", BINDS_TEST);
    for (size_t i = 0; i < class->kwd_attrs.count; i++) {
        put_comma(unparser, &count);
        put_text(unparser, class->kwd_attrs.items[i]);
        put(unparser, "=");
        put_pattern(unparser, class->kwd_patterns.items[i], BINDS_TEST);
    }
    put(unparser, ")");
}

static void put_bare_pattern(Unparser *unparser, const AstNode *node) {
    switch (node->kind) {
    case AST_MATCH_VALUE: put_expression(unparser, node->match_value.value, BINDS_TEST); break;
    case AST_MATCH_SINGLETON: put_constant(unparser, node->match_singleton.value); break;
    case AST_MATCH_SEQUENCE:
        put(unparser, "[");
        put_patterns(unparser, node->match_sequence.patterns, ", ", BINDS_TEST);
        put(unparser, "]");
        break;
    case AST_MATCH_MAPPING: put_mapping(unparser, &node->match_mapping); break;
    case AST_MATCH_CLASS: put_class(unparser, &node->match_class); break;
    case AST_MATCH_STAR:
        put(unparser, "*");
        put_capture(unparser, node->match_star.name);
        break;
    case AST_MATCH_AS:
        if (node->match_as.pattern) {
            put_pattern(unparser, node->match_as.pattern, BINDS_BIT_OR);
            put(unparser, " as ");
        }
        put_capture(unparser, node->match_as.name);
        break;
    case AST_MATCH_OR: put_patterns(unparser, node->match_or.patterns, " | ", BINDS_BIT_XOR); break;
    case AST_OUTSIDE_PATTERN: abort();
    }
}

void put_pattern(Unparser *unparser, const AstNode *node, Precedence place) {
    if (unparser_must_stop(unparser)) return;
    Precedence own = node->kind == AST_MATCH_OR                             ? BINDS_BIT_OR
                     : node->kind == AST_MATCH_AS && node->match_as.pattern ? BINDS_TEST
                                                                            : BINDS_ATOM;
    if (own < place) put(unparser, "(");
    put_bare_pattern(unparser, node);
    if (own < place) put(unparser, ")");
}
