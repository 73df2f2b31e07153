/* How a stage plugs into the tools. Each exports one Stage, linked to the one before it, and the
 * driver runs whichever stages lie between an input and the form that a tool wants. */
#pragma once

#include "lib/base/diagnostic.h"
#include "lib/json/reader.h"

typedef enum Form { FORM_SOURCE, FORM_TOKENS, FORM_CST, FORM_AST, FORM_CODE } Form;

/* The options that the driver parses on behalf of every tool that they bear on. */
typedef struct Settings {
    const char *mode; /* --mode: "exec", "eval" or "single" */
    int optimize;     /* the number of -O */
    bool tolerant;    /* --tolerant */
} Settings;

/* A line of the source, and all that follows it. */
typedef struct SourcePlace {
    Text rest;
    int line;
} SourcePlace;

/* One file on its way through the stages. All it holds lies in `arena`. */
typedef struct Job {
    Arena *arena;
    Diagnostics *diagnostics;
    const Settings *settings;
    const char *file;   /* the recorded name: a path, "<stdin>" or "<string>" */
    Form input_form;    /* what was read */
    Form wanted_form;   /* where the job will end */
    Text bytes;         /* the undecoded source, if that is what was read; a NUL follows it */
    Text text;          /* the decoded source, for error messages: set by the stage that knows it */
    void *data;         /* what the last stage made; for FORM_CODE, a CodeUnit */
    SourcePlace quoted; /* the driver's own: the line that it last showed */
} Job;

/* Both functions set job->data, or record an error and return false. In a tolerant run they may
 * record errors and still return true. */
typedef struct Stage {
    Form form;
    const char *format;           /* the `format` key of its JSON, such as "tokens/1" */
    const struct Stage *previous; /* NULL for the first */
    /* Takes the previous stage's job->data; the first stage takes job->bytes. */
    bool (*run)(Job *job);
    /* Takes this stage's own JSON. job->file is already set from `root`, which lives as long as
     * the job. `rest` has the values that follow it, for JSON Lines. */
    bool (*read)(Job *job, json_t *root, JsonStream *rest);
    /* If not NULL, may put an error of its own first when the previous stage has refused `data`. */
    void (*revise_error)(Job *job, void *data);
} Stage;
