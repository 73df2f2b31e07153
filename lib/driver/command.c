/* The options that every tool has, and its help. */
#include "lib/driver/command.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/scan.h"
#include "lib/base/version.h"

typedef struct OptionList {
    Option options[MAX_OPTIONS + 1];
    size_t count;
    bool views_chosen[MAX_OPTIONS];
    bool help, version;
} OptionList;

static void add(OptionList *list, Option option) {
    if (list->count < MAX_OPTIONS) list->options[list->count++] = option;
}

static void add_settings(OptionList *list, Form form, Settings *settings) {
    if (form >= FORM_CST)
        add(list, (Option){"mode", .help = "what the source is; exec by default",
                           .value = &settings->mode, .value_name = "exec|eval|single"});
    if (form >= FORM_CODE)
        add(list, (Option){NULL, 'O', "drop assertions; twice, docstrings too",
                           .count = &settings->optimize});
    if (form <= FORM_CST)
        add(list, (Option){"tolerant", .help = "report every error, and go on to the end",
                           .flag = &settings->tolerant});
}

static void list_options(OptionList *list, Command *command) {
    const Tool *tool = command->tool;
    for (const View *view = tool->views; view->name; view++)
        add(list, (Option){view->name, .help = view->help,
                           .flag = &list->views_chosen[view - tool->views]});
    for (const Option *own = tool->options; own && (own->name || own->letter); own++)
        add(list, *own);
    add_settings(list, tool->stage->form, &command->settings);
    add(list, (Option){NULL, 'c', "take the source from the command line", .value = &command->code,
                       .value_name = "CODE"});
    add(list, (Option){"output", 'o', "write to FILE, which is replaced only when whole",
                       .value = &command->output_path, .value_name = "FILE"});
    add(list, (Option){"color", .help = "when to use colour; auto by default",
                       .value = &command->colour, .value_name = "auto|always|never"});
    add(list, (Option){"help", 'h', "show this help", .flag = &list->help});
    add(list, (Option){"version", .help = "show the version", .flag = &list->version});
}

static _Noreturn void finish_answer(const Tool *tool) {
    if (fflush(stdout) == 0) exit(EXIT_SUCCESS);
    perror(tool->name);
    exit(EXIT_FAILURE);
}

static void print_help(const Tool *tool, const Option *options) {
    SCOPED_BUFFER help = {0};
    options_describe(options, &help);
    printf("%s: %s\n\nUsage: %s [OPTION...] [FILE...]\n\n"
           "A FILE holds Python source, or the output of this stage or an earlier one.\n"
           "With no FILE, or with -, standard input is read.\n\nOptions:\n%s\nExamples:\n",
           tool->name, tool->summary, tool->name, buffer_string(&help));
    for (Text rest = text_from_string(tool->examples); rest.length;) {
        Text example = text_take_line(&rest);
        printf("  %.*s\n", TEXT_ARG(example));
    }
    puts("\nExit status:\n  0 if all went well, 1 for bad input, 2 for bad usage.");
}

void command_refuse(const Tool *tool, const char *message) {
    fprintf(stderr, "%s: %s\nTry '%s --help'.\n", tool->name, message, tool->name);
    exit(EXIT_BAD_USAGE);
}

static const View *chosen_view(const Tool *tool, const OptionList *list, Buffer *error) {
    const View *chosen = NULL;
    for (const View *view = tool->views; view->name; view++) {
        if (!list->views_chosen[view - tool->views]) continue;
        if (chosen && !error->length)
            buffer_format(error, "--%s and --%s do not go together", chosen->name, view->name);
        chosen = view;
    }
    return chosen ? chosen : tool->views;
}

Command command_parse(const Tool *tool, int argc, char **argv) {
    Command command = {tool, .settings.mode = "exec", .colour = "auto", .paths = argv + 1};
    OptionList list = {0};
    list_options(&list, &command);
    char storage[256];
    SCOPED_BUFFER error = BUFFER_OVER(storage);
    command.path_count = options_parse(list.options, argc, argv, &error);
    command.view = chosen_view(tool, &list, &error);
    if (error.length) command_refuse(tool, buffer_string(&error));
    if (list.help)
        print_help(tool, list.options);
    else if (list.version)
        printf("%s " PROJECT_VERSION " (Python " LANGUAGE_VERSION ")\n", tool->name);
    if (list.help || list.version) finish_answer(tool);
    if (command.code && command.path_count)
        command_refuse(tool, "-c and a FILE do not go together");
    return command;
}
