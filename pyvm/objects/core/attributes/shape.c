/* Shapes, and the moves of an instance's attributes between its slots and a dict.
 *
 * A class has one tree of shapes for each capacity that its instances have had; the roots are
 * chained by `next_sibling`, newest first. Trees are bounded, so that a program which makes up
 * attribute names gets dicts rather than ever more shapes. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/mapping_proxy.h"
#include "pyvm/objects/core/attributes/attribute.h"

enum { MOST_CHILDREN = 24, MOST_SHAPES_IN_TREE = 1024, MOST_LEARNED_SLOTS = 32 };

Shape shared_root_shape = {.capacity = 1};

static Shape *dict_shape(int capacity) {
    static Shape shapes[MOST_INLINE_ATTRIBUTES + 1];
    shapes[capacity] = (Shape){.count = 1, .capacity = (uint16_t)capacity, .is_dict = true};
    return &shapes[capacity];
}

static ALWAYS_INLINE uint64_t name_bit(Value name) {
    return (uint64_t)1 << (as_str(name)->hash & 63);
}

int shape_find(const Shape *shape, Value name) {
    for (uint64_t bit = name_bit(name); shape->name_bits & bit; shape = shape->parent)
        if (shape->name == name) return shape->count - 1;
    return -1;
}

/* Lacking a shape only costs speed, so a failed allocation is not an error here. */
static Shape *shape_new(Shape contents) {
    Shape *shape = memory_allocate(sizeof(Shape));
    if (shape)
        *shape = contents;
    else
        error_clear();
    return shape;
}

static NOINLINE Shape *shape_add_child(Shape *shape, Value name) {
    Shape *root = shape;
    while (root->parent)
        root = root->parent;
    if (shape->child_count == MOST_CHILDREN || root->tree_size == MOST_SHAPES_IN_TREE) return NULL;
    Shape *child = shape_new((Shape){.count = shape->count + 1,
                                     .capacity = shape->capacity,
                                     .name = name,
                                     .name_bits = shape->name_bits | name_bit(name),
                                     .parent = shape,
                                     .next_sibling = shape->first_child});
    if (!child) return NULL;
    retain(name);
    root->tree_size++;
    shape->child_count++;
    return shape->first_child = child;
}

Shape *shape_extended(Shape *shape, Value name) {
    if (shape->is_dict || shape->count == shape->capacity) return NULL;
    for (Shape *child = shape->first_child; child; child = child->next_sibling)
        if (child->name == name) return child;
    return shape_add_child(shape, name);
}

Shape *shape_new_root(int capacity) {
    if (capacity > MOST_INLINE_ATTRIBUTES) capacity = MOST_INLINE_ATTRIBUTES;
    return shape_new((Shape){.capacity = (uint16_t)capacity});
}

void shape_free_trees(Shape *shape) {
    while (shape) {
        Shape *sibling = shape->next_sibling;
        shape_free_trees(shape->first_child);
        release(shape->name);
        memory_free(shape);
        shape = sibling;
    }
}

static Shape *root_with_capacity(Type *type, int capacity) {
    for (Shape *root = type->root_shape; root; root = root->next_sibling)
        if (root->capacity == capacity) return root;
    Shape *root = type->flags & TYPE_HEAP ? shape_new_root(capacity) : NULL;
    if (!root) return NULL;
    root->next_sibling = type->root_shape->next_sibling;
    return type->root_shape->next_sibling = root;
}

static void learn_capacity(Type *type, ssize_t needed) {
    if (needed <= type->root_shape->capacity || needed > MOST_LEARNED_SLOTS) return;
    Shape *root = type->flags & TYPE_HEAP ? shape_new_root((int)needed) : NULL;
    if (!root) return;
    type_modified(type);
    root->next_sibling = type->root_shape;
    type->root_shape = root;
}

void attributes_clear(Attributes *attributes) {
    int count = attributes->shape->count;
    /* With this shape a finalizer can write to slot 0 only, which has been read by then. */
    attributes->shape = &shared_root_shape;
    for (int index = 0; index < count; index++)
        release_present(attributes->slots[index]);
}

static Value slots_as_dict(const Attributes *attributes) {
    Value pairs[2 * MOST_INLINE_ATTRIBUTES];
    for (const Shape *shape = attributes->shape; shape->parent; shape = shape->parent) {
        ssize_t index = shape->count - 1;
        pairs[2 * index] = shape->name;
        pairs[2 * index + 1] = attributes->slots[index];
    }
    return attributes->shape->count ? dict_from_pairs(pairs, attributes->shape->count) : dict_new();
}

/* Releases the old values only when the instance is whole again. */
static void adopt_dict_steal(Attributes *attributes, Value dict) {
    Value old[MOST_INLINE_ATTRIBUTES];
    int count = attributes->shape->count;
    memcpy(old, attributes->slots, (size_t)count * sizeof(Value));
    attributes->shape = dict_shape(attributes->shape->capacity);
    attributes->slots[0] = dict;
    for (int index = 0; index < count; index++)
        release_present(old[index]);
}

Value attributes_as_dict_peek(Attributes *attributes) {
    if (!attributes->shape->is_dict) {
        Value dict = slots_as_dict(attributes);
        if (!dict) return FAILURE;
        adopt_dict_steal(attributes, dict);
    }
    return attributes->slots[0];
}

static NOINLINE Value peek_by_text(const Attributes *attributes, Value name) {
    for (const Shape *shape = attributes->shape; shape->parent; shape = shape->parent)
        if (str_equal(shape->name, name)) return attributes->slots[shape->count - 1];
    return NULL;
}

Value attributes_peek(const Attributes *attributes, Value name) {
    if (attributes->shape->is_dict) return dict_peek_name(attributes->slots[0], name);
    if (UNLIKELY(!as_str(name)->is_interned)) return peek_by_text(attributes, name);
    int index = shape_find(attributes->shape, name);
    return index < 0 ? NULL : attributes->slots[index];
}

static NOINLINE int store_in_dict(Value instance, Value name, Value value) {
    OWNED Value dict = retain_optional(attributes_as_dict_peek(attributes_of(instance)));
    if (!dict) return -1;
    if (!value) return dict_pop(dict, name, NULL);
    if (!dict_set(dict, name, value)) return -1;
    learn_capacity(type_of(instance), dict_length(dict));
    return 1;
}

/* The shape with the same names in the same order, but for one. NULL if there can be none. */
static Shape *shape_without(Shape *shape, int index) {
    if (shape->count - 1 == index) return shape->parent;
    Shape *parent = shape_without(shape->parent, index);
    return parent ? shape_extended(parent, shape->name) : NULL;
}

static int delete_slot(Value instance, Value name, int index) {
    Attributes *attributes = attributes_of(instance);
    Shape *shape = shape_without(attributes->shape, index);
    if (!shape) return store_in_dict(instance, name, NULL);
    Value old = attributes->slots[index];
    for (; index < shape->count; index++)
        attributes->slots[index] = attributes->slots[index + 1];
    attributes->shape = shape;
    release_present(old);
    return 1;
}

int attributes_store(Value instance, Value name, Value value) {
    Attributes *attributes = attributes_of(instance);
    Shape *shape = attributes->shape;
    if (shape->is_dict || !as_str(name)->is_interned) return store_in_dict(instance, name, value);
    int index = shape_find(shape, name);
    if (!value) return index < 0 ? 0 : delete_slot(instance, name, index);
    if (index >= 0) {
        replace(&attributes->slots[index], value);
    } else {
        Shape *extended = shape_extended(shape, name);
        if (!extended) return store_in_dict(instance, name, value);
        attributes->slots[shape->count] = retain(value);
        attributes->shape = extended;
    }
    return 1;
}

Value attributes_snapshot(Value value) {
    const Attributes *attributes = attributes_of(value);
    return attributes->shape->is_dict ? dict_copy(attributes->slots[0]) : slots_as_dict(attributes);
}

Value attributes_dict(Value value) {
    Attributes *attributes = attributes_of(value);
    if (attributes) return retain_optional(attributes_as_dict_peek(attributes));
    if (!type_of(value)->own_dict_peek)
        return raise_error(AttributeError, "This object has no __dict__");
    Value dict = type_of(value)->own_dict_peek(value);
    return dict && is_type(value) ? mapping_proxy_new(dict) : retain_optional(dict);
}

bool attributes_set_dict(Value value, Value dict) {
    Attributes *attributes = attributes_of(value);
    if (!attributes)
        return raise_error(AttributeError, "attribute '__dict__' of '%T' objects is not writable",
                           value);
    if (!dict && type_of(value)->native_base->flags & TYPE_ATTRIBUTES)
        return raise_error(TypeError, "cannot delete __dict__");
    if (dict && !is_dict(dict))
        return raise_error(TypeError, "__dict__ must be set to a dictionary, not a '%T'", dict);
    dict = dict ? retain(dict) : dict_new();
    if (dict) adopt_dict_steal(attributes, dict);
    return dict != NULL;
}

/* NULL if the keys do not fit a shape. */
static Shape *shape_of_keys(Shape *shape, Value dict) {
    DictEntry entry;
    for (ssize_t position = 0; shape && dict_next(dict, &position, &entry);) {
        if (!is_exact_str(entry.key)) return NULL;
        OWNED Value name = attribute_name_interned(entry.key);
        if (!name) error_clear();
        shape = name ? shape_extended(shape, name) : NULL;
    }
    return shape;
}

void attributes_try_inline(Value value) {
    Attributes *attributes = attributes_of(value);
    if (!attributes || !attributes->shape->is_dict) return;
    Value dict = attributes->slots[0];
    if (!has_type(dict, &dict_type) || as_object(dict)->count != 1) return;
    if (dict_length(dict) > attributes->shape->capacity) {
        learn_capacity(type_of(value), dict_length(dict));
        return;
    }
    Shape *root = root_with_capacity(type_of(value), attributes->shape->capacity);
    Shape *shape = shape_of_keys(root, dict);
    if (!shape) return;
    DictEntry entry;
    for (ssize_t position = 0, index = 0; dict_next(dict, &position, &entry); index++)
        attributes->slots[index] = retain(entry.value);
    attributes->shape = shape;
    release(dict);
}
