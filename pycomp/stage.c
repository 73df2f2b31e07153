/* The compiler as a stage. */
#include "pycomp/stage.h"

#include "lib/code/json.h"
#include "lib/unicode/utf8.h"
#include "pyast/stage.h"

CompileOptions compile_options_for(const Job *job) {
    Buffer name = {.arena = job->arena};
    utf8_append_escaping(&name, text_from_string(job->file));
    return (CompileOptions){buffer_text(&name), job->settings->optimize};
}

static bool run(Job *job) {
    CompileOptions options = compile_options_for(job);
    job->data = (void *)compile_tree(job->data, &options, job->diagnostics);
    return job->data;
}

static bool read_json(Job *job, json_t *root, JsonStream *rest) {
    job->data = (void *)code_read_json(job->diagnostics, root, job->file);
    return job->data;
}

const Stage PYCOMP_STAGE = {FORM_CODE, CODE_FORMAT, &PYAST_STAGE, run, read_json};
