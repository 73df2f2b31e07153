/* The configuration of this process, which is read before any object exists. */
#include "pyvm/runtime/settings/config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/number/parse.h"
#include "pyvm/runtime/settings/reading.h"

Config config = {.utf8_mode = -1,
                 .int_max_str_digits = INTEGER_DEFAULT_DIGIT_LIMIT,
                 .cpu_count = -1,
                 .hash_randomization = 1,
                 .check_hash_based_pycs = "default"};

_Noreturn void config_fail(const char *message) {
    fprintf(stderr, "Fatal Python error: %s\n", message);
    exit(EXIT_FAILURE);
}

void *config_must_have(void *memory) {
    if (!memory) config_fail("out of memory");
    return memory;
}

void string_list_add(StringList *list, const char *string) {
    list->items =
        config_must_have(reallocarray(list->items, (size_t)list->count + 1, sizeof string));
    list->items[list->count++] = string;
}

const char *config_variable(const char *name) {
    const char *value = config.ignore_environment ? NULL : getenv(name);
    return value && *value ? value : NULL;
}

const char *value_of_option(const char *option, const char *name) {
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

int config_read(int argc, char **argv) {
    config.original_arguments = (StringList){(const char **)argv, argc};
    CommandLine given = {0};
    int status = command_line_read(argv + (argc > 0), &given);
    if (status == CONFIG_GO_ON) environment_read(&given);
    free(given.warning_options.items);
    return status;
}
