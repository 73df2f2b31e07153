/* From the compiler's tree to Python objects. */
#include "pyvm/modules/compiler/ast/classes.h"
#include "pyvm/objects/numbers/complex.h"
#include "pyvm/objects/numbers/limbs.h"

static Value constant_to_object(const Constant *constant);

static Value items_to_tuple(const Constant *constant) {
    OWNED Value tuple =
        stack_has_room(" during ast construction") ? tuple_new((ssize_t)constant->count) : NULL;
    for (size_t i = 0; tuple && i < constant->count; i++)
        if (!(tuple_items(tuple)[i] = constant_to_object(constant->items[i]))) return FAILURE;
    return take(&tuple);
}

static Value constant_to_object(const Constant *constant) {
    switch (constant->kind) {
    case CONSTANT_BOOL: return bool_from(constant->integer);
    case CONSTANT_ELLIPSIS: return ELLIPSIS;
    case CONSTANT_INT: return int_from(constant->integer);
    case CONSTANT_BIG_INT: return int_from_mpz(constant->big);
    case CONSTANT_FLOAT: return float_from(constant->real);
    case CONSTANT_COMPLEX: return complex_from(constant->complex_number);
    case CONSTANT_STR: return str_from_text(constant->text);
    case CONSTANT_BYTES: return bytes_from(constant->text.data, (ssize_t)constant->text.length);
    case CONSTANT_TUPLE: return items_to_tuple(constant);
    case CONSTANT_FROZENSET: {
        OWNED Value items = items_to_tuple(constant);
        return items ? frozenset_new(items) : FAILURE;
    }
    default: return NONE;
    }
}

static Value item_to_object(const AstField *field, AstItem item) {
    if (ast_item_is_absent(field, item)) return NONE;
    switch (field->type) {
    case AST_FIELD_NODE: return ast_to_object(item.node);
    case AST_FIELD_PLAIN: return retain(ast_classes.instances[item.plain]);
    case AST_FIELD_IDENTIFIER: return str_intern_text(item.text);
    case AST_FIELD_STRING: return str_from_text(item.text);
    case AST_FIELD_INT: return small_int(item.integer);
    default: return constant_to_object(item.constant);
    }
}

static Value field_to_object(const AstNode *node, const AstField *field) {
    if (!field->is_list) return item_to_object(field, ast_field_get(node, field, 0));
    size_t length = ast_field_length(node, field);
    OWNED Value list = list_new((ssize_t)length);
    for (size_t i = 0; list && i < length; i++)
        if (!list_append_steal(list, item_to_object(field, ast_field_get(node, field, i))))
            return FAILURE;
    return take(&list);
}

Value ast_to_object(const AstNode *node) {
    if (!stack_has_room(" during ast construction")) return FAILURE;
    OWNED Value self = object_new(as_type(ast_classes.kinds[node->kind]));
    if (!self) return FAILURE;
    AST_EACH_FIELD (field, node) {
        OWNED Value value = field_to_object(node, field);
        if (!value || attributes_store(self, ast_field_name_peek(node->kind, field), value) < 0)
            return FAILURE;
    }
    for (int i = 0; i < AST_POSITION_COUNT && ast_group_of(node->kind)->is_located; i++)
        if (attributes_store(self, tuple_peek(ast_classes.position_names, i),
                             small_int(*ast_position(node, i))) < 0)
            return FAILURE;
    return take(&self);
}
