/* Classes made at run time. */
#pragma once

#include "pyvm/objects/containers/dict/dict.h"

/* One entry in the list of a base's subclasses. It does not keep the subclass alive. */
typedef struct SubclassLink {
    Type *subclass;
    Type *base; /* owned, so that it outlasts the subclass even in a cleared cycle */
    struct SubclassLink *older, **place; /* `place` is the pointer that leads here */
} SubclassLink;

typedef struct HeapType {
    Type type;
    Value name, qualified_name;
    Value slot_names;    /* a sorted tuple of what this class's own __slots__ adds, or NULL */
    Value variables;     /* a dict whose keys are its class variables, or NULL; see below */
    SubclassLink *links; /* one for each base */
    ssize_t link_count;
    /* For `type_walk_family`: the last walk that came here, and how. */
    uint64_t last_walk;
    SubclassLink *entered_by;
} HeapType;

static inline HeapType *as_heap_type(Type *type) {
    assert(type->flags & TYPE_HEAP);
    return (HeapType *)type;
}

/* type.__new__(metaclass, name, bases, namespace), for a str, a tuple and a dict. The keywords, a
 * dict or NULL, go to __init_subclass__. */
Value class_new(Type *metaclass, Value name, Value bases, Value namespace, Value keywords);

/* Runs a class body's function with a namespace as its locals. */
typedef Value (*BodyRunner)(Value function, Value namespace);
/* All of `__build_class__(function, name, *bases, **keywords)`. */
Value class_build(const Call *call, BodyRunner run_body);

/* The most derived of a metaclass and those of a tuple of bases. Raises TypeError on a conflict. */
Type *metaclass_calculate_peek(Type *metaclass, Value bases);
/* __bases__, a tuple. NULL if making it fails. */
Value type_bases_peek(Type *type);
/* Changes an entry of a class's dict, or with a NULL value deletes it, and keeps slots and caches
 * in step: 1, 0 if there was none to delete, or -1 on failure. */
int type_store(Type *type, Value name, Value value);
/* An attribute whose plain value has been replaced by another, as a counter's is, becomes a class
 * variable: it then changes without the class losing its version, so nothing may cache its value.
 * Given what a lookup found, returns the entry of such an attribute, which stays in place while the
 * version holds, or NULL for any other. */
DictEntry *class_variable_entry(Type *type, Value name, Value found);
/* __subclasses__(). */
Value type_subclasses(Type *type);
/* Sets the TYPE_MATCH_SEQUENCE or TYPE_MATCH_MAPPING flag of a heap type and its subclasses. */
void type_set_match_kind(Type *type, uint32_t kind);

/* Whether calling the class makes a plain instance by `object_new` and then calls its __init__.
 * That holds while its version does. */
bool type_has_plain_new(Type *type);
