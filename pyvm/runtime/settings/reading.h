/* The two sources of the configuration, and what their readers share. */
#pragma once

#include "pyvm/runtime/settings/config.h"

/* What the command line says that `config` does not keep. */
typedef struct CommandLine {
    StringList warning_options;
    bool forces_random_hash;
} CommandLine;

/* Returns what `config_read` does. */
int command_line_read(char **arguments, CommandLine *given);
/* The PYTHON* variables, the -X options that stand for them, and the locale. */
void environment_read(const CommandLine *given);

_Noreturn void config_fail(const char *message);
/* The configuration lasts as long as the process, so none of its memory is ever freed. */
void *config_must_have(void *memory);
void string_list_add(StringList *list, const char *string);
/* What follows `NAME=`, "" after a bare NAME, or NULL for another option. */
const char *value_of_option(const char *option, const char *name);
