/* The conversion to an abstract tree as a stage. */
#include "pyast/stage.h"

#include "pyast/parse.h"
#include "pyparse/stage.h"

static bool run(Job *job) {
    job->data = ast_from_cst(job->diagnostics, job->data, &(ParseOptions){0});
    return job->data;
}

static bool read_json(Job *job, json_t *root, JsonStream *rest) {
    return json_path_error(job->diagnostics, NULL, "reading ast/1 is not built yet");
}

const Stage PYAST_STAGE = {FORM_AST, "ast/1", &PYPARSE_STAGE, run, read_json};
