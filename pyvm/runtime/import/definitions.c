/* The definitions of native modules: those in the executable, and those in shared libraries. */
#include <dlfcn.h>

#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/runtime/import/exports.h"
#include "pyvm/runtime/import/machinery.h"

int extension_open_flags = RTLD_NOW;

/* The linker gathers what DEFINE_MODULE registers. */
extern const ModuleDef *const first_definition[] __asm__("__start_pyvm_modules");
extern const ModuleDef *const end_of_definitions[] __asm__("__stop_pyvm_modules");

const ModuleDef *builtin_definition(Value name) {
    for (const ModuleDef *const *entry = first_definition; entry < end_of_definitions; entry++)
        if (str_equal_ascii(name, (*entry)->name)) return *entry;
    return NULL;
}

Value builtin_module_names(void) {
    OWNED Value names = list_new(end_of_definitions - first_definition);
    if (!names) return FAILURE;
    for (const ModuleDef *const *entry = first_definition; entry < end_of_definitions; entry++)
        if (!list_append_steal(names, str_from((*entry)->name))) return FAILURE;
    return list_sort(names, NULL, false) ? tuple_from_iterable(names) : FAILURE;
}

/* To a package that can do without its extension, this is a module that is not there. */
void *refuse_foreign_extension(Value name, Value file) {
    return raise_import_error(ModuleNotFoundError, name, file,
                              "No module named %R: %U is a C extension, which pyvm cannot load",
                              name, file);
}

static bool register_types(const Exports *exports) {
    static Value registered; /* a set of the addresses of exports */
    Value address = small_int((intptr_t)exports);
    if (!registered && !(registered = set_new(NULL))) return false;
    if (set_contains(registered, address) || !exports->first_type) return true;
    return types_register(exports->first_type, exports->end_of_types) &&
           set_add(registered, address);
}

const ModuleDef *extension_definition(Value name, Value file) {
    OWNED Value path = str_to_path(file);
    if (!path || !audit("import", "vvvvv", name, file, NONE, NONE, NONE)) return NULL;
    void *library = dlopen(bytes_text(path).data, extension_open_flags);
    if (!library) {
        const char *cause = dlerror();
        if (strstr(cause, "undefined symbol: Py") || strstr(cause, "undefined symbol: _Py"))
            return refuse_foreign_extension(name, file);
        return raise_import_error(ImportError, name, file, "%s", cause);
    }
    const Exports *exports = dlsym(library, "pyvm_exports");
    if (!exports) return refuse_foreign_extension(name, file);
    return register_types(exports) ? *exports->definition : NULL;
}
