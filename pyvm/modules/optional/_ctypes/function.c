/* Function pointers, and their classes. An instance may override its class's prototype. */
#include <dlfcn.h>

#include "pyvm/modules/optional/_ctypes/ctypes.h"

typedef struct FunctionPointer {
    Data data;
    Prototype own;
    Value error_checker;
    Value directions; /* `paramflags`: for each parameter, a tuple (flags[, name[, default]]) */
} FunctionPointer;

enum { DIRECTION_IN = 1, DIRECTION_OUT = 2, DIRECTION_ZERO = 4 };

static FunctionPointer *as_function_pointer(Value value) {
    return (FunctionPointer *)value;
}

static bool prototype_set_arguments(Prototype *prototype, Value types) {
    OWNED Value tuple = tuple_from_iterable(types);
    if (!tuple && error_catch(TypeError))
        return raise_error(TypeError, "_argtypes_ must be a sequence of types");
    if (tuple && tuple_length(tuple) > MOST_ARGUMENTS)
        return raise_error(argument_error, "_argtypes_ has too many arguments (%zd), maximum is %d",
                           tuple_length(tuple), MOST_ARGUMENTS);
    OWNED Value converters = tuple ? tuple_new(tuple_length(tuple)) : NULL;
    if (!converters) return false;
    for (ssize_t index = 0; index < tuple_length(tuple); index++) {
        int found = value_find_attribute(tuple_peek(tuple, index), NAME(from_param),
                                         &tuple_items(converters)[index]);
        if (found == 0)
            raise_error(TypeError, "item %zd in _argtypes_ has no from_param method", index + 1);
        if (found <= 0) return false;
    }
    replace(&prototype->converters, converters);
    replace(&prototype->argument_types, types);
    return true;
}

static bool prototype_set_result(Prototype *prototype, Value type) {
    OWNED Value checker = NULL;
    if (type && type != NONE && !value_is_callable(type))
        return raise_error(TypeError, "restype must be a type, a callable, or None");
    if (type && value_find_attribute(type, NAME(_check_retval_), &checker) < 0) return false;
    replace(&prototype->result_checker, checker);
    replace(&prototype->result_type, type);
    return true;
}

static Value class_initialize(Value class, const Arg *args) {
    Layout *layout = layout_begin(class, args[0].rest);
    OWNED Value flags = NULL;
    OWNED Value arguments = NULL;
    OWNED Value result = NULL;
    if (!layout || !layout_read_attribute(layout, NAME(_flags_), &flags) ||
        !layout_read_attribute(layout, NAME(_argtypes_), &arguments) ||
        !layout_read_attribute(layout, NAME(_restype_), &result))
        return FAILURE;
    if (!flags || !is_int(flags))
        return raise_error(TypeError, "class must define _flags_ which must be an integer");
    layout->call_flags = (int)int_low_bits(flags);
    return none_or_failure((!arguments || prototype_set_arguments(&layout->prototype, arguments)) &&
                           prototype_set_result(&layout->prototype, result) &&
                           layout_as_address_steal(layout, KIND_FUNCTION, LITERAL("X{}")));
}

static const NativeDef class_methods[] = {{"__init__(...)", class_initialize}, {0}};

DEFINE_METACLASS(function_metaclass, "_ctypes.PyCFuncPtrType", .methods = class_methods);

/* Its fields are lent. */
static Prototype prototype_of(Value self) {
    const Prototype *own = &as_function_pointer(self)->own, *shared = &layout_of(self)->prototype;
    const Prototype *arguments = own->converters ? own : shared,
                    *result = own->result_type ? own : shared;
    return (Prototype){arguments->argument_types, arguments->converters, result->result_type,
                       result->result_checker};
}

void *library_symbol(Value library, const char *name, Type *error) {
    if (!audit("ctypes.dlsym", "vs", library, name)) return NULL;
    OWNED Value handle = value_get_attribute(library, NAME(_handle));
    if (!handle) return NULL;
    if (!is_int(handle))
        return raise_error(TypeError, "the _handle attribute of the DLL object must be an integer");
    dlerror();
    void *address = dlsym((void *)int_low_bits(handle), name);
    return address ?: raise_error(error, "%s", dlerror() ?: "the symbol's address is NULL");
}

static bool check_directions(Value directions, const Prototype *prototype) {
    if (!is_tuple(directions)) return raise_error(TypeError, "paramflags must be a tuple or None");
    if (!prototype->converters || tuple_length(directions) != tuple_length(prototype->converters))
        return raise_error(ValueError, "paramflags must have the same length as argtypes");
    for (ssize_t index = 0; index < tuple_length(directions); index++) {
        Value entry = tuple_peek(directions, index);
        ssize_t length = is_tuple(entry) ? tuple_length(entry) : 0;
        if (length < 1 || length > 3 || !is_int(tuple_peek(entry, 0)) ||
            (length > 1 && tuple_peek(entry, 1) != NONE && !is_str(tuple_peek(entry, 1))))
            return raise_error(TypeError,
                               "paramflags must be a sequence of (int [,string [,value]]) tuples");
    }
    return true;
}

/* From (name, library), which is kept alive. */
static Value find_in_library(Value pair, void **address) {
    Value name = tuple_length(pair) == 2 ? tuple_peek(pair, 0) : NULL;
    if (!name) return raise_error(TypeError, "illegal func_spec argument");
    if (!is_str(name) && !is_bytes(name))
        return raise_error(TypeError, "function name must be string, bytes object or integer");
    const char *text = is_str(name) ? str_utf8(name, NULL) : (const char *)as_bytes(name)->data;
    *address = text ? library_symbol(tuple_peek(pair, 1), text, AttributeError) : NULL;
    return *address ? retain(tuple_peek(pair, 1)) : FAILURE;
}

static Value function_create(Value type, const Arg *args) {
    Value source = args[0].value, directions = args[1].value, kept = NONE;
    OWNED Value self = data_create(type, NULL);
    if (!self || !source) return take(&self);
    void *address = NULL;
    if (is_int(source))
        address = (void *)int_low_bits(source);
    else if (is_tuple(source))
        kept = find_in_library(source, &address);
    else if (value_is_callable(source))
        kept = callback_new(source, layout_of(self), &address);
    else
        return raise_error(TypeError, "argument must be callable or integer function address");
    if (!data_keep_steal(as_data(self), 0, kept)) return FAILURE;
    write_address(as_data(self)->memory, address);
    if (directions == NONE) return take(&self);
    as_function_pointer(self)->directions = retain(directions);
    return check_directions(directions, &layout_of(self)->prototype) ? take(&self) : FAILURE;
}

static unsigned direction_at(Value directions, ssize_t index) {
    return (unsigned)int_low_bits(tuple_peek(tuple_peek(directions, index), 0));
}

/* A place for the function to put a result. */
static Value make_output(Value self, ssize_t index) {
    OWNED Value types = retain(prototype_of(self).argument_types);
    OWNED Value class = value_get_item(types, small_int(index));
    Layout *layout = class ? layout_find(class) : NULL;
    if (layout && layout->item)
        return value_call(layout->kind == KIND_ARRAY ? class : as_value(layout->item),
                          NO_ARGUMENTS);
    if (!class) return FAILURE;
    return raise_error(TypeError, "%R 'out' parameter must be passed as default value", class);
}

/* Takes the argument from `*used` positional ones on, or out of the dict of keywords. */
static Value bind_parameter(Value self, ssize_t index, const Call *call, ssize_t *used,
                            Value keywords) {
    Value entry = tuple_peek(as_function_pointer(self)->directions, index), named = NULL;
    unsigned direction = direction_at(as_function_pointer(self)->directions, index);
    Value name = tuple_length(entry) > 1 ? tuple_peek(entry, 1) : NONE;
    Value fallback = tuple_length(entry) > 2 ? tuple_peek(entry, 2) : NULL;
    if (direction & DIRECTION_ZERO) return retain(fallback ?: small_int(0));
    if (direction == DIRECTION_OUT) return fallback ? retain(fallback) : make_output(self, index);
    if (*used < call->count) return retain(call->items[(*used)++]);
    if (dict_pop(keywords, name, &named)) return named;
    if (fallback) return retain(fallback);
    if (name == NONE) return raise_error(TypeError, "not enough arguments");
    return raise_error(TypeError, "required argument '%U' missing", name);
}

static Value bind_directed(Value self, const Call *call) {
    ssize_t count = tuple_length(as_function_pointer(self)->directions), used = 0;
    OWNED Value keywords = call_keyword_dict(call);
    OWNED Value arguments = keywords ? tuple_new(count) : NULL;
    for (ssize_t index = 0; arguments && index < count; index++)
        if (!(tuple_items(arguments)[index] = bind_parameter(self, index, call, &used, keywords)))
            return FAILURE;
    if (!arguments || (used == call->count && dict_length(keywords) == 0)) return take(&arguments);
    return raise_error(TypeError, "call takes exactly %zd arguments (%zd given)",
                       used + call_keyword_count(call) - dict_length(keywords),
                       call->count + call_keyword_count(call));
}

/* The outputs, if there are any, take the place of the result. */
static Value collect_outputs(Value directions, Value arguments, Value result) {
    OWNED Value outputs = list_new(0);
    for (ssize_t index = 0; outputs && index < tuple_length(directions); index++) {
        unsigned direction = direction_at(directions, index);
        Value argument = tuple_peek(arguments, index);
        if (!(direction & DIRECTION_OUT)) continue;
        Value output =
            direction & DIRECTION_IN
                ? retain(argument)
                : value_call_method(argument, NAME(__ctypes_from_outparam__), NO_ARGUMENTS);
        if (!list_append_steal(outputs, output)) return FAILURE;
    }
    if (!outputs) return FAILURE;
    if (list_length(outputs) > 1) return tuple_from_iterable(outputs);
    return retain(list_length(outputs) ? list_peek(outputs, 0) : result);
}

static Value call_plainly(Value self, const Call *call) {
    Prototype prototype = prototype_of(self);
    return foreign_call(read_address(as_data(self)->memory), layout_of(self)->call_flags,
                        &prototype, call);
}

static Value function_call(Value self, const Call *call) {
    Value directions = as_function_pointer(self)->directions;
    OWNED Value checker = retain_optional(as_function_pointer(self)->error_checker);
    if (!directions && call->keywords)
        return raise_error(TypeError, "this function takes no keyword arguments");
    if (!directions && !checker) return call_plainly(self, call);
    OWNED Value arguments = directions ? bind_directed(self, call) : call_positional_tuple(call);
    if (!arguments) return FAILURE;
    OWNED Value result =
        call_plainly(self, &(Call){tuple_items(arguments), tuple_length(arguments)});
    if (result && checker) {
        OWNED Value verdict = value_call(checker, ARGUMENTS(result, self, arguments));
        if (verdict != arguments) return take(&verdict);
    }
    return result && directions ? collect_outputs(directions, arguments, result) : take(&result);
}

static Value get_arguments(Value self) {
    return retain_or_none(prototype_of(self).argument_types);
}

static bool set_arguments(Value self, Value types) {
    Prototype *own = &as_function_pointer(self)->own;
    if (types && types != NONE) return prototype_set_arguments(own, types);
    replace(&own->converters, NULL);
    replace(&own->argument_types, NULL);
    return true;
}

static Value get_result(Value self) {
    return retain_or_none(prototype_of(self).result_type);
}

static bool set_result(Value self, Value type) {
    return prototype_set_result(&as_function_pointer(self)->own, type);
}

static Value get_checker(Value self) {
    return retain_or_none(as_function_pointer(self)->error_checker);
}

static bool set_checker(Value self, Value checker) {
    if (checker && !value_is_callable(checker))
        return raise_error(TypeError, "the errcheck attribute must be callable");
    replace(&as_function_pointer(self)->error_checker, checker);
    return true;
}

static int function_truth(Value self) {
    return read_address(as_data(self)->memory) != NULL;
}

static Value function_repr(Value self) {
    return str_printf("<%T object at %p>", self, self);
}

static const NativeDef methods[] = {{"__new__(source=?, paramflags=None, /)", function_create},
                                    {0}};

static const PropertyDef properties[] = {
    {"argtypes", get_arguments, set_arguments, "The types of the arguments."},
    {"restype", get_result, set_result, "The type of the result, or None for void."},
    {"errcheck", get_checker, set_checker, "A function that is shown each result."},
    {0},
};

DEFINE_TYPE(function_pointer_type) = {
    DATA_HEADER(function_metaclass, "_ctypes.CFuncPtr"),
    .doc = "The base of pointers to C functions.",
    .size = sizeof(FunctionPointer),
    .references = FIELDS(FunctionPointer, own, directions),
    .repr = function_repr,
    .call = function_call,
    .truth = function_truth,
    .methods = methods,
    .properties = properties,
};
