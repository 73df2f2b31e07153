/* The attributes that every class has, such as __name__ and __bases__. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/functions/descriptors.h"

static bool check_mutable(Value self, const char *name) {
    return as_type(self)->flags & TYPE_HEAP ||
           raise_error(TypeError, "cannot set '%s' attribute of immutable type '%s'", name,
                       as_type(self)->name);
}

static bool check_settable(Value self, Value value, const char *name) {
    if (!check_mutable(self, name)) return false;
    if (!value)
        return raise_error(TypeError, "cannot delete '%s' attribute of immutable type '%s'", name,
                           as_type(self)->name);
    return audit("object.__setattr__", "vsv", self, name, value);
}

static bool check_name(Value self, Value value, const char *name) {
    if (!check_settable(self, value, name)) return false;
    return is_str(value) || raise_error(TypeError, "can only assign string to %s.%s, not '%T'",
                                        as_type(self)->name, name, value);
}

/* A built-in type has none of these entries, and in `type` they would be these descriptors. */
static Value own_entry_peek(Value self, Value name) {
    const Type *type = as_type(self);
    return type->flags & TYPE_HEAP && type->dict ? dict_peek_name(type->dict, name) : NULL;
}

static Value bound_to_class(Value entry, Value self) {
    OWNED Value held = retain(entry);
    return type_of(held)->descriptor_get ? type_of(held)->descriptor_get(held, NULL, self)
                                         : take(&held);
}

static bool store_or_refuse(Value self, Value name, Value value) {
    int outcome = type_store(as_type(self), name, value);
    return outcome == 0 ? raise_with(AttributeError, name) != NULL : outcome > 0;
}

static Value get_name(Value self) {
    return type_name(as_type(self));
}

static bool set_name(Value self, Value value) {
    return check_name(self, value, "__name__") && type_rename(as_type(self), value);
}

static Value get_qualified_name(Value self) {
    return type_qualified_name(as_type(self));
}

static bool set_qualified_name(Value self, Value value) {
    if (!check_name(self, value, "__qualname__")) return false;
    replace(&as_heap_type(as_type(self))->qualified_name, value);
    return true;
}

static Value get_module(Value self) {
    return type_module(as_type(self));
}

static bool set_module(Value self, Value value) {
    return check_settable(self, value, "__module__") &&
           type_store(as_type(self), NAME(__firstlineno__), NULL) >= 0 &&
           store_or_refuse(self, NAME(__module__), value);
}

static Value get_base(Value self) {
    return retain_or_none(as_value(as_type(self)->base));
}

static Value get_bases(Value self) {
    return retain_optional(type_bases_peek(as_type(self)));
}

static bool set_bases(Value self, Value value) {
    return check_settable(self, value, "__bases__") && type_set_bases(self, value);
}

static Value get_mro(Value self) {
    Type *type = as_type(self);
    return type->flags & TYPE_HEAP ? retain_or_none(type->mro)
                                   : retain_optional(type_mro_peek(type));
}

static Value get_abstract_methods(Value self) {
    Value methods = own_entry_peek(self, NAME(__abstractmethods__));
    return methods ? retain(methods) : raise_with(AttributeError, NAME(__abstractmethods__));
}

static bool set_abstract_methods(Value self, Value value) {
    int is_abstract = value ? value_truth(value) : 0;
    if (is_abstract < 0 || !check_mutable(self, "__abstractmethods__")) return false;
    if (!store_or_refuse(self, NAME(__abstractmethods__), value)) return false;
    Type *type = as_type(self);
    type_modified(type);
    type->flags = (type->flags & ~TYPE_ABSTRACT) | (is_abstract ? TYPE_ABSTRACT : 0);
    return true;
}

static Value get_doc(Value self) {
    if (as_type(self)->doc) return str_from(as_type(self)->doc);
    Value doc = own_entry_peek(self, NAME(__doc__));
    return doc ? bound_to_class(doc, self) : NONE;
}

static bool set_doc(Value self, Value value) {
    return check_settable(self, value, "__doc__") && store_or_refuse(self, NAME(__doc__), value);
}

/* A docstring may start with a signature: "Name(a, b)\n--\n\n". */
static Value signature_in_doc(Value self) {
    Value doc = own_entry_peek(self, NAME(__doc__));
    if (!doc || !is_str(doc)) return NONE;
    OWNED Value prefix = str_printf("%s(", as_type(self)->name);
    if (!prefix) return FAILURE;
    ssize_t end = str_find(doc, LITERAL(")\n--\n\n"), 0, str_length(doc));
    if (end < 0 || str_find(doc, prefix, 0, end) != 0) return NONE;
    return str_substring(doc, str_length(prefix) - 1, end + 1);
}

static Value get_text_signature(Value self) {
    Type *type = as_type(self);
    if (type->flags & TYPE_HEAP) return signature_in_doc(self);
    if (type == &object_type) return str_from("()");
    for (const NativeDef *definition = type->methods; definition && definition->signature;
         definition++) {
        Text text = text_from_string(definition->signature);
        if (!text_starts_with(text, TEXT("__new__(")) && !text_starts_with(text, TEXT("__init__(")))
            continue;
        if (strstr(text.data, "(...)") || strstr(text.data, "=?") || strstr(text.data, "= ?"))
            continue;
        Native *native = native_for(definition, type);
        return native ? native_text_signature(native, NULL) : FAILURE;
    }
    return NONE;
}

static Value get_annotations(Value self) {
    Type *type = as_type(self);
    if (!(type->flags & TYPE_HEAP))
        return raise_error(AttributeError, "type object '%s' has no attribute '__annotations__'",
                           type->name);
    Value annotations = own_entry_peek(self, NAME(__annotations__));
    if (annotations) return bound_to_class(annotations, self);
    OWNED Value empty = dict_new();
    return empty && store_or_refuse(self, NAME(__annotations__), empty) ? take(&empty) : FAILURE;
}

static bool set_annotations(Value self, Value value) {
    return check_mutable(self, "__annotations__") &&
           store_or_refuse(self, NAME(__annotations__), value);
}

static Value get_type_parameters(Value self) {
    Value parameters = own_entry_peek(self, NAME(__type_params__));
    return retain(parameters ? parameters : EMPTY_TUPLE);
}

static bool set_type_parameters(Value self, Value value) {
    return check_settable(self, value, "__type_params__") &&
           store_or_refuse(self, NAME(__type_params__), value);
}

/* copyreg, inspect and abc read these by their CPython numbers. */
static Value get_flags(Value self) {
    static const struct {
        uint32_t ours;
        int bit;
    } meanings[] = {
        {TYPE_MATCH_SEQUENCE, 5}, {TYPE_MATCH_MAPPING, 6}, {TYPE_HEAP, 9},
        {TYPE_BASE, 10},          {TYPE_COLLECTED, 14},    {TYPE_METHOD_DESCRIPTOR, 17},
        {TYPE_ABSTRACT, 20},      {TYPE_MATCH_SELF, 22},   {TYPE_IS_INT, 24},
        {TYPE_IS_LIST, 25},       {TYPE_IS_TUPLE, 26},     {TYPE_IS_BYTES, 27},
        {TYPE_IS_STR, 28},        {TYPE_IS_DICT, 29},      {TYPE_IS_EXCEPTION, 30},
        {TYPE_IS_TYPE, 31},
    };
    enum { NOT_INSTANTIABLE = 1 << 7, IMMUTABLE = 1 << 8, READY = 1 << 12 };
    Type *type = as_type(self);
    if (!type_dict_peek(type->native_base)) return FAILURE;
    int64_t flags = READY | (type->flags & TYPE_HEAP ? 0 : IMMUTABLE) |
                    (type->native_base->creator ? 0 : NOT_INSTANTIABLE);
    for (size_t index = 0; index < COUNT_OF(meanings); index++)
        if (type->flags & meanings[index].ours) flags |= (int64_t)1 << meanings[index].bit;
    return small_int(flags);
}

static Value get_basic_size(Value self) {
    return small_int((int64_t)(as_type(self)->size + as_type(self)->slot_count * sizeof(Value)));
}

static Value get_item_size(Value self) {
    uint32_t flags = as_type(self)->flags;
    return small_int(flags & (TYPE_IS_INT | TYPE_IS_TUPLE) ? sizeof(Value)
                                                           : (flags & TYPE_IS_BYTES) != 0);
}

/* Programs only ask whether these two are zero. Negative means that the VM knows the place. */
static Value get_dict_offset(Value self) {
    return small_int(as_type(self)->flags & TYPE_ATTRIBUTES || as_type(self)->own_dict_peek ? -1
                                                                                            : 0);
}

static Value get_weakref_offset(Value self) {
    return small_int(as_type(self)->flags & TYPE_WEAKREFS ? -1 : 0);
}

const PropertyDef type_properties[] = {
    {"__name__", get_name, set_name},
    {"__qualname__", get_qualified_name, set_qualified_name},
    {"__module__", get_module, set_module},
    {"__base__", get_base},
    {"__bases__", get_bases, set_bases},
    {"__mro__", get_mro},
    {"__dict__", attributes_dict},
    {"__abstractmethods__", get_abstract_methods, set_abstract_methods},
    {"__doc__", get_doc, set_doc},
    {"__text_signature__", get_text_signature},
    {"__annotations__", get_annotations, set_annotations},
    {"__type_params__", get_type_parameters, set_type_parameters},
    {"__flags__", get_flags},
    {"__basicsize__", get_basic_size},
    {"__itemsize__", get_item_size},
    {"__dictoffset__", get_dict_offset},
    {"__weakrefoffset__", get_weakref_offset},
    {0},
};
