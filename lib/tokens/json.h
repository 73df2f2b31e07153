/* Tokens as JSON: the stream `tokens/1`, and the pieces of it that `cst/1` shares. */
#pragma once

#include "lib/json/reader.h"
#include "lib/json/writer.h"
#include "lib/output/output.h"
#include "lib/tokens/place.h"

#define TOKENS_FORMAT "tokens/1"

/* With `name_file`, each token has the `file` key too. */
void tokens_write_json(Output *output, const TokenList *list, const char *file, bool name_file);

/* Opens the object of a header or a root, and writes the keys that describe the source. */
void source_open_json(JsonWriter *json, const char *format, const char *file, const Source *source);

/* The keys of a token, into an open object. All of a list's tokens must come, in order. */
typedef struct TokenWriter {
    TokenLocator locator;
    uint32_t written; /* how much of the text */
} TokenWriter;

void token_write_json_keys(JsonWriter *json, TokenWriter *writer, const Token *token);

/* Whether `text` is one token of that type. This takes a tokenizer, which lib does not have. */
typedef bool TokenCheck(Symbol type, Text text);

/* Gathers tokens, and the text that they spell, into a list. Their given positions are ignored. */
typedef struct TokenReader {
    Diagnostics *diagnostics;
    TokenCheck *check;
    TokenList *list;
    Buffer text;
    int bracket_depth, indent_depth;
} TokenReader;

/* `header` has the encoding. */
MUST_USE bool token_reader_start(TokenReader *reader, Diagnostics *diagnostics, TokenCheck *check,
                                 const json_t *header);
MUST_USE bool token_reader_add(TokenReader *reader, const json_t *value, const JsonPath *path);
/* NULL, with an error, if the tokens were cut short. */
TokenList *token_reader_finish(TokenReader *reader);

/* NULL after an error. */
TokenList *tokens_read_json(Diagnostics *diagnostics, TokenCheck *check, const json_t *header,
                            JsonStream *rest);
