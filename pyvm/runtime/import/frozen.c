/* Frozen modules. Ours are not in the executable: they are read from the library, but by name and
 * before sys.path is asked, so that a program's own io.py or stat.py cannot hide them. */
#include "pyvm/objects/api.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/runtime/settings/paths.h"

const Frozen frozen_modules[] = {
    {"_frozen_importlib", "importlib._bootstrap", .is_essential = true},
    {"_frozen_importlib_external", "importlib._bootstrap_external", .is_essential = true},
    {"zipimport", .is_essential = true},
    {"_collections_abc"},
    {"_sitebuiltins"},
    {"abc"},
    {"codecs"},
    {"encodings", .is_package = true},
    {"genericpath"},
    {"io"},
    {"ntpath"},
    {"os"},
    {"posixpath"},
    {"runpy"},
    {"site"},
    {"stat"},
    /* The library's own examples of frozen modules. */
    {"__hello__"},
    {"__hello_alias__", "__hello__"},
    {"__phello_alias__", "__hello__", .is_package = true},
    {"__phello_alias__.spam", "__hello__"},
    {"__phello__", .is_package = true},
    {"__phello__.__init__", "<__phello__"},
    {"__phello__.ham", .is_package = true},
    {"__phello__.ham.__init__", "<__phello__.ham"},
    {"__phello__.ham.eggs"},
    {"__phello__.spam"},
    {0},
};

int frozen_override;

bool frozen_is_enabled(const Frozen *frozen) {
    bool all_are = frozen_override ? frozen_override > 0 : !config.no_frozen_modules;
    return (frozen->is_essential || all_are) && library_is_present();
}

const Frozen *frozen_find(Value name) {
    for (const Frozen *frozen = frozen_modules; frozen->name; frozen++)
        if (str_equal_ascii(name, frozen->name)) return frozen_is_enabled(frozen) ? frozen : NULL;
    return NULL;
}

/* A source name that starts with `<` is, to importlib, the __init__ of that package. */
static const char *source_module(const Frozen *frozen) {
    const char *name = frozen->source_name ? frozen->source_name : frozen->name;
    return *name == '<' ? frozen->name : name;
}

bool frozen_locate(const Frozen *frozen, Location *location) {
    char storage[512];
    SCOPED_BUFFER path = BUFFER_OVER(storage);
    buffer_format(&path, "%s/", paths.library);
    for (const char *letter = source_module(frozen); *letter; letter++)
        buffer_append_byte(&path, *letter == '.' ? '/' : *letter);
    location->origin = ORIGIN_FROZEN;
    if (frozen->is_package && !(location->folders = list_new(1))) return false;
    if (frozen->is_package && !frozen->source_name) {
        if (!list_append_steal(location->folders, str_from_path(path.data, path.length)))
            return false;
        buffer_append_string(&path, "/__init__");
    }
    buffer_append_string(&path, ".py");
    location->file = path.failed ? raise_memory_error() : str_from_path(path.data, path.length);
    return location->file != NULL;
}

Value frozen_code(const Frozen *frozen) {
    LOCATION location = {0};
    OWNED Value shown_name = str_printf("<frozen %s>", source_module(frozen));
    return shown_name && frozen_locate(frozen, &location) ? source_code(location.file, shown_name)
                                                          : FAILURE;
}
