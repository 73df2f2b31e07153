/* Options, parsed by getopt_long from the table that also gives their help. */
#include "lib/driver/options.h"

#include <getopt.h>

#include "lib/base/scan.h"

enum { FIRST_LONG_CODE = 256, HELP_COLUMN = 33 };

static bool is_end(const Option *option) {
    return !option->name && !option->letter;
}

static int code_of(const Option *options, const Option *option) {
    return option->letter ? option->letter : FIRST_LONG_CODE + (int)(option - options);
}

/* Whether `value` is one of the choices in "a|b|c". Any value fits a name that has none. */
static bool is_choice(const char *choices, const char *value) {
    return !strchr(choices, '|') || text_has_part(text_from_string(choices), '|', value);
}

static bool store(const Option *option, Buffer *error) {
    if (option->flag) *option->flag = true;
    if (option->count) ++*option->count;
    if (!option->value) return true;
    *option->value = optarg;
    if (is_choice(option->value_name, optarg)) return true;
    buffer_format(error, "--%s takes %s, not '%s'", option->name, option->value_name, optarg);
    return false;
}

static void describe_refusal(int code, const char *word, Buffer *error) {
    buffer_append_string(error, code == ':' ? "a value must follow " : "unknown option ");
    if (optopt && optopt < FIRST_LONG_CODE && strncmp(word, "--", 2) != 0)
        buffer_format(error, "-%c", optopt);
    else
        buffer_append_string(error, word);
}

int options_parse(const Option *options, int argc, char **argv, Buffer *error) {
    struct option names[MAX_OPTIONS + 1] = {0}, *next_name = names;
    char letters[2 * MAX_OPTIONS + 2] = ":", *next_letter = letters + 1;
    for (const Option *option = options; !is_end(option); option++) {
        if (option->name)
            *next_name++ = (struct option){option->name, option->value != NULL, NULL,
                                           code_of(options, option)};
        if (option->letter) *next_letter++ = option->letter;
        if (option->letter && option->value) *next_letter++ = ':';
    }
    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        const Option *option = options;
        while (!is_end(option) && code_of(options, option) != code)
            option++;
        if (is_end(option)) describe_refusal(code, argv[optind - 1], error);
        if (is_end(option) || !store(option, error)) return -1;
    }
    memmove(argv + 1, argv + optind, (size_t)(argc - optind) * sizeof *argv);
    return argc - optind;
}

void options_describe(const Option *options, Buffer *out) {
    for (const Option *option = options; !is_end(option); option++) {
        size_t start = out->length;
        if (option->letter)
            buffer_format(out, "  -%c%s", option->letter, option->name ? ", " : "");
        else
            buffer_append_repeated(out, ' ', 6);
        if (option->name) buffer_format(out, "--%s", option->name);
        if (option->value) buffer_format(out, " %s", option->value_name);
        size_t width = out->length - start;
        buffer_append_repeated(out, ' ', width + 2 < HELP_COLUMN ? HELP_COLUMN - width : 2);
        buffer_format(out, "%s\n", option->help);
    }
}
