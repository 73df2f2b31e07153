/* The builtins module: the names that every program starts with. */
#include "pyvm/modules/language/builtins/builtins.h"
#include "pyvm/modules/system/io/streams.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/memoryview/memoryview.h"
#include "pyvm/objects/numbers/complex.h"
#include "pyvm/runtime/settings/config.h"

static Type *const types[] = {
    &object_type,  &type_type,     &bool_type,      &int_type,         &float_type,
    &complex_type, &str_type,      &bytes_type,     &bytearray_type,   &memoryview_type,
    &tuple_type,   &list_type,     &dict_type,      &set_type,         &frozenset_type,
    &range_type,   &slice_type,    &enumerate_type, &zip_type,         &map_type,
    &filter_type,  &reversed_type, &property_type,  &classmethod_type, &staticmethod_type,
    &super_type,   NULL,
};

static bool initialize(Value module) {
    static const NativeDef *const topics[] = {
        builtin_object_functions, builtin_number_functions, builtin_iteration_functions,
        builtin_console_functions, builtin_evaluation_functions};
    for (size_t index = 0; index < COUNT_OF(topics); index++)
        if (!module_add_functions(module, topics[index])) return false;
    return module_add_steal(module, "open", io_open_function()) &&
           module_add_steal(module, "None", NONE) && module_add_steal(module, "False", FALSE) &&
           module_add_steal(module, "True", TRUE) &&
           module_add_steal(module, "Ellipsis", ELLIPSIS) &&
           module_add_steal(module, "NotImplemented", NOT_IMPLEMENTED) &&
           module_add_steal(module, "__debug__", bool_from(config.optimize == 0)) &&
           exception_classes_add(module_dict_peek(module));
}

DEFINE_MODULE(builtins) = {
    .name = "builtins",
    .doc = "The functions, classes and exceptions that need no import.",
    .types = types,
    .initialize = initialize,
};
