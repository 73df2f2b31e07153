/* What the command line and the environment ask of this process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LOWEST_DIGIT_LIMIT = 640 };

/* X(name, its formats). Each is an option, --NAME or --NAME=FILE; see inspect/views.h. */
#define VIEWS(X)                                                                                   \
    X(trace, "text json")                                                                          \
    X(dump, "text json")                                                                           \
    X(stats, "text json")                                                                          \
    X(heap, "text json dot")                                                                       \
    X(profile, "text json folded")

enum {
#define X(name, formats) VIEW_OF_##name,
    VIEWS(X)
#undef X
        VIEW_COUNT
};

typedef struct StringList {
    const char **items;
    int count;
} StringList;

typedef struct Config {
    /* The program. With none of the three, it is read from standard input. */
    const char *command, *module, *script;
    StringList original_arguments, arguments; /* sys.orig_argv and sys.argv */
    StringList warning_options, extra_options;

    /* Counts and switches, named as in sys.flags. */
    int debug, inspect, interactive, optimize, dont_write_bytecode, no_user_site, no_site;
    int ignore_environment, verbose, bytes_warning, quiet, hash_randomization, isolated, dev_mode;
    int utf8_mode, warn_default_encoding, safe_path, int_max_str_digits;

    int unbuffered, skip_first_line, fault_handler, import_time, no_debug_ranges, no_frozen_modules;
    int cpu_count; /* -X cpu_count, or -1 */
    bool has_hash_seed;
    uint32_t hash_seed;
    const char *check_hash_based_pycs;
    const char *cache_prefix; /* may be NULL */
    const char *locale_encoding, *stdio_encoding, *stdio_errors;

    const char *views[VIEW_COUNT]; /* a file, "" for standard error, or NULL if it is off */
    const char *view_format, *only_function, *only_file; /* may be NULL */
} Config;

extern Config config;

enum { CONFIG_GO_ON = -1 };

/* Fills in `config`. Returns CONFIG_GO_ON, or the exit status after help or a usage error. */
int config_read(int argc, char **argv);

/* A PYTHON* variable; NULL if it is empty or the environment is ignored. */
const char *config_variable(const char *name);
/* What follows the `=` of an -X option, "" if it has none, or NULL if it was not given. */
const char *config_extra_option(const char *name);
