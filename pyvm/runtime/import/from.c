/* `from module import name`, and the explanations for a name that is not there. */
#include "pyvm/interp/upcalls.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/runtime/import/import.h"

static Value explain(Value module_name, Value name, const ModuleTrouble *trouble) {
    Value file = trouble->origin;
    if (trouble->shadows_standard)
        return str_printf("cannot import name %R from %R (consider renaming %R since it has the "
                          "same name as the standard library module named %R and prevents "
                          "importing that standard library module)",
                          name, module_name, file, module_name);
    if (trouble->is_initializing && trouble->may_shadow)
        return str_printf("cannot import name %R from %R (consider renaming %R if it has the same "
                          "name as a library you intended to import)",
                          name, module_name, file);
    if (trouble->is_initializing)
        return str_printf(file ? "cannot import name %R from partially initialized module %R (most "
                                 "likely due to a circular import) (%S)"
                               : "cannot import name %R from partially initialized module %R (most "
                                 "likely due to a circular import)",
                          name, module_name, file);
    if (file) return str_printf("cannot import name %R from %R (%S)", name, module_name, file);
    return str_printf("cannot import name %R from %R (unknown location)", name, module_name);
}

static void *raise_missing_name(Value module, Value module_name, Value name) {
    Value shown_name = module_name ? module_name : LITERAL("<unknown module name>");
    OWNED Value spec = NULL;
    ModuleTrouble trouble;
    if (value_find_attribute(module, NAME(__spec__), &spec) < 0 ||
        !module_diagnose(spec, shown_name, &trouble))
        return NULL;
    Value file =
        is_module(module) ? dict_peek_name(module_dict_peek(module), NAME(__file__)) : NULL;
    if (!trouble.origin && file && is_str(file)) trouble.origin = retain(file);
    OWNED Value origin = trouble.origin;
    OWNED Value message = explain(shown_name, name, &trouble);
    if (!message) return NULL;
    raise_import_error(ImportError, module_name, origin, "%U", message);
    if (error_matches(ImportError))
        ((ImportException *)current_thread->exception)->name_from = retain(name);
    return NULL;
}

Value import_from(Value module, Value name) {
    Value found;
    if (value_find_attribute(module, name, &found) != 0) return found;
    OWNED Value module_name = NULL;
    if (value_find_attribute(module, NAME(__name__), &module_name) < 0) return FAILURE;
    if (!module_name || !is_str(module_name)) return raise_missing_name(module, NULL, name);
    /* In a circular import, a submodule is in sys.modules before it is an attribute. */
    OWNED Value full_name = str_printf("%U.%U", module_name, name);
    if (!full_name) return FAILURE;
    found = imported_module_peek(full_name);
    return found ? retain(found) : raise_missing_name(module, module_name, name);
}
