/* Notices when a program replaces a function or a method of importlib, as coverage tools and type
 * checkers do. Native import would not call the replacement. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/function.h"
#include "pyvm/runtime/import/machinery.h"

typedef struct Definition {
    Value globals, name, value; /* kept for good */
    uint32_t version;           /* of a class */
    uint32_t globals_version;   /* for which `entry` holds, or 0 */
    const DictEntry *entry;
} Definition;

static Buffer definitions;

bool importlib_record_definitions(Value module) {
    Value globals = module_dict_peek(module);
    DictEntry entry;
    for (ssize_t position = 0; dict_next(globals, &position, &entry);) {
        if (!is_str(entry.key) || !(is_function(entry.value) || is_type(entry.value))) continue;
        Definition definition = {retain(globals), retain(entry.key), retain(entry.value),
                                 is_type(entry.value) ? type_version(as_type(entry.value)) : 0};
        buffer_append(&definitions, &definition, sizeof definition);
    }
    return !definitions.failed || raise_memory_error();
}

static bool is_intact(Definition *original) {
    if (!original->globals_version ||
        original->globals_version != as_dict(original->globals)->version) {
        original->entry = dict_find_name(original->globals, original->name);
        original->globals_version = dict_version(original->globals);
    }
    return original->entry && original->entry->value == original->value &&
           (!original->version || as_type(original->value)->version == original->version);
}

bool importlib_is_patched(void) {
    Definition *all = (Definition *)definitions.data;
    for (size_t index = 0; index < definitions.length / sizeof *all; index++)
        if (!is_intact(&all[index])) return true;
    return false;
}
