/* What the parts of import share with each other, and with `_imp`. */
#pragma once

#include "lib/marshal/pyc.h"
#include "pyvm/runtime/import/import.h"
#include "pyvm/runtime/settings/version.h"

typedef enum {
    ORIGIN_NOWHERE,
    ORIGIN_BUILTIN,
    ORIGIN_FROZEN,
    ORIGIN_SOURCE,
    ORIGIN_EXTENSION,
    ORIGIN_NAMESPACE,
    ORIGIN_UNUSUAL, /* only importlib can tell */
} Origin;

/* The values are owned, and may be NULL. */
typedef struct Location {
    Origin origin;
    Value file;
    Value folders; /* a list: the __path__ of a package */
} Location;

void location_release(const Location *location);
#define LOCATION __attribute__((cleanup(location_release))) Location

/* A module's name before its last dot, which may be empty, and after it. */
Value module_name_parent(Value name);
Value module_name_tail(Value name);

/* What sysconfig gives as EXT_SUFFIX. Plain ".so" is accepted too. */
#define EXTENSION_SUFFIX "." PYC_CACHE_TAG "-" MULTIARCH ".so"

/* Searches a list of folders for the last part of a module's name. */
MUST_USE bool locate_in_folders(Value folders, Value name, Location *location);
void locate_forget_listings(void);

/* The file of a C extension for CPython that has this name, or NULL with nothing raised. */
Value locate_foreign_extension(Value folders, Value name);

/* The code of a source file, from its cache if that is fresh. `shown_name` becomes co_filename. */
Value source_code(Value file, Value shown_name);
/* Where that cache is. */
Value source_cache_path(Value file);

/* Loads a module that is not in sys.modules, by whichever machinery is in charge. */
Value import_load(Value name);
/* NULL, with nothing raised, if importlib has to do it. */
Value native_load(Value name);
Value importlib_load(Value name);

/* A native import whose module is still running. */
typedef struct Loading {
    Value name;
    Value spec;
    Value lock; /* owned: importlib's, if a thread has started meanwhile */
    struct Loading *outer;
} Loading;

extern Loading *innermost_loading;

bool importlib_is_active(void);
/* Whether a program has changed something that native import does not obey. */
bool importlib_is_needed(void);
/* Whether sys.path_importer_cache has something unusual for an entry of a search path. */
bool importlib_has_own_finder(Value folder);
/* Notes the functions and classes of one of importlib's modules, to see later if they change. */
MUST_USE bool importlib_record_definitions(Value module);
bool importlib_is_patched(void);
/* Tell importlib, if it is there, about a native import. The second keeps any pending exception. */
MUST_USE bool importlib_begin_loading(Value module, const Loading *loading);
void importlib_finish_loading(Loading *loading);
/* Waits until no other thread is running this module's body. */
MUST_USE bool importlib_await_module(Value module, Value name);
/* From _frozen_importlib or _frozen_importlib_external. NULL with nothing raised without them. */
Value importlib_attribute(Value name);
Value importlib_external_attribute(Value name);

/* Gives a module stand-ins for __spec__ and __loader__, and its other import attributes. Lends the
 * spec. */
Value module_describe_peek(Value module, Value name, const Location *location);

/* NULL if there is no such native module in the executable. */
const ModuleDef *builtin_definition(Value name);
/* sys.builtin_module_names */
Value builtin_module_names(void);
COLD void *refuse_foreign_extension(Value name, Value file);
/* sys.getdlopenflags() */
extern int extension_open_flags;
/* The definition in a shared library. Raises ImportError. */
const ModuleDef *extension_definition(Value name, Value file);

/* A library module that is found whatever sys.path says, as those that CPython freezes are. */
typedef struct Frozen {
    const char *name;
    const char *source_name; /* if it is another module's source */
    bool is_package;
    bool is_essential; /* part of importlib, so that importing it starts importlib */
} Frozen;

extern const Frozen frozen_modules[];
/* Above zero turns all of them on, and below zero all but the essential ones off. */
extern int frozen_override;

bool frozen_is_enabled(const Frozen *frozen);
/* NULL if there is none, or no library. */
const Frozen *frozen_find(Value name);
MUST_USE bool frozen_locate(const Frozen *frozen, Location *location);
Value frozen_code(const Frozen *frozen);
