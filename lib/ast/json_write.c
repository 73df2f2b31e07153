/* Writes a tree as JSON. Absent fields are left out. */
#include "lib/ast/json.h"
#include "lib/ast/schema.h"
#include "lib/constant/json.h"

/* Whether the node's JSON takes at most `levels` levels, its own and those of scalars included. */
static bool fits_in_depth(const AstNode *node, int levels) {
    enum { TAGGED_CONSTANT_LEVELS = 3 };
    if (levels <= TAGGED_CONSTANT_LEVELS) return false;
    AST_EACH_FIELD (field, node) {
        if (field->type != AST_FIELD_NODE) continue;
        AstList children = ast_field_nodes(node, field);
        for (size_t i = 0; i < children.count; i++)
            if (children.items[i] && !fits_in_depth(children.items[i], levels - 1 - field->is_list))
                return false;
    }
    return true;
}

static void write_members(Output *output, JsonWriter *json, const AstNode *node);

/* Our own names need no escapes. */
static void write_kind(JsonWriter *json, AstKind kind) {
    json_start_value(json);
    buffer_append_byte(json->out, '"');
    buffer_append_string(json->out, ast_kinds[kind].name);
    buffer_append_byte(json->out, '"');
}

static void write_item(Output *output, JsonWriter *json, const AstField *field, AstItem item) {
    switch (field->type) {
    case AST_FIELD_NODE:
        if (!item.node) {
            json_write_word(json, "null");
            break;
        }
        json_open(json, '{');
        write_members(output, json, item.node);
        json_close(json, '}');
        output_flush_if_large(output);
        break;
    case AST_FIELD_PLAIN: write_kind(json, item.plain); break;
    case AST_FIELD_INT: json_write_integer(json, item.integer); break;
    case AST_FIELD_CONSTANT: constant_write_json(json, item.constant); break;
    default: json_write_text(json, item.text);
    }
}

static void write_members(Output *output, JsonWriter *json, const AstNode *node) {
    json_write_key(json, "_type");
    write_kind(json, node->kind);
    AST_EACH_FIELD (field, node) {
        if (!field->is_list && ast_item_is_absent(field, ast_field_get(node, field, 0))) continue;
        json_write_key(json, field->name);
        if (field->is_list) json_open(json, '[');
        for (size_t i = 0, length = ast_field_length(node, field); i < length; i++)
            write_item(output, json, field, ast_field_get(node, field, i));
        if (field->is_list) json_close(json, ']');
    }
    for (int i = 0; i < AST_POSITION_COUNT && ast_group_of(node->kind)->is_located; i++) {
        json_member_integer(json, ast_position_names[i], *ast_position(node, i));
    }
}

bool ast_write_json(Output *output, const AstNode *tree, const char *file,
                    Diagnostics *diagnostics) {
    if (!fits_in_depth(tree, JSON_PARSER_MAX_DEPTH))
        return diagnostics_error(
            diagnostics, DIAGNOSTIC_RECURSION_ERROR, NO_SPAN,
            "the tree is too deep for JSON, which nests to %d levels; give the "
            "source straight to pycomp or pyvm instead",
            JSON_PARSER_MAX_DEPTH);
    JsonWriter json = {&output->buffer, .indented = output->is_terminal};
    json_open_document(&json, AST_FORMAT, text_from_string(file));
    write_members(output, &json, tree);
    json_close(&json, '}');
    return true;
}
