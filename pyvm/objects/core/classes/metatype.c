/* type: the class of classes. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/attributes/attribute.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/core/classes/instance_check.h"
#include "pyvm/objects/typing/typing.h"

Value class_find_attribute(Value self, Value name) {
    OWNED Value of_metaclass = retain_optional(type_lookup_peek(type_of(self), name));
    if (is_data_getter(of_metaclass)) return descriptor_bind(of_metaclass, self);
    OWNED Value found = retain_optional(type_lookup_peek(as_type(self), name));
    if (!found) return of_metaclass ? descriptor_bind(of_metaclass, self) : NULL;
    if (!type_of(found)->descriptor_get) return take(&found);
    return type_of(found)->descriptor_get(found, NULL, self);
}

static void *raise_missing_class_attribute(Value self, Value name) {
    if (error_pending()) return FAILURE;
    return raise_attribute_error(self, name, "type object '%s' has no attribute '%U'",
                                 as_type(self)->name, name);
}

Value class_get_attribute(Value self, Value name) {
    Value result = class_find_attribute(self, name);
    return LIKELY(result) ? result : raise_missing_class_attribute(self, name);
}

static bool class_set_attribute(Value self, Value given_name, Value value) {
    Type *type = as_type(self);
    if (!(type->flags & TYPE_HEAP))
        return raise_error(TypeError, "cannot set %R attribute of immutable type '%s'", given_name,
                           type->name);
    OWNED Value name = attribute_name_interned(given_name);
    if (!name) return false;
    OWNED Value descriptor = retain_optional(type_lookup_peek(type_of(self), name));
    if (descriptor && type_of(descriptor)->descriptor_set)
        return type_of(descriptor)->descriptor_set(descriptor, self, value);
    int outcome = type_store(type, name, value);
    return outcome > 0 || raise_missing_class_attribute(self, name);
}

static Value class_repr(Value self) {
    OWNED Value name = type_full_name(as_type(self));
    return name ? str_printf("<class '%U'>", name) : FAILURE;
}

static Value class_construct(const Call *call) {
    if (call->count == 3) return NOT_IMPLEMENTED;
    if (call->count != 1) return raise_error(TypeError, "type() takes 1 or 3 arguments");
    if (call->keywords) return raise_error(TypeError, "type() takes no keyword arguments");
    return retain_object(type_of(call->items[0]));
}

static Value class_create(Value metaclass, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count != 3)
        return raise_error(TypeError, "type.__new__() takes exactly 3 arguments (%zd given)",
                           call->count);
    const Type *const expected[] = {&str_type, &tuple_type, &dict_type};
    for (int index = 0; index < 3; index++)
        if (!is_instance(call->items[index], expected[index]))
            return raise_error(TypeError, "type.__new__() argument %d must be %s, not %s",
                               index + 1, expected[index]->name,
                               argument_type_name(call->items[index]));
    OWNED Value keywords = NULL;
    if (call->keywords && !(keywords = call_keyword_dict(call))) return FAILURE;
    return class_new(as_type(metaclass), call->items[0], call->items[1], call->items[2], keywords);
}

static Value class_initialize(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count == 1 && call->keywords)
        return raise_error(TypeError, "type.__init__() takes no keyword arguments");
    if (call->count == 1 || call->count == 3) return NONE;
    return raise_error(TypeError, "type.__init__() takes 1 or 3 arguments");
}

static Value class_mro(Value self, const Arg *args) {
    OWNED Value mro = mro_linearize(as_type(self));
    return mro ? list_from_iterable(mro) : FAILURE;
}

static Value class_subclasses(Value self, const Arg *args) {
    return type_subclasses(as_type(self));
}

static Value class_prepare(Value self, const Arg *args) {
    return dict_new();
}

static Value class_instancecheck(Value self, const Arg *args) {
    return bool_or_failure(class_has_instance(self, args[0].value));
}

static Value class_subclasscheck(Value self, const Arg *args) {
    return bool_or_failure(class_has_subclass(self, args[0].value));
}

static Value class_sizeof(Value self, const Arg *args) {
    return small_int(as_type(self)->flags & TYPE_HEAP ? sizeof(HeapType) : sizeof(Type));
}

static Value class_dict_peek(Value self) {
    return type_dict_peek(as_type(self));
}

static void class_traverse(Value self, Visit visit, void *context) {
    Type *type = as_type(self);
    if (!(type->flags & TYPE_HEAP)) return;
    const HeapType *heap = as_heap_type(type);
    const Value references[] = {type->dict, type->mro, type->bases, heap->name,
                                heap->qualified_name};
    for (size_t index = 0; index < COUNT_OF(references); index++)
        visit(references[index], context);
    for (ssize_t index = 0; index < heap->link_count; index++)
        visit(as_value(heap->links[index].base), context);
}

/* Instances in the same cycle may outlive this, so what they need waits for `class_dispose`. */
static void class_clear(Value self) {
    Type *type = as_type(self);
    type_modified(type);
    release(take(&type->mro));
    release(take(&type->dict));
}

static void class_dispose(Value self) {
    Type *type = as_type(self);
    HeapType *heap = (HeapType *)type;
    if (type->flags & TYPE_HEAP) subclass_unlink(type);
    if (type->root_shape != &shared_root_shape) shape_free_trees(type->root_shape);
    release(type->dict);
    release(type->bases);
    release(heap->variables);
    release(heap->slot_names);
    release(heap->qualified_name);
    release(heap->name);
}

static const NativeDef class_methods[] = {
    {"__new__(...)", class_create},
    {"__init__(...)", class_initialize},
    {"mro()", class_mro, "Compute the order in which the class and its bases are searched."},
    {"__subclasses__()", class_subclasses, "List the classes that have this one as a direct base."},
    {"__prepare__(... name, bases, /, **kwds)", class_prepare,
     "Return the namespace for a class body.", NATIVE_CLASS_METHOD},
    {"__instancecheck__(instance, /)", class_instancecheck,
     "Say whether the object is an instance."},
    {"__subclasscheck__(subclass, /)", class_subclasscheck, "Say whether the class is a subclass."},
    {"__dir__()", class_dir, "List the attributes of the class and its bases."},
    {"__sizeof__()", class_sizeof, "Return the size of the class in bytes."},
    {0},
};

DEFINE_TYPE(type_type) = {
    TYPE_HEADER("type"),
    .doc =
        "type(object) -> the class of the object\ntype(name, bases, dict, **kwds) -> a new class",
    .flags = TYPE_BASE | TYPE_WEAKREFS | TYPE_IS_TYPE,
    .size = sizeof(HeapType),
    .traverse = class_traverse,
    .clear = class_clear,
    .dispose = class_dispose,
    .repr = class_repr,
    .call = class_call,
    .get_attribute = class_get_attribute,
    .set_attribute = class_set_attribute,
    .binary[OPERATOR_OR] = union_or,
    .own_dict_peek = class_dict_peek,
    .construct = class_construct,
    .methods = class_methods,
    .properties = type_properties,
};
