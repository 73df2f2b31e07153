/* pytok: Python source to tokens. */
#include "lib/driver/tool.h"
#include "lib/tokens/json.h"
#include "lib/tokens/views.h"
#include "pytok/stage.h"

static bool with_file_name;

static bool write_json(Job *job, Output *output) {
    tokens_write_json(output, job->data, job->file, with_file_name);
    return true;
}

static bool write_text(Job *job, Output *output) {
    output_start_file(output, job->file);
    tokens_write_text(output, job->data);
    return true;
}

static bool write_source(Job *job, Output *output) {
    const TokenList *list = job->data;
    return source_write_bytes(output, &list->source, job->diagnostics);
}

static const View VIEWS[] = {
    {"json", "tokens/1: a header, then a token on each line (the default)", VIEW_JSON, write_json},
    {"text", "a table, as python -m tokenize -e gives", VIEW_TEXT, write_text},
    {"source", "the source that the tokens spell, in its own encoding", VIEW_TEXT, write_source},
    {0},
};

static const Option OPTIONS[] = {
    {"with-filename", 'H', "put the file's name on every token", .flag = &with_file_name},
    {0},
};

static const Tool PYTOK = {
    .name = "pytok",
    .summary = "split Python source into tokens",
    .examples = "pytok --text -c 'a = 2'\n"
                "pytok t.py | pyparse | pyast | pycomp | pyvm\n"
                "pytok -H *.py | jq -r 'select(.type == \"COMMENT\") | \"\\(.file):\\(.start[0]): "
                "\\(.string)\"'\n"
                "pytok t.py | jq -c 'select(.type != \"COMMENT\")' | pytok --source\n",
    .stage = &PYTOK_STAGE,
    .views = VIEWS,
    .options = OPTIONS,
};

int main(int argc, char **argv) {
    return tool_main(&PYTOK, argc, argv);
}
