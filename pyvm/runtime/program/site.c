/* The common case of the site module's work, without running it. */
#include "pyvm/runtime/program/site.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "pyvm/objects/api.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/import/stand_in.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/runtime/settings/paths.h"
#include "pyvm/runtime/state.h"

/* sys.path as the native work left it; NULL if that was not done. */
static Value settled_path;

static Value resolve_quitter(Value name) {
    if (!library_is_present()) return retain_optional(sys_attribute_peek(NAME(exit)));
    return import_and_call("_sitebuiltins", "Quitter",
                           ARGUMENTS(name, LITERAL("Ctrl-D (i.e. EOF)")));
}

/* Importing site puts the real one in its place. */
static Value resolve_helper(Value name) {
    OWNED Value site = library_is_present() ? import_module("site") : NULL;
    Value home = name == NAME(__interactivehook__) ? runtime.sys : runtime.builtins;
    Value helper = site ? dict_peek_name(home, name) : NULL;
    return helper && !is_stand_in(helper) ? retain(helper) : NULL;
}

DEFINE_STAND_IN(quitter_stand_in, "_sitebuiltins.Quitter", stand_in_call,
                .resolve = resolve_quitter);
DEFINE_STAND_IN(helper_stand_in, "_sitebuiltins._Helper", stand_in_call, .resolve = resolve_helper);

static bool add_helpers(void) {
    Value names[] = {NAME(quit),    NAME(exit),    NAME(copyright),
                     NAME(credits), NAME(license), NAME(help)};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        bool quits = names[index] == NAME(quit) || names[index] == NAME(exit);
        StandInType *type = quits ? &quitter_stand_in : &helper_stand_in;
        if (!dict_set_steal(runtime.builtins, names[index],
                            stand_in_new_steal(type, retain(names[index]))))
            return false;
    }
    Value hook = NAME(__interactivehook__);
    return config.isolated || !library_is_present() ||
           dict_set_steal(runtime.sys, hook, stand_in_new_steal(&helper_stand_in, hook));
}

static bool holds_path_file(DIR *folder) {
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (text_ends_with(text_from_string(entry->d_name), TEXT(".pth"))) return true;
    return false;
}

/* Appends a prefix's site-packages if there is one. False after a failure, or for a .pth file. */
static bool add_packages(Value path, const char *prefix, const char *suffix) {
    char storage[512];
    SCOPED_BUFFER name = BUFFER_OVER(storage);
    path_append_absolute(&name, text_from_string(prefix));
    buffer_format(&name, "%s/" LIBRARY_FOLDER "/site-packages", suffix);
    DIR *folder = opendir(buffer_string(&name));
    if (!folder) return true;
    bool is_plain = !holds_path_file(folder);
    closedir(folder);
    OWNED Value entry = is_plain ? str_from_path(name.data, name.length) : NULL;
    int is_known = entry ? value_contains(path, entry) : -1;
    return is_known > 0 || (is_known == 0 && list_append(path, entry));
}

static bool add_user_packages(Value path) {
    if (config.no_user_site || getuid() != geteuid() || getgid() != getegid()) return true;
    const char *base = getenv("PYTHONUSERBASE"), *home = getenv("HOME");
    if (base && *base) return add_packages(path, base, "");
    return !home || add_packages(path, home, "/.local");
}

static bool lacks_module(Value path, Value name) {
    LOCATION location = {0};
    return locate_in_folders(path, name, &location) && location.origin == ORIGIN_NOWHERE;
}

static bool extend_path(Value path) {
    bool is_open = !paths.environment_is_closed;
    return (!paths.environment || add_packages(path, paths.environment, "")) &&
           (!is_open || (add_user_packages(path) && add_packages(path, paths.prefix, ""))) &&
           (lacks_module(path, NAME(sitecustomize)) &&
            (!is_open || config.no_user_site || lacks_module(path, NAME(usercustomize))));
}

static bool enter_environment(void) {
    OWNED Value root = str_from_c_path(paths.environment);
    return root && dict_set(runtime.sys, NAME(prefix), root) &&
           dict_set(runtime.sys, NAME(exec_prefix), root);
}

bool site_start(void) {
    OWNED Value path = list_from_iterable(sys_attribute_peek(NAME(path)));
    bool is_common = path && extend_path(path);
    if (error_pending()) return false;
    if (!is_common && library_is_present()) return discard_steal(import_module("site"));
    return (settled_path = tuple_from_iterable(path)) && dict_set(runtime.sys, NAME(path), path) &&
           (!paths.environment || enter_environment()) && add_helpers();
}

/* The module is shown sys.path as it would have left it, and then has nothing to add. */
Value site_import_late(Value (*load)(Value name)) {
    OWNED Value path = retain_optional(sys_attribute_peek(NAME(path)));
    if (!settled_path || !path || !frozen_find(NAME(site))) return load(NAME(site));
    if (!dict_set_steal(runtime.sys, NAME(path), list_from_iterable(settled_path))) return FAILURE;
    OWNED Value site = load(NAME(site));
    Value pending = error_take();
    bool is_restored = dict_set(runtime.sys, NAME(path), path);
    error_chain_steal(pending);
    return is_restored ? take(&site) : FAILURE;
}
