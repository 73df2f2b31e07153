/* The layout of a class's instances: which base it extends, its __slots__, and how many attributes
 * to make room for. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/lifecycle/weakref.h"

enum { OPTIONAL_PARTS = TYPE_ATTRIBUTES | TYPE_WEAKREFS, UNKNOWN_CAPACITY = 4, ROOMY_CAPACITY = 7 };

static bool has_same_fields(const Type *left, const Type *right) {
    return left->size == right->size && left->measure == right->measure &&
           left->slot_count == right->slot_count;
}

/* A built-in type with a __dict__ counts as having one more field. */
static bool adds_fields(const Type *type) {
    if (!has_same_fields(type, type->base)) return true;
    return !(type->flags & TYPE_HEAP) && (type->flags ^ type->base->flags) & TYPE_ATTRIBUTES;
}

const Type *layout_owner(const Type *type) {
    while (type->base && !adds_fields(type))
        type = type->base;
    return type;
}

Type *layout_base_peek(Value bases) {
    Type *best = NULL;
    for (ssize_t index = 0; index < tuple_length(bases); index++) {
        if (!is_type(tuple_peek(bases, index)))
            return raise_error(TypeError, "bases must be types");
        Type *base = as_type(tuple_peek(bases, index));
        if (!(base->flags & TYPE_BASE))
            return raise_error(TypeError, "type '%s' is not an acceptable base type", base->name);
        if (best && type_extends(best, layout_owner(base))) continue;
        if (best && !type_extends(base, layout_owner(best)))
            return raise_error(TypeError, "multiple bases have instance lay-out conflict");
        best = base;
    }
    return best;
}

static bool has_same_layout(const Type *left, const Type *right) {
    return has_same_fields(left, right) &&
           !((left->flags ^ right->flags) & (OPTIONAL_PARTS | TYPE_COLLECTED));
}

static bool adds_same_slots(const Type *left, const Type *right) {
    if (!(left->flags & right->flags & TYPE_HEAP) || !has_same_layout(left, right)) return false;
    if (left->base != right->base) return false;
    Value names = ((const HeapType *)left)->slot_names;
    return !names || value_equal(names, ((const HeapType *)right)->slot_names) > 0;
}

static const Type *first_with_layout(const Type *type) {
    while (type->base && has_same_layout(type, type->base))
        type = type->base;
    return type;
}

bool layout_check_exchange(const Type *old_class, const Type *new_class, const char *attribute) {
    if ((old_class->flags ^ new_class->flags) & TYPE_COLLECTED)
        return raise_error(TypeError, "%s assignment: '%s' deallocator differs from '%s'",
                           attribute, new_class->name, old_class->name);
    const Type *old_root = first_with_layout(old_class), *new_root = first_with_layout(new_class);
    if (old_root == new_root || adds_same_slots(old_root, new_root)) return true;
    return raise_error(TypeError, "%s assignment: '%s' object layout differs from '%s'", attribute,
                       new_class->name, old_class->name);
}

/* Python forbids __slots__ and weak references for subclasses of int, tuple, bytes and type. */
static bool has_items(const Type *type) {
    return type->flags & (TYPE_IS_INT | TYPE_IS_TUPLE | TYPE_IS_BYTES | TYPE_IS_TYPE);
}

static uint32_t parts_that_can_be_added(const Type *base) {
    uint32_t parts = OPTIONAL_PARTS & ~base->flags;
    if (base->own_dict_peek) parts &= ~TYPE_ATTRIBUTES;
    return has_items(base) ? parts & ~TYPE_WEAKREFS : parts;
}

static Value private_name(Value class_name, Value name) {
    ssize_t length = str_length(name), start = 0;
    bool is_private =
        length > 2 && str_character(name, 0) == '_' && str_character(name, 1) == '_' &&
        !(str_character(name, length - 1) == '_' && str_character(name, length - 2) == '_');
    while (start < str_length(class_name) && str_character(class_name, start) == '_')
        start++;
    if (!is_private || start == str_length(class_name)) return retain(name);
    OWNED Value stem = str_substring(class_name, start, str_length(class_name));
    return stem ? str_printf("_%U%U", stem, name) : FAILURE;
}

static bool request_part(uint32_t part, const Type *base, uint32_t *parts, const char *refusal) {
    if (*parts & part || !(parts_that_can_be_added(base) & part))
        return raise_error(TypeError, "%s", refusal);
    *parts |= part;
    return true;
}

static bool read_slot(Type *type, Value item, Value names, uint32_t *parts) {
    if (!is_str(item))
        return raise_error(TypeError, "__slots__ items must be strings, not '%T'", item);
    if (!str_is_identifier(item)) return raise_error(TypeError, "__slots__ must be identifiers");
    if (str_equal(item, NAME(__dict__)))
        return request_part(TYPE_ATTRIBUTES, type->base, parts,
                            "__dict__ slot disallowed: we already got one");
    if (str_equal(item, NAME(__weakref__)))
        return request_part(TYPE_WEAKREFS, type->base, parts,
                            "__weakref__ slot disallowed: we already got one");
    OWNED Value name = private_name(as_heap_type(type)->name, item);
    if (!name || !(name = str_intern_steal(name))) return false;
    bool is_consumed = name == NAME(__qualname__) || name == NAME(__classcell__) ||
                       name == NAME(__classdictcell__);
    if (!is_consumed && dict_peek_name(type->dict, name))
        return raise_error(ValueError, "%R in __slots__ conflicts with class variable", name);
    return list_append(names, name);
}

static bool read_slots(Type *type, Value slots, uint32_t *parts) {
    OWNED Value items = is_str(slots) ? TUPLE(slots) : tuple_from_iterable(slots);
    OWNED Value names = list_new(0);
    if (!items || !names) return false;
    if (tuple_length(items) > 0 && has_items(type->base))
        return raise_error(TypeError, "nonempty __slots__ not supported for subtype of '%s'",
                           type->base->name);
    for (ssize_t index = 0; index < tuple_length(items); index++)
        if (!read_slot(type, tuple_peek(items, index), names, parts)) return false;
    for (ssize_t index = 0; index < tuple_length(type->bases); index++)
        *parts |=
            as_type(tuple_peek(type->bases, index))->flags & parts_that_can_be_added(type->base);
    if (list_length(names) == 0) return true;
    return list_sort(names, NULL, false) &&
           (as_heap_type(type)->slot_names = tuple_from_iterable(names));
}

static bool add_slot_descriptor(Type *type, Value name) {
    size_t offset = type->slot_count++ * sizeof(Value);
    if (!type->measure) offset += round_to_word(type->size);
    MemberDef member = {NULL, offset, MEMBER_REQUIRED_VALUE, .writable = true};
    OWNED Value descriptor = member_descriptor_new(type, name, &member);
    if (!descriptor) return false;
    ((MemberDescriptor *)descriptor)->after_variable_part = type->measure != NULL;
    OWNED Value kept = dict_set_default(type->dict, name, descriptor);
    return kept != NULL;
}

static Value first_weak_reference(Value self) {
    return retain_or_none(as_value(weakref_first_peek(self)));
}

static bool add_part_descriptors(Type *type, uint32_t parts) {
    static const PropertyDef dict = {"__dict__", attributes_dict, attributes_set_dict,
                                     "dictionary for instance variables"};
    static const PropertyDef weak = {"__weakref__", first_weak_reference, NULL,
                                     "list of weak references to the object"};
    return (!(parts & TYPE_ATTRIBUTES) || computed_descriptor_add(type, type->dict, &dict)) &&
           (!(parts & TYPE_WEAKREFS) || computed_descriptor_add(type, type->dict, &weak));
}

bool layout_define(Type *type) {
    OWNED Value slots = retain_optional(dict_peek_name(type->dict, NAME(__slots__)));
    uint32_t parts = slots ? 0 : parts_that_can_be_added(type->base);
    if (slots && !read_slots(type, slots, &parts)) return false;
    type->flags |= parts;
    type->slot_count = type->base->slot_count;
    Value names = as_heap_type(type)->slot_names;
    for (ssize_t index = 0; names && index < tuple_length(names); index++)
        if (!add_slot_descriptor(type, tuple_peek(names, index))) return false;
    if (type->flags & TYPE_ATTRIBUTES && !type->measure)
        type->attributes_offset =
            (uint32_t)(round_to_word(type->size) + type->slot_count * sizeof(Value));
    return add_part_descriptors(type, parts);
}

/* Adds the names that a class assigns through `self`, or annotates, to a dict used as a set. */
static bool collect_expected_names(const Type *class, Value names) {
    if (!(class->flags & TYPE_HEAP) || !class->dict) return true;
    Value assigned = dict_peek_name(class->dict, NAME(__static_attributes__));
    if (assigned && is_tuple(assigned) && tuple_length(assigned) > 0) {
        for (ssize_t index = 0; index < tuple_length(assigned); index++) {
            Value name = tuple_peek(assigned, index);
            if (is_exact_str(name) && !dict_set(names, name, NONE)) return false;
        }
        return true;
    }
    Value annotations = dict_peek_name(class->dict, NAME(__annotations__));
    DictEntry entry;
    if (annotations && is_dict(annotations))
        for (ssize_t position = 0; dict_next(annotations, &position, &entry);)
            if (is_exact_str(entry.key) && !dict_set(names, entry.key, NONE)) return false;
    return true;
}

bool layout_choose_capacity(Type *type) {
    if (!(type->flags & TYPE_ATTRIBUTES)) return true;
    OWNED Value names = dict_new();
    if (!names) return false;
    for (ssize_t index = 0; index < tuple_length(type->mro); index++)
        if (!collect_expected_names(as_type(tuple_peek(type->mro, index)), names)) return false;
    ssize_t capacity = dict_length(names);
    /* A class with many attributes tends to get one or two more from outside its methods. */
    if (capacity >= ROOMY_CAPACITY) capacity += capacity / 4;
    if (capacity == 0)
        capacity = type->native_base == &object_type && !type->slot_count ? UNKNOWN_CAPACITY : 1;
    Shape *root = shape_new_root(capacity > INT16_MAX ? INT16_MAX : (int)capacity);
    if (!root) return raise_memory_error();
    type->root_shape = root;
    return true;
}
