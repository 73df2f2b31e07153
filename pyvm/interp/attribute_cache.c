/* Works out the short cut to an attribute, where one is sure to agree with the general lookup. */
#include "pyvm/interp/attribute_cache.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/tuple/tuple_getter.h"
#include "pyvm/objects/core/attributes/attribute.h"
#include "pyvm/objects/core/classes/class.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/functions/function.h"

SharedCache shared_loads[SHARED_CACHE_SIZE], shared_stores[SHARED_CACHE_SIZE];

static void use_value(AttributeCache *cache, Access access, Value value) {
    cache->access = access;
    cache->value = value;
}

static void use_offset(AttributeCache *cache, Access access, size_t offset) {
    cache->access = access;
    cache->offset = offset;
}

static Shape *shape_of(const AttributeCache *cache) {
    return cache->attributes_offset ? (Shape *)cache->layout : NULL;
}

static size_t slot_offset(const AttributeCache *cache, int slot) {
    return cache->attributes_offset + offsetof(Attributes, slots) + (size_t)slot * sizeof(Value);
}

static bool is_plain_member(Value descriptor, const Type *type) {
    if (!has_type(descriptor, &member_descriptor_type)) return false;
    const MemberDescriptor *member = (MemberDescriptor *)descriptor;
    return (member->member.kind == MEMBER_VALUE || member->member.kind == MEMBER_REQUIRED_VALUE) &&
           !member->after_variable_part && type_is_subtype(type, member->owner);
}

static bool has_usual_attributes(const Type *type) {
    return !type->own_dict_peek && (type->attributes_offset || !(type->flags & TYPE_ATTRIBUTES));
}

/* With __getattr__ alone, whatever the usual lookup finds is still the answer. */
static bool starts_with_usual_lookup(Type *type, const Type *usual) {
    return type->get_attribute == usual->get_attribute ||
           (usual == &object_type && type->get_attribute == object_get_attribute_or_hook);
}

static bool is_foreign_field(Value descriptor, const Type *type) {
    return has_type(descriptor, &computed_descriptor_type) &&
           !type_is_subtype(type, ((ComputedDescriptor *)descriptor)->owner);
}

static void resolve_data_descriptor(AttributeCache *cache, const Type *type, Value descriptor) {
    if (is_plain_member(descriptor, type))
        return use_offset(cache, ACCESS_MEMBER, ((MemberDescriptor *)descriptor)->member.offset);
    if (has_type(descriptor, &tuple_getter_type) && type->flags & TYPE_IS_TUPLE)
        return use_offset(cache, ACCESS_TUPLE_ITEM, (size_t)((TupleGetter *)descriptor)->index);
    if (type->get_attribute == object_get_attribute_or_hook ||
        !type_of(descriptor)->descriptor_get || is_foreign_field(descriptor, type))
        return;
    if (has_type_flag(descriptor, TYPE_HEAP))
        return use_value(cache, ACCESS_PYTHON_DESCRIPTOR, descriptor);
    use_value(cache, has_type(descriptor, &property_type) ? ACCESS_PROPERTY : ACCESS_DESCRIPTOR,
              descriptor);
}

static void resolve_class_attribute(AttributeCache *cache, Type *class, Value name, Value found,
                                    bool on_instance) {
    if ((cache->entry = class_variable_entry(class, name, found)))
        cache->access = ACCESS_CLASS_VARIABLE;
    else if (has_type(found, &classmethod_type))
        use_value(cache, ACCESS_CLASS_METHOD, found);
    else if (on_instance && has_type_flag(found, TYPE_METHOD_DESCRIPTOR))
        use_value(cache, ACCESS_METHOD, found);
    else if (!type_of(found)->descriptor_get || has_type(found, &staticmethod_type) ||
             has_type_flag(found, TYPE_METHOD_DESCRIPTOR))
        use_value(cache, ACCESS_CONSTANT, found);
    else if (on_instance && has_type_flag(found, TYPE_HEAP) &&
             class->get_attribute == object_get_attribute)
        use_value(cache, ACCESS_PYTHON_DESCRIPTOR, found);
}

static void resolve_on_class(AttributeCache *cache, Type *class, Value name) {
    Type *metaclass = class->header.type;
    if (!starts_with_usual_lookup(metaclass, &type_type)) return;
    Value of_metaclass = type_lookup_peek(metaclass, name);
    if (of_metaclass && type_of(of_metaclass)->descriptor_set)
        return resolve_data_descriptor(cache, metaclass, of_metaclass);
    Value found = type_lookup_peek(class, name);
    if (found) resolve_class_attribute(cache, class, name, found, false);
}

static void resolve_on_module(AttributeCache *cache, Value module, Value name) {
    if (type_lookup_peek(&module_type, name)) return;
    cache->entry = dict_find_name(module_dict_peek(module), name);
    if (cache->entry) cache->access = ACCESS_MODULE;
}

static void resolve_instance_load(AttributeCache *cache, Type *type, Value name) {
    if (!has_usual_attributes(type) || !starts_with_usual_lookup(type, &object_type)) return;
    Value found = type_lookup_peek(type, name);
    if (found && type_of(found)->descriptor_set) return resolve_data_descriptor(cache, type, found);
    const Shape *shape = shape_of(cache);
    if (shape && shape->is_dict) {
        bool is_method = found && has_type_flag(found, TYPE_METHOD_DESCRIPTOR);
        return use_value(cache, is_method ? ACCESS_DICT_OR_METHOD : ACCESS_DICT, found);
    }
    int slot = shape ? shape_find(shape, name) : -1;
    if (slot < 0 && found) resolve_class_attribute(cache, type, name, found, true);
    if (slot >= 0) use_offset(cache, ACCESS_SLOT, slot_offset(cache, slot));
}

static void resolve_load(AttributeCache *cache, Value owner, Value name) {
    Type *type = type_of(owner);
    if (type->flags & TYPE_IS_TYPE) return resolve_on_class(cache, as_type(owner), name);
    if (type == &module_type) return resolve_on_module(cache, owner, name);
    resolve_instance_load(cache, type, name);
}

static void resolve_instance_store(AttributeCache *cache, Type *type, Value name) {
    if (type->set_attribute != object_set_attribute ||
        type->flags & (TYPE_IS_TYPE | TYPE_IS_MODULE) || !has_usual_attributes(type))
        return;
    Value found = type_lookup_peek(type, name);
    if (found && is_plain_member(found, type) && ((MemberDescriptor *)found)->member.writable)
        return use_offset(cache, ACCESS_MEMBER, ((MemberDescriptor *)found)->member.offset);
    if (found && has_type(found, &property_type)) return use_value(cache, ACCESS_PROPERTY, found);
    if (found && has_type_flag(found, TYPE_HEAP) && type_of(found)->descriptor_set)
        return use_value(cache, ACCESS_PYTHON_DESCRIPTOR, found);
    Shape *shape = shape_of(cache);
    if (!shape || (found && type_of(found)->descriptor_set)) return;
    if (shape->is_dict) return use_offset(cache, ACCESS_DICT, 0);
    int slot = shape_find(shape, name);
    if (slot >= 0) return use_offset(cache, ACCESS_SLOT, slot_offset(cache, slot));
    cache->next_shape = shape_extended(shape, name);
    if (cache->next_shape) cache->access = ACCESS_NEW_SLOT;
}

static void resolve_store(AttributeCache *cache, Value owner, Value name) {
    resolve_instance_store(cache, type_of(owner), name);
}

AttributeCache attribute_cache_for_shape(Type *type, Shape *shape, Value name, bool stores) {
    AttributeCache cache = {.attributes_offset = (uint16_t)type->attributes_offset,
                            .layout = (uintptr_t)shape};
    if (type->attributes_offset <= UINT16_MAX)
        (stores ? resolve_instance_store : resolve_instance_load)(&cache, type, name);
    return cache;
}

/* Gives the owner the versions that a cache compares. False if that cannot be done. */
static bool prepare_versions(Value owner) {
    Type *type = type_of(owner);
    if (!type_version(type) || type->attributes_offset > UINT16_MAX) return false;
    if (type->flags & TYPE_IS_TYPE) return !type->attributes_offset && type_version(as_type(owner));
    if (type == &module_type)
        return module_dict_peek(owner) && dict_version(module_dict_peek(owner));
    return true;
}

static const AttributeCache *find_or_resolve(SharedCache *table, Value owner, Value name,
                                             void (*resolve)(AttributeCache *, Value, Value)) {
    static const AttributeCache general = {.access = ACCESS_GENERAL};
    const AttributeCache *known = shared_cache_find(table, owner, name);
    if (known) return known;
    if (!prepare_versions(owner)) return &general;
    const Type *type = type_of(owner);
    AttributeCache cache = {.version = type->version,
                            .attributes_offset = (uint16_t)type->attributes_offset,
                            .layout = owner_layout(owner, type)};
    resolve(&cache, owner, name);
    SharedCache *entry = &table[shared_cache_index(cache.version, cache.layout, name)];
    entry->cache = cache;
    replace(&entry->name, name);
    return &entry->cache;
}

const AttributeCache *attribute_cache_for_load(Value owner, Value name) {
    return find_or_resolve(shared_loads, owner, name, resolve_load);
}

const AttributeCache *attribute_cache_for_store(Value owner, Value name) {
    return find_or_resolve(shared_stores, owner, name, resolve_store);
}
