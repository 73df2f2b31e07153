/* Pointers, and their classes. */
#include "pyvm/modules/optional/_ctypes/ctypes.h"

extern Type pointer_metaclass;

Value pointer_classes;

/* Where a pointer keeps its target, and what the target itself keeps. */
enum { KEPT_BY_TARGET, KEPT_TARGET };

static bool set_target_class(Layout *layout, Value target) {
    if (!is_type(target)) return raise_error(TypeError, "_type_ must be a type");
    if (!layout_find(target)) return raise_error(TypeError, "_type_ must have storage info");
    replace((Value *)&layout->item, target);
    return true;
}

static Value class_initialize(Value class, const Arg *args) {
    Layout *layout = layout_begin(class, args[0].rest);
    OWNED Value target = NULL;
    if (!layout || !layout_read_attribute(layout, NAME(_type_), &target) ||
        (target && !set_target_class(layout, target)))
        return FAILURE;
    OWNED Value format = target ? layout_full_format(layout->item) : retain(NAME(B));
    return none_or_failure(
        format && layout_as_address_steal(layout, KIND_POINTER, str_printf("&%U", format)));
}

static Value class_set_target(Value class, const Arg *args) {
    Layout *layout = layout_for_instance(class);
    return none_or_failure(layout && set_target_class(layout, args[0].value) &&
                           value_set_attribute(class, NAME(_type_), args[0].value));
}

/* A str stands for a class that is yet to be defined. */
Value pointer_class_of(Value module, const Arg *args) {
    Value target = args[0].value, known = dict_peek(pointer_classes, target);
    if (known || error_pending()) return retain_optional(known);
    if (!is_type(target) && !is_str(target)) return raise_error(TypeError, "must be a ctypes type");
    OWNED Value arguments =
        is_str(target)
            ? value_build("V(v){}", str_printf("LP_%U", target), &c_pointer_type)
            : value_build("V(v){sv}", str_printf("LP_%s", type_short_name(as_type(target))),
                          &c_pointer_type, "_type_", target);
    OWNED Value class =
        arguments ? value_call_unpacked(as_value(&pointer_metaclass), arguments, NULL) : NULL;
    if (!class) return FAILURE;
    return dict_set(pointer_classes, is_str(target) ? small_int((int64_t) class) : target, class)
               ? take(&class)
               : FAILURE;
}

static const NativeDef class_methods[] = {
    {"__init__(...)", class_initialize},
    {"from_param(value, /)", pointer_from_param, "Convert a function's argument."},
    {"set_type(type, /)", class_set_target, "Say what the pointers lead to."},
    {0},
};

DEFINE_METACLASS(pointer_metaclass, "_ctypes.PyCPointerType", .methods = class_methods);

static Layout *target_class(Value self) {
    return layout_of(self)->item ?: raise_error(TypeError, "Cannot create instance: has no _type_");
}

static char *target_of(Value self) {
    if (!target_class(self)) return NULL;
    return read_address(as_data(self)->memory) ?: raise_error(ValueError, "NULL pointer access");
}

static Value get_contents(Value self) {
    char *target = target_of(self);
    return target ? data_part(layout_of(self)->item, as_data(self), 0, target) : FAILURE;
}

static bool set_contents(Value self, Value target) {
    if (!target) return raise_error(TypeError, "Pointer does not support item deletion");
    Layout *item = target_class(self);
    if (!item) return false;
    if (!is_data(target))
        return raise_error(TypeError, "expected %s instead of %T", layout_class(item)->name,
                           target);
    write_address(as_data(self)->memory, as_data(target)->memory);
    return data_keep_steal(as_data(self), KEPT_TARGET, retain(target)) &&
           data_keep_steal(as_data(self), KEPT_BY_TARGET, data_kept(as_data(target)));
}

/* There is no length to count from, so the bounds are taken as they are. */
static Value pointer_get_slice(Value self, const Slice *slice) {
    SliceRange range = {.step = 1};
    if (!slice_bound(slice->step, &range.step) || !slice_bound(slice->start, &range.start) ||
        !slice_bound(slice->stop, &range.stop))
        return FAILURE;
    if (range.step == 0) return raise_error(ValueError, "slice step cannot be zero");
    if (slice->start == NONE && range.step < 0)
        return raise_error(ValueError, "slice start is required for step < 0");
    if (slice->stop == NONE) return raise_error(ValueError, "slice stop is required");
    __int128 count =
        ((__int128)range.stop - range.start + range.step - (range.step > 0 ? 1 : -1)) / range.step;
    if (count > INT64_MAX) return raise_memory_error();
    range.length = count > 0 ? (ssize_t)count : 0;
    if (!target_class(self) || (range.length && !target_of(self))) return FAILURE;
    return data_load_slice(as_data(self), read_address(as_data(self)->memory), &range);
}

static char *item_address(Value self, Value key, ssize_t *index) {
    if (!value_has_index(key)) return raise_error(TypeError, "Pointer indices must be integer");
    char *target = value_to_ssize(key, IndexError, index) ? target_of(self) : NULL;
    return target ? target + (size_t)*index * (size_t)layout_of(self)->item->size : NULL;
}

static Value pointer_get(Value self, Value key) {
    if (is_slice(key)) return pointer_get_slice(self, (Slice *)key);
    ssize_t index;
    char *address = item_address(self, key, &index);
    return address ? data_load(layout_of(self)->item, as_data(self), index, address) : FAILURE;
}

static bool pointer_set(Value self, Value key, Value value) {
    if (!value) return raise_error(TypeError, "Pointer does not support item deletion");
    ssize_t index;
    char *address = item_address(self, key, &index);
    return address && data_store(layout_of(self)->item, as_data(self), index, address, value);
}

static int pointer_truth(Value self) {
    return read_address(as_data(self)->memory) != NULL;
}

static Value pointer_initialize(Value self, const Arg *args) {
    return none_or_failure(target_class(self) &&
                           (!args[0].value || set_contents(self, args[0].value)));
}

static const NativeDef methods[] = {
    {"__new__(...)", data_create},
    {"__init__(target=?, /)", pointer_initialize},
    {0},
};

static const PropertyDef properties[] = {
    {"contents", get_contents, set_contents, "What the pointer leads to."},
    {0},
};

DEFINE_TYPE(c_pointer_type) = {
    DATA_HEADER(pointer_metaclass, "_ctypes._Pointer"),
    .doc = "The base of C pointers, whose classes have a _type_.",
    .size = sizeof(Data),
    .truth = pointer_truth,
    .get_item = pointer_get,
    .set_item = pointer_set,
    .methods = methods,
    .properties = properties,
};
