/* Writing a concrete syntax tree as JSON. */
#include "lib/cst/json.h"
#include "lib/cst/walk.h"

typedef struct TreeWriter {
    Output *output;
    JsonWriter json;
    TokenWriter tokens;
    const char *file;
} TreeWriter;

static void enter(void *context, Symbol rule) {
    TreeWriter *writer = context;
    JsonWriter *json = &writer->json;
    if (json->depth == 0)
        source_open_json(json, CST_FORMAT, writer->file, writer->tokens.locator.source);
    else
        json_open(json, '{');
    json_member_string(json, "type", cst_symbol_name(rule));
    json_member_array(json, "children");
}

/* Even in an indented tree, a leaf takes one line. */
static void leaf(void *context, const Token *token) {
    TreeWriter *writer = context;
    JsonWriter *json = &writer->json;
    bool indented = json->indented;
    json_open(json, '{');
    json->indented = false;
    token_write_json_keys(json, &writer->tokens, token);
    json_close(json, '}');
    json->indented = indented;
    json->after_key = false;
    output_flush_if_large(writer->output);
}

static void leave(void *context) {
    TreeWriter *writer = context;
    json_close(&writer->json, ']');
    json_close(&writer->json, '}');
}

void cst_write_json(Output *output, Arena *arena, const Cst *tree, const char *file, bool full) {
    TreeWriter writer = {output,
                         {&output->buffer, .indented = output->is_terminal},
                         {{&tree->tokens->source}},
                         file};
    cst_walk(arena, tree, full, &(CstVisitor){enter, leaf, leave}, &writer);
}
