/* Reads a tree from JSON that people may have edited. jansson bounds its depth. */
#include "lib/ast/json.h"
#include "lib/ast/schema.h"
#include "lib/ast/validate.h"
#include "lib/constant/json.h"

/* So that sums and differences of positions stay within an int. */
enum { LARGEST_POSITION = INT_MAX / 4 };

/* A value, where it lies, and the position that it inherits. */
typedef struct {
    const json_t *value;
    const JsonPath *path;
    AstSpan span;
    Diagnostics *diagnostics;
} Place;

static AstNode *read_node(Place place, AstGroup group);

static bool refuse(Place place, const char *wanted) {
    return json_path_error(place.diagnostics, place.path, "expected %s, not %s", wanted,
                           json_kind_name(place.value));
}

static bool read_kind(Place place, const json_t *name, AstGroup group, AstKind *result) {
    int kind = ast_kind_named(group, json_text(name));
    *result = (AstKind)kind;
    return kind >= 0 ||
           json_path_error(place.diagnostics, place.path, "expected some sort of %s, not \"%s\"",
                           ast_groups[group].name, json_string_value(name));
}

static bool read_integer(Place place, int *result) {
    json_int_t value = json_integer_value(place.value);
    *result = (int)value;
    if (!json_is_integer(place.value)) return refuse(place, "an integer");
    return (value > INT_MIN && value <= INT_MAX) ||
           json_path_error(place.diagnostics, place.path, "the number is out of range");
}

static bool read_item(Place place, const AstField *field, AstItem *item) {
    switch (field->type) {
    case AST_FIELD_NODE: return (item->node = read_node(place, field->group));
    case AST_FIELD_INT: return read_integer(place, &item->integer);
    case AST_FIELD_CONSTANT:
        return (item->constant = constant_from_json(place.value, place.path, place.diagnostics));
    default: break;
    }
    if (!json_is_string(place.value)) return refuse(place, "a string");
    if (field->type == AST_FIELD_PLAIN)
        return read_kind(place, place.value, field->group, &item->plain);
    item->text = json_text(place.value);
    return true;
}

static bool read_list(Place place, AstNode *node, const AstField *field) {
    if (!json_is_array(place.value)) return refuse(place, "an array");
    size_t length = json_array_size(place.value);
    ast_field_reserve(place.diagnostics->arena, node, field, length);
    for (size_t i = 0; i < length; i++) {
        Place element = {json_array_get(place.value, i), JSON_INDEX(place.path, i), place.span,
                         place.diagnostics};
        if (field->is_optional && json_is_null(element.value)) continue;
        AstItem item;
        if (!read_item(element, field, &item)) return false;
        ast_field_set(node, field, i, item);
    }
    return true;
}

static bool read_field(Place owner, AstNode *node, const AstField *field) {
    Place place = {json_object_get(owner.value, field->name), JSON_KEY(owner.path, field->name),
                   owner.span, owner.diagnostics};
    AstItem item;
    if (place.value && !json_is_null(place.value)) {
        if (field->is_list) return read_list(place, node, field);
        if (!read_item(place, field, &item)) return false;
    } else if (field->is_list || field->is_optional) {
        return true;
    } else if (field->type == AST_FIELD_CONSTANT) {
        item.constant = constant_none();
    } else if (field->type == AST_FIELD_PLAIN && field->group == AST_GROUP_EXPR_CONTEXT) {
        item.plain = AST_LOAD;
    } else {
        return json_path_error(owner.diagnostics, owner.path, "%s has no \"%s\"",
                               ast_kinds[node->kind].name, field->name);
    }
    ast_field_set(node, field, 0, item);
    return true;
}

/* What is left out comes from the parent, but never so that a node ends before it starts. */
static bool read_span(Place place, AstNode *node) {
    JsonFields fields = {place.value, place.path, place.diagnostics};
    enum { END_LINE = 2, END_COLUMN = 3 };
    int64_t given[AST_POSITION_COUNT] = {-1, -1, -1, -1};
    node->span = place.span;
    for (int i = 0; i < AST_POSITION_COUNT; i++) {
        if (!json_field_integer(fields, ast_position_names[i], LARGEST_POSITION, &given[i]))
            return false;
        if (given[i] >= 0) *ast_position(node, i) = (int)given[i];
    }
    AstSpan *span = &node->span;
    if (given[END_LINE] < 0 && span->end_line < span->line) span->end_line = span->line;
    if (given[END_COLUMN] < 0 && span->end_line == span->line && span->end_column < span->column)
        span->end_column = span->column;
    return true;
}

static AstNode *read_node(Place place, AstGroup group) {
    if (!json_is_object(place.value)) {
        refuse(place,
               text_format(place.diagnostics->arena, "a node (%s)", ast_groups[group].name).data);
        return NULL;
    }
    const json_t *type = json_object_get(place.value, "_type");
    if (!json_is_string(type)) {
        json_path_error(place.diagnostics, place.path, "the node has no \"_type\" string");
        return NULL;
    }
    AstKind kind;
    if (!read_kind(place, type, group, &kind)) return NULL;
    AstNode *node = ast_blank(place.diagnostics->arena, kind);
    if (ast_groups[group].is_located) {
        if (!read_span(place, node)) return NULL;
        place.span = node->span;
    }
    AST_EACH_FIELD (field, node)
        if (!read_field(place, node, field)) return NULL;
    return node;
}

AstNode *ast_read_json(Diagnostics *diagnostics, const json_t *root) {
    AstNode *tree = read_node((Place){root, NULL, {1, 0, 1, 0}, diagnostics}, AST_GROUP_MOD);
    return tree && ast_validate(tree, diagnostics, true) ? tree : NULL;
}
