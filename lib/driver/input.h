/* One input of a tool: Python source, or a stream of the stages' documents. */
#pragma once

#include "lib/driver/stage.h"

typedef struct Input {
    const char *name;
    bool is_source; /* known to be, or found to be by the first input_read() */
    bool started;
    JsonStream stream;
} Input;

/* A NUL must follow `contents`. A name that ends in .py makes it source. */
Input input_from(const char *name, Text contents);
void input_free(Input *input);

bool input_has_more(Input *input);

typedef enum InputResult {
    INPUT_READ,
    INPUT_FAILED,  /* the job has an error */
    INPUT_RELAYED, /* an earlier stage failed and said so; job->bytes is its error record */
} InputResult;

/* Reads the next document into `job`, in whichever form it comes, if `wanted` or a stage before it
 * makes that form. */
InputResult input_read(Input *input, const Stage *wanted, Job *job);

/* Runs the stages from the job's input form up to `wanted`. */
MUST_USE bool job_advance(Job *job, const Stage *wanted);
