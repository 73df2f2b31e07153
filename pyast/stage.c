/* The conversion to an abstract tree as a stage. */
#include "pyast/stage.h"

#include "lib/ast/json.h"
#include "pyast/parse.h"
#include "pyparse/stage.h"

static bool run(Job *job) {
    job->data = ast_from_cst(job->diagnostics, job->data, &(ParseOptions){0});
    return job->data;
}

static bool read_json(Job *job, json_t *root, JsonStream *rest) {
    job->data = ast_read_json(job->diagnostics, root);
    return job->data;
}

static void revise_error(Job *job, void *tokens) {
    check_earlier_literals(job->diagnostics, tokens, &(ParseOptions){0});
}

const Stage PYAST_STAGE = {FORM_AST, AST_FORMAT, &PYPARSE_STAGE, run, read_json, revise_error};
