/* Reads the options and the arguments. */
#include <stdio.h>
#include <string.h>

#include "lib/base/attributes.h"
#include "pyvm/runtime/settings/reading.h"
#include "pyvm/runtime/settings/usage.h"

enum { STATUS_USAGE = 2 };

typedef struct Parser {
    char **next; /* the arguments that are left; NULL ends them */
    CommandLine *given;
    int version_count;
    bool has_program;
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
        string_list_add(&parser->given->warning_options, value);
    else if (*option == 'X')
        string_list_add(&config.extra_options, value);
    else {
        *(*option == 'c' ? &config.command : &config.module) = value;
        string_list_add(&config.arguments, *option == 'c' ? "-c" : "-m");
        parser->has_program = true;
    }
    return CONFIG_GO_ON;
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
            parser->given->forces_random_hash = true;
        else if (*letters != 't')
            return refuse("Unknown option: -%.1s\n", letters);
    }
    return CONFIG_GO_ON;
}

static int parse_hash_check(Parser *parser) {
    const char *mode = *parser->next ? *parser->next++ : "";
    if (strcmp(mode, "default") != 0 && strcmp(mode, "always") != 0 && strcmp(mode, "never") != 0)
        return refuse("%s must be one of 'default', 'always', or 'never'\n",
                      "--check-hash-based-pycs");
    config.check_hash_based_pycs = mode;
    return CONFIG_GO_ON;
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
        return CONFIG_GO_ON;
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
    return CONFIG_GO_ON;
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
    return CONFIG_GO_ON;
}

static int parse_command_line(Parser *parser) {
    while (!parser->has_program && *parser->next && (*parser->next)[0] == '-' &&
           (*parser->next)[1]) {
        const char *option = *parser->next++;
        if (strcmp(option, "--") == 0) break;
        int status = option[1] == '-' ? parse_long_option(parser, option)
                                      : parse_letters(parser, option + 1);
        if (status != CONFIG_GO_ON) return status;
    }
    if (parser->version_count) return usage_print_version(parser->version_count > 1);
    if (!parser->has_program && *parser->next && strcmp(*parser->next, "-") != 0)
        config.script = *parser->next;
    while (*parser->next)
        string_list_add(&config.arguments, *parser->next++);
    if (config.arguments.count == 0) string_list_add(&config.arguments, "");
    return check_view_format();
}

int command_line_read(char **arguments, CommandLine *given) {
    return parse_command_line(&(Parser){arguments, given});
}
