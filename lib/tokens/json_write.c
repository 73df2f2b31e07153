/* Writing tokens as JSON. */
#include "lib/tokens/json.h"

void source_open_json(JsonWriter *json, const char *format, const char *file,
                      const Source *source) {
    json_open_document(json, format, text_from_string(file));
    json_member_text(json, "encoding", source->encoding);
    if (source->has_bom) json_member_boolean(json, "bom", true);
}

static inline void write_point(JsonWriter *json, const char *key, int line, int column) {
    json_member_array(json, key);
    json_write_integer(json, line);
    json_write_integer(json, column);
    json_close(json, ']');
}

void token_write_json_keys(JsonWriter *json, TokenWriter *writer, const Token *token) {
    const Source *source = writer->locator.source;
    TokenPlace place = token_place(&writer->locator, token);
    json_member_string(json, "type", token_type_name(token_type(token)));
    json_member_text(json, "string", token_text(source, token));
    write_point(json, "start", place.line, place.column);
    write_point(json, "end", place.end_line, place.end_column);
    if (token->start > writer->written)
        json_member_text(json, "prefix", text_slice(source->text, writer->written, token->start));
    writer->written = token->end;
}

void tokens_write_json(Output *output, const TokenList *list, const char *file, bool name_file) {
    JsonWriter json = {&output->buffer};
    source_open_json(&json, TOKENS_FORMAT, file, &list->source);
    json_close(&json, '}');
    TokenWriter writer = {{&list->source}};
    for (size_t i = 0; i < list->tokens.count; i++) {
        json_open(&json, '{');
        token_write_json_keys(&json, &writer, &list->tokens.items[i]);
        if (name_file) json_member_string(&json, "file", file);
        json_close(&json, '}');
        output_flush_if_large(output);
    }
}
