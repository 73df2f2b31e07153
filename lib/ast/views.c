/* The dump, the graph and the source of a tree. */
#include "lib/ast/views.h"

#include "lib/ast/schema.h"
#include "lib/ast/unparse/unparse.h"
#include "lib/base/stack.h"
#include "lib/constant/repr.h"
#include "lib/output/dot.h"
#include "lib/unicode/utf8.h"

enum { INDENT = 3, MOST_FIELDS_ON_ONE_LINE = 3, LONGEST_LABEL_VALUE = 60 };

static bool refuse_depth(Diagnostics *diagnostics) {
    return diagnostics_error(diagnostics, DIAGNOSTIC_RECURSION_ERROR, NO_SPAN,
                             "the tree is too deep to show");
}

static bool is_shown(const AstNode *node, const AstField *field) {
    if (field->is_list) return ast_field_length(node, field) > 0;
    return !ast_item_is_absent(field, ast_field_get(node, field, 0));
}

/* Any item but a node, as Python's repr() has it. */
static void append_scalar(Buffer *out, const AstField *field, AstItem item) {
    switch (field->type) {
    case AST_FIELD_PLAIN: buffer_append_string(out, ast_kinds[item.plain].name); break;
    case AST_FIELD_INT: buffer_append_integer(out, item.integer); break;
    case AST_FIELD_CONSTANT: constant_repr(out, item.constant); break;
    default: repr_append_str(out, item.text, false);
    }
}

typedef struct {
    Output *output;
    bool shows_positions;
    bool is_too_deep;
} Dumper;

static int position_count(const Dumper *dumper, const AstNode *node) {
    return dumper->shows_positions && ast_group_of(node->kind)->is_located ? AST_POSITION_COUNT : 0;
}

static int shown_count(const Dumper *dumper, const AstNode *node) {
    int count = position_count(dumper, node);
    AST_EACH_FIELD (field, node)
        count += is_shown(node, field);
    return count;
}

static bool fits_one_line(const Dumper *dumper, const AstNode *node) {
    if (shown_count(dumper, node) > MOST_FIELDS_ON_ONE_LINE) return false;
    AST_EACH_FIELD (field, node) {
        if (!is_shown(node, field)) continue;
        if (field->is_list) return false;
        if (field->type == AST_FIELD_NODE &&
            shown_count(dumper, ast_field_get(node, field, 0).node))
            return false;
    }
    return true;
}

/* Starts an element of a list or of a node's fields. A level of 0 keeps to the same line. */
static void start_element(Buffer *out, bool is_first, size_t level) {
    if (!is_first) buffer_append_byte(out, ',');
    if (level || !is_first) buffer_append_byte(out, level ? '\n' : ' ');
    buffer_append_repeated(out, ' ', INDENT * level);
}

static void dump_node(Dumper *dumper, const AstNode *node, size_t level);

static void dump_item(Dumper *dumper, const AstField *field, AstItem item, size_t level) {
    Output *output = dumper->output;
    if (field->type == AST_FIELD_NODE) {
        if (item.node)
            dump_node(dumper, item.node, level);
        else
            output_styled(output, STYLE_LITERAL, TEXT("None"));
        return;
    }
    output_style(output, field->type == AST_FIELD_PLAIN        ? STYLE_KEYWORD
                         : field->type == AST_FIELD_IDENTIFIER ? STYLE_NAME
                                                               : STYLE_LITERAL);
    append_scalar(&output->buffer, field, item);
    output_style(output, STYLE_PLAIN);
    if (field->type == AST_FIELD_PLAIN) buffer_append_string(&output->buffer, "()");
}

static void dump_field(Dumper *dumper, const AstNode *node, const AstField *field, size_t level) {
    Buffer *out = &dumper->output->buffer;
    buffer_append_string(out, field->name);
    buffer_append_string(out, field->is_list ? "=[" : "=");
    for (size_t i = 0, length = ast_field_length(node, field); i < length; i++) {
        if (field->is_list) start_element(out, i == 0, level + 1);
        dump_item(dumper, field, ast_field_get(node, field, i), level + field->is_list);
    }
    if (field->is_list) buffer_append_byte(out, ']');
}

static void dump_node(Dumper *dumper, const AstNode *node, size_t level) {
    Buffer *out = &dumper->output->buffer;
    dumper->is_too_deep |= stack_is_low();
    if (dumper->is_too_deep) return;
    output_flush_if_large(dumper->output);
    output_styled(dumper->output, STYLE_KIND, text_from_string(ast_kinds[node->kind].name));
    buffer_append_byte(out, '(');
    size_t inner = fits_one_line(dumper, node) ? 0 : level + 1, written = 0;
    AST_EACH_FIELD (field, node) {
        if (!is_shown(node, field)) continue;
        start_element(out, written++ == 0, inner);
        dump_field(dumper, node, field, level + 1);
        if (dumper->is_too_deep) return;
    }
    for (int i = 0; i < position_count(dumper, node); i++) {
        start_element(out, written++ == 0, inner);
        output_style(dumper->output, STYLE_FAINT);
        buffer_append_string(out, ast_position_names[i]);
        buffer_append_byte(out, '=');
        buffer_append_integer(out, *ast_position(node, i));
        output_style(dumper->output, STYLE_PLAIN);
    }
    buffer_append_byte(out, ')');
}

bool ast_write_dump(Output *output, const AstNode *tree, bool shows_positions,
                    Diagnostics *diagnostics) {
    Dumper dumper = {output, shows_positions};
    dump_node(&dumper, tree, 0);
    buffer_append_byte(&output->buffer, '\n');
    return !dumper.is_too_deep || refuse_depth(diagnostics);
}

bool ast_write_source(Output *output, const AstNode *tree, Diagnostics *diagnostics) {
    Buffer source = {.arena = diagnostics->arena};
    if (!ast_unparse(&source, tree)) return refuse_depth(diagnostics);
    buffer_append_text(&output->buffer, buffer_text(&source));
    buffer_append_byte(&output->buffer, '\n');
    return true;
}

typedef struct {
    Output *output;
    Buffer scratch;
    size_t node_count;
} Grapher;

/* One line of a box: a field that holds no nodes. Load, the usual context, is left out. */
static void graph_scalar_field(Grapher *grapher, const AstNode *node, const AstField *field) {
    if (field->type == AST_FIELD_PLAIN && ast_field_get(node, field, 0).plain == AST_LOAD) return;
    Buffer *line = &grapher->scratch;
    line->length = 0;
    for (size_t i = 0; i < ast_field_length(node, field); i++) {
        if (i) buffer_append_string(line, ", ");
        append_scalar(line, field, ast_field_get(node, field, i));
    }
    size_t kept = utf8_offset(buffer_text(line), LONGEST_LABEL_VALUE);
    Buffer *out = &grapher->output->buffer;
    buffer_format(out, "\\n%s = ", field->name);
    dot_append_escaped(out, (Text){line->data, kept});
    if (kept < line->length) buffer_append_string(out, "...");
}

static void graph_box(Grapher *grapher, const AstNode *node, size_t number) {
    AstGroup group = ast_kinds[node->kind].group;
    Buffer *out = &grapher->output->buffer;
    buffer_format(out, "  n%zu [label=\"%s", number, ast_kinds[node->kind].name);
    AST_EACH_FIELD (field, node)
        if (field->type != AST_FIELD_NODE && is_shown(node, field))
            graph_scalar_field(grapher, node, field);
    buffer_format(out, "\", fillcolor=\"%s\"];\n",
                  group == AST_GROUP_STMT   ? "#dbe9f6"
                  : group == AST_GROUP_EXPR ? "#e5f5e0"
                                            : "#f0f0f0");
}

static bool graph_node(Grapher *grapher, const AstNode *node) {
    if (stack_is_low()) return false;
    Buffer *out = &grapher->output->buffer;
    size_t number = grapher->node_count++;
    graph_box(grapher, node, number);
    AST_EACH_FIELD (field, node) {
        AstList children =
            field->type == AST_FIELD_NODE ? ast_field_nodes(node, field) : (AstList){0};
        for (size_t i = 0; i < children.count; i++) {
            if (!children.items[i]) continue;
            buffer_format(out, "  n%zu -> n%zu [label=\" %s", number, grapher->node_count,
                          field->name);
            if (field->is_list) buffer_format(out, "[%zu]", i);
            buffer_append_string(out, "\"];\n");
            if (!graph_node(grapher, children.items[i])) return false;
        }
    }
    return true;
}

bool ast_write_dot(Output *output, const AstNode *tree, Diagnostics *diagnostics) {
    buffer_append_string(&output->buffer,
                         "digraph ast {\n"
                         "  graph [ordering=out];\n"
                         "  node [shape=box, style=\"filled,rounded\", fontname=\"monospace\"];\n"
                         "  edge [fontname=\"monospace\", fontsize=10];\n");
    if (!graph_node(&(Grapher){output, {.arena = diagnostics->arena}}, tree))
        return refuse_depth(diagnostics);
    buffer_append_string(&output->buffer, "}\n");
    return true;
}
