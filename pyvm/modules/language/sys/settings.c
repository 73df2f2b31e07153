/* The attributes of sys that come from the command line and the environment. */
#include "pyvm/modules/language/sys/sys.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/runtime/settings/paths.h"
#include "pyvm/runtime/state.h"

DEFINE_STRUCT_SEQUENCE(flags_type, "sys.flags", "The options that the interpreter started with.",
                       .fields = "debug inspect interactive optimize dont_write_bytecode "
                                 "no_user_site no_site ignore_environment verbose bytes_warning "
                                 "quiet hash_randomization isolated dev_mode utf8_mode "
                                 "warn_default_encoding safe_path int_max_str_digits | gil",
                       .sealed = true);

static bool add_flags(Value dict) {
    const Config *given = &config;
    return dict_set_steal(
        dict, NAME(flags),
        struct_sequence_build(
            &flags_type, "iiiiiiiiiiiiibiibii", given->debug, given->inspect, given->interactive,
            given->optimize, given->dont_write_bytecode, given->no_user_site, given->no_site,
            given->ignore_environment, given->verbose, given->bytes_warning, given->quiet,
            given->hash_randomization, given->isolated, given->dev_mode, given->utf8_mode,
            given->warn_default_encoding, given->safe_path, int_digit_limit, 1));
}

Value sys_set_digit_limit(Value module, const Arg *args) {
    if (args[0].integer != 0 && args[0].integer < LOWEST_DIGIT_LIMIT)
        return raise_error(ValueError, "maxdigits must be 0 or larger than %d", LOWEST_DIGIT_LIMIT);
    int_digit_limit = (int)args[0].integer;
    return none_or_failure(add_flags(runtime.sys));
}

static Value string_list(StringList strings) {
    OWNED Value list = list_new(strings.count);
    for (int index = 0; list && index < strings.count; index++)
        if (!list_append_steal(list, str_from_c_path(strings.items[index]))) return FAILURE;
    return take(&list);
}

static Value extra_options(void) {
    OWNED Value options = dict_new();
    for (int index = 0; options && index < config.extra_options.count; index++) {
        const char *option = config.extra_options.items[index];
        size_t length = strcspn(option, "=");
        OWNED Value name = str_from_path(option, length);
        if (!name || !dict_set_steal(options, name,
                                     option[length] ? str_from_c_path(option + length + 1) : TRUE))
            return FAILURE;
    }
    return take(&options);
}

static bool add_search_folder(Value path, Text folder, const char *suffix) {
    char storage[512];
    SCOPED_BUFFER absolute = BUFFER_OVER(storage);
    path_append_absolute(&absolute, folder);
    buffer_append_string(&absolute, suffix);
    OWNED Value entry = str_from_path(absolute.data, absolute.length);
    int is_known = !entry ? -1 : config.no_site ? 0 : value_contains(path, entry);
    return is_known > 0 || (is_known == 0 && list_append(path, entry));
}

static Value search_path(void) {
    OWNED Value path = list_new(4);
    if (!path) return FAILURE;
    for (Text rest = paths.pinned_path; rest.length > 0;)
        if (!add_search_folder(path, text_split(&rest, '\n'), "")) return FAILURE;
    if (paths.pinned_path.data) return take(&path);
    for (const char *rest = config_variable("PYTHONPATH"); rest;) {
        size_t length = strcspn(rest, ":");
        if (!add_search_folder(path, (Text){rest, length}, "")) return FAILURE;
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    Text library = text_from_string(paths.library);
    return add_search_folder(path, library, "") && add_search_folder(path, library, "/lib-dynload")
               ? take(&path)
               : FAILURE;
}

bool sys_add_settings(Value module) {
    const char *const places[][2] = {
        {"executable", paths.executable}, {"_base_executable", paths.base_executable},
        {"prefix", paths.prefix},         {"exec_prefix", paths.prefix},
        {"base_prefix", paths.prefix},    {"base_exec_prefix", paths.prefix},
        {"_stdlib_dir", paths.library},   {"pycache_prefix", config.cache_prefix},
    };
    for (size_t index = 0; index < COUNT_OF(places); index++)
        if (!module_add_steal(module, places[index][0],
                              places[index][1] ? str_from_c_path(places[index][1]) : NONE))
            return false;
    return add_flags(module_dict_peek(module)) && module_add_steal(module, "path", search_path()) &&
           module_add_steal(module, "argv", string_list(config.arguments)) &&
           module_add_steal(module, "orig_argv", string_list(config.original_arguments)) &&
           module_add_steal(module, "warnoptions", string_list(config.warning_options)) &&
           module_add_steal(module, "_xoptions", extra_options()) &&
           module_add_steal(module, "dont_write_bytecode", bool_from(config.dont_write_bytecode));
}
