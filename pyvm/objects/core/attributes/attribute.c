/* Getting and setting attributes: data descriptors, then the instance, then the class. */
#include "pyvm/objects/core/attributes/attribute.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"

bool attribute_name_check(Value name) {
    if (LIKELY(is_str(name))) return true;
    return raise_error(TypeError, "attribute name must be string, not '%T'", name);
}

/* Raises the AttributeError of a failed lookup, unless something is pending already. */
static void *raise_missing_attribute(Value self, Value name) {
    if (error_pending()) return FAILURE;
    return raise_attribute_error(self, name, "'%T' object has no attribute '%U'", self, name);
}

Value descriptor_bind(Value descriptor, Value instance) {
    const Type *type = type_of(descriptor);
    if (!type->descriptor_get) return retain(descriptor);
    if (!stack_has_room(" while getting an attribute")) return FAILURE;
    OWNED Value held = retain(descriptor);
    OWNED Value owner = retain_object(type_of(instance));
    return type->descriptor_get(held, instance, owner);
}

/* NULL if absent, or on failure. */
static ALWAYS_INLINE Value own_attribute(Value self, Value name) {
    const Attributes *attributes = attributes_of(self);
    if (attributes && !attributes->shape->is_dict)
        return retain_optional(attributes_peek(attributes, name));
    if (!attributes && !type_of(self)->own_dict_peek) return NULL;
    OWNED Value dict =
        retain_optional(attributes ? attributes->slots[0] : type_of(self)->own_dict_peek(self));
    return dict ? retain_optional(dict_peek(dict, name)) : NULL;
}

/* Where `needs_self` is not NULL, a method is left unbound. */
static ALWAYS_INLINE Value find_attribute(Value self, Value name, bool *needs_self) {
    OWNED Value found = retain_optional(type_lookup_peek(type_of(self), name));
    if (is_data_getter(found)) return descriptor_bind(found, self);
    Value own = own_attribute(self, name);
    if (own) return own;
    if (!found || UNLIKELY(error_pending())) return NULL;
    if (needs_self && has_type_flag(found, TYPE_METHOD_DESCRIPTOR)) {
        *needs_self = true;
        return take(&found);
    }
    return descriptor_bind(found, self);
}

Value object_find_attribute(Value self, Value name) {
    return find_attribute(self, name, NULL);
}

Value object_get_attribute(Value self, Value name) {
    Value result = object_find_attribute(self, name);
    return LIKELY(result) ? result : raise_missing_attribute(self, name);
}

static Value ask_getattr_hook(Value self, Value name) {
    Value hook = type_lookup_peek(type_of(self), NAME(__getattr__));
    if (!hook) return raise_missing_attribute(self, name);
    if (error_pending() && !error_catch(AttributeError)) return FAILURE;
    return descriptor_call(hook, self, ARGUMENTS(name));
}

Value object_get_attribute_or_hook(Value self, Value name) {
    Value result = object_find_attribute(self, name);
    return result ? result : ask_getattr_hook(self, name);
}

/* Error reports suggest a spelling from an AttributeError's `name` and `obj`. */
static NOINLINE Value fail_lookup(Value self, Value name) {
    raise_missing_attribute(self, name);
    if (!error_matches(AttributeError)) return FAILURE;
    NamedException *error = (NamedException *)current_thread->exception;
    if (!error->name && !error->owner) {
        error->name = retain(name);
        error->owner = retain(self);
    }
    return FAILURE;
}

Value value_get_attribute(Value value, Value name) {
    if (!attribute_name_check(name)) return FAILURE;
    Value result = type_of(value)->get_attribute(value, name);
    return LIKELY(result) ? result : fail_lookup(value, name);
}

Value value_get_method(Value value, Value name, bool *needs_self) {
    *needs_self = false;
    if (type_of(value)->get_attribute != object_get_attribute || !is_str(name))
        return value_get_attribute(value, name);
    Value result = find_attribute(value, name, needs_self);
    return LIKELY(result) ? result : fail_lookup(value, name);
}

int value_find_attribute(Value value, Value name, Value *result) {
    *result = NULL;
    if (!attribute_name_check(name)) return -1;
    Value (*get)(Value, Value) = type_of(value)->get_attribute;
    if (get == object_get_attribute)
        get = object_find_attribute;
    else if (get == class_get_attribute)
        get = class_find_attribute;
    else if (get == module_get_attribute)
        get = module_find_attribute;
    *result = get(value, name);
    if (*result) return 1;
    return !error_pending() || error_catch(AttributeError) ? 0 : -1;
}

int value_attribute_is_true(Value value, Value name) {
    OWNED Value flag = NULL;
    int found = value_find_attribute(value, name, &flag);
    return found > 0 ? value_truth(flag) : found;
}

Value value_find_special(Value value, Value name) {
    Value found = type_lookup_peek(type_of(value), name);
    return found ? descriptor_bind(found, value) : NULL;
}

static COLD bool refuse_new_attribute(Value self, Value name, Value found) {
    if (found)
        return raise_error(AttributeError, "'%T' object attribute '%U' is read-only", self, name);
    if (type_of(self)->set_attribute != object_set_attribute)
        return raise_missing_attribute(self, name);
    return raise_attribute_error(
        self, name, "'%T' object has no attribute '%U' and no __dict__ for setting new attributes",
        self, name);
}

static int store_in_own_dict(Value self, Value name, Value value) {
    OWNED Value dict = retain_optional(type_of(self)->own_dict_peek(self));
    return dict ? dict_set_or_delete(dict, name, value) : -1;
}

bool object_set_attribute(Value self, Value name, Value value) {
    const Type *type = type_of(self);
    Value found = type_lookup_peek(type_of(self), name);
    if (found && type_of(found)->descriptor_set) {
        OWNED Value descriptor = retain(found);
        return type_of(descriptor)->descriptor_set(descriptor, self, value);
    }
    int outcome;
    if (type->flags & TYPE_ATTRIBUTES)
        outcome = attributes_store(self, name, value);
    else if (type->own_dict_peek)
        outcome = store_in_own_dict(self, name, value);
    else
        return refuse_new_attribute(self, name, found);
    return outcome > 0 || raise_missing_attribute(self, name);
}

bool value_set_attribute(Value value, Value name, Value attribute) {
    if (!attribute_name_check(name)) return false;
    OWNED Value key = is_exact_str(name) ? attribute_name_interned(name) : retain(name);
    return key && type_of(value)->set_attribute(value, key, attribute);
}

bool value_delete_attribute(Value value, Value name) {
    return value_set_attribute(value, name, NULL);
}
