/* module, and filling one in from a native definition. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/attributes/attribute.h"
#include "pyvm/objects/functions/descriptors.h"

static Value module_allocate(Type *type) {
    OWNED Module *module = object_new(type);
    return module && (module->dict = dict_new()) ? as_value(take(&module)) : FAILURE;
}

static bool add_standard_entries(Value module, Value name, Value doc) {
    Value dict = module_dict_peek(module);
    return dict_set(dict, NAME(__name__), name) && dict_set(dict, NAME(__doc__), doc) &&
           dict_set(dict, NAME(__package__), NONE) && dict_set(dict, NAME(__loader__), NONE) &&
           dict_set(dict, NAME(__spec__), NONE);
}

Value module_new(Value name) {
    OWNED Value module = module_allocate(&module_type);
    return module && add_standard_entries(module, name, NONE) ? take(&module) : FAILURE;
}

static bool add_named_steal(Value module, Text name, Value value) {
    OWNED Value held = value;
    OWNED Value key = held ? str_intern_text(name) : FAILURE;
    return key && dict_set(module_dict_peek(module), key, held);
}

bool module_add_steal(Value module, const char *name, Value value) {
    return add_named_steal(module, text_from_string(name), value);
}

bool module_add_functions(Value module, const NativeDef *functions) {
    Value module_name = dict_peek_name(module_dict_peek(module), NAME(__name__));
    for (const NativeDef *definition = functions; definition->signature; definition++) {
        NativeFunction *function = (NativeFunction *)native_function_new(definition, module);
        if (!function) return false;
        function->module = retain_optional(module_name);
        if (!add_named_steal(module, native_name(function->native), as_value(function)))
            return false;
    }
    return true;
}

bool module_add_constants(Value module, const IntConstant *constants) {
    for (const IntConstant *constant = constants; constant->name; constant++)
        if (!module_add_steal(module, constant->name, int_from(constant->number))) return false;
    return true;
}

bool module_add_exception(Value module, Type **class, const char *dotted_name, Type *base,
                          const char *doc) {
    if (!*class) *class = exception_class_new(dotted_name, as_value(base), doc);
    return module_add_steal(module, strrchr(dotted_name, '.') + 1, retain_object(*class));
}

bool module_populate(Value module, const ModuleDef *definition) {
    if (definition->doc && !module_add_steal(module, "__doc__", str_from(definition->doc)))
        return false;
    if (definition->functions && !module_add_functions(module, definition->functions)) return false;
    for (Type *const *type = definition->types; type && *type; type++)
        if (!module_add_steal(module, type_short_name(*type), retain_object(*type))) return false;
    if (definition->constants && !module_add_constants(module, definition->constants)) return false;
    return !definition->initialize || definition->initialize(module);
}

static Value module_create(Value type, const Arg *args) {
    return module_allocate(as_type(type));
}

static Value module_initialize(Value self, const Arg *args) {
    return none_or_failure(add_standard_entries(self, args[0].value, args[1].value));
}

/* The dict stays until the end, so that nothing ever sees a module without one. */
static void module_traverse(Value self, Visit visit, void *context) {
    visit(module_dict_peek(self), context);
}

static void module_dispose(Value self) {
    release(module_dict_peek(self));
}

/* The module's __getattr__, if the usual lookup has failed in a way that it may mend. */
static Value fallback_hook(Value self) {
    if (error_pending() && !error_catch(AttributeError)) return NULL;
    return retain_optional(dict_peek_name(module_dict_peek(self), NAME(__getattr__)));
}

Value module_find_attribute(Value self, Value name) {
    Value result = object_find_attribute(self, name);
    OWNED Value hook = result ? NULL : fallback_hook(self);
    return hook ? value_call(hook, ARGUMENTS(name)) : result;
}

Value module_get_attribute(Value self, Value name) {
    Value result = module_find_attribute(self, name);
    return result || error_pending() ? result : raise_missing_module_attribute(self, name);
}

static Value checked_dict(Value self) {
    OWNED Value dict = value_get_attribute(self, NAME(__dict__));
    return !dict || is_dict(dict) ? take(&dict)
                                  : raise_error(TypeError, "<module>.__dict__ is not a dictionary");
}

static Value module_dir(Value self, const Arg *args) {
    OWNED Value dict = checked_dict(self);
    if (!dict) return FAILURE;
    OWNED Value hook = retain_optional(dict_peek_name(dict, NAME(__dir__)));
    return hook ? value_call(hook, NO_ARGUMENTS) : dict_keys(dict);
}

static Value get_annotations(Value self) {
    OWNED Value dict = checked_dict(self);
    OWNED Value empty = dict ? dict_new() : FAILURE;
    return empty ? dict_set_default(dict, NAME(__annotations__), empty) : FAILURE;
}

static bool set_annotations(Value self, Value value) {
    OWNED Value dict = checked_dict(self);
    if (!dict) return false;
    int outcome = dict_set_or_delete(dict, NAME(__annotations__), value);
    if (outcome == 0) raise_with(AttributeError, NAME(__annotations__));
    return outcome > 0;
}

static const NativeDef module_methods[] = {
    {"__new__(...)", module_create},
    {"__init__(name: str, doc=None)", module_initialize},
    {"__dir__()", module_dir, "List the names in the module."},
    {0},
};

static const PropertyDef module_properties[] = {
    {"__annotations__", get_annotations, set_annotations},
    {0},
};

static const MemberDef module_members[] = {
    {"__dict__", offsetof(Module, dict)},
    {0},
};

DEFINE_TYPE(module_type) = {
    TYPE_HEADER("module"),
    .doc = "A namespace with a name, as import makes one.",
    .flags = TYPE_BASE | TYPE_WEAKREFS | TYPE_IS_MODULE,
    .size = sizeof(Module),
    .traverse = module_traverse,
    .dispose = module_dispose,
    .repr = module_repr,
    .get_attribute = module_get_attribute,
    .own_dict_peek = module_dict_peek,
    .methods = module_methods,
    .properties = module_properties,
    .members = module_members,
};
