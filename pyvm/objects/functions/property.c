/* property. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/functions/function.h"

static Property *as_property(Value value) {
    return (Property *)value;
}

/* NULL with nothing raised if it has none. */
static Value known_name(Value self) {
    const Property *property = as_property(self);
    OWNED Value getter = retain_optional(property->getter);
    Value name = retain_optional(property->name);
    if (!name && getter) value_find_attribute(getter, NAME(__name__), &name);
    return name;
}

static COLD void *refuse_access(Value self, Value instance, const char *accessor) {
    OWNED Value name = known_name(self);
    OWNED Value class = error_pending() ? FAILURE : type_qualified_name(type_of(instance));
    if (!class) return FAILURE;
    if (!name)
        return raise_error(AttributeError, "property of %R object has no %s", class, accessor);
    return raise_error(AttributeError, "property %R of %R object has no %s", name, class, accessor);
}

static Value property_get(Value self, Value instance, Value owner) {
    if (!instance || instance == NONE) return retain(self);
    OWNED Value getter = retain_optional(as_property(self)->getter);
    return getter ? value_call(getter, ARGUMENTS(instance))
                  : refuse_access(self, instance, "getter");
}

static bool property_set(Value self, Value instance, Value value) {
    OWNED Value function =
        retain_optional(value ? as_property(self)->setter : as_property(self)->deleter);
    if (!function) return refuse_access(self, instance, value ? "setter" : "deleter");
    return discard_steal(
        value_call(function, value ? ARGUMENTS(instance, value) : ARGUMENTS(instance)));
}

static Value property_initialize(Value self, const Arg *args) {
    Property *property = as_property(self);
    function_announce_unwrapping(property->getter);
    function_announce_unwrapping(property->setter);
    replace(&property->getter, args[0].value);
    replace(&property->setter, args[1].value);
    replace(&property->deleter, args[2].value);
    replace(&property->doc, NULL);
    replace(&property->name, NULL);
    OWNED Value doc = retain_optional(args[3].value);
    if (!doc && args[0].value && value_find_attribute(args[0].value, NAME(__doc__), &doc) < 0)
        return FAILURE;
    property->doc_from_getter = !args[3].value && doc && doc != NONE;
    if (has_type(self, &property_type)) {
        replace(&property->doc, doc);
        return NONE;
    }
    /* A subclass's own __doc__ would hide the field. One with __slots__ may go without. */
    if (value_set_attribute(self, NAME(__doc__), doc ? doc : NONE)) return NONE;
    return none_or_failure(!property->doc_from_getter && error_catch(AttributeError));
}

static Value or_none(Value value) {
    return value ? value : NONE;
}

/* The arguments of property(). */
typedef enum { PART_GETTER, PART_SETTER, PART_DELETER, PART_DOC } Part;

static Value copy_with(Value self, Part accessor, Value function) {
    const Property *old = as_property(self);
    Value parts[] = {or_none(old->getter), or_none(old->setter), or_none(old->deleter),
                     or_none(old->doc)};
    if (function != NONE) parts[accessor] = function;
    if (old->doc_from_getter && parts[PART_GETTER] != NONE) parts[PART_DOC] = NONE;
    Value held[COUNT_OF(parts)];
    items_copy(held, parts, COUNT_OF(held));
    Value copy = value_call(as_value(type_of(self)), &(Call){held, COUNT_OF(held)});
    items_release(held, COUNT_OF(held));
    if (copy && is_instance(copy, &property_type)) replace(&as_property(copy)->name, old->name);
    return copy;
}

static Value property_getter(Value self, const Arg *args) {
    return copy_with(self, PART_GETTER, args[0].value);
}

static Value property_setter(Value self, const Arg *args) {
    return copy_with(self, PART_SETTER, args[0].value);
}

static Value property_deleter(Value self, const Arg *args) {
    return copy_with(self, PART_DELETER, args[0].value);
}

static bool set_name(Value self, Value name) {
    replace(&as_property(self)->name, name);
    return true;
}

static Value property_set_name(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count != 2)
        return raise_error(TypeError,
                           "__set_name__() takes 2 positional arguments but %zd were given",
                           call->count);
    return none_or_failure(set_name(self, call->items[1]));
}

static Value get_name(Value self) {
    Value name = known_name(self);
    if (name || error_pending()) return name;
    return raise_error(AttributeError, "'property' object has no attribute '__name__'");
}

static Value get_is_abstract(Value self) {
    const Value *accessors[] = {&as_property(self)->getter, &as_property(self)->setter,
                                &as_property(self)->deleter};
    int is_abstract = 0;
    for (size_t index = 0; !is_abstract && index < COUNT_OF(accessors); index++) {
        OWNED Value accessor = retain_optional(*accessors[index]);
        is_abstract = value_is_abstract(accessor);
    }
    return bool_or_failure(is_abstract);
}

static const NativeDef property_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(fget: ? = None, fset: ? = None, fdel: ? = None, doc: ? = None)",
     property_initialize},
    {"getter(object, /)", property_getter, "Return a copy with another getter."},
    {"setter(object, /)", property_setter, "Return a copy with another setter."},
    {"deleter(object, /)", property_deleter, "Return a copy with another deleter."},
    {"__set_name__(*args)", property_set_name, "Remember the property's name in its class."},
    {0},
};

static const PropertyDef property_properties[] = {
    {"__name__", get_name, set_name},
    {"__isabstractmethod__", get_is_abstract},
    {0},
};

static const MemberDef property_members[] = {
    {"fget", offsetof(Property, getter)},
    {"fset", offsetof(Property, setter)},
    {"fdel", offsetof(Property, deleter)},
    {"__doc__", offsetof(Property, doc), .writable = true},
    {0},
};

DEFINE_TYPE(property_type) = {
    TYPE_HEADER("property"),
    .doc = "An attribute that functions get, set and delete.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(Property),
    .references = FIELDS(Property, getter, name),
    .descriptor_get = property_get,
    .descriptor_set = property_set,
    .methods = property_methods,
    .properties = property_properties,
    .members = property_members,
};
