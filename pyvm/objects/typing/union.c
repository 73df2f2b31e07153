/* types.UnionType: `int | str`. Its members are distinct, and none is a union. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/typing/substitution.h"
#include "pyvm/objects/typing/typing.h"

typedef struct Union {
    Object header;
    Value members;
    Value parameters; /* NULL until asked for */
} Union;

Value union_members_peek(Value self) {
    return ((Union *)self)->members;
}

static bool can_be_member(Value value) {
    return value == NONE || is_type(value) || has_type(value, &union_type) ||
           has_type(value, &type_alias_type) || is_instance(value, &generic_alias_type);
}

static bool add_member(Value members, Value member) {
    bool is_alias = is_instance(member, &generic_alias_type);
    for (ssize_t index = 0; index < list_length(members); index++) {
        Value known = list_peek(members, index);
        int same = is_alias && is_instance(known, &generic_alias_type) ? value_equal(known, member)
                                                                       : known == member;
        if (same) return same > 0;
    }
    return list_append(members, member);
}

static bool add_operand(Value members, Value operand) {
    if (!has_type(operand, &union_type))
        return add_member(members, operand == NONE ? as_value(&none_type) : operand);
    Value inner = union_members_peek(operand);
    if (list_length(members) == 0) return list_extend(members, inner);
    for (ssize_t index = 0; index < tuple_length(inner); index++)
        if (!add_member(members, tuple_peek(inner, index))) return false;
    return true;
}

Value union_or(Value left, Value right) {
    if (!can_be_member(left) || !can_be_member(right)) return NOT_IMPLEMENTED;
    OWNED Value members = list_new(4);
    if (!members || !add_operand(members, left)) return FAILURE;
    ssize_t left_count = list_length(members);
    if (!add_operand(members, right)) return FAILURE;
    if (list_length(members) == left_count) return retain(left);
    OWNED Union *result = object_new(&union_type);
    return result && (result->members = tuple_from_iterable(members)) ? as_value(take(&result))
                                                                      : FAILURE;
}

static Value union_repr(Value self) {
    Value members = union_members_peek(self);
    STR_BUILDER(out);
    for (ssize_t index = 0; index < tuple_length(members); index++) {
        Value member = tuple_peek(members, index);
        if (index > 0) builder_append_ascii(&out, " | ");
        if (!annotation_append(&out, as_type(member) == &none_type ? NONE : member)) return FAILURE;
    }
    return builder_finish(&out);
}

static int64_t union_hash(Value self) {
    OWNED Value members = frozenset_new(union_members_peek(self));
    return members ? value_hash(members) : -1;
}

static Value union_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, &union_type) || !relation_is_equality(relation)) return NOT_IMPLEMENTED;
    OWNED Value left = set_new(union_members_peek(self));
    OWNED Value right = left ? set_new(union_members_peek(other)) : FAILURE;
    return right ? value_compare(left, right, relation) : FAILURE;
}

static Value union_parameters(Value self) {
    return parameters_of(union_members_peek(self), &((Union *)self)->parameters);
}

static Value union_get_item(Value self, Value item) {
    OWNED Value parameters = union_parameters(self);
    OWNED Value members =
        parameters ? substitute_parameters(self, union_members_peek(self), parameters, item)
                   : FAILURE;
    if (!members) return FAILURE;
    if (tuple_length(members) == 0)
        return raise_error(TypeError, "Cannot take a Union of no types.");
    OWNED Value result = retain(tuple_peek(members, 0));
    for (ssize_t index = 1; result && index < tuple_length(members); index++)
        replace_steal(&result, value_binary(OPERATOR_OR, result, tuple_peek(members, index)));
    return take(&result);
}

static Value union_get_attribute(Value self, Value name) {
    return str_equal(name, NAME(__module__)) ? type_module(&union_type)
                                             : object_get_attribute(self, name);
}

static const PropertyDef union_properties[] = {
    {"__parameters__", union_parameters, NULL, "The type variables in the members."},
    {0},
};

static const MemberDef union_member_definitions[] = {
    {"__args__", offsetof(Union, members)},
    {0},
};

DEFINE_TYPE(union_type) = {
    TYPE_HEADER("types.UnionType"),
    .doc = "Any one of several types, such as int | str.",
    .flags = TYPE_COLLECTED | TYPE_KEYED,
    .size = sizeof(Union),
    .references = FIELDS(Union, members, parameters),
    .repr = union_repr,
    .hash = union_hash,
    .compare = union_compare,
    .get_attribute = union_get_attribute,
    .binary[OPERATOR_OR] = union_or,
    .get_item = union_get_item,
    .properties = union_properties,
    .members = union_member_definitions,
};
