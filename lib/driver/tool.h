/* The command line that all front-end tools share. A tool's main.c describes itself in a Tool and
 * calls tool_main(), which handles options, help, inputs, errors and output. */
#pragma once

#include "lib/driver/options.h"
#include "lib/driver/stage.h"
#include "lib/output/output.h"

typedef enum ViewKind {
    VIEW_TEXT,   /* for people, or for programs other than the stages */
    VIEW_JSON,   /* for the next stage: a file that fails leaves an error record */
    VIEW_BINARY, /* the same, and never written to a terminal */
} ViewKind;

/* One way to show a job, chosen by --NAME. */
typedef struct View {
    const char *name;
    const char *help;
    ViewKind kind;
    /* Appends to output->buffer. On false, what it appended is dropped unless already flushed. */
    bool (*write)(Job *job, Output *output);
    const Stage *stage; /* set if the view takes an earlier stage's data than the tool's */
    bool takes_folders; /* a folder stands for the .py files under it */
} View;

typedef struct Tool {
    const char *name;
    const char *summary;  /* one line, with no full stop: "split Python source into tokens" */
    const char *examples; /* lines of commands, each ending in a newline */
    const Stage *stage;
    const View *views;     /* the first is the default; ends with {0} */
    const Option *options; /* the tool's own, if any; ends with {0} */
} Tool;

/* Returns the exit status. */
int tool_main(const Tool *tool, int argc, char **argv);
