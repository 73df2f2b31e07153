/* Weak references. An object has no field for them: a table beside the heap leads from its address
 * to the list of its references, and a bit of its collector state says whether to look there. */
#pragma once

#include "pyvm/objects/core/type.h"

/* A weakref.ref, or a proxy. */
typedef struct WeakRef {
    Object header;
    Value callback;                  /* may be NULL */
    Object *referent;                /* not owned; NULL once it has died */
    int64_t hash;                    /* -1 until asked for */
    struct WeakRef *next, *previous; /* the referent's others */
} WeakRef;

extern Type weakref_type, weak_proxy_type, weak_callable_proxy_type;

static inline bool is_weak_proxy(Value value) {
    return has_type(value, &weak_proxy_type) || has_type(value, &weak_callable_proxy_type);
}

/* `callback` may be NULL or None. */
Value weakref_new(Value referent, Value callback);
Value weak_proxy_new(Value referent, Value callback);

/* The referent of a reference or proxy, or NULL if it has died. Stale once Python code runs. */
static inline Value weakref_peek(Value reference) {
    Object *referent = ((WeakRef *)reference)->referent;
    return referent && referent->count > 0 ? as_value(referent) : NULL;
}

/* The head of the list of a value's weak references, or NULL: what __weakref__ gives. */
WeakRef *weakref_first_peek(Value referent);

/* Clears the weak references to an object, and appends those with a callback to a chain whose last
 * link is at `end`. Returns the new end. */
WeakRef **weakrefs_detach(Object *referent, WeakRef **end);
/* Runs the callbacks of such a chain, and releases it. */
void weakrefs_notify(WeakRef *chain);
/* Makes one reference dead without running its callback. */
void weakref_disconnect(WeakRef *reference);

/* For the proxy types: a reference of any of the three types, or of a subclass of the first. */
Value weakref_of_type(Type *type, Value referent, Value callback);
void weakref_clear(Value self);

/* Whether an object is any of those. */
static inline bool is_weak_reference(const Object *object) {
    return object->type->native_base->clear == weakref_clear;
}
