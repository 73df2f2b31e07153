/* Native import: finds a module, runs it and binds it to its parent, as importlib would with its
 * default finders. Wherever importlib might do otherwise, it gives up before it has done anything.
 */
#include "pyvm/interp/interpreter.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/settings/paths.h"
#include "pyvm/runtime/state.h"

Loading *innermost_loading;

/* What fills a module: a code object, or a native definition. */
typedef struct Body {
    Value code;
    const ModuleDef *definition;
} Body;

static bool run_body(Value module, const Body *body) {
    if (body->definition) return module_populate(module, body->definition);
    if (!body->code) return true;
    Value globals = module_dict_peek(module);
    if (!dict_set(globals, NAME(__builtins__), runtime.builtins) || !audit("exec", "v", body->code))
        return false;
    return discard_steal(interpreter_run_code(body->code, globals, globals, NULL));
}

static void end_loading(Loading *loading) {
    Loading **link = &innermost_loading;
    while (*link != loading)
        link = &(*link)->outer;
    *link = loading->outer;
    importlib_finish_loading(loading);
}

/* The body may have put another object in the module's place. Either goes to the end. */
static Value settle_entry(Value name, bool succeeded) {
    Value pending = error_take();
    OWNED Value module = NULL;
    int found = dict_pop(runtime.modules, name, &module);
    error_chain_steal(pending);
    if (!succeeded || found < 0) return FAILURE;
    if (!found) return raise_key_error(name);
    return dict_set(runtime.modules, name, module) ? take(&module) : FAILURE;
}

static Value run_module(Value name, const Location *location, const Body *body) {
    OWNED Value module = module_new(name);
    OWNED Value spec =
        module ? retain_optional(module_describe_peek(module, name, location)) : NULL;
    if (!spec || !dict_set(runtime.modules, name, module)) return FAILURE;
    Loading loading = {name, spec, .outer = innermost_loading};
    innermost_loading = &loading;
    Value result =
        settle_entry(name, importlib_begin_loading(module, &loading) && run_body(module, body));
    end_loading(&loading);
    return result;
}

static Value load_from(Value name, const Location *location) {
    Body body = {0};
    if (location->origin == ORIGIN_BUILTIN) body.definition = builtin_definition(name);
    if (location->origin == ORIGIN_EXTENSION)
        body.definition = extension_definition(name, location->file);
    if (location->origin == ORIGIN_FROZEN) body.code = frozen_code(frozen_find(name));
    if (location->origin == ORIGIN_SOURCE) body.code = source_code(location->file, location->file);
    OWNED Value code = body.code;
    return error_pending() ? FAILURE : run_module(name, location, &body);
}

static bool locate(Value name, Value folders, Location *location) {
    const Frozen *frozen = frozen_find(name);
    if (builtin_definition(name))
        location->origin = ORIGIN_BUILTIN;
    else if (frozen && frozen->is_essential)
        location->origin = ORIGIN_UNUSUAL;
    else if (frozen)
        return frozen_locate(frozen, location);
    else
        return locate_in_folders(folders, name, location);
    return true;
}

static void *raise_not_found(Value name) {
    raise_import_error(ModuleNotFoundError, name, NULL, "No module named %R", name);
    if (!library_is_present())
        error_add_note(
            "The standard library is not in %s. In pyvm's source folder, `make run` "
            "fetches it, and `make STDLIB=FOLDER` copies that of any Python " LANGUAGE_VERSION ".",
            paths.library);
    return NULL;
}

/* `folders` is NULL if sys.path is missing. */
static Value find_and_load(Value name, Value folders) {
    LOCATION location = {0};
    if (importlib_is_needed() || !locate(name, folders, &location)) return NULL;
    bool is_rare = location.origin == ORIGIN_UNUSUAL || location.origin == ORIGIN_NAMESPACE;
    if (is_rare && library_is_present()) return NULL;
    if (location.origin == ORIGIN_NOWHERE || location.origin == ORIGIN_UNUSUAL)
        return raise_not_found(name);
    return load_from(name, &location);
}

static bool bind_to_parent(Value parent_name, Value child_name, Value module) {
    OWNED Value parent = dict_get_item(runtime.modules, parent_name);
    if (!parent) return false;
    return value_set_attribute(parent, child_name, module) ||
           (error_catch(AttributeError) &&
            warn(ImportWarning, 1, "Cannot set an attribute on %R for child module %R", parent_name,
                 child_name));
}

static Value load_submodule(Value name, ssize_t dot) {
    OWNED Value parent_name = str_substring(name, 0, dot);
    if (!parent_name) return FAILURE;
    OWNED Value parent = retain_optional(imported_module_peek(parent_name));
    if (!parent && !(parent = import_load(parent_name))) return FAILURE;
    if (imported_module_peek(name)) return native_load(name);
    OWNED Value folders = NULL;
    if (value_find_attribute(parent, NAME(__path__), &folders) < 0) return FAILURE;
    if (!folders)
        return raise_import_error(ModuleNotFoundError, name, NULL,
                                  "No module named %R; %R is not a package", name, parent_name);
    OWNED Value module = find_and_load(name, folders);
    OWNED Value child_name = module ? str_substring(name, dot + 1, str_length(name)) : NULL;
    return child_name && bind_to_parent(parent_name, child_name, module) ? take(&module) : NULL;
}

Value native_load(Value name) {
    Value known = imported_module_peek(name);
    if (known == NONE)
        return raise_import_error(ModuleNotFoundError, name, NULL,
                                  "import of %U halted; None in sys.modules", name);
    if (known) return retain(known);
    ssize_t dot = str_last_index(name, '.', str_length(name));
    if (dot > 0) return load_submodule(name, dot);
    OWNED Value folders = retain_optional(sys_attribute_peek(NAME(path)));
    return find_and_load(name, folders);
}

bool import_core_module(const ModuleDef *definition, Value *dict) {
    OWNED Value name = str_intern_string(definition->name);
    OWNED Value module = name ? module_new(name) : NULL;
    if (!module) return false;
    *dict = retain(module_dict_peek(module));
    return module_describe_peek(module, name, &(Location){ORIGIN_BUILTIN}) &&
           dict_set(runtime.modules, name, module) && module_populate(module, definition);
}
