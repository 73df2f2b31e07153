/* The conversion to an abstract tree as a stage. */
#include "pyast/stage.h"

#include "lib/ast/json.h"
#include "pyast/parse.h"
#include "pyparse/stage.h"

static bool run(Job *job) {
    job->data = ast_from_cst(job->diagnostics, job->data, &(ParseOptions){0});
    return job->data;
}

const Stage PYAST_STAGE = {FORM_AST, "ast/1", &PYPARSE_STAGE, run, ast_read_json};
