/* dir(), and the __dir__ of objects and classes. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/core/classes/hierarchy.h"

/* Goes by attributes rather than by the MRO, so that proxies for classes work. */
static bool merge_class_names(Value names, Value class) {
    if (!stack_has_room(" in dir()")) return false;
    OWNED Value dict = NULL;
    OWNED Value bases = NULL;
    if (value_find_attribute(class, NAME(__dict__), &dict) < 0) return false;
    if (dict && !dict_merge(names, dict, MERGE_OVERRIDE)) return false;
    if (value_find_attribute(class, NAME(__bases__), &bases) <= 0) return !error_pending();
    if (value_length(bases) < 0) return false;
    FOR_EACH (each, bases)
        if (!merge_class_names(names, each.item)) return false;
    return !error_pending();
}

Value class_dir(Value self, const Arg *args) {
    OWNED Value names = dict_new();
    return names && merge_class_names(names, self) ? dict_keys(names) : FAILURE;
}

Value object_dir(Value self, const Arg *args) {
    OWNED Value dict = NULL;
    OWNED Value class = NULL;
    if (value_find_attribute(self, NAME(__dict__), &dict) < 0) return FAILURE;
    OWNED Value names = dict && is_dict(dict) ? dict_copy(dict) : dict_new();
    if (!names || value_find_attribute(self, NAME(__class__), &class) < 0) return FAILURE;
    return !class || merge_class_names(names, class) ? dict_keys(names) : FAILURE;
}

Value value_dir(Value value) {
    Value method = type_lookup_peek(type_of(value), NAME(__dir__));
    if (!method) return raise_error(TypeError, "object does not provide __dir__");
    OWNED Value result = descriptor_call(method, value, NO_ARGUMENTS);
    OWNED Value names = result ? list_from_iterable(result) : FAILURE;
    return names && list_sort(names, NULL, false) ? take(&names) : FAILURE;
}
