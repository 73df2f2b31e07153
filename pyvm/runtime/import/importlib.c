/* The hand-over to importlib. Until then sys.meta_path and sys.path_hooks are real lists of
 * stand-ins, so native import can see whether a program has changed them. */
#include "pyvm/interp/interpreter.h"
#include "pyvm/interp/traceback.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/import/stand_in.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/runtime/settings/paths.h"
#include "pyvm/runtime/state.h"
#include "pyvm/runtime/threads/lock.h"

static enum { NATIVE, STARTING, ACTIVE } phase;
static Value bootstrap, external, zip_importer;
static Value default_finders, default_hooks; /* tuples of stand-ins */

bool importlib_is_active(void) {
    return phase == ACTIVE;
}

Value importlib_attribute(Value name) {
    return importlib_start() && bootstrap ? value_get_attribute(bootstrap, name) : NULL;
}

Value importlib_external_attribute(Value name) {
    return importlib_start() && external ? value_get_attribute(external, name) : NULL;
}

static Value resolve_zip_hook(Value details) {
    return importlib_start() ? retain_optional(zip_importer) : NULL;
}

static Value resolve_folder_hook(Value details) {
    OWNED Value finder = importlib_external_attribute(NAME(FileFinder));
    OWNED Value loaders =
        finder ? value_call_method(external, NAME(_get_supported_file_loaders), NO_ARGUMENTS)
               : NULL;
    OWNED Value arguments = loaders ? tuple_from_iterable(loaders) : NULL;
    if (!arguments) return NULL;
    return value_call_method(finder, NAME(path_hook),
                             &(Call){tuple_items(arguments), tuple_length(arguments)});
}

DEFINE_STAND_IN(path_finder_stand_in, "_frozen_importlib_external.PathFinder", NULL,
                .resolve = importlib_external_attribute);
DEFINE_STAND_IN(zip_hook_stand_in, "zipimport.zipimporter", stand_in_call,
                .resolve = resolve_zip_hook);
DEFINE_STAND_IN(folder_hook_stand_in, "_frozen_importlib_external.PathHook", stand_in_call,
                .resolve = resolve_folder_hook);

bool import_start(void) {
    OWNED Value path_finder = stand_in_new_steal(&path_finder_stand_in, NAME(PathFinder));
    if (!path_finder || !builtin_loader_peek() || !frozen_loader_peek()) return false;
    default_finders = TUPLE(builtin_loader_peek(), frozen_loader_peek(), path_finder);
    default_hooks = tuple_pair_steal(stand_in_new_steal(&zip_hook_stand_in, NONE),
                                     stand_in_new_steal(&folder_hook_stand_in, NONE));
    return default_finders && default_hooks &&
           dict_set_steal(runtime.sys, NAME(meta_path), list_from_iterable(default_finders)) &&
           dict_set_steal(runtime.sys, NAME(path_hooks), list_from_iterable(default_hooks)) &&
           dict_set_steal(runtime.sys, NAME(path_importer_cache), dict_new());
}

static bool is_as_at_start(Value name, Value defaults) {
    Value list = sys_attribute_peek(name);
    if (!list || !has_type(list, &list_type) || list_length(list) != tuple_length(defaults))
        return false;
    for (ssize_t index = 0; index < list_length(list); index++) {
        Value item = list_peek(list, index), original = tuple_peek(defaults, index);
        if (item != original && item != ((StandIn *)original)->target) return false;
    }
    return true;
}

bool importlib_is_needed(void) {
    if (phase == STARTING) return false;
    Value cache = sys_attribute_peek(NAME(path_importer_cache));
    bool is_ordinary = is_as_at_start(NAME(meta_path), default_finders) &&
                       is_as_at_start(NAME(path_hooks), default_hooks) && cache &&
                       has_type(cache, &dict_type) &&
                       sys_attribute_peek(NAME(pycache_prefix)) == NONE &&
                       sys_attribute_peek(NAME(modules)) == runtime.modules && !config.verbose &&
                       !lock_is_shared() && !importlib_is_patched();
    return !is_ordinary && library_is_present();
}

/* The loaders of the FileFinder that the default hook makes, or NULL before importlib starts. */
static Value ordinary_loaders;

static bool learn_ordinary_finder(void) {
    OWNED Value finder = value_call(tuple_peek(default_hooks, 1), ARGUMENTS(LITERAL("/")));
    return finder && (ordinary_loaders = value_get_attribute(finder, NAME(_loaders)));
}

bool importlib_has_own_finder(Value folder) {
    Value cache = sys_attribute_peek(NAME(path_importer_cache));
    OWNED Value finder =
        cache && is_dict(cache) ? retain_optional(dict_peek_name(cache, folder)) : NULL;
    if (!finder) return false;
    if (!ordinary_loaders ||
        as_value(type_of(finder)) != dict_peek_name(module_dict_peek(external), NAME(FileFinder)))
        return true;
    OWNED Value loaders = value_get_attribute(finder, NAME(_loaders));
    bool is_ordinary = loaders && value_equal(loaders, ordinary_loaders) > 0;
    error_clear();
    return !is_ordinary;
}

static Value run_bootstrap(void) {
    Value name = NAME(_frozen_importlib);
    OWNED Value code = frozen_code(frozen_find(name));
    OWNED Value module = code ? module_new(name) : NULL;
    if (!module) return FAILURE;
    Value globals = module_dict_peek(module);
    if (!dict_set(globals, NAME(__builtins__), runtime.builtins) ||
        !dict_set(globals, NAME(__origname__), LITERAL("importlib._bootstrap")) ||
        !dict_set(runtime.modules, name, module))
        return FAILURE;
    OWNED Value result = interpreter_run_code(code, globals, globals, NULL);
    return result ? take(&module) : FAILURE;
}

static bool set_up_bootstrap(void) {
    OWNED Value hooks = import_module("_imp");
    OWNED Value sys = hooks ? import_module("sys") : NULL;
    return sys && discard_steal(value_call_method(bootstrap, NAME(_setup), ARGUMENTS(sys, hooks)));
}

static Value load_frozen(Value name) {
    Value loader = stand_in_target_peek(frozen_loader_peek());
    OWNED Value spec = loader ? value_call_method(loader, NAME(find_spec), ARGUMENTS(name)) : NULL;
    return spec ? value_call_method(bootstrap, NAME(_load_unlocked), ARGUMENTS(spec)) : FAILURE;
}

static bool load_machinery(void) {
    if (!(bootstrap = run_bootstrap()) || !set_up_bootstrap() ||
        !(external = load_frozen(NAME(_frozen_importlib_external))) ||
        !value_set_attribute(bootstrap, NAME(_bootstrap_external), external) ||
        !value_set_attribute(external, NAME(_bootstrap), bootstrap))
        return false;
    OWNED Value zip_module = load_frozen(NAME(zipimport));
    return zip_module && (zip_importer = value_get_attribute(zip_module, NAME(zipimporter)));
}

static bool settle_list(Value name) {
    OWNED Value list = retain_optional(sys_attribute_peek(name));
    for (ssize_t index = 0; list && is_list(list) && index < list_length(list); index++) {
        OWNED Value item = retain(list_peek(list, index));
        if (!stand_in_settle(&item) || !value_set_item(list, small_int(index), item)) return false;
    }
    return true;
}

static bool settle_attribute(Value module, Value name) {
    if (!is_module(module)) return true;
    OWNED Value value = retain_optional(dict_peek_name(module_dict_peek(module), name));
    return !value || !is_stand_in(value) ||
           (stand_in_settle(&value) && dict_set(module_dict_peek(module), name, value));
}

static bool settle_module(Value module) {
    return settle_attribute(module, NAME(__loader__)) && settle_attribute(module, NAME(__spec__));
}

static bool settle_modules(void) {
    OWNED Value modules = dict_values(runtime.modules);
    for (ssize_t index = 0; modules && index < list_length(modules); index++)
        if (!settle_module(list_peek(modules, index))) return false;
    return modules != NULL;
}

/* Calls a method of the list in which a package's spec names its unfinished submodules. That list
 * only improves a message, so any failure is dropped. */
static void tell_package(const Loading *loading, Value method) {
    OWNED Value package_name = module_name_parent(loading->name);
    OWNED Value package = package_name ? retain_optional(imported_module_peek(package_name)) : NULL;
    OWNED Value spec = package ? value_get_attribute(package, NAME(__spec__)) : NULL;
    OWNED Value list = spec ? value_get_attribute(spec, NAME(_uninitialized_submodules)) : NULL;
    OWNED Value child = list ? module_name_tail(loading->name) : NULL;
    if (child) release(value_call_method(list, method, ARGUMENTS(child)));
    error_clear();
}

static bool mark_loading(const Loading *loading) {
    tell_package(loading, NAME(append));
    return value_set_attribute(loading->spec, NAME(_initializing), TRUE);
}

static bool mark_loadings(void) {
    for (const Loading *loading = innermost_loading; loading; loading = loading->outer)
        if (!mark_loading(loading)) return false;
    return true;
}

bool importlib_prepare_for_threads(void) {
    if (!importlib_start()) return false;
    for (Loading *loading = innermost_loading; loading && phase == ACTIVE;
         loading = loading->outer) {
        if (loading->lock) continue;
        OWNED Value lock =
            value_call_method(bootstrap, NAME(_get_module_lock), ARGUMENTS(loading->name));
        OWNED Value result = lock ? value_call_method(lock, NAME(acquire), NO_ARGUMENTS) : NULL;
        if (!result) return false;
        loading->lock = take(&lock);
    }
    return true;
}

bool importlib_begin_loading(Value module, const Loading *loading) {
    return phase != ACTIVE || (settle_module(module) && mark_loading(loading));
}

void importlib_finish_loading(Loading *loading) {
    if (phase != ACTIVE) return;
    OWNED Value lock = take(&loading->lock);
    Value pending = error_take();
    tell_package(loading, NAME(remove));
    if (value_set_attribute(loading->spec, NAME(_initializing), FALSE) && lock)
        release(value_call_method(lock, NAME(release), NO_ARGUMENTS));
    if (error_pending()) report_unraisable(loading->name, "Exception ignored after importing");
    error_restore_steal(pending);
}

/* Tracers do not see it, and it does not count against the program's recursion limit. */
bool importlib_start(void) {
    enum { CALLS_NEEDED = 100 };
    if (phase != NATIVE || !library_is_present()) return true;
    phase = STARTING;
    current_thread->tracing_depth++;
    current_thread->calls_left += CALLS_NEEDED;
    bool started = load_machinery() && settle_list(NAME(meta_path)) &&
                   settle_list(NAME(path_hooks)) && settle_modules() && mark_loadings() &&
                   learn_ordinary_finder() && importlib_record_definitions(bootstrap) &&
                   importlib_record_definitions(external);
    current_thread->calls_left -= CALLS_NEEDED;
    current_thread->tracing_depth--;
    phase = started ? ACTIVE : NATIVE;
    return started;
}

static bool is_importlib_frame(const Traceback *entry) {
    Value filename = frame_code(frame_of_object(entry->frame))->filename;
    return str_equal_ascii(filename, "<frozen importlib._bootstrap>") ||
           str_equal_ascii(filename, "<frozen importlib._bootstrap_external>");
}

static bool is_call_into_module(const Traceback *entry) {
    return str_equal_ascii(frame_code(frame_of_object(entry->frame))->name,
                           "_call_with_frames_removed");
}

/* A run of importlib's frames goes if it ends in running a module, or if the import itself failed.
 * What is left points at a fault in importlib or in a hook. */
static void hide_frames(void) {
    bool hides_all = error_matches(ImportError);
    Value *link = &as_exception(current_thread->exception)->traceback, *run_start = link;
    while (*link && !config.verbose) {
        Traceback *entry = (Traceback *)*link;
        if (!is_importlib_frame(entry)) {
            link = run_start = &entry->next;
        } else if (hides_all || is_call_into_module(entry)) {
            replace(run_start, entry->next);
            link = run_start;
        } else {
            link = &entry->next;
        }
    }
}

Value importlib_load(Value name) {
    static Value import_function;
    if (!import_function && !(import_function = value_get_attribute(bootstrap, NAME(_gcd_import))))
        return FAILURE;
    Value module =
        value_call_method(bootstrap, NAME(_find_and_load), ARGUMENTS(name, import_function));
    if (!module) hide_frames();
    return module;
}

bool importlib_await_module(Value module, Value name) {
    if (phase != ACTIVE) return true;
    OWNED Value spec = NULL;
    if (value_find_attribute(module, NAME(__spec__), &spec) < 0) return false;
    int is_running = spec ? value_attribute_is_true(spec, NAME(_initializing)) : 0;
    if (is_running <= 0) return is_running == 0;
    return discard_steal(value_call_method(bootstrap, NAME(_lock_unlock_module), ARGUMENTS(name)));
}

Value importlib_finder_for(Value path) {
    OWNED Value finder = importlib_external_attribute(NAME(PathFinder));
    if (!finder) return error_pending() ? FAILURE : NONE;
    return value_call_method(finder, NAME(_path_importer_cache), ARGUMENTS(path));
}
