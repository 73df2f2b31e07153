/* super: attributes from the part of an MRO that follows a class. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/core/classes/instance_check.h"
#include "pyvm/objects/functions/descriptors.h"

typedef struct Super {
    Object header;
    Value owner;    /* the class after which the search starts */
    Value instance; /* NULL if unbound */
    Value searched; /* the class whose MRO is searched; NULL if unbound */
} Super;

static Super *as_super(Value value) {
    return (Super *)value;
}

static Value class_to_search(Value owner, Value instance) {
    if (is_type(instance) && type_is_subtype(as_type(instance), as_type(owner)))
        return retain(instance);
    if (is_instance(instance, as_type(owner))) return retain_object(type_of(instance));
    OWNED Value claimed = value_claimed_class(instance);
    if (!claimed || (is_type(claimed) && is_subtype(as_type(claimed), as_type(owner))))
        return take(&claimed);
    return raise_error(
        TypeError, "super(type, obj): obj (%s %s) is not an instance or subtype of type (%s).",
        is_type(instance) ? "type" : "instance of",
        (is_type(instance) ? as_type(instance) : type_of(instance))->name, as_type(owner)->name);
}

static Value search_after_peek(Type *searched, Type *owner, Value name) {
    if (!searched->mro && (searched->flags & TYPE_HEAP || !type_mro_peek(searched))) return NULL;
    for (ssize_t index = 0; index + 1 < tuple_length(searched->mro); index++)
        if (tuple_peek(searched->mro, index) == as_value(owner))
            return mro_search_peek(searched->mro, index + 1, name);
    return NULL;
}

/* Only descriptors are remembered: other values can be replaced without a new version. */
Value super_lookup_peek(Type *searched, Type *owner, Value name) {
    static struct Remembered {
        uint32_t version;
        const Type *owner;
        Value name, found; /* owned, and lent */
    } cache[256];
    uint32_t version = searched->version ? searched->version : type_version(searched);
    struct Remembered *entry =
        &cache[(version + (((uintptr_t)owner ^ value_bits(name)) >> 4)) % COUNT_OF(cache)];
    if (entry->version == version && entry->owner == owner && entry->name == name)
        return entry->found;
    Value found = search_after_peek(searched, owner, name);
    if (found && version && searched->version == version && as_str(name)->is_interned &&
        descriptor_kind(type_of(found))) {
        replace(&entry->name, name);
        *entry = (struct Remembered){version, owner, name, found};
    }
    return found;
}

/* NULL with nothing raised if no later class has the name. */
static Value find_inherited(const Super *view, Value name, bool *needs_self) {
    if (!view->searched || str_equal(name, NAME(__class__))) return NULL;
    OWNED Value searched = retain(view->searched);
    OWNED Value instance = view->instance == searched ? NULL : retain(view->instance);
    OWNED Value found =
        retain_optional(super_lookup_peek(as_type(searched), as_type(view->owner), name));
    if (!found || !type_of(found)->descriptor_get) return take(&found);
    if (needs_self && instance && has_type_flag(found, TYPE_METHOD_DESCRIPTOR)) {
        *needs_self = true;
        return take(&found);
    }
    return type_of(found)->descriptor_get(found, instance, searched);
}

static Value super_get_attribute(Value self, Value name) {
    Value result = find_inherited(as_super(self), name, NULL);
    return result || error_pending() ? result : object_get_attribute(self, name);
}

static bool check_owner(Value owner) {
    return is_type(owner) ||
           raise_error(TypeError, "super() argument 1 must be a type, not %T", owner);
}

Value super_get_method(Value owner, Value instance, Value name, bool *needs_self) {
    *needs_self = false;
    if (!check_owner(owner)) return FAILURE;
    if (instance != NONE) {
        OWNED Value searched = class_to_search(owner, instance);
        if (!searched) return FAILURE;
        Value result = find_inherited(&(Super){{0}, owner, instance, searched}, name, needs_self);
        if (result || error_pending()) return result;
    }
    OWNED Value view = value_call(as_value(&super_type), ARGUMENTS(owner, instance));
    return view ? object_get_attribute(view, name) : FAILURE;
}

static Value super_initialize(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->keywords) return raise_error(TypeError, "super() takes no keyword arguments");
    if (call->count > 2)
        return raise_error(TypeError, "super() expected at most 2 arguments, got %zd", call->count);
    Value lent_owner = call->count > 0 ? call->items[0] : NULL;
    Value lent_instance = call->count > 1 ? call->items[1] : NONE;
    if (!lent_owner && !current_super_arguments_peek(&lent_owner, &lent_instance)) return FAILURE;
    OWNED Value owner = retain(lent_owner);
    OWNED Value instance = lent_instance == NONE ? NULL : retain(lent_instance);
    OWNED Value searched = NULL;
    if (!check_owner(owner) || (instance && !(searched = class_to_search(owner, instance))))
        return FAILURE;
    /* Exchanged, so that the old values are released only when all three fields agree. */
    Super *view = as_super(self), old = *view;
    *view = (Super){view->header, owner, instance, searched};
    owner = old.owner;
    instance = old.instance;
    searched = old.searched;
    return NONE;
}

static Value super_get(Value self, Value instance, Value owner) {
    const Super *view = as_super(self);
    if (!instance || instance == NONE || view->instance || !view->owner) return retain(self);
    return value_call(as_value(type_of(self)), ARGUMENTS(view->owner, instance));
}

static Value super_repr(Value self) {
    const Super *view = as_super(self);
    const char *owner = view->owner ? as_type(view->owner)->name : "NULL";
    if (!view->searched) return str_printf("<super: <class '%s'>, NULL>", owner);
    return str_printf("<super: <class '%s'>, <%s object>>", owner, as_type(view->searched)->name);
}

static const NativeDef super_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(...)", super_initialize},
    {0},
};

static const MemberDef super_members[] = {
    {"__thisclass__", offsetof(Super, owner), .doc = "The class after which the search starts."},
    {"__self__", offsetof(Super, instance), .doc = "What methods are bound to, or None."},
    {"__self_class__", offsetof(Super, searched),
     .doc = "The class whose MRO is searched, or None."},
    {0},
};

DEFINE_TYPE(super_type) = {
    TYPE_HEADER("super"),
    .doc = "A view of an object that finds attributes in the classes after a given one.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(Super),
    .references = FIELDS(Super, owner, searched),
    .repr = super_repr,
    .get_attribute = super_get_attribute,
    .descriptor_get = super_get,
    .methods = super_methods,
    .members = super_members,
};
