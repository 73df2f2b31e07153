/* The parser as a stage. */
#include "pyparse/stage.h"

#include "lib/cst/json.h"
#include "pyparse/parser.h"
#include "pytok/check.h"
#include "pytok/stage.h"

static bool run(Job *job) {
    const char *mode = job->settings->mode;
    GrammarOptions options = {.tolerant = job->settings->tolerant};
    if (strcmp(mode, "eval") == 0) options.mode = PARSE_EVAL;
    if (strcmp(mode, "single") == 0) options.mode = PARSE_SINGLE;
    job->data = (void *)cst_parse(job->diagnostics, job->data, &options);
    return job->data;
}

/* The reader has checked the shape. What no shape expresses, such as the order of arguments, the
 * parser checks on the leaves. */
bool pyparse_check_tree(Job *job) {
    const Cst *tree = job->data;
    GrammarOptions options = {0};
    if (tree->root->symbol == RULE_EVAL_INPUT) options.mode = PARSE_EVAL;
    if (tree->root->symbol == RULE_SINGLE_INPUT) options.mode = PARSE_SINGLE;
    return cst_parse(job->diagnostics, tree->tokens, &options) &&
           (!tree->has_errors ||
            json_path_error(job->diagnostics, NULL, "the tree has an error node"));
}

/* A tree with `error` nodes can be shown, but goes no further. */
static bool read_json(Job *job, json_t *root, JsonStream *rest) {
    const Cst *tree = cst_read_json(job->diagnostics, token_is_well_formed, root);
    if (!tree) return false;
    job->data = (void *)tree;
    job->text = tree->tokens->source.text;
    return (tree->has_errors && job->wanted_form == FORM_CST) || pyparse_check_tree(job);
}

const Stage PYPARSE_STAGE = {FORM_CST, CST_FORMAT, &PYTOK_STAGE, run, read_json};
