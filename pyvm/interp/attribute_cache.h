/* Remembers how an attribute of an object is reached, for all objects that look the same. */
#pragma once

#include "pyvm/objects/containers/dict/dict.h"
#include "pyvm/objects/core/attributes/shape.h"
#include "pyvm/objects/functions/module.h"

typedef enum {
    ACCESS_GENERAL,        /* no short cut */
    ACCESS_SLOT,           /* at `offset` in the instance */
    ACCESS_NEW_SLOT,       /* a store that gives the instance `next_shape` */
    ACCESS_MEMBER,         /* at `offset` in the instance, unless that is NULL */
    ACCESS_DICT,           /* in the instance's dict, or else by the general lookup */
    ACCESS_MODULE,         /* in `entry` */
    ACCESS_CONSTANT,       /* `value`, from the class */
    ACCESS_METHOD,         /* `value`, bound to the instance */
    ACCESS_CLASS_METHOD,   /* the function in the classmethod `value`, bound to the class */
    ACCESS_PROPERTY,       /* by the getter or setter of the property `value` */
    ACCESS_DESCRIPTOR,     /* by the built-in data descriptor `value`, which applies to the owner */
    ACCESS_CLASS_VARIABLE, /* in `entry`, of a class's dict */
    ACCESS_PYTHON_DESCRIPTOR, /* by the __get__ of `value`, whose class is a heap type */
    ACCESS_TUPLE_ITEM,        /* the one whose index is `offset`, if the tuple has so many */
    ACCESS_DICT_OR_METHOD,    /* as ACCESS_METHOD, unless the instance's dict has the name */
} Access;

/* What it points to is lent by the class, and lasts while the version does. */
typedef struct AttributeCache {
    uint32_t version; /* of the owner's type */
    uint8_t access;
    uint8_t misses;             /* for the step that holds this cache */
    uint16_t attributes_offset; /* of the owner's type */
    uintptr_t layout;           /* see `owner_layout` */
    union {
        size_t offset;
        Shape *next_shape;
        DictEntry *entry;
        Value value;
    };
} AttributeCache;

static ALWAYS_INLINE Attributes *attributes_at(Value owner, size_t offset) {
    return (Attributes *)((char *)owner + offset);
}

/* What, beside its type, decides where an owner's attributes are: an instance's shape, or the
 * version of a class or of a module's dict. */
static ALWAYS_INLINE uintptr_t owner_layout(Value owner, const Type *type) {
    if (LIKELY(type->attributes_offset))
        return (uintptr_t)attributes_at(owner, type->attributes_offset)->shape;
    if (type->flags & TYPE_IS_TYPE) return as_type(owner)->version;
    if (type == &module_type && module_dict_peek(owner))
        return as_dict(module_dict_peek(owner))->version;
    return 0;
}

/* Sites that see many classes share a table. It holds its names, lest their addresses be reused. */
typedef struct SharedCache {
    AttributeCache cache;
    Value name;
} SharedCache;

enum { SHARED_CACHE_SIZE = 2048 };
extern SharedCache shared_loads[SHARED_CACHE_SIZE], shared_stores[SHARED_CACHE_SIZE];

static ALWAYS_INLINE size_t shared_cache_index(uint32_t version, uintptr_t layout, Value name) {
    uint64_t mixed = (value_bits(name) + (layout << 7) + version) * 0x9E3779B97F4A7C15ULL;
    return mixed >> (64 - __builtin_ctz(SHARED_CACHE_SIZE));
}

/* NULL if the table does not know. */
static ALWAYS_INLINE const AttributeCache *shared_cache_find(const SharedCache *table, Value owner,
                                                             Value name) {
    const Type *type = type_of(owner);
    uintptr_t layout = owner_layout(owner, type);
    const SharedCache *entry = &table[shared_cache_index(type->version, layout, name)];
    bool hit = entry->name == name && entry->cache.version == type->version &&
               entry->cache.layout == layout;
    return hit ? &entry->cache : NULL;
}

/* These find out if need be. They run no Python code and never raise. The result is stale once
 * Python code has run. */
const AttributeCache *attribute_cache_for_load(Value owner, Value name);
const AttributeCache *attribute_cache_for_store(Value owner, Value name);
/* The same for any instance with this type and shape, which is neither a class nor a module. */
AttributeCache attribute_cache_for_shape(Type *type, Shape *shape, Value name, bool stores);
