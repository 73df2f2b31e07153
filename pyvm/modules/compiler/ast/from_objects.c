/* From Python objects to the compiler's tree. Reading an attribute can run any code, so all text is
 * copied, and lists are measured again at each step. */
#include "pyvm/modules/compiler/ast/classes.h"
#include "pyvm/objects/numbers/complex.h"
#include "pyvm/objects/numbers/limbs.h"
#include "pyvm/objects/text/bytes.h"
#include "pyvm/objects/text/str.h"

static bool read_node(Arena *arena, Value value, AstGroup group, AstNode **result);
static const Constant *read_constant(Arena *arena, Value value);

static bool copy_text(Arena *arena, Value value, Text *result) {
    Text text = is_bytes(value) ? bytes_text(value) : str_text(value);
    if (text.data) *result = text_copy(arena, text);
    return text.data;
}

static const Constant *read_collection(Arena *arena, Value value) {
    OWNED Value tuple = stack_has_room(" during compilation") ? tuple_from_iterable(value) : NULL;
    if (!tuple) return NULL;
    size_t count = (size_t)tuple_length(tuple);
    const Constant **items = ARENA_ARRAY(arena, const Constant *, count);
    for (size_t i = 0; i < count; i++)
        if (!(items[i] = read_constant(arena, tuple_items(tuple)[i]))) return NULL;
    return (is_tuple(value) ? constant_tuple : constant_frozenset)(arena, items, count);
}

static const Constant *read_constant(Arena *arena, Value value) {
    const Type *type = type_of(value);
    Text text;
    if (value == NONE) return constant_none();
    if (value == ELLIPSIS) return constant_ellipsis();
    if (type == &bool_type) return constant_bool(value == TRUE);
    if (is_small_int(value)) return constant_int(arena, small_int_value(value));
    if (type == &int_type) return constant_from_mpz(arena, AS_MPZ(value));
    if (type == &float_type) return constant_float(arena, float_value(value));
    if (type == &complex_type) return constant_complex(arena, complex_value(value));
    if (type == &tuple_type || type == &frozenset_type) return read_collection(arena, value);
    if (type != &str_type && type != &bytes_type)
        return raise_error(TypeError, "got an invalid type in Constant: %s", type_short_name(type));
    if (!copy_text(arena, value, &text)) return NULL;
    return (type == &str_type ? constant_str : constant_bytes)(arena, text);
}

static bool read_integer(Value value, int *result) {
    if (!is_int(value)) return raise_error(ValueError, "invalid integer value: %R", value);
    return value_to_int32(value, result);
}

static bool find_kind(Value value, AstGroup group, AstKind *result) {
    AstKind first = ast_groups[group].first_kind, end = first + ast_groups[group].kind_count;
    for (*result = first; *result < end; ++*result)
        if (ast_groups[group].is_product || has_type(value, as_type(ast_classes.kinds[*result])))
            return true;
    for (*result = first; *result < end; ++*result) {
        int is_kind = value_is_instance(value, ast_classes.kinds[*result]);
        if (is_kind) return is_kind > 0;
    }
    return raise_error(TypeError, "expected some sort of %s, but got %R", ast_groups[group].name,
                       value);
}

/* None gives an absent item where the type has such a thing. */
static bool read_item(Arena *arena, Value value, const AstField *field, AstItem *item) {
    *item = (AstItem){.text = {0}};
    switch (field->type) {
    case AST_FIELD_NODE:
        if (value == NONE && (field->is_optional || !ast_groups[field->group].is_product))
            return true;
        return read_node(arena, value, field->group, &item->node);
    case AST_FIELD_PLAIN: return find_kind(value, field->group, &item->plain);
    case AST_FIELD_CONSTANT: return (item->constant = read_constant(arena, value));
    case AST_FIELD_INT:
        item->integer = AST_NO_INT;
        return (value == NONE && field->is_optional) || read_integer(value, &item->integer);
    default:
        if (value == NONE) return true;
        if (is_exact_str(value)) return copy_text(arena, value, &item->text);
        return raise_error(TypeError, "AST %s must be of type str",
                           field->type == AST_FIELD_STRING ? "string" : "identifier");
    }
}

static bool read_list(Arena *arena, Value list, AstNode *node, const AstField *field) {
    const char *owner = ast_kinds[node->kind].name;
    if (!is_list(list))
        return raise_error(TypeError, "%s field \"%s\" must be a list, not a %s", owner,
                           field->name, type_short_name(type_of(list)));
    ssize_t length = list_length(list);
    ast_field_reserve(arena, node, field, (size_t)length);
    for (ssize_t i = 0; i < length; i++) {
        OWNED Value value = retain(list_peek(list, i));
        AstItem item;
        if (!read_item(arena, value, field, &item)) return false;
        if (list_length(list) != length)
            return raise_error(RuntimeError, "%s field \"%s\" changed size during iteration", owner,
                               field->name);
        ast_field_set(node, field, (size_t)i, item);
    }
    return true;
}

static bool raise_missing(const char *field, const char *owner) {
    return raise_error(TypeError, "required field \"%s\" missing from %s", field, owner);
}

static bool read_field(Arena *arena, Value self, AstNode *node, const AstField *field) {
    OWNED Value value = NULL;
    int found = value_find_attribute(self, ast_field_name_peek(node->kind, field), &value);
    if (found < 0) return false;
    if (!found)
        return field->is_list || field->is_optional ||
               raise_missing(field->name, ast_kinds[node->kind].name);
    if (field->is_list) return read_list(arena, value, node, field);
    AstItem item;
    if (!read_item(arena, value, field, &item)) return false;
    ast_field_set(node, field, 0, item);
    return true;
}

/* An end that is left out is the same as the start. */
static bool read_span(Value self, const AstGroupInfo *group, AstNode *node) {
    for (int i = 0; i < AST_POSITION_COUNT; i++) {
        OWNED Value value = NULL;
        if (value_find_attribute(self, tuple_peek(ast_classes.position_names, i), &value) < 0)
            return false;
        if (i >= 2 && group->end_is_optional && (!value || value == NONE))
            *ast_position(node, i) = *ast_position(node, i - 2);
        else if (!value)
            return raise_missing(ast_position_names[i], group->name);
        else if (!read_integer(value, ast_position(node, i)))
            return false;
    }
    return true;
}

static bool check_required(const AstNode *node) {
    AST_EACH_FIELD (field, node)
        if (!field->is_list && !field->is_optional &&
            ast_item_is_absent(field, ast_field_get(node, field, 0)))
            return raise_error(ValueError, "field '%s' is required for %s", field->name,
                               ast_kinds[node->kind].name);
    return true;
}

static bool read_node(Arena *arena, Value value, AstGroup group, AstNode **result) {
    const AstGroupInfo *info = &ast_groups[group];
    AstKind kind;
    if (!stack_has_room(" while traversing a syntax tree") || !find_kind(value, group, &kind))
        return false;
    AstNode *node = *result = ast_blank(arena, kind);
    if (info->is_located && !info->is_product && !read_span(value, info, node)) return false;
    AST_EACH_FIELD (field, node)
        if (!read_field(arena, value, node, field)) return false;
    if (info->is_located && info->is_product && !read_span(value, info, node)) return false;
    return check_required(node);
}

AstNode *ast_from_object(Arena *arena, Value tree) {
    AstNode *root;
    return read_node(arena, tree, AST_GROUP_MOD, &root) ? root : NULL;
}
