/* _imp: what importlib needs from the interpreter. */
#include "lib/base/siphash.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/functions/code.h"
#include "pyvm/objects/lifecycle/weakref.h"
#include "pyvm/objects/marshal/marshal.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/settings/config.h"

static Value imp_acquire_lock(Value module, const Arg *args) {
    import_lock_acquire();
    return NONE;
}

static Value imp_release_lock(Value module, const Arg *args) {
    return import_lock_release() ? NONE : raise_error(RuntimeError, "not holding the import lock");
}

static Value imp_lock_held(Value module, const Arg *args) {
    return bool_from(import_lock_is_held());
}

static Value imp_is_builtin(Value module, const Arg *args) {
    Value name = args[0].value;
    bool is_core = str_equal_ascii(name, "sys") || str_equal_ascii(name, "builtins");
    return small_int(is_core ? -1 : builtin_definition(name) != NULL);
}

static Value text_attribute(Value spec, Value name) {
    OWNED Value text = value_get_attribute(spec, name);
    if (!text || is_str(text)) return take(&text);
    return raise_error(TypeError, "%U must be string, not %T", name, text);
}

/* importlib makes a module and runs it in two steps. Between them, this dict leads from a weak
 * reference to the module to the address of its definition. */
static Value unfinished;

static Value create_native(Value name, const ModuleDef *definition) {
    if (!unfinished && !(unfinished = dict_new())) return FAILURE;
    OWNED Value module = module_new(name);
    OWNED Value key = module ? weakref_new(module, NULL) : NULL;
    return key && dict_set(unfinished, key, small_int((intptr_t)definition)) ? take(&module)
                                                                             : FAILURE;
}

static Value imp_create_builtin(Value module, const Arg *args) {
    OWNED Value name = text_attribute(args[0].value, NAME(name));
    if (!name) return FAILURE;
    const ModuleDef *definition = builtin_definition(name);
    return definition ? create_native(name, definition) : NONE;
}

static Value imp_create_dynamic(Value module, const Arg *args) {
    OWNED Value name = text_attribute(args[0].value, NAME(name));
    OWNED Value file = name ? text_attribute(args[0].value, NAME(origin)) : NULL;
    const ModuleDef *definition = file ? extension_definition(name, file) : NULL;
    return definition ? create_native(name, definition) : FAILURE;
}

static Value imp_execute(Value module, const Arg *args) {
    Value target = args[0].value, address = NULL;
    if (!unfinished || !has_type(target, &module_type)) return small_int(0);
    OWNED Value key = weakref_new(target, NULL);
    if (!key || dict_pop(unfinished, key, &address) < 0) return FAILURE;
    if (address && !module_populate(target, (const ModuleDef *)small_int_value(address)))
        return FAILURE;
    return small_int(0);
}

static Value imp_extension_suffixes(Value module, const Arg *args) {
    return value_build("[ss]", EXTENSION_SUFFIX, ".so");
}

static Value imp_is_frozen(Value module, const Arg *args) {
    return bool_from(frozen_find(args[0].value));
}

static const Frozen *require_frozen(Value name) {
    const Frozen *frozen = frozen_find(name);
    if (frozen) return frozen;
    return raise_import_error(ImportError, name, NULL, "No such frozen object named %R", name);
}

static Value imp_is_frozen_package(Value module, const Arg *args) {
    const Frozen *frozen = require_frozen(args[0].value);
    return frozen ? bool_from(frozen->is_package) : FAILURE;
}

static Value frozen_data(const Frozen *frozen) {
    OWNED Value code = frozen_code(frozen);
    return code ? marshal_dump(code, &(MarshalOptions){MARSHAL_VERSION}) : FAILURE;
}

static Value imp_find_frozen(Value module, const Arg *args) {
    const Frozen *frozen = frozen_find(args[0].value);
    if (!frozen) return NONE;
    return value_build("Vbs", args[1].truth ? frozen_data(frozen) : NONE, frozen->is_package,
                       frozen->source_name ? frozen->source_name : frozen->name);
}

static Value imp_get_frozen_object(Value module, const Arg *args) {
    Value name = args[0].value;
    const BufferView *data = args[1].view;
    if (!data) return require_frozen(name) ? frozen_code(frozen_find(name)) : FAILURE;
    OWNED Value code =
        marshal_load((Text){(const char *)data->data, (size_t)data->length}, &(MarshalOptions){0});
    if (!code)
        return raise_import_error(ImportError, name, NULL, "Frozen object named %R is invalid",
                                  name);
    return is_code(code) ? take(&code)
                         : raise_error(TypeError, "frozen object %R is not a code object", name);
}

static Value imp_frozen_names(Value module, const Arg *args) {
    OWNED Value names = list_new(0);
    for (const Frozen *frozen = frozen_modules; names && frozen->name; frozen++)
        if (frozen_is_enabled(frozen) && !list_append_steal(names, str_from(frozen->name)))
            return FAILURE;
    return take(&names);
}

static Value imp_override_frozen(Value module, const Arg *args) {
    frozen_override = (int)args[0].integer;
    return NONE;
}

static Value imp_fix_filename(Value module, const Arg *args) {
    if (!is_code(args[0].value))
        return raise_error(TypeError, "_fix_co_filename() argument 1 must be code, not %T",
                           args[0].value);
    code_rename_file(args[0].value, args[1].value);
    return NONE;
}

static Value imp_source_hash(Value module, const Arg *args) {
    uint64_t hash =
        siphash13((uint64_t)args[0].integer, 0, args[1].view->data, (size_t)args[1].view->length);
    return bytes_from(&hash, sizeof hash);
}

static const NativeDef functions[] = {
    {"acquire_lock()", imp_acquire_lock, "Take the import lock."},
    {"release_lock()", imp_release_lock, "Give the import lock back."},
    {"lock_held()", imp_lock_held, "Return whether any thread holds the import lock."},
    {"is_builtin(name: str, /)", imp_is_builtin,
     "Return 1 for a module in the executable, -1 for one that starts only once, else 0."},
    {"create_builtin(spec, /)", imp_create_builtin, "Return an empty built-in module, or None."},
    {"exec_builtin(mod, /)", imp_execute, "Fill in a built-in module."},
    {"create_dynamic(spec, file=?, /)", imp_create_dynamic,
     "Load a shared library and return its module, empty."},
    {"exec_dynamic(mod, /)", imp_execute, "Fill in the module of a shared library."},
    {"extension_suffixes()", imp_extension_suffixes,
     "Return the endings of native modules' files."},
    {"is_frozen(name: str, /)", imp_is_frozen, "Return whether a module is frozen."},
    {"is_frozen_package(name: str, /)", imp_is_frozen_package,
     "Return whether a frozen module is a package."},
    {"find_frozen(name: str, /, *, withdata: bool = False)", imp_find_frozen,
     "Return (data, is a package, original name) for a frozen module, or None."},
    {"get_frozen_object(name: str, data: buffer? = None, /)", imp_get_frozen_object,
     "Return the code of a frozen module."},
    {"_frozen_module_names()", imp_frozen_names, "Return the names of the frozen modules."},
    {"_override_frozen_modules_for_tests(override: int32, /)", imp_override_frozen,
     "Turn frozen modules on with 1 or off with -1, or leave them to the options with 0."},
    {"_fix_co_filename(code, path: str, /)", imp_fix_filename, "Give code another file name."},
    {"source_hash(key: index, source: buffer)", imp_source_hash,
     "Return the hash that a cache records of its source."},
    {0},
};

static bool initialize(Value module) {
    return module_add_steal(module, "check_hash_based_pycs",
                            str_from(config.check_hash_based_pycs));
}

DEFINE_MODULE(_imp) = {
    .name = "_imp",
    .doc = "The interpreter's side of importlib.",
    .functions = functions,
    .initialize = initialize,
};
