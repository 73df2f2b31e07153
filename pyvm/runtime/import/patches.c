/* Notices when a program replaces a function or a method of importlib, as coverage tools and type
 * checkers do. Native import would not call the replacement. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/function.h"
#include "pyvm/runtime/import/machinery.h"

typedef struct Definition {
    Value globals, name, value; /* kept for good */
    uint32_t version;           /* of a class */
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

bool importlib_is_patched(void) {
    const Definition *all = (const Definition *)definitions.data;
    for (size_t index = 0; index < definitions.length / sizeof *all; index++) {
        const Definition *original = &all[index];
        if (dict_peek_name(original->globals, original->name) != original->value ||
            (is_type(original->value) && as_type(original->value)->version != original->version))
            return true;
    }
    return false;
}
