/* _ctypes: C data and calls to C functions, on libffi. */
#include <dlfcn.h>
#include <time.h>
#include <wchar.h>

#include "pyvm/modules/optional/_ctypes/ctypes.h"
#include "pyvm/objects/core/native/convert.h"
#include "pyvm/objects/text/bytes.h"
#include "pyvm/objects/text/str.h"

Type *argument_error;

static Value open_library(Value module, const Arg *args) {
    if (!audit("ctypes.dlopen", "v", args[0].value)) return FAILURE;
    OWNED Value path = args[0].value == NONE ? NULL : value_to_path_bytes(args[0].value);
    if (error_pending()) return FAILURE;
    void *handle = dlopen(path ? bytes_text(path).data : NULL, (int)args[1].integer | RTLD_NOW);
    return handle ? int_from_address(handle)
                  : raise_error(OSError, "%s", dlerror() ?: "dlopen() error");
}

static Value close_library(Value module, const Arg *args) {
    return dlclose((void *)int_low_bits(args[0].value)) ? raise_error(OSError, "%s", dlerror())
                                                        : NONE;
}

static Value find_symbol(Value module, const Arg *args) {
    if (!audit("ctypes.dlsym/handle", "vs", args[0].value, args[1].text)) return FAILURE;
    void *address = dlsym((void *)int_low_bits(args[0].value), args[1].text);
    return address ? int_from_address(address)
                   : raise_error(OSError, "%s", dlerror() ?: "no such symbol");
}

static Value call_function(Value module, const Arg *args) {
    Value arguments = args[1].value;
    if (!audit("ctypes.call_function", "vv", args[0].value, arguments)) return FAILURE;
    return foreign_call((void *)int_low_bits(args[0].value), CALL_CDECL, &(Prototype){NULL},
                        &(Call){tuple_items(arguments), tuple_length(arguments)});
}

static const Layout *layout_of_either(Value value, const char *complaint) {
    return (is_data(value) ? layout_of(value) : layout_find(value))
               ?: raise_error(TypeError, "%s", complaint);
}

static Value size_of(Value module, const Arg *args) {
    if (is_data(args[0].value)) return int_from(as_data(args[0].value)->size);
    const Layout *layout = layout_of_either(args[0].value, "this type has no size");
    return layout ? int_from(layout->size) : FAILURE;
}

static Value alignment_of(Value module, const Arg *args) {
    const Layout *layout = layout_of_either(args[0].value, "no alignment info");
    return layout ? int_from(layout->alignment) : FAILURE;
}

static Value describe_buffer(Value module, const Arg *args) {
    const Layout *layout = layout_of_either(args[0].value, "not a ctypes type or object");
    OWNED Value shape = layout ? tuple_new(layout->dimensions) : NULL;
    for (int index = 0; shape && index < layout->dimensions; index++)
        if (!(tuple_items(shape)[index] = int_from(layout->shape[index]))) return FAILURE;
    return shape ? value_build("viv", layout->format, layout->dimensions, shape) : FAILURE;
}

static Data *data_argument(const char *function, Value value) {
    if (is_data(value)) return as_data(value);
    return raise_error(TypeError, "%s() argument must be a ctypes instance, not '%T'", function,
                       value);
}

static Value by_reference(Value module, const Arg *args) {
    Data *data = data_argument("byref", args[0].value);
    return data ? parameter_for_address(data->memory + args[1].integer, args[0].value) : FAILURE;
}

/* The reverse of id(), for an object that is still alive. */
static Value object_at(Value module, const Arg *args) {
    uint64_t identity;
    if (!value_to_uint64(args[0].value, &identity)) return FAILURE;
    if (identity == 0) return raise_error(ValueError, "PyObject is NULL");
    Value object = value_from_bits(identity);
    return audit("ctypes.PyObj_FromPtr", "(v)", object) ? retain(object) : FAILURE;
}

static Value address_of(Value module, const Arg *args) {
    Data *data = data_argument("addressof", args[0].value);
    return data && audit("ctypes.addressof", "(v)", data) ? int_from_address(data->memory)
                                                          : FAILURE;
}

static Value resize(Value module, const Arg *args) {
    Data *data = data_argument("resize", args[0].value);
    if (!data) return FAILURE;
    ssize_t least = layout_of(args[0].value)->size;
    if (args[1].integer < least) return raise_error(ValueError, "minimum size is %zd", least);
    if (!data->owns_memory)
        return raise_error(ValueError,
                           "Memory cannot be resized because this object doesn't own it");
    return none_or_failure(data_resize(data, args[1].integer));
}

static Value pointer_to(Value module, const Arg *args) {
    OWNED Value class = pointer_class_of(module, &(Arg){as_value(type_of(args[0].value))});
    return class ? value_call(class, ARGUMENTS(args[0].value)) : FAILURE;
}

static Value unpickle(Value module, const Arg *args) {
    OWNED Value data = value_call_method(args[0].value, NAME(__new__), ARGUMENTS(args[0].value));
    const Call state = {tuple_items(args[1].value), tuple_length(args[1].value)};
    OWNED Value outcome = data ? value_call_method(data, NAME(__setstate__), &state) : NULL;
    return outcome ? take(&data) : FAILURE;
}

static Value get_errno(Value module, const Arg *args) {
    return audit("ctypes.get_errno", "") ? small_int(private_errno) : FAILURE;
}

static Value set_errno(Value module, const Arg *args) {
    if (!audit("ctypes.set_errno", "i", (int)args[0].integer)) return FAILURE;
    Value old = small_int(private_errno);
    private_errno = (int)args[0].integer;
    return old;
}

/* The ctypes package calls the next three as C functions, with the lock held. */

static Value text_at(const char *event, bool is_wide, const void *address, int size) {
    if (!audit(event, "ni", (ssize_t)address, size)) return FAILURE;
    if (size < -1) return raise_error(SystemError, "Negative size passed for a string");
    if (!address && size) return raise_error(ValueError, "NULL pointer access");
    ssize_t count = size >= 0 ? size : (ssize_t)(is_wide ? wcslen(address) : strlen(address));
    return text_load(is_wide, address, count, 1);
}

static Value string_at(const char *address, int size) {
    return text_at("ctypes.string_at", false, address, size);
}

static Value wide_string_at(const wchar_t *address, int size) {
    return text_at("ctypes.wstring_at", true, address, size);
}

/* The result shares the dict of what the source keeps, with the source itself added. */
static bool keep_source(Data *result, Value source) {
    OWNED Value kept = is_data(source) ? data_kept(as_data(source)) : NONE;
    if (!kept) return false;
    bool is_shared = is_dict(kept) && layout_of(source)->kind != KIND_SIMPLE;
    if (!is_shared && (source == NONE || is_int(source))) return true;
    result->kept = is_shared ? take(&kept) : dict_new();
    return result->kept && dict_set(result->kept, small_int((int64_t)source), source);
}

static Value cast(void *address, Value source, Value class) {
    Layout *layout = layout_find(class);
    if (!layout || !holds_address(layout))
        return raise_error(TypeError, "cast() argument 2 must be a pointer type, not %s",
                           is_type(class) ? as_type(class)->name : type_of(class)->name);
    OWNED Value result = data_new(layout);
    if (!result || !keep_source(as_data(result), source)) return FAILURE;
    write_address(as_data(result)->memory, address);
    return take(&result);
}

static bool initialize(Value module) {
    const IntConstant constants[] = {
        INT_CONSTANT(RTLD_LOCAL),
        INT_CONSTANT(RTLD_GLOBAL),
        {"FUNCFLAG_CDECL", CALL_CDECL},
        {"FUNCFLAG_PYTHONAPI", CALL_HOLDS_LOCK},
        {"FUNCFLAG_USE_ERRNO", CALL_USES_ERRNO},
        {"FUNCFLAG_USE_LASTERROR", CALL_USES_LAST_ERROR},
        {"CTYPES_MAX_ARGCOUNT", MOST_ARGUMENTS},
        {"SIZEOF_TIME_T", sizeof(time_t)},
        {"_memmove_addr", (int64_t)memmove},
        {"_memset_addr", (int64_t)memset},
        {"_string_at_addr", (int64_t)string_at},
        {"_wstring_at_addr", (int64_t)wide_string_at},
        {"_cast_addr", (int64_t)cast},
        {0},
    };
    if (!pointer_classes && !(pointer_classes = dict_new())) return false;
    return module_add_constants(module, constants) &&
           module_add_exception(module, &argument_error, "ctypes.ArgumentError", Exception,
                                "An argument could not be converted for a C function.") &&
           module_add_steal(module, "_pointer_type_cache", retain(pointer_classes)) &&
           module_add_steal(module, "__version__", str_from("1.1.0"));
}

static const NativeDef functions[] = {
    {"dlopen(name, flag: int32 = 0, /)", open_library, "Load a library, and return its handle."},
    {"dlclose(handle: int, /)", close_library, "Let go of a library."},
    {"dlsym(handle: int, name: text, /)", find_symbol, "Return the address of a library's symbol."},
    {"call_function(address: int, arguments: tuple, /)", call_function,
     "Call a C function that returns an int."},
    {"sizeof(obj, /)", size_of, "Return the size in bytes of a C type or an instance."},
    {"alignment(obj, /)", alignment_of, "Return the alignment of a C type or an instance."},
    {"buffer_info(obj, /)", describe_buffer, "Return the format, the dimensions and the shape."},
    {"byref(obj, offset: index = 0, /)", by_reference, "Return an address to pass as an argument."},
    {"addressof(obj, /)", address_of, "Return the address of an instance's memory."},
    {"PyObj_FromPtr(identity, /)", object_at, "Return the object that has this id."},
    {"resize(obj, size: index, /)", resize, "Change the size of an instance's memory."},
    {"POINTER(type, /)", pointer_class_of, "Return the class of pointers to a C type."},
    {"pointer(obj, /)", pointer_to, "Return a pointer to an instance."},
    {"get_errno()", get_errno, "Return this thread's private copy of errno."},
    {"set_errno(value: int32, /)", set_errno,
     "Set the private copy of errno, and return the old one."},
    {"_unpickle(type, state: tuple, /)", unpickle},
    {0},
};

static Type *const types[] = {
    &c_simple_type,         &c_array_type, &c_pointer_type, &c_structure_type, &c_union_type,
    &function_pointer_type, NULL};

DEFINE_MODULE(ctypes) = {
    .name = "_ctypes",
    .doc = "C data, and calls to C functions.",
    .functions = functions,
    .types = types,
    .initialize = initialize,
};
