/* The import statement and __import__: names, levels and from-lists. */
#include "pyvm/interp/interpreter.h"
#include "pyvm/interp/upcalls.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/state.h"
#include "pyvm/runtime/threads/lock.h"

Value imported_module_peek(Value name) {
    return dict_peek_name(runtime.modules, name);
}

Value module_name_parent(Value name) {
    ssize_t dot = str_last_index(name, '.', str_length(name));
    return str_substring(name, 0, dot < 0 ? 0 : dot);
}

Value module_name_tail(Value name) {
    return str_substring(name, str_last_index(name, '.', str_length(name)) + 1, str_length(name));
}

/* Imports by absolute name, a str, and returns the innermost module. */
static Value import_absolute(Value name) {
    OWNED Value module = retain_optional(imported_module_peek(name));
    if (!module || module == NONE) return import_load(name);
    return !lock_is_shared() || importlib_await_module(module, name) ? take(&module) : FAILURE;
}

Value import_module(const char *name) {
    OWNED Value key = str_intern_string(name);
    return key ? import_absolute(key) : FAILURE;
}

Value import_attribute(const char *module_name, const char *name) {
    OWNED Value module = import_module(module_name);
    OWNED Value key = module ? str_intern_string(name) : NULL;
    return key ? value_get_attribute(module, key) : FAILURE;
}

Value import_and_call(const char *module, const char *function, const Call *call) {
    OWNED Value callable = import_attribute(module, function);
    return callable ? value_call(callable, call) : FAILURE;
}

static Value package_from_name(Value globals) {
    if (!warn(ImportWarning, 1,
              "can't resolve package from __spec__ or __package__, falling back on __name__ and "
              "__path__"))
        return FAILURE;
    Value name = dict_peek_name(globals, NAME(__name__));
    if (!name) return raise_error(KeyError, "'__name__' not in globals");
    if (!is_str(name)) return raise_error(TypeError, "__name__ must be a string");
    return dict_peek_name(globals, NAME(__path__)) ? retain(name) : module_name_parent(name);
}

/* The package that a relative import in these globals starts from. */
static Value package_of(Value globals) {
    if (!globals) return raise_error(KeyError, "'__name__' not in globals");
    if (!is_dict(globals)) return raise_error(TypeError, "globals must be a dict");
    OWNED Value package = retain_or_none(dict_peek_name(globals, NAME(__package__)));
    OWNED Value spec = retain_or_none(dict_peek_name(globals, NAME(__spec__)));
    if (package != NONE && !is_str(package))
        return raise_error(TypeError, "package must be a string");
    if (spec == NONE) return package == NONE ? package_from_name(globals) : take(&package);
    OWNED Value parent = value_get_attribute(spec, NAME(parent));
    if (!parent) return FAILURE;
    if (package == NONE)
        return is_str(parent) ? take(&parent)
                              : raise_error(TypeError, "__spec__.parent must be a string");
    int agrees = value_equal(package, parent);
    if (agrees < 0 || (!agrees && !warn(DeprecationWarning, 1, "__package__ != __spec__.parent")))
        return FAILURE;
    return take(&package);
}

static Value resolve_relative(Value name, Value globals, int level) {
    OWNED Value package = package_of(globals);
    if (!package) return FAILURE;
    ssize_t end = str_length(package);
    if (end == 0)
        return raise_import_error(ImportError, NULL, NULL,
                                  "attempted relative import with no known parent package");
    while (--level > 0)
        if ((end = str_last_index(package, '.', end)) < 0)
            return raise_import_error(ImportError, NULL, NULL,
                                      "attempted relative import beyond top-level package");
    OWNED Value base = str_substring(package, 0, end);
    return !base || str_length(name) == 0 ? take(&base) : str_printf("%U.%U", base, name);
}

/* A name that is no submodule is left for `import_from` to complain about. */
static bool import_submodule(Value package, Value name) {
    OWNED Value package_name = value_get_attribute(package, NAME(__name__));
    OWNED Value full_name = package_name ? str_printf("%S.%U", package_name, name) : NULL;
    OWNED Value module = full_name ? import_absolute(full_name) : NULL;
    if (module || !error_matches(ModuleNotFoundError)) return module != NULL;
    Value missing = ((ImportException *)current_thread->exception)->name;
    return missing && is_str(missing) && str_equal(missing, full_name) &&
           imported_module_peek(full_name) != NONE && error_catch(ModuleNotFoundError);
}

static bool refuse_listed_item(Value package, Value item, bool is_all) {
    if (!is_all) return raise_error(TypeError, "Item in ``from list'' must be str, not %T", item);
    OWNED Value name = value_get_attribute(package, NAME(__name__));
    return name && raise_error(TypeError, "Item in %S.__all__ must be str, not %T", name, item);
}

static bool import_listed(Value package, Value names, bool is_all) {
    FOR_EACH (each, names) {
        if (!is_str(each.item)) return refuse_listed_item(package, each.item, is_all);
        bool is_star = str_equal_ascii(each.item, "*");
        if (is_star && is_all) continue;
        OWNED Value found = NULL;
        if (value_find_attribute(package, is_star ? NAME(__all__) : each.item, &found) < 0)
            return false;
        if (is_star ? found && !import_listed(package, found, true)
                    : !found && !import_submodule(package, each.item))
            return false;
    }
    return !error_pending();
}

/* What `import a.b.c` binds: the module `a`. */
static Value outermost_module(Value module, Value name, Value full_name, int level) {
    ssize_t dot = str_find(name, LITERAL("."), 0, str_length(name));
    if (dot < 0) return retain(module);
    OWNED Value front = str_substring(full_name, 0, str_length(full_name) - str_length(name) + dot);
    if (!front || level == 0) return front ? import_absolute(front) : FAILURE;
    Value found = imported_module_peek(front);
    return found ? retain(found)
                 : raise_error(KeyError, "%R not in sys.modules as expected", front);
}

static Value import_with_level(Value name, Value globals, Value from_list, int level) {
    if (!is_str(name)) return raise_error(TypeError, "module name must be a string");
    if (level < 0) return raise_error(ValueError, "level must be >= 0");
    if (level == 0 && str_length(name) == 0) return raise_error(ValueError, "Empty module name");
    OWNED Value full_name = level > 0 ? resolve_relative(name, globals, level) : retain(name);
    OWNED Value module = full_name ? import_absolute(full_name) : NULL;
    int has_names = module ? value_truth(from_list) : -1;
    if (has_names <= 0)
        return has_names < 0 ? FAILURE : outermost_module(module, name, full_name, level);
    OWNED Value folders = NULL;
    if (value_find_attribute(module, NAME(__path__), &folders) < 0) return FAILURE;
    return !folders || import_listed(module, from_list, false) ? take(&module) : FAILURE;
}

Value builtin_import(Value module, const Arg *args) {
    return import_with_level(args[0].value, args[1].value, args[3].value, (int)args[4].integer);
}

static bool is_own_import(Value function) {
    return has_type(function, &native_function_type) &&
           ((NativeFunction *)function)->native->body == builtin_import;
}

Value import_name(Frame *frame, Value name, Value from_list, Value level) {
    OWNED Value function = NULL;
    int found = value_find_item(frame->function->builtins, NAME(__import__), &function);
    if (found <= 0)
        return found < 0 ? FAILURE
                         : raise_import_error(ImportError, NULL, NULL, "__import__ not found");
    Value globals = frame->function->globals;
    if (!is_own_import(function))
        return value_call(
            function,
            ARGUMENTS(name, globals, frame->namespace ? frame->namespace : NONE, from_list, level));
    int depth;
    return value_to_int32(level, &depth) ? import_with_level(name, globals, from_list, depth)
                                         : FAILURE;
}

static bool import_public_name(Value module, Value locals, Value name, bool is_listed) {
    if (!is_str(name)) {
        OWNED Value owner = value_get_attribute(module, NAME(__name__));
        if (!owner) return false;
        if (!is_str(owner))
            return raise_error(TypeError, "module __name__ must be a string, not %T", owner);
        return raise_error(TypeError, "%s in %U.%s must be str, not %T", is_listed ? "Item" : "Key",
                           owner, is_listed ? "__all__" : "__dict__", name);
    }
    if (!is_listed && str_length(name) > 0 && str_character(name, 0) == '_') return true;
    OWNED Value value = value_get_attribute(module, name);
    return value && value_set_item(locals, name, value);
}

static Value all_names_of(Value module) {
    OWNED Value dict = NULL;
    if (value_find_attribute(module, NAME(__dict__), &dict) < 0) return FAILURE;
    if (dict) return list_from_iterable(dict);
    return raise_import_error(ImportError, NULL, NULL,
                              "from-import-* object has no __dict__ and no __all__");
}

bool import_star(Value module, Value locals) {
    OWNED Value names = NULL;
    int is_listed = value_find_attribute(module, NAME(__all__), &names);
    if (is_listed < 0 || (!is_listed && !(names = all_names_of(module)))) return false;
    if (!value_is_sequence(names))
        return raise_error(TypeError, "'%T' object does not support indexing", names);
    FOR_EACH (each, names)
        if (!import_public_name(module, locals, each.item, is_listed)) return false;
    return !error_pending();
}
