/* The import attributes of a module that was loaded natively. Its spec and loader are stand-ins,
 * which answer the questions that import itself asks. */
#include "pyvm/objects/api.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/import/stand_in.h"

/* The items of a spec's details. The last two may be None. */
enum { SPEC_NAME, SPEC_ORIGIN, SPEC_LOADER, SPEC_FILE, SPEC_FOLDERS };

static Origin origin_of(Value details) {
    return (Origin)small_int_value(tuple_peek(details, SPEC_ORIGIN));
}

static Value package_name(Value name, bool is_package) {
    return is_package ? retain(name) : module_name_parent(name);
}

/* The details are the name of a class of importlib, or (class name, module name, file). */
static Value resolve_loader(Value details) {
    if (is_str(details)) return importlib_attribute(details);
    OWNED Value class = importlib_external_attribute(tuple_peek(details, 0));
    return class ? value_call(class, &(Call){tuple_items(details) + 1, 2}) : NULL;
}

DEFINE_STAND_IN(importer_stand_in, "_frozen_importlib.Importer", NULL, .resolve = resolve_loader);
DEFINE_STAND_IN(source_loader_stand_in, "_frozen_importlib_external.SourceFileLoader", NULL,
                .resolve = resolve_loader);
DEFINE_STAND_IN(file_loader_stand_in, "_frozen_importlib_external.FileLoader", NULL,
                .resolve = resolve_loader);

static Value resolve_file_spec(Value details, Value loader) {
    OWNED Value make = importlib_external_attribute(NAME(spec_from_file_location));
    OWNED Value keywords = make ? TUPLE(NAME(loader), NAME(submodule_search_locations)) : NULL;
    const Value items[] = {tuple_peek(details, SPEC_NAME), tuple_peek(details, SPEC_FILE), loader,
                           tuple_peek(details, SPEC_FOLDERS)};
    return keywords ? value_call(make, &(Call){items, 2, keywords}) : NULL;
}

static Value resolve_spec(Value details) {
    Origin origin = origin_of(details);
    if (origin == ORIGIN_NAMESPACE) return NULL;
    Value name = tuple_peek(details, SPEC_NAME);
    OWNED Value loader = retain(tuple_peek(details, SPEC_LOADER));
    if (!stand_in_settle(&loader) || is_stand_in(loader)) return NULL;
    if (origin == ORIGIN_SOURCE || origin == ORIGIN_EXTENSION)
        return resolve_file_spec(details, loader);
    return value_call_method(loader, NAME(find_spec), ARGUMENTS(name));
}

static bool is_loading(Value details) {
    for (const Loading *loading = innermost_loading; loading; loading = loading->outer)
        if (((StandIn *)loading->spec)->details == details) return true;
    return false;
}

static Value loading_submodules(Value package) {
    OWNED Value names = list_new(0);
    for (const Loading *loading = innermost_loading; names && loading; loading = loading->outer) {
        OWNED Value parent = module_name_parent(loading->name);
        if (!parent) return FAILURE;
        if (str_equal(parent, package) &&
            !list_append_steal(names, module_name_tail(loading->name)))
            return FAILURE;
    }
    return take(&names);
}

static Value known_spec_attribute(Value details, Value name) {
    Value module_name = tuple_peek(details, SPEC_NAME), folders = tuple_peek(details, SPEC_FOLDERS);
    Origin origin = origin_of(details);
    if (str_equal(name, NAME(parent))) return package_name(module_name, folders != NONE);
    if (str_equal(name, NAME(name))) return retain(module_name);
    if (str_equal(name, NAME(_initializing))) return bool_from(is_loading(details));
    if (str_equal(name, NAME(_uninitialized_submodules))) return loading_submodules(module_name);
    if (str_equal(name, NAME(submodule_search_locations))) return retain(folders);
    if (str_equal(name, NAME(loader))) return retain(tuple_peek(details, SPEC_LOADER));
    if (str_equal(name, NAME(has_location)))
        return bool_from(origin == ORIGIN_SOURCE || origin == ORIGIN_EXTENSION);
    if (!str_equal(name, NAME(origin))) return NULL;
    return retain(origin == ORIGIN_BUILTIN  ? LITERAL("built-in")
                  : origin == ORIGIN_FROZEN ? NAME(frozen)
                                            : tuple_peek(details, SPEC_FILE));
}

DEFINE_STAND_IN(spec_stand_in, "_frozen_importlib.ModuleSpec", NULL, .resolve = resolve_spec,
                .known_attribute = known_spec_attribute);

Value builtin_loader_peek(void) {
    static Value loader;
    return loader ? loader
                  : (loader = stand_in_new_steal(&importer_stand_in, NAME(BuiltinImporter)));
}

Value frozen_loader_peek(void) {
    static Value loader;
    return loader ? loader
                  : (loader = stand_in_new_steal(&importer_stand_in, NAME(FrozenImporter)));
}

Value file_loader_new(Value class_name, Value name, Value path) {
    bool is_source = class_name == NAME(SourceFileLoader);
    OWNED Value loader = stand_in_new_steal(
        is_source ? &source_loader_stand_in : &file_loader_stand_in, TUPLE(class_name, name, path));
    return loader && (!importlib_is_active() || stand_in_settle(&loader)) ? take(&loader) : FAILURE;
}

static Value loader_for(Value name, const Location *location) {
    switch (location->origin) {
    case ORIGIN_BUILTIN: return retain_optional(builtin_loader_peek());
    case ORIGIN_FROZEN: return retain_optional(frozen_loader_peek());
    case ORIGIN_SOURCE: return file_loader_new(NAME(SourceFileLoader), name, location->file);
    case ORIGIN_EXTENSION: return file_loader_new(NAME(ExtensionFileLoader), name, location->file);
    default: return NONE;
    }
}

Value module_describe_peek(Value module, Value name, const Location *location) {
    Value dict = module_dict_peek(module), file = location->file, folders = location->folders;
    OWNED Value loader = loader_for(name, location);
    if (!loader) return NULL;
    OWNED Value spec =
        stand_in_new_steal(&spec_stand_in, TUPLE(name, small_int(location->origin), loader,
                                                 file ? file : NONE, folders ? folders : NONE));
    bool is_described =
        spec && dict_set_steal(dict, NAME(__package__), package_name(name, folders != NULL)) &&
        dict_set(dict, NAME(__loader__), loader) && dict_set(dict, NAME(__spec__), spec) &&
        (!folders || dict_set(dict, NAME(__path__), folders)) &&
        (!file || dict_set(dict, NAME(__file__), file)) &&
        (location->origin != ORIGIN_SOURCE ||
         dict_set_steal(dict, NAME(__cached__), source_cache_path(file)));
    return is_described ? spec : NULL;
}
