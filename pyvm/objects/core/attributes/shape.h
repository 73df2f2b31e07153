/* Instance attributes.
 *
 * An instance keeps its attributes' values in slots of its own, and its shape says which name is
 * in which slot. Instances that got the same names in the same order share a shape. Shapes belong
 * to one class and live as long as it does, so a cache that has checked the class's version may
 * compare shapes by address. Dict shapes, and the first shapes of built-in types, are shared by all
 * classes and are never freed.
 *
 * An instance that outgrows its slots or its class's shapes, or has its __dict__ taken, gets a
 * dict shape: slot 0 then holds an ordinary dict. A class whose instances overflow starts later
 * ones with more slots. Once nothing else holds the dict, a slow access moves the values back. */
#pragma once

#include "pyvm/objects/core/type.h"

struct Shape {
    uint16_t count;    /* slots in use; the rest are uninitialised. 1 for a dict shape. */
    uint16_t capacity; /* at least 1 */
    bool is_dict;
    uint8_t child_count;
    uint16_t tree_size; /* in a root, how many shapes descend from it */
    Value name;         /* interned; of slot `count - 1` */
    uint64_t name_bits; /* a bit for the hash of each name, which settles most misses at once */
    Shape *parent;
    Shape *first_child, *next_sibling;
};

enum { MOST_INLINE_ATTRIBUTES = 64 };

/* The root shape of every built-in type. */
extern Shape shared_root_shape;

/* NULL, with nothing raised, if memory runs out. */
Shape *shape_new_root(int capacity);
/* Frees all the shapes of a class, given its `root_shape`. */
void shape_free_trees(Shape *shape);

typedef struct Attributes {
    Shape *shape;
    Value slots[];
} Attributes;

static inline size_t round_to_word(size_t size) {
    return (size + sizeof(Value) - 1) & ~(sizeof(Value) - 1);
}

/* The bytes that follow the built-in part of a new instance. */
static inline size_t type_extra_size(const Type *type) {
    size_t words = type->slot_count;
    if (type->flags & TYPE_ATTRIBUTES) words += 1 + (size_t)type->root_shape->capacity;
    return words * sizeof(Value);
}

/* The `slot_count` values of an object's __slots__, each NULL while it is unset. */
static inline Value *object_slots(Value value) {
    const Type *type = as_object(value)->type;
    size_t size = type->measure ? type->measure(value) : type->size;
    return (Value *)((char *)value + round_to_word(size));
}

/* NULL if the value's type lacks TYPE_ATTRIBUTES. */
static inline Attributes *attributes_of(Value value) {
    const Type *type = type_of(value);
    if (LIKELY(type->attributes_offset))
        return (Attributes *)((char *)value + type->attributes_offset);
    if (!(type->flags & TYPE_ATTRIBUTES)) return NULL;
    return (Attributes *)(object_slots(value) + type->slot_count);
}

/* The start of an object's life cycle and its end. Cleared attributes are empty and usable. */
static inline void attributes_initialize(Attributes *attributes, const Type *type) {
    attributes->shape = type->root_shape;
}

void attributes_clear(Attributes *attributes);

/* The slot of an interned name, or -1. */
int shape_find(const Shape *shape, Value name);
/* The shape after adding an interned name that it lacks; NULL, with nothing raised, if an instance
 * has to change to a dict shape for that. */
Shape *shape_extended(Shape *shape, Value name);

/* An instance's own attribute, whatever its class defines; NULL if absent. Never raises. */
Value attributes_peek(const Attributes *attributes, Value name);
/* Stores one, or with a NULL value deletes it: 1, 0 if there was none to delete, -1 on failure. */
int attributes_store(Value instance, Value name, Value value);
/* A copy of __dict__ that leaves the instance as it is. */
Value attributes_snapshot(Value value);

/* Changes to a dict shape, and lends the dict. */
Value attributes_as_dict_peek(Attributes *attributes);
/* The instance's live __dict__. */
Value attributes_dict(Value value);
/* Moves the values of a dict shape back into slots, if that cannot be observed. */
void attributes_try_inline(Value value);

/* The __dict__ attribute, for a built-in type's table of properties. */
bool attributes_set_dict(Value value, Value dict);
#define DICT_PROPERTY                                                                              \
    { "__dict__", attributes_dict, attributes_set_dict }
