/* What all nodes can do. These go by the class's `_fields` and `_field_types`, not by the tables,
 * since programs define node classes of their own. */
#include "pyvm/modules/compiler/ast/classes.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/typing/typing.h"

static const char *class_name(Value self) {
    return type_short_name(type_of(self));
}

static bool check_keyword(Value self, Value fields, Value name, ssize_t positional_count) {
    for (ssize_t i = 0; i < tuple_length(fields); i++) {
        int is_equal = value_equal(tuple_peek(fields, i), name);
        if (is_equal < 0) return false;
        if (is_equal)
            return i >= positional_count ||
                   raise_error(TypeError, "%s got multiple values for argument %R",
                               class_name(self), name);
    }
    OWNED Value attributes = value_get_attribute(as_value(type_of(self)), NAME(_attributes));
    int is_attribute = attributes ? value_contains(attributes, name) : -1;
    if (is_attribute) return is_attribute > 0;
    return warn(DeprecationWarning, 1,
                "%s.__init__ got an unexpected keyword argument %R. Support for arbitrary keyword "
                "arguments is deprecated and will be removed in Python 3.15.",
                class_name(self), name);
}

static bool supply_default(Value self, Value name, Value types) {
    OWNED Value type = NULL;
    int found = value_find_item(types, name, &type);
    if (found < 0) return false;
    if (!found)
        return warn(DeprecationWarning, 1,
                    "Field %R is missing from %s._field_types. This will become an error in "
                    "Python 3.15.",
                    name, class_name(self));
    if (has_type(type, &union_type)) return true; /* the class has None for it */
    if (has_type(type, &generic_alias_type)) {
        OWNED Value empty = list_new(0);
        return empty && value_set_attribute(self, name, empty);
    }
    if (type == ast_classes.groups[AST_GROUP_EXPR_CONTEXT])
        return value_set_attribute(self, name, ast_classes.instances[AST_LOAD]);
    return warn(DeprecationWarning, 1,
                "%s.__init__ missing 1 required positional argument: %R. This will become an error "
                "in Python 3.15.",
                class_name(self), name);
}

static bool supply_defaults(Value self, Value fields, const Call *call) {
    OWNED Value types = NULL;
    for (ssize_t i = call->count; i < tuple_length(fields); i++) {
        Value name = tuple_peek(fields, i);
        int is_given = call->keywords ? value_contains(call->keywords, name) : 0;
        if (is_given < 0) return false;
        if (is_given) continue;
        if (!types &&
            value_find_attribute(as_value(type_of(self)), NAME(_field_types), &types) <= 0)
            return !error_pending();
        if (!supply_default(self, name, types)) return false;
    }
    return true;
}

static Value node_initialize(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    OWNED Value declared = value_get_attribute(as_value(type_of(self)), NAME(_fields));
    OWNED Value fields = declared ? tuple_from_iterable(declared) : NULL;
    if (!fields) return FAILURE;
    ssize_t count = tuple_length(fields);
    if (call->count > count)
        return raise_error(TypeError, "%s constructor takes %s%zd positional argument%s",
                           class_name(self), count ? "at most " : "", count, plural(count));
    for (ssize_t i = 0; i < call->count; i++)
        if (!value_set_attribute(self, tuple_peek(fields, i), call->items[i])) return FAILURE;
    for (ssize_t i = 0; i < call_keyword_count(call); i++) {
        Value name = tuple_peek(call->keywords, i);
        if (!check_keyword(self, fields, name, call->count) ||
            !value_set_attribute(self, name, call->items[call->count + i]))
            return FAILURE;
    }
    return none_or_failure(supply_defaults(self, fields, call));
}

/* A None stands in for each leading field, so that the constructor finds none missing. */
static Value node_reduce(Value self, const Arg *args) {
    OWNED Value state = attributes_dict(self);
    OWNED Value stand_ins = list_new(0);
    OWNED Value fields = NULL;
    if (!state || !stand_ins ||
        value_find_attribute(as_value(type_of(self)), NAME(_fields), &fields) < 0)
        return FAILURE;
    FOR_EACH (each, fields ? fields : EMPTY_TUPLE)
        if (dict_contains(state, each.item) <= 0 || !list_append(stand_ins, NONE)) break;
    if (error_pending()) return FAILURE;
    return value_build("vVv", type_of(self), tuple_from_iterable(stand_ins), state);
}

static const NativeDef node_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(...)", node_initialize},
    {"__reduce__()", node_reduce, "Say how to pickle or copy the node."},
    {0},
};

DEFINE_TYPE(ast_node_type) = {
    TYPE_HEADER("ast.AST"),
    .flags = TYPE_BASE | TYPE_ATTRIBUTES,
    .methods = node_methods,
    .properties = (const PropertyDef[]){DICT_PROPERTY, {0}},
};
