/* The graph of classes: MROs, layouts and lists of subclasses. For the object model's own use. */
#pragma once

#include "pyvm/objects/core/classes/class.h"

/* `type_lookup_peek` without the cache, and blind to keys that are not str: no Python code runs. */
Value type_search_peek(Type *type, Value name);
/* From a place in an MRO onwards. Here a key of any type may claim to equal the name. */
Value mro_search_peek(Value mro, ssize_t start, Value name);
/* Whether a type is the ancestor or takes its layout from it, whatever its MRO says. */
static inline bool type_extends(const Type *type, const Type *ancestor) {
    while (type && type != ancestor)
        type = type->base;
    return type != NULL;
}

/* Copies the slots and flags that a type leaves empty from its base. */
void type_inherit(Type *type);
/* Caches assume that a class attribute stays the kind of descriptor it is, or stays none. This
 * takes every class's version, for when that changes; the rare `Cls.__get__ = ...` is the cause. */
void types_modified_all(void);

static inline int descriptor_kind(const Type *type) {
    return (type->descriptor_get != NULL) + 2 * (type->descriptor_set != NULL);
}

/* Appends the built-in types whose base this is. */
MUST_USE bool type_list_builtin_subclasses(const Type *base, Value list);

/* type.mro(), as a tuple. */
Value mro_linearize(Type *type);
/* The mro() of the class's metaclass, or NULL if that is type's. */
Value custom_mro_method_peek(const Type *type);
/* Sets a heap type's MRO by its metaclass's mro(). 1, 0 if that changed the bases and so has set
 * one already, or -1 on failure. */
int mro_install(Type *type);

/* Which of a tuple of bases a class must take its layout from. */
Type *layout_base_peek(Value bases);
/* The most basic class whose instances have the same fields. */
const Type *layout_owner(const Type *type);
/* Whether an instance of one class can become one of the other, for assignment to `attribute`. */
MUST_USE bool layout_check_exchange(const Type *old_class, const Type *new_class,
                                    const char *attribute);
/* Works out a new heap type's layout from its base and __slots__, and adds their descriptors. */
MUST_USE bool layout_define(Type *type);
/* Gives it a root shape, once it has an MRO. */
MUST_USE bool layout_choose_capacity(Type *type);

/* Enters a heap type in the lists of its present bases, and in no others. */
MUST_USE bool subclass_link(Type *type);
void subclass_unlink(Type *type);
/* Calls `enter` once for the class and for each subclass of those for which it returns true, with
 * no recursion and no memory. It must not run Python code, or start another walk. */
void type_walk_family(Type *root, bool (*enter)(Type *, void *), void *context);
MUST_USE bool type_set_bases(Value self, Value bases);

/* The `call` slot of classes, and the __new__ in the dict of a built-in type. */
Value class_call(Value self, const Call *call);
Value builtin_new_function(Type *owner);
bool is_builtin_new(Value function);
/* The bodies of object.__new__ and object.__init__. */
Value object_create(Value class, const Arg *args);
Value object_initialize(Value self, const Arg *args);
/* The bodies of object.__reduce__, __reduce_ex__ and __getstate__, and of the two __dir__. */
Value object_reduce(Value self, const Arg *args);
Value object_reduce_ex(Value self, const Arg *args);
Value object_getstate(Value self, const Arg *args);
Value object_dir(Value self, const Arg *args);
Value class_dir(Value self, const Arg *args);

/* Makes a str the name of a heap type. */
MUST_USE bool type_rename(Type *type, Value name);
extern const PropertyDef type_properties[];
