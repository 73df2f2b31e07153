/* The descriptors of fields and computed attributes, and what all built-in descriptors share. */
#include "pyvm/objects/functions/descriptors.h"

#include "pyvm/objects/api.h"

void *descriptor_new(Type *type, Type *owner, Value name) {
    Descriptor *descriptor = object_new(type);
    if (!descriptor) return NULL;
    descriptor->owner = retain_object(owner);
    descriptor->name = retain(name);
    return descriptor;
}

bool descriptor_applies(Value self, Value instance) {
    const Descriptor *descriptor = (Descriptor *)self;
    if (LIKELY(is_instance(instance, descriptor->owner))) return true;
    return raise_error(TypeError, "descriptor '%U' for '%s' objects doesn't apply to a '%T' object",
                       descriptor->name, descriptor->owner->name, instance);
}

Value descriptor_qualified_name(Value self) {
    OWNED Value owner = type_qualified_name(((Descriptor *)self)->owner);
    return owner ? str_printf("%U.%U", owner, ((Descriptor *)self)->name) : FAILURE;
}

Value reduce_to_attribute(Value owner, Value name) {
    return value_build("V(vv)", import_attribute("builtins", "getattr"), owner, name);
}

Value descriptor_reduce(Value self, const Arg *args) {
    return reduce_to_attribute(as_value(((Descriptor *)self)->owner), ((Descriptor *)self)->name);
}

const MemberDef descriptor_members[] = {
    {"__objclass__", offsetof(Descriptor, owner)},
    {"__name__", offsetof(Descriptor, name)},
    {0},
};

Value member_descriptor_new(Type *owner, Value name, const MemberDef *member) {
    MemberDescriptor *descriptor = descriptor_new(&member_descriptor_type, owner, name);
    if (descriptor) descriptor->member = *member;
    return as_value(descriptor);
}

static void *member_address(const MemberDescriptor *descriptor, Value instance) {
    char *start =
        descriptor->after_variable_part ? (char *)object_slots(instance) : (char *)instance;
    return start + descriptor->member.offset;
}

/* The class is named with its module, unless that is the main one. */
static Value raise_unset_member(Value instance, Value name) {
    Type *type = type_of(instance);
    OWNED Value class = type_full_name(type);
    Value prefix = LITERAL("__main__.");
    if (class && type->flags & TYPE_HEAP && str_find(class, prefix, 0, str_length(prefix)) == 0)
        replace_steal(&class, type_qualified_name(type));
    if (!class) return FAILURE;
    return raise_attribute_error(instance, name, "'%U' object has no attribute '%U'", class, name);
}

static Value member_get(Value self, Value instance, Value owner) {
    const MemberDescriptor *descriptor = (MemberDescriptor *)self;
    if (!instance) return retain(self);
    if (!descriptor_applies(self, instance)) return FAILURE;
    void *field = member_address(descriptor, instance);
    switch (descriptor->member.kind) {
    case MEMBER_VALUE: return retain_or_none(*(Value *)field);
    case MEMBER_INDEX: return int_from(*(ssize_t *)field);
    case MEMBER_INT: return small_int(*(int *)field);
    case MEMBER_BOOL: return bool_from(*(bool *)field);
    case MEMBER_DOUBLE: return float_from(*(double *)field);
    case MEMBER_REQUIRED_VALUE: break;
    }
    return *(Value *)field ? retain(*(Value *)field)
                           : raise_unset_member(instance, descriptor->name);
}

static bool store_number(MemberKind kind, void *field, Value value) {
    if (!value) return raise_error(TypeError, "can't delete numeric/char attribute");
    if (kind == MEMBER_INT) return value_to_int32(value, field);
    if (kind == MEMBER_DOUBLE) return value_to_double(value, field);
    if (kind == MEMBER_INDEX)
        return is_int(value) ? value_to_int64(value, field)
                             : raise_error(TypeError, "an integer is required") != NULL;
    if (!is_bool(value)) return raise_error(TypeError, "attribute value type must be bool");
    *(bool *)field = value == TRUE;
    return true;
}

static bool member_set(Value self, Value instance, Value value) {
    const MemberDescriptor *descriptor = (MemberDescriptor *)self;
    if (!descriptor_applies(self, instance)) return false;
    if (!descriptor->member.writable) return raise_error(AttributeError, "readonly attribute");
    MemberKind kind = descriptor->member.kind;
    void *field = member_address(descriptor, instance);
    if (kind != MEMBER_VALUE && kind != MEMBER_REQUIRED_VALUE)
        return store_number(kind, field, value);
    if (!value && !*(Value *)field && kind == MEMBER_REQUIRED_VALUE)
        return raise_with(AttributeError, descriptor->name);
    replace(field, value);
    return true;
}

static Value member_repr(Value self) {
    const Descriptor *descriptor = (Descriptor *)self;
    return str_printf("<member '%U' of '%s' objects>", descriptor->name, descriptor->owner->name);
}

static Value member_doc(Value self) {
    return value_build("s", ((MemberDescriptor *)self)->member.doc);
}

static const NativeDef member_methods[] = {
    {"__reduce__()", descriptor_reduce, "Say how to pickle the descriptor."},
    {0},
};

static const PropertyDef member_properties[] = {
    {"__doc__", member_doc},
    {"__qualname__", descriptor_qualified_name},
    {0},
};

DEFINE_TYPE(member_descriptor_type) = {
    TYPE_HEADER("member_descriptor"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(MemberDescriptor),
    .references = FIELDS(Descriptor, owner, name),
    .repr = member_repr,
    .descriptor_get = member_get,
    .descriptor_set = member_set,
    .methods = member_methods,
    .properties = member_properties,
    .members = descriptor_members,
};

bool computed_descriptor_add(Type *owner, Value dict, const PropertyDef *definition) {
    OWNED Value name = str_intern_string(definition->name);
    if (!name) return false;
    if (dict_peek_name(dict, name)) return true;
    ComputedDescriptor *descriptor = descriptor_new(&computed_descriptor_type, owner, name);
    if (descriptor) descriptor->definition = definition;
    return dict_set_steal(dict, name, as_value(descriptor));
}

static Value computed_get(Value self, Value instance, Value owner) {
    if (!instance) return retain(self);
    if (!descriptor_applies(self, instance)) return FAILURE;
    return ((ComputedDescriptor *)self)->definition->get(instance);
}

static bool computed_set(Value self, Value instance, Value value) {
    const ComputedDescriptor *descriptor = (ComputedDescriptor *)self;
    if (!descriptor_applies(self, instance)) return false;
    if (descriptor->definition->set) return descriptor->definition->set(instance, value);
    return raise_error(AttributeError, "attribute '%U' of '%s' objects is not writable",
                       descriptor->name, descriptor->owner->name);
}

static Value computed_repr(Value self) {
    const Descriptor *descriptor = (Descriptor *)self;
    return str_printf("<attribute '%U' of '%s' objects>", descriptor->name,
                      descriptor->owner->name);
}

static Value computed_doc(Value self) {
    return value_build("s", ((ComputedDescriptor *)self)->definition->doc);
}

static const PropertyDef computed_properties[] = {
    {"__doc__", computed_doc},
    {"__qualname__", descriptor_qualified_name},
    {0},
};

DEFINE_TYPE(computed_descriptor_type) = {
    TYPE_HEADER("getset_descriptor"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(ComputedDescriptor),
    .references = FIELDS(Descriptor, owner, name),
    .repr = computed_repr,
    .descriptor_get = computed_get,
    .descriptor_set = computed_set,
    .properties = computed_properties,
    .members = descriptor_members,
};
