/* Start-up. In the common case it runs no Python code and reads no file of the library. */
#include "pyvm/startup.h"

#include <unistd.h>

#include "pyvm/memory/vital.h"
#include "pyvm/modules/system/io/streams.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/functions/code_parts.h"
#include "pyvm/objects/lifecycle/lifecycle.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/hash.h"
#include "pyvm/runtime/import/import.h"
#include "pyvm/runtime/program/site.h"
#include "pyvm/runtime/reports/report.h"
#include "pyvm/runtime/reports/streams.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/runtime/settings/jit_settings.h"
#include "pyvm/runtime/settings/paths.h"
#include "pyvm/runtime/state.h"
#include "pyvm/runtime/threads/signals.h"
#include "pyvm/runtime/threads/threads.h"

extern const ModuleDef builtins_module, sys_module;

static void start_object_model(void) {
    if (config.has_hash_seed)
        hash_seed_with(config.hash_seed);
    else
        hash_seed_randomly();
    vital_prepare();
    types_initialize();
    threads_start_main();
    int_digit_limit = config.int_max_str_digits;
    code_drops_columns = config.no_debug_ranges;
    bytes_warnings_are_on = config.bytes_warning;
    codec_names_are_checked = config.dev_mode;
}

/* Programs expect a codec's own name, such as "utf-8", in sys.stdout.encoding. */
static Value stream_encoding(void) {
    static const char *const names[] = {
        [CODEC_UTF8] = "utf-8", [CODEC_ASCII] = "ascii", [CODEC_LATIN1] = "iso8859-1"};
    CoreCodec core = core_codec_named(config.stdio_encoding);
    if (core != CODEC_OTHER) return str_from(names[core]);
    OWNED Value codec = codec_lookup(config.stdio_encoding);
    return codec ? value_get_attribute(codec, NAME(name)) : FAILURE;
}

static bool open_standard_streams(void) {
    const Value names[][2] = {{NAME(stdin), NAME(__stdin__)},
                              {NAME(stdout), NAME(__stdout__)},
                              {NAME(stderr), NAME(__stderr__)}};
    OWNED Value encoding = stream_encoding();
    const char *encoding_name = encoding ? str_utf8(encoding, NULL) : NULL;
    if (!encoding_name) return false;
    for (int descriptor = 0; descriptor < (int)COUNT_OF(names); descriptor++) {
        const char *errors = descriptor == STDERR_FILENO ? "backslashreplace" : config.stdio_errors;
        OWNED Value stream =
            io_standard_stream(descriptor, encoding_name, errors, config.unbuffered);
        if (!stream || !dict_set(runtime.sys, names[descriptor][1], stream) ||
            !dict_set(runtime.sys, names[descriptor][0], stream))
            return false;
    }
    return true;
}

static bool add_main_module(void) {
    OWNED Value module = module_new(NAME(__main__));
    if (!module) return false;
    Value globals = module_dict_peek(module);
    return dict_set(globals, NAME(__loader__), builtin_loader_peek()) &&
           dict_set_steal(globals, NAME(__annotations__), dict_new()) &&
           dict_set(globals, NAME(__builtins__), imported_module_peek(NAME(builtins))) &&
           dict_set(runtime.modules, NAME(__main__), module);
}

/* Importing warnings is what applies the -W options. */
static void apply_warning_options(void) {
    if (config.warning_options.count == 0 || !library_is_present()) return;
    OWNED Value module = import_module("warnings");
    if (module) return;
    error_stream_printf("'import warnings' failed; traceback:\n");
    report_uncaught();
}

static bool enable_fault_handler(void) {
    return discard_steal(import_and_call("faulthandler", "enable", NO_ARGUMENTS));
}

static bool start_tracing_allocations(void) {
    const char *option = config_extra_option("tracemalloc");
    if (!option && !(option = config_variable("PYTHONTRACEMALLOC"))) return true;
    OWNED Value text = str_from(*option ? option : "1");
    OWNED Value frames = text ? int_from_str(text, 10) : NULL;
    if (frames == small_int(0)) return true;
    return frames && discard_steal(import_and_call("_tracemalloc", "start", ARGUMENTS(frames)));
}

static bool start_modules(void) {
    if (!error_reserve_memory() || !(runtime.modules = dict_new()) ||
        !import_core_module(&sys_module, &runtime.sys) ||
        !import_core_module(&builtins_module, &runtime.builtins) || !import_start() ||
        !signals_start() || !open_standard_streams() || !add_main_module() ||
        (config.fault_handler && !enable_fault_handler()) || !start_tracing_allocations())
        return false;
    collector_enable(true);
    jit_settings_apply();
    apply_warning_options();
    return config.no_site || site_start();
}

bool runtime_start(void) {
    paths_find();
    start_object_model();
    if (start_modules()) return true;
    OWNED Value exception = error_take();
    error_stream_printf("Fatal Python error: cannot start\n");
    exception_display(exception, NULL);
    return false;
}
