/* The sys module. Start-up adds the standard streams and import's lists. */
#include "pyvm/modules/language/sys/monitoring.h"
#include "pyvm/modules/language/sys/sys.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/program/prompt.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/runtime/state.h"

static Value sys_exit(Value module, const Arg *args) {
    Value status = args[0].value;
    if (is_instance(status, SystemExit)) return raise_exception_steal(retain(status));
    if (!is_tuple(status)) return raise_with(SystemExit, status == NONE ? NULL : status);
    return raise_exception_steal(value_call_unpacked(as_value(SystemExit), status, NULL));
}

static Value sys_intern(Value module, const Arg *args) {
    if (!is_exact_str(args[0].value))
        return raise_error(TypeError, "can't intern subclass of string");
    return str_intern_steal(retain(args[0].value));
}

static Value sys_is_interned(Value module, const Arg *args) {
    return bool_from(as_str(args[0].value)->is_interned);
}

static Value sys_is_finalizing(Value module, const Arg *args) {
    return bool_from(runtime.is_finalizing);
}

static Value sys_get_reference_count(Value module, const Arg *args) {
    Value value = args[0].value;
    bool is_counted = is_object(value) && !is_immortal(as_object(value));
    return small_int(is_counted ? as_object(value)->count : UINT32_MAX);
}

static Value measured_size(Value value) {
    OWNED Value method = value_find_special(value, NAME(__sizeof__));
    if (!method && !error_pending())
        raise_error(TypeError, "Type %T doesn't define __sizeof__", value);
    OWNED Value result = method ? value_call(method, NO_ARGUMENTS) : NULL;
    if (result && !is_int(result)) return raise_error(TypeError, "an integer is required");
    ssize_t size;
    if (!result || !value_to_ssize(result, OverflowError, &size)) return FAILURE;
    return size < 0 ? raise_error(ValueError, "__sizeof__() should return >= 0") : int_from(size);
}

static Value sys_get_size(Value module, const Arg *args) {
    Value size = measured_size(args[0].value);
    return !size && args[1].value && error_catch(TypeError) ? retain(args[1].value) : size;
}

static Value sys_get_allocated_blocks(Value module, const Arg *args) {
    return int_from_unsigned(memory_block_count());
}

static Value sys_get_encoding(Value module, const Arg *args) {
    return LITERAL("utf-8");
}

static Value sys_get_file_system_errors(Value module, const Arg *args) {
    return NAME(surrogateescape);
}

static Value sys_get_digit_limit(Value module, const Arg *args) {
    return small_int(int_digit_limit);
}

static Value sys_get_open_flags(Value module, const Arg *args) {
    return small_int(extension_open_flags);
}

static Value sys_set_open_flags(Value module, const Arg *args) {
    extension_open_flags = (int)args[0].integer;
    return NONE;
}

static Value sys_clear_caches(Value module, const Arg *args) {
    locate_forget_listings();
    lookup_cache_clear();
    return NONE;
}

static Value sys_get_cpu_count(Value module, const Arg *args) {
    return small_int(config.cpu_count);
}

static Value sys_is_lock_enabled(Value module, const Arg *args) {
    return TRUE;
}

static const NativeDef functions[] = {
    {"exit(status=None, /)", sys_exit, "Raise SystemExit with a status or a message."},
    {"intern(string: str, /)", sys_intern, "Return the one shared string with this text."},
    {"_is_interned(string: str, /)", sys_is_interned, "Return whether a string is the shared one."},
    {"is_finalizing()", sys_is_finalizing, "Return whether the interpreter is shutting down."},
    {"getrefcount(object, /)", sys_get_reference_count, "Return an object's count of references."},
    {"getsizeof(object, default=?)", sys_get_size, "Return the bytes that an object itself takes."},
    {"getallocatedblocks()", sys_get_allocated_blocks,
     "Return how many blocks of memory are in use."},
    {"getdefaultencoding()", sys_get_encoding,
     "Return the encoding that str.encode() defaults to."},
    {"getfilesystemencoding()", sys_get_encoding, "Return the encoding of file names."},
    {"getfilesystemencodeerrors()", sys_get_file_system_errors,
     "Return the error handler for file names."},
    {"get_int_max_str_digits()", sys_get_digit_limit,
     "Return the most decimal digits that an int is converted to or from."},
    {"set_int_max_str_digits(maxdigits: int32)", sys_set_digit_limit,
     "Set the most decimal digits that an int is converted to or from."},
    {"getdlopenflags()", sys_get_open_flags,
     "Return the flags that native modules are loaded with."},
    {"setdlopenflags(flags: int32, /)", sys_set_open_flags,
     "Set the flags that native modules are loaded with."},
    {"_clear_type_cache()", sys_clear_caches, "Empty the cache of class attributes."},
    {"_clear_internal_caches()", sys_clear_caches, "Empty the caches that hold references."},
    {"_get_cpu_count_config()", sys_get_cpu_count,
     "Return the number given by -X cpu_count, or -1."},
    {"_is_gil_enabled()", sys_is_lock_enabled, "Return whether threads take turns under one lock."},
    {"_baserepl()", prompt_run_plain, "Run the plain prompt."},
    {0},
};

static bool keep_original_hooks(Value dict) {
    const Value names[][2] = {{NAME(displayhook), NAME(__displayhook__)},
                              {NAME(excepthook), NAME(__excepthook__)},
                              {NAME(unraisablehook), NAME(__unraisablehook__)},
                              {NAME(breakpointhook), NAME(__breakpointhook__)}};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (!dict_set(dict, names[index][1], dict_peek_name(dict, names[index][0]))) return false;
    return true;
}

static bool initialize(Value module) {
    Value dict = module_dict_peek(module);
    /* Imported afresh, it starts as a copy of the one that the interpreter uses. */
    if (dict != runtime.sys) return dict_merge(dict, runtime.sys, MERGE_KEEP);
    return dict_set(dict, NAME(modules), runtime.modules) &&
           module_add_functions(module, sys_hook_functions) && keep_original_hooks(dict) &&
           module_add_functions(module, sys_thread_functions) &&
           module_add_functions(module, sys_tracing_functions) &&
           module_add_steal(module, "monitoring", monitoring_module_new()) &&
           sys_add_facts(module) && sys_add_settings(module);
}

DEFINE_MODULE(sys) = {
    .name = "sys",
    .doc = "The state and the settings of the interpreter.",
    .functions = functions,
    .initialize = initialize,
};
