/* Telling people, and the next stage, what went wrong with a job. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/driver/stage.h"

/* Prints each of the job's errors to standard error. Those in source read as Python's do; the rest
 * start with the tool's name. */
void report_errors(const char *tool, Job *job);

/* A Diagnostics.on_warning whose context is the Job. */
bool report_warning(void *job, const Diagnostic *warning);

/* Appends the job's first error as an error/1 record. */
void report_append_record(Buffer *out, const Job *job);
