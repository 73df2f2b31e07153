/* Reading tokens from JSON that may have been edited. What comes out keeps every promise that the
 * tokenizer's own lists make, so later stages need not care where theirs came from. */
#include "lib/constant/repr.h"
#include "lib/tokens/json.h"
#include "lib/unicode/utf8.h"

/* Leaves `result` alone if the key is absent and need not be there. */
static bool read_string(Diagnostics *diagnostics, const json_t *object, const JsonPath *path,
                        const char *key, bool is_required, Text *result) {
    const json_t *value = json_object_get(object, key);
    if (!value || json_is_null(value))
        return !is_required || json_path_error(diagnostics, path, "the token has no \"%s\"", key);
    if (!json_is_string(value))
        return json_path_error(diagnostics, JSON_KEY(path, key), "expected a string, not %s",
                               json_kind_name(value));
    *result = json_text(value);
    return !memchr(result->data, 0, result->length) ||
           json_path_error(diagnostics, JSON_KEY(path, key),
                           "source code cannot contain null bytes");
}

bool token_reader_start(TokenReader *reader, Diagnostics *diagnostics, TokenCheck *check,
                        const json_t *header) {
    Arena *arena = diagnostics->arena;
    *reader = (TokenReader){diagnostics, check, ARENA_NEW(arena, TokenList), {.arena = arena}};
    Source *source = &reader->list->source;
    source->encoding = TEXT("utf-8");
    source->has_bom = json_is_true(json_object_get(header, "bom"));
    return read_string(diagnostics, header, NULL, "encoding", false, &source->encoding);
}

/* The start of `text`, quoted for a message. */
static const char *excerpt(const TokenReader *reader, Text text) {
    Buffer out = {.arena = reader->diagnostics->arena};
    size_t length = utf8_offset(text, 40);
    repr_append_str(&out, text_slice(text, 0, length), false);
    if (length < text.length) buffer_append_string(&out, "...");
    return buffer_string(&out);
}

static const Token *last_token(const TokenReader *reader) {
    const TokenList *list = reader->list;
    return list->tokens.count > 0 ? &list->tokens.items[list->tokens.count - 1] : NULL;
}

/* Space, comments and continuations, or the second of two braces in an f-string. */
static bool holds_no_code(const TokenReader *reader, Text prefix) {
    const Token *last = last_token(reader);
    if (last && last->symbol == TOKEN_FSTRING_MIDDLE &&
        (text_is(prefix, "{") || text_is(prefix, "}")))
        return true;
    bool in_comment = false;
    for (size_t i = 0; i < prefix.length; i++) {
        char c = prefix.data[i];
        in_comment = c == '#' || (in_comment && !is_line_end(c));
        if (!in_comment && c != ' ' && !strchr("\t\f\r\n\\", c)) return false;
    }
    return true;
}

static bool track_depth(TokenReader *reader, Symbol type, const JsonPath *path) {
    if (symbol_closes_bracket(type) && reader->bracket_depth > 0) reader->bracket_depth--;
    if (type == TOKEN_NEWLINE || type == TOKEN_ERRORTOKEN) reader->bracket_depth = 0;
    if (type == TOKEN_DEDENT && reader->indent_depth > 0) reader->indent_depth--;
    if (symbol_opens_bracket(type) && ++reader->bracket_depth > MAX_BRACKET_DEPTH)
        return json_path_error(reader->diagnostics, path, "too many nested parentheses");
    if (type == TOKEN_INDENT && ++reader->indent_depth >= MAX_INDENT_DEPTH)
        return json_path_error(reader->diagnostics, path, "too many levels of indentation");
    return true;
}

static bool add_token(TokenReader *reader, Symbol type, Text prefix, Text string,
                      const JsonPath *path) {
    if (prefix.length + string.length > MAX_SOURCE_SIZE - reader->text.length)
        return json_path_error(reader->diagnostics, path,
                               "the source is larger than the limit of %d MiB",
                               MAX_SOURCE_SIZE >> 20);
    buffer_append_text(&reader->text, prefix);
    Token token = {type, (uint8_t)reader->bracket_depth, .start = (uint32_t)reader->text.length};
    buffer_append_text(&reader->text, string);
    token.end = (uint32_t)reader->text.length;
    if (type == TOKEN_NAME) {
        token.symbol = token_keyword(string);
        token.is_wide = utf8_ascii_prefix(string) < string.length;
    }
    VECTOR_PUSH(reader->diagnostics->arena, &reader->list->tokens, token);
    return true;
}

bool token_reader_add(TokenReader *reader, const json_t *value, const JsonPath *path) {
    Diagnostics *diagnostics = reader->diagnostics;
    Text name = {0}, string = {0}, prefix = TEXT("");
    if (!json_is_object(value))
        return json_path_error(diagnostics, path, "expected a token, not %s",
                               json_kind_name(value));
    if (!read_string(diagnostics, value, path, "type", true, &name) ||
        !read_string(diagnostics, value, path, "string", true, &string) ||
        !read_string(diagnostics, value, path, "prefix", false, &prefix))
        return false;
    Symbol type;
    if (!token_type_from_name(name, &type))
        return json_path_error(diagnostics, JSON_KEY(path, "type"), "%s is not a type of token",
                               excerpt(reader, name));
    if (!reader->check(type, string))
        return json_path_error(diagnostics, JSON_KEY(path, "string"),
                               "%s is not a token of type %s", excerpt(reader, string),
                               token_type_name(type));
    if (!holds_no_code(reader, prefix))
        return json_path_error(diagnostics, JSON_KEY(path, "prefix"),
                               "%s is more than space and comments", excerpt(reader, prefix));
    if (last_token(reader) && last_token(reader)->symbol == TOKEN_ENDMARKER)
        return json_path_error(diagnostics, path, "a token follows the ENDMARKER");
    return track_depth(reader, type, path) && add_token(reader, type, prefix, string, path);
}

static void number_lines(TokenList *list) {
    const Source *source = &list->source;
    uint32_t line = 1, line_count = (uint32_t)source->line_starts.count;
    for (size_t i = 0; i < list->tokens.count; i++) {
        Token *token = &list->tokens.items[i];
        while (line < line_count && source_line_start(source, line + 1) <= token->start)
            line++;
        bool closes = token->symbol == TOKEN_DEDENT || token->symbol == TOKEN_ENDMARKER;
        token->line = closes && token->start == source->text.length ? line_count : line;
    }
}

TokenList *token_reader_finish(TokenReader *reader) {
    if (!last_token(reader) || last_token(reader)->symbol != TOKEN_ENDMARKER) {
        diagnostics_error(reader->diagnostics, DIAGNOSTIC_EOF_ERROR, NO_SPAN,
                          "the tokens end without an ENDMARKER, so some may be missing");
        return NULL;
    }
    reader->list->source.text = buffer_text(&reader->text);
    source_index_lines(reader->diagnostics->arena, &reader->list->source);
    number_lines(reader->list);
    return reader->list;
}

TokenList *tokens_read_json(Diagnostics *diagnostics, TokenCheck *check, const json_t *header,
                            JsonStream *rest) {
    TokenReader reader;
    if (!token_reader_start(&reader, diagnostics, check, header)) return NULL;
    const json_t *value;
    /* The paths are those of `jq --slurp`, in which the header comes first. */
    for (size_t index = 1; (value = json_stream_next_part(rest, diagnostics)); index++)
        if (!token_reader_add(&reader, value, JSON_INDEX(NULL, index))) return NULL;
    return diagnostics->error ? NULL : token_reader_finish(&reader);
}
