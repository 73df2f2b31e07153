/* Writing tokens as JSON. */
#include "lib/tokens/json.h"

void source_write_json_keys(JsonWriter *json, const char *format, const char *file,
                            const Source *source) {
    json_write_key(json, "format");
    json_write_string(json, format);
    json_write_key(json, "file");
    json_write_string(json, file);
    json_write_key(json, "encoding");
    json_write_text(json, source->encoding);
    if (!source->has_bom) return;
    json_write_key(json, "bom");
    json_write_word(json, "true");
}

static inline void write_point(JsonWriter *json, const char *key, int line, int column) {
    json_write_key(json, key);
    json_open(json, '[');
    json_write_integer(json, line);
    json_write_integer(json, column);
    json_close(json, ']');
}

void token_write_json_keys(JsonWriter *json, TokenWriter *writer, const Token *token) {
    const Source *source = writer->locator.source;
    TokenPlace place = token_place(&writer->locator, token);
    json_write_key(json, "type");
    json_write_string(json, token_type_name(token_type(token)));
    json_write_key(json, "string");
    json_write_text(json, token_text(source, token));
    write_point(json, "start", place.line, place.column);
    write_point(json, "end", place.end_line, place.end_column);
    if (token->start > writer->written) {
        json_write_key(json, "prefix");
        json_write_text(json, text_slice(source->text, writer->written, token->start));
    }
    writer->written = token->end;
}

void tokens_write_json(Output *output, const TokenList *list, const char *file, bool name_file) {
    JsonWriter json = {&output->buffer};
    json_open(&json, '{');
    source_write_json_keys(&json, TOKENS_FORMAT, file, &list->source);
    json_close(&json, '}');
    TokenWriter writer = {{&list->source}};
    for (size_t i = 0; i < list->tokens.count; i++) {
        json_open(&json, '{');
        token_write_json_keys(&json, &writer, &list->tokens.items[i]);
        if (name_file) {
            json_write_key(&json, "file");
            json_write_string(&json, file);
        }
        json_close(&json, '}');
        output_flush_if_large(output);
    }
}
