/* object: the base of every class. */
#include "lib/number/hash.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/core/classes/hierarchy.h"

static Value object_repr(Value self) {
    OWNED Value name = type_full_name(type_of(self));
    return name ? str_printf("<%U object at %p>", name, self) : FAILURE;
}

static Value object_str(Value self) {
    return type_of(self)->repr(self);
}

int64_t object_hash(Value self) {
    return hash_avoid_minus_one(hash_address(self));
}

static Value object_compare(Value self, Value other, Relation relation) {
    if (relation == RELATION_EQUAL && self == other) return TRUE;
    if (relation != RELATION_NOT_EQUAL) return NOT_IMPLEMENTED;
    OWNED Value equal = type_of(self)->compare(self, other, RELATION_EQUAL);
    if (!equal || equal == NOT_IMPLEMENTED) return take(&equal);
    int truth = value_truth(equal);
    return truth < 0 ? FAILURE : bool_from(!truth);
}

static Value object_get_class(Value self) {
    return retain_object(type_of(self));
}

static bool object_set_class(Value self, Value class) {
    if (!class) return raise_error(TypeError, "can't delete __class__ attribute");
    if (!is_type(class))
        return raise_error(TypeError, "__class__ must be set to a class, not '%T' object", class);
    if (!audit("object.__setattr__", "vsv", self, "__class__", class)) return false;
    Type *old_class = type_of(self), *new_class = as_type(class);
    if (!(old_class->flags & new_class->flags & (TYPE_HEAP | TYPE_IS_MODULE)))
        return raise_error(
            TypeError,
            "__class__ assignment only supported for mutable types or ModuleType subclasses");
    if (!(new_class->flags & TYPE_BASE))
        return raise_error(TypeError, "class '%s' is not complete yet", new_class->name);
    if (!layout_check_exchange(old_class, new_class, "__class__")) return false;
    /* The old class's shapes die with it; a dict shape belongs to no class. */
    Attributes *attributes = attributes_of(self);
    if (attributes && !attributes_as_dict_peek(attributes)) return false;
    /* Compiled code counts on objects keeping their class. */
    if (type_watcher) type_watcher(old_class);
    if (new_class->flags & TYPE_HEAP) retain_object(new_class);
    as_object(self)->type = new_class;
    attributes_try_inline(self);
    if (descriptor_kind(old_class) != descriptor_kind(new_class)) types_modified_all();
    if (is_type(self)) type_modified(as_type(self));
    if (old_class->flags & TYPE_HEAP) release_object(old_class);
    return true;
}

static Value object_subclasshook(Value class, const Arg *args) {
    return NOT_IMPLEMENTED;
}

static Value object_init_subclass(Value class, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count == 0 && !call->keywords) return NONE;
    OWNED Value name = type_qualified_name(as_type(class));
    if (!name) return FAILURE;
    if (call->keywords)
        return raise_error(TypeError, "%U.__init_subclass__() takes no keyword arguments", name);
    return raise_error(TypeError, "%U.__init_subclass__() takes no arguments (%zd given)", name,
                       call->count);
}

static Value object_format(Value self, const Arg *args) {
    if (str_length(args[0].value) == 0) return value_str(self);
    return raise_error(TypeError, "unsupported format string passed to %T.__format__", self);
}

static Value object_sizeof(Value self, const Arg *args) {
    if (!is_object(self)) return small_int(sizeof(Value));
    const Type *type = type_of(self);
    size_t size = type->measure ? type->measure(self) : type->size;
    const Attributes *attributes = attributes_of(self);
    size_t words = type->slot_count + (attributes ? 1 + (size_t)attributes->shape->capacity : 0);
    return small_int((int64_t)(size + words * sizeof(Value)));
}

static const NativeDef object_methods[] = {
    {"__new__(...)", object_create},
    {"__init__(...)", object_initialize},
    {"__reduce_ex__(protocol: int32, /)", object_reduce_ex,
     "Say how to pickle the object with a protocol."},
    {"__reduce__()", object_reduce, "Say how to pickle the object."},
    {"__getstate__()", object_getstate, "Return the attributes that pickle and copy keep."},
    {"__subclasshook__(object, /)", object_subclasshook,
     "Let an abstract class decide what counts as its subclass.", NATIVE_CLASS_METHOD},
    {"__init_subclass__(... /)", object_init_subclass, "Called for each new subclass.",
     NATIVE_CLASS_METHOD},
    {"__format__(format_spec: str, /)", object_format,
     "Return str(self); the specification must be empty."},
    {"__sizeof__()", object_sizeof, "Return the size of the object in bytes."},
    {"__dir__()", object_dir, "List the attributes of the object and its class."},
    {0},
};

static const PropertyDef object_properties[] = {
    {"__class__", object_get_class, object_set_class, "The class of the object."},
    {0},
};

DEFINE_TYPE(object_type) = {
    TYPE_HEADER("object"),
    .doc = "The base of every class.",
    .flags = TYPE_BASE,
    .size = sizeof(Object),
    .repr = object_repr,
    .str = object_str,
    .hash = object_hash,
    .compare = object_compare,
    .get_attribute = object_get_attribute,
    .set_attribute = object_set_attribute,
    .methods = object_methods,
    .properties = object_properties,
};
