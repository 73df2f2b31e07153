/* pydis: code to a listing. */
#include "lib/code/json.h"
#include "lib/driver/tool.h"
#include "pycomp/stage.h"
#include "pydis/graph.h"
#include "pydis/listing.h"

static ListingOptions listing_options;

static bool write_text(Job *job, Output *output) {
    output_start_file(output, job->file);
    listing_write(output, job->arena, job->data, &listing_options);
    return true;
}

static bool write_json(Job *job, Output *output) {
    JsonWriter writer = {&output->buffer, .indented = output->is_terminal};
    return code_write_json(&writer, job->data, job->diagnostics);
}

static bool write_dot(Job *job, Output *output) {
    graph_write(output, job->arena, job->data);
    return true;
}

static const View VIEWS[] = {
    {"text", "a listing, as python -m dis gives (the default)", VIEW_TEXT, write_text},
    {"json", "code/1, which pycomp assembles again", VIEW_JSON, write_json},
    {"dot", "control flow, for Graphviz", VIEW_TEXT, write_dot},
    {0},
};

static const Option OPTIONS[] = {
    {"bytes", .help = "list each instruction's raw bytes", .flag = &listing_options.bytes},
    {"offsets", .help = "list offsets", .flag = &listing_options.offsets},
    {"caches", 'C', "list inline caches", .flag = &listing_options.caches},
    {"positions", 'P', "list lines and columns", .flag = &listing_options.positions},
    {0},
};

static const Tool PYDIS = {
    .name = "pydis",
    .summary = "disassemble Python bytecode",
    .examples = "pydis t.py\n"
                "pycomp t.py | pydis --bytes --offsets --caches\n"
                "pydis --dot t.py | dot -Tsvg > flow.svg\n"
                "pydis --json t.py | jq '.consts[0] = 42' | pycomp | pyvm\n",
    .stage = &PYCOMP_STAGE,
    .views = VIEWS,
    .options = OPTIONS,
};

int main(int argc, char **argv) {
    return tool_main(&PYDIS, argc, argv);
}
