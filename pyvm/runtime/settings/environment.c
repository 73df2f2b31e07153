/* Reads the PYTHON* variables, the -X options that stand for them, and the locale. */
#include <errno.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/attributes.h"
#include "lib/number/parse.h"
#include "pyvm/runtime/settings/reading.h"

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
        config_fail("PYTHONHASHSEED must be \"random\" or an integer in range [0; 4294967295]");
    config.has_hash_seed = true;
    config.hash_seed = (uint32_t)seed;
    config.hash_randomization = seed != 0;
}

static void read_digit_limit(const char *text, const char *complaint) {
    long long limit;
    if (!text) return;
    if (!parse_number(text, 0, INT_MAX, &limit) || (limit != 0 && limit < LOWEST_DIGIT_LIMIT))
        config_fail(complaint);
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
        config_fail(
            "-X cpu_count=n option: n is missing or an invalid number, n must be greater than 0");
    config.cpu_count = (int)count;
}

static void read_choices(void) {
    const char *prefix = setting("pycache_prefix", "PYTHONPYCACHEPREFIX");
    config.cache_prefix = prefix && *prefix ? prefix : NULL;
    const char *lock = setting("gil", "PYTHON_GIL");
    if (lock && strcmp(lock, "0") == 0)
        config_fail("Disabling the GIL is not supported by this build");
    if (lock && strcmp(lock, "1") != 0) config_fail("PYTHON_GIL / -X gil must be \"0\" or \"1\"");
    const char *frozen = setting("frozen_modules", "PYTHON_FROZEN_MODULES");
    config.no_frozen_modules = frozen && strcmp(frozen, "off") == 0;
    if (frozen && *frozen && !config.no_frozen_modules && strcmp(frozen, "on") != 0)
        config_fail(config_extra_option("frozen_modules")
                        ? "bad value for option -X frozen_modules (expected \"on\" or \"off\")"
                        : "bad value for PYTHON_FROZEN_MODULES (expected \"on\" or \"off\")");
}

static void add_warning_option(const char *option) {
    for (int index = 0; index < config.warning_options.count; index++)
        if (strcmp(config.warning_options.items[index], option) == 0) return;
    string_list_add(&config.warning_options, option);
}

/* Later ones take precedence. */
static void gather_warning_options(const StringList *from_command_line) {
    if (config.dev_mode) add_warning_option("default");
    for (const char *rest = config_variable("PYTHONWARNINGS"); rest && *rest;) {
        size_t length = strcspn(rest, ",");
        if (length > 0) add_warning_option(config_must_have(strndup(rest, length)));
        rest += length + (rest[length] == ',');
    }
    for (int index = 0; index < from_command_line->count; index++)
        add_warning_option(from_command_line->items[index]);
    if (config.bytes_warning)
        add_warning_option(config.bytes_warning > 1 ? "error::BytesWarning"
                                                    : "default::BytesWarning");
}

static void read_utf8_mode(bool is_c_locale) {
    const char *text = setting("utf8", "PYTHONUTF8");
    if (text && *text && strcmp(text, "0") != 0 && strcmp(text, "1") != 0)
        config_fail(config_extra_option("utf8") ? "invalid -X utf8 option value"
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
    config.locale_encoding = config_must_have(strdup(nl_langinfo(CODESET)));
    config.stdio_encoding = config.utf8_mode ? "utf-8" : config.locale_encoding;
    config.stdio_errors = config.utf8_mode || is_neutral ? "surrogateescape" : "strict";
    const char *wish = config_variable("PYTHONIOENCODING");
    if (!wish) return;
    size_t length = strcspn(wish, ":");
    if (length > 0) {
        config.stdio_encoding = config_must_have(strndup(wish, length));
        config.stdio_errors = "strict";
    }
    if (wish[length] && wish[length + 1]) config.stdio_errors = wish + length + 1;
}

void environment_read(const CommandLine *given) {
    read_switches();
    if (!given->forces_random_hash) read_hash_seed();
    read_numbers();
    read_choices();
    gather_warning_options(&given->warning_options);
    read_encodings();
}
