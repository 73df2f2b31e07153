/* weakref.ref, and the lists of references. A list starts with the plain reference and the plain
 * proxy, which have no callback and are shared; the others follow, newest first. */
#include "pyvm/objects/lifecycle/weakref.h"

#include "pyvm/memory/address_table.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/lifecycle/lifecycle.h"

static AddressTable first_references;

static WeakRef *as_weakref(Value value) {
    return (WeakRef *)value;
}

WeakRef *weakref_first_peek(Value referent) {
    return address_table_get(&first_references, referent);
}

/* Cannot fail for an object that already has a list. */
static bool set_first(Object *referent, WeakRef *first) {
    if (!first)
        address_table_remove(&first_references, referent);
    else if (!address_table_set(&first_references, referent, first))
        return false;
    if (is_immortal(referent)) return true;
    uint8_t *state = collector_state(referent);
    *state = first ? *state | STATE_WEAKLY_REFERENCED : *state & ~STATE_WEAKLY_REFERENCED;
    return true;
}

/* Lower ranks come first in a list. */
typedef enum { RANK_PLAIN_REFERENCE, RANK_PLAIN_PROXY, RANK_OTHER } Rank;

static Rank rank_of(const Type *type, Value callback) {
    if (callback || type->base != &object_type) return RANK_OTHER;
    return type == &weakref_type ? RANK_PLAIN_REFERENCE : RANK_PLAIN_PROXY;
}

Value weakref_of_type(Type *type, Value referent, Value callback) {
    if (!has_type_flag(referent, TYPE_WEAKREFS))
        return raise_error(TypeError, "cannot create weak reference to '%T' object", referent);
    if (callback == NONE) callback = NULL;
    Rank rank = rank_of(type, callback);
    WeakRef *previous = NULL, *next = weakref_first_peek(referent);
    for (; next && rank_of(next->header.type, next->callback) < rank; next = next->next)
        previous = next;
    if (rank != RANK_OTHER && next && next->header.type == type && !next->callback &&
        next->header.count > 0)
        return retain_object(next);

    OWNED WeakRef *self = object_new(type);
    if (!self || (!previous && !set_first(as_object(referent), self))) return FAILURE;
    self->callback = retain_optional(callback);
    self->referent = as_object(referent);
    self->hash = -1;
    self->previous = previous;
    self->next = next;
    if (previous) previous->next = self;
    if (next) next->previous = self;
    return as_value(take(&self));
}

Value weakref_new(Value referent, Value callback) {
    return weakref_of_type(&weakref_type, referent, callback);
}

void weakref_disconnect(WeakRef *reference) {
    Object *referent = take(&reference->referent);
    if (!referent) return;
    WeakRef *next = take(&reference->next), *previous = take(&reference->previous);
    if (next) next->previous = previous;
    if (previous)
        previous->next = next;
    else
        set_first(referent, next);
}

void weakref_clear(Value self) {
    weakref_disconnect(as_weakref(self));
}

WeakRef **weakrefs_detach(Object *referent, WeakRef **end) {
    WeakRef *next = weakref_first_peek(as_value(referent));
    set_first(referent, NULL);
    while (next) {
        WeakRef *reference = next;
        next = take(&reference->next);
        reference->previous = NULL;
        reference->referent = NULL;
        if (!reference->callback || reference->header.count == 0) continue;
        *end = retain_object(reference);
        end = &reference->next;
    }
    return end;
}

void weakrefs_notify(WeakRef *chain) {
    if (chain) side_effects_begin();
    Value pending = error_take();
    while (chain) {
        OWNED Value reference = as_value(chain);
        OWNED Value callback = take(&chain->callback);
        chain = take(&chain->next);
        release(value_call(callback, ARGUMENTS(reference)));
        if (error_pending()) report_unraisable(callback, NULL);
    }
    error_restore_steal(pending);
}

/* A subclass's __init__ may take keywords, so __new__ lets them pass. */
static bool check_argument_count(const char *method, const Call *call) {
    if (call->count < 1)
        return raise_error(TypeError, "%s expected at least 1 argument, got 0", method);
    if (call->count > 2)
        return raise_error(TypeError, "%s expected at most 2 arguments, got %zd", method,
                           call->count);
    return true;
}

static Value weakref_create(Value type, const Arg *args) {
    const Call *call = args[0].rest;
    if (!check_argument_count("__new__", call)) return FAILURE;
    return weakref_of_type(as_type(type), call->items[0], call->count > 1 ? call->items[1] : NULL);
}

static Value weakref_initialize(Value self, const Arg *args) {
    if (args[0].rest->keywords) return raise_error(TypeError, "ref() takes no keyword arguments");
    return none_or_failure(check_argument_count("__init__", args[0].rest));
}

static Value weakref_construct(const Call *call) {
    if (call->keywords || call->count < 1 || call->count > 2) return NOT_IMPLEMENTED;
    return weakref_new(call->items[0], call->count > 1 ? call->items[1] : NULL);
}

static Value weakref_call(Value self, const Call *call) {
    if (call->keywords) return raise_error(TypeError, "weakref() takes no keyword arguments");
    if (call->count)
        return raise_error(TypeError, "weakref expected 0 arguments, got %zd", call->count);
    return retain_or_none(weakref_peek(self));
}

static int64_t weakref_hash(Value self) {
    if (as_weakref(self)->hash != -1) return as_weakref(self)->hash;
    OWNED Value referent = retain_optional(weakref_peek(self));
    if (!referent) raise_error(TypeError, "weak object has gone away");
    if (!referent || !stack_has_room(" while hashing")) return -1;
    return as_weakref(self)->hash = value_hash(referent);
}

static Value weakref_compare(Value self, Value other, Relation relation) {
    if (!relation_is_equality(relation) || !is_instance(other, &weakref_type))
        return NOT_IMPLEMENTED;
    OWNED Value left = retain_optional(weakref_peek(self));
    OWNED Value right = retain_optional(weakref_peek(other));
    if (!left || !right) return equality_outcome(relation, self == other);
    return value_compare(left, right, relation);
}

static Value weakref_repr(Value self) {
    OWNED Value referent = retain_optional(weakref_peek(self));
    if (!referent) return str_printf("<weakref at %p; dead>", self);
    OWNED Value name = value_find_special(referent, NAME(__name__));
    OWNED Value class_name = error_pending() ? NULL : type_full_name(type_of(referent));
    if (!class_name) return FAILURE;
    if (!name || !is_str(name))
        return str_printf("<weakref at %p; to '%U' at %p>", self, class_name, referent);
    return str_printf("<weakref at %p; to '%U' at %p (%U)>", self, class_name, referent, name);
}

static const NativeDef weakref_methods[] = {
    {"__new__(...)", weakref_create},
    {"__init__(...)", weakref_initialize},
    CLASS_GETITEM_METHOD,
    {0},
};

static const MemberDef weakref_members[] = {
    {"__callback__", offsetof(WeakRef, callback), MEMBER_VALUE},
    {0},
};

DEFINE_TYPE(weakref_type) = {
    TYPE_HEADER("weakref.ReferenceType"),
    .doc = "A reference that does not keep its object alive; call it to get the object or None.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(WeakRef),
    .references = FIELDS(WeakRef, callback, callback),
    .clear = weakref_clear,
    .repr = weakref_repr,
    .hash = weakref_hash,
    .compare = weakref_compare,
    .call = weakref_call,
    .construct = weakref_construct,
    .methods = weakref_methods,
    .members = weakref_members,
};
