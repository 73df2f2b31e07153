/* What is said about a module: its repr, and why an attribute may be missing from it. */
#include "pyvm/objects/api.h"

Value module_script_folder;

/* NULL if it is missing or None, or on failure. */
static Value optional_attribute(Value value, Value name) {
    Value result = NULL;
    if (value && !error_pending()) value_find_attribute(value, name, &result);
    return result == NONE ? NULL : result;
}

static bool attribute_is_true(Value value, Value name) {
    OWNED Value flag = optional_attribute(value, name);
    return flag && value_truth(flag) > 0;
}

static Value repr_from_loader(Value name, Value loader) {
    if (error_pending()) return FAILURE;
    return loader ? str_printf("<module %R (%R)>", name, loader) : str_printf("<module %R>", name);
}

static Value repr_from_spec(Value spec) {
    OWNED Value given_name = optional_attribute(spec, NAME(name));
    Value name = given_name ? given_name : LITERAL("?");
    OWNED Value origin = optional_attribute(spec, NAME(origin));
    if (origin && attribute_is_true(spec, NAME(has_location)))
        return str_printf("<module %R from %R>", name, origin);
    if (origin) return error_pending() ? FAILURE : str_printf("<module %R (%S)>", name, origin);
    OWNED Value loader = optional_attribute(spec, NAME(loader));
    if (!loader || strcmp(type_of(loader)->name, "NamespaceLoader") != 0)
        return repr_from_loader(name, loader);
    OWNED Value path = value_get_attribute(loader, NAME(_path));
    OWNED Value folders = path ? list_from_iterable(path) : FAILURE;
    return folders ? str_printf("<module %R (namespace) from %R>", name, folders) : FAILURE;
}

Value module_repr(Value self) {
    OWNED Value spec = optional_attribute(self, NAME(__spec__));
    if (spec && value_truth(spec) > 0) return repr_from_spec(spec);
    OWNED Value given_name = optional_attribute(self, NAME(__name__));
    Value name = given_name ? given_name : LITERAL("?");
    OWNED Value file = optional_attribute(self, NAME(__file__));
    if (file) return str_printf("<module %R from %R>", name, file);
    OWNED Value loader = optional_attribute(self, NAME(__loader__));
    return repr_from_loader(name, loader);
}

static bool is_beside_script(Value origin) {
    Text path = origin && module_script_folder ? str_text(origin) : (Text){0};
    if (!path.data) return false;
    if (text_ends_with(path, TEXT("/__init__.py"))) path.length -= strlen("/__init__.py");
    const char *slash = memrchr(path.data, '/', path.length);
    Text folder = str_text(module_script_folder);
    return slash && folder.data &&
           text_equal(text_slice(path, 0, (size_t)(slash - path.data)), folder);
}

bool module_diagnose(Value spec, Value name, ModuleTrouble *trouble) {
    *trouble = (ModuleTrouble){0};
    OWNED Value origin =
        attribute_is_true(spec, NAME(has_location)) ? optional_attribute(spec, NAME(origin)) : NULL;
    if (origin && !is_str(origin)) release(take(&origin));
    trouble->may_shadow = is_beside_script(origin);
    Value standard_names =
        trouble->may_shadow ? sys_attribute_peek(NAME(stdlib_module_names)) : NULL;
    trouble->shadows_standard =
        standard_names && is_any_set(standard_names) && set_contains(standard_names, name) > 0;
    trouble->is_initializing = attribute_is_true(spec, NAME(_initializing));
    if (error_pending()) return false;
    trouble->origin = take(&origin);
    return true;
}

static Value explain_missing(Value module, Value spec, Value name) {
    ModuleTrouble trouble;
    if (!module_diagnose(spec, module, &trouble)) return FAILURE;
    OWNED Value origin = trouble.origin;
    if (trouble.shadows_standard)
        return str_printf(
            "module '%U' has no attribute '%U' (consider renaming '%U' since it has the same name "
            "as the standard library module named '%U' and prevents importing that standard "
            "library module)",
            module, name, origin, module);
    if (trouble.is_initializing && trouble.may_shadow)
        return str_printf(
            "module '%U' has no attribute '%U' (consider renaming '%U' if it has the same name "
            "as a library you intended to import)",
            module, name, origin);
    if (trouble.is_initializing)
        return str_printf("partially initialized module '%U'%s%U%s has no attribute '%U' (most "
                          "likely due to a circular import)",
                          module, origin ? " from '" : "", origin ? origin : EMPTY_STR,
                          origin ? "'" : "", name);
    OWNED Value unfinished = optional_attribute(spec, NAME(_uninitialized_submodules));
    if (unfinished && value_contains(unfinished, name) > 0)
        return str_printf(
            "cannot access submodule '%U' of module '%U' (most likely due to a circular import)",
            name, module);
    return error_pending() ? FAILURE
                           : str_printf("module '%U' has no attribute '%U'", module, name);
}

void *raise_missing_module_attribute(Value self, Value name) {
    OWNED Value module = retain_optional(dict_peek_name(module_dict_peek(self), NAME(__name__)));
    if (!module || !is_str(module))
        return raise_attribute_error(self, name, "module has no attribute '%U'", name);
    OWNED Value spec = retain_optional(dict_peek_name(module_dict_peek(self), NAME(__spec__)));
    OWNED Value message = explain_missing(module, spec, name);
    return message ? raise_attribute_error(self, name, "%U", message) : FAILURE;
}
