/* Takes a job from its tree to its code. */
#include "pycomp/stage.h"

#include "lib/code/json.h"
#include "lib/unicode/utf8.h"
#include "pyast/stage.h"

CompileOptions compile_options_for(const Job *job) {
    Buffer name = {.arena = job->arena};
    utf8_append_escaping(&name, text_from_string(job->file));
    return (CompileOptions){buffer_text(&name), job->settings->optimize};
}

static bool compile_job(Job *job) {
    CompileOptions options = compile_options_for(job);
    job->data = (void *)compile_tree(job->data, &options, job->diagnostics);
    return job->data;
}

const Stage PYCOMP_STAGE = {FORM_CODE, "code/1", &PYAST_STAGE, compile_job, code_stage_read};
