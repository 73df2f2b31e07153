/* _pickle: the module, and the lookup of globals that both directions need. */
#include "pyvm/modules/formats/pickle/format.h"

PickleState pickle_state;

Value attribute_at_path(Value start, Value path) {
    OWNED Value current = retain(start);
    for (ssize_t index = 0; current && index < list_length(path); index++) {
        Value next;
        value_find_attribute(current, list_peek(path, index), &next);
        replace_steal(&current, next);
    }
    return take(&current);
}

Value qualified_name_path(Value name, Value owner) {
    OWNED Value text = str_exact(name);
    OWNED Value path =
        text ? value_call_method(text, NAME(split), ARGUMENTS(LITERAL("."))) : FAILURE;
    int is_local = path ? value_contains(path, LITERAL("<locals>")) : -1;
    if (is_local <= 0) return is_local < 0 ? FAILURE : take(&path);
    if (!owner) return raise_error(AttributeError, "Can't get local object %R", name);
    return raise_error(AttributeError, "Can't get local attribute %R on %R", name, owner);
}

Value import_by_name(Value name) {
    if (!is_str(name)) return raise_error(TypeError, "module name must be a string");
    size_t length;
    const char *text = str_utf8(name, &length);
    if (text && length == 0) return raise_error(ValueError, "Empty module name");
    if (text && strlen(text) != length)
        return raise_error(ModuleNotFoundError, "No module named %R", name);
    return text ? import_module(text) : FAILURE;
}

static int find_in_table(const char *table_name, Value key, Value *result) {
    OWNED Value table = key ? import_attribute("_compat_pickle", table_name) : FAILURE;
    return table ? value_find_item(table, key, result) : -1;
}

bool translate_global(const char *names, const char *modules, Value *module, Value *name) {
    OWNED Value key = TUPLE(*module, *name);
    OWNED Value found = NULL;
    if (find_in_table(names, key, &found) < 0) return false;
    if (found) {
        if (!is_tuple(found) || tuple_length(found) != 2 || !is_str(tuple_peek(found, 0)) ||
            !is_str(tuple_peek(found, 1)))
            return raise_error(RuntimeError, "_compat_pickle.%s values should be pairs of str",
                               names);
        replace(module, tuple_peek(found, 0));
        replace(name, tuple_peek(found, 1));
        return true;
    }
    if (find_in_table(modules, *module, &found) <= 0) return !error_pending();
    if (!is_str(found))
        return raise_error(RuntimeError, "_compat_pickle.%s values should be strings, not %T",
                           modules, found);
    replace(module, found);
    return true;
}

static bool import_table(Value *table, const char *name) {
    OWNED Value found = import_attribute("copyreg", name);
    if (!found) return false;
    if (!is_dict(found))
        return raise_error(RuntimeError, "copyreg.%s should be a dict, not %T", name, found);
    replace(table, found);
    return true;
}

static bool initialize(Value module) {
    OWNED Type *base = NULL;
    return module_add_exception(module, &base, "_pickle.PickleError", Exception, NULL) &&
           module_add_exception(module, &pickle_state.pickling_error, "_pickle.PicklingError", base,
                                NULL) &&
           module_add_exception(module, &pickle_state.unpickling_error, "_pickle.UnpicklingError",
                                base, NULL) &&
           import_table(&pickle_state.dispatch_table, "dispatch_table") &&
           import_table(&pickle_state.extension_codes, "_extension_registry") &&
           import_table(&pickle_state.extension_names, "_inverted_registry") &&
           import_table(&pickle_state.extension_cache, "_extension_cache");
}

#define DUMP_OPTIONS "protocol=None, *, fix_imports: bool = True, buffer_callback: ? = None"

static const NativeDef functions[] = {
    {"dump(obj, file, " DUMP_OPTIONS ")", pickle_dump, "Write an object to a binary file."},
    {"dumps(obj, " DUMP_OPTIONS ")", pickle_dumps, "Return an object as bytes."},
    {"load(file, *, " LOAD_OPTIONS ")", pickle_load, "Read one object from a binary file."},
    {"loads(data: buffer, /, *, " LOAD_OPTIONS ")", pickle_loads, "Read one object from bytes."},
    {0},
};

static Type *const types[] = {&pickler_type, &unpickler_type, &pickle_buffer_type, NULL};

DEFINE_MODULE(pickle) = {
    .name = "_pickle",
    .doc = "The built-in writer and reader of pickles.",
    .functions = functions,
    .types = types,
    .initialize = initialize,
};
