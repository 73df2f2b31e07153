/* pyast: a concrete syntax tree to an abstract one. */
#include "lib/ast/json.h"
#include "lib/ast/views.h"
#include "lib/driver/tool.h"
#include "pyast/stage.h"

static bool shows_positions;

static bool write_json(Job *job, Output *output) {
    return ast_write_json(output, job->data, job->file, job->diagnostics);
}

static bool write_text(Job *job, Output *output) {
    return ast_write_dump(output, job->data, shows_positions, job->diagnostics);
}

static bool write_source(Job *job, Output *output) {
    return ast_write_source(output, job->data, job->diagnostics);
}

static bool write_dot(Job *job, Output *output) {
    return ast_write_dot(output, job->data, job->diagnostics);
}

static const View VIEWS[] = {
    {"json", "ast/1, for jq or pycomp (the default)", VIEW_JSON, write_json},
    {"text", "an indented tree, as python -m ast gives", VIEW_TEXT, write_text},
    {"source", "Python source, as ast.unparse gives", VIEW_TEXT, write_source},
    {"dot", "the tree, for Graphviz", VIEW_TEXT, write_dot},
    {0},
};

static const Option OPTIONS[] = {
    {"positions", 'a', "with --text, show lines and columns", .flag = &shows_positions},
    {0},
};

static const Tool PYAST = {
    .name = "pyast",
    .summary = "build the abstract syntax tree of Python source",
    .examples = "pyast --text -c 'z = x + y'\n"
                "pyast t.py | jq -r '.. | select(._type? == \"Import\").names[].name'\n"
                "pyast t.py | jq '(.. | select(.op? == \"Add\").op) = \"Sub\"' | pyast --source\n"
                "pyast --dot t.py | dot -Tsvg > tree.svg\n",
    .stage = &PYAST_STAGE,
    .views = VIEWS,
    .options = OPTIONS,
};

int main(int argc, char **argv) {
    return tool_main(&PYAST, argc, argv);
}
