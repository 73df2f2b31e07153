/* A tool's command line, once it is parsed. */
#pragma once

#include "lib/driver/tool.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

typedef struct Command {
    const Tool *tool;
    const View *view;
    Settings settings;
    const char *code;        /* -c */
    const char *output_path; /* -o */
    const char *colour;      /* --color */
    char **paths;
    int path_count;
} Command;

/* Answers --help and --version, and refuses bad usage, by exiting. */
Command command_parse(const Tool *tool, int argc, char **argv);

_Noreturn void command_refuse(const Tool *tool, const char *message);
