/* Reads python's command line and its PYTHON* variables. It runs before any object exists. */
#include "pyvm/runtime/settings/config.h"

#include <errno.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/attributes.h"
#include "lib/number/parse.h"
#include "pyvm/runtime/settings/usage.h"

enum { GO_ON = -1, STATUS_FATAL = 1, STATUS_USAGE = 2 };

Config config = {.utf8_mode = -1,
                 .int_max_str_digits = INTEGER_DEFAULT_DIGIT_LIMIT,
                 .cpu_count = -1,
                 .hash_randomization = 1,
                 .check_hash_based_pycs = "default"};

static _Noreturn void fail(const char *message) {
    fprintf(stderr, "Fatal Python error: %s\n", message);
    exit(STATUS_FATAL);
}

/* The configuration lasts as long as the process, so none of its memory is ever freed. */
static void *must_have(void *memory) {
    if (!memory) fail("out of memory");
    return memory;
}

static void add_string(StringList *list, const char *string) {
    list->items = must_have(reallocarray(list->items, (size_t)list->count + 1, sizeof string));
    list->items[list->count++] = string;
}

const char *config_variable(const char *name) {
    const char *value = config.ignore_environment ? NULL : getenv(name);
    return value && *value ? value : NULL;
}

/* What follows `NAME=`, "" after a bare NAME, or NULL for another option. */
static const char *value_of_option(const char *option, const char *name) {
    size_t length = strlen(name);
    if (strncmp(option, name, length) != 0) return NULL;
    return option[length] == '=' ? option + length + 1 : option[length] ? NULL : "";
}

const char *config_extra_option(const char *name) {
    const char *value = NULL;
    for (int index = 0; !value && index < config.extra_options.count; index++)
        value = value_of_option(config.extra_options.items[index], name);
    return value;
}

typedef struct Parser {
    char **next; /* the arguments that are left; NULL ends them */
    StringList warning_options;
    int version_count;
    bool forces_random_hash, has_program;
} Parser;

static int *counter_of(Parser *parser, char letter) {
    switch (letter) {
    case 'b': return &config.bytes_warning;
    case 'B': return &config.dont_write_bytecode;
    case 'd': return &config.debug;
    case 'E': return &config.ignore_environment;
    case 'i': return &config.interactive;
    case 'I': return &config.isolated;
    case 'O': return &config.optimize;
    case 'P': return &config.safe_path;
    case 'q': return &config.quiet;
    case 's': return &config.no_user_site;
    case 'S': return &config.no_site;
    case 'u': return &config.unbuffered;
    case 'v': return &config.verbose;
    case 'V': return &parser->version_count;
    case 'x': return &config.skip_first_line;
    default: return NULL;
    }
}

static int refuse(const char *format, const char *detail) {
    fprintf(stderr, format, detail);
    usage_print_hint();
    return STATUS_USAGE;
}

static int parse_valued_option(Parser *parser, const char *option) {
    const char *value = option[1] ? option + 1 : *parser->next;
    if (!value) return refuse("Argument expected for the -%.1s option\n", option);
    if (!option[1]) parser->next++;
    if (*option == 'W')
        add_string(&parser->warning_options, value);
    else if (*option == 'X')
        add_string(&config.extra_options, value);
    else {
        *(*option == 'c' ? &config.command : &config.module) = value;
        add_string(&config.arguments, *option == 'c' ? "-c" : "-m");
        parser->has_program = true;
    }
    return GO_ON;
}

static int parse_letters(Parser *parser, const char *letters) {
    for (; *letters; letters++) {
        int *counter = counter_of(parser, *letters);
        if (counter)
            ++*counter;
        else if (strchr("cmWX", *letters))
            return parse_valued_option(parser, letters);
        else if (*letters == 'h' || *letters == '?')
            return usage_print(USAGE_OPTIONS);
        else if (*letters == 'R')
            parser->forces_random_hash = true;
        else if (*letters != 't')
            return refuse("Unknown option: -%.1s\n", letters);
    }
    return GO_ON;
}

static int parse_hash_check(Parser *parser) {
    const char *mode = *parser->next ? *parser->next++ : "";
    if (strcmp(mode, "default") != 0 && strcmp(mode, "always") != 0 && strcmp(mode, "never") != 0)
        return refuse("%s must be one of 'default', 'always', or 'never'\n",
                      "--check-hash-based-pycs");
    config.check_hash_based_pycs = mode;
    return GO_ON;
}

static int parse_view_option(Parser *parser, const char *option) {
    const char *value;
    const struct {
        const char *name, **setting;
        bool needs_value;
    } options[] = {
#define X(name, formats) {"--" #name, &config.views[VIEW_OF_##name]},
        VIEWS(X)
#undef X
            {"--format", &config.view_format, true},
        {"--only-function", &config.only_function, true},
        {"--only-file", &config.only_file, true},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (!(value = value_of_option(option, options[i].name))) continue;
        if (options[i].needs_value && !*value && !(value = *parser->next++))
            return refuse("Argument expected for the %s option\n", option);
        *options[i].setting = value;
        return GO_ON;
    }
    return refuse("Unknown option: %s\n", option);
}

static int parse_long_option(Parser *parser, const char *option) {
    if (strcmp(option, "--help") == 0) return usage_print(USAGE_OPTIONS);
    if (strcmp(option, "--help-env") == 0) return usage_print(USAGE_VARIABLES);
    if (strcmp(option, "--help-xoptions") == 0) return usage_print(USAGE_EXTRA_OPTIONS);
    if (strcmp(option, "--help-all") == 0) return usage_print(USAGE_ALL);
    if (strcmp(option, "--check-hash-based-pycs") == 0) return parse_hash_check(parser);
    if (strcmp(option, "--version") != 0) return parse_view_option(parser, option);
    parser->version_count++;
    return GO_ON;
}

static int check_view_format(void) {
#define X(name, formats) {"--" #name " has no such format; it has: " formats, " " formats " "},
    static const char *const views[][2] = {VIEWS(X)};
#undef X
    char word[16];
    (void)snprintf(word, sizeof word, " %s ", config.view_format ? config.view_format : "text");
    for (int view = 0; view < VIEW_COUNT; view++)
        if (config.views[view] && !strstr(views[view][1], word))
            return refuse("%s\n", views[view][0]);
    return GO_ON;
}

static int parse_command_line(Parser *parser) {
    while (!parser->has_program && *parser->next && (*parser->next)[0] == '-' &&
           (*parser->next)[1]) {
        const char *option = *parser->next++;
        if (strcmp(option, "--") == 0) break;
        int status = option[1] == '-' ? parse_long_option(parser, option)
                                      : parse_letters(parser, option + 1);
        if (status != GO_ON) return status;
    }
    if (parser->version_count) return usage_print_version(parser->version_count > 1);
    if (!parser->has_program && *parser->next && strcmp(*parser->next, "-") != 0)
        config.script = *parser->next;
    while (*parser->next)
        add_string(&config.arguments, *parser->next++);
    if (config.arguments.count == 0) add_string(&config.arguments, "");
    return check_view_format();
}

static bool parse_number(const char *text, long long lowest, long long highest, long long *number) {
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return *text && !*end && !errno && *number >= lowest && *number <= highest;
}

/* A variable that stands for a repeated option; any text but a count means once. */
static void raise_to_variable(int *level, const char *name) {
    const char *text = config_variable(name);
    long long number;
    if (!text) return;
    if (!parse_number(text, 0, INT_MAX, &number)) number = 1;
    if (number > *level) *level = (int)number;
}

static bool is_switched_on(const char *extra_option, const char *variable) {
    return config_extra_option(extra_option) || config_variable(variable);
}

static void read_switches(void) {
    if (config.isolated) config.ignore_environment = config.no_user_site = config.safe_path = 1;
    config.inspect = config.interactive;
    raise_to_variable(&config.debug, "PYTHONDEBUG");
    raise_to_variable(&config.verbose, "PYTHONVERBOSE");
    raise_to_variable(&config.optimize, "PYTHONOPTIMIZE");
    raise_to_variable(&config.inspect, "PYTHONINSPECT");
    raise_to_variable(&config.dont_write_bytecode, "PYTHONDONTWRITEBYTECODE");
    raise_to_variable(&config.no_user_site, "PYTHONNOUSERSITE");
    raise_to_variable(&config.unbuffered, "PYTHONUNBUFFERED");
    config.safe_path = config.safe_path || config_variable("PYTHONSAFEPATH");
    config.dev_mode = is_switched_on("dev", "PYTHONDEVMODE");
    config.fault_handler = config.dev_mode || is_switched_on("faulthandler", "PYTHONFAULTHANDLER");
    config.import_time = is_switched_on("importtime", "PYTHONPROFILEIMPORTTIME");
    config.no_debug_ranges = is_switched_on("no_debug_ranges", "PYTHONNODEBUGRANGES");
    config.warn_default_encoding =
        is_switched_on("warn_default_encoding", "PYTHONWARNDEFAULTENCODING");
    int *switches[] = {&config.isolated,     &config.ignore_environment,
                       &config.no_user_site, &config.debug,
                       &config.no_site,      &config.dont_write_bytecode};
    for (size_t index = 0; index < COUNT_OF(switches); index++)
        *switches[index] = *switches[index] > 0;
}

/* The option wins over the variable. */
static const char *setting(const char *extra_option, const char *variable) {
    const char *value = config_extra_option(extra_option);
    return value ? value : config_variable(variable);
}

static void read_hash_seed(void) {
    const char *text = config_variable("PYTHONHASHSEED");
    long long seed;
    if (!text || strcmp(text, "random") == 0) return;
    if (!parse_number(text, 0, UINT32_MAX, &seed))
        fail("PYTHONHASHSEED must be \"random\" or an integer in range [0; 4294967295]");
    config.has_hash_seed = true;
    config.hash_seed = (uint32_t)seed;
    config.hash_randomization = seed != 0;
}

static void read_digit_limit(const char *text, const char *complaint) {
    long long limit;
    if (!text) return;
    if (!parse_number(text, 0, INT_MAX, &limit) || (limit != 0 && limit < LOWEST_DIGIT_LIMIT))
        fail(complaint);
    config.int_max_str_digits = (int)limit;
}

static void read_numbers(void) {
    read_digit_limit(config_variable("PYTHONINTMAXSTRDIGITS"),
                     "PYTHONINTMAXSTRDIGITS: invalid limit; must be >= 640 or 0 for unlimited.");
    read_digit_limit(config_extra_option("int_max_str_digits"),
                     "-X int_max_str_digits: invalid limit; must be >= 640 or 0 for unlimited.");
    const char *text = setting("cpu_count", "PYTHON_CPU_COUNT");
    long long count;
    if (!text || strcmp(text, "default") == 0) return;
    if (!parse_number(text, 1, INT_MAX, &count))
        fail("-X cpu_count=n option: n is missing or an invalid number, n must be greater than 0");
    config.cpu_count = (int)count;
}

static void read_choices(void) {
    const char *prefix = setting("pycache_prefix", "PYTHONPYCACHEPREFIX");
    config.cache_prefix = prefix && *prefix ? prefix : NULL;
    const char *lock = setting("gil", "PYTHON_GIL");
    if (lock && strcmp(lock, "0") == 0) fail("Disabling the GIL is not supported by this build");
    if (lock && strcmp(lock, "1") != 0) fail("PYTHON_GIL / -X gil must be \"0\" or \"1\"");
    const char *frozen = setting("frozen_modules", "PYTHON_FROZEN_MODULES");
    config.no_frozen_modules = frozen && strcmp(frozen, "off") == 0;
    if (frozen && *frozen && !config.no_frozen_modules && strcmp(frozen, "on") != 0)
        fail(config_extra_option("frozen_modules")
                 ? "bad value for option -X frozen_modules (expected \"on\" or \"off\")"
                 : "bad value for PYTHON_FROZEN_MODULES (expected \"on\" or \"off\")");
}

static void add_warning_option(const char *option) {
    for (int index = 0; index < config.warning_options.count; index++)
        if (strcmp(config.warning_options.items[index], option) == 0) return;
    add_string(&config.warning_options, option);
}

/* Later ones take precedence. */
static void gather_warning_options(StringList *from_command_line) {
    if (config.dev_mode) add_warning_option("default");
    for (const char *rest = config_variable("PYTHONWARNINGS"); rest && *rest;) {
        size_t length = strcspn(rest, ",");
        if (length > 0) add_warning_option(must_have(strndup(rest, length)));
        rest += length + (rest[length] == ',');
    }
    for (int index = 0; index < from_command_line->count; index++)
        add_warning_option(from_command_line->items[index]);
    free(from_command_line->items);
    if (config.bytes_warning)
        add_warning_option(config.bytes_warning > 1 ? "error::BytesWarning"
                                                    : "default::BytesWarning");
}

static void read_utf8_mode(bool is_c_locale) {
    const char *text = setting("utf8", "PYTHONUTF8");
    if (text && *text && strcmp(text, "0") != 0 && strcmp(text, "1") != 0)
        fail(config_extra_option("utf8") ? "invalid -X utf8 option value"
                                         : "invalid PYTHONUTF8 environment variable value");
    config.utf8_mode = text ? *text != '0' : is_c_locale;
}

/* The C locale means ASCII, which is hardly ever what its user wants, so it is traded for C.UTF-8
 * here and in child processes. */
static void coerce_c_locale(void) {
    const char *wish = config_variable("PYTHONCOERCECLOCALE"), *forced = getenv("LC_ALL");
    if ((wish && strcmp(wish, "0") == 0) || (forced && *forced)) return;
    if (setlocale(LC_CTYPE, "C.UTF-8")) setenv("LC_CTYPE", "C.UTF-8", true);
}

static void read_encodings(void) {
    const char *locale = setlocale(LC_CTYPE, "");
    bool is_c_locale = !locale || strcmp(locale, "C") == 0 || strcmp(locale, "POSIX") == 0;
    bool is_neutral = is_c_locale || strncmp(locale, "C.", 2) == 0;
    read_utf8_mode(is_c_locale);
    if (is_c_locale) coerce_c_locale();
    config.locale_encoding = must_have(strdup(nl_langinfo(CODESET)));
    config.stdio_encoding = config.utf8_mode ? "utf-8" : config.locale_encoding;
    config.stdio_errors = config.utf8_mode || is_neutral ? "surrogateescape" : "strict";
    const char *wish = config_variable("PYTHONIOENCODING");
    if (!wish) return;
    size_t length = strcspn(wish, ":");
    if (length > 0) {
        config.stdio_encoding = must_have(strndup(wish, length));
        config.stdio_errors = "strict";
    }
    if (wish[length] && wish[length + 1]) config.stdio_errors = wish + length + 1;
}

int config_read(int argc, char **argv) {
    config.original_arguments = (StringList){(const char **)argv, argc};
    Parser parser = {.next = argv + (argc > 0)};
    int status = parse_command_line(&parser);
    if (status != GO_ON) {
        free(parser.warning_options.items);
        return status;
    }
    read_switches();
    if (!parser.forces_random_hash) read_hash_seed();
    read_numbers();
    read_choices();
    gather_warning_options(&parser.warning_options);
    read_encodings();
    return GO_ON;
}
