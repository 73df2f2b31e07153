/* pyparse: tokens to a concrete syntax tree. */
#include "lib/cst/json.h"
#include "lib/cst/views.h"
#include "lib/driver/tool.h"
#include "lib/tokens/views.h"
#include "pyparse/stage.h"

static bool full;

static bool write_json(Job *job, Output *output) {
    cst_write_json(output, job->arena, job->data, job->file, full);
    return true;
}

static bool write_text(Job *job, Output *output) {
    output_start_file(output, job->file);
    cst_write_text(output, job->arena, job->data, full);
    return true;
}

static bool write_source(Job *job, Output *output) {
    const Cst *tree = job->data;
    return source_write_bytes(output, &tree->tokens->source, job->diagnostics);
}

static bool write_dot(Job *job, Output *output) {
    cst_write_dot(output, job->arena, job->data, full);
    return true;
}

static bool check(Job *job, Output *output) {
    const Cst *tree = job->data;
    return job->input_form != FORM_CST || !tree->has_errors || pyparse_check_tree(job);
}

static const View VIEWS[] = {
    {"json", "cst/1: an object for each file (the default)", VIEW_JSON, write_json},
    {"text", "an indented tree", VIEW_TEXT, write_text},
    {"source", "the source that the leaves spell, in its own encoding", VIEW_TEXT, write_source},
    {"dot", "the tree, for Graphviz", VIEW_TEXT, write_dot},
    {"check", "only the errors; a folder stands for its .py files", VIEW_TEXT, check,
     .takes_folders = true},
    {0},
};

static const Option OPTIONS[] = {
    {"full", .help = "keep the nodes that have a single child", .flag = &full},
    {0},
};

static const Tool PYPARSE = {
    .name = "pyparse",
    .summary = "parse Python into a tree that keeps every character",
    .examples = "pyparse --text --full --mode single -c 'a = 2'\n"
                "pyparse --check --tolerant src\n"
                "pyparse t.py | jq '(.. | select(.string? == \"old\").string) = \"new\"' | pyparse "
                "--source\n"
                "pyparse --dot t.py | dot -Tsvg > tree.svg\n",
    .stage = &PYPARSE_STAGE,
    .views = VIEWS,
    .options = OPTIONS,
};

int main(int argc, char **argv) {
    return tool_main(&PYPARSE, argc, argv);
}
